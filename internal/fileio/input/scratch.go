package input

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/chevron/chevron/internal/fileio/tempfile"
)

// A scratch is the one temporary file of an expansion, for what cannot be read where it is stored. It is removed when
// the expansion and all the sources in it have released it.
type scratch struct {
	file   *tempfile.File
	buffer []byte // for copying
	users  atomic.Int64
}

// retain and release do nothing to a nil scratch.
func (s *scratch) retain() *scratch {
	if s != nil {
		s.users.Add(1)
	}
	return s
}

func (s *scratch) release() error {
	if s == nil || s.users.Add(-1) > 0 {
		return nil
	}
	return s.file.Close()
}

// copyToScratch appends all that a reader gives to the scratch file.
func (e *expansion) copyToScratch(r io.Reader) (extent, error) {
	if e.scratch == nil {
		file, err := e.opts.Resources.Temp().Create()
		if err != nil {
			return extent{}, err
		}
		e.scratch = &scratch{file: file, buffer: make([]byte, chunkSize)}
		e.scratch.retain()
	}
	offset := e.scratch.file.Size()
	size, err := io.CopyBuffer(e.scratch.file, r, e.scratch.buffer)
	return extent{offset: offset, size: size, inScratch: true}, err
}

// copySource appends a source's decompressed bytes to the scratch file.
func (e *expansion) copySource(s *Source) (extent, error) {
	s.LastPass()
	stream, err := s.open(false, s.opts.allowance(1))
	if err != nil {
		return extent{}, err
	}
	at, err := e.copyToScratch(stream)
	return at, errors.Join(err, stream.Close())
}
