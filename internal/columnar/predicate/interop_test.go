//go:build interop

package predicate_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/testutil/arraytest"
)

var seed = flag.String("seed", "1", "of the random table and filters")

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func peers[T any](t *testing.T, input any, args ...string) (result T) {
	t.Helper()
	cmd := exec.Command(cmp.Or(os.Getenv("CHEVRON_PYTHON"), "python3"), append([]string{"testdata/peers.py"}, args...)...)
	cmd.Stdin = bytes.NewReader(must(json.Marshal(input))(t))
	cmd.Stderr = os.Stderr
	if err := json.Unmarshal(must(cmd.Output())(t), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func read(t *testing.T, path string, opts arrowbridge.ReadOptions) (batches []arrow.RecordBatch, _ arrowbridge.Stats) {
	t.Helper()
	r := must(arrowbridge.Open(t.Context(), path, opts))(t)
	defer r.Release()
	for batch, err := range r.All() {
		must(batch, err)(t).Retain()
		batches = append(batches, batch)
	}
	return batches, r.Stats()
}

func write(t *testing.T, path string, batches []arrow.RecordBatch, opts arrowbridge.WriteOptions) {
	t.Helper()
	var file bytes.Buffer
	w := must(arrowbridge.NewWriter(t.Context(), &file, batches[0].Schema(), opts))(t)
	for _, batch := range batches {
		must(0, w.Write(batch))(t)
	}
	must(0, w.Close())(t)
	must(0, os.WriteFile(path, file.Bytes(), 0o600))(t)
}

type query struct {
	Where string
	IDs   []int64
}

func TestRandomFiltersAgreeWithDuckDB(t *testing.T) {
	dir := t.TempDir()
	queries := peers[[]query](t, nil, "make", dir, *seed)
	table, _ := read(t, filepath.Join(dir, "pyarrow.parquet"), arrowbridge.ReadOptions{})
	opts := arrowbridge.WriteOptions{RowGroupRows: 1100, PageRows: 70}
	write(t, filepath.Join(dir, "ours.parquet"), table, opts)
	for _, field := range table[0].Schema().Fields() {
		if field.Name != "flag" {
			opts.BloomColumns = append(opts.BloomColumns, field.Name)
		}
	}
	opts.PageSize = 300
	opts.PageVersion = 2
	opts.DictionarySize = 200
	write(t, filepath.Join(dir, "ours-bloom.parquet"), table, opts)

	var total arrowbridge.Stats
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.parquet")))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { total.Add(checkQueries(t, path, queries)) })
	}
	t.Logf("%+v", total)
	if min(total.Statistics.Rows, total.BloomFilter.Rows, total.Dictionary.Rows, total.PageIndex.Rows) == 0 {
		t.Error("a tier skipped nothing")
	}

	// DuckDB skips by our statistics and Bloom filters, but takes a float's bounds to cover NaN.
	var texts []string
	queries = slices.DeleteFunc(queries, func(q query) bool {
		return strings.Contains(q.Where, "f32") || strings.Contains(q.Where, "f64")
	})
	for _, q := range queries {
		texts = append(texts, q.Where)
	}
	for i, ids := range peers[[][]int64](t, texts, "query", filepath.Join(dir, "ours-bloom.parquet")) {
		if !slices.Equal(ids, queries[i].IDs) {
			t.Errorf("%s: DuckDB finds %d rows in our file, want %d", texts[i], len(ids), len(queries[i].IDs))
		}
	}
}

func checkQueries(t *testing.T, path string, queries []query) (total arrowbridge.Stats) {
	whole, _ := read(t, path, arrowbridge.ReadOptions{})
	shown := arrowbridge.ReadOptions{Columns: []string{"id", "items", "word", "s.f64"}}
	unfiltered, _ := read(t, path, shown)
	rows := arraytest.Rows(unfiltered...)
	for i, q := range queries {
		if filepath.Base(path) == "polars.parquet" && strings.Contains(q.Where, "key") {
			continue // it stores a UUID as plain bytes
		}
		e := must(filter.Parse(strings.ReplaceAll(q.Where, "::FLOAT", "")))(t)
		bound := must(predicate.Bind(e, whole[0].Schema()))(t)
		var ids []int64
		for _, batch := range whole {
			mask := must(bound.EvaluateBatch(predicate.Context{}, batch))(t)
			for row, id := range batch.Column(0).(*array.Int64).Int64Values() {
				if bitmap.Get(mask, row) {
					ids = append(ids, id)
				}
			}
		}
		if !slices.Equal(ids, q.IDs) {
			t.Errorf("%s: %d rows without skipping, want %d", e, len(ids), len(q.IDs))
		}

		shown.Filter = e
		shown.Strings = arrowbridge.StringLayout(i % 5)
		shown.BatchRows = []int{0, 97, 1000}[i%3]
		batches, stats := read(t, path, shown)
		total.Add(stats)
		if got := arraytest.Rows(batches...); !slices.EqualFunc(got, q.IDs, func(row string, id int64) bool {
			return row == rows[id]
		}) {
			t.Errorf("%s: %d rows with skipping are not the %d wanted (%+v)", e, len(got), len(q.IDs), stats)
		}
	}
	return total
}

func TestDuckDBSkipsByOurBloomFilters(t *testing.T) {
	// Three row groups whose bounds all cover the values that are probed for.
	batch := arraytest.Batch(
		arraytest.Parse(t, arrow.PrimitiveTypes.Int64, `[0, 1, 9, 0, 2, 9, 0, 3, 9]`),
		arraytest.Parse(t, arrow.PrimitiveTypes.Int16, `[0, 1, 9, 0, 2, 9, 0, 3, 9]`),
		arraytest.Parse(t, arrow.PrimitiveTypes.Float64, `[0, 1, 9, 0, 2, 9, 0, 3, 9]`),
		arraytest.Parse(t, arrow.BinaryTypes.String, `["0", "1", "9", "0", "2", "9", "0", "3", "9"]`))
	path := filepath.Join(t.TempDir(), "bloom.parquet")
	columns := []string{"c0", "c1", "c2", "c3"}
	write(t, path, []arrow.RecordBatch{batch}, arrowbridge.WriteOptions{RowGroupRows: 3, BloomColumns: columns})
	for _, column := range columns {
		skipped := peers[[][]int](t, nil, "bloom", path, column, "'2'", "'5'", "'9'")
		if got, want := fmt.Sprint(skipped), "[[0 2] [0 1 2] []]"; got != want {
			t.Errorf("%s: DuckDB rules out row groups %s, want %s", column, got, want)
		}
	}
}
