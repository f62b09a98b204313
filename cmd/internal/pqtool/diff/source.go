package diff

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/resources"
)

const stdinName = "-"

// A source is one of the two inputs. Text may be opened several times, once the other side's types are known.
type source struct {
	name    string
	label   string // the name as it may be shown
	isText  bool
	isJSON  bool
	spool   *tempfile.File // the bytes of a pipe, or nil
	options convert.Options
	reader  *batches.Reader
	told    map[string]bool // the notices so far, which another opening would repeat
	// tagsVariants is set if every Variant stands against another, so that a date need not equal its string.
	tagsVariants bool
	// origins has the path in the text of each column that flattening has made.
	origins map[string][]string
}

// locate finds out whether an input is text, and keeps a copy of a pipe.
func locate(ctx context.Context, name string, opts convert.Options, res resources.Resources) (*source, error) {
	s := &source{name: name, label: location.Redact(name), told: map[string]bool{}}
	if name == stdinName {
		s.label = "standard input"
	}
	err := s.spoolIfPipe(res.Temp())
	if err == nil {
		err = s.findFormat(ctx, opts, res)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *source) spoolIfPipe(temp tempfile.Folder) error {
	pipe := os.Stdin
	if s.name != stdinName {
		if !isPipe(s.name) {
			return nil
		}
		file, err := os.Open(s.name)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // It is only read.
		pipe = file
	}
	spool, err := temp.Create()
	if err != nil {
		return err
	}
	s.spool = spool
	_, err = io.Copy(spool, pipe)
	return err
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// names returns what stands for the input, and what standard input then is.
func (s *source) names() ([]string, io.Reader) {
	if s.spool == nil {
		return []string{s.name}, nil
	}
	return []string{stdinName}, io.NewSectionReader(s.spool, 0, s.spool.Size())
}

func (s *source) findFormat(ctx context.Context, opts convert.Options, res resources.Resources) error {
	names, stdin := s.names()
	res.Notices = nil // reading the rows gives them
	located, err := input.Locate(ctx, names, input.Options{
		From: input.Format(opts.From), Storage: opts.Storage, Stdin: stdin, Delta: input.DeltaInFolders, Resources: res,
	})
	if err != nil {
		return err
	}
	if _, isTable := located.First(input.DeltaTable); isTable {
		return located.Close()
	}
	files, err := located.Sources()
	if err != nil {
		return err
	}
	s.isText = len(files) > 0 && files[0].Format.IsText()
	s.isJSON = s.isText && files[0].Format == input.Format(convert.JSON)
	for _, file := range files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// open starts to read from the first row, with types for some paths beside those that the user gave.
func (s *source) open(ctx context.Context, types map[string]string) error {
	s.closeReader()
	opts := s.options
	if len(types) > 0 {
		opts.Reshape.Types = maps.Clone(types)
		maps.Copy(opts.Reshape.Types, s.options.Reshape.Types)
	}
	opts.Notice = s.tell
	names, stdin := s.names()
	opts.Stdin = stdin
	reader, err := convert.Open(ctx, names, opts)
	if err != nil {
		return err
	}
	mem := cmp.Or(opts.Allocator, memory.DefaultAllocator)
	printVariants := conform.PrintVariants
	if s.tagsVariants {
		printVariants = conform.PrintTaggedVariants
	}
	s.reader = conform.TypeGeometries(mem, printVariants(mem, reader))
	return nil
}

func (s *source) tell(message string) {
	if s.options.Notice != nil && !s.told[message] {
		s.told[message] = true
		s.options.Notice(message)
	}
}

func (s *source) closeReader() {
	if s.reader != nil {
		s.reader.Release()
		s.reader = nil
	}
}

func (s *source) close() {
	s.closeReader()
	if s.spool != nil {
		_ = s.spool.Close() // it was only read
	}
}

// pull returns the next batch, which the caller releases, or nil at the end.
func (s *source) pull() (arrow.RecordBatch, error) { return batches.Pull(s.reader) }
