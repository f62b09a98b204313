package convert

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/resources"
)

// inputTransforms run on each input before the inputs are united, in a source that unites them itself.
var inputTransforms = []transformPlanner{
	planSelect,
}

// jobTransforms run on the rows of the source, in this order. Each sees the schema that the one before it leaves.
// The sources have already given each input its new names.
var jobTransforms = []transformPlanner{
	planAbsentColumns,
	planSelect,
	planEarlyLimit,
	planGuard,
	planPathColumns,
	planTypes,
	planExplode,
	planRowNumbers,
	planSet,
	planWhere,
	planColumns,
	planDrop,
	planVariantParts,
	planFlatten,
	planLimit,
	planVariantForm,
	planBatchRows,
	planDegrees,
	planMetadata,
}

// A transformPlanner plans a transform of batches with a schema, without reading any. want is what the source has left
// to do. It returns nil if the job has no need of the transform.
type transformPlanner func(j *job, want selection, schema *arrow.Schema) (*transform, error)

// A transform changes the batches of one pass. It has one of next and each.
type transform struct {
	schema *arrow.Schema // of the output
	// next returns the next batch of the output, which its caller releases, or nil at the end. It takes as many
	// batches from in as that needs.
	next func(in array.RecordReader) (arrow.RecordBatch, error)
	// each works on one batch, whatever came before. Neighbours that have it become one computation.
	each batchFunc
}

// A batchFunc lends what it makes of a batch to emit, in any number of batches. Several goroutines call it at once.
// An error about a row, its own or one from emit, has the row's index in the batch that it was given.
type batchFunc func(batch arrow.RecordBatch, at *cursor, emit emitFunc) error

// An emitFunc retains the batch if it keeps it.
type emitFunc func(arrow.RecordBatch) error

// A cursor is where the batch at hand comes from.
type cursor struct {
	expr.Position
	numbered int64 // how many rows planRowNumbers has seen
}

// oneToOne returns the transform that replaces each batch by the one that change makes of it.
func oneToOne(schema *arrow.Schema, change func(arrow.RecordBatch, *cursor) (arrow.RecordBatch, error)) *transform {
	each := func(batch arrow.RecordBatch, at *cursor, emit emitFunc) error {
		changed, err := change(batch, at)
		if err != nil {
			return err
		}
		defer changed.Release()
		return emit(origin.Of(batch).Attach(changed))
	}
	return &transform{schema: schema, each: each}
}

// then returns the transform that applies t and then u, both of which have each. If t is nil it returns u.
func (t *transform) then(u *transform) *transform {
	if t == nil {
		return u
	}
	each := func(batch arrow.RecordBatch, at *cursor, emit emitFunc) error {
		return t.each(batch, at, func(between arrow.RecordBatch) error { return u.each(between, at, emit) })
	}
	return &transform{schema: u.schema, each: each}
}

// inSlices returns t for batches that are first cut by what it will make of them.
func (j *job) inSlices(growth *conform.Growth, t *transform) *transform {
	return inSlices(growth, j.computing, t)
}

func inSlices(growth *conform.Growth, res resources.Resources, t *transform) *transform {
	each := func(batch arrow.RecordBatch, at *cursor, emit emitFunc) error {
		first := at.FirstRow
		defer func() { at.FirstRow = first }()
		return growth.Each(batch, res, func(slice arrow.RecordBatch) error {
			err := t.each(slice, at, emit)
			at.FirstRow += slice.NumRows()
			return err
		})
	}
	return &transform{schema: t.schema, each: each}
}

// planEach plans a transform for each item in turn, and joins them. It returns nil if there are no items.
func planEach[T any](
	items []T, schema *arrow.Schema, plan func(item T, schema *arrow.Schema) (*transform, error),
) (*transform, error) {
	var all *transform
	for _, item := range items {
		t, err := plan(item, schema)
		if err != nil {
			return nil, err
		}
		all = all.then(t)
		schema = t.schema
	}
	return all, nil
}

// planTransforms returns the transforms that batches with a schema need.
func (j *job) planTransforms(planners []transformPlanner, want selection, schema *arrow.Schema) ([]*transform, error) {
	var planned []*transform
	for _, plan := range planners {
		t, err := plan(j, want, schema)
		if err != nil {
			return nil, blameInput(err)
		}
		if t == nil {
			continue
		}
		schema = t.schema
		if last := len(planned) - 1; last >= 0 && planned[last].each != nil && t.each != nil {
			planned[last] = planned[last].then(t)
		} else {
			planned = append(planned, t)
		}
	}
	return planned, nil
}

// blameInput is for an error in planning, which means that the input's columns do not suit the options.
func blameInput(err error) error {
	if errors.Is(err, ErrUsage) {
		return err
	}
	return fault.Input("%w", err)
}

// applyTransforms takes over the caller's reference to in, even if it fails.
func (j *job) applyTransforms(
	planners []transformPlanner, want selection, in array.RecordReader,
) (array.RecordReader, error) {
	planned, err := j.planTransforms(planners, want, in.Schema())
	if err != nil {
		in.Release()
		return nil, err
	}
	for _, t := range planned {
		in = j.apply(t, in)
	}
	return in, nil
}

func (j *job) apply(t *transform, in array.RecordReader) array.RecordReader {
	if t.each != nil {
		c := j.newComputation(t.each, in)
		return batches.New(t.schema, c.next, c.close)
	}
	return batches.New(t.schema, func() (arrow.RecordBatch, error) { return t.next(in) }, in.Release)
}
