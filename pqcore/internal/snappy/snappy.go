// Package snappy encodes and decodes Snappy blocks.
package snappy

import (
	"slices"

	reference "github.com/golang/snappy"
	"github.com/klauspost/compress/s2"
)

// Bound returns the spare capacity that Append needs for n bytes.
func Bound(n int) int { return 64 + n + n/6 }

// Append appends src to dst as one block.
func Append(dst, src []byte) []byte {
	dst = slices.Grow(dst, Bound(len(src)))
	return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], src))]
}

// Decode fills dst from the block src, and reports whether that is a valid block of exactly len(dst) bytes.
func Decode(dst, src []byte) bool {
	if n, err := reference.DecodedLen(src); err != nil || n != len(dst) {
		return false
	}
	_, err := reference.Decode(dst, src)
	return err == nil
}
