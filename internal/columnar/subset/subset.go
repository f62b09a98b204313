// Package subset filters and projects batches, for readers that cannot do so while they decode.
package subset

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/columnar/predicate"
)

// A Subset is some rows and columns of batches with one schema. It is safe for concurrent use.
type Subset struct {
	schema     *arrow.Schema
	projection *arrays.Projection // nil for all columns
	predicate  *predicate.Bound   // nil for all rows
}

// New returns the subset with the given columns, or with all if that is nil, and with the rows that pass a filter. The
// filter may test columns that are not kept.
func New(schema *arrow.Schema, columns []string, where filter.Expr) (*Subset, error) {
	s := &Subset{schema: schema}
	var err error
	if columns != nil {
		if s.projection, err = arrays.Project(schema, columns); err != nil {
			return nil, err
		}
		s.schema = s.projection.Schema()
	}
	if !where.IsZero() {
		if s.predicate, err = predicate.BindPlaced(where, schema); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Schema returns the schema of the batches that Apply returns.
func (s *Subset) Schema() *arrow.Schema { return s.schema }

// Apply returns the subset of a batch, which may have no rows. The caller releases it.
func (s *Subset) Apply(mem memory.Allocator, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	return s.ApplyAt(mem, batch, expr.Position{})
}

// ApplyAt is Apply for a filter that may call filename() or row_number().
func (s *Subset) ApplyAt(mem memory.Allocator, batch arrow.RecordBatch, at expr.Position) (arrow.RecordBatch, error) {
	// Projecting copies nothing, so it comes first, and only the columns that are kept get filtered.
	projected := s.project(batch)
	if s.predicate == nil {
		return origin.Of(batch).Attach(projected), nil
	}
	defer projected.Release()
	mask, err := s.predicate.EvaluateBatch(predicate.Context{Allocator: mem, Position: at}, batch)
	if err != nil {
		return nil, err
	}
	kept, err := arrays.FilterBatch(mem, projected, mask)
	return origin.Of(batch).Filtered(mask).Attach(kept), err
}

func (s *Subset) project(batch arrow.RecordBatch) arrow.RecordBatch {
	if s.projection == nil {
		batch.Retain()
		return batch
	}
	return s.projection.Apply(batch.NumRows(), func(i int) arrow.ArrayData { return batch.Column(i).Data() })
}
