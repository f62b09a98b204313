package stats

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/variants"
)

// Portable returns the statistics from Format as other engines may be given them: unchanged, or with counts alone.
//
// If a file has any bounds, deltalake takes a missing one for the guarantee "column >= null", and then finds no row
// for any test of that column. So if one column has values but no bounds, none may have them.
func Portable(text string, schema *arrow.Schema) string {
	f := Parse(text)
	nulls := f.nulls.Map()
	least := f.least.Map()
	for _, field := range schema.Fields() {
		count, isIndexed := nulls[field.Name]
		if !isIndexed || least[field.Name].Exists() || count.Raw == f.rows.Raw {
			continue
		}
		if field.Type.ID() == arrow.BINARY || variants.Is(field) { // deltalake assumes nothing of bytes
			continue
		}
		return fmt.Sprintf(`{"numRecords":%s,"nullCount":%s}`, f.rows.Raw, f.nulls.Raw)
	}
	return text
}
