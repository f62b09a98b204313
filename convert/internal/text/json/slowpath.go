package json

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// escapedString takes a string with an escape in one pass, if its column takes any string and nothing is to be told.
func (p *parser) escapedString(n *node, row, pos int) int {
	// Its end is not known, so the room is for all the rest of the window, which may be too much to ask.
	const mostRoom = 4 << 20
	if p.end-pos <= mostRoom {
		value, end, whole := p.unescape(p.w.Rewrite(pos, p.end), pos)
		if whole {
			n.cells[row] = p.w.Keep(value)
			return end
		}
	}
	return p.slowValue(n, row, pos)
}

// slowValue takes the values that need a closer look: escapes, source text, and all that the plan does not foresee.
func (p *parser) slowValue(n *node, row, pos int) int {
	var end int
	k := kinds[p.text[pos]]
	escaped := false
	p.wordAt = 0
	if k == stringKind {
		end, escaped = p.string(pos)
	} else {
		end = p.skip(pos, n.depth)
	}
	if end == failed {
		return failed
	}
	cell := kernel.NewSpan(pos, end)
	fits := n.accepted&k != 0
	if !fits && n.plan.FromTable && arrow.IsFloating(n.plan.Type.ID()) {
		fits = isQuotedWord(p.text[pos:end])
	}
	switch {
	case !fits:
	case n.plan.Form == schema.Raw && p.wordAt != 0 && !n.plan.IsVariant():
		return p.refuse(n.plan.Path, p.wordAt, errNotFinite)
	case n.plan.Form == schema.Raw && n.plan.Doubt != values.NoDoubt:
		fits = skipSpace(p.text, pos+1) == end-1 // the column has had only empty objects
		if fits {
			n.objects++
		}
	case n.plan.Form == schema.Scalar && k == stringKind:
		cell = p.stringCell(pos, end, escaped)
		fits = end > pos+2 || n.takesEmptyString()
	}
	switch {
	case !fits && n.plan.FromTable && n.plan.Form == schema.Scalar && k&scalarKinds != 0:
		return p.refuse(n.plan.Path, pos, n.builder.WrongKind(bytes.Trim(p.text[pos:end], `"`)))
	case !fits && n.plan.Given:
		return p.refuse(n.plan.Path, pos, fmt.Errorf("%q does not fit the type %s; the types json and variant take any value",
			values.Abridge(p.text[pos:end]), n.plan.TypeName()))
	case !fits:
		p.unforeseen = append(p.unforeseen, unforeseenValue{node: n, value: pos, misfit: true})
		cell = writtenNull
	case n.fastKinds&k != 0:
	case p.mustProbe(n):
		if err := n.builder.Fits(p.w.Bytes[cell.Start():cell.End()]); err != nil {
			return p.refuse(n.plan.Path, pos, err)
		}
	case n.isNewKind(k):
		p.unforeseen = append(p.unforeseen, unforeseenValue{node: n, value: pos})
	}
	n.cells[row] = cell
	return end
}

// isQuotedWord reports whether a value is NaN or an infinity in a string, the only way that strict JSON can hold one.
func isQuotedWord(value []byte) bool {
	return string(value) == `"NaN"` || string(value) == `"Infinity"` || string(value) == `"-Infinity"`
}

// takesEmptyString reports whether "" is text in the column, or null because the user gave it another type.
func (n *node) takesEmptyString() bool {
	if n.plan.FromTable {
		return !n.builder.CanFail()
	}
	return n.plan.Given || n.plan.Type.ID() == arrow.STRING
}

var (
	errNotFinite = fmt.Errorf("JSON text cannot hold NaN or Infinity; %w can make the column double, string or variant",
		setting.Type)
	errUnlisted = fmt.Errorf("the key is not among the given fields; add it to the %w file or the %w",
		setting.Schema, setting.Type)
)

// unlisted passes the value of a key that the plan lacks.
func (p *parser) unlisted(n *node, key []byte, keyAt, pos int) int {
	end := p.skip(pos, n.depth+1)
	switch {
	case end == failed:
	case !n.plan.Given:
		p.unforeseen = append(p.unforeseen, unforeseenValue{node: n, key: keyAt, value: pos, misfit: true})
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

// refuseSparse fails because the items of a list or a map lack too many values.
func (p *parser) refuseSparse(n *node, pos int) int {
	p.refuse(n.plan.Path, pos, p.pass.TooSparse())
	p.refusal.Final = true // as for a record that is too long
	return failed
}

// plain returns the value of the string text[pos:end], which lasts until the next call.
func (p *parser) plain(pos, end int, escaped bool) []byte {
	if !escaped {
		return p.text[pos+1 : end-1]
	}
	p.scratch = p.unescapeTelling(p.scratch[:0], pos)
	return p.scratch
}

// unescapeTelling is unescape, with a notice about the first half of a surrogate pair that stands alone.
func (p *parser) unescapeTelling(dst []byte, pos int) []byte {
	dst, _, whole := p.unescape(dst, pos)
	if !whole && p.mayNote(block.SurrogateTopic) {
		p.result.Notes = append(p.result.Notes, block.SurrogateNote(p.w.LineAt(pos), dst))
	}
	return dst
}

// stringCell returns the cell of the string text[pos:end].
func (p *parser) stringCell(pos, end int, escaped bool) kernel.Span {
	if escaped {
		return p.w.Keep(p.unescapeTelling(p.w.Rewrite(pos, end), pos))
	}
	p.hasEmpty = p.hasEmpty || end == pos+2
	return kernel.NewSpan(pos+1, end-1)
}
