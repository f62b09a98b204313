package variant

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
	if l.width == 1 {
		return int64(l.data[i])
	}
	var n int64
	for at, b := range l.data[i*l.width:][:l.width] {
		n |= int64(b) << (8 * at & 63)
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

// set stores n, which must fit the width.
func (l integers) set(i, n int) {
	if l.width == 1 {
		l.data[i] = byte(n)
		return
	}
	for at := range l.width {
		l.data[i*l.width+at] = byte(n)
		n >>= 8
	}
}
