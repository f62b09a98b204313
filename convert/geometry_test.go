package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/pqcore"
)

// geometriesOf returns the type and the united statistics of a file's last column.
func geometriesOf(t *testing.T, path string) (pqcore.Logical, *geometry.Extent) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		t.Fatal(err)
	}
	f, err := pqcore.Open(file, info.Size(), pqcore.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	last := len(f.Schema.Columns) - 1
	total := geometry.NewExtent()
	for group := range f.RowGroups {
		chunk, err := f.Chunk(group, last)
		if err != nil {
			t.Fatal(err)
		}
		if chunk.Statistics.Geo != nil {
			total.Merge((*geometry.Extent)(chunk.Statistics.Geo))
		}
	}
	return f.Schema.Columns[last].Logical, total
}

func TestGeometriesSurviveASortThatSpills(t *testing.T) {
	const rows = 150_000
	text := []byte("id,g\n")
	for i := range rows {
		text = fmt.Appendf(text, "%d,POINT (%d 1)\n", rows-i, i)
	}
	in := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(in, text, 0o600); err != nil {
		t.Fatal(err)
	}
	var opts convert.ParquetOptions
	opts.Memory = 16 << 20
	opts.Reshape.Types = map[string]string{"g": "geometry"}
	opts.ZOrder = []string{"id", "g"}
	if _, err := convert.ToParquet(t.Context(), []string{in}, in+".parquet", opts); err != nil {
		t.Fatal(err)
	}
	if _, got := geometriesOf(t, in+".parquet"); got.Min[geometry.X] != 0 || got.Max[geometry.X] != rows-1 {
		t.Errorf("the statistics are %v", got)
	}
}

func TestPublicGeometriesKeepTheirCRSAndStatistics(t *testing.T) {
	for _, path := range arraytest.Corpus(t, "geospatial/*.parquet") {
		out := filepath.Join(t.TempDir(), "out.parquet")
		if _, err := convert.ToParquet(t.Context(), []string{path}, out, convert.ParquetOptions{}); err != nil {
			t.Fatal(err)
		}
		wantType, want := geometriesOf(t, path)
		gotType, got := geometriesOf(t, out)
		switch {
		case gotType != wantType:
			t.Errorf("%s: the type is %#v, want %#v", path, gotType, wantType)
		case gotType.Kind == pqcore.Geography:
			if len(got.Types) == 0 || got.HasBox() == got.HasEdges() {
				t.Errorf("%s: %v must have types, and a box only around points", path, got)
			}
		case !want.HasBox() || fmt.Sprint(got) != fmt.Sprint(want):
			t.Errorf("%s: the statistics are %v, want %v", path, got, want)
		}
	}
}
