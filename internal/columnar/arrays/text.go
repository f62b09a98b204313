package arrays

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/simd"
)

// AnnotationKey is the metadata of a field that names a Parquet annotation for which Arrow has no type.
const AnnotationKey = "PARQUET:annotation"

// VariantAnnotation is what a Variant has under AnnotationKey.
const VariantAnnotation = "VARIANT"

// RepeatedKey is the metadata of a list that is to be written as a repeated field, without the group LIST around it.
// Neither the list nor its elements may be nullable. No file keeps the key.
const RepeatedKey = "chevron:repeated"

// AllUTF8 reports whether the bytes between each offset and the next are valid UTF-8.
func AllUTF8[O Offset](values []byte, offsets []O) bool {
	if len(offsets) == 0 {
		return true
	}
	values = values[:offsets[len(offsets)-1]]
	joined := values[offsets[0]:]
	if simd.IsASCII(joined) {
		return true
	}
	// Valid text that is cut only between characters gives valid values.
	for _, offset := range offsets {
		if int(offset) < len(values) && !utf8.RuneStart(values[offset]) {
			return false
		}
	}
	return simd.ValidUTF8(joined)
}

// RepairText returns a batch in whose text, at any depth, each run of bytes that is not UTF-8 has become U+FFFD.
// Arrays that need no repair are shared.
func RepairText(batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		data, err := repairText(column.Data(), IsEnum(batch.Schema().Field(i)))
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(data)
		defer columns[i].Release()
		data.Release()
	}
	return array.NewRecordBatch(batch.Schema(), columns, batch.NumRows()), nil
}

// IsEnum reports whether a field is text to Parquet, though it is binary to Arrow.
func IsEnum(field arrow.Field) bool {
	annotation, _ := field.Metadata.GetValue(AnnotationKey)
	return annotation == "ENUM"
}

func repairText(data arrow.ArrayData, binaryIsText bool) (arrow.ArrayData, error) {
	switch t := Storage(data.DataType()).(type) {
	case arrow.BinaryDataType:
		if (t.IsUtf8() || binaryIsText) && !IsValidText(data) {
			return repairValues(data)
		}
	case *arrow.DictionaryType:
		dictionary, err := repairText(Dictionary(data), binaryIsText)
		if err != nil {
			return nil, err
		}
		defer dictionary.Release()
		return array.NewDataWithDictionary(data.DataType(), data.Len(), data.Buffers(), data.NullN(), data.Offset(),
			dictionary.(*array.Data)), nil
	case arrow.NestedType:
		children := slices.Clone(data.Children())
		for i, field := range t.Fields() {
			inherits := binaryIsText && t.ID() == arrow.RUN_END_ENCODED
			child, err := repairText(children[i], inherits || IsEnum(field))
			if err != nil {
				return nil, err
			}
			defer child.Release()
			children[i] = child
		}
		return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
	}
	data.Retain()
	return data, nil
}

func isViews(data arrow.ArrayData) bool {
	id := Storage(data.DataType()).ID()
	return id == arrow.STRING_VIEW || id == arrow.BINARY_VIEW
}

// IsValidText reports whether every slot of an array of text or bytes, null or not, is UTF-8.
func IsValidText(data arrow.ArrayData) bool {
	switch {
	case isViews(data):
		value := ByteValues(data)
		for slot := range data.Len() {
			if !utf8.Valid(value(slot)) {
				return false
			}
		}
		return true
	case HasLargeOffsets(data):
		return AllUTF8(Bytes(data, 2), Offsets[int64](data))
	}
	return AllUTF8(Bytes(data, 2), Offsets[int32](data))
}

// repairValues copies an array of text. This is rare, so it uses a builder and ordinary Go memory.
func repairValues(data arrow.ArrayData) (arrow.ArrayData, error) {
	var builder interface {
		array.Builder
		Append(value []byte)
	}
	limit := math.MaxInt32
	switch {
	case isViews(data):
		builder = array.NewBinaryViewBuilder(memory.DefaultAllocator)
	case HasLargeOffsets(data):
		builder = array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.LargeBinary)
		limit = math.MaxInt
	default:
		builder = array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	}
	defer builder.Release()
	value := ByteValues(data)
	size := 0
	for slot := range data.Len() {
		if IsNull(data, slot) {
			builder.AppendNull()
			continue
		}
		repaired := bytes.ToValidUTF8(value(slot), []byte("\uFFFD"))
		size += len(repaired)
		if size > limit {
			return nil, fault.Limit("replacing invalid UTF-8 takes an array past 2 GiB; write smaller batches")
		}
		builder.Append(repaired)
	}
	built := builder.NewArray()
	defer built.Release()
	return array.NewData(data.DataType(), data.Len(), built.Data().Buffers(), nil, built.NullN(), 0), nil
}
