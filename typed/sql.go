package typed

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/typespec"
)

// SQLOptions configure [FromSQL]. The zero value is the default.
type SQLOptions struct {
	// Types gives columns a type by name, such as "decimal(12,2)", "timestamp[ns]" or "string".
	Types map[string]string
	// BatchRows is the most rows in a batch, 16,384 by default. Batches of long rows are shorter.
	BatchRows int
}

// FromSQL returns the result of a query as record batches. It reads the first batch at once.
//
// A column's type follows from the one that the driver reports, or else from its values in the first batch. A value
// that does not fit it exactly is an error with its row. The rows are closed by the last Release, or if FromSQL fails.
func FromSQL(ctx context.Context, rows *sql.Rows, opts SQLOptions) (array.RecordReader, error) {
	if rows == nil {
		return nil, errors.New("the rows are nil")
	}
	r := &sqlReader{ctx: ctx, rows: rows, maxRows: cmp.Or(opts.BatchRows, batchRows)}
	if err := r.start(opts); err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	return batches.New(r.schema, r.read, func() {
		_ = rows.Close() // an error that cost any rows has come through rows.Err
	}), nil
}

type sqlReader struct {
	ctx     context.Context
	rows    *sql.Rows
	maxRows int

	schema  *arrow.Schema
	specs   []*typespec.Spec
	columns []sqlCells
	waiting int   // the rows that columns hold
	before  int64 // the rows of earlier batches
}

// start reads the first batch, and settles the schema.
func (r *sqlReader) start(opts SQLOptions) error {
	if opts.BatchRows < 0 {
		return errors.New("the rows in a batch cannot be negative")
	}
	described, err := r.rows.ColumnTypes()
	if err != nil {
		return err
	}
	r.columns = make([]sqlCells, len(described))
	if err := r.scan(); err != nil {
		return err
	}
	fields := make([]arrow.Field, len(described))
	for i, column := range described {
		spec := &typespec.Spec{Type: sqlType(column, &r.columns[i])}
		if text, isGiven := opts.Types[column.Name()]; isGiven {
			if spec, err = typespec.Parse(text); err != nil {
				return fmt.Errorf("the type of column %s: %w", colpath.Format(column.Name()), err)
			}
		}
		r.specs = append(r.specs, spec)
		// An outer join gives nulls in a column that a driver calls NOT NULL.
		fields[i] = arrow.Field{Name: column.Name(), Type: spec.Type, Nullable: true}
	}
	r.schema = arrow.NewSchema(fields, nil)
	for _, name := range slices.Sorted(maps.Keys(opts.Types)) {
		if !r.schema.HasField(name) {
			return fmt.Errorf("SQLOptions.Types names the column %s, which the result lacks", colpath.Format(name))
		}
	}
	return nil
}

// scan fills the columns with up to a batch of rows.
func (r *sqlReader) scan() error {
	targets := make([]any, len(r.columns))
	var bytes int64
	for i := range r.columns {
		r.columns[i].reset(&bytes)
		targets[i] = &r.columns[i]
	}
	for r.waiting < r.maxRows && bytes < maxBatchBytes && r.rows.Next() {
		if err := r.rows.Scan(targets...); err != nil {
			return fmt.Errorf("row %d: %w", r.before+int64(r.waiting)+1, err)
		}
		r.waiting++
	}
	return r.rows.Err()
}

func (r *sqlReader) read() (arrow.RecordBatch, error) {
	if err := context.Cause(r.ctx); err != nil {
		return nil, err
	}
	if r.waiting == 0 {
		if err := r.scan(); err != nil || r.waiting == 0 {
			return nil, err
		}
	}
	batch, err := conform.Assemble(r.schema, int64(r.waiting), func(i int, _ arrow.DataType) (arrow.ArrayData, error) {
		return r.columns[i].convert(r.specs[i])
	})
	if err != nil {
		return nil, fault.Locate(fmt.Errorf("%w; SQLOptions.Types gives a column another type", err), "", r.before)
	}
	r.before += int64(r.waiting)
	r.waiting = 0
	return batch, nil
}
