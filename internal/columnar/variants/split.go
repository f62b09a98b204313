package variants

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/internal/variant"
)

// A Class is a kind of value without what shredding may change: the widths of integers and of decimals.
type Class struct {
	Kind  variant.Kind // Int64 for any integer, Decimal16 for any decimal, and True for a boolean
	Scale uint8        // of a decimal
}

func newClass(kind variant.Kind, scale int) Class {
	switch {
	case kind.IsInteger():
		kind = variant.Int64
	case kind.IsDecimal():
		kind = variant.Decimal16
	case kind == variant.False:
		kind = variant.True
	}
	return Class{kind, uint8(scale)}
}

// Type returns the Arrow type that holds every value of a class. It is nil for objects and arrays.
func (c Class) Type() arrow.DataType {
	switch c.Kind {
	case variant.True:
		return arrow.FixedWidthTypes.Boolean
	case variant.Int64:
		return arrow.PrimitiveTypes.Int64
	case variant.Float:
		return arrow.PrimitiveTypes.Float32
	case variant.Double:
		return arrow.PrimitiveTypes.Float64
	case variant.Decimal16:
		return &arrow.Decimal128Type{Precision: variant.MaxScale, Scale: int32(c.Scale)}
	case variant.Date:
		return arrow.FixedWidthTypes.Date32
	case variant.Time:
		return arrow.FixedWidthTypes.Time64us
	case variant.Timestamp:
		return arrow.FixedWidthTypes.Timestamp_us
	case variant.TimestampNanos:
		return arrow.FixedWidthTypes.Timestamp_ns
	case variant.LocalTimestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case variant.LocalTimestampNanos:
		return &arrow.TimestampType{Unit: arrow.Nanosecond}
	case variant.String:
		return arrow.BinaryTypes.String
	case variant.Binary:
		return arrow.BinaryTypes.Binary
	case variant.UUID:
		return extensions.NewUUIDType()
	}
	return nil
}

// A Part is the rows whose values at a path are of one class.
type Part struct {
	Class
	Rows []int32 // rising
	// Values has an element for each of the rows, and no null. Its type is the class's, or else that of the shredded
	// leaf. It is nil for objects and arrays.
	Values arrow.ArrayData
}

// Parts divide some rows. Two may have the same class.
type Parts []Part

// Release frees the values.
func (parts Parts) Release() {
	for _, part := range parts {
		if part.Values != nil {
			part.Values.Release()
		}
	}
}

// Split sorts the values at a path by their class, for the chosen rows of a Variant array, or for all if that is nil.
// A row is in no part if it is null, lacks the path, or has Variant's null there. The caller releases the parts.
func Split(mem memory.Allocator, data arrow.ArrayData, path Path, chosen []int32) (Parts, error) {
	source := array.MakeFromData(data)
	defer source.Release()
	f, err := newFollower(source, path)
	if err != nil {
		return nil, err
	}
	count := data.Len()
	if chosen != nil {
		count = len(chosen)
	}
	var decoded decodedParts
	var typedRows, slots []int32
	if f.last().typed != nil {
		typedRows = make([]int32, 0, count)
		slots = make([]int32, 0, count)
	}
	for row := range count {
		if chosen != nil {
			row = int(chosen[row])
		}
		slot, value, err := f.find(row)
		if slot != noSlot {
			typedRows = append(typedRows, int32(row))
			slots = append(slots, int32(slot))
		} else if value != nil {
			err = decoded.add(row, value)
		}
		if err != nil {
			return nil, &fault.RowError{Row: int64(row), Err: err}
		}
	}
	var parts Parts
	if len(slots) > 0 {
		typed, err := f.last().take(mem, slots)
		if err != nil {
			return nil, err
		}
		typed.Rows = typedRows
		parts = append(parts, typed)
	}
	for _, part := range decoded {
		parts = append(parts, part.finish())
	}
	return parts, nil
}

// take returns some slots of the typed_value as a part without rows.
func (g *group) take(mem memory.Allocator, slots []int32) (part Part, err error) {
	t := g.typed.DataType()
	if dictionary, ok := t.(*arrow.DictionaryType); ok {
		t = dictionary.ValueType
	}
	part.Class = newClass(g.kind, 0)
	if decimal, ok := t.(arrow.DecimalType); ok {
		part.Scale = uint8(decimal.GetScale())
	}
	if g.primitive != nil {
		part.Values, err = arrays.Take(mem, g.typed.Data(), slots)
	}
	return part, err
}

// A decodedPart gathers encoded values in the layout of their class's type. Its memory is the garbage collector's.
type decodedPart struct {
	Part
	data    []byte  // a byte for each boolean
	offsets []int32 // of strings and binary values
}

type decodedParts []decodedPart

func (parts *decodedParts) add(row int, value variant.Value) error {
	kind := value.Kind()
	scale := 0
	switch {
	case kind == variant.Null:
		return nil
	case kind.IsDecimal():
		_, scale = value.Decimal()
	case kind == variant.String:
		if err := variant.Validate(nil, value); err != nil {
			return err
		}
	}
	part := parts.of(newClass(kind, scale))
	part.Rows = append(part.Rows, int32(row))
	part.add(value)
	if len(part.data) > math.MaxInt32 {
		return errTooLong
	}
	return nil
}

func (parts *decodedParts) of(class Class) *decodedPart {
	for i := range *parts {
		if (*parts)[i].Class == class {
			return &(*parts)[i]
		}
	}
	*parts = append(*parts, decodedPart{Part: Part{Class: class}, offsets: []int32{0}})
	return &(*parts)[len(*parts)-1]
}

func (p *decodedPart) add(value variant.Value) {
	switch p.Kind {
	case variant.Object, variant.Array:
	case variant.True:
		p.data = append(p.data, 0)
		if value.Kind() == variant.True {
			p.data[len(p.data)-1] = 1
		}
	case variant.Int64:
		p.data = binary.LittleEndian.AppendUint64(p.data, uint64(value.Int()))
	case variant.Decimal16:
		unscaled, _ := value.Decimal()
		high, low := wordsOf(unscaled)
		p.data = binary.LittleEndian.AppendUint64(p.data, low)
		p.data = binary.LittleEndian.AppendUint64(p.data, uint64(high))
	case variant.String, variant.Binary:
		p.data = append(p.data, value.Bytes()...)
		p.offsets = append(p.offsets, int32(len(p.data)))
	default: // The bytes after the header are Arrow's already.
		p.data = append(p.data, value[1:]...)
	}
}

func (p *decodedPart) finish() Part {
	buffers := []*memory.Buffer{nil}
	switch p.Kind {
	case variant.Object, variant.Array:
		return p.Part
	case variant.True:
		bits := make([]byte, bitmap.Size(len(p.data)))
		bitmap.Gather(bits, p.data)
		p.data = bits
	case variant.String, variant.Binary:
		buffers = append(buffers, memory.NewBufferBytes(unsafecast.Bytes(p.offsets)))
	}
	p.Values = array.NewData(p.Type(), len(p.Rows), append(buffers, memory.NewBufferBytes(p.data)), nil, 0, 0)
	return p.Part
}
