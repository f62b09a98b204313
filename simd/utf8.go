package simd

import (
	"encoding/binary"
	"unicode/utf8"
)

// IsASCII reports whether every byte of b is below 0x80.
func IsASCII(b []byte) bool {
	return isASCIIPortable(b)
}

func isASCIIPortable(b []byte) bool {
	const top = 0x8080_8080_8080_8080
	le := binary.LittleEndian
	for ; len(b) >= 32; b = b[32:] {
		if (le.Uint64(b)|le.Uint64(b[8:])|le.Uint64(b[16:])|le.Uint64(b[24:]))&top != 0 {
			return false
		}
	}
	var all byte
	for _, c := range b {
		all |= c
	}
	return all < utf8.RuneSelf
}

// ValidUTF8 reports whether b is well-formed UTF-8, as [utf8.Valid] does.
func ValidUTF8(b []byte) bool {
	return utf8.Valid(b)
}
