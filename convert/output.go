package convert

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chevron/chevron/internal/atomicfile"
	"github.com/chevron/chevron/internal/input"
)

// An output is where a sink's bytes go. *atomicfile.File is one.
type output interface {
	io.Writer
	Size() int64
	InPlace() bool
	Rewind() error
	Commit() error
	Abort()
}

// deriveName gives the output of one input file that file's name with a new extension.
func deriveName(inputs []string, extension string) (string, error) {
	if len(inputs) == 1 && inputs[0] != "-" {
		// A missing file gets a name too, so that the error is about the file.
		info, err := os.Stat(inputs[0])
		if err == nil && info.Mode().IsRegular() || err != nil && !input.IsPattern(inputs[0]) {
			stem, _ := input.SplitName(inputs[0])
			return stem + extension, nil
		}
	}
	return "", usage("name the output with -o; only a single input file gives it a name")
}

func (j *job) createOutput(path string, derived bool) (output, error) {
	if path == "-" {
		switch stdout := j.Stdout.(type) {
		case nil:
			return atomicfile.Borrow(os.Stdout, "standard output"), nil
		case *os.File:
			return atomicfile.Borrow(stdout, "standard output"), nil
		}
		return &writerOutput{Writer: j.Stdout}, nil
	}
	if j.Text.Rejects != "" && atomicfile.SamePath(path, j.Text.Rejects) {
		return nil, usage("the output and --rejects are the same file, %s", path)
	}
	file, err := j.create(path, !derived)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil, fmt.Errorf("%w; name it with -o to replace it", err)
	case err != nil:
		return nil, err
	}
	return file, nil
}

// create starts a file that is none of the inputs.
func (j *job) create(path string, replace bool) (*atomicfile.File, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]) {
		return nil, fmt.Errorf("%s is a folder; name a file", filepath.Clean(path))
	}
	for _, source := range j.sources {
		if err == nil && info.Mode().IsRegular() && source.Is(info) {
			return nil, fmt.Errorf("%s is an input, and is never replaced; name another file", path)
		}
	}
	return atomicfile.Create(j.ctx, path, replace)
}

// A writerOutput is an io.Writer of the caller's.
type writerOutput struct {
	io.Writer
	size int64
}

func (w *writerOutput) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.size += int64(n)
	return n, err
}

func (w *writerOutput) Size() int64 { return w.size }
func (*writerOutput) InPlace() bool { return true }
func (*writerOutput) Rewind() error { return errors.ErrUnsupported }
func (*writerOutput) Commit() error { return nil }
func (*writerOutput) Abort()        {}
