package render

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A cell has room for any number, date or timestamp, and for the whole words in which its digits are stored. Writing
// to one needs no check of capacity. The methods that fill it from its start return the size of the text.
type cell [cellSize]byte

const cellSize = 48

// spareCell returns dst with a cell in its spare capacity, and that cell.
func spareCell(dst []byte) ([]byte, *cell) {
	dst = slices.Grow(dst, cellSize)
	return dst, cellAt(dst, len(dst))
}

// cellAt returns the cell at a position within the capacity of text.
func cellAt(text []byte, at int) *cell { return (*cell)(text[at : at+cellSize : at+cellSize]) }

// putWord stores eight bytes at a position below 32.
func (c *cell) putWord(at int, word uint64) { binary.LittleEndian.PutUint64(c[at&31:][:8], word) }

// putSign starts a number, and returns where its digits go. It does not branch, since signs are often random.
func (c *cell) putSign(highestBit uint64) int {
	c[0] = '-'
	return int(highestBit >> 63)
}

// putSmallUint stores a number below 10,000, and returns its end.
func (c *cell) putSmallUint(at int, n uint64) int {
	digits := fourDigits[n]
	zeros := bits.TrailingZeros32(digits|1<<24) >> 3
	c.putWord(at, uint64(digits>>(8*zeros&31))|asciiZeros)
	return at + 4 - zeros
}

// putUint stores any number, and returns its end.
func (c *cell) putUint(at int, n uint64) int { return len(appendUint(c[:at], n)) }

func (c *cell) putInt(n int64) int {
	at := c.putSign(uint64(n))
	magnitude := uint64((n ^ n>>63) - n>>63)
	if magnitude < uint64(len(fourDigits)) {
		return c.putSmallUint(at, magnitude)
	}
	return c.putUint(at, magnitude)
}
