package expr

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/typespec"
)

// nestedBatch is a slice, so that every array has an offset. The entry "bad" of its dictionary is in no row.
func nestedBatch() arrow.RecordBatch {
	span := arrow.StructOf(field("name", arrow.BinaryTypes.LargeString), field("tags", arrow.ListOf(int32Type)))
	whole := batchOf(`[
		{"n": 0, "code": "bad", "spans": [{"name": "z"}], "attrs": [{"key": "k", "value": 9}], "user": {"id": 9}},
		{"n": 1, "code": "7", "spans": [{"name": "a", "tags": [1, 2]}, null], "attrs": [{"key": "k", "value": 1}],
			"user": {"id": 1}, "half": 1.5, "small": "1.25"},
		{"n": 2, "code": null, "spans": [], "attrs": [{"key": "j", "value": 2}, {"key": "k", "value": 3}]},
		{"n": 3, "code": "300", "spans": null, "attrs": null, "user": {"id": null}},
		{"n": 4, "code": "7", "spans": [{"name": "1"}], "attrs": [], "user": {"id": 4}}]`,
		field("n", int64Type), field("code", &arrow.DictionaryType{IndexType: int32Type, ValueType: stringType}),
		field("spans", arrow.LargeListOf(span)), field("attrs", arrow.MapOf(stringType, int64Type)),
		field("user", arrow.StructOf(field("id", int64Type))), field("half", arrow.FixedWidthTypes.Float16),
		field("small", &arrow.Decimal32Type{Precision: 4, Scale: 2}))
	return whole.NewSlice(1, 5)
}

var nestedCases = [][2]string{
	{"user.id + 1", `"2" null null "5"`},
	{"user['id']", `"1" null null "4"`},
	{"coalesce(user, NULL).id", `"1" null null "4"`},
	{"user::varchar", `"{'id': 1}" null "{'id': NULL}" "{'id': 4}"`},
	{"user::json || ''", `"{\"id\":1}" null "{\"id\":null}" "{\"id\":4}"`},
	{"spans.name", `"[a, NULL]" "[]" null "[1]"`},
	{"spans.tags[1][-1]", `"2" null null null`},
	{"spans[1].name", `"a" null null "1"`},
	{"TRY_CAST(spans.name AS int[])", `"[NULL, NULL]" "[]" null "[1]"`},
	{"attrs['k']", `"1" "3" null null`},
	{"attrs.j", `null "2" null null`},
	{"CASE WHEN n > 1 THEN attrs END::varchar", `null "{j=2, k=3}" null "{}"`},
	{"half * small", `"1.875" null null null`},
	{"code::int + 1", `"8" null "301" "8"`},
	{"coalesce(code, 'none') || '!'", `"7!" "none!" "300!" "7!"`},
	{"code IS NULL", `"false" "true" "false" "false"`},
	{"code = '7' IS TRUE", `"true" "false" "false" "true"`},
	{"code = '7' IS NOT FALSE", `"true" "true" "false" "true"`},
	{"code IS DISTINCT FROM '7'", `"false" "true" "true" "false"`},
	{"NULL IS NOT DISTINCT FROM code", `"false" "true" "false" "false"`},
	{"user.id IS DISTINCT FROM attrs['k']", `"false" "true" "false" "true"`},
	{"code IS DISTINCT FROM substr(code, 1, 1)", `"false" "false" "true" "false"`},
	{"user.id + 1 IS NOT DISTINCT FROM 5", `"false" "false" "false" "true"`},
	{"n != 3 AND code::tinyint > 0", `"true" null "false" "true"`},
	{"CASE WHEN n != 3 THEN code::tinyint END", `"7" null null "7"`},
	{"CASE n % 2 WHEN 0 THEN row_number() WHEN n THEN 0 END", `"0" "12" null "14"`},
	{"filename() || row_number()", `"a.csv11" "a.csv12" "a.csv13" "a.csv14"`},
	{"code BETWEEN '5' AND '8'", `"true" null "false" "true"`},
	{"nullif(nullif(code, '7'), '8')", `null null "300" null`},
	{"CASE code WHEN '7' THEN n ELSE 0 END", `"1" "0" "0" "4"`},
	{`('\x3' || code)::blob = code::blob`, `"true" null "true" "true"`},
	{"('\t' || code || '\r\n')::int", `"7" null "300" "7"`},
	{"[code || '\u2000']", `"[7` + "\u2000" + `]" "[NULL]" "[300` + "\u2000" + `]" "[7` + "\u2000" + `]"`},
	{"(DATE '0001-01-01' + (n - 2) * 366)::varchar", `"0001-01-01 (BC)" "0001-01-01" "0002-01-02" "0003-01-03"`},
	{"1 < nan", `"true" "true" "true" "true"`},
}

func TestNestedAndEncoded(t *testing.T) {
	batch := nestedBatch()
	for _, c := range nestedCases {
		if _, got, err := spelled(t, c[0], batch); got != c[1] {
			t.Errorf("%s: got %s (%v), want %s", c[0], got, err, c[1])
		}
		if _, got, err := spelled(t, c[0], batch.NewSlice(2, 2)); got != "" || err != nil {
			t.Errorf("%s: no rows gave %s (%v)", c[0], got, err)
		}
	}
}

func TestDeclaredTypesLast(t *testing.T) {
	batch := nestedBatch()
	for text, want := range map[string]arrow.DataType{
		"code": batch.Column(1).DataType(), "code::varchar": stringType, "user::json": typespec.JSON(),
		"n::float16": arrow.FixedWidthTypes.Float16,
	} {
		if got, _, err := spelled(t, text, batch); !arrow.TypeEqual(got, want) {
			t.Errorf("%s: got %v (%v), want %v", text, got, err, want)
		}
	}
}

func TestDictionaryIsComputedOncePerEntry(t *testing.T) {
	batch := batchOf("["+strings.Repeat(`{"c": "a"}, {"c": "b"}, `, 50)+"{}]",
		field("c", &arrow.DictionaryType{IndexType: int32Type, ValueType: stringType}))
	for _, text := range []string{"c || 'x'", "nullif(c, 'a')", "CASE c WHEN 'a' THEN 1 END", "c BETWEEN 'a' AND 'b'"} {
		b := newBinder(batch.Schema())
		value := must(b.bind(must(Parse(text)).root))
		computed := 0
		counted := apply(value.dataType, func(in *operands) (arrow.ArrayData, error) {
			computed += in.rows
			return retained(in.args[0]), nil
		}, value)
		result := must((&Bound{counted, b.columns}).Evaluate(memory.DefaultAllocator, batch, Position{}))
		if computed != 3 || result.Len() != 101 {
			t.Errorf("%s: computed %d values for %d rows, want 3 for 101", text, computed, result.Len())
		}
	}
}

func TestOffsetCountsInTheTestOfAColumn(t *testing.T) {
	batch := batchOf(`[{"at": "2024-03-01 08:00:00"}, {"at": "2024-03-01 10:00:00"}]`, field("at", timestampType))
	if _, got, err := spelled(t, "at = TIMESTAMPTZ '2024-03-01 10:00:00+02'", batch); got != `"true" "false"` {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, form := range [][2]string{
		{"(", ")"}, {"abs(", ")"}, {"- ", ""}, {"NOT ", ""}, {"", " + 1"}, {"", "::bigint"}, {"", " IS NULL"},
		{"CASE WHEN true THEN ", " END"},
	} {
		nest := func(depth int) string { return strings.Repeat(form[0], depth) + "n" + strings.Repeat(form[1], depth) }
		if _, _, err := spelled(t, nest(1000), nestedBatch()); err != nil {
			t.Errorf("%s, at the limit: %v", nest(1), err)
		}
		if _, err := Parse(nest(5000)); err == nil || !strings.Contains(err.Error(), "more than 1000 deep") {
			t.Errorf("%s, past the limit: %v", nest(1), err)
		}
	}
}

func TestErrorsNameRowAndValue(t *testing.T) {
	for _, c := range []struct {
		text, message string
		row           int64
	}{
		{"code::tinyint", "300 does not fit int8", 2},
		{"n * 4611686018427387904", "2 * 4611686018427387904 overflows int64", 1},
		{"CASE WHEN n > 2 THEN CASE WHEN n > 3 THEN (n * 100)::tinyint END END", "400 does not fit int8", 3},
		{"coalesce(user.id, 2147483647 + 1)", "2147483647 + 1 overflows int32", 1},
		{"spans.name::date[]", "'a' does not fit date", 0},
		{"CASE WHEN n > 1 THEN spans.name::date[] END", "'1' does not fit date", 3},
	} {
		_, _, err := spelled(t, c.text, nestedBatch())
		bad, ok := errors.AsType[*fault.RowError](err)
		if !ok || bad.Row != c.row || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %#v, want %q in row %d", c.text, err, c.message, c.row)
		}
	}
}

func TestErrorsPointAtTheCharacter(t *testing.T) {
	for _, c := range [][2]string{
		{"1 + §cod", "did you mean code?"},
		{"code = §NL", "single quotes, as in 'NL'"},
		{"code §+ code", "|| joins strings"},
		{"1 + §nothing(n)", "no function nothing"},
		{"§abs(n, n)", "takes 1 argument, not 2"},
		{"abs(§code)", "takes a number"},
		{"coalesce(n, §code)", "no type in common"},
		{"n + 1 > §'x'", "'x' does not fit int64"},
		{"n§::colour", "unknown type"},
		{"CASE WHEN §code THEN 1 END", "not a condition"},
		{"spans[§code]", "is an integer"},
		{"n > §DATE '2024-13-01'", "does not fit date"},
		{"code || §'caf\xe9'", "not valid UTF-8"},
		{"n +§", "expected a value"},
	} {
		_, _, err := spelled(t, strings.Replace(c[0], "§", "", 1), nestedBatch())
		located, ok := errors.AsType[*filter.Error](err)
		if !ok || located.Offset != strings.Index(c[0], "§") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[1])
		}
	}
}

// An operand that is used twice is computed once, or this would take for ever.
func TestDeepSharing(t *testing.T) {
	const depth = 200
	text := strings.Repeat("nullif(", depth) + "n" + strings.Repeat(", 2)", depth)
	if _, got, err := spelled(t, text, nestedBatch()); got != `"1" null "3" "4"` {
		t.Errorf("got %s (%v)", got, err)
	}
}

func FuzzEvaluate(f *testing.F) {
	flat, wants := readAnswers(must(os.ReadFile("testdata/operators.json")))
	for _, want := range wants {
		f.Add(want.Expr)
	}
	for _, c := range nestedCases {
		f.Add(c[0])
	}
	nested := nestedBatch()
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse(text)
		if err != nil {
			return
		}
		for _, batch := range []arrow.RecordBatch{flat, nested} {
			_, want, _ := spelled(t, text, batch)
			if _, got, err := spelled(t, e.String(), batch); got != want {
				t.Errorf("%s is %s, but %s is %s (%v)", text, want, e, got, err)
			}
		}
	})
}
