package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/location"
	"github.com/chevron/chevron/internal/stores"
)

// An object store cannot rename, so files are written under their final names, and empty markers tell Open which of
// them count. A write takes effect when its first marker is deleted:
//
//	create _writing_JOB ─▶ files ─▶ _SUCCESS ─▶ [create _replacing_JOB] ─▶ delete _writing_JOB ─▶ [delete the old]
const (
	writingMark   = "_writing_"   // the job's files do not count yet
	replacingMark = "_replacing_" // once they do, no others count
	successMark   = "_SUCCESS"
)

// jobMarks are the markers in a folder and above it.
type jobMarks struct {
	writing   []string
	replacing string
}

func (m jobMarks) with(infos []storage.Info) jobMarks {
	for _, info := range infos {
		if job, ok := strings.CutPrefix(info.Name, writingMark); ok && job != "" && !info.Folder {
			m.writing = append(slices.Clip(m.writing), job)
		}
	}
	for _, info := range infos {
		if job, ok := strings.CutPrefix(info.Name, replacingMark); ok && !info.Folder && !slices.Contains(m.writing, job) {
			m.replacing = job
		}
	}
	return m
}

// A publication makes one job's files part of a folder, or leaves the folder as it was.
type publication struct {
	ctx    context.Context
	store  storage.Store
	folder string
	job    string
	mode   Mode

	before      listing
	isNewFolder bool
	hadSuccess  bool
	begun       bool
	ending      bool // the last markers may have been touched
	done        bool

	// In a write by shards:
	shared    SharedWrite
	own       []entry // the job's files so far, which are not in before
	published bool    // they were staged, and count already
}

// inspect checks that the mode allows writing to the folder. It changes nothing.
func inspect(ctx context.Context, store storage.Store, folder string, mode Mode) (*publication, error) {
	p := &publication{ctx: ctx, store: store, folder: folder, job: sink.NewName(), mode: mode}
	name := location.Redact(folder)
	switch info, err := store.Stat(ctx, folder); {
	case errors.Is(err, fs.ErrNotExist):
		p.isNewFolder = true
		return p, nil
	case err != nil:
		return nil, err
	case !info.Folder:
		return nil, fmt.Errorf("%s is a file, and a dataset is a folder", name)
	case mode == Create:
		for _, err := range store.List(ctx, folder, "") {
			if err == nil {
				err = notEmptyError{name}
			}
			return nil, err
		}
		return p, nil
	}
	var err error
	if p.before, err = walk(ctx, store, &place{root: folder}, nil); err != nil {
		return nil, err
	}
	p.hadSuccess = slices.ContainsFunc(p.before.hidden, func(e entry) bool { return e.relative() == successMark })
	if mode == Overwrite {
		return p, p.checkIsDataset()
	}
	return p, nil
}

type notEmptyError struct{ folder string }

func (e notEmptyError) Unwrap() error { return fs.ErrExist }
func (e notEmptyError) Error() string {
	return e.folder + " is not empty; use --mode append or --mode overwrite"
}

// checkIsDataset fails for a folder that holds more than Parquet files in key=value folders, and hidden files.
func (p *publication) checkIsDataset() error {
	strangers := p.before.others
	for _, e := range slices.Concat(p.before.data, p.before.unready, p.before.replaced) {
		if !isParquetName(e.base) || e.path != "" && strings.Count(e.path, "/")+1 != len(e.keys) {
			strangers = append(strangers, e)
		}
	}
	if len(strangers) > 0 {
		return fmt.Errorf("%s holds %s, which is no part of a dataset, so it is not overwritten",
			location.Redact(p.folder), strangers[0].relative())
	}
	return nil
}

// begin first finishes an overwrite that was cut short, whose marker would hide the new files.
func (p *publication) begin() error {
	for _, e := range p.before.hidden {
		if e.path == "" && e.jobs.replacing != "" && e.base == replacingMark+e.jobs.replacing {
			if err := p.delete(p.before.replaced, e.base); err != nil {
				return err
			}
		}
	}
	if p.begun = true; p.shared.Count > 0 && (!p.shared.Staged || p.published) {
		return nil
	}
	return p.mark(p.ctx, writingMark+p.job)
}

func (p *publication) mark(ctx context.Context, name string) error {
	return stores.WriteFile(ctx, p.store, location.Join(p.folder, name), nil, true)
}

func (p *publication) unmark(ctx context.Context, name string) error {
	return p.store.Delete(ctx, location.Join(p.folder, name))
}

// delete removes files, and then the marker that hid them.
func (p *publication) delete(entries []entry, marker string) error {
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.relative()
	}
	ctx := context.WithoutCancel(p.ctx)
	if err := sink.Delete(ctx, p.store, p.folder, paths); err != nil {
		return err
	}
	return p.unmark(ctx, marker)
}

// commit publishes the job's files. Unless it sets done, abort must follow.
func (p *publication) commit() error {
	p.ending = true
	old := p.replaced()
	err := p.mark(p.ctx, successMark)
	if err == nil && len(old) > 0 {
		err = p.mark(p.ctx, replacingMark+p.job)
	}
	if err == nil {
		err = p.unmark(p.ctx, writingMark+p.job)
	}
	if p.done = err == nil; !p.done || len(old) == 0 {
		return err
	}
	if err := p.delete(old, replacingMark+p.job); err != nil {
		return fmt.Errorf("the new data is complete, but other engines will also see old files in %s until the next "+
			"append or overwrite deletes them: %w", location.Redact(p.folder), err)
	}
	return nil
}

// replaced lists what an overwrite deletes: the data, and the hidden files that describe it.
func (p *publication) replaced() []entry {
	if p.mode != Overwrite {
		return nil
	}
	old := slices.Concat(p.before.data, p.before.unready)
	for _, e := range p.before.hidden {
		isChecksum := path.Ext(e.base) == ".crc"
		isMark := strings.HasPrefix(e.base, writingMark) || strings.HasPrefix(e.base, replacingMark)
		if isChecksum || isMark || e.base == "_metadata" || e.base == "_common_metadata" ||
			e.base == successMark && e.path != "" {
			old = append(old, e)
		}
	}
	return old
}

// abort takes back the job, whose files deleteFiles removes. Wherever it fails, Open sees all of the job or none.
func (p *publication) abort(deleteFiles func() error) error {
	if p.done || !p.begun {
		return nil
	}
	p.done = true
	ctx := context.WithoutCancel(p.ctx)
	if p.ending {
		err := p.mark(ctx, writingMark+p.job)
		if err == nil {
			err = p.unmark(ctx, replacingMark+p.job)
		}
		if err == nil && !p.hadSuccess {
			err = p.unmark(ctx, successMark)
		}
		if err != nil {
			return err
		}
	}
	if err := deleteFiles(); err != nil || p.shared.Staged { // the marker is the other shards' too
		return err
	}
	if err := p.unmark(ctx, writingMark+p.job); err != nil || !p.isNewFolder {
		return err
	}
	return p.store.Delete(ctx, p.folder)
}
