package codec

import (
	"fmt"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore/internal/snappy"
)

// maxLevels lists the codecs that we write.
var maxLevels = map[ID]int{
	Uncompressed: 0, Snappy: 0, LZ4Raw: 0, Gzip: maxGzipLevel, Brotli: maxBrotliLevel, Zstd: maxZstdLevel,
}

// Check reports whether Compress accepts the codec and level. Level 0 is each codec's default.
func Check(id ID, level int) error {
	maxLevel, written := maxLevels[id]
	switch {
	case id == LZ4:
		return fault.Unsupported("cannot write the deprecated LZ4 codec, whose framing readers disagree on: use LZ4_RAW")
	case !written:
		return fault.Unsupported("cannot write %v compression", id)
	case level != 0 && maxLevel == 0:
		return fmt.Errorf("%v compression has no levels", id)
	case level < 0 || level > maxLevel:
		return fmt.Errorf("%v compression has levels 1 to %d, not %d", id, maxLevel, level)
	}
	return nil
}

// Bound returns the spare capacity with which Compress can append n bytes of input without allocating.
func Bound(id ID, n int) int {
	switch id {
	case Uncompressed:
		return n
	case Snappy:
		return snappy.Bound(n)
	default:
		// The others store what they cannot shrink. LZ4 adds the most, one byte in 255.
		return n + n/128 + 128
	}
}

// Compress appends the compressed form of src to dst. The same arguments always give the same bytes.
func Compress(id ID, level int, dst, src []byte) ([]byte, error) {
	if err := Check(id, level); err != nil {
		return dst, err
	}
	if len(src) > math.MaxInt32 {
		return dst, fault.Limit("a page of %d bytes is over the format's limit of 2 GiB", len(src))
	}
	switch id {
	case Snappy:
		return snappy.Append(dst, src), nil
	case Zstd:
		return appendZstd(dst, src, level)
	case Gzip:
		return appendGzip(dst, src, level)
	case Brotli:
		return appendBrotli(dst, src, level)
	case LZ4Raw:
		return appendLZ4(dst, src)
	default:
		return append(dst, src...), nil
	}
}
