package variants

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/variant"
)

// Pick returns the value at a path in each row of a Variant array, as one of [Type]. It is null where the path is
// missing.
func Pick(mem memory.Allocator, data arrow.ArrayData, path Path) (arrow.ArrayData, error) {
	builder := array.NewStructBuilder(mem, Type())
	defer builder.Release()
	builder.Reserve(data.Len())
	if err := eachAt(data, path, newPicker(builder).add); err != nil {
		return nil, err
	}
	return finish(builder), nil
}

// Elements returns the array at a path in each row as a list of Variants of [Type]. It is null where there is none.
func Elements(mem memory.Allocator, data arrow.ArrayData, path Path) (arrow.ArrayData, error) {
	lists := array.NewListBuilderWithField(mem, Unshredded(arrow.Field{Name: "item", Nullable: true}))
	defer lists.Release()
	elements := newPicker(lists.ValueBuilder().(*array.StructBuilder))
	err := eachAt(data, path, func(m *variant.Metadata, value variant.Value) error {
		if value == nil || value.Kind() != variant.Array {
			lists.AppendNull()
			return nil
		}
		lists.Append(true)
		items := value.Items()
		for i := range items.Len() {
			item, err := items.Value(i)
			if err != nil {
				return err
			}
			if err := elements.add(m, item); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return finish(lists), nil
}

// eachAt visits the whole value at a path in each row, which is nil if it is missing.
func eachAt(data arrow.ArrayData, path Path, visit func(*variant.Metadata, variant.Value) error) error {
	source := array.MakeFromData(data)
	defer source.Release()
	f, err := newFollower(source, path)
	if err != nil {
		return err
	}
	for row := range data.Len() {
		value, err := f.valueAt(row)
		if err == nil {
			err = visit(&f.keys.metadata, value)
		}
		if err != nil {
			return &fault.RowError{Row: int64(row), Err: err}
		}
	}
	return nil
}

// A picker appends parts of other Variants to an array of Type.
type picker struct {
	rows              *array.StructBuilder
	metadatas, values *array.BinaryBuilder
}

func newPicker(rows *array.StructBuilder) picker {
	return picker{rows, rows.FieldBuilder(0).(*array.BinaryBuilder), rows.FieldBuilder(1).(*array.BinaryBuilder)}
}

// add takes nil for a null. Only an object or an array keeps the keys of the Variant that it comes from.
func (p picker) add(m *variant.Metadata, value variant.Value) error {
	p.rows.AppendValues([]bool{value != nil})
	var null [1]byte
	if value == nil { // The children are required.
		value = variant.AppendNull(null[:0])
	}
	longest := max(len(m.Bytes()), len(variant.EmptyMetadata))
	if max(p.metadatas.DataLen()+longest, p.values.DataLen()+len(value)) > math.MaxInt32 {
		return errTooLarge()
	}
	if kind := value.Kind(); kind == variant.Object || kind == variant.Array {
		p.metadatas.Append(m.Bytes())
	} else {
		p.metadatas.AppendString(variant.EmptyMetadata)
	}
	p.values.Append(value)
	return nil
}

func finish(builder array.Builder) arrow.ArrayData {
	built := builder.NewArray()
	defer built.Release()
	built.Data().Retain()
	return built.Data()
}

func errTooLarge() error { return fault.Limit("the Variants of one batch have more than 2 GiB") }
