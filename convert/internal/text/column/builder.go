// Package column converts cells of text into Arrow arrays, a column at a time.
//
// A vector kernel takes the cells in a type's commonest spelling. Each cell that it leaves goes to the general parsers,
// which also describe it, so that the plan is checked against every value that could change it.
package column

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/scalar"
	"github.com/chevron/chevron/internal/text/values"
)

// A Builder builds the arrays of one column of cells. It belongs to one goroutine.
type Builder struct {
	Facts   values.Facts   // from values that the plan did not foresee
	Misfit  bool           // some value could not be converted
	Bad     *block.Problem // the first value that does not fit a given type
	Rounded int64          // how many values lost digits in the latest Append
	Notes   []block.Note   // about the block's values, one on each topic

	valid  Validity
	data   Buffer[byte]
	ends   Offsets             // of strings
	known  values.TypeEvidence // that of the plan and of Facts together
	width  int                 // of a fixed-size value, or 0 for strings
	watch  bool                // the column is text, but its values may yet decide a type or call for advice
	done   bool                // the column is text for good, and nothing more is to be learned from its values
	isText bool                // no more values can change the type from text

	digitsAreValues bool  // the census is taken, and no null word such as -999 looks like a value
	uncounted       int64 // values in this block that the census has not seen, because they fit the type

	kernel   fastPath      // or nil
	untidy   bool          // cells have had spaces around them, or null words
	nullWord uint64        // the latest null word, as shortWord packs it
	parse    scalar.Parser // nil if any text will do
	format   *scalar.Format
	plan     *schema.Column
	pass     *block.Pass
	zone     zone

	isGeometry bool
	wkb        []byte // the latest geometry

	nested   *nested      // does all the work for a list, a struct or a map in a CSV cell
	variants *variantRows // does all the work for a Variant
}

// NewBuilder returns a builder for a column, which in JSON must be Scalar or Raw.
func NewBuilder(plan *schema.Column, pass *block.Pass) *Builder {
	if plan.IsNested() {
		return &Builder{plan: plan, pass: pass, nested: newNested(plan, pass)}
	}
	if plan.IsVariant() {
		rows := &variantRows{Writer: variants.NewWriter(pass.Memory)}
		rows.parser.Round = pass.Round
		return &Builder{plan: plan, pass: pass, variants: rows}
	}
	format := formatOf(plan, pass)
	b := &Builder{plan: plan, pass: pass, format: format, width: format.Width()}
	if pass.Round && plan.Given {
		format.Round = func() { b.Rounded++ }
	}
	b.parse = b.chooseParser()
	b.kernel = b.chooseKernel()
	if pass.Dump != nil {
		b.useDump()
	}
	b.digitsAreValues = plan.Counted && !pass.NullsAreValues
	b.Reset()
	return b
}

// NewDescriber returns a builder that only describes values.
func NewDescriber(pass *block.Pass) *Builder {
	scan := *pass
	scan.Goal = block.Scan
	return NewBuilder(&schema.Column{Type: arrow.BinaryTypes.String, Doubt: values.NoValues}, &scan)
}

// Reset prepares for another block.
func (b *Builder) Reset() {
	b.Facts = values.Facts{}
	b.Misfit = false
	b.Bad = nil
	b.Notes = nil
	b.known = b.plan.Known
	b.watch = (b.plan.Doubt != values.NoDoubt || b.plan.Counted) && b.plan.Form == schema.Scalar
	b.isText = b.plan.Counted && b.plan.Doubt == values.NoDoubt
	if !b.known.Has(values.IsNullWord) {
		b.nullWord = 0 // or tidy would hide it
	}
	b.done = false
	b.uncounted = 0
	b.empty()
}

func (b *Builder) empty() {
	if b.nested != nil {
		b.nested.walk((*nested).empty)
	}
	if b.variants != nil {
		b.variants.Release()
	}
	b.valid.Reset()
	b.data.Values = b.data.Values[:0]
	b.ends.Values = b.ends.Values[:0]
}

// Release frees the builder's buffers.
func (b *Builder) Release() {
	if b.nested != nil {
		b.nested.walk((*nested).release)
	}
	if b.variants != nil {
		b.variants.Release()
	}
	b.valid.Release(b.pass.Memory)
	b.data.Release(b.pass.Memory)
	b.ends.Release(b.pass.Memory)
}

// Append converts cells. Unless the pass builds batches, it only checks them against the plan.
func (b *Builder) Append(c *Cells) {
	b.Rounded = 0
	if b.nested != nil {
		b.appendNested(c)
		return
	}
	if b.variants != nil {
		b.appendVariants(c)
		return
	}
	keep := b.pass.Goal == block.Convert && !b.plan.Dropped
	nothingToLearn := b.done || b.parse == nil && !b.watch
	if len(c.Spans) == 0 || !keep && nothingToLearn {
		return
	}
	if b.untidy {
		b.tidy(c)
	}
	c.findPresent()
	if b.pass.Dump != nil {
		b.noteEmptyString(c)
	}
	switch {
	case b.width > 0:
		b.appendFixed(c)
	case b.isGeometry:
		b.appendGeometries(c)
	default:
		b.check(c)
		switch {
		case b.parse != nil: // the empty string is not JSON
		case b.pass.Dump != nil:
			b.keepEmptyStrings(c)
		default:
			c.findEmptyStrings()
		}
		if keep {
			b.appendStrings(c)
		}
	}
	if keep {
		b.valid.Append(b.pass.Memory, c.present, len(c.Spans), c.count)
	} else {
		b.empty()
	}
}

// Prefetch asks the cache for the room that the next n values of a fixed size will take.
func (b *Builder) Prefetch(n int) {
	room := b.data.Values[len(b.data.Values):cap(b.data.Values)]
	kernel.Prefetch(room[:min(n*b.width, len(room))])
}

// AppendNulls adds values that the input lacks.
func (b *Builder) AppendNulls(n int) {
	if b.nested != nil {
		b.appendNestedNulls(n)
		return
	}
	if b.variants != nil {
		b.variants.AppendNulls(n)
		return
	}
	b.valid.AppendNulls(b.pass.Memory, n)
	if b.width > 0 {
		clear(b.data.Extend(b.pass.Memory, n*b.width))
	} else {
		b.ends.AppendEmpty(b.pass.Memory, n)
	}
}

// value returns a cell as the parser takes it.
func (b *Builder) value(cell []byte) (text []byte, isNull bool) {
	if b.pass.JSON {
		return cell, len(cell) == 0 || b.isGeometry && string(cell) == `""`
	}
	if b.plan.Form == schema.Raw {
		cell = bytes.Trim(cell, " \t") // the cell is kept whole, and JSON allows no other spaces
	} else if b.plan.Type.ID() != arrow.FIXED_SIZE_BINARY && (b.pass.Dump == nil || b.plan.Given) {
		cell = values.Trim(cell)
	}
	return cell, len(cell) == 0 || b.pass.Nulls.Has(cell)
}

// CanFail reports whether there is text that the column does not take.
func (b *Builder) CanFail() bool { return b.parse != nil || b.variants != nil }

// Fits returns the error that a cell would cause in a column whose type is given.
func (b *Builder) Fits(cell []byte) error {
	if b.nested != nil {
		return b.fitsNested(cell)
	}
	if b.variants != nil {
		_, err := b.parseVariant(cell)
		return err
	}
	text, isNull := b.value(cell)
	if isNull || b.parse == nil {
		return nil
	}
	b.data.Reserve(b.pass.Memory, b.width)
	evidence, err := b.parse(b.data.Values[len(b.data.Values):][:b.width], text)
	if err == nil || b.pass.MayRetry && b.format.IsUndecided(evidence) {
		return nil
	}
	return b.explain(text, err)
}

// describe returns the evidence in a value, whatever the type of the column.
func (b *Builder) describe(text []byte) values.TypeEvidence {
	switch {
	case b.plan.AnyScalar:
		return values.TypeEvidence{Traits: values.IsText}
	case b.pass.Dump != nil && !b.pass.JSON:
		return b.describeDumped(text)
	case !b.pass.JSON:
		return values.Describe(text, b.pass.Nulls)
	case !b.plan.Given && b.plan.Known.Has(values.IsNumber) && b.width > 0:
		return values.Describe(text, nil)
	}
	return values.DescribeString(text)
}

// note records a value that the evidence so far does not cover.
func (b *Builder) note(evidence values.TypeEvidence, file int, line int64, text []byte) {
	b.known = b.known.With(evidence)
	b.Facts.Add(evidence, values.Place{File: file, Line: line}, text)
	if !b.plan.Given && b.known.Resolve(values.Rules{Notation: b.pass.Notation}) == (values.Type{}) {
		b.isText = true
		b.Misfit = b.Misfit || b.width > 0
		b.stopIfFutile()
	}
}

// count adds a CSV value to the census. A column that has a type counts only the values that do not fit it, since the
// kernel takes the others unseen.
func (b *Builder) count(evidence values.TypeEvidence, text []byte) {
	if !b.pass.JSON && !b.plan.Given && !b.plan.AnyScalar {
		b.Facts.Census.Add(evidence, text)
		b.stopIfFutile()
	}
}

// stopIfFutile ends the describing of a text column, unless its values may yet lead to advice.
func (b *Builder) stopIfFutile() {
	if b.isText && (b.pass.JSON || b.plan.AnyScalar || b.Facts.Census.GivesUp(b.uncounted)) {
		b.watch = false
		b.done = true
	}
}

// Finish hands over the values so far as an array.
func (b *Builder) Finish() (arrow.ArrayData, error) {
	if b.nested != nil {
		return b.nested.finish()
	}
	if b.variants != nil {
		return b.variants.Finish()
	}
	mem := b.pass.Memory
	length := b.valid.Length
	nulls := b.valid.Nulls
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
	b.ends.Extend(mem, 0)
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
