package json

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/column"
)

// flush converts the cells so far.
func (p *parser) flush() {
	p.cells.Quote = 0
	if p.hasEmpty {
		p.cells.Quote = '"'
		p.hasEmpty = false
	}
	for _, n := range p.used {
		p.convert(n)
	}
	for _, n := range p.used {
		n.level.flushed += n.level.rows
		n.level.rows = 0
	}
	p.used = p.used[:0]
	if p.pass.Goal == block.Convert {
		p.built += p.waiting
	}
	p.waiting = 0
	p.w.ForgetRewritten()
}

// convert converts a node's cells, and sets them to null again.
func (p *parser) convert(n *node) {
	mem := p.pass.Memory
	p.appendMissing(n)
	p.cells.Spans = n.cells[:n.level.rows]
	n.used = false
	n.flushed += n.level.rows
	switch {
	case p.pass.Goal == block.Describe:
	case n.builder != nil:
		n.builder.Append(&p.cells)
		p.result.Fail(n.builder.Bad)
		p.result.Rounded += n.builder.Rounded
	case p.pass.Goal == block.Convert && n != p.root && n.level.rows > 0:
		p.cells.AppendTo(&n.valid, mem)
		if n.items != nil {
			ends, end := n.ends.Extend(mem, n.level.rows)
			for i, cell := range p.cells.Spans {
				end += int32(lengthOf(cell))
				ends[i] = end
			}
		}
	}
	fillNull(p.cells.Spans)
}

// appendMissing appends the nulls of the rows that lacked a field.
func (p *parser) appendMissing(n *node) {
	mem := p.pass.Memory
	missing := n.level.flushed - n.flushed
	switch {
	case missing == 0 || p.pass.Goal != block.Convert:
	case n.builder != nil:
		n.builder.AppendNulls(missing)
	default:
		n.valid.AppendNulls(mem, missing)
		if n.items != nil {
			n.ends.AppendEmpty(mem, missing)
		}
	}
	n.flushed += missing
}

// finish completes the result.
func (p *parser) finish() {
	r := &p.result
	for _, n := range p.nodes {
		if p.pass.Goal == block.Describe {
			break
		}
		if n.objects > 0 && !n.plan.Given {
			shape := p.shapeOf(n)
			shape.Objects += n.objects
			shape.Members += n.members
		}
		if b := n.builder; b != nil {
			r.Misfit = r.Misfit || b.Misfit
			r.Notes = append(r.Notes, b.Notes...)
			if len(b.Facts.Examples) > 0 {
				p.shapeOf(n).Facts.Merge(b.Facts)
			}
		}
	}
	if p.pass.Goal == block.Convert {
		column.FinishBatch(r, p.pass.Schema, p.root.fields, p.finishNode)
		p.nulls.Release()
	}
}

// finishNode hands over a node's values so far. Nodes without any share their memory, since where the keys are many
// and rare, those are most of a batch.
func (p *parser) finishNode(n *node) (arrow.ArrayData, error) {
	if n.flushed == 0 {
		return p.nulls.Make(p.nullTypeOf(n), n.level.flushed)
	}
	return p.build(n)
}

// nullTypeOf returns a node's type, as one value for all the nodes whose types are equal.
func (p *parser) nullTypeOf(n *node) arrow.DataType {
	if n.nullType != nil {
		return n.nullType
	}
	n.nullType = n.plan.Type
	key := n.nullType.Fingerprint()
	if known := p.nullTypes[key]; known != nil && arrow.TypeEqual(known, n.nullType, arrow.CheckMetadata()) {
		n.nullType = known
	}
	p.nullTypes[key] = n.nullType
	return n.nullType
}

// build makes the array of a node, with those of the nodes below it.
func (p *parser) build(n *node) (arrow.ArrayData, error) {
	p.appendMissing(n)
	if n.builder != nil {
		return n.builder.Finish()
	}
	below := n.fields
	if n.keys != nil {
		below = []*node{n.keys, n.item}
	} else if n.item != nil {
		below = []*node{n.item}
	}
	children, err := column.FinishAll(below, p.finishNode)
	if err != nil {
		return nil, err
	}
	return column.Assemble(p.pass.Memory, n.plan, &n.valid, &n.ends, children)
}
