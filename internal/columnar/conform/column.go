package conform

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// WithColumn returns a schema with a computed column, and that column's index. It takes the place of the one with its
// name, whose metadata it does not inherit, or else comes last.
func WithColumn(schema *arrow.Schema, column arrow.Field) (*arrow.Schema, int, error) {
	name := column.Name
	fields := schema.Fields()
	index := len(fields)
	switch namesakes := schema.FieldIndices(name); len(namesakes) {
	case 0:
		fields = append(fields, arrow.Field{})
	case 1:
		index = namesakes[0]
	default:
		return nil, 0, fmt.Errorf("more than one column is named %s", colpath.Format(name))
	}
	column.Nullable = true
	fields[index] = variants.Marked(column)
	return schemameta.Changed(arrow.NewSchema(fields, new(schema.Metadata())), name), index, nil
}

// PutColumn returns a batch with the schema and the index that WithColumn gave. The caller releases it.
func PutColumn(
	batch arrow.RecordBatch, schema *arrow.Schema, index int, column arrow.ArrayData,
) (arrow.RecordBatch, error) {
	return Assemble(schema, batch.NumRows(), func(i int, _ arrow.DataType) (arrow.ArrayData, error) {
		data := column
		if i != index {
			data = batch.Column(i).Data()
		}
		data.Retain()
		return data, nil
	})
}
