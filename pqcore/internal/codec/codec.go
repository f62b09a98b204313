// Package codec compresses and decompresses Parquet pages. It is safe for concurrent use, and makes each coder when it
// is first needed and then reuses it.
package codec

import (
	"fmt"
	"sync"
)

// ID is a codec's number in the Parquet format.
type ID int32

// The codecs. LZ4 is the deprecated one, whose framing differs between writers.
const (
	Uncompressed ID = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4
	Zstd
	LZ4Raw
)

var names = [...]string{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"}

// String returns the name that the format gives the codec.
func (id ID) String() string {
	if id < 0 || int(id) >= len(names) {
		return fmt.Sprintf("codec %d", int32(id))
	}
	return names[id]
}

// reuse takes an idle coder, or returns a zero one. The caller puts it back.
func reuse[T any](idle *sync.Pool) *T {
	if coder, ok := idle.Get().(*T); ok {
		return coder
	}
	return new(T)
}
