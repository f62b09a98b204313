package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/atomicfile"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/tablelog"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/hive"
)

// inspect checks that the mode allows writing to the folder. It changes nothing.
func inspect(ctx context.Context, store storage.Store, folder string, mode Mode) (*publication, error) {
	p := &publication{ctx: ctx, store: store, folder: folder, job: sink.NewName(), mode: mode}
	if mode == Upsert {
		return nil, fmt.Errorf("%w is for a Delta table; add %w", setting.ModeUpsert, setting.Delta)
	}
	if err := tablelog.CheckWrite(ctx, store, folder); err != nil {
		return nil, err
	}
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
		return p, p.checkIsVacant()
	}
	var err error
	if p.before, err = p.survey(); err != nil {
		return nil, err
	}
	if mode == Overwrite {
		return p, p.checkIsDataset()
	}
	return p, nil
}

// next returns an append of files like those that p has published. It reads no footer: files that have come since p's
// review are left out of what the folder held, so that its own review compares them.
func (p *publication) next() (*publication, error) {
	next, err := inspect(p.ctx, p.store, p.folder, Append)
	if err != nil {
		return nil, err
	}
	next.before.Data = p.fitting
	next.decryption = p.decryption
	return next, nil
}

// survey lists the folder, and fails if any of it belongs to a table with a log, or to one that is about to have it.
func (p *publication) survey() (table.Listing, error) {
	l, err := table.List(p.ctx, p.store, p.folder)
	if err != nil {
		return table.Listing{}, err
	}
	if len(l.Tables) > 0 {
		return table.Listing{}, l.Tables[0].WriteError(p.folder)
	}
	isFirstLoad := func(e table.Entry) bool { return strings.HasPrefix(e.Base, writingMark+hive.DeltaJob) }
	if i := slices.IndexFunc(l.Hidden, isFirstLoad); i >= 0 && p.mode != Overwrite {
		return table.Listing{}, p.errUnfinished(l.Hidden[i].Base)
	}
	return l, nil
}

// checkIsVacant fails unless the folder is empty. Nothing tells a write that was killed from one that still runs, so
// what either has left counts too.
func (p *publication) checkIsVacant() error {
	isEmpty := true
	for info, err := range p.store.List(p.ctx, p.folder, "") {
		if err != nil {
			return err
		}
		if markedJob(info.Name) != "" {
			return p.errUnfinished(info.Name)
		}
		isEmpty = isEmpty && atomicfile.IsTemporary(info.Name)
	}
	if !isEmpty {
		return errNotEmpty(p.folder)
	}
	return nil
}

// errUnfinished is the refusal of a Create that has met another job's marker. It matches fs.ErrExist.
func (p *publication) errUnfinished(marker string) error {
	name := location.Redact(p.folder)
	if strings.HasPrefix(marker, writingMark+hive.DeltaJob) {
		return fault.Exists("%s holds the unfinished first load of a Delta table; add %w to load the table, or "+
			"discard it with %w", name, setting.Delta, setting.ModeOverwrite)
	}
	return fault.Exists("%s is not empty: %s marks a write that still runs, waits to be published or was killed; "+
		"replace all that is there with %w", name, marker, setting.ModeOverwrite)
}

// errNotEmpty matches fs.ErrExist.
func errNotEmpty(folder string) error {
	return fault.Exists("%s is not empty; use %w or %w",
		location.Redact(folder), setting.ModeAppend, setting.ModeOverwrite)
}

// checkIsDataset fails for a folder that holds more than Parquet files in key=value folders, and hidden files.
func (p *publication) checkIsDataset() error {
	strangers := p.before.Others
	for _, e := range slices.Concat(p.before.Data, p.before.Unready, p.before.Replaced) {
		inPartition := e.Path == "" || strings.Count(e.Path, "/")+1 == len(e.Keys)
		if !table.IsParquetName(e.Base) || !inPartition {
			strangers = append(strangers, e)
		}
	}
	if len(strangers) > 0 {
		return fmt.Errorf("%s holds %s, which is no part of a dataset, so it is not overwritten",
			location.Redact(p.folder), strangers[0].Relative())
	}
	return nil
}
