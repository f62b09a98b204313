package expr_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/render"
)

// functionInput returns three rows, some number of times over. They are a slice, so every array has an offset.
func functionInput(t *testing.T, times int) arrow.RecordBatch {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "s", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "n", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
		{Name: "ts", Type: &arrow.TimestampType{Unit: arrow.Millisecond}, Nullable: true},
		{Name: "l", Type: arrow.ListOf(arrow.PrimitiveTypes.Float64), Nullable: true},
	}, nil)
	rows := strings.Repeat(`, {"s": "Éa,b", "n": 2, "ts": "1969-12-31 23:59:59.5", "l": [1, null]}, {},
		{"s": "3/4/2021", "n": -1, "ts": "2024-02-29 13:00:00", "l": []}`, times)
	text := `[{"s": "x", "l": [2]}` + rows + "]"
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return batch.NewSlice(1, batch.NumRows())
}

func bindFunctionCall(text string, batch arrow.RecordBatch) (*expr.Bound, error) {
	parsed, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	return parsed.Bind(batch.Schema())
}

// callFunction returns the rows' values, with a bar between them.
func callFunction(t *testing.T, text string, batch arrow.RecordBatch) (string, error) {
	t.Helper()
	bound, err := bindFunctionCall(text, batch)
	if err != nil {
		return "", err
	}
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	data, err := bound.Evaluate(mem, batch, expr.Position{})
	if err != nil {
		return "", err
	}
	defer data.Release()
	result := array.MakeFromData(data)
	defer result.Release()
	texts := make([]string, result.Len())
	for row := range texts {
		texts[row] = "null"
		if text, json := render.Value(result, row); string(json) != "null" {
			texts[row] = text
		}
	}
	return strings.Join(texts, "|"), nil
}

func TestFunctionValues(t *testing.T) {
	batch := functionInput(t, 1)
	for text, want := range map[string]string{
		// The two days are 3 * 4096 apart, and so share an entry among the remembered ones.
		"year(DATE '1970-01-01' + (n + 1) * 4096)": "2003|null|1970",
		"lower(s)":                                  "éa,b|null|3/4/2021",
		"trim(upper(s), 'É1')":                      "A,B|null|3/4/202",
		"length(s) + len(l)":                        "6|null|8",
		"substr(s, n, 2)":                           "a,|null|1",
		"replace(s, '/', '--')":                     "Éa,b|null|3--4--2021",
		"split_part(s, ',', n)":                     "b|null|3/4/2021",
		"string_split(s, '/')":                      `["Éa,b"]|null|["3","4","2021"]`,
		"string_split('a,b', s)":                    `["a,b"]|["a,b"]|["a,b"]`,
		"regexp_matches(s, 'éA', 'i')":              "true|null|false",
		"regexp_matches('3/4/20210', s)":            "false|null|true",
		"regexp_extract(s, '/(.)', 1)":              "|null|4",
		"regexp_extract(s, '(.)/(x)?', ['a', 'b'])": `{"a":"","b":""}|null|{"a":"3","b":""}`,
		"substr(md5(s) || sha256(''), 33, 8)":       "e3b0c442|null|e3b0c442",
		"md5('')":                                   strings.Repeat("|d41d8cd98f00b204e9800998ecf8427e", 3)[1:],
		"year(ts) + month(ts) + day(ts) + hour(ts)": "2035|null|2068",
		"date_trunc('week', ts)":                    "1969-12-29T00:00:00|null|2024-02-26T00:00:00",
		"strftime(ts, '%-d %b %y')":                 "31 Dec 69|null|29 Feb 24",
		"try_strptime(s, ['%x', '%d/%m/%Y'])":       "null|null|2021-04-03T00:00:00",
		"epoch_ms(ts)":                              "-500|null|1709211600000",
		"epoch_ms(n)":                               "1970-01-01T00:00:00.002|null|1969-12-31T23:59:59.999",
		"to_timestamp(n)":                           "1970-01-01T00:00:02Z|null|1969-12-31T23:59:59Z",
		"list_contains(l, 1)":                       "true|null|false",
		"list_contains(l, 0)":                       "false|null|false",
		"list_contains([1, 2], n)":                  "true|null|false",
	} {
		if got, err := callFunction(t, text, batch); err != nil || got != want {
			t.Errorf("%s is %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestFunctionErrors(t *testing.T) {
	batch := functionInput(t, 1)
	for text, want := range map[string]string{
		"lower(n)":                   "CAST changes a type",
		"len(n)":                     "a string or a list",
		"year(s)":                    "a date or a timestamp",
		"date_trunc('era', ts)":      "the units are",
		"strftime(ts, s)":            "must be a constant",
		"strftime(ts, '%Q')":         "must be followed by",
		"strptime(ts, '%x')":         "give the column the type string",
		"strptime(s, '%x')":          "'Éa,b' is not a time in the layout '%x'",
		"regexp_matches(s, '(')":     "missing closing )",
		"regexp_extract(s, 'a', 10)": "from 0 to 9",
		"to_timestamp(n * 1e300)":    "overflows",
	} {
		if _, err := callFunction(t, text, batch); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestReplacePastOneArrayIsAnError(t *testing.T) {
	long := "'" + strings.Repeat("a", 50_000) + "'"
	_, err := callFunction(t, "replace(s || "+long+", 'a', "+long+")", functionInput(t, 1))
	if !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestFunctionsAllocateNothingForEachRow(t *testing.T) {
	batch := functionInput(t, 1000)
	for _, text := range []string{
		"upper(trim(substr(replace(s, 'a', 'bc'), n)))", "string_split(split_part(s, ',', n), '')", "sha256(md5(s))",
		"try_strptime(strftime(date_trunc('month', ts), '%c'), ['%x', '%c'])", "list_contains(l, year(ts))",
	} {
		bound, err := bindFunctionCall(text, batch)
		if err != nil {
			t.Fatal(err)
		}
		allocations := testing.AllocsPerRun(2, func() {
			if _, err := bound.Evaluate(memory.DefaultAllocator, batch, expr.Position{}); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 200 {
			t.Errorf("%s allocates %v times for %d rows", text, allocations, batch.NumRows())
		}
	}
}
