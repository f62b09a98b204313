package convert

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// planExplode gives a row for each element of the lists in Reshape.Explode, one list after the other.
func planExplode(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	limit := conform.BatchLimit{Rows: j.BatchRows, Weight: resources.ExplodedBatch(j.computing.Memory)}
	return planEach(j.Reshape.Explode, schema, func(column string, schema *arrow.Schema) (*transform, error) {
		explosion, err := conform.Explode(schema, column)
		if err != nil && j.parsedReshape.makes(column) {
			return nil, fmt.Errorf("%w runs before %w, so a column from there needs a second command: %w",
				setting.Explode, setting.Set, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", setting.Explode, j.adviseTypes(err, schema, []string{column}))
		}
		each := func(batch arrow.RecordBatch, _ *cursor, emit emitFunc) error {
			return explosion.Apply(j.res.Allocator, batch, limit, emit)
		}
		return &transform{schema: explosion.Schema(), each: each}, nil
	})
}
