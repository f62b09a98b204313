package simd

import "math/bits"

// Expand spreads dense values over their slots, in place. On entry values starts with one value for each bit that is
// set among the len(values) bits of valid at offset. On return each sits at its bit, and the other slots hold zero.
// It does nothing if valid is too short.
func Expand[T uint32 | uint64](values []T, valid []byte, offset int) {
	if !holdsBits(valid, offset, len(values)) {
		return
	}
	expandPortable(values, CountBits(valid, offset, len(values)), valid, offset)
}

// expandPortable works backwards, so no value is overwritten before it has moved. Once dense reaches the slot count,
// the rest is in place already.
func expandPortable[T uint32 | uint64](values []T, dense int, valid []byte, offset int) {
	for end := len(values); end > dense; {
		if dense == 0 {
			clear(values[:end])
			return
		}
		n := min(end, wordBits)
		end -= n
		word, slots := bitsAt(valid, offset+end, n), values[end:end+n]
		count := bits.OnesCount64(word)
		dense -= count
		if count == n {
			copy(slots, values[dense:])
			continue
		}
		var moving [64]T
		copy(moving[:count], values[dense:])
		clear(slots)
		for k := 0; word != 0; k, word = k+1, word&(word-1) {
			slots[bits.TrailingZeros64(word)] = moving[k&63]
		}
	}
}

// ExpandEnds is Expand for the end offsets of strings or lists: a null slot repeats the end before it, which for the
// first slot is start.
func ExpandEnds(ends []int32, start int32, valid []byte, offset int) {
	if !holdsBits(valid, offset, len(ends)) {
		return
	}
	expandEndsPortable(ends, CountBits(valid, offset, len(ends)), start, valid, offset)
}

func expandEndsPortable(ends []int32, dense int, start int32, valid []byte, offset int) {
	i := len(ends) - 1
	for ; i >= dense && dense > 0; i-- {
		ends[i] = ends[dense-1]
		bit := uint(offset + i)
		dense -= int(valid[bit/8] >> (bit % 8) & 1)
	}
	for ; i >= dense; i-- {
		ends[i] = start
	}
}

// Compact copies to dst each src[i] for which bit offset+i of mask is set, and returns how many it copied. It stops
// when dst is full, and does nothing if mask is too short. dst may be src.
func Compact[T uint16 | uint32 | uint64](dst, src []T, mask []byte, offset int) int {
	if !holdsBits(mask, offset, len(src)) {
		return 0
	}
	return compactPortable(dst, src, mask, offset)
}

func compactPortable[T Unsigned](dst, src []T, mask []byte, offset int) int {
	kept := 0
	for at := 0; at < len(src); at += wordBits {
		chunk := src[at:min(len(src), at+wordBits)]
		word := bitsAt(mask, offset+at, len(chunk))
		if word == 1<<len(chunk)-1 {
			kept += copy(dst[kept:], chunk)
			continue
		}
		for ; word != 0 && kept < len(dst); kept, word = kept+1, word&(word-1) {
			dst[kept] = chunk[bits.TrailingZeros64(word)]
		}
	}
	return kept
}
