package convert

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
)

// planSet adds or replaces the columns of Reshape.Set. Each expression sees those before it.
func planSet(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	return planEach(j.parsedReshape.sets, schema, func(set assignment, schema *arrow.Schema) (*transform, error) {
		bound, err := set.value.Bind(schema)
		if err != nil {
			return nil, set.named(j.adviseTypes(err, schema, set.value.Paths()))
		}
		extended, index, err := conform.WithColumn(schema, bound.Field(set.name))
		if err != nil {
			return nil, set.named(err)
		}
		compute := oneToOne(extended, func(batch arrow.RecordBatch, at *cursor) (arrow.RecordBatch, error) {
			column, err := bound.Evaluate(j.res.Allocator, batch, at.Position)
			if err != nil {
				return nil, set.named(err)
			}
			defer column.Release()
			return conform.PutColumn(batch, extended, index, column)
		})
		var reads []int
		for _, column := range bound.Columns() {
			reads = append(reads, column.Indices[0])
		}
		// The text of the expression stands for its constants, which may be repeated in every row.
		perRow := int64(len(set.value.String())) + arrays.NullWeight(bound.Type())
		return j.inSlices(conform.GrowthOfColumn(extended, reads, perRow), compute), nil
	})
}
