package dataset_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/arraytest"
	"github.com/chevron/chevron/internal/storagetest"
)

func TestAFailureAtAnyCallLeavesTheOldTableOrTheNew(t *testing.T) {
	template, source, old, added := t.TempDir(), t.TempDir(), sample(0, 4, 2), sample(4, 3, 3)
	write(t, template, partitionBy("k"), old)
	write(t, source, partitionBy("k"), added)
	oldRows, newRows := sorted(arraytest.Rows(old)), sorted(arraytest.Rows(added))
	writing := func(mode dataset.Mode) func(*testing.T, string, *storagetest.Spy) error {
		return func(t *testing.T, folder string, spy *storagetest.Spy) error {
			opts := partitionBy("k")
			// One partition is written directly, and the others from the backlog.
			opts.Mode, opts.Storage, opts.Write.Memory, opts.Write.Allocator = mode, spy, 8<<20, arraytest.Checked(t)
			_, err := tryWrite(t, folder, opts, added)
			return err
		}
	}
	for name, job := range map[string]struct {
		run   func(*testing.T, string, *storagetest.Spy) error
		after []string
		kinds int // of failure: once or for good, and then both with a lost answer
	}{
		"append":    {writing(dataset.Append), sorted(slices.Concat(oldRows, newRows)), 2},
		"overwrite": {writing(dataset.Overwrite), newRows, 4},
		"compact": {func(t *testing.T, folder string, spy *storagetest.Spy) error {
			opts := dataset.WriteOptions{Mode: dataset.Overwrite, Storage: spy}
			_, err := dataset.Compact(t.Context(), source, folder, dataset.CompactOptions{WriteOptions: opts})
			return err
		}, newRows, 1},
	} {
		for kind := range job.kinds {
			t.Run(fmt.Sprint(name, kind), func(t *testing.T) {
				t.Parallel()
				for call := 1; ; call++ {
					folder := t.TempDir()
					noError(t, os.CopyFS(folder, os.DirFS(template)))
					spy := &storagetest.Spy{FailAt: call, StayDown: kind&1 != 0, LoseAnswer: kind&2 != 0}
					err := job.run(t, folder, spy)
					rows := sorted(read(t, folder, dataset.ReadOptions{}).rows)
					switch what := fmt.Sprintf("call %d gave %v", call, err); {
					case err != nil && !errors.Is(err, storagetest.ErrInjected), err == nil && spy.Failed():
						t.Fatal(what)
					case err == nil || strings.Contains(err.Error(), "the new data is complete"):
						equal(t, what, rows, job.after)
					case !spy.StayDown:
						equal(t, what, tree(t, folder), tree(t, template))
					case !spy.LoseAnswer || !slices.Equal(rows, job.after):
						equal(t, what, rows, oldRows)
					}
					if err == nil {
						return
					}
					if spy.StayDown { // whatever is left must not hide a later write
						write(t, folder, dataset.WriteOptions{Mode: dataset.Append}, sample(9, 1, 1))
						want := append(rows, arraytest.Rows(sample(9, 1, 1))...)
						equal(t, "after an append", sorted(read(t, folder, dataset.ReadOptions{}).rows), sorted(want))
					}
				}
			})
		}
	}
}

func TestAFailedCreateLeavesNoFolder(t *testing.T) {
	for call := 1; ; call++ {
		parent, opts := t.TempDir(), partitionBy("k")
		opts.Storage = &storagetest.Spy{FailAt: call}
		if _, err := tryWrite(t, filepath.Join(parent, "out"), opts, sample(0, 4, 2)); err == nil {
			return
		}
		equal(t, fmt.Sprint("call ", call), tree(t, parent), []string{"."})
	}
}

func TestAFailureAtAnyCallOfAReadIsReported(t *testing.T) {
	folder, _ := evolved(t)
	for call, opts := 1, where(t, "f > 0"); ; call++ {
		spy := &storagetest.Spy{FailAt: call}
		opts.Storage = spy
		if _, err := tryRead(t, folder, opts); errors.Is(err, storagetest.ErrInjected) != spy.Failed() {
			t.Fatalf("call %d gave %v", call, err)
		} else if err == nil {
			return
		}
	}
}
