package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"github.com/chevron/chevron/internal/fileio/location"
)

// FS returns a Store that reads a file system, such as an embed.FS, a zip.Reader or that of an os.Root. Create and
// Delete fail with errors.ErrUnsupported.
//
// It ignores a name's scheme, so it can also stand beside the local files: with Schemes{"assets": FS(fsys)}, the name
// assets://data/a.csv is data/a.csv in fsys.
//
// A file that can neither read at offsets nor seek is copied as far as it is read, to the system's temporary folder
// unless it is small.
func FS(fsys fs.FS) Store { return fsStore{fsys} }

type fsStore struct{ fsys fs.FS }

// pathInFS returns a name as io/fs spells it. One that is absolute or leads outside is missing.
func pathInFS(name string) (string, error) {
	inside := filepath.ToSlash(name)
	if location.IsURL(name) {
		_, inside, _ = strings.Cut(name, "://")
		inside = strings.TrimPrefix(inside, "/")
	}
	inside = path.Clean(inside)
	if !fs.ValidPath(inside) {
		return "", fs.ErrNotExist
	}
	return inside, nil
}

var errIrregular = fmt.Errorf("not a regular file: %w", errors.ErrUnsupported)

// stat refuses a pipe or a device. Callers take UnknownSize for something that they may open among the local files.
func (s fsStore) stat(name string) (inside string, _ fs.FileInfo, _ error) {
	inside, err := pathInFS(name)
	if err != nil {
		return "", nil, explain(name, err)
	}
	info, err := fs.Stat(s.fsys, inside)
	if err != nil {
		return "", nil, explain(name, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", nil, explain(name, errIrregular)
	}
	return inside, info, nil
}

func (s fsStore) Stat(_ context.Context, name string) (Info, error) {
	_, info, err := s.stat(name)
	if err != nil {
		return Info{}, err
	}
	return describe(info), nil
}

func (s fsStore) Open(ctx context.Context, name string, _ int64) (File, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	inside, info, err := s.stat(name) // before opening, which would wait for the writer of a pipe
	if err != nil {
		return nil, err
	}
	if info.IsDir() { // An object store has no file by a folder's name either.
		return nil, fmt.Errorf("%s is a folder: %w", name, fs.ErrNotExist)
	}
	opened, err := s.fsys.Open(inside)
	if err != nil {
		return nil, explain(name, err)
	}
	file, err := withOffsets(ctx, opened)
	if err != nil {
		_ = opened.Close() // Nothing was read.
		return nil, explain(name, err)
	}
	return file, nil
}

func (s fsStore) List(ctx context.Context, folder, after string) iter.Seq2[Info, error] {
	read := func() ([]fs.DirEntry, error) {
		inside, info, err := s.stat(folder)
		if err != nil || !info.IsDir() {
			return nil, err
		}
		entries, err := fs.ReadDir(s.fsys, inside)
		if err != nil {
			return nil, explain(folder, err)
		}
		return entries, nil
	}
	return listEntries(ctx, after, read, func(entry fs.DirEntry) (Info, error) { return s.describeEntry(folder, entry) })
}

// describeEntry follows links to files only. Whatever else is no folder is listed as an empty file, which Open refuses.
func (s fsStore) describeEntry(folder string, entry fs.DirEntry) (Info, error) {
	if entry.IsDir() {
		return Info{Name: entry.Name(), Folder: true}, nil
	}
	name := location.Join(folder, entry.Name())
	if entry.Type().IsRegular() {
		info, err := entry.Info()
		if err != nil {
			return Info{}, explain(name, err)
		}
		return describe(info), nil
	}
	described := Info{Name: entry.Name()}
	if _, target, err := s.stat(name); err == nil && !target.IsDir() {
		described.Size = target.Size()
		described.ModTime = target.ModTime()
	}
	return described, nil
}

var errReadOnly = fmt.Errorf("an fs.FS is read-only: %w", errors.ErrUnsupported)

func (fsStore) Create(_ context.Context, name string, _ bool) (Writer, error) {
	return nil, explain(name, errReadOnly)
}

// Delete succeeds where there is nothing to remove, so that undoing a write that could not start adds no error.
func (s fsStore) Delete(_ context.Context, name string) error {
	if _, _, err := s.stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return explain(name, errReadOnly)
}
