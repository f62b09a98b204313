// Package httpstore reads http:// and https:// URLs. It cannot list or write.
package httpstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/remote"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/version"
)

// Options configure a store. The zero value is the default.
type Options struct {
	// Client makes the requests. By default one follows the proxy variables, and gives up on a minute of silence.
	Client *http.Client
	// TempDir holds the download from a server that has no ranges. It is the system's folder by default.
	TempDir string
}

type store struct {
	client  func() *http.Client
	tempDir string
}

// New returns a store that reads by range requests, and downloads the file where the server has none.
// Its errors show neither a URL's password nor its query.
func New(opts Options) storage.Store {
	client := sync.OnceValue(newClient)
	if opts.Client != nil {
		client = func() *http.Client { return opts.Client }
	}
	return &store{client: client, tempDir: opts.TempDir}
}

func newClient() *http.Client {
	return &http.Client{Transport: remote.NewTransport(), CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	next.Header.Del("Referer") // it would pass a signed query on
	if len(via) == mostRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

func named(name string, err error) error { return fmt.Errorf("%s: %w", location.Redact(name), err) }

func (s *store) Open(ctx context.Context, name string, _ int64) (storage.File, error) {
	// Only a request shows whether the server has ranges, so a known size is of no use.
	var whole *download // set if the first answer is the whole file
	opening := true
	file, err := remote.Open(ctx, func(ctx context.Context, byteRange, version string) (remote.Response, error) {
		var r *http.Response
		var err error
		if opening {
			r, err = s.getFirst(ctx, name, byteRange)
		} else {
			r, err = s.get(ctx, name, byteRange, version)
		}
		if err != nil {
			return remote.Response{}, err
		}
		if opening && r.StatusCode == http.StatusOK {
			whole, err = s.download(ctx, r.Body)
			return remote.Response{Body: http.NoBody}, err
		}
		return responseOf(r), nil
	}, storage.UnknownSize)
	opening = false
	switch {
	case err != nil:
		return nil, named(name, err)
	case whole != nil:
		return whole, file.Close()
	}
	return file, nil
}

func responseOf(r *http.Response) remote.Response {
	version := r.Header.Get("ETag")
	if version == "" {
		version = r.Header.Get("Last-Modified")
	}
	return remote.Response{
		Body: r.Body, ContentRange: r.Header.Get("Content-Range"), Length: r.ContentLength, Version: version,
	}
}

// firstByte is the range that any server with ranges has.
const firstByte = "bytes=0-0"

// getFirst asks for a range from the end. Many servers refuse or ignore that and have other ranges. An answer of 200
// is the whole file, and any other tells the file's size.
func (s *store) getFirst(ctx context.Context, name, suffix string) (*http.Response, error) {
	r, err := s.get(ctx, name, suffix, "")
	if err == nil && r.StatusCode == http.StatusOK {
		return s.preferRanges(ctx, name, r), nil
	}
	if refusesRange(err) {
		r, err = s.get(ctx, name, firstByte, "")
	}
	if err == nil && lacksSize(r) {
		_ = r.Body.Close() // nothing of it is used
		return s.get(ctx, name, "", "")
	}
	return r, err
}

// lacksSize reports a range of a file whose size the server does not tell. Such ranges are of no use.
func lacksSize(r *http.Response) bool { return strings.HasSuffix(r.Header.Get("Content-Range"), "/*") }

// probePatience bounds the wait for a server that answers one request at a time, and is still sending the first.
const probePatience = 2 * time.Second

// preferRanges returns the answer to a request for the first byte, if whole is large and its server has ranges, and
// otherwise whole. That stays open meanwhile, because a link may work only once, or start an export each time.
func (s *store) preferRanges(ctx context.Context, name string, whole *http.Response) *http.Response {
	isLarge := whole.ContentLength > remote.TailSize // an unknown length is -1
	offersRanges := strings.Contains(strings.ToLower(whole.Header.Get("Accept-Ranges")), "bytes")
	if !isLarge || !offersRanges {
		return whole
	}
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(probePatience, cancel)
	probe, err := s.get(ctx, name, firstByte, "")
	isInTime := timer.Stop()
	if err != nil {
		return whole
	}
	if !isInTime || probe.StatusCode != http.StatusPartialContent || lacksSize(probe) {
		_ = probe.Body.Close() // nothing of it is used
		return whole
	}
	_ = whole.Body.Close() // as above
	return probe
}

// A download is the temporary copy of a file whose server has no ranges.
type download struct {
	*tempfile.File
	size int64
}

func (d *download) Size() int64 { return d.size }

func (s *store) download(ctx context.Context, body io.ReadCloser) (*download, error) {
	defer body.Close()
	file, err := tempfile.In(ctx, s.tempDir).Create()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(file, body)
	if err == nil {
		return &download{file, size}, nil
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); !onDisk {
		err = remote.TransientError{Err: fmt.Errorf("the connection was cut at byte %d: %w", size, err)}
	}
	return nil, errors.Join(err, file.Close())
}

// Stat asks for one byte, since a signed URL is good for one method only.
func (s *store) Stat(ctx context.Context, name string) (storage.Info, error) {
	var info storage.Info
	_, info.Name = location.Split(name)
	err := remote.Retry(ctx, func() error {
		r, err := s.get(ctx, name, firstByte, "")
		if err != nil {
			return err
		}
		info.ModTime, _ = http.ParseTime(r.Header.Get("Last-Modified")) // zero if there is none
		info.Size = r.ContentLength
		if r.StatusCode == http.StatusPartialContent {
			_, size, _ := strings.Cut(r.Header.Get("Content-Range"), "/")
			if info.Size, err = strconv.ParseInt(size, 10, 64); err != nil {
				info.Size = storage.UnknownSize
			}
		}
		return r.Body.Close()
	})
	if err != nil && !errors.Is(err, remote.ErrNoRange) {
		return storage.Info{}, named(name, err)
	}
	return info, nil
}

// get makes one request. Its answer has the status 200 or 206, and the caller closes its body.
func (s *store) get(ctx context.Context, name, byteRange, etag string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, name, nil)
	if err != nil {
		return nil, errors.New("this is not a valid URL") // the reason would quote it
	}
	request.Header.Set("User-Agent", "chevron/"+version.Number)
	request.Header.Set("Accept-Encoding", "identity") // without it a server may choose any coding (RFC 9110, 12.5.3)
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	if strings.HasPrefix(etag, `"`) { // a weak tag never matches, and a date is none
		request.Header.Set("If-Match", etag)
	}
	r, err := s.client().Do(request)
	if err != nil {
		return nil, remote.Classify(remote.WithoutURL(err))
	}
	if r.StatusCode == http.StatusOK || r.StatusCode == http.StatusPartialContent {
		return r, nil
	}
	defer r.Body.Close()
	return nil, statusError(r)
}

func unsupported(name, what string) error {
	return named(name, fmt.Errorf("HTTP cannot %s: %w", what, errors.ErrUnsupported))
}

func (*store) List(_ context.Context, folder, _ string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		yield(storage.Info{}, unsupported(folder, "list a folder"))
	}
}

func (*store) Create(_ context.Context, name string, _ bool) (storage.Writer, error) {
	return nil, unsupported(name, "take output")
}

func (*store) Delete(_ context.Context, name string) error { return unsupported(name, "delete") }
