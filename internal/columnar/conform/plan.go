package conform

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
)

// A Plan converts batches of one schema to another. Once it is set up, it is safe for concurrent use.
type Plan struct {
	caster    Caster
	target    *arrow.Schema
	sources   []int             // for each column of the target, its index in a batch, or Unmatched
	constants []arrow.ArrayData // for each column of the target, the value of all its rows, or nil
}

// Plan returns the conversion from one schema to another. It fills the columns that the source lacks with nulls and
// drops those that the target lacks. Whether that is acceptable is for [Compare] to say beforehand.
func (c Caster) Plan(target, source *arrow.Schema) *Plan {
	return c.PlanColumns(target, c.Match.orByName()(target.Fields(), source.Fields()))
}

// PlanColumns is Plan for a caller that knows each column's index in the source.
func (c Caster) PlanColumns(target *arrow.Schema, sources []int) *Plan {
	return &Plan{caster: c, target: target, sources: sources, constants: make([]arrow.ArrayData, len(sources))}
}

// SetConstant makes a column of the target hold one value in every row, whatever the source has. The value is an array
// of one element and of the column's type, which the caller keeps alive.
func (p *Plan) SetConstant(column int, value arrow.ArrayData) { p.constants[column] = value }

// Apply returns the rows of a batch in the target schema. The caller releases the result.
func (p *Plan) Apply(batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	rows := int(batch.NumRows())
	nulls := arrays.NullMaker{Allocator: p.caster.Allocator}
	defer nulls.Release()
	return Assemble(p.target, batch.NumRows(), func(i int, t arrow.DataType) (arrow.ArrayData, error) {
		switch {
		case p.constants[i] != nil:
			return Repeat(p.caster.Allocator, p.constants[i], 0, rows)
		case p.sources[i] == Unmatched:
			return nulls.Make(t, rows)
		}
		source := p.sources[i]
		return p.caster.CastField(batch.Column(source).Data(), batch.Schema().Field(source), p.target.Field(i))
	})
}

// Assemble makes a batch of the arrays that column returns, and takes over their references.
func Assemble(
	schema *arrow.Schema, rows int64, column func(i int, t arrow.DataType) (arrow.ArrayData, error),
) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		field := schema.Field(i)
		data, err := column(i, field.Type)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", colpath.Format(field.Name), err)
		}
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(schema, columns, rows), nil
}

// Nulls returns an array of n nulls.
func Nulls(mem memory.Allocator, t arrow.DataType, n int) (arrow.ArrayData, error) {
	nulls := arrays.NullMaker{Allocator: mem}
	defer nulls.Release()
	return nulls.Make(t, n)
}

// Repeat returns n times one slot of data, or null if the slot is negative.
func Repeat(mem memory.Allocator, data arrow.ArrayData, slot int32, n int) (arrow.ArrayData, error) {
	buffer, indices := arrays.NewBuffer[int32](mem, n)
	defer buffer.Release()
	for i := range indices {
		indices[i] = slot
	}
	return arrays.Take(mem, data, indices)
}
