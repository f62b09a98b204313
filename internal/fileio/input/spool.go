package input

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/chevron/chevron/internal/fileio/tempfile"
)

// keptInMemory is enough to tell a pipe's format, and lets small pipes do without a temporary file.
const keptInMemory = 8 << 20

var errPassedOnce = errors.New("a pipe cannot be read again")

// A spool keeps what has been read from a pipe: the start in memory and the rest in a temporary file.
type spool struct {
	temp   tempfile.Folder
	cancel context.CancelFunc

	mu       sync.Mutex // guards the fields below, and is held while a read waits for the pipe
	pipe     *aheadReader
	head     []byte
	tail     *tempfile.File
	kept     int64 // the bytes in head and tail
	taken    int64 // the bytes read from the pipe, which are more than kept only in the last pass
	lastPass bool
	err      error
}

func newSpool(ctx context.Context, temp tempfile.Folder, open func() (io.ReadCloser, error)) *spool {
	ctx, cancel := context.WithCancel(ctx)
	return &spool{temp: temp, cancel: cancel, pipe: readAhead(ctx, false, chunksAhead, open)}
}

func (s *spool) stopKeeping() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastPass = true
}

// readAt gives kept bytes, or else the next ones of the pipe. It may give fewer than there are.
func (s *spool) readAt(ctx context.Context, p []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.err != nil:
		return 0, s.err
	case offset < int64(len(s.head)):
		return copy(p, s.head[offset:]), nil
	case offset < s.kept:
		return s.tail.ReadAt(p[:min(int64(len(p)), s.kept-offset)], offset-int64(len(s.head)))
	case offset != s.taken:
		return 0, errPassedOnce
	}
	n, err := s.pipe.read(ctx, p)
	s.taken += int64(n)
	if !s.lastPass {
		s.err = s.keep(p[:n])
		if s.err != nil {
			return 0, s.err
		}
	}
	return n, withoutPath(err)
}

func (s *spool) keep(p []byte) (err error) {
	s.kept += int64(len(p))
	if s.kept <= keptInMemory {
		s.head = append(s.head, p...)
		return nil
	}
	if s.tail == nil {
		s.tail, err = s.temp.Create()
		if err != nil {
			return err
		}
	}
	_, err = s.tail.Write(p)
	return err
}

// close does not wait for the reading goroutine: nothing portable interrupts a read of standard input.
func (s *spool) close() error {
	s.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	tail := s.tail
	s.head = nil
	s.tail = nil
	s.err = errPassedOnce
	if tail == nil {
		return nil
	}
	return tail.Close()
}

// A spoolReader is one pass over a pipe.
type spoolReader struct {
	ctx    context.Context
	source *Source
	offset int64
}

func (r *spoolReader) Read(p []byte) (int, error) {
	n, err := r.source.pipe.readAt(r.ctx, p, r.offset)
	r.offset += int64(n)
	r.source.count(n)
	return n, err
}
