// Package variant decodes and encodes Parquet's Variant: a value of any type, and the metadata that holds the keys of
// its objects. It knows nothing of Arrow or of shredding, which are in internal/columnar/variants. Variants are spelled
// by internal/text/render, so that their numbers and times are spelled like a column's.
//
// Decoding copies nothing, and checks one level at a time. Whatever walks a whole value calls [Validate] first, which
// bounds its depth and the work.
package variant

import (
	"encoding/binary"
	"math"

	"github.com/chevron/chevron/internal/fault"
)

// A Kind is the type of a value. Those of the primitives are their ids in the encoding.
type Kind uint8

// The kinds. A Timestamp is an instant and a LocalTimestamp has no time zone. Times count microseconds, unless they
// are named for nanoseconds.
const (
	Null Kind = iota
	True
	False
	Int8
	Int16
	Int32
	Int64
	Double
	Decimal4
	Decimal8
	Decimal16
	Date
	Timestamp
	LocalTimestamp
	Float
	Binary
	String
	Time
	TimestampNanos
	LocalTimestampNanos
	UUID
	Object
	Array
)

// payloadSizes has the bytes after the header of each primitive. Those of Binary and String give a further length.
var payloadSizes = [...]uint8{
	Int8: 1, Int16: 2, Int32: 4, Int64: 8, Double: 8, Decimal4: 5, Decimal8: 9, Decimal16: 17, Date: 4, Timestamp: 8,
	LocalTimestamp: 8, Float: 4, Binary: 4, String: 4, Time: 8, TimestampNanos: 8, LocalTimestampNanos: 8, UUID: 16,
}

// The two lowest bits of a value's header are its basic type, which says what the other six mean.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray

	basicMask = 3
	basicBits = 2
)

// MaxScale is the most digits that a decimal has after its point.
const MaxScale = 38

// A Value is exactly one encoded value, as [Parse] or an Append function gives it. Each of its methods is for the
// kinds that it names.
type Value []byte

// Parse returns the value that data begins with. It checks the value's type and size, but not what it contains.
func Parse(data []byte) (Value, error) {
	if len(data) == 0 {
		return nil, invalid("a value has no bytes")
	}
	header := data[0]
	size := int64(1)
	switch header & basicMask {
	case basicShortString:
		size += int64(header >> basicBits)
	case basicPrimitive:
		kind := Kind(header >> basicBits)
		if kind > UUID {
			return nil, fault.Unsupported("type %d of the Variant encoding is not supported", kind)
		}
		size += int64(payloadSizes[kind])
		if (kind == Binary || kind == String) && size <= int64(len(data)) {
			size += int64(binary.LittleEndian.Uint32(data[1:]))
		}
	default:
		size = containerSize(data)
	}
	if size > int64(len(data)) {
		return nil, invalid("a value needs %d bytes and has %d", size, len(data))
	}
	value := Value(data[:size])
	if value.Kind().IsDecimal() && value[1] > MaxScale {
		return nil, invalid("a decimal has a scale of %d", value[1])
	}
	return value, nil
}

// plainSize returns the size of the commonest values, whose header tells it and which have nothing else to check.
// It returns 0 for any other.
func plainSize(header byte) int {
	switch rest := header >> basicBits; {
	case header&basicMask == basicShortString:
		return 1 + int(rest)
	case header&basicMask == basicPrimitive && Kind(rest) <= Double:
		return 1 + int(payloadSizes[rest])
	}
	return 0
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	switch v[0] & basicMask {
	case basicPrimitive:
		return Kind(v[0] >> basicBits)
	case basicShortString:
		return String
	case basicObject:
		return Object
	}
	return Array
}

// IsInteger reports whether the kind is one of the four integers.
func (k Kind) IsInteger() bool { return k >= Int8 && k <= Int64 }

// IsDecimal reports whether the kind is one of the three decimals.
func (k Kind) IsDecimal() bool { return k >= Decimal4 && k <= Decimal16 }

// Int returns an integer, the days of a date, or the ticks of a time or timestamp.
func (v Value) Int() int64 {
	switch payload := v[1:]; len(payload) {
	case 1:
		return int64(int8(payload[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(payload)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(payload)))
	default:
		return int64(binary.LittleEndian.Uint64(payload))
	}
}

// Float returns a Float or a Double.
func (v Value) Float() float64 {
	if v.Kind() == Float {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(v[1:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(v[1:]))
}

// Decimal returns a decimal's unscaled value, as a little-endian integer of 4, 8 or 16 bytes, and its scale.
func (v Value) Decimal() (unscaled []byte, scale int) { return v[2:], int(v[1]) }

// Bytes returns the bytes of a String, a Binary or a UUID.
func (v Value) Bytes() []byte {
	if v[0]&basicMask == basicShortString || v.Kind() == UUID {
		return v[1:]
	}
	return v[1+payloadSizes[Binary]:]
}

func invalid(format string, args ...any) error {
	return fault.Corrupt("invalid Variant: "+format, args...)
}
