package delta_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/location"
	"github.com/chevron/chevron/internal/storagetest"
)

// FuzzLog takes any bytes for a table's only commit, or for its only checkpoint.
func FuzzLog(f *testing.F) {
	seeds := f.TempDir()
	load(f, seeds, appending("flag"), everyType(f).NewSlice(0, 1))
	for range 10 {
		load(f, seeds, appending(), numbersOnly(f))
	}
	for _, name := range []string{logFile(seeds, 0, ".json"), logFile(seeds, 10, ".checkpoint.parquet")} {
		seed, err := os.ReadFile(name)
		check(f, err)
		f.Add(seed, filepath.Ext(name) == ".parquet")
	}
	f.Add([]byte(protocol(2, 5, "")+"\n"+`{"remove":{"path":"a"}}`+"\n"+`{"txn":{"appId":"a","version":1}}`+"\n"+
		metadata(field("id", `{"type":"array","elementType":"void"}`, ""), `"delta.columnMapping.mode":"none"`)), false)
	f.Fuzz(func(t *testing.T, data []byte, isCheckpoint bool) {
		folder, suffix := t.TempDir(), ".json"
		if isCheckpoint {
			suffix = ".checkpoint.parquet"
		}
		check(t, os.Mkdir(filepath.Join(folder, "_delta_log"), 0o777))
		check(t, os.WriteFile(logFile(folder, 0, suffix), data, 0o666))
		store := &storagetest.Spy{Before: func(c storagetest.Call) error {
			if within, _ := location.Split(c.Name); c.Op == "open" && filepath.Base(within) != "_delta_log" {
				return os.ErrNotExist // a log may name any file
			}
			return nil
		}}
		table, err := delta.Open(t.Context(), folder, delta.OpenOptions{Storage: store, AsOf: timeIf(!isCheckpoint)})
		if err == nil {
			var r *delta.Reader
			_, _ = table.History(t.Context(), 0)
			_, _ = table.Files(filter.Or(filter.Gt("id", 0), filter.Lt("s", "b"), filter.Eq("flag", true)))
			if r, err = table.Read(t.Context(), delta.ReadOptions{}); err == nil {
				r.Next()
				err = r.Err()
				r.Release()
			}
		}
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
	})
}

func timeIf(wanted bool) (t time.Time) {
	if wanted {
		return time.Now().Add(time.Hour)
	}
	return t
}
