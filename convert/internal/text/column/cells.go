package column

import (
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// Cells are consecutive values of one column. An empty one is null, unless it is an empty string in quotes.
type Cells struct {
	Window    *block.Window
	Spans     []kernel.Span
	Quote     byte  // 0 if no cell is quoted
	FirstLine int64 // set if each cell is on the line after the one before
	Expected  int   // about how many cells the batch will have in all, or 0 if that is unknown

	present []byte // a bit for each cell that is not null
	count   int    // of those bits

	dense   []kernel.Span // only the present cells
	scratch []byte
}

func (c *Cells) text(i int) []byte { return c.Window.Bytes[c.Spans[i].Start():c.Spans[i].End()] }

func (c *Cells) line(i int) int64 {
	if c.FirstLine > 0 {
		return c.FirstLine + int64(i)
	}
	return c.Window.LineAt(c.Spans[i].Start())
}

func (c *Cells) findPresent() {
	size := bitmap.Size(len(c.Spans))
	c.present = slices.Grow(c.present[:0], size)[:size]
	c.count = kernel.TextPresent(c.present, c.Spans)
}

// findEmptyStrings marks as present the empty cells that end at a quote.
func (c *Cells) findEmptyStrings() {
	if c.Quote == 0 || c.count == len(c.Spans) {
		return
	}
	for i, present := range c.present {
		for absent := ^present; absent != 0; absent &= absent - 1 {
			if bit := bits.TrailingZeros8(absent); i*8+bit < len(c.Spans) &&
				c.Window.Bytes[c.Spans[i*8+bit].End()] == c.Quote {
				c.present[i] |= 1 << bit
				c.count++
			}
		}
	}
}

// AppendTo adds to v a bit for each cell, set if the cell is not empty.
func (c *Cells) AppendTo(v *Validity, mem memory.Allocator) {
	c.findPresent()
	v.Append(mem, c.present, len(c.Spans), c.count)
}

// isSparse reports whether it pays to convert only the present cells, and spread the results.
func (c *Cells) isSparse() bool { return c.count*3 < len(c.Spans) }

func (c *Cells) compact() []kernel.Span {
	c.dense = slices.Grow(c.dense[:0], len(c.Spans))[:len(c.Spans)]
	return c.dense[:simd.Compact(unsafecast.Slice[uint64](c.dense), unsafecast.Slice[uint64](c.Spans), c.present, 0)]
}
