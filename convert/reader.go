package convert

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/table/protect"
)

// A Reader is an array.RecordReader of any input. Apart from Retain and Release, it is not safe for concurrent use.
type Reader struct {
	batches *batches.Reader
	job     *job
}

var _ array.RecordReader = (*Reader)(nil)

// Open reads inputs of any format as record batches. Unless TextOptions.Schema gives the types of CSV or JSON, it
// first scans all input for them, so that the schema holds for every row.
// The file named by TextOptions.Rejects appears once the last batch has been read.
func Open(ctx context.Context, inputs []string, opts Options) (*Reader, error) {
	j := newJob(ctx, inputs, opts)
	in, err := j.startOnlyPass()
	if err != nil {
		j.close()
		return nil, err
	}
	next := func() (arrow.RecordBatch, error) {
		batch, err := batches.Pull(in)
		if batch != nil || err != nil {
			return batch, err
		}
		j.tellOfPlainInput()
		if protect.IsPrinting(ctx) {
			j.tellOfPlainOutput(in.Schema())
		}
		return nil, j.source.Commit()
	}
	release := func() {
		in.Release()
		j.close()
	}
	return &Reader{batches: batches.New(in.Schema(), next, release), job: j}, nil
}

// startOnlyPass is for a caller that takes the place of the destination, and cannot be rewound.
func (j *job) startOnlyPass() (array.RecordReader, error) {
	if err := j.start(); err != nil {
		return nil, err
	}
	if err := j.prepareSource(requirements{onePass: true}); err != nil {
		return nil, err
	}
	return j.read()
}

// Report says what has been read so far.
func (r *Reader) Report() Report { return r.job.report() }

// Schema returns the schema of the batches.
func (r *Reader) Schema() *arrow.Schema { return r.batches.Schema() }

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

// Release drops a reference. The last one closes the inputs.
func (r *Reader) Release() { r.batches.Release() }
