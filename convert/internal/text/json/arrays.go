package json

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/column"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/arrays"
	"github.com/chevron/chevron/simd"
)

// flush converts the cells so far.
func (p *parser) flush() {
	if p.cells.Quote = 0; p.hasEmpty {
		p.cells.Quote, p.hasEmpty = '"', false
	}
	for _, n := range p.nodes {
		p.cells.Spans = n.cells[:n.level.rows]
		switch {
		case p.pass.Goal == block.Describe:
		case n.builder != nil:
			n.builder.Append(&p.cells)
			p.result.Fail(n.builder.Bad)
		case p.pass.Goal == block.Convert && n != p.root && n.level.rows > 0:
			if p.cells.AppendTo(&n.valid, p.pass.Memory); n.items != nil {
				n.appendEnds(p.pass.Memory, p.cells.Spans)
			}
		}
		fillNull(p.cells.Spans)
	}
	for _, n := range p.nodes {
		n.level.rows = 0
	}
	p.built, p.waiting = p.built+p.waiting, 0
	p.w.ForgetRewritten()
}

func (n *node) appendEnds(mem memory.Allocator, cells []simd.Span) {
	if len(n.ends.Values) == 0 {
		n.ends.Extend(mem, 1)[0] = 0
	}
	end := n.ends.Values[len(n.ends.Values)-1]
	ends := n.ends.Extend(mem, len(cells))
	for i, cell := range cells {
		end += int32(lengthOf(cell))
		ends[i] = end
	}
}

// finish completes the result.
func (p *parser) finish() {
	r := &p.result
	for _, n := range p.nodes {
		if p.pass.Goal == block.Describe {
			break
		}
		if n.objects > 0 && !n.plan.Given {
			shape := p.news(n)
			shape.Objects, shape.Members = shape.Objects+n.objects, shape.Members+n.members
		}
		if b := n.builder; b != nil {
			if r.Misfit = r.Misfit || b.Misfit; len(b.Facts.Witnesses) > 0 {
				p.news(n).Facts.Merge(b.Facts)
			}
		}
	}
	if p.pass.Goal == block.Convert {
		column.FinishBatch(r, p.pass.Schema, p.root.fields, p.finishNode)
	}
}

// finishNode hands over a node's values so far.
func (p *parser) finishNode(n *node) (arrow.ArrayData, error) {
	if n.builder != nil {
		return n.builder.Finish()
	}
	mem, t, length, nulls := p.pass.Memory, n.plan.Type, n.valid.Length, n.valid.Nulls
	below := n.fields
	if n.keys != nil {
		below = []*node{n.keys, n.item}
	} else if n.item != nil {
		below = []*node{n.item}
	}
	children, err := column.FinishAll(below, p.finishNode)
	switch {
	case err != nil:
		return nil, err
	case n.plan.Form == schema.Struct:
		return column.NewData(t, length, nulls, children, n.valid.Finish(mem)), nil
	case n.plan.Form == schema.Map:
		children = []arrow.ArrayData{column.NewData(t.(*arrow.MapType).Elem(), children[0].Len(), 0, children, nil)}
	}
	if length == 0 {
		n.ends.Extend(mem, 1)[0] = 0
	}
	switch t := t.(type) {
	case *arrow.LargeListType:
		ends := arrays.Integers(mem, arrow.PrimitiveTypes.Int64, n.ends.Values)
		return column.NewData(t, length, nulls, children, n.valid.Finish(mem), ends), nil
	case *arrow.FixedSizeListType:
		defer column.Release(children)
		items, err := arrays.Take(mem, children[0], fixedItems(n.ends.Values, t.Len()))
		if err != nil {
			return nil, err
		}
		return column.NewData(t, length, nulls, []arrow.ArrayData{items}, n.valid.Finish(mem)), nil
	}
	return column.NewData(t, length, nulls, children, n.valid.Finish(mem), n.ends.Finish(mem)), nil
}

// fixedItems lists the items of lists that all have one size, which a null one must have too.
func fixedItems(ends []int32, size int32) (items []int32) {
	for i, end := range ends[1:] {
		for item := range size {
			if end > ends[i] {
				items = append(items, ends[i]+item)
			} else {
				items = append(items, -1)
			}
		}
	}
	return items
}
