package typespec

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func TestBadSchemaFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a: int64\n\nb int64":                       "line 3: expected a colon",
		"# note\na: integr":                         `line 2: unknown type "integr"`,
		"a: bool\na: bool":                          "listed twice",
		"a: list<int8":                              `expected ">"`,
		"a: decimal(5,6)":                           "from 0 to 5",
		"a: map<int8, int8>":                        "keys",
		"a: timestamp[us, tz=Mars]":                 "time zone",
		"a: varchar(20)":                            "takes nothing in brackets",
		"a: float[0]":                               "from 1 to",
		"a: int8" + strings.Repeat("[]", MaxDepth):  "nest",
		"a: int8 dmy":                               `unexpected "dmy"`,
		"a: " + strings.Repeat("list<", MaxDepth+1): "nest",
	} {
		if _, err := ParseFile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestSpellingsOfSQLAndPyarrow(t *testing.T) {
	for text, want := range map[string]string{
		"text[]":                          "list<string>",
		"FLOAT[1536]":                     "fixed_size_list<float32, 1536>",
		"real[3][]":                       "list<fixed_size_list<float32, 3>>",
		"numeric(5,2)[]":                  "list<decimal(5,2)>",
		"timestamp[]":                     "list<timestamp[us]>",
		"timestamp[ms][]":                 "list<timestamp[ms]>",
		"list<bytea[]>[]":                 "list<list<list<binary>>>",
		"fixed_size_binary[4]":            "fixed_size_binary[4]",
		"fixed_size_list<item: float>[3]": "fixed_size_list<float32, 3>",
		"jsonb":                           "json",
	} {
		spec, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if usual, err := Parse(want); err != nil || !arrow.TypeEqual(spec.Type, usual.Type) {
			t.Errorf("%s: got %s, want %s (%v)", text, spec.Type, want, err)
		}
	}
}
