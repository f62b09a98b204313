package variants_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/variant"
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dump spells the keys of a valid value and the bytes of its primitives, which show their types too.
func dump(m *variant.Metadata, v variant.Value) string {
	switch {
	case v == nil:
		return "SQL null"
	case v.Kind() == variant.String:
		return fmt.Sprintf("%q", v.Bytes())
	case v.Kind() != variant.Object && v.Kind() != variant.Array:
		return fmt.Sprintf("%x", []byte(v))
	}
	text := fmt.Sprint(v.Kind(), "(")
	items := v.Items()
	for i := range items.Len() {
		if v.Kind() == variant.Object {
			key, _, _ := items.Key(m, i)
			text += string(key) + ":"
		}
		item, _ := items.Value(i)
		text += dump(m, item) + " "
	}
	return text + ")"
}

func TestPublicFilesGiveTheirExpectedBytes(t *testing.T) {
	list := arraytest.Corpus(t, "shredded_variant/cases.json")[0]
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(list), name))
		noError(t, err)
		return data
	}
	var cases []struct {
		File  string   `json:"parquet_file"`
		Row   string   `json:"variant_file"`
		Rows  []string `json:"variant_files"`
		Notes string
	}
	noError(t, json.Unmarshal(read("cases.json"), &cases))
	checked := 0
	for _, c := range cases {
		if c.Row != "" {
			c.Rows = []string{c.Row}
		}
		if c.Rows == nil {
			continue
		}
		var want []string
		for _, name := range c.Rows {
			if name == "" {
				want = append(want, dump(nil, nil))
				continue
			}
			data := read(name)
			m, err := variant.ParseMetadata(data)
			noError(t, err)
			want = append(want, dump(&m, data[len(m.Bytes()):]))
		}
		got, err := dumpFile(t, read(c.File))
		if err != nil && c.Notes != "" { // The file is invalid, and a reader may refuse it.
			continue
		}
		if got != strings.Join(want, "\n") || err != nil {
			t.Errorf("%s: got\n%s, %v\nwant\n%s", c.File, got, err, strings.Join(want, "\n"))
		}
		checked++
	}
	t.Log(checked, "files")
	if checked == 0 {
		t.Error("no file was checked")
	}
}

func dumpFile(t *testing.T, file []byte) (string, error) {
	opts := arrowbridge.ReadOptions{Columns: []string{"var"}}
	r, err := arrowbridge.NewReader(t.Context(), bytes.NewReader(file), int64(len(file)), opts)
	noError(t, err)
	defer r.Release()
	var rows []string
	for r.Next() {
		rebuilt, err := variants.Rebuild(arraytest.Checked(t), r.RecordBatch().Column(0).Data(), nil)
		if err != nil {
			return "", err
		}
		collect := func(m *variant.Metadata, v variant.Value) { rows = append(rows, dump(m, v)) }
		noError(t, variants.Each(rebuilt, nil, collect))
		rebuilt.Release()
	}
	return strings.Join(rows, "\n"), r.Err()
}

func optional(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func groupOf(typed arrow.DataType, others ...arrow.Field) *arrow.StructType {
	return arrow.StructOf(append(others, optional("value", arrow.BinaryTypes.Binary), optional("typed_value", typed))...)
}

// lax has optional groups, as DuckDB writes them.
var lax = groupOf(arrow.StructOf(
	optional("b", groupOf(arrow.PrimitiveTypes.Int64)),
	optional("a", groupOf(arrow.ListOf(groupOf(arrow.BinaryTypes.String)))),
), arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary})

func printAll(t testing.TB, data arrow.ArrayData) (texts []string, _ error) {
	printed, err := variants.Print(arraytest.Checked(t), data, nil, render.AppendVariant)
	if err != nil {
		return nil, err
	}
	defer printed.Release()
	a := array.MakeFromData(printed)
	defer a.Release()
	for i := range a.Len() {
		texts = append(texts, string(render.SpellText(a)(nil, i)))
	}
	return texts, nil
}

func TestOptionalGroupsAndMissingKeys(t *testing.T) {
	// The metadata is empty, and so lacks the shredded keys.
	rows := arraytest.Parse(t, lax, `[
		{"metadata": "AQAA", "value": "BA=="},
		{"metadata": "AQAA", "typed_value": {"b": {"typed_value": 1}, "a": {"typed_value": [{"typed_value": "x"}, null]}}},
		null,
		{"metadata": "AQAA", "typed_value": {"b": null, "a": {"value": "AA=="}}},
		{"metadata": "AQAA"}]`)
	sliced := array.NewSliceData(rows.Data(), 1, 5)
	from := variants.Unshredded(arrow.Field{})
	from.Type = lax
	required, err := conform.Caster{Allocator: memory.DefaultAllocator}.
		CastField(sliced, from, variants.WithRequiredGroups(from))
	noError(t, err)
	for _, group := range required.Children()[2].Children() {
		if group.NullN() != 0 {
			t.Errorf("a required group has %d nulls", group.NullN())
		}
	}
	for _, data := range []arrow.ArrayData{sliced, required} {
		const want = `{"a":["x",null],"b":1}||{"a":null}|null`
		if got, err := printAll(t, data); strings.Join(got, "|") != want {
			t.Errorf("got %q, %v, want %s", got, err, want)
		}
	}
}

func TestRowsBelowANullAreNotRead(t *testing.T) {
	rows := arraytest.Parse(t, lax, `[{"metadata": ""}]`).Data()
	if _, err := variants.Rebuild(arraytest.Checked(t), rows, nil); err == nil {
		t.Error("empty metadata passed")
	}
	rebuilt, err := variants.Rebuild(arraytest.Checked(t), rows, func(int) bool { return true })
	noError(t, err)
	defer rebuilt.Release()
	if rebuilt.NullN() != 1 {
		t.Error("the hidden row is not null")
	}
}

func FuzzRebuild(f *testing.F) {
	f.Add([]byte("\x01\x01\x00\x01c"), []byte("\x02\x01\x00\x00\x01\x04"), []byte("\x0c\x01"), []byte("\x05x"), "y")
	f.Fuzz(func(t *testing.T, metadata, rest, field, element []byte, text string) {
		type group = map[string]any
		row, err := json.Marshal([]group{{"metadata": metadata, "value": rest, "typed_value": group{
			"b": group{"value": field}, "a": group{"typed_value": []group{{"value": element}, {"typed_value": text}}},
		}}})
		noError(t, err)
		texts, err := printAll(t, arraytest.Parse(t, lax, string(row)).Data())
		if err == nil && !json.Valid([]byte(texts[0])) {
			t.Errorf("printed %s", texts[0])
		}
	})
}
