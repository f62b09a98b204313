package expr

import (
	"strings"
	"testing"

	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/testutil/varianttest"
)

var variantDocuments = []string{
	`{"a": 7}`, // sliced off
	`{"a": 1, "l": [1, "x", null], "o": {"k": true}, "odd key": 5, "value": 3, "metadata": {"id": 4}}`,
	`{"a": 2.50, "l": [], "o": {"k": 1}}`, `{"a": "12", "l": [{"k": 2}], "o": 3}`, `{"a": null, "l": "text"}`, `null`, ``,
}

var variantShreddings = []string{
	`null`, `"int64"`, `{"a": "int64", "l": ["int8"], "o": {"k": "bool"}}`,
	`{"a": "string", "l": [{"k": "int64"}], "o": null, "value": "int8", "metadata": {"id": "double"}}`,
}

func TestVariants(t *testing.T) {
	for text, want := range map[string]string{
		"v.a::json":              `"1" "2.50" "\"12\"" "null" null null`,
		"v::json IS NULL":        `"false" "false" "false" "false" "false" "true"`,
		"v.a::varchar":           `"1" "2.5" "12" null null null`,
		"v.a::int":               `"1" "3" "12" null null null`,
		"TRY_CAST(v.o AS int)":   `null null "3" null null null`,
		"v.o::varchar":           `"{\"k\":true}" "{\"k\":1}" "3" null null null`,
		"TRY_CAST(v.l AS int[])": `"[1, NULL, NULL]" "[]" "[NULL]" null null null`,
		"v.a IS NULL":            `"false" "false" "false" "true" "true" "true"`,
		"v IS NULL":              `"false" "false" "false" "false" "false" "true"`,
		"v.a > 1":                `"false" "true" null null null null`,
		"2 > v.a":                `"true" "false" null null null null`,
		"v.a < 'NaN'":            `"true" "true" "true" null null null`,
		"v.a != 'x'":             `null null "true" null null null`,
		"v.a IN (1, '12')":       `"true" null "true" null null null`,
		"v.a BETWEEN 2 AND 3e0":  `"false" "true" null null null null`,
		"v.a = id":               `"true" "false" null null null null`,
		"v.a = v.l[1]":           `"true" null null null null null`,
		"v.a LIKE '1%'":          `null null "true" null null null`,
		"NOT v.o.k":              `"false" null null null null null`,
		"upper(v.l[-2]) || v.a":  `"X1" null null null null null`,
		"v.l[1].k::int":          `null null "2" null null null`,
		"v.l[id]::json":          `"1" null null null null null`,
		"v.l[0] IS NULL":         `"true" "true" "true" "true" "true" "true"`,
		`(('{"k":' || id || '}')::variant).k::int`: `"1" "2" "3" "4" "5" "6"`,
		"coalesce(v.a, 0::variant)::json":          `"1" "2.50" "\"12\"" "0" "0" "0"`,
		"v.a::variant = 1":                         `"true" "false" null null null null`,
		"len(v.l)":                                 `"3" "0" "1" "4" null null`,
		"list_contains(v.l, 'x')":                  `"true" "false" "false" null null null`,
		"coalesce(v.a, v.l)::json":                 `"1" "2.50" "\"12\"" "\"text\"" null null`,
		"[v.o, v.a][1].k::json":                    `"true" "1" null null null null`,
		"CASE v.a WHEN 1 THEN 'one' END":           `"one" null null null null null`,
		"v['odd key']::int":                        `"5" null null null null null`,
		"v['value']::int + v.metadata.id::int":     `"7" null null null null null`,
		"v.metadata IS NULL":                       `"false" "false" "false" "false" "false" "true"`,
	} {
		for _, shredding := range variantShreddings {
			batch := varianttest.Batch(t, shredding, 0, variantDocuments...).NewSlice(1, 7)
			if _, got, err := spelled(t, text, batch); got != want {
				t.Errorf("%s, shredded as %s: got %s (%v), want %s", text, shredding, got, err, want)
			}
		}
	}
}

func TestVariantErrors(t *testing.T) {
	for text, want := range map[string]string{
		"v.o::int":         `the value '{"k":true}' does not fit int32`,
		"v.l[2]::date":     `the value 'x' does not fit date`,
		"v.a::date":        `the value 1 does not fit date`,
		"v.a + 1":          "there is no variant + int32; CAST changes a type",
		"coalesce(v.a, 0)": "variant and int32 have no type in common",
		"v[1.5]":           "the index of a Variant is an integer, or a key",
	} {
		for _, shredding := range variantShreddings {
			batch := varianttest.Batch(t, shredding, 0, variantDocuments[1:]...)
			if _, _, err := spelled(t, text, batch); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s, shredded as %s: got %v, want %s", text, shredding, err, want)
			}
		}
	}
}

func TestVariantResultsKeepTheirMark(t *testing.T) {
	schema := varianttest.Batch(t, variantShreddings[2], 0).Schema()
	for _, text := range []string{"v", "v.a", "coalesce(v.a, v.o)", "[v.a]"} {
		if field := must(must(Parse(text)).Bind(schema)).Field("x"); !variants.Within(field) {
			t.Errorf("%s gives %v", text, field)
		}
	}
}
