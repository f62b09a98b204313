package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/fileio/tablelog"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/table/scan"
)

// ErrNotParquet is dataset.ErrNotParquet.
var ErrNotParquet = errors.New("not a Parquet dataset")

// SearchOptions configure Search and Find.
type SearchOptions struct {
	Storage storage.Store // the local files if nil
	// Filter prunes folders. The files that are found must be read with the same one.
	Filter filter.Expr
	// Naming gives the keys of folders the names that Filter uses.
	Naming *conform.Naming
	// SkipOtherFormats leaves out files named like CSV, JSON or Arrow. Otherwise they make the inputs no dataset.
	SkipOtherFormats bool
	Notices          *notice.Board
}

// Files are the files of a dataset, of which there is at least one. They can be opened any number of times.
type Files struct {
	// Governing has the tables whose logs are ignored in reading the files.
	Governing []tablelog.Table

	store    storage.Store
	entries  []Entry
	sources  []*input.Source // one for each entry, if the files are not opened through the store
	pruned   []*Folder
	listings []Listing // that gave entries and pruned

	reshaping Reshaping
}

// A Finding is the outcome of a search. One of its fields is set.
type Finding struct {
	Files *Files
	// NotParquet says why the inputs are no dataset, and matches ErrNotParquet. They may still be read as something
	// else, and their trees keep what has been listed.
	NotParquet error
}

// Find resolves names and searches them, for a caller that can read nothing but Parquet.
func Find(ctx context.Context, names []string, opts SearchOptions) (*Files, error) {
	store := stores.OrLocal(opts.Storage)
	inputs := make([]input.Input, len(names))
	err := parallel.Each(scan.Requests, len(names), func(i int) (err error) {
		inputs[i], err = input.Stat(ctx, store, names[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	finding, err := Search(ctx, inputs, opts)
	if err != nil {
		return nil, err
	}
	return finding.Files, finding.NotParquet
}

// Search lists the Parquet files that the inputs stand for, in the order given and then by name. It gives notices only
// if the inputs are a dataset.
func Search(ctx context.Context, inputs []input.Input, opts SearchOptions) (Finding, error) {
	store := stores.Pinned(stores.OrLocal(opts.Storage))
	listings := make([]Listing, len(inputs))
	objections := make([]error, len(inputs))
	finished := make([]bool, len(inputs))
	err := parallel.Each(scan.Requests, len(inputs), func(i int) (err error) {
		listings[i], err = listInput(ctx, store, inputs[i], newFolderFilter(opts.Filter, opts.Naming))
		if err != nil {
			return err
		}
		objections[i], err = listings[i].objection(ctx, store, location.Redact(inputs[i].Name), opts.SkipOtherFormats)
		finished[i] = err == nil
		return err
	})
	// The first input that is amiss decides, whatever the timing.
	for i, objection := range objections {
		if !finished[i] {
			return Finding{}, err
		}
		if objection != nil {
			return Finding{NotParquet: objection}, nil
		}
	}
	files := &Files{store: store, listings: listings}
	for _, l := range listings {
		files.entries = append(files.entries, l.Data...)
		for _, pruned := range l.pruned {
			files.pruned = append(files.pruned, pruned.Folder)
		}
		l.tellOfLeftOut(opts.Notices)
	}
	files.Governing, err = governing(ctx, store, listings)
	if err != nil {
		return Finding{}, err
	}
	if len(files.Governing) > 0 {
		opts.Notices.Tell(files.Governing[0].ReadNotice())
	}
	return Finding{Files: files}, nil
}

// OfSources returns Parquet sources, which may be pipes or compressed, as the files of a dataset. Its only folders are
// those inside archives. The caller closes the sources once it has released every Reader.
func OfSources(sources []*input.Source) (*Files, error) {
	files := &Files{sources: sources}
	taken := map[string]bool{}
	for i, source := range sources {
		name := source.Name
		if taken[name] {
			name = fmt.Sprintf("%s (input %d)", name, i+1)
		}
		taken[name] = true
		folder := &Folder{Root: strings.TrimSuffix(source.Name, source.Inside())}
		for element := range strings.SplitSeq(path.Dir(source.Inside()), "/") {
			var err error
			folder, err = folder.subfolder(element)
			if err != nil {
				return nil, err
			}
		}
		alone := &Folder{Root: name, Keys: folder.Keys, Values: folder.Values}
		files.entries = append(files.entries, Entry{Folder: alone, Size: source.Size()})
	}
	return files, nil
}

// Table returns the files as a Table whose footers are yet to be read.
func (f *Files) Table(ctx context.Context, opts arrowbridge.ReadOptions) *Table {
	t := New(ctx, f.store, f.entries, opts)
	t.pruned = f.pruned
	t.reshaping = f.reshaping
	for i, source := range f.sources {
		t.Files[i].Open = source.OpenFile
	}
	return t
}

func listInput(ctx context.Context, store storage.Store, in input.Input, filter *folderFilter) (Listing, error) {
	if in.Tree == nil {
		return Listing{Data: []Entry{{Folder: &Folder{Root: in.Name}, Size: in.Size}}}, nil
	}
	l, err := list(ctx, store, subtree{&Folder{Root: in.Tree.Root}, in.Tree}, filter)
	if err != nil {
		return Listing{}, err
	}
	// The filter may have pruned every file, but one must still tell the schema.
	for _, pruned := range l.pruned {
		if len(l.Data)+len(l.Others) > 0 {
			break
		}
		below, err := list(ctx, store, pruned, nil)
		if err != nil {
			return Listing{}, err
		}
		l.Data = below.Data[:min(len(below.Data), 1)]
		l.Others = below.Others
	}
	return l, nil
}

// objection returns why a listing is no Parquet dataset, or nil if it is one.
func (l *Listing) objection(
	ctx context.Context, store storage.Store, name string, skipOthers bool,
) (objection, err error) {
	has := func(what string) error { return fmt.Errorf("%s is %w: it has %s", name, ErrNotParquet, what) }
	otherFormat := slices.IndexFunc(l.Others, func(e Entry) bool { return input.FormatOfName(e.Base) != input.Unknown })
	switch {
	case otherFormat >= 0 && !skipOthers:
		return has(l.Others[otherFormat].Relative()), nil
	case len(l.Data) == 0 && len(l.Unready) > 0:
		return nil, fmt.Errorf("%s has only the files of a write that has not finished: %w", name, fs.ErrNotExist)
	case len(l.Data) == 0:
		return has("no Parquet files"), nil
	}
	first := l.Data[0]
	if first.isNamedAlone() || slices.ContainsFunc(l.Data, func(e Entry) bool { return IsParquetName(e.Base) }) {
		return nil, nil
	}
	// No name tells the format, so the first file's bytes must.
	isParquet, err := startsAsParquet(ctx, store, first)
	if isParquet || err != nil {
		return nil, err
	}
	return has(first.Relative()), nil
}

func startsAsParquet(ctx context.Context, store storage.Store, e Entry) (_ bool, err error) {
	const magic, encryptedMagic = "PAR1", "PARE"
	file, err := store.Open(ctx, e.Name(), e.Size)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	mark := make([]byte, len(magic))
	if file.Size() < int64(len(mark)) {
		return false, nil
	}
	if _, err := file.ReadAt(mark, 0); err != nil || string(mark) != encryptedMagic {
		return string(mark) == magic, err
	}
	// CSV may start with PARENT, so the end must agree.
	_, err = io.ReadFull(io.NewSectionReader(file, file.Size()-int64(len(mark)), int64(len(mark))), mark)
	return string(mark) == encryptedMagic, err
}

// governing returns the tables that have a log and hold listed files. A file that is named on its own is just a file.
func governing(ctx context.Context, store storage.Store, listings []Listing) ([]tablelog.Table, error) {
	var roots []string
	var below []tablelog.Table
	for _, l := range listings {
		if first := l.Data[0]; !first.isNamedAlone() {
			roots = append(roots, first.Root)
		}
		for _, table := range l.Tables {
			// This is the root as the files' names spell it, with its separator.
			prefix := strings.TrimSuffix(location.Join(table.Root, "x"), "x")
			if slices.ContainsFunc(l.Data, func(e Entry) bool { return strings.HasPrefix(e.Name(), prefix) }) {
				below = append(below, table)
			}
		}
	}
	above, err := tablelog.Governing(ctx, store, roots...)
	return append(above, below...), err
}

// tellOfLeftOut gives notice of the files that are not read.
func (l *Listing) tellOfLeftOut(notices *notice.Board) {
	tell := func(entries []Entry, whyOne, whyMany string) {
		switch {
		case len(entries) == 1:
			notices.Tellf("left out %s, %s", location.Redact(entries[0].Name()), whyOne)
		case len(entries) > 1:
			notices.Tellf("left out %s and %d more %s", location.Redact(entries[0].Name()), len(entries)-1, whyMany)
		}
	}
	tell(l.Others, "which is not named like the data files", "that are not named like the data files")
	tell(l.Unready, "whose write has not finished", "whose write has not finished")
	tell(l.Replaced, "which an overwrite has replaced", "that an overwrite has replaced")
}
