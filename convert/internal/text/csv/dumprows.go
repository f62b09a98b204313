package csv

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// The rows of a dump are split as any others are. What differs is the meaning of their escapes, that a binary column
// may hold any bytes, and that a line may mark their end.

var (
	errLastEscape  = errors.New("the file ends in an escape, so it may be cut short")
	errAfterMarker = errors.New("text follows the line that marks the end of the data; convert one table at a time")
)

// splitDumped is split for a dump, whose last row may end in any way.
func (d *Dialect) splitDumped(r *fieldList, text []byte, pos int, eof bool) (int, error) {
	first := len(r.cells)
	end, err := d.split(r, text, pos)
	if errors.Is(err, errOpenQuote) && eof {
		r.cells = r.cells[:first]
		r.escaped = r.escaped[:0]
		end, err = d.withDelimiter(d.Delimiter).split(r, text, pos)
	}
	if errors.Is(err, errOpenQuote) && eof && !d.isQuote(text[end]) {
		return end, errLastEscape
	}
	return end, err
}

func (d *Dialect) isEndMarker(text []byte) bool {
	rest, found := bytes.CutPrefix(text, []byte(d.Dump.EndMarker))
	return found && d.Dump.EndMarker != "" && (rest[0] == '\n' || rest[0] == '\r')
}

// isOneLine reports whether nothing but line ends follows the first line of text.
func isOneLine(text []byte) bool {
	return !bytes.ContainsAny(bytes.TrimRight(text, "\r\n"), "\r\n")
}

// passEndMarker ends the file at the window's position, once the window shows that no rows follow.
func (p *parser) passEndMarker() {
	w := p.w
	switch {
	case !isOneLine(w.Bytes[w.Pos:w.End]):
		p.result.Fatal = &block.Problem{Line: w.LineAt(w.Pos), Err: errAfterMarker, Final: true}
	case w.AtEOF():
		w.Pos = w.End
	}
}

// appendDumped appends a cell's value to dst.
func (d *Dialect) appendDumped(dst, text []byte, cell kernel.Span) []byte {
	quoted := d.isQuote(text[cell.End()])
	for raw := text[cell.Start():cell.End()]; len(raw) > 0; {
		switch c := raw[0]; {
		case len(raw) > 1 && c == d.Escape && c != None:
			dst, raw = d.Dump.AppendEscaped(dst, raw[1:])
		case len(raw) > 1 && c == d.Quote && quoted:
			dst = append(dst, c)
			raw = raw[2:]
		default:
			dst = append(dst, c)
			raw = raw[1:]
		}
	}
	return dst
}

// findBinary returns for each of a dump's columns its plan if that is binary, or nil if none of them is.
func (st *Structure) findBinary(plans []*schema.Column) []*schema.Column {
	var binary []*schema.Column
	for i, plan := range plans {
		if st.Dump != nil && plan != nil && plan.IsBinary() {
			if binary == nil {
				binary = make([]*schema.Column, len(plans))
			}
			binary[i] = plan
		}
	}
	return binary
}

// decodeRow replaces the cells of a row by their values. If valid is set, the row's text is UTF-8.
func (p *parser) decodeRow(cells []kernel.Span, valid bool) *block.Problem {
	w := p.w
	for i, cell := range cells {
		raw := w.Bytes[cell.Start():cell.End()]
		if len(raw) == 0 {
			continue
		}
		if p.binary != nil && p.binary[i] != nil {
			if err := p.decodeBinary(&cells[i]); err != nil {
				return &block.Problem{Line: w.LineAt(cell.Start()), Column: p.binary[i].Path, Err: err}
			}
			continue
		}
		if bytes.IndexByte(raw, p.Escape) >= 0 || p.Quote != None && bytes.IndexByte(raw, p.Quote) >= 0 {
			cells[i] = p.decode(cell)
		} else if valid {
			continue
		}
		// Until the first plan is made, nothing tells which columns are binary.
		plan := p.plans[i]
		if _, err := block.CheckUTF8(w.Bytes[cells[i].Start():cells[i].End()]); err != nil && plan != nil {
			err = fmt.Errorf("%w; %w keeps any bytes", err, setting.Type.For(plan.Path, "binary"))
			return &block.Problem{Line: w.LineAt(cell.Start()), Column: plan.Path, Err: err}
		}
	}
	return nil
}

// decode returns a cell, which is not empty, without its escapes.
func (p *parser) decode(cell kernel.Span) kernel.Span {
	room := p.w.Rewrite(cell.Start(), cell.End())
	return p.w.Keep(p.appendDumped(room, p.w.Bytes, cell))
}

func (p *parser) decodeBinary(cell *kernel.Span) error {
	p.scratch = p.appendDumped(p.scratch[:0], p.w.Bytes, *cell)
	room := p.w.Rewrite(cell.Start(), cell.End())
	value, err := p.Dump.AppendBinary(room, p.scratch)
	switch {
	case err != nil:
		return fmt.Errorf("%q does not fit the type binary: %w", values.Abridge(p.scratch), err)
	case len(value) > 0:
		*cell = p.w.Keep(value)
	default:
		// An empty cell that ends at a quote is not null in any dialect.
		start := p.w.Keep(append(room, p.Quote)).Start()
		*cell = kernel.NewSpan(start, start)
	}
	return nil
}

// mayIndexDump reports whether every delimiter and line end in text is one, and no value can be at fault for its bytes.
// It also reports whether there are escapes other than in nulls.
func (p *parser) mayIndexDump(text []byte) (ok, escaped bool) {
	marker := []byte(p.Dump.EndMarker)
	hasMarker := len(marker) > 0 && p.Escape != marker[0] && bytes.Contains(text, marker)
	if p.binary != nil || hasMarker || !p.stops['\r'] && bytes.IndexByte(text, '\r') >= 0 {
		return false, false
	}
	if !p.stops['\n'] && bytes.Count(text, []byte("\r\n")) != bytes.Count(text, []byte("\n")) {
		return false, false
	}
	if p.Escape != None && p.Quote != None && bytes.Contains(text, []byte{p.Quote, p.Quote}) {
		return false, false // a cell could need rewriting twice
	}
	isBoundary := func(c byte) bool { return c == p.Delimiter[0] || c == '\n' || c == '\r' }
	for pos := 0; p.Escape != None; pos += 2 {
		i := bytes.IndexByte(text[pos:], p.Escape)
		if i < 0 {
			break
		}
		pos += i
		next := text[pos+1] // the text ends with a line end
		if isBoundary(next) || next == p.Quote || next == '.' || p.Dump.MayGiveAnyByte(next) {
			return false, false
		}
		isNull := next == 'N' && (pos == 0 || isBoundary(text[pos-1])) && isBoundary(text[pos+2])
		escaped = escaped || !isNull
	}
	return true, escaped
}

// decodeColumn replaces the cells that have an escape by their values.
func (p *parser) decodeColumn(cells []kernel.Span) {
	for i, cell := range cells {
		if bytes.IndexByte(p.w.Bytes[cell.Start():cell.End()], p.Escape) >= 0 {
			cells[i] = p.decode(cell)
		}
	}
}
