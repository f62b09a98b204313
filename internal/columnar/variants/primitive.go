package variants

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/variant"
)

const uuidExtension, uuidBytes = "arrow.uuid", 16

// KindOf returns the kind of the values in a typed_value, and whether the specification lets it have that type.
// That of a boolean is variant.True.
func KindOf(field arrow.Field) (variant.Kind, bool) {
	switch t := arrays.Storage(field.Type).(type) {
	case *arrow.DictionaryType:
		field.Type = t.ValueType
		kind, ok := KindOf(field)
		return kind, ok && kind != variant.Object && kind != variant.Array
	case *arrow.NullType:
		return variant.Null, true
	case *arrow.BooleanType:
		return variant.True, true
	case *arrow.Int8Type:
		return variant.Int8, true
	case *arrow.Int16Type:
		return variant.Int16, true
	case *arrow.Int32Type:
		return variant.Int32, true
	case *arrow.Int64Type:
		return variant.Int64, true
	case *arrow.Float32Type:
		return variant.Float, true
	case *arrow.Float64Type:
		return variant.Double, true
	case arrow.DecimalType:
		fits := t.GetPrecision() <= variant.MaxScale && t.GetScale() >= 0 && t.GetScale() <= variant.MaxScale
		return variant.DecimalKind(int(t.GetPrecision())), fits
	case *arrow.Date32Type:
		return variant.Date, true
	case *arrow.Time64Type:
		return variant.Time, t.Unit == arrow.Microsecond
	case *arrow.TimestampType:
		return timestampKind(t), t.Unit == arrow.Microsecond || t.Unit == arrow.Nanosecond
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return variant.String, true
		}
		return variant.Binary, true
	case *arrow.FixedSizeBinaryType:
		name, _ := arrays.ExtensionOf(field)
		return variant.UUID, name == uuidExtension && t.ByteWidth == uuidBytes
	case *arrow.StructType:
		return variant.Object, true
	case *arrow.ListType, *arrow.LargeListType, *arrow.ListViewType, *arrow.LargeListViewType:
		return variant.Array, true
	}
	return 0, false
}

func timestampKind(t *arrow.TimestampType) variant.Kind {
	switch isLocal := t.TimeZone == ""; {
	case t.Unit == arrow.Nanosecond && isLocal:
		return variant.LocalTimestampNanos
	case t.Unit == arrow.Nanosecond:
		return variant.TimestampNanos
	case isLocal:
		return variant.LocalTimestamp
	}
	return variant.Timestamp
}

// An Encoder appends the value in a slot that is not null.
type Encoder func(dst []byte, slot int) []byte

// NewEncoder serves an array of a primitive kind.
func NewEncoder(a arrow.Array, kind variant.Kind) Encoder {
	switch a := storageOf(a).(type) {
	case *array.Dictionary:
		entries := NewEncoder(a.Dictionary(), kind)
		return func(dst []byte, slot int) []byte { return entries(dst, a.GetValueIndex(slot)) }
	case *array.Boolean:
		return func(dst []byte, slot int) []byte { return variant.AppendBool(dst, a.Value(slot)) }
	case *array.Float32:
		return func(dst []byte, slot int) []byte { return variant.AppendFloat(dst, a.Value(slot)) }
	case *array.Float64:
		return func(dst []byte, slot int) []byte { return variant.AppendDouble(dst, a.Value(slot)) }
	}
	switch kind {
	case variant.Null:
		return func(dst []byte, _ int) []byte { return variant.AppendNull(dst) }
	case variant.Int8:
		return intEncoder[int8](a.Data(), kind)
	case variant.Int16:
		return intEncoder[int16](a.Data(), kind)
	case variant.Int32, variant.Date:
		return intEncoder[int32](a.Data(), kind)
	case variant.Decimal4, variant.Decimal8, variant.Decimal16:
		return decimalEncoder(a.Data(), kind)
	case variant.String:
		return bytesEncoder(a.Data(), variant.AppendString[[]byte])
	case variant.Binary:
		return bytesEncoder(a.Data(), variant.AppendBinary)
	case variant.UUID:
		return bytesEncoder(a.Data(), variant.AppendUUID)
	}
	return intEncoder[int64](a.Data(), kind)
}

func intEncoder[T int8 | int16 | int32 | int64](data arrow.ArrayData, kind variant.Kind) Encoder {
	values := arrays.Values[T](data, 1)
	return func(dst []byte, slot int) []byte { return variant.AppendInt(dst, kind, int64(values[slot])) }
}

func bytesEncoder(data arrow.ArrayData, encode func(dst, value []byte) []byte) Encoder {
	values := arrays.ByteValues(data)
	return func(dst []byte, slot int) []byte { return encode(dst, values(slot)) }
}

func decimalEncoder(data arrow.ArrayData, kind variant.Kind) Encoder {
	values := arrays.ByteValues(data)
	scale := int(arrays.Storage(data.DataType()).(arrow.DecimalType).GetScale())
	return func(dst []byte, slot int) []byte {
		high, low := wordsOf(values(slot))
		// A value with more digits than its type allows gets a wider kind, and is not cut.
		needed := kind
		switch {
		case high != int64(low)>>63:
			needed = variant.Decimal16
		case int64(low) != int64(int32(low)):
			needed = max(kind, variant.Decimal8)
		}
		return variant.AppendDecimal(dst, needed, high, low, scale)
	}
}

// wordsOf returns the lowest 128 bits of a little-endian integer.
func wordsOf(value []byte) (high int64, low uint64) {
	switch len(value) {
	case arrow.Decimal32SizeBytes:
		low = uint64(int32(binary.LittleEndian.Uint32(value)))
	case arrow.Decimal64SizeBytes:
		low = binary.LittleEndian.Uint64(value)
	default:
		return int64(binary.LittleEndian.Uint64(value[8:])), binary.LittleEndian.Uint64(value)
	}
	return int64(low) >> 63, low
}

func storageOf(a arrow.Array) arrow.Array {
	if extension, ok := a.(array.ExtensionArray); ok {
		return extension.Storage()
	}
	return a
}
