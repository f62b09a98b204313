package render

import (
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/parallel"
)

// A Format is a way to write rows as lines.
type Format int

// The formats.
const (
	CSV Format = iota
	JSONLines
	JSONArray // with an object on each line
)

// LineOptions configure a LineWriter.
type LineOptions struct {
	Format  Format
	Threads int
	Notices *notice.Board // may be nil

	// The rest is for CSV.

	Delimiter string // one character; a comma if empty
	NoHeader  bool
	Null      string // must be a field that needs no quotes
	// Spreadsheet puts an apostrophe before each cell that could be read as a formula.
	Spreadsheet bool
}

// A block is the rows that one goroutine formats at a time.
const (
	blockSize       = 256 << 10 // the bytes of text that a block aims for
	firstBlockRows  = 16        // few, because nothing is known yet about the length of a line
	blocksPerThread = 8         // so that blocks of unequal cost even out
)

// A LineWriter writes rows with their exact values. Each call of the underlying writer holds whole rows.
//
// It works in rounds. A round formats some blocks in parallel, and writes each as soon as those before it are written.
type LineWriter struct {
	w       io.Writer
	format  Format
	dialect *csvDialect
	fields  []arrow.Field
	threads int
	notices *notice.Board

	sender    sender
	tiles     sync.Pool // of *tile
	blockRows int       // follows the length of the lines, so that memory does not
	lineBytes int       // the average of the latest round
	hasRows   bool
	endsBare  bool // the latest row of CSV is nothing but delimiters
}

// NewLineWriter writes what comes before the first row.
func NewLineWriter(w io.Writer, schema *arrow.Schema, opts LineOptions) (*LineWriter, error) {
	threads := parallel.Threads(opts.Threads)
	l := &LineWriter{
		w: w, format: opts.Format, dialect: newCSVDialect(opts), threads: threads,
		blockRows: firstBlockRows, notices: opts.Notices, sender: sender{w: w, waiting: map[int][]byte{}},
		tiles:  sync.Pool{New: func() any { return new(tile) }},
		fields: schemameta.GeometryFields(schema),
	}
	var err error
	switch {
	case opts.Format == CSV && !opts.NoHeader:
		_, err = w.Write(l.dialect.header(schema))
	case opts.Format == JSONArray:
		_, err = io.WriteString(w, "[")
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Write does not retain the batch.
func (l *LineWriter) Write(batch arrow.RecordBatch) error {
	var rows formatter
	var tiled []tileColumn
	if l.format == CSV {
		columns := newColumns(l.fields, batch.Column, l.dialect)
		rows = l.dialect.rows(columns)
		tiled = l.dialect.tileColumns(l.fields, batch, columns)
	} else {
		rows = objectFormatter(l.fields, newColumns(l.fields, batch.Column, jsonSyntax{}))
	}
	for from, n := 0, int(batch.NumRows()); from < n; {
		to := min(from+blocksPerThread*l.threads*l.blockRows, n)
		size, err := l.writeRound(batch, rows, tiled, from, to)
		if err != nil {
			return err
		}
		// The blocks grow gradually, in case the first lines were unusually short.
		fittingRows := max(blockSize*(to-from)/size, 1)
		l.blockRows = min(fittingRows, 2*l.blockRows)
		l.lineBytes = size / (to - from)
		from = to
	}
	if l.format == CSV && batch.NumRows() > 0 {
		last, _ := rows(nil, int(batch.NumRows())-1)
		l.endsBare = len(last) == (len(l.fields)-1)*len(l.dialect.delimiter)
	}
	return nil
}

// writeRound returns the number of bytes that it formatted.
func (l *LineWriter) writeRound(
	batch arrow.RecordBatch, rows formatter, tiled []tileColumn, from, to int,
) (int, error) {
	// A tile copies each field twice, which only pays for short ones.
	usesTiles := tiled != nil && l.lineBytes > 0 && l.lineBytes <= shortText*len(tiled)
	l.sender.next = 0
	l.sender.written = 0
	err := parallel.Each(l.threads, (to-from+l.blockRows-1)/l.blockRows, func(b int) error {
		first := from + b*l.blockRows
		end := min(first+l.blockRows, to)
		for _, values := range batch.Columns() {
			warm(values.Data(), first, end)
		}
		block := l.sender.buffer()
		if usesTiles {
			t := l.tiles.Get().(*tile)
			block, first = t.appendRows(block, tiled, first, end)
			l.tiles.Put(t)
		}
		block = l.appendRows(block, rows, first, end)
		if l.format == JSONArray && !l.hasRows && b == 0 {
			block = slices.Delete(block, 0, len(","))
		}
		return l.sender.send(b, block)
	})
	l.hasRows = true
	return l.sender.written, err
}

// appendRows starts each row of an array with a comma, since it is not known yet which row is the last.
func (l *LineWriter) appendRows(dst []byte, rows formatter, from, to int) []byte {
	for i := from; i < to; i++ {
		if l.format == JSONArray {
			dst = append(dst, ",\n"...)
			dst, _ = rows(dst, i)
		} else {
			dst, _ = rows(dst, i)
			dst = append(dst, '\n')
		}
	}
	return dst
}

// Close completes the text. It does not close the underlying writer.
func (l *LineWriter) Close() error {
	// Quotes would keep such a row from being taken for padding, but would make an empty string of a null.
	if l.endsBare {
		l.notices.Tellf("the last row is all null, and so looks like the padding that readers of CSV may leave out; " +
			"give a word for null, or write JSON")
	}
	if l.format != JSONArray {
		return nil
	}
	end := "]\n"
	if l.hasRows {
		end = "\n]\n"
	}
	_, err := io.WriteString(l.w, end)
	return err
}

// Abort has nothing to wait for. It leaves an array open, so that nobody takes it for complete.
func (l *LineWriter) Abort() {}
