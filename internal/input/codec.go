package input

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/chevron/chevron/internal/fault"
)

// A codec compresses a whole file.
type codec struct {
	name       string
	extensions []string
	begins     func(head string) bool
	newReader  func(io.Reader) (io.ReadCloser, error)
}

var codecs = []*codec{
	{"gzip", []string{".gz", ".gzip", ".bgz"}, prefix("\x1f\x8b"), func(r io.Reader) (io.ReadCloser, error) {
		return gzip.NewReader(r)
	}},
	{"zstd", []string{".zst", ".zstd"}, beginsZstd, func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}},
	{"bzip2", []string{".bz2"}, beginsBzip2, func(r io.Reader) (io.ReadCloser, error) {
		return io.NopCloser(bzip2.NewReader(r)), nil
	}},
	{"lz4", []string{".lz4"}, prefix("\x04\x22\x4d\x18"), func(r io.Reader) (io.ReadCloser, error) {
		return io.NopCloser(lz4.NewReader(r)), nil
	}},
	{"Snappy", []string{".sz", ".snappy"}, prefix("\xff\x06\x00\x00sNaPpY"), func(r io.Reader) (io.ReadCloser, error) {
		return io.NopCloser(snappy.NewReader(r)), nil
	}},
}

func prefix(magic string) func(string) bool {
	return func(head string) bool { return strings.HasPrefix(head, magic) }
}

// beginsZstd accepts a skippable frame too, which is how pzstd starts a file.
func beginsZstd(head string) bool {
	return strings.HasPrefix(head, "\x28\xb5\x2f\xfd") ||
		len(head) >= 4 && head[0]&0xf0 == 0x50 && head[1:4] == "\x2a\x4d\x18"
}

// beginsBzip2 looks for the first block or the end marker too, because text can begin with "BZh".
func beginsBzip2(head string) bool {
	return len(head) >= 10 && head[:3] == "BZh" && (head[4:10] == "1AY&SY" || head[4:10] == "\x17\x72\x45\x38\x50\x90")
}

func (c *codec) decompress(stored io.Reader) (io.ReadCloser, error) {
	r, err := c.newReader(bufio.NewReaderSize(stored, chunkSize))
	if err != nil {
		return nil, c.explain(err)
	}
	return decompressor{r, c}, nil
}

// explain blames the data for any error that did not come from reading it.
func (c *codec) explain(err error) error {
	_, isErrno := errors.AsType[syscall.Errno](err)
	_, isPath := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil, err == io.EOF, isErrno, isPath: //nolint:errorlint // a wrapped EOF is no clean end
		return err
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.Corrupt("the %s data is cut short", c.name)
	}
	return fault.Corrupt("damaged %s data: %w", c.name, err)
}

type decompressor struct {
	io.ReadCloser
	codec *codec
}

func (d decompressor) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	return n, d.codec.explain(err)
}

// Close drops the error that gzip repeats: Read has given it, unless it lies past all that was wanted.
func (d decompressor) Close() error {
	_ = d.ReadCloser.Close()
	return nil
}
