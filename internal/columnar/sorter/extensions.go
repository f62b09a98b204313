package sorter

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// withExtensions gives a block that was spilled the types that it had, since an extension that is not registered comes
// back as its storage. It takes over the reference to block.
func withExtensions(block arrow.RecordBatch, schema *arrow.Schema) arrow.RecordBatch {
	isSame := true
	for i, column := range block.Columns() {
		isSame = isSame && arrow.TypeEqual(column.DataType(), schema.Field(i).Type)
	}
	if isSame {
		return block
	}
	defer block.Release()
	columns := make([]arrow.Array, block.NumCols())
	for i, column := range block.Columns() {
		data := arrays.Relabel(column.Data(), schema.Field(i).Type)
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(schema, columns, block.NumRows())
}
