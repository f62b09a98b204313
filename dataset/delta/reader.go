package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/internal/table/scan"
)

// A Reader is an array.RecordReader of a Table.
// Apart from Retain, Release and Stats, it is not safe for concurrent use.
type Reader struct {
	batches *scan.Reader
	planned Stats
}

var _ array.RecordReader = (*Reader)(nil)

// ReadOptions configure a Reader. The zero value reads everything.
type ReadOptions struct {
	// ReadOptions apply to the table as a whole. RowGroups and Rows must be nil. The types are the table's, so
	// Int96Unit has no effect.
	arrowbridge.ReadOptions
	// Shard leaves a share of the rows. All shards must have opened the same version.
	Shard dataset.Shard
}

// Read returns a Reader of the rows that opts choose, file by file in the order of their commits. It opens only the
// files that Files gives for the filter. Release it when done.
func (t *Table) Read(ctx context.Context, opts ReadOptions) (*Reader, error) {
	if opts.RowGroups != nil || opts.Rows != nil {
		return nil, errors.New("a table is not read by row groups or ranges")
	}
	adds, err := t.plan(opts.Filter, opts.Threads)
	if err != nil {
		return nil, err
	}
	files := make([]scan.File, len(adds))
	for i, add := range adds {
		files[i], err = t.scanFile(add)
		if err != nil {
			return nil, err
		}
	}
	s := t.state
	table := t.scanTable(files, opts.Strings)
	if err := table.KeepShare(ctx, shard.Shard(opts.Shard), &opts.ReadOptions); err != nil {
		return nil, explainMissing(err)
	}
	opts.Int96Unit = nil // The table's schema decides the unit.
	batches, err := scan.NewReader(ctx, table, opts.ReadOptions)
	if err != nil {
		return nil, err
	}
	total := len(s.Files())
	planned := Stats{
		Version:      s.Version,
		Files:        total,
		FilesSkipped: total - len(adds),
		Read:         dataset.Stats{TotalBytes: table.Size()},
	}
	return &Reader{batches: batches, planned: planned}, nil
}

// scanTable says how to read some of the table's files under its schema.
func (t *Table) scanTable(files []scan.File, strings arrowbridge.StringLayout) scan.Table {
	s := t.state
	return scan.Table{
		Storage:    s.Log.Store,
		Schema:     schema.WithStrings(s.Mapping.Wanted(s.Schema), strings, s.PartitionBy),
		Partitions: s.PartitionBy,
		Match:      s.Mapping.Match,
		Files:      files,
	}
}

// Stats count what a Reader has skipped and read so far.
type Stats struct {
	Version      int64 `json:"version"`
	Files        int   `json:"files"`         // in the table
	FilesSkipped int   `json:"files_skipped"` // by the log alone
	// Read covers the files that were not skipped.
	Read dataset.Stats `json:"-"`
}

// Stats returns the counts so far.
func (r *Reader) Stats() Stats {
	stats := r.planned
	read := r.batches.Stats()
	stats.Read.FilesRead = read.Files
	stats.Read.Stats = read.Stats
	return stats
}

// Schema returns the schema of the batches.
func (r *Reader) Schema() *arrow.Schema { return r.batches.Schema() }

// Next moves to the next batch, which is never empty. When it returns false, see Err.
func (r *Reader) Next() bool { return r.batches.Next() }

// RecordBatch returns the current batch. Retain it to keep it past the next call of Next.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.batches.RecordBatch() }

// Record is RecordBatch under its older name, which array.RecordReader still requires.
func (r *Reader) Record() arrow.RecordBatch { return r.batches.RecordBatch() }

// Err returns the error that ended the batches, if any.
func (r *Reader) Err() error { return explainMissing(r.batches.Err()) }

// explainMissing adds the likely reason why a data file is gone.
func explainMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; the table's log lists it, and a vacuum may have deleted it", err)
	}
	return err
}

// All yields the remaining batches as Next does, and then the error if there is one.
func (r *Reader) All() iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range r.batches.All() {
			if !yield(batch, explainMissing(err)) {
				return
			}
		}
	}
}

// Retain adds a reference to the Reader.
func (r *Reader) Retain() { r.batches.Retain() }

// Release drops a reference. The last one closes the files and frees the buffers.
func (r *Reader) Release() { r.batches.Release() }
