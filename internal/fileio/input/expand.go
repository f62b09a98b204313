package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/glob"
	"github.com/chevron/chevron/internal/fileio/localfile"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/tablelog"
	"github.com/chevron/chevron/internal/fileio/tree"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/setting"
)

const (
	stdinName = "-"
	// requests is how many files are identified side by side.
	requests = 16
)

// Sources expands the inputs into files, pipes and members of archives, in the order given and then by name, and tells
// the format of each. It lists only the folders that no earlier walk has. It can be called once, and the inputs
// need no Close after it.
//
// The sources stop reading when the context of Locate ends. The caller closes them.
func (in *Inputs) Sources() ([]*Source, error) {
	e := expansion{Inputs: in}
	err := e.run()
	if err := errors.Join(err, e.scratch.release()); err != nil {
		return nil, errors.Join(err, closeAll(e.sources), closeAll(e.parts), in.Close())
	}
	openAheadInOrder(e.sources)
	return e.sources, nil
}

func closeAll(sources []*Source) error {
	var err error
	for _, source := range sources {
		err = errors.Join(err, source.Close())
	}
	return err
}

func (in *Inputs) newSource(path string, size int64) *Source {
	return &Source{Name: location.Redact(path), ctx: in.ctx, opts: in.opts, path: path, size: size}
}

// An expansion gathers the sources of some inputs.
type expansion struct {
	*Inputs
	sources []*Source

	parts          []*Source // all that were made of archives, for closing after an error
	scratch        *scratch  // nil until it is needed
	leftOutMembers []string
}

func (e *expansion) run() error {
	for _, located := range e.All {
		if err := e.add(located); err != nil {
			return err
		}
	}
	if err := e.refuseKeysFile(); err != nil {
		return err
	}
	if err := e.refusePipes(); err != nil {
		return err
	}
	files, err := e.openArchives(e.sources, 0)
	if err != nil {
		return err
	}
	e.sources = files
	e.tellOfLeftOut(e.leftOutMembers)
	if e.opts.Shard.Count > 0 {
		return e.keepShare()
	}
	return nil
}

// identify tells the format of each source. The first remote files stay open, since they are read next.
func (e *expansion) identify(sources []*Source) error {
	return parallel.Each(requests, len(sources), func(i int) error {
		s := sources[i]
		if s.isRemote() && s.inside == "" && i < filesAhead {
			s.kept = true
		}
		return s.named(s.identify(e.opts.From))
	})
}

func (e *expansion) add(located Input) error {
	switch {
	case located.Kind == DeltaTable:
		return deltaTableError(located.Name)
	case located.Kind == Folder:
		return e.addTree(located)
	case located.Name == stdinName:
		e.addStdin()
	case located.source != nil:
		e.sources = append(e.sources, located.source)
	default:
		e.addFile(located.Name, located.Size).wanted = located.wanted
	}
	return nil
}

func deltaTableError(folder string) error {
	return fmt.Errorf("%s is a Delta table, whose files cannot be read without its log", location.Redact(folder))
}

func (e *expansion) addStdin() {
	stdin := e.opts.Stdin
	if stdin == nil {
		stdin = os.Stdin
	}
	s := &Source{Name: "standard input", ctx: e.ctx, opts: e.opts, size: storage.UnknownSize}
	if file, ok := stdin.(*os.File); ok {
		s.info, _ = file.Stat() // This only keeps the output from replacing the input.
		// A file that is redirected to standard input can change like any other. A pipe cannot be watched.
		if redirected, err := localfile.Watch(file); err == nil {
			s.watch.open = append(s.watch.open, redirected)
		}
	}
	s.pipe = newSpool(e.ctx, e.opts.Resources.Temp(), func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil })
	e.sources = append(e.sources, s)
}

func (e *expansion) addFile(path string, size int64) *Source {
	s := e.newSource(path, size)
	if size < 0 && !s.isRemote() {
		s.pipe = newSpool(e.ctx, e.opts.Resources.Temp(), func() (io.ReadCloser, error) { return os.Open(path) })
	}
	e.sources = append(e.sources, s)
	return s
}

// A match is a file or a folder that an input names, itself or by a pattern.
type match struct {
	name   string
	size   int64
	folder *tree.Folder // nil for a file
}

// addTree adds each file that a pattern matches, whatever its name, and the data files of each folder.
func (e *expansion) addTree(located Input) error {
	matches, err := e.findMatches(located.Tree)
	if err != nil {
		return err
	}
	if len(matches) == 0 {
		return e.addMatchingArchives(located.Name)
	}
	before := len(e.sources)
	for _, m := range matches {
		if m.folder == nil {
			e.addFile(m.name, m.size)
			continue
		}
		if err := e.addFolder(m); err != nil {
			return err
		}
	}
	if !e.opts.PathColumns {
		e.tellOfPartitions(location.Redact(located.Tree.Name()), e.sources[before:])
	}
	return nil
}

// addMatchingArchives takes a pattern that goes on into archives, such as *.zip/orders.csv, and matches nothing else.
func (e *expansion) addMatchingArchives(pattern string) error {
	before := len(e.sources)
	if archives, wanted, found := cutAtArchive(pattern); found && glob.IsPattern(archives) {
		root, rest, err := glob.Parse(archives)
		if err != nil {
			return err
		}
		matches, err := e.findMatches(&tree.Folder{Root: root, Pattern: rest})
		if err != nil {
			return err
		}
		for _, m := range matches {
			if m.folder == nil {
				e.addFile(m.name, m.size).wanted = wanted
			}
		}
	}
	if len(e.sources) == before {
		return fmt.Errorf("%s: no file matches: %w", location.Redact(pattern), fs.ErrNotExist)
	}
	return nil
}

// findMatches lists all that is needed of a tree. It returns the matches by name, with none below another.
func (e *expansion) findMatches(root *tree.Folder) ([]match, error) {
	var matches []match
	if root.Pattern.Matched() {
		matches = append(matches, match{name: root.Root, folder: root})
	}
	isLogInMatch := func(f *tree.Folder, info storage.Info) bool {
		return f.Pattern.Matched() && tablelog.IsDeltaLog(info)
	}
	walker := tree.Walker{Store: e.opts.Storage, MatchesOnly: true, StopAt: isLogInMatch}
	err := walker.Walk(e.ctx, root, func(f *tree.Folder) ([]*tree.Folder, error) {
		if f.Stopped {
			return nil, deltaTableError(spelledName(f))
		}
		if f.Pattern.Matched() {
			return f.Subfolders(), nil
		}
		for _, entry := range f.Entries {
			if entry.Matched {
				matches = append(matches, match{location.Join(f.Root, f.Path, entry.Name), entry.Size, entry.Below})
			}
		}
		return f.Subfolders(), nil
	})
	slices.SortFunc(matches, func(a, b match) int {
		return strings.Compare(filepath.ToSlash(a.name), filepath.ToSlash(b.name))
	})
	return matches, err
}

// spelledName returns a folder's name for a message, in which a root is as the user gave it.
func spelledName(f *tree.Folder) string {
	if f.Path == "" {
		return f.Root
	}
	return f.Name()
}

// addFolder adds the data files of a listed folder, at any depth, and gives notice of the others. An archive beside
// data files is often a copy of them, so archives count only where there is nothing else.
func (e *expansion) addFolder(m match) error {
	before := len(e.sources)
	others := e.addFiles(m.folder, func(path string) bool { return isNamedLike(path, e.opts.From) }, nil)
	if len(e.sources) == before {
		others = e.addFiles(m.folder, IsArchiveName, nil)
	}
	if len(e.sources) == before {
		return fmt.Errorf("%s: the folder holds no data files", location.Redact(m.name))
	}
	e.tellOfLeftOut(others)
	return nil
}

func (e *expansion) tellOfLeftOut(others []string) {
	notices := e.opts.Resources.Notices
	switch {
	case len(others) == 1:
		notices.Tellf("left out %s, which is not named like the data files", others[0])
	case len(others) > 1:
		notices.Tellf("left out %s and %d more that are not named like the data files", others[0], len(others)-1)
	}
}

// addFiles goes depth first, and appends the names of the files that it leaves out to others.
func (e *expansion) addFiles(f *tree.Folder, accept func(path string) bool, others []string) []string {
	folder := f.Name()
	for _, entry := range f.Entries {
		path := location.Join(folder, entry.Name)
		switch {
		case !entry.Matched: // It is hidden.
		case entry.Folder:
			others = e.addFiles(entry.Below, accept, others)
		case entry.Size >= 0 && accept(path):
			e.addFile(path, entry.Size)
		default:
			others = append(others, location.Redact(path))
		}
	}
	return others
}

// isNamedLike reports whether a file in a folder may hold data of a format, which is any if it is Unknown.
func isNamedLike(path string, wanted Format) bool {
	_, extension := SplitName(path)
	format, isData := extensions[extension]
	if !isData {
		return false
	}
	mayBeText := format == Unknown && wanted.IsText()
	return wanted == Unknown || format == wanted || extension == "" || mayBeText
}

// tellOfPartitions gives notice of the first key=value folder below root, which a Parquet dataset would make a column.
func (e *expansion) tellOfPartitions(root string, sources []*Source) {
	isParquet := func(s *Source) bool { return FormatOfName(s.Name) == Parquet }
	isText := func(s *Source) bool { return FormatOfName(s.Name).IsText() }
	if slices.ContainsFunc(sources, isParquet) && slices.ContainsFunc(e.sources, isText) {
		return // No job reads both, so an error follows.
	}
	notices := e.opts.Resources.Notices
	for _, s := range sources {
		elements := strings.Split(filepath.ToSlash(strings.TrimPrefix(s.Name, root)), "/")
		for _, folder := range elements[:len(elements)-1] {
			if strings.Index(folder, "=") > 0 {
				notices.Tellf("folders such as %s give no column, as they would if all inputs were Parquet; %w adds them",
					folder, setting.PathColumns)
				return
			}
		}
	}
}
