package variants

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/variant"
)

// Rebuild returns the values of a Variant array as one of [Type], and checks all of them.
func Rebuild(mem memory.Allocator, data arrow.ArrayData) (arrow.ArrayData, error) {
	source := array.MakeFromData(data)
	defer source.Release()
	reader, err := NewReader(source)
	if err != nil {
		return nil, err
	}
	builder := array.NewStructBuilder(mem, Type())
	defer builder.Release()
	builder.Reserve(data.Len())
	metadatas := builder.FieldBuilder(0).(*array.BinaryBuilder)
	values := builder.FieldBuilder(1).(*array.BinaryBuilder)
	for slot := range data.Len() {
		metadata, value, err := reader.ValidRow(slot)
		if err != nil {
			return nil, &fault.RowError{Row: int64(slot), Err: err}
		}
		if value == nil {
			// The children are required, so they get a value even where nothing reads it.
			builder.AppendValues([]bool{false})
			metadatas.AppendString(variant.EmptyMetadata)
			values.Append(variant.AppendNull(nil))
			continue
		}
		if max(metadatas.DataLen()+len(metadata.Bytes()), values.DataLen()+len(value)) > math.MaxInt32-data.Len()*4 {
			return nil, fault.Limit("the Variants of one batch have more than 2 GiB")
		}
		builder.Append(true)
		metadatas.Append(metadata.Bytes())
		values.Append(value)
	}
	rebuilt := builder.NewArray()
	defer rebuilt.Release()
	rebuilt.Data().Retain()
	return rebuilt.Data(), nil
}
