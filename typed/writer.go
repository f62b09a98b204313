package typed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/atomicfile"
	"github.com/chevron/chevron/internal/rowgroup"
	"github.com/chevron/chevron/pqcore"
)

// WriteFile writes rows as the Parquet file at path, and replaces one that is there. The file appears whole or not at
// all.
func WriteFile[T any](ctx context.Context, path string, rows []T, opts arrowbridge.WriteOptions) error {
	if _, err := planFor[T](); err != nil {
		return err
	}
	file, err := atomicfile.Create(ctx, path, true)
	if err != nil {
		return err
	}
	defer file.Abort()
	w, err := NewWriter[T](ctx, file, opts)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := w.Write(rows...); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return file.Commit()
}

// A Writer writes rows of type T to a Parquet file. It is not safe for concurrent use.
type Writer[T any] struct {
	file  *arrowbridge.Writer
	batch *batcher[T]
	err   error // why no more rows can be written
}

// defaultRowGroupRows is a quarter of that of a conversion. The open row group is most of a Writer's memory, and a
// service may have many Writers.
const defaultRowGroupRows = rowgroup.DefaultRows / 4

var errWriterEnded = errors.New("the Parquet writer is closed")

// NewWriter returns a Writer, or an error that names a field of T which has no Parquet form. Call Close or Abort when
// done. The codec and the encodings of opts win over those of T's tags. Unless opts limit row groups or optimize
// for size, one has at most 262,144 rows.
func NewWriter[T any](ctx context.Context, out io.Writer, opts arrowbridge.WriteOptions) (*Writer[T], error) {
	p, err := planFor[T]()
	if err != nil {
		return nil, err
	}
	opts = p.storage.under(opts)
	if opts.RowGroupRows == 0 && opts.RowGroupSize == 0 && !opts.OptimizeSize {
		opts.RowGroupRows = defaultRowGroupRows
	}
	opts.Async = true // the batches are the Writer's own, so one is encoded while the next fills
	if opts.Allocator == nil {
		opts.Allocator = arrowbridge.NewRecycler()
	}
	file, err := arrowbridge.NewWriter(ctx, out, p.fileSchema, opts)
	if err != nil {
		return nil, err
	}
	batch := newBatcher[T](p, opts.Allocator, opts.ReplaceInvalidUTF8)
	return &Writer[T]{file: file, batch: batch}, nil
}

// Write adds any number of rows. It copies their values, so the caller may change them afterwards.
//
// A row with a value that its column cannot hold is refused. The call still adds all its other rows, and the Writer
// stays usable. The error then matches arrowbridge.ErrBatchRefused, names the first such row and its field, and counts
// the rest. Any other error, such as one of the output, sticks.
func (w *Writer[T]) Write(rows ...T) error {
	var firstRefusal error
	refused := 0
	for w.err == nil && len(rows) > 0 {
		taken, err := w.batch.add(rows)
		rows = rows[taken:]
		if err != nil {
			firstRefusal = cmp.Or(firstRefusal, err)
			refused++
			w.batch.skip()
			rows = rows[1:]
		}
		if w.batch.isFull() {
			w.flush()
		}
	}
	switch {
	case w.err != nil || refused == 0:
		return w.err
	case refused == 1:
		return fault.Refuse(firstRefusal)
	}
	return fault.Refuse(fmt.Errorf("%w; %d rows of this call were refused in all", firstRefusal, refused))
}

// flush hands the buffered rows to the file, and leaves any error in w.err.
func (w *Writer[T]) flush() {
	if w.err != nil || w.batch.isEmpty() {
		return
	}
	batch := w.batch.finish()
	defer batch.Release()
	w.err = fault.Final(w.file.Write(batch)) // Write has accepted these rows already.
}

// EndRowGroup ends the open row group early, if it has any rows.
func (w *Writer[T]) EndRowGroup() error {
	w.flush()
	if w.err == nil {
		w.err = w.file.EndRowGroup()
	}
	return w.err
}

// Size tells when a file is large enough. It encodes the buffered rows first, so call it every few thousand rows.
func (w *Writer[T]) Size() arrowbridge.Size {
	w.flush()
	return w.file.Size()
}

// SetMetadata puts an entry in the footer. Call it before Close.
func (w *Writer[T]) SetMetadata(key, value string) error { return w.file.SetMetadata(key, value) }

// Footer returns the footer of the finished file, with its sizes, counts and offsets. Call it after Close.
func (w *Writer[T]) Footer() (*pqcore.File, error) { return w.file.Footer() }

// Reset begins another file with the same options, which is much cheaper than NewWriter where files are small. It
// aborts a file that is still open, and forgets any error and what SetMetadata has set.
func (w *Writer[T]) Reset(ctx context.Context, out io.Writer) error {
	w.batch.discard()
	w.batch.given = 0
	w.err = w.file.Reset(ctx, out)
	return w.err
}

// Close writes the buffered rows and the footer. It does not close the io.Writer. A second call returns what the first
// did.
func (w *Writer[T]) Close() error {
	w.flush()
	if w.err == nil {
		w.err = w.file.Close()
	}
	w.Abort() // frees the buffers, and harms no finished file
	if errors.Is(w.err, errWriterEnded) {
		return w.file.Close()
	}
	return w.err
}

// Abort gives up without writing a footer, so no reader takes the output for complete. After Close it does nothing.
func (w *Writer[T]) Abort() {
	w.file.Abort()
	w.batch.discard()
	if w.err == nil {
		w.err = errWriterEnded
	}
}
