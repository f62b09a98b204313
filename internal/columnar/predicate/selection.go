package predicate

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/chevron/chevron/internal/bitmap"
)

// blockRows is how many rows share a word of a selection.
const blockRows = 64

// A selection has a bit for each row that is still in question. Tests only clear bits, and pass over empty words.
type selection []uint64

func noRows(n int) selection { return make(selection, (n+blockRows-1)/blockRows) }

func allRows(n int) selection {
	s := noRows(n)
	for w := range s {
		s[w] = ^uint64(0) >> max((w+1)*blockRows-n, 0)
	}
	return s
}

func (s selection) any() bool { return slices.ContainsFunc(s, func(w uint64) bool { return w != 0 }) }

func (s selection) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s selection) has(row int) bool { return s[row/blockRows]>>(row%blockRows)&1 != 0 }
func (s selection) add(row int)      { s[row/blockRows] |= 1 << (row % blockRows) }
func (s selection) drop(row int)     { s[row/blockRows] &^= 1 << (row % blockRows) }

// rows yields the selected rows, each of which the caller may drop.
func (s selection) rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(w*blockRows + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// list returns the selected rows.
func (s selection) list() []int32 {
	rows := make([]int32, 0, s.count())
	for row := range s.rows() {
		rows = append(rows, int32(row))
	}
	return rows
}

func (s selection) remove(other selection) {
	for w, word := range other {
		s[w] &^= word
	}
}

// keepSet keeps the rows whose bit is set in an Arrow bitmap that starts at offset. A nil bitmap keeps all.
func (s selection) keepSet(set []byte, offset int) {
	if set == nil {
		return
	}
	const half = blockRows / 2
	for w, word := range s {
		if word == 0 {
			continue
		}
		loaded := bitmap.Load(set, offset+w*blockRows, half)
		if word>>half != 0 {
			loaded |= bitmap.Load(set, offset+w*blockRows+half, half) << half
		}
		s[w] &= loaded
	}
}
