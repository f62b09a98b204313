package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Options configure Resolve.
type Options struct {
	From    Format       // Unknown tells each source's format from its bytes and its name
	Stdin   io.Reader    // what "-" reads; os.Stdin if nil
	TempDir string       // where a pipe is kept; the system's folder if empty
	Notice  func(string) // may be nil
}

// Resolve expands files, folders, patterns and "-" into sources, in the order given and then by name.
// The sources stop reading when ctx ends. The caller closes them.
func Resolve(ctx context.Context, names []string, opts Options) ([]*Source, error) {
	r := resolver{ctx: ctx, Options: opts}
	for i, name := range names {
		var err error
		switch {
		case name != "-":
			err = r.addName(name)
		case slices.Contains(names[:i], name):
			err = errors.New("standard input is named twice")
		default:
			err = r.addStdin()
		}
		if err != nil {
			return nil, errors.Join(err, closeAll(r.sources))
		}
	}
	return r.sources, nil
}

func closeAll(sources []*Source) error {
	var err error
	for _, source := range sources {
		err = errors.Join(err, source.Close())
	}
	return err
}

type resolver struct {
	Options
	ctx     context.Context
	sources []*Source
}

func (r *resolver) add(s *Source) error {
	s.ctx, s.tempDir = r.ctx, r.TempDir
	r.sources = append(r.sources, s)
	if err := s.identify(r.From); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

func (r *resolver) addStdin() error {
	stdin := r.Stdin
	if stdin == nil {
		stdin = os.Stdin
	}
	s := &Source{Name: "standard input", size: -1}
	if file, ok := stdin.(*os.File); ok {
		s.info, _ = file.Stat() // only to keep the output from replacing it
	}
	s.pipe = newSpool(r.ctx, r.TempDir, func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil })
	return r.add(s)
}

// IsPattern reports whether name has wildcards.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// addName takes name as a pattern only if no file has that name.
func (r *resolver) addName(name string) error {
	if _, err := os.Lstat(name); err == nil || !IsPattern(name) {
		return r.addPath(name)
	}
	matches, err := glob(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(matches) == 0 {
		return fmt.Errorf("%s: no file matches: %w", name, fs.ErrNotExist)
	}
	for _, match := range matches {
		if err := r.addPath(match); err != nil {
			return err
		}
	}
	return nil
}

// glob is filepath.Glob, where ** also stands for any number of folders and no wildcard matches a hidden file.
func glob(pattern string) ([]string, error) {
	before, after, deep := strings.Cut(filepath.ToSlash(pattern), "**/")
	if !deep {
		matches, err := filepath.Glob(pattern)
		if !isHidden(filepath.Base(pattern)) {
			matches = slices.DeleteFunc(matches, func(match string) bool { return isHidden(filepath.Base(match)) })
		}
		return matches, err
	}
	var matches []string
	for {
		found, err := glob(before + after)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
		if deeper, _ := filepath.Glob(before + "*"); len(deeper) == 0 {
			slices.Sort(matches)
			return slices.Compact(matches), nil
		}
		before += "[^._]*/"
	}
}

func (r *resolver) addPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, withoutPath(err))
	case info.IsDir():
		return r.addFolder(path)
	case info.Mode().IsRegular():
		return r.add(&Source{Name: path, path: path, info: info, size: info.Size()})
	}
	pipe := newSpool(r.ctx, r.TempDir, func() (io.ReadCloser, error) { return os.Open(path) })
	return r.add(&Source{Name: path, pipe: pipe, info: info, size: -1})
}

// addFolder takes the data files at any depth, and tells of the others.
func (r *resolver) addFolder(folder string) error {
	var others []string
	before := len(r.sources)
	root := folder + string(filepath.Separator) // so that a link to a folder is followed
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && entry.Name() == "_delta_log":
			return fmt.Errorf("%s is a Delta table, whose files cannot be read without its log", filepath.Dir(path))
		case isHidden(entry.Name()) && entry.IsDir():
			return filepath.SkipDir
		case isHidden(entry.Name()) || entry.IsDir():
			return nil
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || !r.wants(path) {
			others = append(others, path)
			return nil
		}
		return r.addPath(path)
	})
	switch {
	case err != nil:
		return err
	case len(r.sources) == before:
		return fmt.Errorf("%s: the folder holds no data files", folder)
	case len(others) == 1 && r.Notice != nil:
		r.Notice(fmt.Sprintf("left out %s, which is not named like the data files", others[0]))
	case len(others) > 1 && r.Notice != nil:
		r.Notice(fmt.Sprintf("left out %s and %d more that are not named like the data files", others[0], len(others)-1))
	}
	return nil
}

func (r *resolver) wants(path string) bool {
	_, extension := SplitName(path)
	format, known := extensions[extension]
	return known && (r.From == Unknown || format == r.From || extension == "" || format == Unknown && r.From.IsText())
}

// isHidden follows Hadoop and Spark, whose folders hold markers such as _SUCCESS and .part-0.crc.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
