package render

import (
	"math"
	"math/bits"
	"slices"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/simd"
)

// A tile prints a few rows of CSV a column at a time, so that each loop sees one type and one kind of value. Then it
// gathers the fields into rows.
//
//	text    ,  1,  22,  0,  \n  a\n  b\n  c\n   for each column its null and then its fields, with their separators
//	order   1 5  2 6  0 7                       the fields of each row in turn, where the last row starts with a null
//
// It is the scratch space of one goroutine.
type tile struct {
	text      []byte
	bounds    []int32 // of the fields in text
	order     []uint32
	plain     []uint32 // the order without nulls
	plainRows int      // what plain was made for
	ends      []int32  // of the gathered fields, which nothing reads
}

// The fields of a tile stay in the first level of the cache, unless there are very many columns.
const (
	tileFields    = 1024
	leastTileRows = 16
)

// A tileColumn is a column that is ready to be printed in tiles.
type tileColumn struct {
	column
	print     printer
	null      []byte // with the separator
	separator byte
}

// A printer appends a field and a separator for each slot from a given one on, and notes where each ends. What it
// prints for a null does not matter.
type printer func(text []byte, ends []int32, from int, separator byte) []byte

// appendRows appends whole lines. It stops before a tile whose text is too long for its offsets, and returns that row.
func (t *tile) appendRows(dst []byte, columns []tileColumn, from, to int) ([]byte, int) {
	for from < to {
		rows := min(max(tileFields/len(columns), leastTileRows), to-from)
		t.print(columns, from, rows)
		// A null may be longer than the field that it replaces.
		room := len(t.text) + gatherSlack
		for c := range columns {
			room += rows * len(columns[c].null)
		}
		if room > math.MaxInt32 {
			break
		}
		dst = slices.Grow(dst, room)
		text := slices.Grow(t.text, gatherSlack)[:len(t.text)+gatherSlack]
		simd.GatherBytes(t.ends, dst[len(dst):][:room], 0, t.bounds, text, t.order)
		dst = dst[:len(dst)+int(t.ends[len(t.ends)-1])]
		from += rows
	}
	return dst, from
}

// gatherSlack is what simd.GatherBytes wants to spare.
const gatherSlack = 32

// print fills the tile.
func (t *tile) print(columns []tileColumn, from, rows int) {
	fields := rows * len(columns)
	t.text = t.text[:0]
	t.bounds = resized(t.bounds, 1+len(columns)+fields)
	t.order = append(t.order[:0], t.plainOrder(len(columns), rows)...)
	t.ends = resized(t.ends, fields)
	for c := range columns {
		column := &columns[c]
		null := c * (1 + rows) // the number of this column's first field
		t.text = append(t.text, column.null...)
		t.bounds[null+1] = int32(len(t.text))
		t.text = column.print(t.text, t.bounds[null+2:][:rows], from, column.separator)
		column.placeNulls(t.order[c:], len(columns), uint32(null), from, rows)
	}
}

// plainOrder returns the order of fields if none is null. Most tiles have the shape of the one before.
func (t *tile) plainOrder(columns, rows int) []uint32 {
	if t.plainRows != rows || len(t.plain) != rows*columns {
		t.plainRows = rows
		t.plain = t.plain[:0]
		for row := range rows {
			for c := range columns {
				t.plain = append(t.plain, uint32(c*(1+rows)+1+row))
			}
		}
	}
	return t.plain
}

// placeNulls puts the number of the null field in the place of each null. The column's places are stride apart.
func (c *tileColumn) placeNulls(order []uint32, stride int, null uint32, from, rows int) {
	for first := 0; first < rows && c.validity != nil; first += bitmap.Step {
		count := min(bitmap.Step, rows-first)
		nulls := bitmap.Load(c.validity, c.offset+from+first, count) ^ (1<<count - 1)
		for ; nulls != 0; nulls &= nulls - 1 {
			order[(first+bits.TrailingZeros64(nulls))*stride] = null
		}
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
