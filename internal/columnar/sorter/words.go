package sorter

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
)

// A wordReader presents each value of a column as a series of 64-bit words, which compare as the values do.
//
//	up to 64 bits  one word
//	wider numbers  their words from the highest
//	text, bytes    seven bytes to a word, and below them how many are left from there on, up to eight
type wordReader struct {
	// read gives each row's word at a depth. The rows are not null, and have such a word.
	read func(words []uint64, rows []int32, depth int)
	// count is the number of words in every value, or zero for text and bytes.
	count int
}

const (
	signBit      = 1 << 63
	bytesPerWord = 7
)

// continues reports whether another word follows this one, which was read at depth.
func (r *wordReader) continues(word uint64, depth int) bool {
	if r.count == 0 {
		return byte(word) > bytesPerWord
	}
	return depth+1 < r.count
}

func newWordReader(data arrow.ArrayData) wordReader {
	t := arrays.Storage(data.DataType())
	switch t.ID() {
	case arrow.NULL:
		return wordReader{}
	case arrow.BOOL:
		return boolWords(data)
	case arrow.STRING, arrow.BINARY:
		return stringWords[int32](data)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return stringWords[int64](data)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return byteWords(data)
	case arrow.FLOAT16:
		return floatWords[uint16](data, 16, infinity16)
	case arrow.FLOAT32:
		return floatWords[uint32](data, 32, infinity32)
	case arrow.FLOAT64:
		return floatWords[uint64](data, 64, infinity64)
	}
	signed := !arrow.IsUnsignedInteger(t.ID())
	switch width := arrays.Width(t.(arrow.FixedWidthDataType)); width {
	case 1:
		return integerWords[uint8](data, signed)
	case 2:
		return integerWords[uint16](data, signed)
	case 4:
		return integerWords[uint32](data, signed)
	case 8:
		return integerWords[uint64](data, signed)
	default:
		return wideIntegerWords(data, width)
	}
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

func boolWords(data arrow.ArrayData) wordReader {
	bits := arrays.Bytes(data, 1)
	offset := data.Offset()
	return wordReader{count: 1, read: func(words []uint64, rows []int32, _ int) {
		for i, row := range rows {
			words[i] = bitmap.Load(bits, offset+int(row), 1)
		}
	}}
}

func integerWords[T unsigned](data arrow.ArrayData, signed bool) wordReader {
	values := arrays.Values[T](data, 1)
	var sign T
	if signed {
		sign = ^(^sign >> 1)
	}
	return wordReader{count: 1, read: func(words []uint64, rows []int32, _ int) {
		for i, row := range rows {
			words[i] = uint64(values[row] ^ sign)
		}
	}}
}

// wideIntegerWords reads signed integers of several words, such as decimals.
func wideIntegerWords(data arrow.ArrayData, width int) wordReader {
	values := arrays.Bytes(data, 1)
	offset := data.Offset()
	return wordReader{count: width / 8, read: func(words []uint64, rows []int32, depth int) {
		var sign uint64
		if depth == 0 {
			sign = signBit
		}
		for i, row := range rows {
			end := (offset + int(row) + 1) * width
			words[i] = binary.LittleEndian.Uint64(values[end-8*(depth+1):]) ^ sign
		}
	}}
}

// Infinity in each width of float, in the highest bits of a word.
const (
	infinity16 = 0x7c00 << 48
	infinity32 = 0x7f80 << 48
	infinity64 = 0x7ff0 << 48
)

func floatWords[T unsigned](data arrow.ArrayData, bits int, infinity uint64) wordReader {
	values := arrays.Values[T](data, 1)
	return wordReader{count: 1, read: func(words []uint64, rows []int32, _ int) {
		for i, row := range rows {
			words[i] = floatWord(uint64(values[row])<<((64-bits)&63), infinity)
		}
	}}
}

// floatWord returns the word of a float that lies in the highest bits. All NaNs get one word, and so do both zeros.
func floatWord(float, infinity uint64) uint64 {
	magnitude := float &^ signBit
	if magnitude > infinity {
		return math.MaxUint64
	}
	negative := uint64(int64(float) >> 63) // all ones or none
	return signBit + (magnitude ^ negative) - negative
}

func stringWords[O arrays.Offset](data arrow.ArrayData) wordReader {
	offsets := arrays.Offsets[O](data)
	values := arrays.Bytes(data, 2)
	return wordReader{read: func(words []uint64, rows []int32, depth int) {
		skipped := depth * bytesPerWord
		loadWords(words, rows, offsets, values[min(skipped, len(values)):])
		for i, row := range rows {
			words[i] = textWord(words[i], int(offsets[row+1]-offsets[row])-skipped)
		}
	}}
}

// loadWords reads eight bytes at each row's offset. Most loads miss the cache, and a loop this short has many of them
// under way at once.
func loadWords[O arrays.Offset](words []uint64, rows []int32, offsets []O, values []byte) {
	words = words[:len(rows)]
	for i, row := range rows {
		from := int(offsets[row])
		if from+8 <= len(values) {
			words[i] = binary.BigEndian.Uint64(values[from : from+8 : from+8])
		} else {
			words[i] = firstWord(values[from:])
		}
	}
}

func byteWords(data arrow.ArrayData) wordReader {
	value := arrays.ByteValues(data)
	return wordReader{read: func(words []uint64, rows []int32, depth int) {
		for i, row := range rows {
			rest := value(int(row))[depth*bytesPerWord:]
			words[i] = textWord(firstWord(rest), len(rest))
		}
	}}
}

// textWord makes a word from the next eight bytes and the number that the value has left.
func textWord(next uint64, left int) uint64 {
	beyond := uint64(math.MaxUint64) >> (8 * min(left, bytesPerWord) & 63)
	return next&^beyond | uint64(min(left, bytesPerWord+1))
}

// firstWord returns the first eight bytes of a key as a number, with zeros for those past its end.
func firstWord(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}
