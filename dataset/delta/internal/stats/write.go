package stats

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/pqcore"
)

// prefixLength is how many characters of a string a bound keeps, as in Spark.
const prefixLength = 32

// A tree is a JSON object.
type tree map[string]any

// parent returns the object that holds a leaf, and makes it if need be.
func (t tree) parent(path []string) tree {
	for _, name := range path[:len(path)-1] {
		if t[name] == nil {
			t[name] = tree{}
		}
		t = t[name].(tree)
	}
	return t
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a failure leaves the file without statistics
	return strings.TrimSpace(text.String())
}

// Format returns the statistics of a file's first leaves that are in no list or map, and of those at the required
// paths. A column that holds NaN has no bounds, since engines disagree on where NaN sorts. A Variant counts as one
// leaf, and has only its nulls.
func Format(
	rows int64, leaves []arrowbridge.ColumnStatistics, schema *arrow.Schema, indexed int, required ...[]string,
) string {
	least := tree{}
	most := tree{}
	nulls := tree{}
	for _, c := range leaves {
		if c.Column.MaxRep > 0 {
			continue
		}
		path, field := fieldAt(schema, c.Column.Path())
		isVariant := variants.Is(field)
		if isVariant && !slices.Equal(c.Column.Path()[len(path):], []string{"metadata"}) {
			continue // Only the metadata is null just where the Variant is.
		}
		if indexed <= 0 && !isAmong(path, required) {
			continue
		}
		indexed--
		name := path[len(path)-1]
		if c.Nulls >= 0 {
			nulls.parent(path)[name] = c.Nulls
		}
		// A struct gets an object even if no field has bounds. deltalake misreads one that is missing; see Portable.
		lows := least.parent(path)
		highs := most.parent(path)
		t := field.Type
		mayHoldNaN := arrow.IsFloating(t.ID()) && c.NaNs != 0
		if c.Min == nil || c.Max == nil || mayHoldNaN || isVariant {
			continue
		}
		low := formatBound(c.Min, c.Column.Type, t, false)
		high := formatBound(c.Max, c.Column.Type, t, true)
		if low != nil && high != nil {
			lows[name] = low
			highs[name] = high
		}
	}
	return encode(struct {
		NumRecords int64 `json:"numRecords"`
		MinValues  tree  `json:"minValues"`
		MaxValues  tree  `json:"maxValues"`
		NullCount  tree  `json:"nullCount"`
	}{rows, least, most, nulls})
}

func isAmong(path []string, paths [][]string) bool {
	isSame := func(other []string) bool { return slices.EqualFunc(other, path, strings.EqualFold) }
	return slices.ContainsFunc(paths, isSame)
}

// fieldAt returns the path and the field of a leaf, or of the Variant that it is a part of.
func fieldAt(schema *arrow.Schema, leaf []string) ([]string, arrow.Field) {
	field := schema.Field(schema.FieldIndices(leaf[0])[0])
	depth := 1
	for ; depth < len(leaf) && !variants.Is(field); depth++ {
		field, _ = field.Type.(*arrow.StructType).FieldByName(leaf[depth])
	}
	return leaf[:depth], field
}

// formatBound returns nil for a value that JSON or other readers cannot take.
func formatBound(physical []byte, stored pqcore.Type, t arrow.DataType, upper bool) any {
	switch t := t.(type) {
	case *arrow.StringType:
		return formatString(string(physical), upper)
	case *arrow.BinaryType:
		return nil
	case *arrow.TimestampType:
		return formatTimestamp(time.UnixMicro(int64(binary.LittleEndian.Uint64(physical))).UTC(), t, upper)
	case *arrow.Decimal128Type: // Arrow wants 16 bytes, little-endian
		physical = slices.Clone(physical)
		if stored == pqcore.FixedLenByteArray {
			slices.Reverse(physical)
		}
		sign := byte(int8(physical[len(physical)-1]) >> 7)
		for len(physical) < arrow.Decimal128SizeBytes {
			physical = append(physical, sign)
		}
	}
	return jsonValue(array.MakeFromData(single(t, physical)), 0)
}

// lastYear is the last that every reader parses.
const lastYear = 9999

// formatTimestamp rounds outward to milliseconds, as readers expect. The last millisecond of lastYear, which is a
// common stand-in for "never", cannot be rounded up and keeps its microseconds.
func formatTimestamp(moment time.Time, t *arrow.TimestampType, upper bool) any {
	layout := "2006-01-02T15:04:05.000"
	if upper {
		raised := moment.Add(time.Millisecond - time.Microsecond)
		if raised.Year() <= lastYear {
			moment = raised
		} else {
			layout += "000"
		}
	}
	if t.TimeZone != "" {
		layout += "Z"
	}
	return formatTime(moment, layout)
}

func formatTime(moment time.Time, layout string) any {
	moment = moment.UTC()
	if moment.Year() < 1 || moment.Year() > lastYear {
		return nil
	}
	return moment.Format(layout)
}

// formatString cuts a bound to whole characters. An upper one that is cut has its last character raised.
func formatString(text string, upper bool) any {
	var prefix []rune
	rest := text
	for len(prefix) < prefixLength {
		r, size := utf8.DecodeRuneInString(rest)
		if r == utf8.RuneError && size <= 1 {
			break
		}
		prefix = append(prefix, r)
		rest = rest[size:]
	}
	if !upper || rest == "" {
		return string(prefix)
	}
	for i, r := range slices.Backward(prefix) {
		if utf8.ValidRune(r + 1) {
			return string(append(prefix[:i], r+1))
		}
	}
	return nil
}

// FromColumns returns the JSON for a row of a checkpoint's stats_parsed, or "".
func FromColumns(parsed arrow.Array, row int) string {
	if value := jsonValue(parsed, row); value != nil {
		return encode(value)
	}
	return ""
}

func jsonValue(a arrow.Array, i int) any {
	if a.IsNull(i) {
		return nil
	}
	switch a := a.(type) {
	case *array.Struct:
		if variants.IsStorage(a.DataType()) { // Its bounds are left out, since JSON has them in another form.
			return nil
		}
		object := tree{}
		for j, field := range a.DataType().(*arrow.StructType).Fields() {
			if value := jsonValue(a.Field(j), i); value != nil {
				object[field.Name] = value
			}
		}
		return object
	case *array.String:
		return a.Value(i)
	case *array.Boolean:
		return a.Value(i)
	case *array.Date32:
		return formatTime(a.Value(i).ToTime(), time.DateOnly)
	case *array.Timestamp: // INT96 does not say whether it has a zone
		return formatTime(a.Value(i).ToTime(a.DataType().(*arrow.TimestampType).Unit), time.RFC3339Nano)
	case *array.Float32: // in full, so that it stays a bound for a reader that takes it for a double
		return formatFloat(float64(a.Value(i)))
	case *array.Float64:
		return formatFloat(a.Value(i))
	}
	if id := a.DataType().ID(); arrow.IsInteger(id) || arrow.IsDecimal(id) {
		return json.Number(*hive.Format(a.Data(), i))
	}
	return nil
}

func formatFloat(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return json.Number(text)
}
