// Package input turns the names that users give into sources of bytes, which can be read any number of times.
//
// Each name is resolved once. Locate says what it is, and lists nothing. The caller may then read a Delta table, or
// search the folders for a Parquet dataset. For anything else it asks for the Sources:
//
//	names ─Locate─▶ Inputs ─Sources─▶ a Source for each file, pipe or member ─Open─▶ a Stream for each pass
//
// A Source hides where the bytes are and whether they are compressed or in an archive. It keeps what a pipe has given
// so that it can be read again, and notices a file that changes between passes.
package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/prefetch"
	"github.com/chevron/chevron/internal/shard"
)

// A Source is one file or pipe.
type Source struct {
	Name   string // for messages
	Format Format
	Share  Share

	ctx   context.Context
	opts  *Options
	codec *codec      // nil unless the bytes are compressed
	start string      // the first bytes, decompressed
	size  int64       // of the stored bytes; storage.UnknownSize for a pipe
	info  fs.FileInfo // of standard input

	// The bytes are in the first of these that is set.
	pipe    *spool
	scratch *scratch
	path    string
	data    []byte

	// An archive lives only until its members replace it.
	archive archiveKind
	wanted  string // the name or pattern of the members that the user asked for; empty for all

	// A member has the path of its archive.
	inside  string   // its own path, below the outermost archive
	packing *packing // nil unless it is in a zip

	// A member or a shard may have only some of the bytes.
	assigned  shard.Range // by size alone, before the ends are moved to those of records
	from, cut int64       // how many bytes are left out at the start and at the end
	allSizes  []int64     // of all the sources that the shards divide

	// The window opens remote files ahead, and knows this one by its index. It is nil if no source is remote.
	window *prefetch.Window
	index  int

	pipeCopy *Stream // what OpenFile has made of a pipe

	version  atomic.Pointer[string] // of a remote file, when it was first read
	total    atomic.Int64
	position atomic.Int64

	mu     sync.Mutex   // guards the fields below
	file   storage.File // if it is kept, or was opened ahead
	kept   bool         // the file stays open between passes
	closed bool
	watch  watch
}

// FromBytes returns a source that is held in memory. Its format and compression are told as a file's are.
func FromBytes(name string, data []byte) (*Source, error) {
	opts := newOptions(Options{})
	s := &Source{Name: name, ctx: context.Background(), opts: opts, data: data, size: int64(len(data))}
	if err := s.identify(Unknown); err != nil {
		return s, err
	}
	if s.archive != noArchive {
		return s, fault.Unsupported("an archive is read from a file or a pipe")
	}
	return s, nil
}

// Size returns the number of stored bytes, or -1 for a pipe.
func (s *Source) Size() int64 { return s.size - s.from - s.cut }

// AllSizes returns the sizes of the files that a shard took its share of, which all shards must agree on.
func (s *Source) AllSizes() []int64 { return s.allSizes }

// BytesRead counts the stored bytes that all streams have read.
func (s *Source) BytesRead() int64 { return s.total.Load() }

// Position counts the stored bytes that were read since the latest Open.
func (s *Source) Position() int64 { return s.position.Load() }

// Begins reports whether the decompressed bytes start with a magic number of up to eight bytes.
func (s *Source) Begins(magic string) bool { return strings.HasPrefix(s.start, magic) }

// Is reports whether the source is the file with a name. Of a local one, info is what os.Stat gives.
func (s *Source) Is(name string, info fs.FileInfo) bool {
	if info == nil || location.IsURL(s.path) {
		return s.path == name || location.SameURL(s.path, name)
	}
	own := s.info
	if own == nil {
		own, _ = os.Stat(s.path)
	}
	return own != nil && os.SameFile(own, info)
}

// LastPass promises that Open is called only once more, so the rest of a pipe need not be kept.
func (s *Source) LastPass() {
	if s.pipe != nil {
		s.pipe.stopKeeping()
	}
}

// Close frees what the source holds. Streams must be closed first.
func (s *Source) Close() error {
	if s.pipeCopy != nil {
		_ = s.pipeCopy.Close() // It is a temporary file that is no longer wanted.
	}
	if s.pipe != nil {
		return s.pipe.close()
	}
	s.leaveWindow()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch != nil && !s.closed {
		s.closed = true
		return s.scratch.release()
	}
	file := s.file
	s.file = nil
	s.kept = false
	s.closed = true
	if file == nil {
		return nil
	}
	return file.Close()
}

// Open returns the decompressed bytes from their start. Errors do not repeat the source's name.
func (s *Source) Open() (*Stream, error) {
	s.openFollowing()
	return s.open(false, s.opts.allowance(1))
}

// open starts a pass. If random is set, the caller would rather read at offsets than in order.
func (s *Source) open(random bool, a allowance) (*Stream, error) {
	stream, err := s.openStored(random && !s.isCompressed())
	if err != nil || !s.isCompressed() {
		return stream, err
	}
	stored := stream.reader
	stream.at = nil
	if s.codec == nil && s.packing.size < chunkSize { // There is too little to read ahead.
		stream.reader, err = s.decompress(stored, false, a)
		if err != nil {
			return nil, errors.Join(err, stream.Close())
		}
		return stream, nil
	}
	decompress := func() (io.ReadCloser, error) { return s.decompress(stored, false, a) }
	decompressed := readAhead(stream.ctx, true, a.chunks(), decompress)
	stream.reader = decompressed
	stream.closers = append(stream.closers, decompressed.wait)
	return stream, nil
}

// OpenAt is Open for formats that need Stream.At. It first copies a pipe or a compressed file to a temporary file.
func (s *Source) OpenAt() (*Stream, error) {
	s.openFollowing()
	return s.openAt()
}

func (s *Source) openAt() (*Stream, error) {
	s.LastPass()
	stream, err := s.open(true, s.opts.allowance(1))
	if err != nil || stream.at != nil {
		return stream, err
	}
	file, err := s.opts.Resources.Temp().Create()
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	stream.closers = append(stream.closers, file.Close)
	stream.size, err = io.Copy(file, stream)
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	stream.at = file
	stream.reader = io.NewSectionReader(file, 0, stream.size)
	return stream, nil
}

// openStored starts a pass over the bytes as they are stored, which may be compressed.
func (s *Source) openStored(random bool) (*Stream, error) {
	s.position.Store(0)
	stream := &Stream{size: s.Size()}
	stream.ctx, stream.cancel = context.WithCancel(s.ctx)
	switch {
	case s.pipe != nil:
		stream.reader = &spoolReader{ctx: stream.ctx, source: s}
	case s.scratch != nil:
		section := io.NewSectionReader(counted{s, s.scratch.file}, s.from, s.Size())
		stream.at = section
		stream.reader = section
	case s.path != "":
		if err := s.openFile(stream, random); err != nil {
			stream.cancel()
			return nil, err
		}
	default:
		stream.at = counted{s, bytes.NewReader(s.data)}
		stream.reader = io.NewSectionReader(stream.at, 0, s.size)
	}
	return stream, nil
}

func (s *Source) count(n int) {
	s.total.Add(int64(n))
	s.position.Add(int64(n))
}

// counted adds what is read to a source's counts, and stops with its context.
type counted struct {
	source *Source
	at     io.ReaderAt
}

func (c counted) ReadAt(p []byte, offset int64) (int, error) {
	if err := context.Cause(c.source.ctx); err != nil {
		return 0, err
	}
	n, err := c.at.ReadAt(p, offset)
	c.source.count(n)
	return n, withoutPath(err)
}

// withoutPath drops the file's name from an error, since the source's user will add it.
func withoutPath(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}

// A Stream is one pass over a Source. A Read that waits for a pipe ends with the job's context, or on Close.
type Stream struct {
	ctx     context.Context
	cancel  context.CancelFunc
	reader  io.Reader
	at      io.ReaderAt // nil unless the bytes can be read at offsets
	size    int64
	closers []func() error // called last to first
}

// Read implements io.Reader.
func (s *Stream) Read(p []byte) (int, error) { return s.reader.Read(p) }

// At gives random access, from any number of goroutines, if the stream is a local file that is not compressed.
func (s *Stream) At() (r io.ReaderAt, size int64, ok bool) {
	if s.at == nil {
		return nil, 0, false
	}
	return s.at, s.size, true
}

// Close ends the pass.
func (s *Stream) Close() error {
	s.cancel()
	var err error
	for i := len(s.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, s.closers[i]())
	}
	s.closers = nil
	return err
}
