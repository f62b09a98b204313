package convert

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform"
)

// planVariantForm gives Variants the form that the destination has asked for.
func planVariantForm(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	if j.variantForm == nil {
		return nil, nil
	}
	wanted := j.variantForm(schema)
	if wanted == nil {
		return nil, nil
	}
	plan := conform.Caster{Allocator: j.res.Allocator}.Plan(wanted, schema)
	cast := oneToOne(wanted, func(batch arrow.RecordBatch, _ *cursor) (arrow.RecordBatch, error) {
		return plan.Apply(batch)
	})
	return j.inSlices(plan.Growth(schema), cast), nil
}
