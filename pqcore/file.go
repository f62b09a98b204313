package pqcore

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/chevron/chevron/internal/columnar/calendar"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/lfs"
	"github.com/chevron/chevron/internal/memo"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerSize    = 8 // the footer's length and the magic
)

// An Allocator provides the buffers of Vectors. Any arrow-go memory.Allocator is one.
type Allocator interface {
	Allocate(size int) []byte
	Reallocate(size int, b []byte) []byte
	Free(b []byte)
}

// ReadOptions configure a File. The zero value is the default.
type ReadOptions struct {
	Name      string // what errors call the file
	Limits    Limits
	Allocator Allocator
	// CacheSize is how many bytes of page indexes and Bloom filters the File keeps once it has read them, none by
	// default. View ignores it.
	CacheSize int64
	// Decryption, unless nil, lets Open read an encrypted file.
	Decryption *Decryption
}

// A File is an open Parquet file. It is safe for concurrent use; callers must not change its fields.
type File struct {
	Schema    *Schema
	RowGroups []RowGroup
	Rows      int64 // summed over the row groups, because some writers leave the footer's total at 0
	Metadata  []KeyValue
	CreatedBy string

	source    io.ReaderAt
	name      string
	limits    Limits
	allocator Allocator                     // owns the buffers that callers may take over
	scratch   *pool.Pool                    // owns pages, dictionaries and levels
	indexes   *memo.Cache[cacheKey, []byte] // page indexes and Bloom filters; nil if none are kept

	// The footer stays in memory, because chunks are decoded from it on demand and their bounds point into it.
	footer   []byte
	footerAt int64
	orders   []columnOrder
	quirks   quirks
	legacy   calendar.Legacy

	decryptor *decryptor // nil unless the file is encrypted
}

// A KeyValue is an entry of a file's metadata.
type KeyValue struct{ Key, Value string }

// A RowGroup is a run of rows.
type RowGroup struct {
	Rows     int64
	SortedBy []SortingColumn

	chunks []uint32 // where each column's metadata starts in the footer
}

// A SortingColumn is one key of the order that a row group's rows are in.
type SortingColumn struct {
	Column                 int
	Descending, NullsFirst bool
}

// Open reads the footer of the size bytes in source. It leaves the metadata of chunks for Chunk to decode.
func Open(source io.ReaderAt, size int64, opts ReadOptions) (*File, error) {
	if source == nil {
		return nil, errors.New("the source is nil")
	}
	f := newFile(source, opts)
	f.indexes = memo.New[cacheKey, []byte](opts.CacheSize)
	if err := f.readFooter(size, opts.Decryption); err != nil {
		return nil, &Error{File: f.name, RowGroup: -1, Offset: -1, Err: err}
	}
	if err := f.decodeFooter(opts.Decryption); err != nil {
		return nil, &Error{File: f.name, RowGroup: -1, Offset: f.footerAt, Err: err}
	}
	f.legacy = f.findCalendar()
	return f, nil
}

func newFile(source io.ReaderAt, opts ReadOptions) *File {
	f := new(File)
	f.attach(source, opts)
	return f
}

// attach sets how the file's bytes are read.
func (f *File) attach(source io.ReaderAt, opts ReadOptions) {
	f.source = source
	f.name = opts.Name
	f.limits = opts.Limits.withDefaults()
	f.scratch = pool.For(opts.Allocator)
	f.allocator = opts.Allocator
	if f.allocator == nil {
		f.allocator = f.scratch
	}
}

// View returns a File that shares the footer and the cache of f, but has its own options and reads from source, which
// must hold the same bytes. It reads nothing, and keeps the keys of f.
func (f *File) View(source io.ReaderAt, opts ReadOptions) *File {
	view := *f
	view.attach(source, opts)
	return &view
}

// FooterSize returns the bytes of metadata at the end of the file.
func (f *File) FooterSize() int { return len(f.footer) }

// readFooter checks the trailer, and reads the bytes of the footer that it points to. It decrypts them if need be.
func (f *File) readFooter(size int64, keys *Decryption) error {
	if size <= 0 {
		return fault.Corrupt("the file is empty")
	}
	var trailer [trailerSize]byte
	if size >= int64(len(magic)+trailerSize) {
		if err := f.readAt(trailer[:], size-trailerSize); err != nil {
			return err
		}
	}
	switch string(trailer[4:]) {
	case magic, encryptedMagic:
	default:
		var head [len(magic)]byte
		if f.readAt(head[:], 0) == nil && (string(head[:]) == magic || string(head[:]) == encryptedMagic) {
			return fault.Corrupt("the Parquet file is truncated: it ends at byte %d with no footer", size)
		}
		var start [len(lfs.PointerStart)]byte
		if size >= int64(len(start)) && f.readAt(start[:], 0) == nil && string(start[:]) == lfs.PointerStart {
			return fault.Corrupt("not a Parquet file: %s", lfs.Refusal)
		}
		return fault.Corrupt("not a Parquet file: neither byte 0 nor the end has %q", magic)
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	f.footerAt = size - trailerSize - length
	if f.footerAt < int64(len(magic)) {
		return fault.Corrupt("the footer claims %d bytes, in a file of %d", length, size)
	}
	if length > int64(f.limits.FooterSize) {
		return fault.Over("the footer's size", f.limits.FooterSize, mostFooterSize, setting.MaxFooterSize)
	}
	f.footer = new(pool.Pool).Get(int(length)) // a pool backs a long buffer with huge pages of memory
	if err := f.readAt(f.footer, f.footerAt); err != nil || string(trailer[4:]) == magic {
		return err
	}
	return f.decryptFooter(keys)
}

// readAt fills b. A short read means a corrupt file, since every range was checked against its size.
func (f *File) readAt(b []byte, offset int64) error {
	n, err := f.source.ReadAt(b, offset)
	switch {
	case n == len(b):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return fault.Corrupt("the file ends early, at byte %d: %w", offset+int64(n), io.ErrUnexpectedEOF)
	}
	return err
}

// holds reports whether a claimed range lies between the leading magic and the footer.
func (f *File) holds(offset, length int64) bool {
	return offset >= int64(len(magic)) && offset <= f.footerAt && length >= 0 && length <= f.footerAt-offset
}
