// Package tempfile holds data that does not fit in memory.
package tempfile

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/chevron/chevron/internal/setting"
)

// A File has no name where the system allows it, so that nothing is left however the process ends.
type File struct {
	file  *os.File
	named bool // the system would not remove the file while it was open
	size  atomic.Int64

	cipher cipher.Block // nil unless it is encrypted
}

// A Folder says where and how a job keeps its temporary files.
type Folder struct {
	Dir      string // empty for the system's folder
	Encrypts bool
}

// Create starts a file.
func (d Folder) Create() (_ *File, err error) {
	var block cipher.Block
	if d.Encrypts {
		if block, err = newCipher(); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(d.Dir, "chevron-*")
	if err != nil {
		return nil, explain(err)
	}
	removed := os.Remove(file.Name()) == nil
	return &File{file: file, named: !removed, cipher: block}, nil
}

func explain(err error) error {
	return fmt.Errorf("writing a temporary file: %w (%w chooses another folder)", err, setting.TempDir)
}

// Write appends to the file.
func (f *File) Write(p []byte) (int, error) {
	if _, err := f.Append(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Append writes buffers one after another, and returns where they start. Any number of goroutines may call it.
func (f *File) Append(buffers ...[]byte) (offset int64, err error) {
	var size int64
	for _, buffer := range buffers {
		size += int64(len(buffer))
	}
	offset = f.size.Add(size) - size // This reserves the range, so the writes need no lock.
	at := offset
	for _, buffer := range buffers {
		if err := f.writeAt(buffer, at); err != nil {
			return offset, explain(err)
		}
		at += int64(len(buffer))
	}
	return offset, nil
}

func (f *File) writeAt(p []byte, offset int64) error {
	if f.cipher != nil {
		return f.writeEncrypted(p, offset)
	}
	_, err := f.file.WriteAt(p, offset)
	return err
}

// Size counts the bytes written.
func (f *File) Size() int64 { return f.size.Load() }

// ReadAt may run beside Write.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if f.cipher != nil && n > 0 {
		f.streamAt(offset).XORKeyStream(p[:n], p[:n])
	}
	return n, err
}

// Close removes the file.
func (f *File) Close() error {
	err := f.file.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}
