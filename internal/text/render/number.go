package render

import (
	"encoding/binary"
	"math/big"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

func numberFormatter(data arrow.ArrayData) formatter {
	switch t := data.DataType(); t.ID() {
	case arrow.INT8:
		return int64Formatter[int8](data)
	case arrow.INT16:
		return int64Formatter[int16](data)
	case arrow.INT32:
		return int64Formatter[int32](data)
	case arrow.INT64, arrow.DURATION:
		return int64Formatter[int64](data)
	case arrow.UINT8:
		return int64Formatter[uint8](data)
	case arrow.UINT16:
		return int64Formatter[uint16](data)
	case arrow.UINT32:
		return int64Formatter[uint32](data)
	case arrow.UINT64:
		values := arrays.Values[uint64](data, 1)
		return func(dst []byte, i int) ([]byte, valueKind) {
			return appendUint(dst, values[i]), kindLiteral
		}
	case arrow.FLOAT16:
		values := arrays.Values[uint16](data, 1)
		return func(dst []byte, i int) ([]byte, valueKind) { return appendFloat(dst, arrays.HalfValue(values[i]), 32) }
	case arrow.FLOAT32:
		values := arrays.Values[float32](data, 1)
		return func(dst []byte, i int) ([]byte, valueKind) { return appendFloat(dst, float64(values[i]), 32) }
	case arrow.FLOAT64:
		values := arrays.Values[float64](data, 1)
		return func(dst []byte, i int) ([]byte, valueKind) { return appendFloat(dst, values[i], 64) }
	default:
		return decimalFormatter(data, t.(arrow.DecimalType))
	}
}

// int64Formatter serves the integers that an int64 can hold.
func int64Formatter[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](data arrow.ArrayData) formatter {
	values := arrays.Values[T](data, 1)
	return func(dst []byte, i int) ([]byte, valueKind) {
		return appendInt(dst, int64(values[i])), kindLiteral
	}
}

func decimalFormatter(data arrow.ArrayData, t arrow.DecimalType) formatter {
	values := arrays.Bytes(data, 1)
	width := t.BitWidth() / 8
	offset := data.Offset()
	scale := int(t.GetScale())
	return func(dst []byte, i int) ([]byte, valueKind) {
		return appendDecimal(dst, values[(offset+i)*width:][:width], scale), kindLiteral
	}
}

// appendDecimal takes the unscaled value as a little-endian integer.
func appendDecimal(dst, value []byte, scale int) []byte {
	n, fits := narrowInteger(value)
	if fits && scale > 0 && scale < len(powersOfTen) {
		dst, magnitude := appendSign(dst, n)
		dst = appendUint(dst, magnitude/powersOfTen[scale])
		dst = append(dst, '.')
		return appendFixed(dst, magnitude%powersOfTen[scale], scale)
	}
	start := len(dst)
	if fits {
		dst = appendInt(dst, n)
	} else {
		dst = appendWideInteger(dst, value)
	}
	return placePoint(dst, start, scale)
}

// narrowInteger reads a little-endian integer of 4 bytes or of whole words, and reports whether an int64 holds it.
func narrowInteger(value []byte) (n int64, fits bool) {
	if len(value) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(value))), true
	}
	n = int64(binary.LittleEndian.Uint64(value))
	for at := 8; at < len(value); at += 8 {
		if int64(binary.LittleEndian.Uint64(value[at:])) != n>>63 { // more than the sign of the lowest word
			return 0, false
		}
	}
	return n, true
}

// appendWideInteger writes a little-endian integer of any size.
func appendWideInteger(dst, value []byte) []byte {
	bigEndian := slices.Clone(value)
	slices.Reverse(bigEndian)
	n := new(big.Int).SetBytes(bigEndian)
	if int8(bigEndian[0]) < 0 { // in two's complement
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return n.Append(dst, 10)
}

// maxPlainScale is the greatest precision. A schema may claim a scale of billions, which gets an exponent.
const maxPlainScale = 76

// placePoint divides the integer in dst[start:] by ten to the scale.
func placePoint(dst []byte, start, scale int) []byte {
	switch {
	case scale == 0:
		return dst
	case scale < 0 || scale > maxPlainScale:
		return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
	case dst[start] == '-':
		start++
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}
