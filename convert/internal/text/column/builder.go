// Package column converts cells of text into Arrow arrays, a column at a time.
//
// A vector kernel takes the cells in a type's commonest spelling. Each cell that it leaves goes to the general parsers,
// which also describe it, so that the plan is checked against every value that could change it.
package column

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/arrays"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/cast"
	"github.com/chevron/chevron/internal/values"
	"github.com/chevron/chevron/simd"
)

// Cells are consecutive values of one column. An empty one is null, unless it is an empty string in quotes.
type Cells struct {
	Window    *block.Window
	Spans     []simd.Span
	Quote     byte  // 0 if no cell is quoted
	FirstLine int64 // set if each cell is on the line after the one before

	present []byte // a bit for each cell that is not null
	count   int    // of those bits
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
	c.count = simd.TextPresent(c.present, c.Spans)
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

// A Builder builds the arrays of one column that holds no others.
type Builder struct {
	Facts  values.Facts   // from values that the plan did not foresee
	Misfit bool           // some value could not be converted
	Bad    *block.Problem // the first value that does not fit a given type

	valid Validity
	data  Buffer[byte]
	ends  Buffer[int32] // of strings
	known values.Clue
	width int // of a fixed-size value, or 0 for strings
	watch bool
	done  bool // no more values can change the type

	kernel kernel // or nil
	parse  parser // nil if any text will do
	plan   *schema.Column
	pass   *block.Pass
	zone   zone
}

// NewBuilder returns a builder for a Scalar or Raw column.
func NewBuilder(plan *schema.Column, pass *block.Pass) *Builder {
	b := &Builder{plan: plan, pass: pass}
	if t, ok := arrays.Storage(plan.Type).(arrow.FixedWidthDataType); ok && t.ID() != arrow.DICTIONARY {
		b.width = max(t.BitWidth()/8, 1)
	} else if plan.Type.ID() == arrow.NULL {
		b.width = 1
	}
	b.parse, b.kernel = b.chooseParser(), b.chooseKernel()
	b.Reset()
	return b
}

// NewWatcher returns a builder that only describes values.
func NewWatcher(pass *block.Pass) *Builder {
	scan := *pass
	scan.Goal = block.Scan
	return NewBuilder(&schema.Column{Type: arrow.BinaryTypes.String, Doubt: values.NoValues}, &scan)
}

// Reset prepares for another block.
func (b *Builder) Reset() {
	b.Facts, b.Misfit, b.Bad = values.Facts{}, false, nil
	b.known, b.watch, b.done = b.plan.Known, b.plan.Doubt != values.NoDoubt && b.plan.Form == schema.Scalar, false
	b.empty()
}

func (b *Builder) empty() {
	b.valid.Reset()
	b.data.Values, b.ends.Values = b.data.Values[:0], b.ends.Values[:0]
}

// Release frees the builder's buffers.
func (b *Builder) Release() {
	b.valid.Release(b.pass.Memory)
	b.data.Release(b.pass.Memory)
	b.ends.Release(b.pass.Memory)
}

// Append converts cells.
func (b *Builder) Append(c *Cells) {
	keep := b.pass.Goal == block.Convert && !b.plan.Dropped
	if len(c.Spans) == 0 || !keep && (b.done || b.parse == nil && !b.watch) {
		return
	}
	c.findPresent()
	if b.width > 0 {
		b.appendFixed(c)
	} else {
		b.check(c)
		if c.findEmptyStrings(); keep {
			b.appendStrings(c)
		}
	}
	if keep {
		b.valid.Append(b.pass.Memory, c.present, len(c.Spans), c.count)
	} else {
		b.empty()
	}
}

func (b *Builder) appendFixed(c *Cells) {
	dst := b.data.Extend(b.pass.Memory, len(c.Spans)*b.width)
	// Where the kernel gets nowhere, as in a column of other spellings, it is tried less and less often.
	for i, pause := 0, 1; i < len(c.Spans) && !b.done; {
		end := len(c.Spans)
		if b.kernel != nil {
			n := b.kernel(dst[i*b.width:], c.Window.Bytes, c.Spans[i:])
			if pause = min(2*pause, 64); n >= 2 {
				pause = 1
			}
			i, end = i+n, min(end, i+n+pause)
		}
		for ; i < end; i++ {
			b.convert(c, i, dst[i*b.width:][:b.width])
		}
	}
}

// convert takes any one cell.
func (b *Builder) convert(c *Cells, i int, dst []byte) {
	text, isNull := b.value(c.text(i))
	if isNull {
		if clear(dst); bitmap.Get(c.present, i) {
			c.present[i/8] &^= 1 << (i % 8)
			c.count--
		}
		return
	}
	clue, err := b.parse(dst, text)
	switch {
	case err == nil:
	case b.plan.Given && (!b.pass.MayRetry || !b.isUndecided(clue)):
		if b.Bad == nil {
			b.Bad = &block.Problem{Line: c.line(i), Column: b.plan.Path, Err: b.explain(text, err)}
		}
		return
	default:
		b.Misfit, clue = true, b.describe(text)
	}
	if !b.known.Covers(clue) {
		b.Note(clue, c.Window.File, c.line(i), text)
	}
}

// value returns a cell as the parser takes it.
func (b *Builder) value(cell []byte) (text []byte, isNull bool) {
	if b.pass.JSON {
		return cell, len(cell) == 0
	}
	if b.plan.Type.ID() != arrow.FIXED_SIZE_BINARY {
		cell = values.Trim(cell)
	}
	return cell, len(cell) == 0 || b.pass.Nulls.Has(cell)
}

// CanFail reports whether there is text that the column does not take.
func (b *Builder) CanFail() bool { return b.parse != nil }

// Fits returns the error that a cell would cause in a column whose type is given.
func (b *Builder) Fits(cell []byte) error {
	text, isNull := b.value(cell)
	if isNull || b.parse == nil {
		return nil
	}
	b.data.Reserve(b.pass.Memory, b.width)
	clue, err := b.parse(b.data.Values[len(b.data.Values):][:b.width], text)
	if err == nil || b.pass.MayRetry && b.isUndecided(clue) {
		return nil
	}
	return b.explain(text, err)
}

func (b *Builder) describe(text []byte) values.Clue {
	switch {
	case b.plan.AnyScalar:
		return values.Clue{Traits: values.IsText}
	case !b.pass.JSON:
		return values.Describe(text, b.pass.Nulls)
	case !b.plan.Given && b.plan.Known.Has(values.IsNumber) && b.width > 0:
		return values.Describe(text, nil)
	}
	return values.DescribeString(text)
}

// Note records a value, unless it tells nothing new.
func (b *Builder) Note(clue values.Clue, file int, line int64, text []byte) {
	b.known = b.known.With(clue)
	b.Facts.Add(clue, values.Place{File: file, Line: line}, text)
	if !b.plan.Given && b.known.Resolve(values.Rules{Reading: b.pass.Reading}) == (values.Type{}) {
		b.watch, b.done = false, true
		b.Misfit = b.Misfit || b.width > 0
	}
}

// check looks at strings that are text only for now, or that must be JSON.
func (b *Builder) check(c *Cells) {
	if !b.watch && b.parse == nil || c.count == 0 && !b.pass.JSON {
		return
	}
	for i := 0; i < len(c.Spans) && (b.watch || b.parse != nil); i++ {
		switch {
		case c.Spans[i].Start() < block.Margin: // null
		case b.parse != nil:
			b.convert(c, i, nil)
		case bitmap.Get(c.present, i) || b.pass.JSON:
			if clue := b.describe(c.text(i)); !b.known.Covers(clue) {
				b.Note(clue, c.Window.File, c.line(i), bytes.TrimSpace(c.text(i)))
			}
		}
	}
	if b.parse != nil {
		for i := range c.Spans {
			if !bitmap.Get(c.present, i) {
				c.Spans[i] = block.Null
			}
		}
	}
}

func (b *Builder) appendStrings(c *Cells) {
	mem := b.pass.Memory
	if len(b.ends.Values) == 0 {
		b.ends.Extend(mem, 1)[0] = 0
	}
	ends := b.ends.Extend(mem, len(c.Spans))
	for i := 0; i < len(c.Spans); {
		b.data.Reserve(mem, len(c.text(i))+simd.TextMargin)
		room := b.data.Values[:cap(b.data.Values)]
		i += simd.TextCopy(room, ends[i:], int32(len(b.data.Values)), c.Window.Bytes, c.Spans[i:])
		b.data.Values = room[:ends[i-1]]
	}
}

// Finish hands over the values so far as an array.
func (b *Builder) Finish() (arrow.ArrayData, error) {
	mem, length, nulls := b.pass.Memory, b.valid.Length, b.valid.Nulls
	if b.width > 0 {
		if b.plan.Type.ID() == arrow.NULL {
			b.empty()
			return NewData(b.plan.Type, length, length, nil, nil), nil
		}
		if b.plan.Type.ID() == arrow.BOOL {
			packBools(&b.data)
		}
		return NewData(b.plan.Type, length, nulls, nil, b.valid.Finish(mem), b.data.Finish(mem)), nil
	}
	if length == 0 {
		b.ends.Extend(mem, 1)[0] = 0
	}
	t := b.plan.Type
	if id := arrays.Storage(t).ID(); id != arrow.STRING && id != arrow.BINARY {
		t = arrow.BinaryTypes.String
	}
	data := NewData(t, length, nulls, nil, b.valid.Finish(mem), b.ends.Finish(mem), b.data.Finish(mem))
	if t == b.plan.Type {
		return data, nil
	}
	defer data.Release()
	return recast(mem, data, b.plan)
}

// packBools turns a byte for each value into a bit.
func packBools(b *Buffer[byte]) {
	n := len(b.Values)
	padded := b.Values[:(n+7)&^7] // capacities are multiples of eight
	clear(padded[n:])
	for i, word := range cast.Slice[uint64](padded) {
		padded[i] = byte(word * 0x0102_0408_1020_4080 >> 56)
	}
	b.Values = padded[:bitmap.Size(n)]
}
