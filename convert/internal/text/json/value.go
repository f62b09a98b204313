package json

import (
	"fmt"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
)

// The methods here store the value at a position in a node's row, and return the position after it, or failed.
// Even after a failure, the cells describe all that was stored, so that node.erase can take it back.

func (p *parser) addRow(l *level) int {
	if l.rows == l.room {
		l.grow()
	}
	l.rows++
	p.waiting += l.cost
	p.batchCells += l.paid
	return l.rows - 1
}

// use lists a node among those that the next flush converts.
func (p *parser) use(n *node) {
	if !n.used {
		p.markUsed(n)
	}
}

// markUsed stays out of line, so that use is small enough to be inlined.
//
//go:noinline
func (p *parser) markUsed(n *node) {
	n.used = true
	p.used = append(p.used, n)
	if !n.isPaid {
		n.isPaid = true
		n.level.paid++
		p.batchCells += n.level.flushed + n.level.rows
	}
}

func (p *parser) value(n *node, row, pos int) int {
	switch kinds[p.text[pos]] & (n.fastKinds | nullKind) {
	case stringKind:
		end := nextMark(p.stringStops, pos+1)
		if p.text[end] == '"' && end > pos+1 {
			n.cells[row] = kernel.NewSpan(pos+1, end)
			return end + 1
		}
		if p.text[end] == '\\' {
			return p.escapedString(n, row, pos)
		}
	case numberKind:
		return store(n, row, pos, p.number(pos))
	case boolKind:
		return store(n, row, pos, p.word(pos))
	case nullKind:
		if n.plan.IsVariant() { // which has a null of its own
			break
		}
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
	return p.slowValue(n, row, pos)
}

func store(n *node, row, pos, end int) int {
	n.cells[row] = kernel.NewSpan(pos, end)
	return end
}

// object stores an object as a struct. Most of the time is spent here, so it expects each key to be the one that
// followed last time, and takes plain strings and numbers without a call.
func (p *parser) object(n *node, row, pos int) int {
	n.cells[row] = present
	n.objects++
	text := p.text
	link := &n.first
	pos = skipSpace(text, pos+1)
	if text[pos] == '}' {
		return pos + 1
	}
	for {
		n.members++
		f := *link
		keyAt := pos
		if f.pattern.begins(text, pos) && f.pattern.ends(text, pos) {
			pos += len(f.pattern.text)
		} else {
			f, pos = p.findField(n, pos)
			if f == nil {
				goto checkValue
			}
			*link = f
		}
		p.use(f)
		link = &f.next
		if f.cells[row] != block.Null {
			if !f.hasManyKeys() {
				p.noteRepeat(keyAt)
			} else if f.cells[row] != writtenNull {
				pos = p.secondValue(f, keyAt, pos)
				goto checkValue
			}
			f.erase(row)
		}
		pos = skipSpace(text, pos)
		if c := text[pos]; c == '"' && f.fastKinds&stringKind != 0 {
			if end := nextMark(p.stringStops, pos+1); text[end] == '"' && end > pos+1 {
				f.cells[row] = kernel.NewSpan(pos+1, end)
				pos = end + 1
				goto afterValue
			}
		} else if c-'1' < 9 && f.fastKinds&numberKind != 0 {
			end := nextMark(p.nonDigits, pos)
			if text[end] == '.' && text[end+1]-'0' <= 9 {
				end = nextMark(p.nonDigits, end+1)
			}
			if c := text[end]; c == ',' || c == '}' {
				f.cells[row] = kernel.NewSpan(pos, end)
				pos = end
				goto afterValue
			}
		}
		pos = p.value(f, row, pos)
	checkValue:
		if pos == failed {
			return failed
		}
		pos = skipSpace(text, pos)
	afterValue:
		switch text[pos] {
		case ',':
			pos = skipSpace(text, pos+1)
		case '}':
			return pos + 1
		default:
			var more bool
			pos, more = p.nextElement(pos, '}')
			if !more {
				return pos
			}
		}
	}
}

func (p *parser) array(n *node, row, start int) int {
	p.use(n.item)
	cell := present
	text := p.text
	pos, more := p.enter(start)
	for more {
		if p.waiting-pos > p.mostLacking {
			pos = p.refuseSparse(n, start)
			break
		}
		if n.item.fastKinds&numberKind != 0 {
			var count int
			pos, count = p.plainNumbers(n, pos)
			cell += kernel.Span(count) * present
		}
		cell += present
		pos = p.value(n.item, p.addRow(n.items), pos)
		if pos != failed && text[pos] == ',' {
			pos = skipSpace(text, pos+1)
		} else {
			pos, more = p.nextElement(pos, ']')
		}
	}
	n.cells[row] = cell
	if n.length > 0 && pos != failed && lengthOf(cell) != n.length {
		return p.refuse(n.plan.Path, start, fmt.Errorf("the array has %d items, not %d", lengthOf(cell), n.length))
	}
	return pos
}
