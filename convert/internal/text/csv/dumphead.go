package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// A dumpHead reads the first rows of a database's dump.
type dumpHead struct {
	*Structure
	text []byte // whole lines
	pos  int
	eof  bool
}

// ReadDumpHead is Sniff for options with a Dump. It guesses nothing: the first row gives the width, and is a header
// only if the user says so.
func ReadDumpHead(start []byte, eof bool, opts Options) (*Structure, error) {
	if err := opts.refuseBackup(start); err != nil {
		return nil, err
	}
	st := &Structure{Dialect: opts.withDelimiter(opts.Delimiter), padRows: opts.PadRows, strict: true}
	h := dumpHead{Structure: st, text: start[:lastLineEnd(bytes.TrimSuffix(start, []byte("\r")))], eof: eof}
	if eof && len(h.text) < len(start) {
		h.text = append(slices.Clip(start), '\n')
	}
	for i := 0; i < opts.SkipRows && h.pos < len(h.text); i++ {
		h.pos = block.LineEnd(h.text, h.pos)
	}
	h.skipComments()
	h.chooseLineEnd()
	firstAt := h.pos
	first, err := h.next()
	if errors.Is(err, block.ErrEmpty) && len(opts.Names) > 0 && !opts.Header { // a table without rows
		first = opts.Names
	} else if err != nil {
		return nil, err
	}
	if len(first) > opts.Limits.Columns {
		return nil, h.problemAt(firstAt, opts.Limits.TooWide())
	}
	if opts.Header {
		err = h.takeHeader(first, firstAt, opts.SkipAfterHeader)
	} else {
		err = h.takeNoHeader(first, firstAt, opts)
	}
	if err != nil {
		return nil, err
	}
	st.width = len(st.names)
	st.least = st.width
	st.needed = st.width
	st.start = block.Start{Offset: int64(min(h.pos, len(start))), Lines: block.CountLines(h.text[:h.pos])}
	return st, nil
}

func (h *dumpHead) skipComments() {
	for h.Comment != "" && bytes.HasPrefix(h.text[h.pos:], []byte(h.Comment)) {
		h.pos = block.LineEnd(h.text, h.pos)
	}
}

// chooseLineEnd lets the first row say whether rows end in \r\n or in \n, in a dialect that needs to know.
func (h *dumpHead) chooseLineEnd() {
	if !h.Dump.KeepsLineEnds || h.pos == len(h.text) {
		return
	}
	end, err := h.split(new(fieldList), h.text, h.pos)
	if err == nil && bytes.HasSuffix(h.text[:end], []byte("\r\n")) {
		h.stops['\n'] = false
	} else {
		h.stops['\r'] = false
	}
}

// next returns the values of the next row.
func (h *dumpHead) next() ([]string, error) {
	h.skipComments()
	if h.pos == len(h.text) && !h.eof {
		return nil, block.ErrShortHead
	}
	if h.pos == len(h.text) || h.isEndMarker(h.text[h.pos:]) && h.eof && isOneLine(h.text[h.pos:]) {
		return nil, block.ErrEmpty
	}
	var fields fieldList
	end, err := h.splitDumped(&fields, h.text, h.pos, h.eof)
	if errors.Is(err, errOpenQuote) && !h.eof {
		return nil, block.ErrShortHead
	}
	if err != nil {
		return nil, h.problemAt(end, err)
	}
	row := make([]string, len(fields.cells))
	for i, cell := range fields.cells {
		row[i] = string(h.appendDumped(nil, h.text, cell))
	}
	h.pos = end
	return row, nil
}

func (h *dumpHead) problemAt(pos int, err error) error {
	return &block.Problem{Line: block.CountLines(h.text[:pos]) + 1, Err: err, Final: true}
}

func (h *dumpHead) takeHeader(names []string, at, skip int) error {
	for _, name := range names {
		if _, err := block.CheckUTF8([]byte(name)); err != nil {
			return h.problemAt(at, err)
		}
	}
	h.names = colpath.UniqueNames(names)
	for range skip {
		_, err := h.next()
		if errors.Is(err, block.ErrEmpty) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeNoHeader names the columns from the schema, or else by their places. It tells of a first row that is all text
// above a row that is not.
func (h *dumpHead) takeNoHeader(first []string, at int, opts Options) error {
	names := make([]string, len(first))
	if opts.PadRows {
		names = make([]string, max(len(first), len(opts.Names)))
	}
	copy(names, opts.Names)
	h.names = colpath.UniqueNames(names)
	line := bytes.TrimRight(h.text[at:h.pos], "\r\n")
	second, err := h.next()
	if errors.Is(err, block.ErrShortHead) && len(h.text) < min(maxHead, opts.Limits.RowSize)/4 {
		return err
	}
	h.pos = at
	isValue := func(cell string) bool { return values.Describe([]byte(cell), nil).Has(values.IsNumber | values.IsTime) }
	isNoName := func(cell string) bool { return cell == "" || isValue(cell) }
	mayBeHeader := !slices.ContainsFunc(first, isNoName) && !bytes.Contains(line, []byte(`\`))
	if mayBeHeader && slices.ContainsFunc(second, isValue) && !opts.NoHeader && !opts.Strict {
		h.notes = append(h.notes, block.Note{
			Line: block.CountLines(h.text[:at]) + 1,
			Message: fmt.Errorf("%q is read as data, since a dump seldom has a header; %w takes it for the names",
				values.Abridge(line), setting.Header),
		})
	}
	return nil
}
