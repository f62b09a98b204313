package column

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/literal"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/text/values"
)

// A nested builds a list, a struct or a map from CSV cells, or one of the columns below it. Package literal takes a run
// of cells apart, and each leaf then converts its scalars as a column of its own.
type nested struct {
	*literal.Node
	pass     *block.Pass
	children []*nested

	valid Validity // of a list, a struct or a map
	ends  Offsets

	leaf   *Builder // or nil
	window block.Window
	cells  Cells
}

func newNested(plan *schema.Column, pass *block.Pass) *nested {
	// The scalars are as those of JSON: their quotes are gone, their nulls are known, and their numbers have a point.
	inner := *pass
	inner.JSON = true
	inner.MayRetry = false
	inner.Nulls = nil
	inner.NullsAreValues = false
	inner.Notation.Mark = 0
	root := literal.NewNode(plan)
	root.FromDatabase = pass.Dump != nil
	return nestedOf(root, &inner)
}

func nestedOf(node *literal.Node, pass *block.Pass) *nested {
	n := &nested{Node: node, pass: pass}
	for _, child := range node.Children {
		n.children = append(n.children, nestedOf(child, pass))
	}
	if !node.Plan.IsNested() {
		plan := *node.Plan
		plan.Mark = '.'
		n.leaf = NewBuilder(&plan, pass)
	}
	return n
}

// walk visits n and every column below it.
func (n *nested) walk(visit func(*nested)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func (n *nested) empty() {
	n.Reset()
	n.valid.Reset()
	n.ends.Values = n.ends.Values[:0]
	if n.leaf != nil {
		n.leaf.Reset()
	}
}

func (n *nested) release() {
	n.valid.Release(n.pass.Memory)
	n.ends.Release(n.pass.Memory)
	if n.leaf != nil {
		n.leaf.Release()
	}
}

// parse takes a cell of the whole column apart.
func (n *nested) parse(cell []byte, isNull bool) error {
	if isNull {
		n.appendNulls(1)
		return nil
	}
	var err error
	n.AllowNulls(n.pass.MaxNulls)
	if n.pass.Dump != nil && n.pass.Dump.Separators != "" {
		err = n.AppendSeparated(cell, n.pass.Dump.Separators)
	} else {
		err = n.Append(cell)
	}
	if n.HasTooManyNulls() {
		return n.pass.TooSparse()
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%q does not fit the type %s: %w", values.Abridge(cell), n.Plan.TypeName(), err)
	if json.Valid(cell) {
		return fmt.Errorf("%w; the type json keeps it whole", err)
	}
	return err
}

// appendNulls adds cells that are null as a whole, for which the size of a batch has allowed already.
func (n *nested) appendNulls(count int) {
	n.AllowNulls(math.MaxInt)
	for range count {
		n.AppendNull()
	}
}

// convert converts the values that have been parsed, and returns how many lost digits.
func (n *nested) convert() (rounded int64, err error) {
	defer n.Reset()
	if err := n.fillCells(); err != nil {
		return 0, err
	}
	if n.leaf != nil {
		n.leaf.Append(&n.cells)
		if n.leaf.Bad != nil {
			return 0, n.leaf.Bad.Err
		}
		return n.leaf.Rounded, nil
	}
	for _, child := range n.children {
		more, err := child.convert()
		if err != nil {
			return 0, err
		}
		rounded += more
	}
	if n.pass.Goal != block.Convert || len(n.Lengths) == 0 {
		return rounded, nil
	}
	n.cells.AppendTo(&n.valid, n.pass.Memory)
	if n.Plan.Form != schema.Struct {
		ends, end := n.ends.Extend(n.pass.Memory, len(n.Lengths))
		for i, length := range n.Lengths {
			end += max(length, 0)
			ends[i] = end
		}
	}
	return rounded, nil
}

// fillCells gives each value a cell. That of a scalar is followed by a quote, which keeps an empty string from being
// null. That of any other value only says that it is present.
func (n *nested) fillCells() (err error) {
	var margin [block.Margin]byte
	text := append(n.window.Bytes[:0], margin[:]...)
	spans := n.cells.Spans[:0]
	rest := n.Text
	isEncoded := n.pass.Dump != nil && n.Plan.IsBinary()
	for _, length := range n.Lengths {
		if length == literal.Null {
			spans = append(spans, block.Null)
			continue
		}
		if n.leaf == nil {
			spans = append(spans, kernel.NewSpan(0, 1))
			continue
		}
		start := len(text)
		if !isEncoded {
			text = append(text, rest[:length]...)
		} else if text, err = n.pass.Dump.AppendBinary(text, rest[:length]); err != nil {
			return fmt.Errorf("%q does not fit the type binary: %w", values.Abridge(rest[:length]), err)
		}
		spans = append(spans, kernel.NewSpan(start, len(text)))
		text = append(text, '"')
		rest = rest[length:]
	}
	n.window.End = len(text)
	n.window.Bytes = append(text, margin[:]...)
	n.cells.Window = &n.window
	n.cells.Spans = spans
	n.cells.Quote = '"'
	n.cells.FirstLine = 1 // so that the window is never asked for a line
	return nil
}

func (n *nested) finish() (arrow.ArrayData, error) {
	if n.leaf != nil {
		return n.leaf.Finish()
	}
	children, err := FinishAll(n.children, (*nested).finish)
	if err != nil {
		return nil, err
	}
	return Assemble(n.pass.Memory, n.Plan, &n.valid, &n.ends, children)
}

// parseNested takes one cell apart. In a dump, an empty cell may be a collection without items.
func (b *Builder) parseNested(cell []byte, isPresent bool) error {
	isNull := len(values.Trim(cell)) == 0 || b.pass.Nulls.Has(values.Trim(cell))
	if d := b.pass.Dump; d != nil && isPresent && (d.Separators != "" || b.plan.Form == schema.Map && d.BareMaps) {
		isNull = b.pass.Nulls.Has(cell)
	}
	return b.nested.parse(cell, isNull)
}

// appendNested is Append for a list, a struct or a map.
func (b *Builder) appendNested(c *Cells) {
	c.findPresent()
	if b.pass.Dump != nil {
		b.keepEmptyStrings(c)
	}
	var err error
	for i := 0; i < len(c.Spans) && err == nil; i++ {
		err = b.parseNested(c.text(i), bitmap.Get(c.present, i))
	}
	if err == nil {
		b.Rounded, err = b.nested.convert()
	}
	if err == nil {
		b.takeNestedNotes(c)
		return
	}
	// The pass ends here, so the values so far may go. The cell at fault is the first that fails by itself.
	problem := &block.Problem{Line: c.line(0), Column: b.plan.Path, Err: err}
	for i := range c.Spans {
		if err := b.fitsNested(c.text(i)); err != nil {
			problem.Line = c.line(i)
			problem.Err = err
			break
		}
	}
	b.Bad = cmp.Or(b.Bad, problem)
}

// takeNestedNotes passes on what the leaves have to say about some cells. They do not know which it is.
func (b *Builder) takeNestedNotes(c *Cells) {
	hasText := func(cell kernel.Span) bool { return cell.End() > cell.Start() }
	b.nested.walk(func(n *nested) {
		if n.leaf == nil {
			return
		}
		for _, note := range n.leaf.Notes {
			if !b.hasNote(note.Topic) {
				note.Line = c.line(slices.IndexFunc(c.Spans, hasText))
				note.Message = fmt.Errorf("in this record or a later one, %w", note.Message)
				b.Notes = append(b.Notes, note)
			}
		}
		n.leaf.Notes = nil
	})
}

// fitsNested is Fits for a list, a struct or a map. It drops the builder's values.
func (b *Builder) fitsNested(cell []byte) error {
	b.nested.walk((*nested).empty)
	defer b.nested.walk((*nested).empty)
	if err := b.parseNested(cell, len(cell) > 0); err != nil {
		return err
	}
	_, err := b.nested.convert()
	return err
}

// appendNestedNulls is AppendNulls for a list, a struct or a map.
func (b *Builder) appendNestedNulls(count int) {
	b.nested.appendNulls(count)
	_, _ = b.nested.convert() // a null fits every type
}
