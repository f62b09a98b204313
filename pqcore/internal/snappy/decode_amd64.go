//go:build !purego

package snappy

import "github.com/chevron/chevron/internal/tier"

// patterns holds, for each short offset, the shuffle that repeats that many bytes over the longest copy.
var patterns = func() (shuffles [17][64]byte) {
	for offset := 1; offset < len(shuffles); offset++ {
		for i := range shuffles[offset] {
			shuffles[offset][i] = byte(i % offset)
		}
	}
	return shuffles
}()

func decode(dst, src []byte, header int) bool {
	if !tier.AVX2 {
		return decodePortable(dst, src)
	}
	return decodeAVX2(dst, src[header:], &patterns)
}

//go:noescape
func decodeAVX2(dst, src []byte, patterns *[17][64]byte) bool
