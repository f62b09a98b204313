package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/internal/scan"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/input"
	"github.com/chevron/chevron/internal/location"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/internal/stores"
)

// ReadOptions configure a Reader. The zero value reads everything, from local files.
type ReadOptions struct {
	// ReadOptions apply to the table as a whole, partition columns included. RowGroups and Rows must be nil.
	arrowbridge.ReadOptions
	Storage storage.Store
	// SkipOtherFormats leaves out files named like CSV, JSON or Arrow. Otherwise they are ErrNotParquet.
	SkipOtherFormats bool
	// Shard leaves a share of the rows, under the schema of them all.
	Shard Shard
}

// ErrNotParquet matches a folder or a pattern that has no Parquet files, or has data files of another kind.
var ErrNotParquet = errors.New("not a Parquet dataset")

// Stats count what a Reader has read so far, and what its filter let it skip.
type Stats struct {
	// Stats cover the files that were opened for their rows. BytesRead also has the footers of the others.
	arrowbridge.Stats
	FilesRead int `json:"files_read"`
	// TotalBytes is the size of the files that are left after the two counts below.
	TotalBytes int64 `json:"total_bytes"`

	FoldersSkipped int `json:"folders_skipped_by_partition"`
	FilesSkipped   int `json:"files_skipped_by_bucket"`
}

// A Reader is an array.RecordReader of many files. Apart from Retain, Release and Stats, it is not safe for
// concurrent use.
type Reader struct {
	rows    *scan.Reader
	files   []scan.File
	planned Stats
}

var _ array.RecordReader = (*Reader)(nil)

// Open returns a Reader of files, folders and patterns such as logs/**/*.parquet, in the order given and then by name.
// It reads the footers of all files that the filter leaves. Release it when done.
//
// Columns are matched by name, are null where a file lacks them, and take the narrowest type that loses nothing.
// Then comes a column for each key of the key=value folders below a named folder or a pattern's first wildcard.
func Open(ctx context.Context, names []string, opts ReadOptions) (*Reader, error) {
	if len(names) == 0 || opts.RowGroups != nil || opts.Rows != nil {
		return nil, errors.New("a dataset needs a name, and is not read by row groups or ranges")
	}
	t, err := find(ctx, names, opts)
	if err != nil {
		return nil, err
	}
	r := &Reader{planned: Stats{FoldersSkipped: len(t.pruned)}}
	if !opts.Filter.IsZero() {
		if r.planned.FilesSkipped, err = t.skipBuckets(); err != nil {
			return nil, err
		}
	}
	if len(t.Files) > 1 || len(t.entries[0].keys) > 0 { // else the footer need not be decoded twice
		if err := t.unify(); err != nil {
			return nil, err
		}
	}
	if err := t.KeepShare(ctx, shard.Shard(opts.Shard), opts.Limits); err != nil {
		return nil, err
	}
	if r.rows, err = scan.NewReader(ctx, t.Table, opts.ReadOptions); err != nil {
		return nil, err
	}
	r.files, r.planned.BytesRead = t.Files, t.footerBytes
	for _, f := range t.Files {
		r.planned.TotalBytes += max(f.Size, 0)
	}
	return r, nil
}

// find lists the files of a table, of which there is at least one.
func find(ctx context.Context, names []string, opts ReadOptions) (*table, error) {
	store, listings := stores.OrLocal(opts.Storage), make([]listing, len(names))
	err := parallel.Each(scan.Requests, len(names), func(i int) (err error) {
		l := &listings[i]
		*l, err = list(ctx, store, names[i], newFolderFilter(opts.Filter))
		// Even with no row to give, a file must tell the schema.
		for j := 0; err == nil && len(l.data)+len(l.others) == 0 && j < len(l.pruned); j++ {
			var below listing
			below, err = walk(ctx, store, l.pruned[j], nil)
			l.data, l.others = below.data[:min(len(below.data), 1)], below.others
		}
		if err != nil {
			return err
		}
		return l.check(ctx, store, location.Redact(names[i]), opts.SkipOtherFormats)
	})
	if err != nil {
		return nil, err
	}
	var all listing
	for _, l := range listings {
		all.data, all.pruned = append(all.data, l.data...), append(all.pruned, l.pruned...)
		l.tell(opts.Notice)
	}
	t := newTable(ctx, store, all.data, opts.ReadOptions)
	t.pruned = all.pruned
	return t, nil
}

// check fails unless the listing is of Parquet files.
func (l *listing) check(ctx context.Context, store storage.Store, name string, skipOthers bool) error {
	isData := func(e entry) bool { return input.FormatOfName(e.base) != input.Unknown }
	switch i := slices.IndexFunc(l.others, isData); {
	case i >= 0 && !skipOthers:
		return fmt.Errorf("%s is %w: it has %s", name, ErrNotParquet, l.others[i].relative())
	case len(l.data) == 0 && len(l.unready) > 0:
		return fmt.Errorf("%s has only the files of a write that has not finished: %w", name, fs.ErrNotExist)
	case len(l.data) == 0:
		return fmt.Errorf("%s is %w: it has no Parquet files", name, ErrNotParquet)
	case l.data[0].base == "" || slices.ContainsFunc(l.data, func(e entry) bool { return isParquetName(e.base) }):
		return nil
	}
	file, err := store.Open(ctx, l.data[0].name(), l.data[0].size)
	if err != nil {
		return err
	}
	var magic [4]byte
	if file.Size() >= int64(len(magic)) {
		_, err = file.ReadAt(magic[:], 0)
	}
	if err == nil && string(magic[:]) != "PAR1" {
		err = fmt.Errorf("%s is %w: it has %s", name, ErrNotParquet, l.data[0].relative())
	}
	return errors.Join(err, file.Close())
}

// tell gives notice of the files that are left out.
func (l *listing) tell(notice func(string)) {
	for _, left := range []struct {
		entries  []entry
		one, all string
	}{
		{l.others, "which is not named like the data files", "that are not named like the data files"},
		{l.unready, "whose write has not finished", "whose write has not finished"},
		{l.replaced, "which an overwrite has replaced", "that an overwrite has replaced"},
	} {
		if n := len(left.entries); n == 1 && notice != nil {
			notice(fmt.Sprintf("left out %s, %s", location.Redact(left.entries[0].name()), left.one))
		} else if n > 1 && notice != nil {
			notice(fmt.Sprintf("left out %s and %d more %s", location.Redact(left.entries[0].name()), n-1, left.all))
		}
	}
}

// Files returns the names of the files that the filter left, in the order that they are read.
func (r *Reader) Files() []string {
	names := make([]string, len(r.files))
	for i, f := range r.files {
		names[i] = f.Name
	}
	return names
}

// Stats returns the counts so far.
func (r *Reader) Stats() Stats {
	stats, read := r.planned, r.rows.Stats()
	stats.Add(read.Stats)
	stats.FilesRead = read.Files
	return stats
}

// Schema returns the schema of the batches.
func (r *Reader) Schema() *arrow.Schema { return r.rows.Schema() }

// Next moves to the next batch, which is never empty. When it returns false, see Err.
func (r *Reader) Next() bool { return r.rows.Next() }

// RecordBatch returns the current batch. Retain it to keep it past the next call of Next.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.rows.RecordBatch() }

// Record is RecordBatch under its older name, which array.RecordReader still requires.
func (r *Reader) Record() arrow.RecordBatch { return r.rows.RecordBatch() }

// Err returns the error that ended the batches, if any.
func (r *Reader) Err() error { return r.rows.Err() }

// All yields the remaining batches as Next does, and then the error if there is one.
func (r *Reader) All() iter.Seq2[arrow.RecordBatch, error] { return r.rows.All() }

// Retain adds a reference to the Reader.
func (r *Reader) Retain() { r.rows.Retain() }

// Release drops a reference. The last one closes the files and frees the buffers.
func (r *Reader) Release() { r.rows.Release() }
