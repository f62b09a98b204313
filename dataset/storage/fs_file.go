package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/chevron/chevron/internal/fileio/localfile"
	"github.com/chevron/chevron/internal/fileio/tempfile"
)

// An fsFile is a file of an fs.FS. The section gives every file system the same behaviour at the file's end.
type fsFile struct {
	*io.SectionReader
	io.Closer
}

// withOffsets returns a file that can be read at offsets, in the cheapest way that it allows.
func withOffsets(ctx context.Context, file fs.File) (File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	switch f := file.(type) {
	case *os.File:
		return localfile.Watch(f)
	case io.ReaderAt:
		return fsFile{io.NewSectionReader(f, 0, size), file}, nil
	case io.ReadSeeker:
		return fsFile{io.NewSectionReader(&seekingFile{file: f}, 0, size), file}, nil
	}
	copied := &copiedFile{file: file, size: size, kept: tempfile.Buffer{Folder: tempfile.In(ctx, "")}}
	return fsFile{io.NewSectionReader(copied, 0, size), copied}, nil
}

// A seekingFile lets readers take turns at a file's one position.
type seekingFile struct {
	mu   sync.Mutex
	file io.ReadSeeker
}

func (f *seekingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, err := f.file.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(f.file, p)
	return n, endedEarly(err)
}

// endedEarly explains the end of a file within the size that it gave. Readers would take io.EOF for its true end.
func endedEarly(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// A copiedFile keeps what has been read of a file that can only be read in order.
type copiedFile struct {
	mu   sync.Mutex
	file fs.File
	size int64
	kept tempfile.Buffer
	err  error // of copying, after which the position in the file is unknown
}

func (f *copiedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = f.copyUpTo(offset + int64(len(p)))
	}
	if f.err != nil {
		return 0, f.err
	}
	return f.kept.ReadAt(p, offset)
}

func (f *copiedFile) copyUpTo(end int64) error {
	if end <= f.kept.Size() {
		return nil
	}
	if _, err := io.CopyN(&f.kept, f.file, end-f.kept.Size()); err != nil || end < f.size {
		return endedEarly(err)
	}
	// A member of a zip file reports a wrong checksum only to a read past its last byte.
	extra, err := io.Copy(io.Discard, io.LimitReader(f.file, 1))
	if extra > 0 {
		return ErrChanged
	}
	return err
}

func (f *copiedFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = fs.ErrClosed
	return errors.Join(f.kept.Close(), f.file.Close())
}
