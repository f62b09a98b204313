package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/protect"
)

// A File is a data file that was written.
type File struct {
	Path string `json:"path"` // below the dataset's folder, with slashes
	Size int64  `json:"size"`
	Rows int64  `json:"rows"`
}

func publicFiles(written []sink.File) []File {
	files := make([]File, len(written))
	for i, f := range written {
		files[i] = File{f.Path, f.Size, f.Rows}
	}
	return files
}

// A Writer writes record batches to a dataset. It is not safe for concurrent use.
//
// Open sees all of the rows since the last Flush or none, however it ends. Other engines see each file as soon as that
// is complete, and may wait for the file _SUCCESS.
type Writer struct {
	opts WriteOptions // with the layout of the dataset that is appended to
	res  resources.Resources

	rows        *sink.Writer // nil from a Flush until more rows come, so that an idle Writer leaves no marker
	publication *publication // the latest
	hasRows     bool         // some are not published yet
	files       []File
	err         error

	// An append converts batches to the dataset's schema.
	given, schema *arrow.Schema
	conversion    *sink.Conversion              // nil unless it appends
	checkScope    func(arrow.RecordBatch) error // nil unless it replaces some partitions
}

var errSharedScope = fmt.Errorf("shards can use %w only on a Delta table", setting.ReplaceWhere)

// NewWriter returns a Writer of batches with the given schema. Call Close or Abort when done.
func NewWriter(ctx context.Context, folder string, schema *arrow.Schema, opts WriteOptions) (*Writer, error) {
	if schema == nil || folder == "" {
		return nil, errors.New("a dataset needs a folder and a schema")
	}
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	hasScope := !opts.ReplaceWhere.IsZero()
	if hasScope && opts.Shared.Count > 0 {
		return nil, errSharedScope
	}
	opts.Storage = stores.OrLocal(opts.Storage)
	var p *publication
	var err error
	if opts.Shared.Count > 0 {
		p, err = inspectShared(ctx, opts.Storage, folder, opts.Mode, opts.Shared)
	} else {
		p, err = inspect(ctx, opts.Storage, folder, opts.Mode)
	}
	if err != nil {
		return nil, err
	}
	p.decryption = opts.decryption()
	if hasScope { // The new files join those that stay.
		p.mode = Append
		opts.Mode = Append
	}
	res := sink.NewResources(protect.Context(ctx, p.decryption), opts.Write, opts.TempDir, opts.Notice)
	w := &Writer{res: res, publication: p, given: schema}
	w.schema = arrow.NewSchema(schema.Fields(), table.WithoutPartitioning(schema))
	if opts.Mode == Append && len(p.before.Data) > 0 {
		if w.schema, err = fit(p, w.schema, &opts); err != nil {
			return nil, err
		}
		w.conversion = sink.NewConversion(res, w.schema, schema, nil, opts.Round)
	}
	if p.published && opts.Write.Encryption != nil {
		return nil, p.errCannotCompare()
	}
	protect.LedgerOf(ctx).NoteOutput(opts.Write.Encryption)
	w.opts = opts
	files := p.sinkOptions(&opts, res)
	if hasScope {
		if err := w.limitTo(opts.ReplaceWhere, &files); err != nil {
			return nil, err
		}
	}
	w.rows, err = newSink(ctx, w.schema, files)
	if err != nil {
		return nil, err
	}
	if err := p.begin(); err != nil {
		return nil, w.fail(err)
	}
	if opts.Mode == Append {
		p.noticeAbandoned(res.Notices)
	}
	return w, nil
}

// newSink returns a sink whose files record the partitioning in their footers.
func newSink(ctx context.Context, schema *arrow.Schema, opts sink.Options) (*sink.Writer, error) {
	plan, err := sink.NewPlan(schema, &opts)
	if err != nil {
		return nil, err
	}
	recorded := table.Partitioning{PartitionBy: plan.Partitions, BucketBy: plan.Buckets, Buckets: opts.Buckets}
	opts.Write.Metadata, err = recorded.AddTo(opts.Write.Metadata)
	if err != nil {
		return nil, err
	}
	return sink.NewWriter(ctx, schema, opts)
}

// Write adds a batch's rows. It may retain the batch, whose buffers must then not change. After an error, the Writer
// has been aborted, which leaves what Flush has published.
func (w *Writer) Write(batch arrow.RecordBatch) (err error) {
	if w.err != nil {
		return w.err
	}
	if w.rows == nil {
		if sink.HasSchema(batch, w.given) && batch.NumRows() == 0 {
			return nil
		}
		if err := w.resume(); err != nil {
			return w.fail(err)
		}
	}
	if w.conversion != nil && sink.HasSchema(batch, w.given) {
		err = w.writeConverted(batch)
	} else {
		err = w.store(batch)
	}
	if err != nil {
		return w.fail(err)
	}
	w.hasRows = w.hasRows || batch.NumRows() > 0
	return nil
}

// resume starts the append that follows a Flush.
func (w *Writer) resume() error {
	p, err := w.publication.next()
	if err != nil {
		return err
	}
	rows, err := newSink(p.ctx, w.schema, p.sinkOptions(&w.opts, w.res))
	if err != nil {
		return err
	}
	w.publication = p
	w.rows = rows
	return p.begin()
}

// store writes rows that have the dataset's types. The sink refuses any others.
func (w *Writer) store(batch arrow.RecordBatch) error {
	if w.checkScope != nil && sink.HasSchema(batch, w.schema) {
		if err := w.checkScope(batch); err != nil {
			return err
		}
	}
	return w.rows.Write(batch)
}

func (w *Writer) writeConverted(batch arrow.RecordBatch) error {
	var writeErr error
	err := w.conversion.Apply(batch, func(converted arrow.RecordBatch) error {
		writeErr = w.store(converted)
		return writeErr
	})
	if err != nil && writeErr == nil {
		return fmt.Errorf("cannot append to %s: %w", location.Redact(w.publication.folder), err)
	}
	return err
}

var (
	errClosed  = errors.New("the dataset writer is closed")
	errAborted = errors.New("the dataset writer was aborted")
)

// Flush finishes the files and publishes them, as Close does. Later rows are appended in new files, whatever the Mode,
// and are sorted apart from these. With no new rows it does nothing.
//
// Shards publish together, so a Writer with WriteOptions.Shared refuses, and stays usable.
func (w *Writer) Flush() error {
	switch {
	case w.err != nil:
		return w.err
	case w.publication.isShared():
		return fmt.Errorf("a shard publishes once, on Close, so Flush is %w", errors.ErrUnsupported)
	case !w.hasRows:
		return nil
	}
	return w.publish()
}

// Close finishes the files and publishes them. If it fails they are taken back, unless the error says otherwise.
// A second call returns what the first did.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	if w.err != nil {
		return w.err
	}
	if w.rows != nil {
		if err := w.publish(); err != nil {
			return err
		}
	}
	if w.conversion != nil {
		w.conversion.TellRounded()
	}
	w.err = errClosed
	return nil
}

// publish ends the current publication.
func (w *Writer) publish() error {
	p := w.publication
	// Without rows, an empty file keeps the schema, unless the files that are appended to have it.
	keepEmpty := p.mode != Append || len(p.before.Data) == 0
	written, err := w.rows.Close(keepEmpty)
	if err != nil {
		return w.fail(err)
	}
	files := publicFiles(written)
	if p.isShared() {
		err = p.finishShard(files)
	} else {
		err = p.commit(files)
	}
	if err != nil {
		return w.fail(err)
	}
	w.rows = nil
	w.hasRows = false
	w.files = slices.Concat(w.files, files) // a copy, since the caller may hold what Files gave
	slices.SortFunc(w.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// Files returns all that Flush and Close have published, in the order of the paths.
func (w *Writer) Files() []File { return w.files }

// Abort deletes what is not published. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if w.err == nil {
		_ = w.fail(errAborted) // Open ignores whatever could not be deleted
	}
}

// fail takes the write back, and returns the error that all later calls give.
func (w *Writer) fail(cause error) error {
	w.err = cause
	if w.rows != nil {
		w.err = withCleanup(cause, w.publication.abort(w.rows.Abort))
	}
	return w.err
}

// withCleanup adds to the cause of a failure what went wrong while undoing it, if anything.
func withCleanup(cause, cleanup error) error {
	if cleanup == nil {
		return cause
	}
	return fmt.Errorf("%w; what was written could not all be deleted: %w", cause, cleanup)
}
