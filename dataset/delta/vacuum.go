package delta

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chevron/chevron/dataset/delta/internal/deletion"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/glob"
	"github.com/chevron/chevron/internal/location"
	"github.com/chevron/chevron/internal/parallel"
)

// VacuumOptions configure Vacuum.
type VacuumOptions struct {
	Storage storage.Store
	// Retain, unless nil, replaces the table's retention, which is seven days unless the table sets another.
	Retain *time.Duration
	// Force allows a Retain below the table's. A writer that takes longer than Retain may then lose its files.
	Force bool
	// DryRun deletes nothing.
	DryRun bool
}

// Vacuum deletes the files of a table that no version within the retention needs and that are older than it, and
// returns them. It leaves the log, hidden files, other tables below the folder, and what no writer could have left.
func Vacuum(ctx context.Context, folder string, opts VacuumOptions) ([]File, error) {
	open := func() (*txlog.Snapshot, error) {
		t, err := Open(ctx, folder, OpenOptions{Storage: opts.Storage})
		if err != nil {
			return nil, err
		}
		return t.state, t.state.CheckWrite()
	}
	s, err := open()
	if err != nil {
		return nil, err
	}
	retention := s.Retention()
	if r := opts.Retain; r != nil && (*r < 0 || *r < retention && !opts.Force) {
		return nil, fmt.Errorf("%s keeps files for %g hours; less can break its readers and writers, and needs --force",
			s.Log, retention.Hours())
	} else if r != nil {
		retention = *r
	}
	cutoff := time.Now().Add(-retention)
	old, err := listOld(ctx, s.Log, cutoff)
	if err == nil {
		s, err = open() // a commit during the listing may have brought an old file back
	}
	if err != nil {
		return nil, err
	}
	keep, err := neededSince(ctx, s, cutoff)
	if err != nil {
		return nil, err
	}
	old = slices.DeleteFunc(old, func(f File) bool { return keep.has(f.Name) || !isWritersFile(s, f.Name) })
	paths := make([]string, len(old))
	for i, f := range old {
		paths[i], old[i].Name = f.Name, location.Join(folder, f.Name)
	}
	if !opts.DryRun {
		err = sink.Delete(ctx, s.Log.Store, folder, paths)
	}
	return old, err
}

// isWritersFile tells data files and deletion vectors, committed or not, from what a user keeps beside them. They are
// in the table's folder, in that of a partition, or in one with a short random name.
func isWritersFile(s *txlog.Snapshot, name string) bool {
	folders := strings.Split(name, "/")
	folders, base := folders[:len(folders)-1], folders[len(folders)-1]
	if isVector, _ := path.Match("deletion_vector_*.bin", base); isVector {
		return true
	} else if path.Ext(base) != ".parquet" {
		return false
	}
	if len(folders) == 1 && s.IsRandomPrefix(folders[0]) {
		return true
	}
	return !slices.ContainsFunc(folders, func(folder string) bool { return !strings.Contains(folder, "=") })
}

// listOld returns the files that were last changed before the cutoff, with names from the table's folder.
func listOld(ctx context.Context, log *txlog.Log, cutoff time.Time) (old []File, _ error) {
	err := walk(ctx, log, func(name string, info storage.Info) {
		if info.Size >= 0 && !info.ModTime.IsZero() && info.ModTime.Before(cutoff) {
			old = append(old, File{name, info.Size})
		}
	})
	return old, err
}

// walk visits the files below a table's folder, apart from hidden ones and those of other tables.
func walk(ctx context.Context, log *txlog.Log, visit func(name string, info storage.Info)) error {
	for folders := []string{""}; len(folders) > 0; {
		listed := make([][]storage.Info, len(folders))
		err := parallel.Each(txlog.Requests, len(folders), func(i int) error {
			for info, err := range log.Store.List(ctx, location.Join(log.Root, folders[i]), "") {
				if err != nil || info.Name == txlog.Folder && folders[i] != "" {
					listed[i] = nil
					return err
				} else if !glob.IsHidden(info.Name) {
					listed[i] = append(listed[i], info)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		var below []string
		for i, entries := range listed {
			for _, info := range entries {
				if name := path.Join(folders[i], info.Name); info.Folder {
					below = append(below, name)
				} else {
					visit(name, info)
				}
			}
		}
		folders = below
	}
	return nil
}

// needed is a set of files, in which a false match only keeps a file. So it ignores case, as some file systems do, and
// has only the last element of a path that starts elsewhere, since that may be this folder by another name.
type needed map[string]bool

func (n needed) has(name string) bool {
	name = strings.ToLower(name)
	return n[name] || n["*/"+path.Base(name)]
}

func (n needed) add(uri string, vector *deletion.Vector) error {
	vectorURI, err := txlog.VectorURI(vector)
	for _, uri := range []string{uri, vectorURI} {
		name := path.Clean(strings.ToLower(txlog.DecodePath(uri)))
		if txlog.IsAbsolute(uri) || !fs.ValidPath(name) {
			name = "*/" + path.Base(name)
		}
		n[name] = true
	}
	return err
}

func (n needed) addRemoved(removes []*txlog.Remove, stillNeeded func(*txlog.Remove) bool) error {
	for _, remove := range removes {
		if !stillNeeded(remove) {
			continue
		} else if err := n.add(remove.Path, remove.DeletionVector); err != nil {
			return err
		}
	}
	return nil
}

// neededSince returns the files of all versions that were the latest at some time after the cutoff.
func neededSince(ctx context.Context, s *txlog.Snapshot, cutoff time.Time) (needed, error) {
	keep := needed{}
	for _, add := range s.Files() {
		if err := keep.add(add.Path, add.DeletionVector); err != nil {
			return nil, err
		}
	}
	isRecent := func(r *txlog.Remove) bool { return r.DeletionTimestamp > cutoff.UnixMilli() }
	if err := keep.addRemoved(s.Tombstones(), isRecent); err != nil {
		return nil, err
	}
	// A remove need not have a time, and checkpoints forget those that are older than the table's own retention.
	return keep, s.History(ctx, cutoff, 0, func(_ int64, _ time.Time, actions *txlog.Actions) error {
		return keep.addRemoved(actions.Removes, func(r *txlog.Remove) bool { return r.DeletionTimestamp == 0 || isRecent(r) })
	})
}
