package convert

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/input"
)

// Count gives, as Report.Rows, the number of rows that Open would. It ignores Options.Columns.
// Of Parquet it reads only the footers and the columns that Options.Filter names.
func Count(ctx context.Context, inputs []string, opts Options) (Report, error) {
	opts.Columns, opts.Allocator = nil, cmp.Or(opts.Allocator, arrowbridge.NewRecycler())
	j, err := startJob(ctx, inputs, opts)
	if err != nil {
		return Report{}, err
	}
	defer j.close()
	if j.isText() {
		err = j.countText()
	} else {
		err = j.countColumnar()
	}
	if err != nil {
		return Report{}, err
	}
	return j.finish(), nil
}

func (j *job) countText() error {
	if err := j.open(true); err != nil {
		return err
	}
	batches, err := j.read()
	if err == nil {
		_, err = drain(batches)
	}
	if err != nil {
		return err
	}
	return j.commitRejects()
}

func (j *job) countColumnar() error {
	j.Columns = []string{}
	for _, source := range j.sources {
		batches, err := j.openColumnar(source)
		if err != nil {
			return err
		}
		var rows int64
		if source.Format == input.Parquet && j.Filter.IsZero() {
			rows = j.parquet.NumRows()
			batches.Release()
		} else if rows, err = drain(batches); err != nil {
			return err
		}
		if j.rows.Add(min(rows, j.limit()-j.rows.Load())) == j.limit() {
			break
		}
	}
	return nil
}

func drain(batches array.RecordReader) (rows int64, err error) {
	defer batches.Release()
	for batches.Next() {
		rows += batches.RecordBatch().NumRows()
	}
	return rows, batches.Err()
}
