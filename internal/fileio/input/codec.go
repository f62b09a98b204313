package input

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/golang/snappy"
	"github.com/pierrec/lz4/v4"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
)

// A codec compresses a whole file.
type codec struct {
	name       string
	extensions []string
	magics     []string // one of them starts the file
	newReader  func(io.Reader, decoding) (io.ReadCloser, error)
}

var (
	gzipCodec  = &codec{"gzip", []string{".gz", ".gzip", ".bgz"}, []string{"\x1f\x8b"}, newGzipReader}
	zstdCodec  = &codec{"zstd", []string{".zst", ".zstd"}, zstdMagics(), newZstdReader}
	xzCodec    = &codec{"xz", []string{".xz"}, []string{"\xfd7zXZ\x00"}, newXZReader}
	bzip2Codec = &codec{"bzip2", []string{".bz2"}, bzip2Magics(), newBzip2Reader}
	// The second magic number is that of the legacy frame, which lz4 -l writes.
	lz4Codec    = &codec{"lz4", []string{".lz4"}, []string{"\x04\x22\x4d\x18", "\x02\x21\x4c\x18"}, newLZ4Reader}
	snappyCodec = &codec{"Snappy", []string{".sz", ".snappy"}, []string{"\xff\x06\x00\x00sNaPpY"}, newSnappyReader}

	codecs = []*codec{gzipCodec, zstdCodec, xzCodec, bzip2Codec, lz4Codec, snappyCodec}
)

func newBzip2Reader(r io.Reader, _ decoding) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(r)), nil
}

func newLZ4Reader(r io.Reader, _ decoding) (io.ReadCloser, error) {
	return io.NopCloser(lz4.NewReader(r)), nil
}

func newSnappyReader(r io.Reader, _ decoding) (io.ReadCloser, error) {
	return io.NopCloser(snappy.NewReader(r)), nil
}

// bzip2Magics go on to the first block or the end marker, because text can begin with "BZh".
func bzip2Magics() (magics []string) {
	for level := '1'; level <= '9'; level++ {
		header := "BZh" + string(level)
		magics = append(magics, header+"1AY&SY", header+"\x17\x72\x45\x38\x50\x90")
	}
	return magics
}

// zstdMagics include those of skippable frames, which is how pzstd starts a file.
func zstdMagics() []string {
	magics := []string{"\x28\xb5\x2f\xfd"}
	for first := '\x50'; first <= '\x5f'; first++ {
		magics = append(magics, string(first)+"\x2a\x4d\x18")
	}
	return magics
}

// findCodec returns the codec of a file that begins with head, or nil. If the whole file is only the start of a magic
// number, it was cut short. The exception is a few printable bytes, such as "BZ", in a file not named for the codec.
func findCodec(name, head string) (*codec, error) {
	mayBeWord := len(head) < 4 && !strings.ContainsFunc(head, func(r rune) bool { return r < ' ' || r > '~' })
	for _, c := range codecs {
		isNamed := slices.Contains(c.extensions, strings.ToLower(filepath.Ext(name)))
		for _, magic := range c.magics {
			if strings.HasPrefix(head, magic) {
				return c, nil
			}
			if head != "" && strings.HasPrefix(magic, head) && (isNamed || !mayBeWord) {
				return nil, c.explain(io.ErrUnexpectedEOF)
			}
		}
	}
	return nil, nil
}

// identifyCodec sets the codec of a source that starts with head. Only the frame after any skippable ones tells LZ4
// from zstd.
func (s *Source) identifyCodec(head string) error {
	found, err := findCodec(s.Name, head)
	if found == zstdCodec && !strings.HasPrefix(head, zstdCodec.magics[0]) {
		err = s.readStart(func(r io.Reader) error {
			frames := bufio.NewReader(r)
			if err := skipSkippableFrames(frames); err != nil {
				return zstdCodec.explain(err)
			}
			magic, _ := frames.Peek(len(lz4Codec.magics[0])) // The decoder meets any error again.
			if slices.Contains(lz4Codec.magics, string(magic)) {
				found = lz4Codec
			}
			return nil
		})
	}
	s.codec = found
	return err
}

// isCompressed reports whether the stored bytes must go through decompress.
func (s *Source) isCompressed() bool { return s.codec != nil || s.packing != nil }

// decompress undoes a zip's packing and then the file's own compression, where there are any.
func (s *Source) decompress(stored io.Reader, headOnly bool, a allowance) (io.ReadCloser, error) {
	d := decoding{headOnly: headOnly, allowance: a, bufferSize: storedBufferSize, spares: s.opts.spares}
	if headOnly {
		d.bufferSize = headBufferSize
	}
	if s.Size() >= 0 {
		d.bufferSize = int(min(int64(d.bufferSize), s.Size()))
	}
	unpacked := io.NopCloser(stored)
	if s.packing != nil {
		var err error
		unpacked, err = s.packing.unpack(stored, d)
		if err != nil {
			return nil, err
		}
	}
	if s.codec == nil {
		return unpacked, nil
	}
	return s.codec.decompress(unpacked, d) // No decoder needs its Close.
}

// These say how much is read at a time to decompress a file, and its start. Each of many files has a new buffer.
const (
	storedBufferSize = 32 << 10
	headBufferSize   = 16 << 10
)

func (c *codec) decompress(stored io.Reader, d decoding) (io.ReadCloser, error) {
	r, err := c.newReader(bufio.NewReaderSize(stored, d.bufferSize), d)
	if err != nil {
		return nil, c.explain(err)
	}
	return decompressor{r, c}, nil
}

func (c *codec) explain(err error) error { return explainDamage(c.name, err) }

// explainDamage blames the data of a format for any error that did not come from reading it, and has no kind yet.
func explainDamage(format string, err error) error {
	_, isErrno := errors.AsType[syscall.Errno](err)
	_, isPath := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil, err == io.EOF, isErrno, isPath: //nolint:errorlint // a wrapped EOF is no clean end
		return err
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded), errors.Is(err, storage.ErrChanged):
		return err
	case errors.Is(err, fault.ErrCorrupt), errors.Is(err, fault.ErrLimit):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.Corrupt("the %s data is cut short", format)
	}
	return fault.Corrupt("damaged %s data: %w", format, err)
}

// A decompressor explains the errors of a codec's reader.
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
