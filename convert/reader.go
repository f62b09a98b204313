package convert

import (
	"context"
	"io"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// A Reader is an array.RecordReader. Release it to close its inputs.
type Reader struct {
	schema *arrow.Schema
	read   func() (arrow.RecordBatch, error) // gives a batch to release, or io.EOF
	close  func()
	job    *job // of a Reader from Open

	references atomic.Int64
	batch      arrow.RecordBatch
	err        error
}

var _ array.RecordReader = (*Reader)(nil)

// Open reads inputs of any format as record batches. Unless TextOptions.Schema gives the types of CSV or JSON, it
// first scans all input for them, so that the schema holds for every row.
// The file named by TextOptions.Rejects appears once the last batch has been read.
func Open(ctx context.Context, inputs []string, opts Options) (*Reader, error) {
	j, err := startJob(ctx, inputs, opts)
	if err != nil {
		return nil, err
	}
	var batches array.RecordReader
	if err = j.open(true); err == nil {
		batches, err = j.read()
	}
	if err != nil {
		j.close()
		return nil, err
	}
	read := func() (arrow.RecordBatch, error) {
		batch, err := pull(batches)
		if isEnd(err) {
			if err := j.commitRejects(); err != nil {
				return nil, err
			}
		}
		return batch, err
	}
	r := newReader(batches.Schema(), read, func() { batches.Release(); j.close() })
	r.job = j
	return r, nil
}

// Report says what has been read so far.
func (r *Reader) Report() Report { return r.job.report() }

func newReader(schema *arrow.Schema, read func() (arrow.RecordBatch, error), closeInput func()) *Reader {
	r := &Reader{schema: schema, read: read, close: closeInput}
	r.references.Store(1)
	return r
}

// pull returns the next batch, which the caller releases, or io.EOF.
func pull(r array.RecordReader) (arrow.RecordBatch, error) {
	if r.Next() {
		r.RecordBatch().Retain()
		return r.RecordBatch(), nil
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// Schema returns the schema of every batch.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Next moves to the next batch. When it returns false, check Err.
func (r *Reader) Next() bool {
	r.dropBatch()
	if r.err == nil {
		r.batch, r.err = r.read()
	}
	return r.err == nil
}

// RecordBatch returns the current batch, which is valid until Next unless it is retained.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.batch }

// Record is the older name of RecordBatch.
func (r *Reader) Record() arrow.RecordBatch { return r.batch }

// Err returns the error that ended the batches, if any.
func (r *Reader) Err() error {
	if isEnd(r.err) {
		return nil
	}
	return r.err
}

// All yields the remaining batches, each valid until the next, and then any error.
func (r *Reader) All() iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for r.Next() {
			if !yield(r.batch, nil) {
				return
			}
		}
		if err := r.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// Retain adds a reference.
func (r *Reader) Retain() { r.references.Add(1) }

// Release drops a reference. The last one closes the inputs.
func (r *Reader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropBatch()
		if r.err == nil {
			r.err = io.EOF
		}
		r.close()
	}
}

func (r *Reader) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}

// isEnd does not take an error that merely wraps io.EOF for the end of the batches, which would lose rows.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // as it says
