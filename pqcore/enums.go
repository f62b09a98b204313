package pqcore

import (
	"fmt"
	"strings"

	"github.com/chevron/chevron/pqcore/internal/codec"
)

// Type is a physical type.
type Type int

// The physical types, and Group for a node that has none.
const (
	Group Type = iota
	Boolean
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

// typeOf and number go between a Type and the format's number for it, which has none for Group.
func typeOf(number int) Type { return Type(number + 1) }
func (t Type) number() int   { return int(t) - 1 }

// String returns the format's name.
func (t Type) String() string {
	return nameOf(t, "GROUP", "BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY",
		"FIXED_LEN_BYTE_ARRAY")
}

// Repetition says how many values a node has in its parent.
type Repetition int

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

// String returns the format's name in lower case.
func (r Repetition) String() string { return nameOf(r, "required", "optional", "repeated") }

// Encoding is the form of a page's values or levels.
type Encoding int

// The encodings, with the format's numbers.
const (
	Plain                Encoding = 0
	PlainDictionary      Encoding = 2 // the old name of RLEDictionary; read only
	RLE                  Encoding = 3
	BitPacked            Encoding = 4 // for levels; read only
	DeltaBinaryPacked    Encoding = 5
	DeltaLengthByteArray Encoding = 6
	DeltaByteArray       Encoding = 7
	RLEDictionary        Encoding = 8
	ByteStreamSplit      Encoding = 9
	ALP                  Encoding = 10 // read only
)

// String returns the format's name.
func (e Encoding) String() string {
	return nameOf(e, "PLAIN", "GROUP_VAR_INT", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
		"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP")
}

func (e Encoding) isDictionary() bool { return e == RLEDictionary || e == PlainDictionary }

// suits reports whether the format defines e for values of type t.
func (e Encoding) suits(t Type) bool {
	switch e {
	case Plain:
		return true
	case PlainDictionary, RLEDictionary:
		return t != Boolean
	case RLE:
		return t == Boolean
	case DeltaBinaryPacked:
		return t == Int32 || t == Int64
	case DeltaLengthByteArray:
		return t == ByteArray
	case DeltaByteArray:
		return t == ByteArray || t == FixedLenByteArray
	case ByteStreamSplit:
		return t != Boolean && t != Int96 && t != ByteArray
	case ALP:
		return t == Float || t == Double
	default:
		return false
	}
}

// ParseEncoding returns the encoding that can be written with this name, in any case. "dictionary" is RLEDictionary.
func ParseEncoding(name string) (Encoding, error) {
	return parseName("encoding", name, "dictionary", RLEDictionary,
		Plain, RLE, DeltaBinaryPacked, DeltaLengthByteArray, DeltaByteArray, ByteStreamSplit)
}

// Codec is a compression format. In options, the zero value means Snappy.
type Codec int

// The codecs.
const (
	Uncompressed Codec = iota + 1
	Snappy
	Gzip
	LZO // neither read nor written
	Brotli
	LZ4 // deprecated by the format; read only
	Zstd
	LZ4Raw
)

func (c Codec) id() codec.ID { return codec.ID(c - 1) }

// String returns the format's name.
func (c Codec) String() string {
	return nameOf(c, "default", "UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW")
}

// ParseCodec returns the codec that can be written with this name, in any case. "none" is Uncompressed, and "lz4" is
// LZ4Raw, as in other writers.
func ParseCodec(name string) (Codec, error) {
	if strings.EqualFold(name, "lz4") {
		return LZ4Raw, nil
	}
	return parseName("codec", name, "none", Uncompressed, Snappy, Zstd, Gzip, Brotli, LZ4Raw)
}

// parseName finds name among choices, the first of which also goes by alias.
func parseName[T fmt.Stringer](kind, name, alias string, choices ...T) (T, error) {
	var names []string
	for i, choice := range choices {
		if strings.EqualFold(strings.ReplaceAll(name, "-", "_"), choice.String()) ||
			i == 0 && strings.EqualFold(name, alias) {
			return choice, nil
		}
		names = append(names, strings.ToLower(choice.String()))
	}
	names[0] = alias
	var none T
	return none, fmt.Errorf("unknown %s %q; there are %s", kind, name, strings.Join(names, ", "))
}

func nameOf[T ~int](value T, names ...string) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprintf("unknown (%d)", int(value))
	}
	return names[value]
}
