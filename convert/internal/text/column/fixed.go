package column

import (
	"encoding/binary"
	"math/bits"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/text/values"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// appendFixed converts cells of a fixed-width type. The kernel takes as many as it can, and the general parser those at
// which it stops.
func (b *Builder) appendFixed(c *Cells) {
	if cap(b.data.Values) == 0 {
		b.data.Values = pool.Reserve(b.pass.Memory, b.data.Values, c.Expected*b.width)
	}
	dst := b.data.Extend(b.pass.Memory, len(c.Spans)*b.width)
	b.uncounted += int64(c.count)
	if b.kernel != nil && c.isSparse() && b.convertSparse(c, dst) {
		return
	}
	// Where the kernel gets nowhere, as in a column of other spellings, it is tried less and less often.
	const longestPause = 64 // cells
	for i, pause := 0, 1; i < len(c.Spans) && !b.done; {
		end := len(c.Spans)
		if b.kernel != nil {
			n := b.kernel(dst[i*b.width:], c.Window.Bytes, c.Spans[i:])
			pause = min(2*pause, longestPause)
			if n >= 2 {
				pause = 1
			}
			i += n
			end = min(end, i+pause)
		}
		for ; i < end; i++ {
			b.convert(c, i, dst[i*b.width:][:b.width])
		}
	}
}

// convertSparse gives the kernel only the cells that are present, and spreads its results over dst. It reports whether
// the kernel took them all.
func (b *Builder) convertSparse(c *Cells, dst []byte) bool {
	if c.count == 0 {
		clear(dst)
		return true
	}
	if b.kernel(dst, c.Window.Bytes, c.compact()) < c.count {
		return false
	}
	switch b.width {
	case 8:
		simd.Expand(unsafecast.Slice[uint64](dst), c.present, 0)
	case 4:
		simd.Expand(unsafecast.Slice[uint32](dst), c.present, 0)
	default:
		c.scratch = append(c.scratch[:0], dst[:c.count*b.width]...)
		clear(dst)
		dense := c.scratch
		for i, present := range c.present {
			for ; present != 0; present &= present - 1 {
				dense = dense[copy(dst[(i*8+bits.TrailingZeros8(present))*b.width:], dense[:b.width]):]
			}
		}
	}
	return true
}

// tidy trims the cells and empties those that are the usual null word, at which the kernel would stop.
func (b *Builder) tidy(c *Cells) {
	text := c.Window.Bytes
	null := b.nullWord
	for i, cell := range c.Spans {
		start := cell.Start()
		end := cell.End()
		for text[start] == ' ' && start < min(end, c.Window.End) { // a rewritten cell's start tells its line
			start++
		}
		for text[end-1] == ' ' && start < end {
			end--
		}
		cell = kernel.NewSpan(start, end)
		if shortWord(text[start:start+8], end-start) == null {
			cell = block.Null
		}
		c.Spans[i] = cell
	}
}

// shortWord packs the first n bytes of b, which has eight, together with n. Two words of under eight bytes are equal
// exactly if their packed forms are.
func shortWord(b []byte, n int) uint64 {
	length := uint64(min(n, 8))
	return binary.LittleEndian.Uint64(b)&(1<<(8*length&63)-1) | length<<56
}

// convert parses cell i into dst with the general parser, and records what the plan did not foresee.
func (b *Builder) convert(c *Cells, i int, dst []byte) {
	cell := c.text(i)
	text, isNull := b.value(cell)
	if b.kernel != nil && !b.pass.JSON && len(cell) > 0 {
		if isNull && len(text) > 0 && len(text) < 8 {
			b.nullWord = shortWord(text[:8], len(text))
		}
		b.untidy = b.untidy || isNull || len(text) < len(cell)
	}
	if isNull {
		clear(dst)
		if bitmap.Get(c.present, i) {
			c.present[i/8] &^= 1 << (i % 8)
			c.count--
		}
		if len(text) > 0 && !b.known.Has(values.IsNullWord) {
			b.note(values.TypeEvidence{Traits: values.IsNullWord}, c.Window.File, c.line(i), text)
		}
		return
	}
	evidence, err := b.parse(dst, text)
	switch {
	case err == nil:
	case b.plan.Given && (!b.pass.MayRetry || !b.format.IsUndecided(evidence)):
		if b.Bad == nil {
			b.Bad = &block.Problem{Line: c.line(i), Column: b.plan.Path, Err: b.explain(text, err)}
		}
		return
	default:
		b.Misfit = true
		evidence = b.describe(text)
	}
	if !b.known.Covers(evidence) {
		b.note(evidence, c.Window.File, c.line(i), text)
	}
	if evidence.Has(values.IsText | values.MustStayText | values.ShortYear) {
		b.uncounted--
		b.count(evidence, text)
	}
}

// packBools turns a byte for each value into a bit.
func packBools(b *Buffer[byte]) {
	n := len(b.Values)
	padded := b.Values[:(n+7)&^7] // capacities are multiples of eight
	clear(padded[n:])
	for i, word := range unsafecast.Slice[uint64](padded) {
		// The product gathers the lowest bit of each of the eight bytes in its top byte.
		padded[i] = byte(word * 0x0102_0408_1020_4080 >> 56)
	}
	b.Values = padded[:bitmap.Size(n)]
}
