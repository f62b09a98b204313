package dataset_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/testutil/storagetest"
)

// evolved writes files whose columns differ in every way that is allowed, and returns the table that they make.
func evolved(t *testing.T) (folder string, table arrow.RecordBatch) {
	folder = t.TempDir()
	before := arrow.StructOf(field("x", int32s))
	after := arrow.StructOf(field("y", texts), field("x", int64s))
	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: texts}
	writeFile(t, folder, "k=1/d=2024-01-01/a.parquet", batchOf(t,
		"id", int32s, `[1,2]`, "f", float32s, `[0.1,null]`, "s", before, `[{"x":1},null]`, "t", dictionary, `["a","b"]`))
	writeFile(t, folder, "k=1/d=2024-01-02/a.parquet", batchOf(t,
		"f", float64s, `[0.1,2]`, "id", int64s, `[3,4]`, "s", after, `[{"x":2,"y":"p"},{}]`, "t", texts, `["a",null]`))
	writeFile(t, folder, "k=20/d=2024-01-01/a.parquet",
		batchOf(t, "id", int64s, `[5]`, "l", arrow.ListOf(before), `[[{"x":7}]]`))
	writeFile(t, folder, "k=__HIVE_DEFAULT_PARTITION__/d=2024-01-02/a.parquet", batchOf(t,
		"id", arrow.PrimitiveTypes.Uint8, `[6]`, "l", arrow.ListOf(after), `[[null,{"y":"q"}]]`, "f", int32s, `[2]`))
	both := arrow.StructOf(field("x", int64s), field("y", texts))
	return folder, batchOf(t,
		"id", int64s, `[1,2,3,4,5,6]`, "f", float64s, `[0.10000000149011612,null,0.1,2,null,2]`,
		"s", both, `[{"x":1},null,{"x":2,"y":"p"},{},null,null]`, "t", texts, `["a","b","a",null,null,null]`,
		"l", arrow.ListOf(both), `[null,null,null,null,[{"x":7}],[null,{"y":"q"}]]`, "k", int64s, `[1,1,1,1,20,null]`,
		"d", arrow.FixedWidthTypes.Date32, `["2024-01-01","2024-01-01","2024-01-02","2024-01-02","2024-01-01","2024-01-02"]`)
}

func TestColumnsAreMatchedAndWidened(t *testing.T) {
	folder, table := evolved(t)
	equal(t, "rows", read(t, folder, dataset.ReadOptions{}).rows, arraytest.Rows(table))
	for _, columns := range [][]string{{"d", "id"}, {"s.y"}, {"l.y", "k"}, {"k"}} {
		projection, err := arrays.Project(table.Schema(), columns)
		noError(t, err)
		want := projection.Apply(table.NumRows(), func(i int) arrow.ArrayData { return table.Column(i).Data() })
		equal(t, fmt.Sprint(columns), read(t, folder, where(t, "", columns...)).rows, arraytest.Rows(want))
	}
}

func TestFiltersKeepWhatTheyWouldOfOneFile(t *testing.T) {
	folder, table := evolved(t)
	// Every folder has a column's file in it, as a filter that skips a folder does not see its columns.
	for _, partition := range []string{"k=1/d=2024-01-01", "k=1/d=2024-01-02", "k=20/d=2024-01-01",
		"k=__HIVE_DEFAULT_PARTITION__/d=2024-01-02"} {
		projection, err := arrays.Project(table.Schema(), []string{"id", "f", "s", "t", "l"})
		noError(t, err)
		own := projection.Apply(table.NumRows(), func(i int) arrow.ArrayData { return table.Column(i).Data() })
		writeFile(t, folder, partition+"/0.parquet", own.NewSlice(0, 0))
	}
	tests := []string{"id > 2", "id IN (1, 6, 5000000000)", "f = 0.1", "f > 0.1", "f IS NULL", "s.x = 2", "s.y IS NULL",
		"s IS NULL", "t LIKE 'a%'", "l IS NULL", "k = 1", "k > 3", "k IS NULL", "k IN (20, NULL)", "d < '2024-01-02'", "NULL"}
	random := rand.New(rand.NewPCG(1, 2))
	var condition func(depth int) string
	condition = func(depth int) string {
		if depth == 0 {
			return tests[random.IntN(len(tests))]
		}
		return fmt.Sprintf([]string{"(%s AND %s)", "(%s OR %s)", "NOT (%s AND %s)", "NOT (%s OR %s)"}[random.IntN(4)],
			condition(random.IntN(depth)), condition(random.IntN(depth)))
	}
	for i := range 300 {
		opts := where(t, condition(i%4), "id")
		bound, err := predicate.Bind(opts.Filter, table.Schema())
		noError(t, err)
		mask, err := bound.EvaluateBatch(predicate.Context{}, table)
		noError(t, err)
		want, err := arrays.FilterBatch(memory.DefaultAllocator, arraytest.Batch(table.Column(0)), mask)
		noError(t, err)
		equal(t, opts.Filter.String(), read(t, folder, opts).rows, arraytest.Rows(want))
	}
}

func TestAClashNamesBothFiles(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, folder, "a.parquet", batchOf(t, "id", int32s, `[1]`, "v", int32s, `[1]`))
	writeFile(t, folder, "b.parquet", batchOf(t, "id", int32s, `[2]`, "v", int64s, `[1]`))
	writeFile(t, folder, "c.parquet", batchOf(t, "id", int32s, `[3]`, "v", texts, `["1"]`))
	_, err := tryRead(t, folder, dataset.ReadOptions{})
	wantError(t, err, "a.parquet and", "c.parquet", "v is int32 in one and utf8 in the other")
	if got := read(t, folder, where(t, "", "id")); len(got.rows) != 3 {
		t.Errorf("without the column, got %v", got.rows)
	}
}

func TestAColumnOfAFileIsNotHiddenByTheFoldersOfOthers(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, partitionBy("k"), sample(0, 2, 2))
	writeFile(t, folder, "today.parquet", sample(2, 1, 2))
	_, err := tryRead(t, folder, dataset.ReadOptions{})
	wantError(t, err, "today.parquet has the column k")
	if rows := read(t, folder, where(t, "", "id")).rows; len(rows) != 3 {
		t.Errorf("without the column, got %v", rows)
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	folder := t.TempDir()
	for i, name := range []string{"_k=007/a.parquet", "_k=1/000000_0", "_k=1/deep/b.parquet"} {
		writeFile(t, folder, name, batchOf(t, "id", int32s, fmt.Sprint([]int{i})))
	}
	for _, name := range []string{"_SUCCESS", ".a.parquet.crc", "_k=1/c.parquet._COPYING_", "_k=1/_x.parquet",
		"notes.md"} {
		noError(t, os.WriteFile(filepath.Join(folder, name), []byte("not Parquet"), 0o666))
	}
	for name, want := range map[string]arrow.RecordBatch{
		".":                batchOf(t, "id", int32s, `[0,1,2]`, "_k", texts, `["007","1","1"]`),
		"**/*.parquet":     batchOf(t, "id", int32s, `[0,2]`, "_k", texts, `["007","1"]`),
		"_k=?":             batchOf(t, "id", int32s, `[1,2]`, "_k", int64s, `[1,1]`),
		"_k=1":             batchOf(t, "id", int32s, `[1,2]`),
		"_k=007/a.parquet": batchOf(t, "id", int32s, `[0]`),
	} {
		equal(t, name, read(t, filepath.Join(folder, name), dataset.ReadOptions{}).rows, arraytest.Rows(want))
	}
	noError(t, os.WriteFile(filepath.Join(folder, "more.csv"), nil, 0o666))
	if _, err := tryRead(t, folder, dataset.ReadOptions{}); !errors.Is(err, dataset.ErrNotParquet) {
		t.Errorf("beside CSV, got %v", err)
	}
}

func TestAFilterOpensNoOtherFolder(t *testing.T) {
	folder := t.TempDir()
	for _, day := range []string{"20240101", "20240102"} {
		for _, city := range []string{"Oslo", "Rome"} {
			writeFile(t, folder, "day="+day+"/city="+city+"/a.parquet", sample(0, 3, 1))
		}
	}
	for _, name := range []string{folder, filepath.Join(folder, "**", "*.parquet")} {
		opts := where(t, "day = 20240102 AND city = 'Rome' AND id > 0")
		spy := new(storagetest.Spy)
		opts.Storage = spy
		if got := read(t, name, opts); len(got.rows) != 2 || got.stats.FoldersSkipped != 2 {
			t.Errorf("got %+v", got)
		}
		for _, call := range spy.Calls() {
			if strings.Contains(call.Name, "20240101") || strings.Contains(call.Name, "Oslo") {
				t.Errorf("there was a call %v", call)
			}
		}
	}
	if got := read(t, folder, where(t, "day = 1")); len(got.rows) != 0 || len(got.columns) != 5 {
		t.Errorf("with no folder left, got %+v", got)
	}
}

func TestBucketsAreSkipped(t *testing.T) {
	folder := t.TempDir()
	all := sample(0, 2000, 7)
	write(t, folder, dataset.WriteOptions{Layout: dataset.Layout{BucketBy: []string{"id", "k"}, Buckets: 16}}, all)
	plain := writeFile(t, t.TempDir(), "a.parquet", all)
	for condition, most := range map[string]int{
		"id = 15 AND k = 1": 1, "id IN (15, 16) AND k IN (1, 2)": 4, "id = 15 AND k = 1 OR id = 9 AND k = 2": 4,
		"id IS NULL AND k = 1": 1, "id = 15": 16, "id > 1990 AND k = 1": 16, "id = 15 OR k = 1": 16,
	} {
		got := read(t, folder, where(t, condition))
		equal(t, condition, sorted(got.rows), sorted(read(t, plain, where(t, condition)).rows))
		if got.stats.FilesRead > most {
			t.Errorf("%s read %d files", condition, got.stats.FilesRead)
		}
	}
}

func TestManyFilesComeInOrderAndALimitStopsEarly(t *testing.T) {
	folder := t.TempDir()
	for i := range 100 {
		writeFile(t, folder, fmt.Sprintf("%03d.parquet", i), sample(10*i, 10, 3))
	}
	var opts dataset.ReadOptions
	equal(t, "rows", read(t, folder, opts).rows, arraytest.Rows(sample(0, 1000, 3)))
	opts.Limit = new(int64(25))
	got := read(t, folder, opts)
	equal(t, "rows", got.rows, arraytest.Rows(sample(0, 25, 3)))
	if got.stats.FilesRead != 3 {
		t.Errorf("read %d files", got.stats.FilesRead)
	}
}

func TestAPatternFollowsLinksButNotInALoop(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	writeFile(t, folder, "a/x.parquet", sample(0, 1, 1))
	writeFile(t, elsewhere, "x.parquet", sample(1, 1, 1))
	if errors.Join(os.Symlink(elsewhere, filepath.Join(folder, "b")), os.Symlink(".", filepath.Join(folder, "c"))) != nil {
		t.Skip("links cannot be made here")
	}
	for _, pattern := range []string{"*/x.parquet", "**/*/x.parquet"} {
		got := read(t, filepath.Join(folder, pattern), dataset.ReadOptions{})
		equal(t, pattern, got.rows, arraytest.Rows(sample(0, 2, 1)))
	}
}
