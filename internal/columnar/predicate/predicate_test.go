package predicate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testutil/arraytest"
)

func bind(t testing.TB, text string, schema *arrow.Schema) *Bound {
	t.Helper()
	e, err := filter.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	b, err := Bind(e, schema)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// matches spells the rows where a filter is true, such as "x..x".
func matches(t testing.TB, text string, batch arrow.RecordBatch) string {
	t.Helper()
	mask, err := bind(t, text, batch.Schema()).EvaluateBatch(Context{}, batch)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	rows := make([]byte, 8*len(mask))
	for i := range rows {
		rows[i] = '.'
		if bitmap.Get(mask, i) {
			rows[i] = 'x'
		}
	}
	if slices.Contains(rows[batch.NumRows():], 'x') {
		t.Errorf("%s: a bit is set past the last row", text)
	}
	return string(rows[:batch.NumRows()])
}

func TestMeaning(t *testing.T) {
	types := arrow.PrimitiveTypes
	for _, c := range []struct {
		kind    arrow.DataType
		values  string
		filters map[string]string // by what follows the column's name
	}{
		{types.Int8, `[-128, -3, 2, 3, 127, null]`, map[string]string{
			"> 2.5": "...xx.", "= 2.5": "......", "!= 2.5": "xxxxx.", "<= -2.5": "xx....", "= 0.3e1": "...x..",
			"< 1000": "xxxxx.", "= 383": "......", "> -1e999999999999999999": "xxxxx.", "> 1e-999999999": "..xxx.",
			"< NaN": "xxxxx.", "IN (2, NULL)": "..x...", "NOT IN (2, NULL)": "......", "!= NULL": "......",
			"NOT BETWEEN 2 AND NULL": "xx....", "BETWEEN 2 AND NULL": "......", "NOT BETWEEN 3 AND 2": "xxxxx.",
		}},
		{types.Uint64, `[0, "9007199254740993", "18446744073709551615"]`, map[string]string{
			"> -1": "xxx", "= 9007199254740992": "...", ">= 18446744073709551614.5": "..x", "= -0.0": "x..",
		}},
		{types.Float32, `["-Inf", -0.0, 0.1, 16777216, "Inf", "NaN"]`, map[string]string{
			"= 0": ".x....", "= 0.1": "..x...", "= 16777217": "...x..", "> 1e300": "....xx", "= 1e300": "......",
			"= 'nan'": ".....x", "> Infinity": ".....x", "<= -1e300": "x.....", "!= 0.1": "xx.xxx",
		}},
		{arrow.FixedWidthTypes.Float16, `[0, 1, 2048, 2050, 65504]`, map[string]string{
			"= 0.9999": ".x...", "= 2049": "..x..", "= 2049.1": "...x.", "= 65519": "....x", "= 65520": ".....",
			"= 2e-8": "x....", "= 4e-8": ".....",
		}},
		{&arrow.Decimal128Type{Precision: 38, Scale: 2}, `["-0.01", "0.10", "123456789012345678901234567890.01"]`,
			map[string]string{"= .1": ".x.", "> -0.001": ".xx", "> 123456789012345678901234567890.009": "..x", "< 1e50": "xxx"}},
		{arrow.FixedWidthTypes.Date32, `["1969-12-31", "2024-03-01"]`, map[string]string{
			"= '2024-3-1'": ".x", "< '1969-12-31 00:00:01'": "x.", "= '2024-03-01 10:00'": "..", "= DATE '1969-12-31'": "x.",
		}},
		{&arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "Asia/Tokyo"}, `[-1, 0, 3600000]`, map[string]string{
			">= '1970-01-01'": ".xx", "= '1970-01-01T03:00:00+02:00'": "..x", "< '1969-12-31 23:59:59.9991'": "x..",
		}},
		{arrow.FixedWidthTypes.Timestamp_ns, `[0]`, map[string]string{"< '9999-12-31'": "x", "< '0001-01-01'": "."}},
		{arrow.FixedWidthTypes.Time32s, `[0, 45000]`, map[string]string{"= '12:30'": ".x", "< TIME '00:00:00.5'": "x."}},
		{arrow.FixedWidthTypes.Duration_s, `[-5, 60]`, map[string]string{"> 59": ".x"}},
		{arrow.FixedWidthTypes.Boolean, `[true, false, null]`, map[string]string{
			"": "x..", "< TRUE": ".x.", "OR NULL": "x..", "AND NULL OR NOT c0": ".x.", "IS NULL OR TRUE": "xxx",
		}},
		{arrow.BinaryTypes.String, `["", "é", "a%c", "abc", "a\\c", "ababc", null]`, map[string]string{
			"LIKE '_'": ".x.....", "LIKE '%'": "xxxxxx.", "LIKE 'a_c'": "..xxx..", `LIKE 'a\c'`: "....x..",
			"LIKE 'a!%_' ESCAPE '!'": "..x....", "NOT LIKE 'a%b_'": "xxx.x..", "LIKE '%b%b%'": ".....x.",
			"LIKE 'abc%c'": ".......", "> 'z'": ".x.....", "NOT LIKE NULL": ".......", "= X'c3a9'": ".x.....",
		}},
		{extensions.NewUUIDType(), `["00000000-0000-0000-0000-000000000001", "f0000000-0000-0000-0000-000000000000"]`,
			map[string]string{"= 'F0000000-0000-0000-0000-000000000000'": ".x", "< X'01'": "x."}},
		{arrow.Null, `[null]`, map[string]string{"IS NULL": "x", "!= 'a'": ".", "NOT IN (1)": "."}},
		{arrow.DenseUnionOf([]arrow.Field{{Name: "n", Type: types.Int8, Nullable: true}}, []int8{5}), `[[5, 1], [5, null]]`,
			map[string]string{"IS NULL": ".x"}},
	} {
		batch := arraytest.Batch(arraytest.Parse(t, c.kind, c.values))
		for test, want := range c.filters {
			if got := matches(t, "c0 "+test, batch); got != want {
				t.Errorf("%s %s over %s: got %s, want %s", c.kind, test, c.values, got, want)
			}
		}
	}
}

func TestLayouts(t *testing.T) {
	whole := arraytest.Layouts(t)
	want := map[string]string{
		"c20.n > 1": "...x..x.x.", "c20.n IS NULL": ".xx.xx.x.x", "c20.tags IS NOT NULL": "x...x.x...",
	}
	for i, column := range whole.Columns() {
		nulls := ""
		for _, value := range arraytest.Values(column) {
			nulls += map[bool]string{true: "x", false: "."}[value == arraytest.Null]
		}
		want[fmt.Sprintf("c%d IS NULL", i)] = nulls
		if isBytes(storageOf(column.DataType())) {
			want[fmt.Sprintf("c%d = 'a' OR c%[1]d LIKE '%%long'", i)] = "x....x.x.x"
		}
	}
	for text, rows := range want {
		for from := range len(rows) + 1 {
			if got := matches(t, text, whole.NewSlice(int64(from), whole.NumRows())); got != rows[from:] {
				t.Errorf("%s from row %d: got %s, want %s", text, from, got, rows[from:])
			}
		}
	}
}

func TestNullStructHidesItsFields(t *testing.T) {
	field := arraytest.Parse(t, arrow.PrimitiveTypes.Int8, `[1, 1]`)
	nulls := arraytest.Parse(t, arrow.PrimitiveTypes.Int8, `[0, null]`).Data().Buffers()[0]
	parent, err := array.NewStructArrayWithNulls([]arrow.Array{field}, []string{"n"}, nulls, 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got := matches(t, "c0.n = 1", arraytest.Batch(parent)); got != "x." {
		t.Errorf("got %s", got)
	}
}

func TestBindErrors(t *testing.T) {
	number := arrow.PrimitiveTypes.Int64
	text := arrow.BinaryTypes.String
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "age", Type: number}, {Name: "country", Type: text}, {Name: "day", Type: arrow.FixedWidthTypes.Date32},
		{Name: "actor", Type: arrow.StructOf(arrow.Field{Name: "login", Type: text})},
		{Name: "tags", Type: arrow.ListOf(text)},
		{Name: "geo.lat", Type: number}, {Name: "twin", Type: number}, {Name: "twin", Type: text},
	}, nil)
	for marked, want := range map[string]string{ // § is where the error must point
		"age > 1 OR §contry = 'NL'":     "no column contry; did you mean country?",
		"§actor.logn IS NULL":           "did you mean actor.login?",
		"§geo.lat > 1":                  `double quotes: "geo.lat"`,
		"§tags.item = 'a'":              "there is no tags.item",
		"§twin = 1":                     "more than one column",
		"age IN (1, §'2')":              "age is of type int64, so it takes a number without quotes, not '2'",
		"FALSE AND country > §5":        "not 5; to compare numbers, write country::double",
		"country = §DATE '2024-03-01'":  "takes a string",
		"day = §'2024-02-30'":           "takes a date",
		"day = §'05/06/2024'":           "takes a date",
		"day = §20240301":               "takes a date",
		"§age":                          "not a condition on its own",
		"§age LIKE '1%'":                "LIKE is for strings",
		"country LIKE §5":               "LIKE takes a string",
		"country LIKE 'a' ESCAPE §'ab'": "one character",
		"country LIKE §'a!' ESCAPE '!'": "ends with its escape",
		"§actor = 'x'":                  "only IS NULL",
	} {
		e, err := filter.Parse(strings.Replace(marked, "§", "", 1))
		if err != nil {
			t.Fatal(err)
		}
		_, err = Bind(e, schema)
		fault, ok := errors.AsType[*filter.Error](err)
		if !ok || fault.Offset != strings.Index(marked, "§") || !strings.Contains(fault.Message, want) {
			t.Errorf("%s: got %v, want %q", marked, err, want)
		}
	}
	deep := filter.IsNull("age")
	for range 1001 {
		deep = filter.Not(deep)
	}
	if _, err := Bind(deep, schema); err == nil {
		t.Error("a filter that is too deep was bound")
	}
}

func TestColumns(t *testing.T) {
	batch := arraytest.Layouts(t)
	b := bind(t, "c20.n > 1 AND c10 = 'a' OR c20.n < 0", batch.Schema())
	if got, want := fmt.Sprint(b.Columns()), "[{[c20 n] [20 0] int32 false []} {[c10] [10] utf8 false []}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	data := func(i int) arrow.ArrayData { return batch.Column(i).Data() }
	if mask, err := b.Evaluate(10, []arrow.ArrayData{data(2), data(9)}); err != nil || mask[0] != 0 || mask[1] != 2 {
		t.Errorf("got %08b, %v", mask, err)
	}
	for _, columns := range [][]arrow.ArrayData{{data(2)}, {data(0), data(9)}, {data(2), nil}} {
		if _, err := b.Evaluate(10, columns); err == nil {
			t.Errorf("%v were taken for the filter's columns", columns)
		}
	}
	if _, err := b.Evaluate(11, []arrow.ArrayData{data(2), data(9)}); err == nil {
		t.Error("short columns were taken")
	}
}

func FuzzBind(f *testing.F) {
	f.Add("c0 > 2.5 AND NOT c7 LIKE 'a_%' OR c20.n IN (1, NULL)")
	f.Add("c4 BETWEEN '1970-01-01' AND '2024-03-01 12:00Z' OR c6 < -1e40 OR c3 = NaN OR c17")
	f.Add("100*100000000")
	batch := arraytest.Layouts(f)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := filter.Parse(text)
		if err != nil {
			return
		}
		b, err := Bind(e, batch.Schema())
		if err != nil {
			return
		}
		_, err = b.EvaluateBatch(Context{}, batch)
		if _, isBadValue := errors.AsType[*fault.RowError](err); isBadValue {
			return // such as an overflow
		}
		if strings.Contains(matches(t, text, batch), "x") && !b.MayMatch(func(int) Bounds { return Bounds{} }) {
			t.Error("matching rows were refuted")
		}
	})
}
