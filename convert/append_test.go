package convert_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
)

func appendText(t *testing.T, folder, name, text string) error {
	_, err := convert.ToParquet(t.Context(), inputFile(t, name, []byte(text)), folder,
		convert.ParquetOptions{Mode: dataset.Append})
	return err
}

// Text that is read on its own would give every one of these columns another type.
func TestAppendedTextGetsTheDatasetsTypes(t *testing.T) {
	for _, c := range []struct{ schema, name, text string }{
		{"s: string\nS: double\nk: string\nsmall: decimal(5,2)\nat: timestamp[ms]\nlarge: large_string\n" +
			"coded: dictionary<int8, string>\nid: uuid\ndoc: json\nclock: time32[ms]", "a.csv",
			"s,S,k,small,at,large,coded,id,doc,clock\n12,1,7,1.5,2024-03-01,1.10,5,123e4567-e89b-12d3-a456-426614174000,1,\n"},
		{"k: string\nvector: fixed_size_list<float32, 2>\ntags: large_list<large_string>\nby: map<string, double>\n" +
			"point: struct<x: double, y: int8>\ndoc: json", "a.jsonl",
			`{"k": 7, "vector": [1, 2], "tags": [], "by": {"a": 1}, "point": {"y": 1, "x": 2}, "doc": 1}`},
	} {
		folder := t.TempDir()
		opts := convert.ParquetOptions{Layout: dataset.Layout{PartitionBy: []string{"k"}}}
		opts.Text.Schema = c.schema
		_, err := convert.ToParquet(t.Context(), inputFile(t, c.name, []byte(c.text)), folder, opts)
		noError(t, err)
		noError(t, appendText(t, folder, c.name, c.text))
		files, err := filepath.Glob(filepath.Join(folder, "k=7", "*.parquet"))
		noError(t, err)
		if a, b := schemaAndRows(t, files[:1]), schemaAndRows(t, files[1:]); !slices.Equal(a, b) {
			t.Errorf("the files differ:\n%v\n%v", a, b)
		}
	}
}

func TestAppendedTextThatDoesNotFitIsRefusedWithItsLine(t *testing.T) {
	folder := t.TempDir()
	noError(t, appendText(t, folder, "a.csv", "n\n1\n"))
	err := appendText(t, folder, "b.csv", "n\n2\n2.5\n")
	if err == nil || !strings.Contains(err.Error(), "line 3") || len(rowsOf(t, []string{folder}, convert.Options{})) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestAppendingKeepsTheSpellingOfAKeyWhoseTypeIsOnlyGuessed(t *testing.T) {
	folder := t.TempDir()
	noError(t, appendText(t, filepath.Join(folder, "k=1")+"/", "a.csv", "n\n1\n"))
	noError(t, appendText(t, folder, "b.csv", "n,k\n2,007\n"))
	if rows := rowsOf(t, []string{folder}, convert.Options{}); !slices.Equal(rows, []string{`2|"007"|`, `1|"1"|`}) {
		t.Errorf("got %v", rows)
	}
}
