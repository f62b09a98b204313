package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

var errBinary = fmt.Errorf("the first row has NUL bytes, so this is not UTF-8 text; "+
	"%w names another character set, such as utf-16le", setting.Encoding)

// rowName is the name of the first column where the header lacks one.
const rowName = "row_name"

// Options are what the user says about the structure.
type Options struct {
	Dialect          // whose delimiter may be empty
	Header, NoHeader bool
	SkipRows         int
	SkipAfterHeader  int
	PadRows          bool
	Strict           bool
	QuotingGiven     bool // the user named the quote or the escape
	Limits           block.Limits
	Nulls            values.NullWords
	Names            []string // of a schema's columns, for a file without a header
	Tabs             bool     // the file's name says that it has tabs
}

// A Structure is the dialect and the columns of one file.
type Structure struct {
	*Dialect
	names   []string
	header  []string // the names as they are written, if rows that repeat them are to be told of
	nulls   values.NullWords
	width   int
	least   int // fields that a row must have
	needed  int // columns that are kept even without values
	padRows bool
	strict  bool
	guessed bool // the user did not give the delimiter
	start   block.Start
	notes   []block.Note

	headerLine string // with its line end, if other files may share the structure
}

// Sniff finds the structure in the head of a file, which is all of it if eof is set.
// It fails with block.ErrShortHead, block.ErrEmpty or a *block.Problem.
func Sniff(start []byte, eof bool, opts Options) (*Structure, error) {
	if err := opts.refuseBackup(start); err != nil {
		return nil, err
	}
	text := start[:lastLineEnd(bytes.TrimSuffix(start, []byte("\r")))]
	if eof {
		text = append(slices.Clip(start), '\n')
	}
	pos := 0
	for range opts.SkipRows {
		if pos == len(text) {
			break
		}
		pos = block.LineEnd(text, pos)
	}
	if delimiter, end, ok := sepLine(text, pos); ok && !opts.Strict {
		pos = end
		if opts.Delimiter == "" {
			opts.Delimiter = delimiter
		}
	}
	opts.Nulls = slices.Concat(opts.Nulls, opts.NullAnywhere)
	readings := opts.readingsBelowComments(head{text: text, pos: pos, eof: eof})
	if readings == nil {
		return nil, block.ErrShortHead
	}
	r := readings[0]
	wantsRows := len(r.rows) < r.titles+leastRows && len(start) < min(maxHead, opts.Limits.RowSize)
	switch {
	case !eof && (wantsRows || len(r.rows) == 0):
		return nil, block.ErrShortHead
	case len(r.rows) == 0:
		return nil, block.ErrEmpty
	}
	if err := r.skipAfterHeader(opts.SkipAfterHeader, eof); err != nil {
		return nil, err
	}
	st := &Structure{Dialect: r.Dialect, padRows: opts.PadRows, strict: opts.Strict, guessed: opts.Delimiter == ""}
	st.noteDialect(r)
	st.noteTitles(r, pos)
	if err := st.findColumns(r, opts); err != nil {
		return nil, err
	}
	st.noteRivals(readings)
	st.start.Offset = min(st.start.Offset, int64(len(start)))
	st.start.Lines = block.CountLines(text[:st.start.Offset])
	st.keepHeaderLine(r, opts)
	return st, nil
}

// sepLine reads a line such as sep=; which tells Excel the delimiter. If Excel has saved the file again, the line may
// be quoted and padded with delimiters.
func sepLine(text []byte, pos int) (delimiter string, end int, ok bool) {
	const prefix = "sep="
	end = block.LineEnd(text, pos)
	if end < 0 {
		return "", 0, false
	}
	line := strings.Trim(string(text[pos:end]), "\"\r\n")
	if len(line) <= len(prefix) || !strings.EqualFold(line[:len(prefix)], prefix) {
		return "", 0, false
	}
	rest := line[len(prefix):]
	r, size := utf8.DecodeRuneInString(rest)
	delimiter = rest[:size]
	return delimiter, end, r != utf8.RuneError && strings.Trim(rest, delimiter+`"`) == ""
}

// findColumns decides whether the table's first row is a header, and sets the columns and where the records start.
func (st *Structure) findColumns(r *reading, opts Options) error {
	first := r.rows[r.titles]
	if err := opts.checkFirstRow(r.sample, first); err != nil {
		return &block.Problem{Line: r.line(first), Err: err, Final: true}
	}
	isCertain := opts.Header || opts.NoHeader || opts.Strict || opts.namesMatch(first) ||
		r.rule != nil || r.guesses&(guessRowNames|guessUnusedNames) != 0
	if opts.NoHeader || !isCertain && r.isData(r.titles) {
		st.useNoHeader(r, opts)
		return nil
	}
	if _, err := block.CheckUTF8(r.text[first.start:first.end]); err != nil {
		return &block.Problem{Line: r.line(first), Err: err, Final: true}
	}
	if !isCertain {
		if doubt := r.doubtAbout(r.titles); doubt != nil {
			st.note(r.sample, first, "%q is read as the header, %w", doubt)
		}
	}
	st.useHeader(r, opts)
	return nil
}

func (o Options) checkFirstRow(s *sample, first row) error {
	switch {
	case !o.NoHeader && first.err != nil:
		return first.err
	case !o.NoHeader && bytes.IndexByte(s.text[first.start:first.end], 0) >= 0:
		return errBinary
	case len(first.cells) > o.Limits.Columns:
		return o.Limits.TooWide()
	}
	return nil
}

// useHeader names the columns from the table's first row. Blank names at its end may come from stray delimiters, so
// rows may lack those columns, and they are kept only if they have values.
func (st *Structure) useHeader(r *reading, opts Options) {
	header := r.rows[r.titles]
	st.start.Offset = int64(header.end)
	names := make([]string, max(len(header.cells), 1))
	for i, cell := range header.cells {
		names[i] = strings.TrimFunc(string(cell), isAroundName)
	}
	if !opts.Strict && r.guesses&guessRowNames == 0 {
		for _, cell := range header.cells {
			st.header = append(st.header, string(cell))
		}
		st.nulls = opts.Nulls
	}
	if r.rule != nil {
		st.start.Offset = int64(r.rule.end)
		st.note(r.sample, *r.rule, "left out 1 line of dashes under the header: %q; %w keeps it", setting.Strict)
	}
	names = st.fitNames(r, names)
	st.needed = len(names)
	if !opts.Strict {
		if rows := r.furtherHeaderRows(); rows > 0 {
			st.note(r.sample, r.rows[r.titles+1], "%q seems to be a second row of the header, and is read as data; "+
				"%w leaves it out", setting.SkipAfterHeader.To(opts.SkipAfterHeader+rows))
		}
		if r.endsInDelimiter(r.titles+1, len(names)) {
			names = append(names, "")
		}
		for st.needed > 1 && names[st.needed-1] == "" {
			st.needed--
		}
	}
	st.width = len(names)
	st.least = st.needed
	if r.guesses&guessUnusedNames != 0 {
		st.least = min(st.least, r.width)
	}
	st.names = colpath.UniqueNames(names)
}

// isAroundName reports whether a character is dropped from the ends of a name.
func isAroundName(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// useNoHeader names the columns from the schema, or else by their places. A last column without a name may come from a
// delimiter at the end of each row, so it is kept only if it has values.
func (st *Structure) useNoHeader(r *reading, opts Options) {
	first := r.rows[r.titles]
	st.start.Offset = int64(first.start)
	if !opts.NoHeader {
		st.note(r.sample, first, "%q is read as data, not as a header; %w takes it for the names", setting.Header)
	}
	st.width = max(len(first.cells), 1)
	if opts.PadRows {
		widest := slices.MaxFunc(r.rows[r.titles:], byWidth)
		st.width = max(len(opts.Names), len(widest.cells), 1)
	}
	names := make([]string, st.width)
	copy(names, opts.Names)
	st.least = st.width
	st.needed = st.width
	if !opts.Strict && st.width > 1 && names[st.width-1] == "" && len(opts.NullAnywhere) == 0 {
		st.needed--
	}
	st.names = colpath.UniqueNames(names)
}

// namesMatch reports whether a row is the header that a schema expects.
func (o Options) namesMatch(r row) bool {
	names := slices.Sorted(slices.Values(o.Names))
	return len(names) > 0 && !slices.ContainsFunc(r.cells, func(cell []byte) bool {
		_, found := slices.BinarySearch(names, string(values.Trim(cell)))
		return len(cell) > 0 && !found
	})
}

// Start implements block.Structure.
func (st *Structure) Start() block.Start { return st.start }

// Notes implements block.Structure.
func (st *Structure) Notes() []block.Note { return st.notes }

// Shape implements block.Structure.
func (st *Structure) Shape(file int) *schema.Shape {
	shape := &schema.Shape{Root: true, Semicolon: st.Delimiter == ";"}
	for i, name := range st.names {
		shape.Field([]byte(name), schema.Origin{File: file, Position: int64(i)}).Needed = i < st.needed
	}
	return shape
}
