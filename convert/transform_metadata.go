package convert

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/origin"
)

// planMetadata makes the schema's metadata true of the rows that the other transforms leave.
func planMetadata(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	settled := schema
	if !j.want.filter.IsZero() || j.want.limit != nil {
		settled = schemameta.Thinned(settled)
	}
	settled = schemameta.WithGeoParquet(schemameta.Fit(settled))
	if settled == schema {
		return nil, nil
	}
	next := func(in array.RecordReader) (arrow.RecordBatch, error) {
		if !in.Next() {
			return nil, in.Err()
		}
		batch := in.RecordBatch()
		return origin.Of(batch).Attach(array.NewRecordBatch(settled, batch.Columns(), batch.NumRows())), nil
	}
	return &transform{schema: settled, next: next}, nil
}
