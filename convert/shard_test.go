package convert_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/testutil/storagetest"
)

func folderOf(t *testing.T, extension string, texts ...string) []string {
	folder := t.TempDir()
	for i, text := range texts {
		noError(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, extension)), []byte(text), 0o666))
	}
	return []string{folder}
}

func repeated(n int, format string) (text string) {
	for i := range n {
		text += fmt.Sprintf(format+"\n", i)
	}
	return text
}

// writeShards runs every shard, the last first, and returns their reports as they come back from JSON.
func writeShards(
	t *testing.T, inputs []string, output string, count int, opts convert.ParquetOptions,
) []convert.Report {
	t.Helper()
	reports := make([]convert.Report, count)
	for i := range slices.Backward(reports) {
		opts.Shard = dataset.Shard{Index: i + 1, Count: count}
		report, err := convert.ToParquet(t.Context(), inputs, output, opts)
		noError(t, err)
		text, err := json.Marshal(report)
		noError(t, errors.Join(err, json.Unmarshal(text, &reports[i])))
	}
	return reports
}

func survey(t *testing.T, inputs []string, count int) (lines []byte) {
	for index := count; index > 0; index-- {
		line, err := convert.Survey(t.Context(), inputs, convert.Options{Shard: dataset.Shard{Index: index, Count: count}})
		noError(t, err)
		lines = append(lines, line...)
	}
	return lines
}

func schemaAndRows(t *testing.T, inputs []string) []string {
	r, err := convert.Open(t.Context(), inputs, convert.Options{})
	noError(t, err)
	defer r.Release()
	return append(rowsOf(t, inputs, convert.Options{}), fmt.Sprint(r.Schema().Fields()))
}

func TestShardsTogetherWriteWhatOneMachineWould(t *testing.T) {
	numbers := folderOf(t, ".csv", "n\n"+repeated(900, "%d"))
	groups := filepath.Join(t.TempDir(), "groups.parquet")
	table := t.TempDir()
	arrows := t.TempDir()
	small := convert.ParquetOptions{Write: arrowbridge.WriteOptions{RowGroupRows: 100}}
	_, errFile := convert.ToParquet(t.Context(), numbers, groups, small)
	small.Delta = true
	_, errTable := convert.ToParquet(t.Context(), numbers, table, small)
	_, errArrow := convert.ToArrow(t.Context(), numbers, filepath.Join(arrows, "a.arrow"), convert.ArrowOptions{})
	noError(t, errors.Join(errFile, errTable, errArrow))

	for name, inputs := range map[string][]string{
		"CSV whose last file decides each type": folderOf(t, ".csv",
			"code,amount,day,none\n"+repeated(50, "%d,1.5,05/06/2024,NA"), "",
			"amount,code,day\n"+repeated(50, "2.25,%d,07/08/2024"),
			"code,amount,day,late\n007,12345678901234567890.125,25/12/2024,true\n"),
		"JSON Lines": folderOf(t, ".jsonl", repeated(300, `{"id":%d,"u":{"a":1},"v":[],"m":1}`)+
			repeated(100, `{"u":{"b":"2024-01-01"},"id":%d.5,"v":[{"x":null},{"x":1}],"m":[1],"new":0}`)),
		"keys that are data": folderOf(t, ".jsonl", repeated(400, `{"m":{"k%d":1}}`)),
		"Parquet":            {groups},
		"two Parquet files":  {groups, groups},
		"Delta":              {table},
		"Arrow":              {arrows},
	} {
		want := schemaAndRows(t, toParquet(t, inputs, convert.Options{}))
		for _, count := range []int{1, 3, 12} {
			merged, err := convert.MergeFindings(survey(t, inputs, count))
			noError(t, err)
			for _, findings := range [][]byte{nil, merged} {
				output := t.TempDir()
				reports := writeShards(t, inputs, output, count,
					convert.ParquetOptions{Options: convert.Options{Findings: findings}})
				if got := schemaAndRows(t, []string{output}); !slices.Equal(got, want) {
					t.Errorf("%s, %d shards: got %d rows of %s, want %d of %s",
						name, count, len(got)-1, got[len(got)-1], len(want)-1, want[len(want)-1])
				}
				if slices.Contains([]string{"Parquet", "Delta"}, name) && count == 3 && reports[1].Rows != 300 {
					t.Errorf("%s: a third is %d rows", name, reports[1].Rows)
				}
			}
		}
	}
}

func TestFindingsAreOfOneWholeJob(t *testing.T) {
	inputs := folderOf(t, ".csv", "a\n1\n", "a\n2\n", "a\nx\n")
	lines := strings.SplitAfter(string(survey(t, inputs, 3)), "\n")
	all := strings.Join(lines, "")
	noError(t, os.WriteFile(filepath.Join(inputs[0], "0.csv"), []byte("a\n11\n"), 0o666))
	for findings, want := range map[string]string{
		lines[0] + lines[2]: "shard 2/3 are missing",
		all + lines[0]:      "a shard twice",
		all:                 "the inputs have changed",
		"{":                 "not what --print-findings prints",
		strings.ReplaceAll(all, `"File":0`, `"File":7`):          "damaged",
		strings.ReplaceAll(all, `"Fields":[`, `"Fields":[null,`): "damaged",
	} {
		opts := convert.Options{Shard: dataset.Shard{Index: 1, Count: 3}, Findings: []byte(findings)}
		if _, err := convert.Count(t.Context(), inputs, opts); !strings.Contains(spelled(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzFindings(f *testing.F) {
	path := filepath.Join(f.TempDir(), "a.jsonl")
	noError(f, os.WriteFile(path, []byte(`{"a":1.5,"b":[{"c":"2024-01-01"}]}`), 0o666))
	line, err := convert.Survey(f.Context(), []string{path}, convert.Options{})
	noError(f, err)
	f.Add(line)
	f.Fuzz(func(t *testing.T, findings []byte) {
		_, err := convert.Count(t.Context(), []string{path}, convert.Options{Findings: findings})
		if strings.Contains(fmt.Sprint(err), "internal error") {
			t.Fatal(err)
		}
	})
}

func TestAShardReplacesItsOwnFilesOnly(t *testing.T) {
	inputs := folderOf(t, ".csv", "k,n\n"+repeated(9, "a,%d"), "k,n\n"+repeated(9, "b,%d"))
	output := t.TempDir()
	opts := convert.ParquetOptions{Layout: dataset.Layout{BucketBy: []string{"n"}, Buckets: 4}}
	writeShards(t, inputs, output, 2, opts)
	writeShards(t, inputs, output, 2, convert.ParquetOptions{}) // with fewer files, under other names
	if got, want := rowsOf(t, []string{output}, convert.Options{}), rowsOf(t, inputs,
		convert.Options{}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	opts.Shard = dataset.Shard{Index: 1, Count: 3}
	if _, err := convert.ToParquet(t.Context(), inputs, output, opts); !errors.Is(err, fs.ErrExist) {
		t.Errorf("another job got %v", err)
	}
	opts.Mode = dataset.Append
	if _, err := convert.ToParquet(t.Context(), inputs, output, opts); !errors.Is(err, convert.ErrUsage) {
		t.Errorf("an append with no job id got %v", err)
	}
}

// Whichever call of the store fails in Publish, readers see the old rows or the new.
func TestStagedRowsAppearAtOnce(t *testing.T) {
	const output = "memory://bucket/table"
	old, inputs := folderOf(t, ".csv", "k,n\na,-1\n"), folderOf(t, ".csv", "k,n\na,1\nb,2\n", "k,n\na,3\n")
	for _, isDelta := range []bool{false, true} {
		for mode, want := range map[dataset.Mode]int{dataset.Append: 4, dataset.Overwrite: 3} {
			staged := new(storagetest.Memory)
			opts := convert.ParquetOptions{Delta: isDelta, Layout: dataset.Layout{PartitionBy: []string{"k"}}}
			opts.Storage = storage.Schemes{"memory": staged}
			_, err := convert.ToParquet(t.Context(), old, output, opts)
			noError(t, err)
			opts.Mode = mode
			opts.JobID = "monday"
			reports := writeShards(t, inputs, output, 2, opts)
			count := func(t *testing.T, store storage.Store) int {
				return len(rowsOf(t, []string{output}, convert.Options{Storage: store}))
			}

			// A second attempt that fails must leave the files of the first.
			ctx, cancel := context.WithCancel(t.Context())
			opts.Shard = dataset.Shard{Index: 1, Count: 2}
			opts.Storage = &storagetest.Spy{Store: opts.Storage, Before: func(call storagetest.Call) error {
				if call.Op == "commit" && strings.Contains(call.Name, "k=b") {
					cancel()
				}
				return ctx.Err()
			}}
			_, err = convert.ToParquet(ctx, inputs, output, opts)
			incomplete := convert.Publish(t.Context(), output, reports[1:], convert.Options{Storage: staged})
			cancel()
			if err == nil || incomplete == nil || count(t, staged) != 1 {
				t.Fatalf("%d rows show before all are published; the second attempt gave %v", count(t, staged), err)
			}

			storagetest.EachFailure(t, func(ctx context.Context, t *testing.T, spy *storagetest.Spy) {
				spy.Store = staged.Clone()
				err := convert.Publish(ctx, output, reports, convert.Options{Storage: spy})
				if n := count(t, spy.Store); n != want && (!errors.Is(err, storagetest.ErrInjected) || n != 1) {
					t.Fatalf("Delta %v, mode %d: %d rows after %v", isDelta, mode, n, err)
				}
				noError(t, convert.Publish(t.Context(), output, reports, convert.Options{Storage: spy.Store}))
				if n := count(t, spy.Store); n != want {
					t.Fatalf("Delta %v, mode %d: %d rows after a second try", isDelta, mode, n)
				}
			})
		}
	}
}

func TestAPublishedJobMayBeRepeatedButNotReplaced(t *testing.T) {
	const rows = "k,n\na,1\nb,2\n"
	output := t.TempDir()
	opts := convert.ParquetOptions{Layout: dataset.Layout{PartitionBy: []string{"k"}}, Mode: dataset.Append, JobID: "m"}
	for range 2 {
		reports := writeShards(t, folderOf(t, ".csv", rows), output, 1, opts)
		noError(t, convert.Publish(t.Context(), output, reports, convert.Options{}))
	}
	opts.Shard = dataset.Shard{Index: 1, Count: 1}
	for _, other := range []string{"k,n\na,1\nb,3\n", "k,n\na,1\n", rows + "c,3\n"} {
		_, err := convert.ToParquet(t.Context(), folderOf(t, ".csv", other), output, opts)
		if !strings.Contains(spelled(err), "choose another --job-id") {
			t.Errorf("%q gave %v", other, err)
		}
		if got := rowsOf(t, []string{output}, convert.Options{}); !slices.Equal(got, []string{`1|"a"|`, `2|"b"|`}) {
			t.Errorf("after %q the rows are %v", other, got)
		}
	}
}

func TestPublishingAgainLeavesLaterRows(t *testing.T) {
	inputs := folderOf(t, ".csv", "n\n1\n", "n\n2\n")
	for _, isDelta := range []bool{false, true} {
		for _, mode := range []dataset.Mode{dataset.Create, dataset.Overwrite} {
			output := t.TempDir()
			reports := writeShards(t, inputs, output, 2, convert.ParquetOptions{Delta: isDelta, Mode: mode, JobID: "monday"})
			noError(t, convert.Publish(t.Context(), output, reports, convert.Options{}))
			_, err := convert.ToParquet(t.Context(), inputs, output, convert.ParquetOptions{Mode: dataset.Append})
			noError(t, err)
			noError(t, convert.Publish(t.Context(), output, reports, convert.Options{}))
			if rows := rowsOf(t, []string{output}, convert.Options{}); len(rows) != 4 {
				t.Errorf("Delta %v, mode %d: the rows are %v", isDelta, mode, rows)
			}
		}
	}
}

// spelled returns a message as the commands print it.
func spelled(err error) string {
	if err == nil {
		return ""
	}
	return setting.Flags(setting.AllFlags).Spell(err)
}

func TestShardsOfArrowFilesShareOneSchema(t *testing.T) {
	var inputs []string
	for _, text := range []string{"a\n1\n", "a\n2\n", "a,late\n2.5,7\n"} {
		inputs = append(inputs, filepath.Join(t.TempDir(), "in.arrow"))
		_, err := convert.ToArrow(t.Context(), folderOf(t, ".csv", text), inputs[len(inputs)-1], convert.ArrowOptions{})
		noError(t, err)
	}
	opts := convert.ParquetOptions{Delta: true, JobID: "job"}
	opts.Reshape.Set = []string{"next=late + 1"}
	want := slices.Sorted(slices.Values(rowsOf(t, inputs, opts.Options)))
	for _, count := range []int{3, 7} {
		table := t.TempDir()
		noError(t, convert.Publish(t.Context(), table, writeShards(t, inputs, table, count, opts), convert.Options{}))
		got := rowsOf(t, []string{table}, convert.Options{})
		if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("%d shards: got %q, want %q", count, got, want)
		}
	}
}
