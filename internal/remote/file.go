package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/chevron/chevron/dataset/storage"
)

// tailSize holds the footer and the page index of most Parquet files, and the whole of a small file.
const tailSize = 256 << 10

// A Get requests the value of a Range header. If version is not empty, it may refuse any other with
// storage.ErrChanged. Its errors do not name the file.
type Get func(ctx context.Context, byteRange, version string) (Response, error)

// A Response is the answer to a Get.
type Response struct {
	Body         io.ReadCloser
	ContentRange string // empty if the body is the whole file
	Length       int64  // of the body, or -1
	Version      string // the ETag, or what else tells a replaced file; may be empty
}

// ErrNoRange is what a Get returns for status 416.
var ErrNoRange = errors.New("the range is not in the file")

// span returns where the body starts, and the size of the file.
func (r Response) span() (from, size int64, err error) {
	if r.ContentRange == "" && r.Length >= 0 {
		return 0, r.Length, nil
	}
	var last int64
	_, err = fmt.Sscanf(r.ContentRange, "bytes %d-%d/%d", &from, &last, &size)
	if err != nil || from < 0 || size < from {
		return 0, 0, fmt.Errorf("the server answered with the range %q", r.ContentRange)
	}
	return from, size, nil
}

// A File is a storage.File that is read by range requests.
type File struct {
	get    Get
	size   int64
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	version string // from the first response
	blocks  []*block
}

// Open returns the file that get serves. If size is not known, it learns that from a request for the tail.
func Open(ctx context.Context, get Get, size int64) (*File, error) {
	f := &File{get: get, size: size}
	f.ctx, f.cancel = context.WithCancelCause(ctx)
	if size < 0 {
		if err := Retry(f.ctx, f.readTail); err != nil {
			f.cancel(err)
			return nil, err
		}
	}
	return f, nil
}

func (f *File) readTail() error {
	r, err := f.get(f.ctx, fmt.Sprintf("bytes=-%d", tailSize), "")
	if errors.Is(err, ErrNoRange) {
		f.size = 0
		return nil
	} else if err != nil {
		return err
	}
	defer r.Body.Close()
	var from int64
	if from, f.size, err = r.span(); err != nil {
		return err
	}
	if f.version = r.Version; from != f.tailStart() || r.Length != f.size-from {
		return nil
	}
	tail := &block{from: from, data: make([]byte, f.size-from)}
	if _, err := io.ReadFull(r.Body, tail.data); err != nil {
		return TransientError{err}
	}
	tail.filled, f.blocks = true, []*block{tail}
	return nil
}

func (f *File) tailStart() int64 { return max(f.size-tailSize, 0) }

// Size implements storage.File.
func (f *File) Size() int64 { return f.size }

// Version tells this file from one that replaces it. It is empty until there has been a request.
func (f *File) Version() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.version
}

// Close ends the requests that are under way.
func (f *File) Close() error {
	f.cancel(fs.ErrClosed)
	return nil
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) { return f.ReadAtContext(f.ctx, p, offset) }

// ReadAtContext is a ReadAt that also ends with ctx. Readers take the method as the sign that fetching ahead pays.
func (f *File) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	if err := cmp.Or(context.Cause(f.ctx), context.Cause(ctx)); err != nil {
		return 0, err
	}
	n := int(min(int64(len(p)), max(f.size-offset, 0)))
	if err := f.read(ctx, p[:n], offset); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// fetch fills p by a request. After a cut it asks for the rest.
func (f *File) fetch(ctx context.Context, p []byte, offset int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(f.ctx, func() { cancel(context.Cause(f.ctx)) })()
	return Retry(ctx, func() error {
		r, err := f.get(ctx, fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1), f.Version())
		if errors.Is(err, ErrNoRange) {
			return storage.ErrChanged
		} else if err != nil {
			return err
		}
		defer r.Body.Close()
		if err := f.check(r, offset); err != nil {
			return err
		}
		n, err := io.ReadFull(r.Body, p)
		if p, offset = p[n:], offset+int64(n); err != nil {
			return TransientError{fmt.Errorf("the connection was cut at byte %d: %w", offset, err)}
		}
		return nil
	})
}

// check pins the first version that it sees. Not every server honours If-Match.
func (f *File) check(r Response, offset int64) error {
	from, size, err := r.span()
	f.mu.Lock()
	defer f.mu.Unlock()
	switch f.version = cmp.Or(f.version, r.Version); {
	case err != nil:
		return err
	case size != f.size:
		return fmt.Errorf("%w: it has %d bytes, not %d", storage.ErrChanged, size, f.size)
	case r.Version != f.version:
		return storage.ErrChanged
	case from != offset:
		return fmt.Errorf("the server answered a request for byte %d with byte %d", offset, from)
	}
	return nil
}
