package sink

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/text/values"
)

// NewScopeCheck returns what refuses a row that lies outside the rows which an overwrite replaces, since running that
// overwrite again would add it a second time. The error is a fault.RowError. The zero filter refuses nothing.
func NewScopeCheck(
	scope filter.Expr, schema *arrow.Schema, partitionBy []string, mem memory.Allocator,
) (func(arrow.RecordBatch) error, error) {
	if scope.IsZero() {
		return func(arrow.RecordBatch) error { return nil }, nil
	}
	bound, err := predicate.Bind(scope, schema)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", setting.ReplaceWhere, err)
	}
	var tested, partitions []int
	for _, column := range bound.Columns() {
		index := column.Indices[0]
		if !slices.Contains(tested, index) {
			tested = append(tested, index)
		}
		if slices.Contains(partitionBy, schema.Field(index).Name) {
			partitions = append(partitions, index)
		}
	}
	return func(batch arrow.RecordBatch) error {
		stored, err := withEmptyAsNull(mem, batch, partitions)
		if err != nil {
			return err
		}
		defer stored.Release()
		mask, err := bound.EvaluateBatch(predicate.Context{Allocator: mem}, stored)
		if err != nil {
			return fmt.Errorf("%w: %w", setting.ReplaceWhere, err)
		}
		for row := range int(batch.NumRows()) {
			if !bitutil.BitIsSet(mask, row) {
				return fault.AtRow(row, "a row with %s does not match %w", DescribeRow(stored, tested, row),
					setting.ReplaceWhere.To(scope.String()))
			}
		}
		return nil
	}, nil
}

// withEmptyAsNull returns a batch as it will read back: an empty string in a partition column is null.
func withEmptyAsNull(mem memory.Allocator, batch arrow.RecordBatch, partitions []int) (arrow.RecordBatch, error) {
	columns := slices.Clone(batch.Columns())
	for _, index := range partitions {
		column, hasLengths := columns[index].(interface{ ValueLen(row int) int })
		if !hasLengths {
			continue
		}
		rows := make([]int32, batch.NumRows())
		for row := range rows {
			rows[row] = int32(row)
			if column.ValueLen(row) == 0 {
				rows[row] = -1
			}
		}
		if !slices.Contains(rows, -1) {
			continue
		}
		data, err := arrays.Take(mem, columns[index].Data(), rows)
		if err != nil {
			return nil, err
		}
		columns[index] = array.MakeFromData(data)
		data.Release()
		defer columns[index].Release()
	}
	return array.NewRecordBatch(batch.Schema(), columns, batch.NumRows()), nil
}

// DescribeRow shows some columns of a row in a message, as in id = 7, day = "2024-03-01".
func DescribeRow(batch arrow.RecordBatch, columns []int, row int) string {
	if len(columns) == 0 {
		return "any values"
	}
	shown := make([]string, len(columns))
	for i, column := range columns {
		text := spellValue(batch, column, row)
		shown[i] = fmt.Sprintf("%s = %s", colpath.Format(batch.ColumnName(column)), values.Abridge(text))
	}
	return strings.Join(shown, ", ")
}

// spellValue shows a valid Variant as JSON, and not as the bytes that it stores.
func spellValue(batch arrow.RecordBatch, column, row int) []byte {
	if variants.Is(batch.Schema().Field(column)) {
		if reader, err := variants.NewReader(batch.Column(column)); err == nil {
			if metadata, value, err := reader.ValidRow(row); err == nil && value != nil {
				return render.AppendVariant(nil, metadata, value)
			}
		}
	}
	_, text := render.Value(batch.Column(column), row)
	return text
}
