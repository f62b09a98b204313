package json

import (
	"bytes"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/internal/unsafecast"
)

// entries stores an object as a map. The last value of a repeated key counts, so if there is one, the object is read
// again without the others.
func (p *parser) entries(n *node, row, start int) int {
	p.use(n.keys)
	p.use(n.item)
	cell := present
	rewritten := p.w.Rewritten
	first := n.items.rows
	pos, more := p.enter(start)
	for more {
		keyEnd, value, escaped := p.key(pos)
		switch {
		case value == failed:
			pos = failed
		case len(p.superseded) > 0 && p.superseded[pos]:
			pos = p.skip(value, n.depth+1)
		case p.waiting-pos > p.mostLacking:
			pos = p.refuseSparse(n, start)
		default:
			item := p.addRow(n.items)
			cell += present
			n.keys.cells[item] = p.stringCell(pos, keyEnd, escaped)
			pos = p.value(n.item, item, value)
		}
		pos, more = p.nextElement(pos, '}')
	}
	n.cells[row] = cell
	if pos == failed || !p.findRepeats(n.keys.cells[first:n.items.rows]) {
		return pos
	}
	n.erase(row)
	p.w.Rewritten = rewritten
	return p.entries(n, row, start)
}

// findRepeats adds to p.superseded each key that comes again later, and reports whether there is any.
func (p *parser) findRepeats(keys []kernel.Span) (found bool) {
	const fewKeys = 16
	text := func(key kernel.Span) []byte { return p.w.Bytes[key.Start():key.End()] }
	var later map[string]bool
	if len(keys) > fewKeys {
		later = make(map[string]bool, len(keys))
	}
	for i := len(keys) - 1; i >= 0; i-- {
		var repeated bool
		key := text(keys[i])
		if later != nil {
			repeated = later[unsafecast.String(key)]
			later[unsafecast.String(key)] = true
		} else {
			repeated = slices.ContainsFunc(keys[i+1:], func(other kernel.Span) bool { return bytes.Equal(key, text(other)) })
		}
		if repeated {
			pos := keys[i].Start() - 1
			if pos >= p.end {
				pos = p.w.Source(keys[i].Start())
			}
			p.superseded[pos] = true
			found = true
			p.noteRepeat(pos)
		}
	}
	return found
}

func (p *parser) noteRepeat(keyAt int) {
	if p.mayNote(block.RepeatTopic) {
		key, _, _ := p.unescape(nil, keyAt)
		p.result.Notes = append(p.result.Notes, block.RepeatNote(p.w.LineAt(keyAt), key))
	}
}
