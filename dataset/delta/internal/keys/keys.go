// Package keys finds the rows of a table that have the keys of new rows, however many there are of either.
//
// Every batch that it is given holds the key's columns and no others, in the table's own types, which are all flat.
// A Cover says where such rows can be, so that files are skipped, and a Join finds them.
package keys

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// CheckNotNull returns a fault.RowError for the first row whose key has a null.
func CheckNotNull(batch arrow.RecordBatch) error {
	first := int(batch.NumRows())
	for _, column := range batch.Columns() {
		if column.NullN() == 0 {
			continue
		}
		for row := range first {
			if column.IsNull(row) {
				first = row
				break
			}
		}
	}
	if first == int(batch.NumRows()) {
		return nil
	}
	return fault.AtRow(first, "the key %s has a null, so it names no row; %w replaces rows by a condition instead",
		Describe(batch, first), setting.ReplaceWhere)
}

// Describe shows the key of a row, as in id = 7.
func Describe(batch arrow.RecordBatch, row int) string {
	shown := make([]int, batch.NumCols())
	for i := range shown {
		shown[i] = i
	}
	return sink.DescribeRow(batch, shown, row)
}

// appendKey appends bytes that are the same for two rows exactly if their keys are equal.
func appendKey(dst []byte, columns []arrow.ArrayData, row int) []byte {
	for _, data := range columns {
		switch id := data.DataType().ID(); {
		case id == arrow.FLOAT32 && !arrays.IsNull(data, row):
			dst = appendFloat(dst, float64(arrays.Values[float32](data, 1)[row]))
		case id == arrow.FLOAT64 && !arrays.IsNull(data, row):
			dst = appendFloat(dst, arrays.Values[float64](data, 1)[row])
		default:
			dst = arrays.AppendKey(dst, data, row)
		}
	}
	return dst
}

// appendFloat follows filters, where the two zeros are equal and so are all NaNs.
func appendFloat(dst []byte, f float64) []byte {
	const notNull = 1 // the key of a null is a zero byte
	switch {
	case f == 0:
		f = 0
	case math.IsNaN(f):
		f = math.NaN()
	}
	return binary.LittleEndian.AppendUint64(append(dst, notNull), math.Float64bits(f))
}
