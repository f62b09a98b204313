package typed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fileio/localfile"
	"github.com/chevron/chevron/internal/parallel"
)

// ReadFile returns the rows of the Parquet file at path, by the rules of [All]. It reads only the columns and nested
// fields that T has, unless opts name the columns.
func ReadFile[T any](ctx context.Context, path string, opts arrowbridge.ReadOptions) ([]T, error) {
	file, err := localfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	opts.Name = cmp.Or(opts.Name, path)
	rows, err := Read[T](ctx, file, file.Size(), opts)
	// A file that changed while it was read explains any other error, and is one by itself.
	if errors.Is(file.Check(), localfile.ErrChanged) {
		return nil, fmt.Errorf("%s: %w", opts.Name, localfile.ErrChanged)
	}
	return rows, err
}

// Read is [ReadFile] for the size bytes in source.
func Read[T any](ctx context.Context, source io.ReaderAt, size int64, opts arrowbridge.ReadOptions) ([]T, error) {
	if _, err := planFor[T](); err != nil {
		return nil, err
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	fileOpts := arrowbridge.ReadOptions{
		Name: opts.Name, Limits: opts.Limits, Memory: opts.Memory, Decryption: opts.Decryption,
	}
	file, err := arrowbridge.NewFile(source, size, fileOpts)
	if err != nil {
		return nil, err
	}
	r, err := openFor[T](ctx, file, opts)
	if err != nil {
		return nil, err
	}
	defer r.Release()
	return collect[T](r, opts)
}

// Scan yields the rows of a file that opts choose, by the rules of [All], and then the error if there is one. It reads
// what [ReadFile] would, but holds only a few batches. With a filter it is a look-up, and any number of goroutines may
// scan one file at once. BatchRows, Strings and Allocator do not default to those of the file.
func Scan[T any](ctx context.Context, file *arrowbridge.File, opts arrowbridge.ReadOptions) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		r, err := openFor[T](ctx, file, opts)
		if err != nil {
			var zero T
			yield(zero, err)
			return
		}
		defer r.Release()
		All[T](r)(yield)
	}
}

// openFor returns a reader of the columns that T has, with options that suit batches which are copied at once.
func openFor[T any](ctx context.Context, f *arrowbridge.File, o arrowbridge.ReadOptions) (*arrowbridge.Reader, error) {
	p, err := planFor[T]()
	if err != nil {
		return nil, err
	}
	if o.Columns == nil && o.Schema == nil {
		o.Columns = p.columnsOf(f.Schema())
	}
	o.BatchRows = cmp.Or(o.BatchRows, batchRows)
	o.Strings = cmp.Or(o.Strings, arrowbridge.StringsPlain)
	// A look-up does better with the buffers that the file keeps between its readers.
	if o.Allocator == nil && o.Filter.IsZero() {
		o.Allocator = arrowbridge.NewRecycler()
	}
	return f.NewReader(origin.Track(ctx), o)
}

// collect decodes all batches of a file, each on several goroutines, straight into the result.
func collect[T any](r *arrowbridge.Reader, opts arrowbridge.ReadOptions) ([]T, error) {
	d, err := newRowDecoder[T](r.Schema())
	if err != nil {
		if opts.Name != "" {
			err = fmt.Errorf("%s: %w", opts.Name, err)
		}
		return nil, err
	}
	var rows []T
	if opts.Filter.IsZero() {
		rows = make([]T, 0, plausibleRows[T](r))
	}
	scratches := make([]scratch, parallel.Threads(opts.Threads))
	for r.Next() {
		before := len(rows)
		batch, err := d.open(r.RecordBatch(), int64(before))
		if err != nil {
			return nil, err
		}
		rows = slices.Grow(rows, batch.rows)[:before+batch.rows] // nothing has written to the spare capacity
		if err := d.decodeBatch(scratches, batch, rows[before:]); err != nil {
			return nil, err
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return rows, nil
}

// plausibleRows is how many rows to allocate ahead. The footer's count is only a claim, so the file's size bounds it.
func plausibleRows[T any](r *arrowbridge.Reader) int {
	const maxExpansion, maxBytes = 256, math.MaxInt32
	bytes := min(r.Stats().Bytes, maxBytes/maxExpansion) * maxExpansion
	return int(min(r.NumRows(), bytes/int64(reflect.TypeFor[T]().Size())))
}

// decodeBatch gives each scratch a goroutine, and each of those a run of chunks.
func (d *rowDecoder[T]) decodeBatch(scratches []scratch, batch openBatch, rows []T) error {
	size := d.plan.chunkRows
	chunks := (len(rows) + size - 1) / size
	parts := min(len(scratches), chunks)
	return parallel.Each(parts, parts, func(part int) error {
		for index := part * chunks / parts; index < (part+1)*chunks/parts; index++ {
			from := index * size
			if _, err := d.decodeChunk(&scratches[part], batch, from, rows[from:min(from+size, len(rows))]); err != nil {
				return err
			}
		}
		return nil
	})
}
