package json

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape appends the value of the string at pos, and returns the position after it. For an invalid string that is
// failed, and only scanner.string says why. Half a surrogate pair becomes U+FFFD, and the value is then not whole.
func (s *scanner) unescape(dst []byte, pos int) (value []byte, end int, whole bool) {
	pos++
	whole = true
	for {
		dst, pos = s.unescapeShortRuns(dst, pos)
		stop := nextMark(s.stringStops, pos)
		dst = append(dst, s.text[pos:stop]...)
		switch {
		case s.text[stop] == '"':
			return dst, stop + 1, whole
		case s.text[stop] != '\\':
			return dst, failed, false
		case unescaped[s.text[stop+1]] != 0:
			dst = append(dst, unescaped[s.text[stop+1]])
			pos = stop + 2
			continue
		}
		// Text in another script is such escapes from end to end.
		for pos = stop; pos == stop || s.text[pos] == '\\' && s.text[pos+1] == 'u'; pos += unitSize {
			r := s.unit(pos)
			if r < 0 {
				return dst, failed, false
			}
			if utf16.IsSurrogate(r) {
				r = utf16.DecodeRune(r, s.unit(pos+unitSize))
				if r == utf8.RuneError {
					whole = false
				} else {
					pos += unitSize
				}
			}
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// unescapeShortRuns appends text from pos on for as long as it is short runs that each end in an escape of one letter,
// and returns where it stopped. It takes the stops a word at a time, so that finding one does not wait for the last.
func (s *scanner) unescapeShortRuns(dst []byte, pos int) ([]byte, int) {
	text := s.text
	room := dst[len(dst):cap(dst)]
	used := 0
	for base := pos &^ 63; base-pos < shortRun; base += 64 {
		stops := binary.LittleEndian.Uint64(s.stringStops[base/8:]) & (^uint64(0) << uint(max(pos-base, 0)))
		for stops != 0 {
			at := bits.TrailingZeros64(stops)
			stop := base + at
			length := uint(stop - pos)
			if length >= shortRun || len(room)-used < shortRun || len(text)-pos <= shortRun {
				return dst[:len(dst)+used], pos
			}
			run := (*[shortRun + 1]byte)(text[pos:])
			out := (*[shortRun]byte)(room[used:])
			c := unescaped[run[length+1]]
			if run[length] != '\\' || c == 0 {
				return dst[:len(dst)+used], pos
			}
			copyShortRun(out, (*[shortRun]byte)(run[:]))
			out[length] = c
			used += int(length) + 1
			pos = stop + 2
			stops &^= 3 << (at & 63)
		}
	}
	return dst[:len(dst)+used], pos
}

const unitSize = len(`\u0000`)

// hexDigits has the value of each hexadecimal digit, and -1 for other bytes.
var hexDigits = func() [256]int8 {
	digits := slices.Repeat([]int8{-1}, 256)
	for value := range int8(16) {
		digits["0123456789abcdef"[value]] = value
		digits["0123456789ABCDEF"[value]] = value
	}
	return [256]int8(digits)
}()

// unit returns the UTF-16 code unit of the escape at pos, or a negative number if there is no such escape.
func (s *scanner) unit(pos int) rune {
	escape := s.text[pos:][:unitSize]
	if escape[0] != '\\' || escape[1] != 'u' {
		return -1
	}
	high := rune(hexDigits[escape[2]])<<4 | rune(hexDigits[escape[3]])
	low := rune(hexDigits[escape[4]])<<4 | rune(hexDigits[escape[5]])
	return high<<8 | low
}

// shortRun is how much text is copied after an escape, whatever the distance to the next. A copy of the true length
// would branch on it, and lines of prose and code vary too much for that to be predicted.
const shortRun = 64

// copyShortRun moves sixteen bytes at a time, which is the most that the compiler does without a call.
func copyShortRun(dst, src *[shortRun]byte) {
	*(*[16]byte)(dst[0:]) = *(*[16]byte)(src[0:])
	*(*[16]byte)(dst[16:]) = *(*[16]byte)(src[16:])
	*(*[16]byte)(dst[32:]) = *(*[16]byte)(src[32:])
	*(*[16]byte)(dst[48:]) = *(*[16]byte)(src[48:])
}
