package json

import (
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/text/values"
)

// An unforeseenValue is one that the plan does not account for. It is described once its record has proved sound.
type unforeseenValue struct {
	node   *node
	key    int // the position of a key that the node lacks, or 0 if the value is the node's own
	value  int
	misfit bool
}

// bareKey stands for the position of the key that names the one column of whole records.
const bareKey = -1

func (p *parser) describeUnforeseen() {
	for _, s := range p.unforeseen {
		shape := p.shapeOf(s.node)
		if s.key != 0 {
			shape = p.fieldShape(shape, s.key)
		}
		p.describe(shape, s.value)
		if s.misfit {
			p.result.Misfit = true
		} else {
			s.node.fastKinds |= kinds[p.text[s.value]]
		}
	}
}

// shapeOf returns a node's shape within the result's Unforeseen, and adds it if need be.
func (p *parser) shapeOf(n *node) *schema.Shape {
	if n.parent == nil {
		if p.result.Unforeseen == nil {
			p.result.Unforeseen = &schema.Shape{Root: true}
		}
		return p.result.Unforeseen
	}
	above := p.shapeOf(n.parent)
	switch n.parent.plan.Form {
	case schema.List:
		return above.Items()
	case schema.Map:
		return above.AsMap()
	default:
		return above.Field([]byte(n.plan.Key), n.plan.Origin)
	}
}

func (p *parser) fieldShape(s *schema.Shape, keyAt int) *schema.Shape {
	if keyAt == bareKey {
		return s.Field([]byte(p.structure.column), schema.Origin{File: p.w.File})
	}
	key, _ := p.readKey(keyAt)
	return s.Field(key, schema.Origin{File: p.w.File, Position: p.w.Offset(keyAt)})
}

// describe adds a valid value to a shape, and returns the position after it.
func (p *parser) describe(s *schema.Shape, start int) (end int) {
	var evidence values.TypeEvidence
	var text []byte
	var more bool
	switch kinds[p.text[start]] {
	case nullKind:
		return p.word(start)
	case stringKind:
		var escaped bool
		end, escaped = p.string(start)
		text = p.plain(start, end, escaped)
		evidence = values.DescribeString(text)
	case objectKind:
		s.Objects++
		for end, more = p.enter(start); more; s.Members++ {
			_, value, _ := p.key(end)
			end, more = p.nextElement(p.describe(p.fieldShape(s, end), value), '}')
		}
		evidence.Traits = values.IsObject
		text = p.text[start:end]
	case arrayKind:
		for end, more = p.enter(start); more; {
			end, more = p.nextElement(p.describe(s.Items(), end), ']')
		}
		evidence.Traits = values.IsArray
		text = p.text[start:end]
	default:
		end = p.skip(start, 0)
		text = p.text[start:end]
		evidence = values.Describe(text, nil)
	}
	if !s.Covers(evidence) {
		s.Add(evidence, values.Place{File: p.w.File, Line: p.w.LineAt(start)}, text)
	}
	return end
}
