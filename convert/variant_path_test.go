package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/testutil/varianttest"
)

// pathsAsCSV returns the columns x and y of the rows that pass a filter, without the header.
func pathsAsCSV(t *testing.T, inputs []string, opts convert.Options, condition string) (string, convert.Report) {
	t.Helper()
	opts.Filter = where(t, condition)
	opts.Columns = []string{"x", "y"}
	opts.Reshape.Set = []string{"x=v.a::varchar", "y=v.metadata.id"}
	output := filepath.Join(t.TempDir(), "out.csv")
	report, err := convert.ToText(t.Context(), inputs, output, convert.ExportOptions{Options: opts})
	noError(t, err)
	text, err := os.ReadFile(output)
	noError(t, err)
	return strings.TrimPrefix(string(text), "x,y\n"), report
}

func TestVariantPathsInEveryKindOfInput(t *testing.T) {
	documents := []string{`{"a": 1}`, `{"a": 2, "metadata": {"id": [7]}}`, `{"a": "x"}`, `"text"`}
	const condition, want = "v.a > 1 OR v['a'] = 'x'", "2,[7]\nx,\n"
	var files []string
	for _, shredding := range []string{"null", `{"a": "int64"}`, `{"a": "string", "metadata": {"id": ["int8"]}}`} {
		stream := inputFile(t, "in.arrows", arrowStream(t, varianttest.Batch(t, shredding, 0, documents...)))
		file := toParquet(t, stream, convert.Options{})
		files = append(files, file...)
		for _, inputs := range [][]string{stream, file} {
			if got, _ := pathsAsCSV(t, inputs, convert.Options{}, condition); got != want {
				t.Errorf("%s, shredded as %s: got %q, want %q", inputs, shredding, got, want)
			}
		}
	}
	if got, _ := pathsAsCSV(t, files, convert.Options{}, condition); got != strings.Repeat(want, len(files)) {
		t.Errorf("the files together give %q", got)
	}

	lines := inputFile(t, "in.jsonl", []byte(`{"v": `+strings.Join(documents, "}\n{\"v\": ")+"}\n"))
	var asJSON, asVariant convert.Options
	asJSON.Reshape.Types = map[string]string{"v": "json"}
	asVariant.Reshape.Types = map[string]string{"v": "variant"}
	for _, inputs := range [][]string{lines, toParquet(t, lines, asJSON)} {
		if got, _ := pathsAsCSV(t, inputs, asVariant, condition); got != want {
			t.Errorf("built from %s: got %q, want %q", inputs, got, want)
		}
	}
}

func TestSetReadsOnlyTheLeavesOfItsPaths(t *testing.T) {
	var documents []string
	for row := range 2000 {
		noise := uint64(row) * 0x9e3779b97f4a7c15
		documents = append(documents, fmt.Sprintf(`{"a": %d, "metadata": 1, "rest": "%x"}`, row%10, noise))
	}
	batch := varianttest.Batch(t, `{"a": "int8", "metadata": null}`, 0, documents...)
	file := toParquet(t, inputFile(t, "in.arrows", arrowStream(t, batch)), convert.Options{})
	got, report := pathsAsCSV(t, file, convert.Options{}, "")
	if stats := report.Parquet; !strings.HasPrefix(got, "0,\n1,\n") || stats.BytesRead > stats.Bytes/4 {
		t.Errorf("read %d of %d bytes for %.10q", stats.BytesRead, stats.Bytes, got)
	}
}

func TestStoredPartsOfFilesWithDifferentShreddings(t *testing.T) {
	var files []string
	for _, shredding := range []string{`{"z": "int64"}`, `{"a": "int64"}`} {
		batch := varianttest.Batch(t, shredding, 0, `{"a": 1, "z": 3}`, `{"a": 2}`)
		files = append(files, toParquet(t, inputFile(t, "in.arrows", arrowStream(t, batch)), convert.Options{})...)
	}
	opts := convert.Options{Columns: []string{"v.typed_value.a.typed_value", "v.typed_value.z.typed_value"}}
	opts.Filter = where(t, "v.typed_value.a.typed_value = 2 OR v.typed_value.z.typed_value = 3")
	opts.Reshape.Flatten = true
	output := filepath.Join(t.TempDir(), "out.csv")
	_, err := convert.ToText(t.Context(), files, output, convert.ExportOptions{Options: opts})
	noError(t, err)
	text, err := os.ReadFile(output)
	noError(t, err)
	if want := "v_typed_value_a_typed_value,v_typed_value_z_typed_value\n,3\n2,\n"; string(text) != want {
		t.Errorf("got %q, want %q", text, want)
	}
}
