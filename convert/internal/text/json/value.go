package json

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/values"
	"github.com/chevron/chevron/simd"
)

// The methods here store the value at a position in a node's row, and return the position after it, or failed.
// The cells are always fit for node.erase.

func (p *parser) addRow(l *level) int {
	if l.rows == l.room {
		l.grow()
	}
	l.rows++
	p.waiting += len(l.nodes)
	return l.rows - 1
}

func (p *parser) value(n *node, row, pos int) int {
	switch kinds[p.text[pos]] & (n.quick | nullKind) {
	case stringKind:
		if end := nextMark(p.stops, pos+1); p.text[end] == '"' && end > pos+1 {
			n.cells[row] = simd.NewSpan(pos+1, end)
			return end + 1
		}
	case numberKind:
		return store(n, row, pos, p.number(pos))
	case boolKind:
		return store(n, row, pos, p.word(pos))
	case nullKind:
		n.cells[row] = writtenNull
		return p.word(pos)
	case objectKind:
		if n.items != nil {
			return p.entries(n, row, pos)
		}
		return p.object(n, row, pos)
	case arrayKind:
		return p.array(n, row, pos)
	}
	return p.unusual(n, row, pos)
}

func store(n *node, row, pos, end int) int {
	n.cells[row] = simd.NewSpan(pos, end)
	return end
}

// object is where the time goes. It expects each key to be the one that followed last time, and takes the commonest
// values without a call.
func (p *parser) object(n *node, row, pos int) int {
	n.cells[row] = present
	n.objects++
	text, link := p.text, &n.first
	if pos = skipSpace(text, pos+1); text[pos] == '}' {
		return pos + 1
	}
	for {
		n.members++
		f, keyAt := *link, pos
		if f.pattern.begins(text, pos) && f.pattern.ends(text, pos) {
			pos += len(f.pattern.text)
		} else if f, pos = p.findField(n, pos); f != nil {
			*link = f
		} else {
			goto other
		}
		if link, f.unused = &f.next, false; f.cells[row] != block.Null {
			p.noteRepeat(keyAt)
			f.erase(row)
		}
		pos = skipSpace(text, pos)
		if c := text[pos]; c == '"' && f.quick&stringKind != 0 {
			if end := nextMark(p.stops, pos+1); text[end] == '"' && end > pos+1 {
				f.cells[row], pos = simd.NewSpan(pos+1, end), end+1
				goto after
			}
		} else if c-'1' < 9 && f.quick&numberKind != 0 {
			end := nextMark(p.nonDigits, pos)
			if text[end] == '.' && text[end+1]-'0' <= 9 {
				end = nextMark(p.nonDigits, end+1)
			}
			if c := text[end]; c == ',' || c == '}' {
				f.cells[row], pos = simd.NewSpan(pos, end), end
				goto after
			}
		}
		pos = p.value(f, row, pos)
	other:
		if pos == failed {
			return failed
		}
		pos = skipSpace(text, pos)
	after:
		switch text[pos] {
		case ',':
			pos = skipSpace(text, pos+1)
		case '}':
			return pos + 1
		default:
			var more bool
			if pos, more = p.proceed(pos, '}'); !more {
				return pos
			}
		}
	}
}

// findField returns the field whose key is at pos, and the position of its value. If the plan has no such field, it
// returns nil and the position after the value.
func (p *parser) findField(n *node, pos int) (*node, int) {
	text := p.text
	end := nextMark(p.stops, pos+1)
	length := uint(end - pos)
	head, tail := binary.LittleEndian.Uint64(text[pos:]), binary.LittleEndian.Uint64(text[end-8:])
	outside := 64 - 8*min(length, 8)
	hash := (head<<outside + tail>>outside*31 + uint64(length)) * 0x9e37_79b9_7f4a_7c15
	slot := &n.recent[(hash^hash>>29)*0x9e37_79b9_7f4a_7c15>>40&uint64(len(n.recent)-1)]
	if f := *slot; f.pattern.begins(text, pos) && f.pattern.ends(text, pos) {
		return f, pos + len(f.pattern.text)
	}

	key, value := p.readKey(pos)
	if value == failed {
		return nil, failed
	}
	f := p.fieldOf(n, key)
	if f == nil {
		return nil, p.unlisted(n, key, pos, value)
	}
	*slot = f
	return f, value
}

func (p *parser) fieldOf(n *node, key []byte) *node {
	f := n.byKey[string(key)]
	if f == nil && n.plan.Given && p.pass.CleanNames {
		// A given field has its clean name for a key, unless the first rows told the real one.
		if f = n.byKey[schema.SnakeCase(string(key))]; f != nil && !f.plan.Unseen {
			return nil
		}
	}
	return f
}

// readKey returns a key, which lasts until the next call, and the position of its value.
func (p *parser) readKey(pos int) (key []byte, value int) {
	end, value, escaped := p.key(pos)
	if value == failed {
		return nil, failed
	}
	return p.plain(pos, end, escaped), value
}

// plain returns the value of the string text[pos:end], which lasts until the next call.
func (p *parser) plain(pos, end int, escaped bool) []byte {
	if !escaped {
		return p.text[pos+1 : end-1]
	}
	p.scratch = p.unescapeTelling(p.scratch[:0], pos)
	return p.scratch
}

func (p *parser) unescapeTelling(dst []byte, pos int) []byte {
	dst, whole := p.unescape(dst, pos)
	if !whole && p.mayNote("surrogate") {
		p.note("surrogate", pos, fmt.Sprintf("half a surrogate pair, which UTF-8 cannot hold, became U+FFFD in %q, "+
			"as any others did; the type json keeps such a string as it is written", values.Abridge(dst)))
	}
	return dst
}

// stringCell returns the cell of the string text[pos:end].
func (p *parser) stringCell(pos, end int, escaped bool) simd.Span {
	if escaped {
		return p.w.Keep(p.unescapeTelling(p.w.Rewrite(pos), pos))
	}
	p.hasEmpty = p.hasEmpty || end == pos+2
	return simd.NewSpan(pos+1, end-1)
}

func (p *parser) array(n *node, row, start int) int {
	cell, text := present, p.text
	pos, more := p.enter(start)
	for more {
		cell += present
		if pos = p.value(n.item, p.addRow(n.items), pos); pos != failed && text[pos] == ',' {
			pos = skipSpace(text, pos+1)
		} else {
			pos, more = p.proceed(pos, ']')
		}
	}
	if n.cells[row] = cell; n.length > 0 && pos != failed && lengthOf(cell) != n.length {
		return p.refuse(n.plan.Path, start, fmt.Errorf("the array has %d items, not %d", lengthOf(cell), n.length))
	}
	return pos
}

// unusual takes the values that need a closer look: escapes, source text, and all that the plan does not foresee.
func (p *parser) unusual(n *node, row, pos int) int {
	k, escaped, end := kinds[p.text[pos]], false, 0
	if p.wordAt = 0; k == stringKind {
		end, escaped = p.string(pos)
	} else {
		end = p.skip(pos, n.depth)
	}
	if end == failed {
		return failed
	}
	cell, fits := simd.NewSpan(pos, end), n.takes&k != 0
	switch {
	case !fits:
	case n.plan.Form == schema.Raw && p.wordAt != 0:
		return p.refuse(n.plan.Path, p.wordAt, errNotFinite)
	case n.plan.Form == schema.Raw && n.plan.Doubt != values.NoDoubt:
		if fits = skipSpace(p.text, pos+1) == end-1; fits {
			n.objects++
		}
	case n.plan.Form == schema.Scalar && k == stringKind:
		cell = p.stringCell(pos, end, escaped)
		fits = end > pos+2 || n.plan.Given || n.plan.Type.ID() == arrow.STRING
	}
	switch {
	case !fits && n.plan.Given:
		return p.refuse(n.plan.Path, pos,
			fmt.Errorf("%q does not fit the type %s; the type json takes any value", values.Abridge(p.text[pos:end]), n.plan.TypeName()))
	case !fits:
		p.surprises, cell = append(p.surprises, surprise{node: n, value: pos, misfit: true}), writtenNull
	case n.quick&k != 0:
	case p.mustProbe(n):
		if err := n.builder.Fits(p.w.Bytes[cell.Start():cell.End()]); err != nil {
			return p.refuse(n.plan.Path, pos, err)
		}
	case n.isNewKind(k):
		p.surprises = append(p.surprises, surprise{node: n, value: pos})
	}
	n.cells[row] = cell
	return end
}

var (
	errNotFinite = errors.New("JSON text cannot hold NaN or Infinity; --type can make the column double or string")
	errUnlisted  = errors.New("the key is not among the given fields; add it to the --schema file or the --type")
)

// unlisted passes the value of a key that the plan lacks.
func (p *parser) unlisted(n *node, key []byte, keyAt, pos int) int {
	end := p.skip(pos, n.depth+1)
	switch {
	case end == failed:
	case !n.plan.Given:
		p.surprises = append(p.surprises, surprise{node: n, key: keyAt, value: pos, misfit: true})
	case p.text[pos] != 'n':
		path := schema.DisplayPath([]string{string(key)})
		if n.parent != nil {
			path = n.plan.Path + "." + path
		}
		return p.refuse(path, pos, errUnlisted)
	}
	return end
}

// refuse fails for a reason other than syntax.
func (p *parser) refuse(column string, pos int, err error) int {
	p.refusal = &block.Problem{Line: p.w.LineAt(pos), Column: column, Err: err}
	return failed
}
