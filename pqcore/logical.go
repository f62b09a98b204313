package pqcore

import (
	"fmt"
	"math"
)

// Kind says what a node's physical values mean.
type Kind int

// The kinds, with the format's numbers. An Unrecognized one is new to us or does not suit its physical type.
const (
	None      Kind = 0
	String    Kind = 1
	Map       Kind = 2
	List      Kind = 3
	Enum      Kind = 4
	Decimal   Kind = 5
	Date      Kind = 6
	Time      Kind = 7
	Timestamp Kind = 8
	Interval  Kind = 9
	Integer   Kind = 10
	Null      Kind = 11 // which the format calls UNKNOWN
	JSON      Kind = 12
	BSON      Kind = 13
	UUID      Kind = 14
	Float16   Kind = 15
	Variant   Kind = 16
	Geometry  Kind = 17
	Geography Kind = 18

	Unrecognized Kind = -1
)

// String returns the name that a schema shows.
func (k Kind) String() string {
	return nameOf(k+1, "UNRECOGNIZED", "NONE", "STRING", "MAP", "LIST", "ENUM", "DECIMAL", "DATE", "TIME", "TIMESTAMP",
		"INTERVAL", "INT", "NULL", "JSON", "BSON", "UUID", "FLOAT16", "VARIANT", "GEOMETRY", "GEOGRAPHY")
}

// TimeUnit is the unit of a time or timestamp.
type TimeUnit int

// The units, with the format's numbers.
const (
	Millis TimeUnit = iota + 1
	Micros
	Nanos
)

// String returns the format's name.
func (u TimeUnit) String() string { return nameOf(u, "none", "MILLIS", "MICROS", "NANOS") }

// Logical is a node's annotation. The older "converted types" are read into it and written from it.
type Logical struct {
	Kind             Kind
	Precision, Scale int      // Decimal
	Unit             TimeUnit // Time and Timestamp
	UTC              bool     // Time and Timestamp
	Bits             int      // Integer
	Signed           bool     // Integer
	CRS              string   // Geometry and Geography; empty is the format's default
	Algorithm        int      // Geography: the format's number for how edges run
	Version          int      // Variant
}

// String returns the kind with its parameters, such as DECIMAL(9,2).
func (l Logical) String() string {
	switch l.Kind {
	case Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", l.Precision, l.Scale)
	case Time, Timestamp:
		return fmt.Sprintf("%v(%v,utc=%t)", l.Kind, l.Unit, l.UTC)
	case Integer:
		return fmt.Sprintf("INT(%d,signed=%t)", l.Bits, l.Signed)
	default:
		return l.Kind.String()
	}
}

// DecimalSize returns the fewest bytes that hold every decimal of a precision.
func DecimalSize(precision int) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}

// suits reports whether the format allows l on n.
func (l Logical) suits(n *Node) bool {
	fixed := func(length int) bool { return n.Type == FixedLenByteArray && n.Length == length }
	switch l.Kind {
	case None, Unrecognized:
		return true
	case Map, List, Variant:
		return n.Type == Group
	case String, Enum, JSON, BSON, Geometry, Geography:
		return n.Type == ByteArray
	case Decimal:
		return l.Precision > 0 && l.Scale >= 0 && l.Scale <= l.Precision &&
			(n.Type == Int32 || n.Type == Int64 || n.Type == ByteArray || n.Type == FixedLenByteArray)
	case Date:
		return n.Type == Int32
	case Time:
		return n.Type == Int32 && l.Unit == Millis || n.Type == Int64 && (l.Unit == Micros || l.Unit == Nanos)
	case Timestamp:
		return n.Type == Int64 && l.Unit >= Millis && l.Unit <= Nanos
	case Integer:
		return n.Type == Int64 && l.Bits == 64 || n.Type == Int32 && (l.Bits == 8 || l.Bits == 16 || l.Bits == 32)
	case Interval:
		return fixed(12)
	case UUID:
		return fixed(16)
	case Float16:
		return fixed(2)
	case Null:
		return n.Type != Group
	default:
		return false
	}
}

// convertedTypes has the meaning of each converted type, by its number.
var convertedTypes = [...]Logical{
	{Kind: String},
	{Kind: Map},
	{Kind: Map}, // MAP_KEY_VALUE, which old writers put on the map or on its entries
	{Kind: List},
	{Kind: Enum},
	{Kind: Decimal},
	{Kind: Date},
	{Kind: Time, Unit: Millis, UTC: true},
	{Kind: Time, Unit: Micros, UTC: true},
	{Kind: Timestamp, Unit: Millis, UTC: true},
	{Kind: Timestamp, Unit: Micros, UTC: true},
	{Kind: Integer, Bits: 8},
	{Kind: Integer, Bits: 16},
	{Kind: Integer, Bits: 32},
	{Kind: Integer, Bits: 64},
	{Kind: Integer, Bits: 8, Signed: true},
	{Kind: Integer, Bits: 16, Signed: true},
	{Kind: Integer, Bits: 32, Signed: true},
	{Kind: Integer, Bits: 64, Signed: true},
	{Kind: JSON},
	{Kind: BSON},
	{Kind: Interval},
}

// converted returns the number of l's converted type, or -1. The format asks for one on local times too.
func (l Logical) converted() int {
	for number, c := range convertedTypes {
		if c.Kind == l.Kind && c.Unit == l.Unit && c.Bits == l.Bits && c.Signed == l.Signed {
			return number
		}
	}
	return -1
}
