package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/setting"
)

// skipAfterHeader extends the header over the rows below it, so that they are neither records nor evidence. A blank
// line counts as a row, and a comment does not.
func (r *reading) skipAfterHeader(rows int, eof bool) error {
	header := &r.rows[r.titles]
	var fields fieldList
	for rows > 0 && header.end < len(r.text) {
		if end, isComment := r.skippable(r.text, header.end, 1); isComment {
			header.end = end
			continue
		}
		fields.cells = fields.cells[:0]
		end, err := r.split(&fields, r.text, header.end)
		if errors.Is(err, errOpenQuote) && !eof {
			return block.ErrShortHead
		}
		if err != nil {
			end = block.LineEnd(r.text, end)
		}
		header.end = end
		rows--
	}
	if rows > 0 && !eof {
		return block.ErrShortHead
	}
	below := slices.DeleteFunc(r.rows[r.titles+1:], func(other row) bool { return other.start < header.end })
	r.rows = r.rows[:r.titles+1+len(below)]
	return nil
}

// maxFooter is the most lines that a message takes for a footer.
const maxFooter = 20

// adviseOnFooter adds to the problem of the row at the window's position that it starts a footer, if no row of the
// table follows it. It reports false if the window does not show that yet. The text ends with a whole line.
func (p *parser) adviseOnFooter(problem *block.Problem, text []byte) (isKnown bool) {
	var fields fieldList
	lines := 0
	for pos := p.w.Pos; pos < len(text); pos = block.LineEnd(text, pos) {
		lines++
		fields.cells = fields.cells[:0]
		_, err := p.split(&fields, text[:block.LineEnd(text, pos)], pos)
		fits := err == nil && len(fields.cells) >= p.least && len(fields.cells) <= p.width
		if fits || lines > maxFooter {
			return true
		}
	}
	if !p.w.AtEOF() {
		return false
	}
	// Rows of bare delimiters are after the text, and are part of the footer.
	lines += int(block.CountLines(trimBlankEnd(p.w.Bytes[len(text):p.w.End])))
	if p.Dump == nil && string(bytes.TrimSpace(text[p.w.Pos:])) == `\.` {
		problem.Err = errEndMarker
		return true
	}
	place := "it is the last line, so the file may be cut short"
	if lines > 1 {
		place = fmt.Sprintf("it starts the last %d lines, none of which fits", lines)
	}
	problem.Err = fmt.Errorf("%w; %s; %w leaves out a footer", problem.Err, place, setting.SkipFooter.To(lines))
	return true
}

// trimBlankEnd drops the blank lines that end text, which has whole lines.
func trimBlankEnd(text []byte) []byte {
	for end := len(text); end > 0; end-- {
		if c := text[end-1]; c != ' ' && c != '\r' && c != '\n' {
			return text[:block.LineEnd(text, end)]
		}
	}
	return nil
}
