package arrowbridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge/internal/scan"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/localfile"
	"github.com/chevron/chevron/internal/fileio/prefetch"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/pqcore"
)

const defaultBatchRows = 1 << 16

// A Reader is an array.RecordReader of a Parquet file. It reads only the footer until the first call of Next.
// Apart from Retain, Release and Stats, it is not safe for concurrent use.
type Reader struct {
	source
	ctx     context.Context
	columns []*arrayNode  // those to decode, which without a given schema are one for each field of schema
	given   *givenColumns // nil without ReadOptions.Schema
	schema  *arrow.Schema
	numRows int64

	scan    *scan.Scan
	filter  *filterScan // nil without a filter
	batches *batches.Reader
	stopped bool

	opened *localfile.File // the file that Open opened, or nil
	lender *sync.Pool      // where input.Scratch goes back to, or nil
}

var _ array.RecordReader = (*Reader)(nil)

// Open returns a Reader of the file at path, which it closes after the last batch or on the last Release.
// If the file is written to meanwhile, the batches end in storage.ErrChanged.
func Open(ctx context.Context, path string, opts ReadOptions) (*Reader, error) {
	file, err := localfile.Open(path)
	if err != nil {
		return nil, err
	}
	opts.Name = cmp.Or(opts.Name, path)
	r, err := NewReader(ctx, file, file.Size(), opts)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.opened = file
	return r, nil
}

// NewReader returns a Reader of the size bytes in file, which it reads from several goroutines. Release it when done.
//
// A file that is slow to answer should also have the method ReadAtContext(context.Context, []byte, int64) (int, error).
// The Reader then fetches merged ranges ahead of their use and in parallel, within a quarter of its memory.
func NewReader(ctx context.Context, file io.ReaderAt, size int64, opts ReadOptions) (*Reader, error) {
	return (&File{source: file, size: size}).newReader(ctx, &opts)
}

// newReader parses the footer too, unless f has it already.
func (f *File) newReader(ctx context.Context, opts *ReadOptions) (*Reader, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := opts.validate(); err != nil {
		return nil, err
	}
	res := opts.resources(ctx)
	r := &Reader{ctx: ctx}
	r.name = opts.Name
	r.limits = opts.Limits
	r.shared = f
	r.input = scan.Source{Resources: res, BatchRows: cmp.Or(opts.BatchRows, defaultBatchRows)}
	r.input.Scratch, r.lender = f.borrowScratch(res.Allocator)
	r.bytes.ReaderAt = f.source
	if remote, ok := f.source.(prefetch.Source); ok {
		r.input.Remote = prefetch.NewReader(ctx, remote, r.input.Scratch)
		r.bytes.ReaderAt = r.input.Remote
	}

	core, err := f.open(&r.bytes, opts, res.Allocator, r.input.Scratch)
	if err != nil {
		r.stop()
		return nil, err
	}
	r.input.File = core
	r.maker = arrayMaker{mem: res.Allocator, notices: res.Notices, rebaser: newRebaser(core, res.Notices)}
	r.mapping = f.mappingFor(ctx, core, opts)
	for _, message := range r.mapping.notices {
		res.Notices.Tell(message)
	}
	if opts.Decryption != nil && core.HasUncheckedSignature() {
		res.Notices.Tell("the footer's signature was not checked, because its key was not given")
	}
	r.stats = Stats{Bytes: f.size, RowGroups: len(core.RowGroups), Rows: core.Rows}
	if err := r.prepareScans(opts); err != nil {
		r.stop()
		return nil, &pqcore.Error{File: opts.Name, RowGroup: -1, Offset: -1, Err: err}
	}
	r.batches = batches.New(r.schema, r.read, r.stop)
	return r, nil
}

// prepareScans settles the columns and the rows. The rows pass through the options' ranges, the filter and the limit.
func (r *Reader) prepareScans(opts *ReadOptions) error {
	names, err := r.chooseColumns(opts)
	if err != nil {
		return err
	}
	chosen, err := chooseRows(r.input.File, opts)
	if err != nil {
		return err
	}
	r.numRows = chosen.count()
	if r.given == nil {
		r.settleMetadata(opts)
	}
	selector := chosen.selectNext
	if !opts.Filter.IsZero() {
		bound, err := predicate.Bind(opts.Filter, names.schema)
		if err != nil {
			return err
		}
		res := r.input.Resources
		r.input.Resources = res.WithMemory(resources.FilteredScan(res.Memory))
		r.filter = newFilterScan(&r.source, bound, names, r.columns, chosen)
		selector = r.filter.nextMatches
	}
	if opts.Limit != nil {
		selector = limitRows(selector, *opts.Limit)
		r.numRows = min(r.numRows, *opts.Limit)
	}
	r.scan = scan.New(scan.Config{Source: r.input, Select: selector, Open: r.openRowGroup, Finish: r.makeBatch})
	return nil
}

// chooseColumns sets the schema and the columns to decode, and returns what a filter may name.
func (r *Reader) chooseColumns(opts *ReadOptions) (names namespace, err error) {
	if opts.Schema == nil {
		r.columns, r.schema, err = project(r.mapping.columns, r.mapping.schema, opts.Columns)
		return namespace{schema: r.mapping.schema, columns: r.mapping.columns}, err
	}
	r.given, names, err = newGivenColumns(r.mapping, opts, r.maker.mem)
	if err != nil {
		return names, err
	}
	r.columns = r.given.decoded
	r.schema = r.given.schema
	return names, nil
}

// settleMetadata says in the schema what is known of the chosen rows.
func (r *Reader) settleMetadata(opts *ReadOptions) {
	file := r.input.File
	if schemameta.TracksOrder(r.ctx) {
		r.schema = arrow.NewSchema(r.schema.Fields(), new(schemameta.WithOrder(r.schema.Metadata(), orderOfFile(file))))
	}
	isLimited := opts.Limit != nil && *opts.Limit < file.Rows
	if r.numRows < file.Rows || isLimited || !opts.Filter.IsZero() {
		r.schema = schemameta.Thinned(r.schema)
	}
}

// openRowGroup describes the output columns that the filter has not decoded already.
func (r *Reader) openRowGroup(selected *scan.Selection) (scan.RowGroup, error) {
	missing := make([]*arrayNode, 0, len(r.columns))
	for i, column := range r.columns {
		if selected.Carried == nil || selected.Carried[i] == nil {
			missing = append(missing, column)
		}
	}
	return r.describeRowGroup(selected.RowGroup, missing, declaredType)
}

// makeBatch returns a record batch of the selected rows, or nil if there are none.
func (r *Reader) makeBatch(decoded scan.Batch) (scan.Output, error) {
	selected, rows, err := decoded.TakeSelected(r.maker.mem)
	if err != nil {
		return nil, err
	}
	defer releaseAll(selected)
	if rows == 0 {
		return nil, nil
	}
	batch, err := r.assemble(selected, rows)
	if err != nil {
		place := r.originOf(decoded).Place
		err = fault.MoveRow(err, func(index int64) int64 { return place(int(index)).Row })
		return nil, fault.Locate(err, r.name, 0)
	}
	if origin.Tracked(r.ctx) {
		return r.originOf(decoded).Attach(batch), nil
	}
	return batch, nil
}

// assemble gives the decoded columns the Reader's schema.
func (r *Reader) assemble(decoded []arrow.ArrayData, rows int) (arrow.RecordBatch, error) {
	if r.given != nil {
		return r.given.convert(decoded, rows)
	}
	columns := make([]arrow.Array, len(decoded))
	for i, data := range decoded {
		columns[i] = array.MakeFromData(data)
	}
	batch := array.NewRecordBatch(r.schema, columns, int64(rows))
	for _, column := range columns {
		column.Release()
	}
	return batch, nil
}

// read returns the next batch, or nil at the end.
func (r *Reader) read() (arrow.RecordBatch, error) {
	next, err := r.scan.Next(r.ctx)
	if next != nil {
		return next.(arrow.RecordBatch), nil
	}
	// A file that changed while it was read explains any other error, and is one by itself.
	if r.opened != nil && errors.Is(r.opened.Check(), localfile.ErrChanged) {
		err = fmt.Errorf("%s: %w", r.name, localfile.ErrChanged)
	}
	r.stop()
	return nil, err
}

// stop ends the goroutines and closes the file. A second call does nothing.
func (r *Reader) stop() {
	if r.stopped {
		return
	}
	r.stopped = true
	if r.input.Remote != nil {
		r.input.Remote.Close() // first, so that no worker waits for the network
	}
	if r.scan != nil {
		r.scan.Close()
	}
	if r.filter != nil {
		r.filter.scan.Close() // after the scan that consumes it
	}
	if r.opened != nil {
		_ = r.opened.Close() // read has checked it, unless the rows were given up
	}
	if r.lender != nil {
		r.lender.Put(r.input.Scratch)
	}
}

// Schema returns the schema of the batches.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Footer returns the file's rows, row groups, chunks and metadata as Parquet has them, whatever the options choose.
func (r *Reader) Footer() *pqcore.File { return r.input.File }

// NumRows returns how many rows the batches will have. With a filter, that is only an upper bound.
func (r *Reader) NumRows() int64 { return r.numRows }

// Stats returns the counts so far.
func (r *Reader) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.stats
	stats.BytesRead = r.bytes.count.Load()
	return stats
}

// Next moves to the next batch, which is never empty. When it returns false, see Err.
func (r *Reader) Next() bool { return r.batches.Next() }

// RecordBatch returns the current batch. Retain it to keep it past the next call of Next.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.batches.RecordBatch() }

// Record is RecordBatch under its older name, which array.RecordReader still requires.
func (r *Reader) Record() arrow.RecordBatch { return r.batches.RecordBatch() }

// Err returns the error that ended the batches, if any.
func (r *Reader) Err() error { return r.batches.Err() }

// All yields the remaining batches as Next does, and then the error if there is one.
func (r *Reader) All() iter.Seq2[arrow.RecordBatch, error] { return r.batches.All() }

// Retain adds a reference to the Reader.
func (r *Reader) Retain() { r.batches.Retain() }

// Release drops a reference. The last one stops the Reader's goroutines and frees its buffers.
func (r *Reader) Release() { r.batches.Release() }
