package sorter

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
)

// An orderer sorts rows in memory.
type orderer struct {
	mem  memory.Allocator
	keys []keyColumn
}

// order returns the rows of batches, which it releases, sorted by their keys.
func (o *orderer) order(batches []arrow.RecordBatch, threads int) (arrow.RecordBatch, error) {
	defer releaseAll(batches)
	joined := make([]arrow.Array, batches[0].NumCols())
	defer releaseColumns(joined)
	join := func(column int) (err error) {
		if joined[column] == nil {
			joined[column], err = joinColumn(o.mem, batches, column)
		}
		return err
	}
	for _, key := range o.keys {
		if err := join(key.index); err != nil {
			return nil, err
		}
	}
	rows, err := o.sortRows(joined, countRows(batches))
	if err != nil {
		return nil, err
	}
	defer pool.Release(o.mem, rows)
	inOrder := slices.IsSorted(rows)
	// Each column is joined just before it is gathered, so that the gathering finds it in the cache.
	return makeBatch(batches[0].Schema(), threads, func(column int) (arrow.Array, error) {
		if err := join(column); err != nil {
			return nil, err
		}
		source := joined[column]
		joined[column] = nil
		if inOrder {
			return source, nil
		}
		defer source.Release()
		data, err := arrays.Permute(o.mem, source.Data(), rows)
		if err != nil {
			return nil, err
		}
		defer data.Release()
		return array.MakeFromData(data), nil
	})
}

// sortRows needs only those of the columns that hold keys.
func (o *orderer) sortRows(columns []arrow.Array, rows int) ([]int32, error) {
	keys, release, err := openKeys(o.mem, o.keys, columns)
	defer release()
	if err != nil {
		return nil, err
	}
	return sortedRows(o.mem, keys, rows), nil
}

// join makes one batch of batches, which it releases.
func (o *orderer) join(batches []arrow.RecordBatch, threads int) (arrow.RecordBatch, error) {
	defer releaseAll(batches)
	return makeBatch(batches[0].Schema(), threads, func(column int) (arrow.Array, error) {
		return joinColumn(o.mem, batches, column)
	})
}

// makeBatch makes columns side by side.
func makeBatch(
	schema *arrow.Schema, threads int, makeColumn func(int) (arrow.Array, error),
) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, schema.NumFields())
	defer releaseColumns(columns)
	err := parallel.Each(min(threads, maxColumnsAtOnce), len(columns), func(i int) (err error) {
		columns[i], err = makeColumn(i)
		return err
	})
	if err != nil {
		return nil, err
	}
	return array.NewRecordBatch(schema, columns, int64(columns[0].Len())), nil
}

func countRows(batches []arrow.RecordBatch) (rows int) {
	for _, batch := range batches {
		rows += int(batch.NumRows())
	}
	return rows
}

// releaseColumns releases those that are not nil.
func releaseColumns(columns []arrow.Array) {
	for _, column := range columns {
		if column != nil {
			column.Release()
		}
	}
}

// maxColumnsAtOnce bounds the scratch space of Take, which is a few bytes for each row and column.
const maxColumnsAtOnce = 16

func joinColumn(mem memory.Allocator, batches []arrow.RecordBatch, column int) (arrow.Array, error) {
	chunks := make([]arrow.Array, len(batches))
	for i, batch := range batches {
		chunks[i] = batch.Column(column)
	}
	joined, err := arrays.Join(mem, chunks)
	if err != nil && strings.Contains(err.Error(), "larger index type") { // arrow-go has no sentinel for it
		return nil, fault.Limit("column %s has more distinct values than its type %s can index, so its rows cannot be "+
			"reordered; %w reads text without a dictionary",
			colpath.Format(batches[0].ColumnName(column)), chunks[0].DataType(), setting.StringsPlain)
	}
	return joined, err
}
