package simd

import (
	"encoding/binary"

	"github.com/chevron/chevron/internal/cast"
)

// FindRun returns the first multiple of 8 at which 8 equal values start, or len(v) if there is none.
func FindRun[T uint16 | uint32](v []T) int {
	return findRunPortable(v)
}

func findRunPortable[T uint16 | uint32](v []T) int {
	for i := 0; i+8 <= len(v); i += 8 {
		g := (*[8]T)(v[i:])
		first := g[0]
		if (first^g[1])|(first^g[2])|(first^g[3])|(first^g[4])|(first^g[5])|(first^g[6])|(first^g[7]) == 0 {
			return i
		}
	}
	return len(v)
}

// RunLength returns how many leading values equal v[0].
func RunLength[T uint16 | uint32](v []T) int {
	if len(v) == 0 {
		return 0
	}
	return runLengthPortable(v, v[0])
}

func runLengthPortable[T uint16 | uint32](v []T, value T) int {
	b, word := cast.Bytes(v), repeated(value)
	at := 0
	for ; at+16 <= len(b); at += 16 {
		pair := (*[16]byte)(b[at:])
		if (binary.LittleEndian.Uint64(pair[:])^word)|(binary.LittleEndian.Uint64(pair[8:])^word) != 0 {
			break
		}
	}
	n := at / cast.Size[T]()
	for n < len(v) && v[n] == value {
		n++
	}
	return n
}

// repeated returns a word that holds v in every lane.
func repeated[T Unsigned](v T) uint64 { return uint64(v) * (^uint64(0) / uint64(^T(0))) }

// Fill sets every element of dst to v.
func Fill[T uint16 | uint32 | uint64](dst []T, v T) {
	fillPortable(dst, v)
}

// fillPortable seeds a few values, then lets the runtime's vector copy double them.
func fillPortable[T Unsigned](dst []T, v T) {
	const seed, maxCopy = 32, 2048
	n := min(len(dst), seed)
	for i := range dst[:n] {
		dst[i] = v
	}
	for n < len(dst) {
		n += copy(dst[n:], dst[:min(n, maxCopy)])
	}
}
