package arrowbridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/pqcore"
)

// A Writer writes record batches to a Parquet file. It is not safe for concurrent use.
type Writer struct {
	ctx    context.Context
	schema *arrow.Schema
	stored *pqcore.Schema
	file   *pqcore.Writer
	footer footerEntries
	meter  rowGroupMeter
	ended  bool  // whether Close or Abort has been called
	err    error // the first that spoilt the file, which every later call returns

	geometries []int // the leaves that GeoParquet's entry has a box for

	leaves    []leafWriter
	encoding  *parallel.Lanes // one for each leaf, which owns its leafWriter until encoding.Wait returns
	backlog   int64           // the weight of rows that may be left to encode when Write returns
	shredders sync.Pool

	threads            int
	async, repairsText bool
}

// backlogPerThread is the weight of rows that an Async Writer queues for each thread besides the caller's.
const backlogPerThread = 1 << 20

var errWriterClosed = errors.New("the Parquet writer is closed")

// NewWriter returns a Writer of batches with the given schema. Call Close or Abort when done.
func NewWriter(ctx context.Context, out io.Writer, schema *arrow.Schema, opts WriteOptions) (*Writer, error) {
	if schema == nil {
		return nil, errors.New("the schema is nil")
	}
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	res := resources.New(ctx, resources.Options{Threads: opts.Threads, Memory: opts.Memory, Allocator: opts.Allocator})
	res = res.WithThreads(resources.EncodingThreads(res.Memory))

	mapper := schemaWriter{inGeoParquet1: schemameta.UnannotatedGeometries(schema.Metadata())}
	mapper.footer = arrays.WithoutKeys(schema.Metadata(), slices.Collect(maps.Keys(opts.Metadata))...)
	nodes, _, err := mapper.fields(schema.Fields())
	if err != nil {
		return nil, err
	}
	stored, err := pqcore.NewSchema(nodes...)
	if err != nil {
		return nil, err
	}
	metadata, err := opts.checkedMetadata()
	if err != nil {
		return nil, err
	}
	buffers := pool.For(res.Allocator)
	core := opts.core()
	core.Threads = res.Threads
	core.Allocator = buffers
	core.Geometries = planarGeometries(schema, stored)
	if err := opts.resolveColumns(&core, stored); err != nil {
		return nil, err
	}
	if core.Encryption, err = resolveEncryption(opts.Encryption, stored); err != nil {
		return nil, err
	}
	secret := secretColumns(core.Encryption, stored)
	if err := checkCoverings(schema, secret); err != nil {
		return nil, err
	}
	if len(opts.SortedBy) == 0 && schemameta.TracksOrder(ctx) {
		core.SortedBy = sortingColumns(stored, schemameta.Order(schema.Metadata()))
	}
	file, err := pqcore.NewWriter(out, stored, core)
	if err != nil {
		return nil, err
	}

	w := &Writer{
		ctx:         ctx,
		schema:      schema,
		stored:      stored,
		geometries:  core.Geometries,
		file:        file,
		footer:      footerEntries{given: metadata, secret: secret},
		meter:       newRowGroupMeter(&opts, res, len(stored.Columns)),
		encoding:    parallel.NewLanes(len(stored.Columns), res.Threads),
		threads:     res.Threads,
		async:       opts.Async,
		repairsText: opts.ReplaceInvalidUTF8,
	}
	if opts.Async {
		w.backlog = int64(res.Threads-1) * backlogPerThread
	}
	for i, column := range file.Columns() {
		w.leaves = append(w.leaves, leafWriter{path: mapper.leaves[i], column: stored.Columns[i], out: column})
	}
	w.shredders.New = func() any { return &shredder{vectorMaker: vectorMaker{pool: buffers}} }
	return w, nil
}

// Reset begins another file with the same schema and options, which is much cheaper than NewWriter where files are
// small. It aborts a file that is still open, and forgets any error and what SetMetadata has set.
func (w *Writer) Reset(ctx context.Context, out io.Writer) error {
	w.Abort()
	if err := w.file.Reset(out); err != nil {
		return err
	}
	w.ctx = ctx
	w.ended = false
	w.err = nil
	w.footer.added = nil
	w.meter.restart()
	w.encoding = parallel.NewLanes(len(w.leaves), w.threads)
	return nil
}

// Write adds a batch's rows. Afterwards the caller may release the batch or, unless the Writer is Async, reuse its
// buffers.
//
// After an error that matches ErrBatchRefused, the file has none of the batch's rows and the Writer is still usable.
// Any other error sticks.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	if w.err != nil {
		return w.err
	}
	admitted, err := w.admit(batch)
	if err != nil {
		return fault.Refuse(err)
	}
	defer admitted.Release()
	w.err = w.write(admitted)
	return w.err
}

func (w *Writer) write(batch arrow.RecordBatch) (err error) {
	defer fault.Recover(&err)
	for from, rows := 0, int(batch.NumRows()); from < rows; {
		if w.ctx.Err() != nil {
			return context.Cause(w.ctx)
		}
		maxRows, maxWeight := w.meter.room(len(w.leaves))
		to, weight := arrays.Cut(batch, from, int(min(int64(rows), int64(from)+maxRows)), maxWeight)
		if err := w.encode(batch, from, to, weight); err != nil {
			return err
		}
		reachedCheckpoint := w.meter.add(to-from, weight)
		if reachedCheckpoint {
			if err := w.checkpoint(); err != nil {
				return err
			}
		}
		from = to
	}
	return nil
}

// encode queues some rows for every leaf, and helps with the work until no more than the backlog is left.
func (w *Writer) encode(batch arrow.RecordBatch, from, to int, weight int64) error {
	const weightPerLeaf = 512 // what its array takes, however short
	if w.backlog > 0 {
		// A few rows may keep much more alive, such as the buffers behind views.
		var pinned uint64
		for _, column := range batch.Columns() {
			if data := column.Data(); data.NullN() < data.Len() { // Columns of nulls may share their buffers.
				pinned += data.SizeInBytes()
			}
		}
		weight = max(weight, int64(pinned))
	}
	batch.Retain()
	w.encoding.Add(weight+weightPerLeaf*int64(len(w.leaves)), func(i int) error {
		leaf := &w.leaves[i]
		data := batch.Column(leaf.path[0].index).Data()
		if level, isNull := leaf.nullLevel(data); isNull {
			return leaf.out.WriteNulls(to-from, level)
		}
		s := w.shredders.Get().(*shredder)
		defer w.shredders.Put(s)
		return s.write(leaf, data, from, to, w.async)
	}, batch.Release)
	return w.encoding.Help(w.backlog)
}

// checkpoint ends the row group if it is full.
func (w *Writer) checkpoint() error {
	if err := w.encoding.Wait(); err != nil {
		return err
	}
	if !w.meter.isFull(w.file) {
		return nil
	}
	return w.endRowGroup()
}

func (w *Writer) endRowGroup() error {
	if err := w.encoding.Wait(); err != nil {
		return err
	}
	rows := w.meter.rows
	w.meter.restart()
	for i := range w.leaves {
		w.leaves[i].categories.endRowGroup()
	}
	return w.file.EndRowGroup(rows)
}

// Close writes the last row group and the footer. It does not close the io.Writer. A second call returns what the
// first did.
func (w *Writer) Close() error {
	if w.ended {
		if errors.Is(w.err, errWriterClosed) {
			return nil
		}
		return w.err
	}
	err := w.finish()
	w.err = cmp.Or(err, errWriterClosed)
	w.Abort() // frees the buffers, and harms no finished file
	return err
}

func (w *Writer) finish() error {
	if w.err != nil {
		return w.err
	}
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	if err := w.endRowGroup(); err != nil {
		return err
	}
	entries, err := w.footer.encode(w.schema, w.leaves, w.extents())
	if err != nil {
		return err
	}
	return w.file.Close(entries...)
}

// Abort gives up without writing a footer, so no reader takes the output for complete. After Close it does nothing.
func (w *Writer) Abort() {
	if w.ended {
		return
	}
	_ = w.encoding.Wait() // its error no longer matters
	w.file.Abort()
	w.ended = true
	for i := range w.leaves {
		w.leaves[i].categories = categories{}
	}
	if w.err == nil {
		w.err = errors.New("the Parquet writer was aborted")
	}
}
