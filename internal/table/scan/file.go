package scan

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/resources"
)

// A fileReader reads one file of a table. One goroutine opens it and decodes its first batch, and then it belongs to
// the consumer. From then on, any goroutine may call stats.
type fileReader struct {
	*File
	query *query // nil if the file is read as it is
	res   resources.Resources

	file    storage.File
	reader  *arrowbridge.Reader // nil if the file has no row to give
	footer  arrowbridge.Stats   // of a first look at the footer, if one was needed
	adapter adapter
	cursor  rowCursor // for Fallbacks

	rowsLeft int // of the reader's batch, which are yet to be adapted

	first   arrow.RecordBatch // decoded ahead, until the consumer takes it
	err     error             // from opening the file or decoding first
	reached atomic.Bool       // the consumer has come to this file
}

func (f *fileReader) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", location.Redact(f.Name), err)
}

// open starts the file's reader, unless its partition fails the filter. The caller calls close in any case.
func (f *fileReader) open(ctx context.Context, store storage.Store, table *arrowbridge.ReadOptions) (err error) {
	defer fault.Recover(&err)
	if f.query != nil {
		mayMatch, err := f.checkPartition()
		if err != nil || !mayMatch {
			return f.named(err)
		}
	}
	f.file, err = f.File.open(ctx, store)
	if err != nil {
		return err
	}
	opts, err := f.readOptions(ctx, table)
	if err != nil {
		return err
	}
	if f.isWorthLoading(&opts) {
		f.file, err = loadWhole(f.file, pool.For(opts.Allocator))
		if err != nil {
			return f.named(err)
		}
	}
	if f.query != nil && f.query.table.IsUnited {
		ctx = origin.Track(ctx) // for the row of a value that does not fit
	}
	f.reader, err = arrowbridge.NewReader(ctx, f.file, f.file.Size(), opts)
	if err != nil {
		return err
	}
	f.noteEncryption(ctx)
	if f.query != nil {
		f.bindAdapter()
	}
	if f.Fallbacks != nil {
		f.cursor = newRowCursor(opts.Rows)
	}
	return nil
}

// checkPartition parses the file's partition values, and reports whether a row that has them may pass the filter.
func (f *fileReader) checkPartition() (mayMatch bool, err error) {
	f.adapter.partition, err = f.query.partition(f.File)
	if err != nil {
		return false, err
	}
	pushed, _, err := f.query.push(f.adapter.partition, nil)
	return pushed != Never, err
}

// storedSchema returns the file's own schema, for which it reads the footer unless the table's planning has.
func (f *fileReader) storedSchema(ctx context.Context, table *arrowbridge.ReadOptions) (*arrow.Schema, error) {
	if f.Schema != nil {
		return f.Schema, nil
	}
	footer, err := readFooter(ctx, f.file, footerOptions(table, f.File))
	f.footer = footer.Stats
	return footer.Schema, err
}

// isWorthLoading reports a small local file of which every byte is wanted.
func (f *fileReader) isWorthLoading(opts *arrowbridge.ReadOptions) bool {
	size := f.file.Size()
	isSmall := size > 0 && size <= bytesPerSlot
	isWantedWhole := opts.Columns == nil && opts.Filter.IsZero() && opts.Limit == nil && opts.RowGroups == nil
	return f.query != nil && isSmall && isWantedWhole && !location.IsURL(f.Name)
}

// next returns a batch that the caller releases, or nil at the end.
func (f *fileReader) next() (arrow.RecordBatch, error) {
	if first := f.first; first != nil {
		f.first = nil
		return first, nil
	}
	return f.decode()
}

// decode returns the reader's next batch that has rows, in the table's terms.
func (f *fileReader) decode() (_ arrow.RecordBatch, err error) {
	defer fault.Recover(&err)
	if f.reader == nil {
		return nil, nil
	}
	for f.rowsLeft > 0 || f.reader.Next() {
		if f.rowsLeft == 0 {
			f.rowsLeft = int(f.reader.RecordBatch().NumRows())
		}
		batch, err := f.adaptNext()
		if err != nil {
			return nil, f.named(err)
		}
		if batch.NumRows() > 0 {
			return batch, nil
		}
		batch.Release()
	}
	return nil, f.reader.Err()
}

// stats counts only the bytes of a file that was opened ahead and never reached.
func (f *fileReader) stats() Stats {
	if f.reader == nil {
		return Stats{}
	}
	stats := Stats{Files: 1, Stats: f.reader.Stats()}
	stats.BytesRead += f.footer.BytesRead
	if !f.reached.Load() {
		return Stats{Stats: arrowbridge.Stats{BytesRead: stats.BytesRead}}
	}
	return stats
}

// close returns storage.ErrChanged if what was read of the file cannot be trusted.
func (f *fileReader) close() error {
	if f.first != nil {
		f.first.Release()
	}
	if f.reader != nil {
		f.reader.Release()
	}
	if f.file == nil {
		return nil
	}
	if err := f.file.Close(); errors.Is(err, storage.ErrChanged) {
		return f.named(storage.ErrChanged)
	}
	return nil
}
