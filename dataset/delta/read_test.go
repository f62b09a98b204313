package delta_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/testutil/storagetest"
	"github.com/chevron/chevron/pqcore"
)

// matching evaluates a filter on each row, with no skipping.
func matching(t testing.TB, batch arrow.RecordBatch, where string) []string {
	t.Helper()
	bound, err := predicate.Bind(parse(t, where), batch.Schema())
	check(t, err)
	mask, err := bound.EvaluateBatch(predicate.Context{}, batch)
	check(t, err)
	kept, err := arrays.FilterBatch(memory.DefaultAllocator, batch, mask)
	check(t, err)
	return sorted(kept)
}

func TestThePublicTables(t *testing.T) {
	counts := map[string]int{
		"checkpoint-v2-table": 44, "delta-0.8.0-null-partition": 2, "delta-0.8.0-special-partition": 2,
		"delta-1.2.1-only-struct-stats": 12, "simple_table": 3, "simple_table_with_checkpoint": 11,
		"table-with-dv-small": 8, "table_failed_last_checkpoint_update": 20, "table_with_column_mapping": 5,
		"table_with_deletion_logs": 98, "table_with_edge_timestamps": 2,
	}
	root := filepath.Dir(arraytest.Corpus(t, "delta/simple_table")[0])
	for name, want := range counts {
		if got := len(rows(t, open(t, filepath.Join(root, name)), "")); got != want {
			t.Errorf("%s has %d rows, want %d", name, got, want)
		}
	}
	_, err := delta.Open(t.Context(), filepath.Join(root, "simple_table_features"), delta.OpenOptions{})
	wantError(t, err, "reader version 5", "blahabl")
	for _, c := range []struct {
		table, where string
		files, rows  int
	}{
		{"delta-1.2.1-only-struct-stats", "integer = 3", 1, 1},
		{"table_with_column_mapping", `"Super Name" >= 'Timothy'`, 1, 1},
		{"table_with_column_mapping", `"Company Very Short" = 'BMS'`, 1, 4},
		{"table_with_edge_timestamps", "BIG_DATE >= '9999-12-31'", 1, 1},
		{"table-with-dv-small", "value < 2", 1, 1},
	} {
		table := open(t, filepath.Join(root, c.table))
		same(t, c.where, []int{countFiles(t, table, c.where), len(rows(t, table, c.where))}, []int{c.files, c.rows})
	}
}

func TestSkippingLosesNoRow(t *testing.T) {
	all := everyType(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, partitionBy := range [][]string{nil, {"flag", "f64", "small", "day", "at", "local", "i64"}} {
		folder := t.TempDir()
		for _, span := range [][2]int64{{0, 1}, {1, 2}, {2, 3}, {3, 4}} {
			load(t, folder, appending(partitionBy...), all.NewSlice(span[0], span[1]))
		}
		apart := open(t, folder)
		_, err := apart.Optimize(t.Context(), delta.OptimizeOptions{})
		check(t, err)
		pick := func() string { return everyFilter[random.IntN(len(everyFilter))] }
		for i, table := range []*delta.Table{apart, open(t, folder)} {
			for _, test := range everyFilter {
				for _, where := range []string{test, "NOT (" + test + ")",
					fmt.Sprintf("%s OR NOT (%s AND %s)", test, pick(), pick())} {
					same(t, where, rows(t, table, where), matching(t, all, where))
				}
				if nested := test == "person IS NULL" ||
					test == "list IS NULL"; i == 0 && !nested && countFiles(t, table, test) == 4 {
					t.Errorf("%s skips no file", test)
				}
			}
		}
	}
}

func TestSkippedFilesAreNotOpened(t *testing.T) {
	folder := t.TempDir()
	spy := new(storagetest.Spy)
	for i := range int64(5) {
		load(t, folder, appending("key"), numbers(10*i, 10))
	}
	table, err := delta.Open(t.Context(), folder, delta.OpenOptions{Storage: spy})
	check(t, err)
	before := len(spy.Names("open"))
	got := batches(t, table, arrowbridge.ReadOptions{Filter: parse(t, "key = 1 AND id BETWEEN 20 AND 23")})
	same(t, "rows", sorted(got...), sorted(numbers(21, 1), numbers(23, 1)))
	if opened := spy.Names("open")[before:]; len(opened) != 1 {
		t.Errorf("opened %q, want one file", opened)
	}
}

func TestTimeTravel(t *testing.T) {
	folder := t.TempDir()
	start := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	for v := range int64(23) {
		load(t, folder, appending(), numbers(v, 1))
		check(t, os.Chtimes(logFile(folder, v, ".json"), start, start.Add(time.Duration(v)*time.Hour)))
	}
	for v := range int64(23) {
		same(t, "ids", ids(t, open(t, folder, v)), upTo(v+1))
	}
	check(t, os.Chtimes(logFile(folder, 6, ".json"), start, start)) // a clock that was set back
	versionAt := func(d time.Duration) (int64, error) {
		table, err := delta.Open(t.Context(), folder, delta.OpenOptions{AsOf: start.Add(d)})
		if err != nil {
			return -1, err
		}
		return table.Version(), nil
	}
	for d, want := range map[time.Duration]int64{-1: -1, 0: 0, time.Hour - 1: 0, 5 * time.Hour: 5, 6 * time.Hour: 6,
		99 * time.Hour: 22} {
		if got, err := versionAt(d); got != want {
			t.Errorf("after %v: version %d (%v), want %d", d, got, err, want)
		}
	}
	history, err := open(t, folder).History(t.Context(), 2)
	check(t, err)
	if len(history) != 2 || history[1].Version != 21 || !history[1].Time.Equal(start.Add(21*time.Hour)) ||
		history[1].FilesAdded != 1 {
		t.Errorf("the history is %+v", history)
	}
	for v := range int64(8) {
		check(t, os.Remove(logFile(folder, v, ".json")))
	}
	_, err = delta.Open(t.Context(), folder, delta.OpenOptions{Version: new(int64(9))})
	wantError(t, err, "its earliest is 10")
	_, err = delta.Open(t.Context(), folder, delta.OpenOptions{Version: new(int64(23))})
	wantError(t, err, "its latest is 22")
	_, err = versionAt(9 * time.Hour)
	wantError(t, err, "2024-03-01T10:00:00.000Z")
}

func TestTimesInsideCommitsCount(t *testing.T) {
	folder := t.TempDir()
	stamp := func(ms int) string { return fmt.Sprintf(`{"commitInfo":{"inCommitTimestamp":%d}}`, ms) }
	commitText(t, folder, 0, stamp(1000), protocol(1, 7, `,"writerFeatures":["inCommitTimestamp"]`),
		metadata(field("id", `"long"`, ""), `"delta.enableInCommitTimestamps":"true"`))
	commitText(t, folder, 1, stamp(2000))
	commitText(t, folder, 2, stamp(3000))
	table, err := delta.Open(t.Context(), folder, delta.OpenOptions{AsOf: time.UnixMilli(2999)})
	check(t, err)
	same(t, "version", []int64{table.Version()}, []int64{1})
}

func TestDamagedLogs(t *testing.T) {
	whole := t.TempDir()
	for v := range int64(23) {
		load(t, whole, appending(), numbers(v, 1))
	}
	overwrite := func(name, content string) error { return os.WriteFile(name, []byte(content), 0o666) }
	hint := func(folder string) string { return filepath.Join(folder, "_delta_log", "_last_checkpoint") }
	for name, c := range map[string]struct {
		damage  func(folder string) error
		problem string // or "" if all rows are still there
	}{
		"no hint":         {func(f string) error { return os.Remove(hint(f)) }, ""},
		"hint too far":    {func(f string) error { return overwrite(hint(f), `{"version":90}`) }, ""},
		"hint to nothing": {func(f string) error { return overwrite(hint(f), `{"version":21}`) }, ""},
		"checkpoint":      {func(f string) error { return overwrite(logFile(f, 20, ".checkpoint.parquet"), "PAR1") }, ""},
		"missing part": {func(f string) error {
			return os.Link(logFile(f, 10, ".checkpoint.parquet"), logFile(f, 22, ".checkpoint.0000000001.0000000002.parquet"))
		}, ""},
		"gap":          {func(f string) error { return os.Remove(logFile(f, 21, ".json")) }, "gap"},
		"empty commit": {func(f string) error { return overwrite(logFile(f, 22, ".json"), "") }, "empty"},
		"cut commit":   {func(f string) error { return os.Truncate(logFile(f, 22, ".json"), 400) }, "line 2"},
	} {
		folder := copyTable(t, whole)
		check(t, c.damage(folder))
		table, err := delta.Open(t.Context(), folder, delta.OpenOptions{})
		if c.problem == "" {
			check(t, err)
			same(t, name, ids(t, table), upTo(23))
		} else if !errors.Is(err, pqcore.ErrCorrupt) || !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMultiPartCheckpoints(t *testing.T) {
	folder := t.TempDir()
	for v := range int64(11) {
		load(t, folder, appending("key"), numbers(v, 1))
	}
	for i, rows := range []arrowbridge.RowRange{{From: 0, To: 1}, {From: 1, To: 6}, {From: 6, To: 13}} {
		r, err := arrowbridge.Open(t.Context(), logFile(folder, 10, ".checkpoint.parquet"),
			arrowbridge.ReadOptions{Rows: []arrowbridge.RowRange{rows}})
		check(t, err)
		r.Next()
		writeParquet(t, logFile(folder, 10, fmt.Sprintf(".checkpoint.%010d.%010d.parquet", i+1, 3)), r.RecordBatch())
		r.Release()
	}
	check(t, errors.Join(os.Remove(logFile(folder, 10, ".checkpoint.parquet")), os.Remove(logFile(folder, 0, ".json"))))
	same(t, "ids", ids(t, open(t, folder)), upTo(11))
}

func parquetOf(t testing.TB, batch arrow.RecordBatch) []byte {
	var file bytes.Buffer
	w, err := arrowbridge.NewWriter(t.Context(), &file, batch.Schema(),
		arrowbridge.WriteOptions{RowGroupRows: 8, PageRows: 2})
	check(t, err)
	check(t, errors.Join(w.Write(batch), w.Close()))
	return file.Bytes()
}

func writeParquet(t testing.TB, name string, batch arrow.RecordBatch) (size int) {
	file := parquetOf(t, batch)
	check(t, os.WriteFile(name, file, 0o666))
	return len(file)
}

func TestStringLayouts(t *testing.T) {
	folder := t.TempDir()
	load(t, folder, appending(), everyType(t))
	load(t, folder, appending(), numbersOnly(t))
	for layout, want := range map[arrowbridge.StringLayout]arrow.Type{
		arrowbridge.StringsLarge: arrow.LARGE_STRING, arrowbridge.StringsView: arrow.STRING_VIEW,
		arrowbridge.StringsDictionary: arrow.DICTIONARY,
	} {
		got := batches(t, open(t, folder), arrowbridge.ReadOptions{Strings: layout, Filter: parse(t, "s IS NULL OR s > ''")})
		same(t, "rows", sorted(got...), rows(t, open(t, folder), ""))
		same(t, "type", []arrow.Type{got[0].Column(10).DataType().ID()}, []arrow.Type{want})
	}
}

func numbersOnly(t testing.TB) arrow.RecordBatch { return batchOf(t, "id", int64s, `[4]`) }
