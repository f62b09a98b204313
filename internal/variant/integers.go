package variant

import "encoding/binary"

// integers is a list of the counts, ids or offsets of the encoding: unsigned, little-endian, and of 1 to 4 bytes.
type integers struct {
	data  []byte
	width int
}

// cutIntegers takes count integers off the front of data, and reports whether it has as many.
func cutIntegers(data []byte, count int64, width int) (list integers, rest []byte, ok bool) {
	size := count * int64(width)
	if size > int64(len(data)) {
		return integers{}, nil, false
	}
	return integers{data[:size], width}, data[size:], true
}

func (l integers) at(i int) int64 {
	b := l.data[i*l.width:]
	n := int64(b[0])
	for at := 1; at < l.width; at++ {
		n |= int64(b[at]) << (8 * at)
	}
	return n
}

// widthOf returns the fewest bytes that hold n.
func widthOf(n int) int {
	switch {
	case n < 1<<8:
		return 1
	case n < 1<<16:
		return 2
	case n < 1<<24:
		return 3
	}
	return 4
}

// appendInteger writes no byte past the integer, so dst may be a gap in front of other data.
func appendInteger(dst []byte, n, width int) []byte {
	switch width {
	case 1:
		return append(dst, byte(n))
	case 2:
		return binary.LittleEndian.AppendUint16(dst, uint16(n))
	case 3:
		return append(dst, byte(n), byte(n>>8), byte(n>>16))
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(n))
}
