package dataset_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/testutil/storagetest"
)

var allModes = []dataset.Mode{dataset.Create, dataset.Append, dataset.Overwrite}

func TestPlainFilesAreNotWrittenBelowALog(t *testing.T) {
	for log, format := range map[string]string{
		"_delta_log/00000000000000000000.json": "Delta",
		"metadata/v1.metadata.json":            "Iceberg",
		"metadata/00003-5f1c.gz.metadata.json": "Iceberg",
		"_spark_metadata/0":                    "_spark_metadata",
	} {
		const root = "s3://bucket/t"
		store := new(storagetest.Memory)
		write(t, root+"/data", dataset.WriteOptions{Storage: store}, sample(0, 2, 1))
		store.Put(root+"/"+log, []byte("{}"))
		before := store.Names()
		for _, folder := range []string{root, root + "/data/", root + "/data/k=1/new"} {
			for _, mode := range allModes {
				_, err := tryWrite(t, folder, dataset.WriteOptions{Mode: mode, Storage: store}, sample(0, 1, 1))
				wantError(t, err, format)
			}
		}
		compact := dataset.CompactOptions{WriteOptions: dataset.WriteOptions{Storage: store}}
		_, err := dataset.Compact(t.Context(), root+"/data", "s3://bucket/out", compact)
		wantError(t, err, format)
		equal(t, "files", store.Names(), before)

		var notices string
		opts := dataset.ReadOptions{Storage: store}
		opts.Notice = func(message string) { notices += message }
		read(t, root+"/data", opts)
		if !strings.Contains(notices, format) {
			t.Errorf("the notices %q do not name %s", notices, format)
		}
		write(t, root+"/_exports", dataset.WriteOptions{Storage: store}, sample(0, 1, 1))
		write(t, root+"2", dataset.WriteOptions{Storage: store}, sample(0, 1, 1))
	}
}

func TestALogIsFoundFromARelativePathAndThroughALink(t *testing.T) {
	dir := t.TempDir()
	partition := filepath.Join(dir, "t", "k=1")
	noError(t, os.MkdirAll(partition, 0o777))
	noError(t, os.Mkdir(filepath.Join(dir, "t", "_spark_metadata"), 0o777))
	t.Chdir(partition)
	_, err := tryWrite(t, ".", dataset.WriteOptions{}, sample(0, 1, 1))
	wantError(t, err, "_spark_metadata")
	if os.Symlink(partition, filepath.Join(dir, "link")) == nil {
		_, err = tryWrite(t, filepath.Join(dir, "link", "new"), dataset.WriteOptions{}, sample(0, 1, 1))
		wantError(t, err, "_spark_metadata")
	}
}

func TestAForbiddenParentOrAUsersMetadataFolderStopsNoWrite(t *testing.T) {
	store := new(storagetest.Memory)
	store.Put("s3://bucket/mine/metadata/run.metadata.json", []byte("{}"))
	spy := &storagetest.Spy{Store: store, Before: func(call storagetest.Call) error {
		if !strings.HasPrefix(call.Name, "s3://bucket/mine/") {
			return fs.ErrPermission
		}
		return nil
	}}
	write(t, "s3://bucket/mine/t", dataset.WriteOptions{Storage: spy}, sample(0, 1, 1))
}

func TestAKilledFirstWriteIsNotReadAndCanBeRepeated(t *testing.T) {
	shard := dataset.SharedWrite{Shard: dataset.Shard{Index: 1, Count: 2}, Job: "job"}
	for _, shared := range []dataset.SharedWrite{{}, shard} {
		storagetest.EachFailure(t, func(_ context.Context, t *testing.T, spy *storagetest.Spy) {
			if !spy.Failure.Lasts() {
				spy.Failure = storagetest.ForGood
			}
			store := new(storagetest.Memory)
			batch := sample(0, 4, 2)
			opts := partitionBy("k")
			spy.Store, opts.Storage, opts.Shared = store, spy, shared
			_, _ = tryWrite(t, "t", opts, batch)
			got, err := tryRead(t, "t", dataset.ReadOptions{Storage: store})
			if err != nil {
				opts.Storage = store
				if shared.Count == 0 { // only a shard can tell the remains for its own
					opts.Mode = dataset.Overwrite
				}
				write(t, "t", opts, batch)
				got = read(t, "t", dataset.ReadOptions{Storage: store})
			}
			equal(t, "rows", sorted(got.rows), sorted(arraytest.Rows(batch)))
			isOther := func(name string) bool { return !strings.HasSuffix(name, ".parquet") }
			if files := slices.DeleteFunc(store.Names(), isOther); len(files) != 2 {
				t.Errorf("other engines see %v", files)
			}
		})
	}
}

// race runs two first writes. The first stalls for a while before its nth call to the store, and the second starts
// before the first has marked the folder and finishes during that stall. It reports false if there are fewer calls.
func race(
	t *testing.T, store storage.Store, n int, stall time.Duration,
	opts [2]dataset.WriteOptions, batches [2]arrow.RecordBatch,
) (errs [2]error, stalled bool) {
	opts[1].Storage = store
	var second *dataset.Writer
	startSecond := sync.OnceFunc(func() {
		var err error
		second, err = dataset.NewWriter(t.Context(), "t", batches[1].Schema(), opts[1])
		noError(t, err)
		noError(t, second.Write(batches[1]))
	})
	var group sync.WaitGroup
	var once sync.Once
	spy := &storagetest.Spy{Store: store}
	spy.Before = func(call storagetest.Call) error {
		// Calls come from several goroutines, so the count is read once for both decisions.
		isDue := len(spy.Calls()) >= n
		if call.Op == "create" || isDue {
			startSecond()
		}
		isFirst := false
		if isDue {
			once.Do(func() { isFirst = true })
		}
		if isFirst {
			stalled = true
			group.Go(func() { errs[1] = second.Close() })
			time.Sleep(stall)
		}
		return nil
	}
	opts[0].Storage = spy
	_, errs[0] = tryWrite(t, "t", opts[0], batches[0])
	group.Wait()
	second.Abort()
	return errs, stalled
}

func TestOfTwoFirstWritersThatDifferOneWins(t *testing.T) {
	numbers := batchOf(t, "id", int64s, "[1, 2]", "k", int64s, "[1, 2]")
	words := batchOf(t, "id", texts, `["x", "y", "z"]`, "k", int64s, "[1, 2, 3]")
	more := batchOf(t, "id", int64s, "[3, 4, 5]", "k", int64s, "[1, 2, 3]")
	for name, c := range map[string]struct {
		batch  arrow.RecordBatch
		layout dataset.Layout
	}{
		"types":      {words, dataset.Layout{}},
		"partitions": {more, dataset.Layout{PartitionBy: []string{"k"}}},
		"buckets":    {more, dataset.Layout{BucketBy: []string{"id"}, Buckets: 2}},
	} {
		for _, mode := range allModes {
			for _, stall := range []time.Duration{time.Second, time.Hour} { // the second outlasts any patience
				for n, stalled := 1, true; stalled && !t.Failed(); n++ {
					synctest.Test(t, func(t *testing.T) {
						store := new(storagetest.Memory)
						opts := [2]dataset.WriteOptions{{Mode: mode}, {Mode: mode, Layout: c.layout}}
						var errs [2]error
						errs, stalled = race(t, store, n, stall, opts, [2]arrow.RecordBatch{numbers, c.batch})
						rows := len(read(t, "t", dataset.ReadOptions{Storage: store}).rows)
						isFirst := errs[0] == nil && rows == 2 && (errs[1] != nil || mode == dataset.Overwrite)
						isSecond := errs[1] == nil && rows == 3 && (errs[0] != nil || mode == dataset.Overwrite)
						// An append that starts late enough takes the other's layout.
						isBoth := errs[0] == nil && errs[1] == nil && rows == 5 && mode == dataset.Append && name != "types" &&
							!slices.ContainsFunc(store.Names(), isUnarranged)
						if stalled && !isFirst && !isSecond && !isBoth {
							t.Errorf("%s, mode %d, %v at call %d: %v leave %v", name, mode, stall, n, errs, store.Names())
						}
					})
				}
			}
		}
	}
}

// isUnarranged reports a data file that is in neither a partition nor a bucket.
func isUnarranged(name string) bool {
	return strings.HasSuffix(name, ".parquet") && !strings.ContainsAny(name, "=_")
}

func TestFirstAppendsThatMatchBothCount(t *testing.T) {
	for n, stalled := 1, true; stalled && !t.Failed(); n++ {
		synctest.Test(t, func(t *testing.T) {
			store := new(storagetest.Memory)
			opts := partitionBy("k")
			opts.Mode = dataset.Append
			var errs [2]error
			errs, stalled = race(t, store, n, time.Hour, [2]dataset.WriteOptions{opts, opts},
				[2]arrow.RecordBatch{sample(0, 2, 2), sample(2, 3, 2)})
			rows := read(t, "t", dataset.ReadOptions{Storage: store}).rows
			if stalled && (errs[0] != nil || errs[1] != nil || len(rows) != 5) {
				t.Errorf("at call %d: %v leave %v", n, errs, rows)
			}
		})
	}
}

func TestShardsAreNotPublishedBesideOtherTypes(t *testing.T) {
	opts := dataset.WriteOptions{Mode: dataset.Append, Storage: new(storagetest.Memory)}
	staged := opts
	staged.Shared = dataset.SharedWrite{Shard: dataset.Shard{Index: 1, Count: 1}, Job: "job", Staged: true}
	files := write(t, "t", staged, batchOf(t, "id", int64s, "[1]"))
	words := batchOf(t, "id", texts, `["x"]`)
	write(t, "t", opts, words)
	wantError(t, dataset.Publish(t.Context(), "t", files, staged), "id is utf8 there and int64")
	equal(t, "rows", read(t, "t", dataset.ReadOptions{Storage: opts.Storage}).rows, arraytest.Rows(words))
}

func TestAPartitionThatCannotBeMadeLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	batch := batchOf(t, "id", int64s, "[1, 2]", "k", texts, fmt.Sprintf(`["a", %q]`, strings.Repeat("x", 300)))
	if _, err := tryWrite(t, filepath.Join(parent, "t"), partitionBy("k"), batch); err == nil {
		t.Skip("this file system has long names")
	}
	equal(t, "files", tree(t, parent), []string{"."})
}

func TestAnOverwriteKeepsFilesPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	folder := t.TempDir()
	opts := partitionBy("k")
	for i, f := range write(t, folder, opts, sample(0, 2, 2)) {
		noError(t, os.Chmod(filepath.Join(folder, f.Path), []fs.FileMode{0o600, 0o664}[i]))
	}
	opts.Mode = dataset.Overwrite
	var modes []fs.FileMode
	for _, f := range write(t, folder, opts, sample(0, 3, 3)) {
		info, err := os.Stat(filepath.Join(folder, f.Path))
		noError(t, err)
		modes = append(modes, info.Mode())
	}
	equal(t, "modes", modes, []fs.FileMode{0o600, 0o664, 0o600})
}

func TestBytesCoverTheFilesWhoseFootersWereRead(t *testing.T) {
	store := new(storagetest.Memory)
	layout := dataset.Layout{BucketBy: []string{"id"}, Buckets: 8}
	var size int64
	for _, f := range write(t, "t", dataset.WriteOptions{Layout: layout, Storage: store}, sample(0, 64, 1)) {
		size += f.Size
	}
	opts := where(t, "id = 5")
	opts.Storage = store
	if stats := read(t, "t", opts).stats; stats.FilesSkipped != 7 || stats.Bytes != size {
		t.Errorf("got %+v for files of %d bytes", stats, size)
	}
}

func TestOnlyAFileWrittenForItsBucketIsSkipped(t *testing.T) {
	template := new(storagetest.Memory)
	layout := dataset.Layout{BucketBy: []string{"id"}, Buckets: 2}
	files := write(t, "t", dataset.WriteOptions{Layout: layout, Storage: template}, sample(0, 8, 1))
	contents := func(i int) []byte {
		data, err := stores.ReadFile(t.Context(), template, "t/"+files[i].Path, storage.UnknownSize)
		noError(t, err)
		return data
	}
	// derive writes the rows of one file with the schema and metadata of the other.
	derive := func(rowsOf, like int, keepKeys bool) []byte {
		open := func(data []byte) *arrowbridge.Reader {
			r, err := arrowbridge.NewReader(t.Context(), bytes.NewReader(data), int64(len(data)), arrowbridge.ReadOptions{})
			noError(t, err)
			t.Cleanup(r.Release)
			return r
		}
		schema := open(contents(like)).Schema()
		var opts arrowbridge.WriteOptions
		if keepKeys {
			opts.Metadata = schema.Metadata().ToMap()
		}
		var out bytes.Buffer
		w, err := arrowbridge.NewWriter(t.Context(), &out, schema, opts)
		noError(t, err)
		for batch, err := range open(contents(rowsOf)).All() {
			noError(t, err)
			noError(t, w.Write(batch))
		}
		noError(t, w.Close())
		return out.Bytes()
	}
	foreign := bytes.ReplaceAll(derive(0, 1, true), []byte("chevron version"), []byte("another version"))
	impostors := map[string][]byte{"renamed": contents(0), "rewritten": derive(0, 1, false), "foreign": foreign}
	for name, data := range impostors {
		store := template.Clone()
		store.Put("t/"+files[1].Path, data)
		found := 0
		for id := range 8 {
			opts := where(t, fmt.Sprint("id = ", id))
			opts.Storage = store
			found += len(read(t, "t", opts).rows)
		}
		if found != 2*int(files[0].Rows) {
			t.Errorf("%s: filters find %d rows of %d", name, found, 2*files[0].Rows)
		}
	}
}
