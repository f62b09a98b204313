package convert

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/fault"
)

// planGuard keeps the rows that pass the conditions which concern the columns as they are read.
func planGuard(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	return planCondition(j, j.steps.guard, schema)
}

// planWhere keeps the rows that pass the conditions which had to wait for the other steps.
func planWhere(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	return planCondition(j, j.steps.late.filter, schema)
}

func planCondition(j *job, condition filter.Expr, schema *arrow.Schema) (*transform, error) {
	if condition.IsZero() {
		return nil, nil
	}
	bound, err := predicate.BindPlaced(condition, schema)
	if err != nil {
		return nil, err
	}
	each := func(batch arrow.RecordBatch, at *cursor, emit emitFunc) error {
		mask, err := bound.EvaluateBatch(predicate.Context{Allocator: j.res.Allocator, Position: at.Position}, batch)
		if err != nil {
			return err
		}
		kept, err := arrays.FilterBatch(j.res.Allocator, batch, mask)
		if err != nil {
			return err
		}
		defer kept.Release()
		if kept.NumRows() == 0 {
			return nil
		}
		return fault.MoveRow(emit(kept), func(row int64) int64 { return int64(origin.Unfilter(mask, int(row))) })
	}
	return &transform{schema: schema, each: each}, nil
}
