package pqcore

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore/internal/crypt"
)

// The rows of a column go through these stages:
//
//	ColumnWriter.Write  staging     copied, without their nulls            the caller's goroutine
//	cutPages            pageDraft   encoded, once there is a page of them  the same
//	compress            chunkDraft  compressed, encrypted and held         Writer.compressing
//	EndRowGroup         the file    written, chunk by chunk                Writer.flushing
//
// There are no locks. A page's sizes and bytes may be read only after waiting for compressing. The fields out, offset,
// groups, totals and scratch belong to the one goroutine of flushing while it runs, and otherwise to the caller.

// A Writer writes a Parquet file. Give each column the rows of a row group, then call EndRowGroup.
//
// Different columns may be written at the same time; nothing else may run beside another call. The file's bytes depend
// on the values, the options and where row groups end, and not on threads or on how values were split into Vectors.
// Encryption makes them differ every time.
type Writer struct {
	schema  *Schema
	opts    WriteOptions
	pool    *pool.Pool
	columns []*ColumnWriter
	err     error // the first, which every later call returns

	encryptor *encryptor // nil unless the file is encrypted
	openGroup int        // the number of the row group that the columns are filling

	compressing *parallel.Group
	flushing    *parallel.Group // one row group goes out while the next is encoded

	out     *bufio.Writer
	offset  int64
	groups  []rowGroupRecord
	totals  []Statistics // of each column
	scratch recordScratch

	footerAt int64
	finished bool       // whether Close has succeeded
	metadata []KeyValue // what it wrote
}

const (
	outputBufferSize = 32 << 10
	// bandColumns is how many columns for each thread EndRowGroup finishes before it starts to write them.
	bandColumns = 32
)

var errWriterClosed = errors.New("the Parquet writer is closed")

// NewWriter returns a Writer to out. Call Close or Abort when done.
func NewWriter(out io.Writer, schema *Schema, opts WriteOptions) (*Writer, error) {
	if out == nil || schema == nil {
		return nil, errors.New("the output or the schema is nil")
	}
	schema, err := NewSchema(schema.Fields...)
	if err != nil {
		return nil, err
	}
	if err := opts.validateFor(schema); err != nil {
		return nil, err
	}
	opts = opts.withDefaults()
	w := &Writer{schema: schema, opts: opts, pool: pool.For(opts.Allocator)}
	if opts.Encryption != nil {
		if w.encryptor, err = newEncryptor(opts.Encryption, schema); err != nil {
			return nil, err
		}
	}
	w.out = bufio.NewWriterSize(nil, outputBufferSize)
	for _, column := range schema.Columns {
		w.columns = append(w.columns, newColumnWriter(w, column))
	}
	for _, index := range opts.BloomFilters {
		w.columns[index].wantsBloom = true
	}
	w.begin(out)
	return w, nil
}

// Reset aborts the file unless it is closed, and begins another with the same schema and options. The ColumnWriters
// stay valid, and buffers are reused.
func (w *Writer) Reset(out io.Writer) error {
	if out == nil {
		return errors.New("the output is nil")
	}
	w.Abort()
	w.begin(out)
	return nil
}

// begin starts a file. Nothing of an earlier one may have a say in its bytes.
func (w *Writer) begin(out io.Writer) {
	*w = Writer{
		schema:      w.schema,
		opts:        w.opts,
		pool:        w.pool,
		columns:     w.columns,
		encryptor:   w.encryptor,
		compressing: parallel.NewGroup(w.opts.Threads - 1),
		flushing:    parallel.NewGroup(1),
		out:         w.out,
		scratch:     w.scratch,
	}
	for _, c := range w.columns {
		c.rawTotal = 0
		c.storedTotal = 0
	}
	if w.encryptor != nil {
		w.encryptor.beginFile()
	}
	w.out.Reset(out)
	w.write([]byte(w.encryptor.magic()))
}

// Columns returns the writer of each column.
func (w *Writer) Columns() []*ColumnWriter { return w.columns }

// Size returns about how many bytes the open row group would take in the file, and how many it takes in memory.
// It waits for compression to finish, so that the answer is repeatable.
func (w *Writer) Size() (stored, held int64) {
	w.waitFor(w.compressing)
	for _, c := range w.columns {
		columnStored, columnHeld := c.size()
		stored += columnStored
		held += columnHeld
	}
	return stored, held
}

// Written returns the bytes of the row groups that have ended, and waits until they are out.
func (w *Writer) Written() int64 {
	w.waitFor(w.flushing)
	return w.offset
}

// EndRowGroup closes the open row group, which may then be written in the background. It does nothing for 0 rows.
func (w *Writer) EndRowGroup(rows int64) error {
	if w.err == nil {
		w.err = w.endRowGroup(rows)
	}
	return w.err
}

func (w *Writer) endRowGroup(rows int64) error {
	for _, c := range w.columns {
		if has := c.chunk.rows + int64(c.staged.rows); has != rows {
			return fmt.Errorf("column %s has %d rows in a row group of %d", c.column.name(), has, rows)
		}
	}
	if rows <= 0 {
		return nil
	}
	if w.encryptor != nil && w.openGroup > crypt.MaxOrdinal {
		return fault.Limit("an encrypted file cannot have over %d row groups; %w can make them larger",
			crypt.MaxOrdinal+1, setting.RowGroupRows)
	}
	// The columns of a wide table seldom fill a page, so most of its encoding happens here. One band of columns is
	// written while the next is encoded.
	group := &rowGroupDraft{rows: rows}
	threads := w.opts.Threads
	flush := w.flushing.Go
	if w.isLight() {
		threads = 1
		flush = w.flushing.Do
	}
	for band := range slices.Chunk(w.columns, bandColumns*w.opts.Threads) {
		err := parallel.Each(threads, len(band), func(i int) error {
			band[i].finish()
			return nil
		})
		compressErr := w.compressing.Wait()
		flushErr := w.flushing.Wait()
		if err := cmp.Or(err, compressErr, flushErr); err != nil {
			return err
		}
		drafts := make([]*chunkDraft, len(band))
		for i, c := range band {
			drafts[i] = c.takeChunk()
		}
		flush(func() error { return w.writeChunks(group, drafts) })
	}
	w.openGroup++ // only now is no page of the row group being compressed
	if len(w.columns) == 0 {
		return w.writeChunks(group, nil)
	}
	return nil
}

// isLight reports whether the open row group is so small that goroutines would only delay it.
func (w *Writer) isLight() bool {
	const lightRowGroup = 64 << 10
	size := 0
	for _, c := range w.columns {
		size += c.staged.held()
		if len(c.chunk.pages) > 0 || size > lightRowGroup {
			return false
		}
	}
	return true
}

// Close writes the footer. The last row group must have been ended. Close does not close the io.Writer.
func (w *Writer) Close(metadata ...KeyValue) error {
	defer w.Abort()
	if err := w.EndRowGroup(0); err != nil {
		return err
	}
	w.waitFor(w.flushing)
	if w.err != nil {
		return w.err
	}
	w.metadata = slices.Clone(metadata)
	w.err = w.writeFooter()
	w.finished = w.err == nil
	return w.err
}

// Abort waits for background work and frees the Writer's buffers. Unless Close came first, the file has no footer.
func (w *Writer) Abort() {
	w.waitFor(w.compressing)
	w.waitFor(w.flushing)
	w.err = cmp.Or(w.err, errWriterClosed)
	for _, c := range w.columns {
		c.release()
	}
	if !w.finished { // Footer needs them
		w.groups = nil
	}
}

// waitFor waits for background work, and keeps its error if it is the Writer's first.
func (w *Writer) waitFor(group *parallel.Group) {
	err := group.Wait()
	w.err = cmp.Or(w.err, err)
}

// write appends to the file and returns where. An error sticks in out, whose Flush reports it.
func (w *Writer) write(b []byte) extent {
	if len(b) == 0 {
		return extent{}
	}
	_, _ = w.out.Write(b)
	w.offset += int64(len(b))
	return extent{w.offset - int64(len(b)), int64(len(b))}
}
