package table

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/glob"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/tablelog"
	"github.com/chevron/chevron/internal/fileio/tree"
	"github.com/chevron/chevron/internal/table/hive"
)

// A Folder is one folder of a dataset, with what the folders on the way to it have said.
type Folder struct {
	Root   string
	Path   string   // below Root, with slashes
	Keys   []string // of the key=value folders in Path
	Values []hive.Value
	Marks  JobMarks
}

// Value returns the partition value of a key, which is null if no folder on the way has that key.
func (f *Folder) Value(key string) hive.Value {
	if i := slices.Index(f.Keys, key); i >= 0 {
		return f.Values[i]
	}
	return nil
}

// subfolder returns the folder of that name in f.
func (f *Folder) subfolder(name string) (*Folder, error) {
	below := *f
	below.Path = path.Join(f.Path, name)
	key, value, isPartition := hive.Cut(name)
	if !isPartition {
		return &below, nil
	}
	if slices.Contains(f.Keys, key) {
		return nil, fmt.Errorf("%s gives %s two values", location.Redact(location.Join(f.Root, below.Path)), key)
	}
	below.Keys = append(slices.Clip(f.Keys), key)
	below.Values = append(slices.Clip(f.Values), value)
	return &below, nil
}

// An Entry is a file in a Folder. A file that was named on its own has no Base, and its whole name is the Root.
type Entry struct {
	*Folder
	Base string
	Size int64
}

// Name returns the file's name in the store.
func (e Entry) Name() string {
	if e.isNamedAlone() {
		return e.Root
	}
	return location.Join(e.Root, e.Path, e.Base)
}

func (e Entry) isNamedAlone() bool { return e.Base == "" }

// Relative returns the file's path below the root, with slashes.
func (e Entry) Relative() string { return path.Join(e.Path, e.Base) }

// Job returns the write that made the file, or "" if its name does not say.
func (e Entry) Job() string {
	job, _ := hive.ParseFileName(e.Base)
	return job
}

// Bucket returns the bucket in the file's name, or hive.NoBucket.
func (e Entry) Bucket() int {
	_, bucket := hive.ParseFileName(e.Base)
	return bucket
}

// A Listing is what is below one folder, or matches one pattern.
type Listing struct {
	Data     []Entry // in the order of their paths
	Others   []Entry // not named like Parquet; also in order
	Hidden   []Entry
	Replaced []Entry          // data that an overwrite has yet to delete
	Unready  []Entry          // data of a write that has not finished
	Tables   []tablelog.Table // whose logs were met on the way

	pruned []subtree // in the order of their paths
}

// A subtree is a folder of the store, and what it is to the dataset.
type subtree struct {
	*Folder
	node *tree.Folder
}

// List returns all that is below a folder. It fails if it meets a Delta table.
func List(ctx context.Context, store storage.Store, folder string) (Listing, error) {
	return list(ctx, store, subtree{&Folder{Root: folder}, &tree.Folder{Root: folder}}, nil)
}

// list enters only the folders in which the filter may match. A nil filter matches everywhere.
func list(ctx context.Context, store storage.Store, start subtree, filter *folderFilter) (Listing, error) {
	l := lister{filter: filter, waiting: map[*tree.Folder]*Folder{start.node: start.Folder}}
	isDeltaLog := func(_ *tree.Folder, info storage.Info) bool { return tablelog.IsDeltaLog(info) }
	walker := tree.Walker{Store: store, StopAt: isDeltaLog}
	if err := walker.Walk(ctx, start.node, l.visit); err != nil {
		return Listing{}, err
	}
	tables, err := tablelog.Existing(ctx, store, l.suggested)
	if err != nil {
		return Listing{}, err
	}
	l.Tables = tables
	slices.SortFunc(l.Data, comparePaths)
	slices.SortFunc(l.Others, comparePaths)
	slices.SortFunc(l.pruned, func(a, b subtree) int { return strings.Compare(a.Path, b.Path) })
	return l.Listing, nil
}

func comparePaths(a, b Entry) int {
	if a.Folder == b.Folder {
		return strings.Compare(a.Base, b.Base)
	}
	return strings.Compare(a.Relative(), b.Relative())
}

// A lister sorts what a walk finds into a Listing.
type lister struct {
	Listing
	filter    *folderFilter
	waiting   map[*tree.Folder]*Folder // the folders that the walk has yet to visit
	suggested []tablelog.Table         // by the names of folders alone
}

// visit takes the entries of a folder, and returns the subfolders to enter.
func (l *lister) visit(node *tree.Folder) (enter []*tree.Folder, _ error) {
	name := node.Name()
	if node.Stopped {
		return nil, fmt.Errorf("%s is a Delta table, whose files mean nothing without its log", location.Redact(name))
	}
	folder := l.waiting[node]
	delete(l.waiting, node)
	folder.Marks = folder.Marks.with(node.Entries)
	for _, found := range node.Entries {
		if table, ok := tablelog.Suggested(name, found.Info); ok {
			l.suggested = append(l.suggested, table)
		}
		entry := Entry{folder, found.Name, found.Size}
		switch {
		case found.Below != nil:
			below, err := folder.subfolder(found.Name)
			if err != nil {
				return nil, err
			}
			isPartition := len(below.Keys) > len(folder.Keys)
			if isPartition && !l.filter.mayMatch(below.Keys, below.Values) {
				l.pruned = append(l.pruned, subtree{below, found.Below})
				continue
			}
			l.waiting[found.Below] = below
			enter = append(enter, found.Below)
		case found.Matched:
			l.addFile(entry, !node.Pattern.Matched())
		case glob.IsHidden(found.Name):
			l.Hidden = append(l.Hidden, entry)
		}
	}
	return enter, nil
}

func (l *lister) addFile(e Entry, chosenByPattern bool) {
	switch {
	case !mayBeParquet(e, chosenByPattern):
		l.Others = append(l.Others, e)
	case e.Marks.IsUnfinished(e.Base):
		l.Unready = append(l.Unready, e)
	case e.Marks.Replacing != "" && e.Job() != e.Marks.Replacing:
		l.Replaced = append(l.Replaced, e)
	default:
		l.Data = append(l.Data, e)
	}
}

// mayBeParquet goes by a file's name and size. Hive and Athena give their files no extension, and a pattern may choose
// any that stands for no other format.
func mayBeParquet(e Entry, chosenByPattern bool) bool {
	if IsParquetName(e.Base) {
		return e.Size >= 0
	}
	if e.Size <= 0 || input.FormatOfName(e.Base) != input.Unknown {
		return false
	}
	return chosenByPattern || path.Ext(e.Base) == ""
}

// IsParquetName goes by the last extension, so it is false for a file that is compressed as a whole, such as
// a.parquet.gz.
func IsParquetName(name string) bool {
	name = strings.TrimSuffix(name, ".encrypted") // as the format's own test files have
	return input.FormatOfName("a"+path.Ext(name)) == input.Parquet
}
