// Package json parses blocks of JSON straight into columns, without a tree.
//
// The envelope (envelope.go) finds each record among whatever surrounds it. The parser walks the record beside a tree
// of nodes that mirrors the plan (node.go), and stores only the span of each value, as a cell of its node (value.go).
// After many records it converts the cells a column at a time (arrays.go). A value that needs a closer look takes the
// slow path (slowpath.go), and a record that fails is erased from the nodes again (reject.go).
package json

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/unsafecast"
)

// A kind is a kind of value, as its first byte tells it, or a set of them.
type kind uint8

const (
	stringKind kind = 1 << iota
	numberKind
	boolKind
	nullKind
	objectKind
	arrayKind
	wordKind // NaN or Infinity, which Python writes although JSON has no such numbers

	scalarKinds = stringKind | numberKind | boolKind | wordKind
)

var kinds = [256]kind{
	'"': stringKind, 't': boolKind, 'f': boolKind, 'n': nullKind, '{': objectKind, '[': arrayKind,
	'0': numberKind, '1': numberKind, '2': numberKind, '3': numberKind, '4': numberKind, '5': numberKind,
	'6': numberKind, '7': numberKind, '8': numberKind, '9': numberKind, '-': numberKind, 'N': wordKind, 'I': wordKind,
}

// failed is the position after text that is not valid.
const failed = -1

// These values of scanner.expected have messages of their own.
const (
	lessDepthExpected    = "less depth"
	recordsArrayExpected = "the array of records"
)

// A scanner checks the syntax of the text in a window. Its methods take the position of a token's first byte, and
// return the one after its last. Zeros follow the text, so a token that is cut off fails at the end.
type scanner struct {
	text                   []byte
	end                    int
	stringStops, nonDigits []byte // the bitmaps of kernel.JSONMarks
	marks                  []uint64
	maxDepth               int

	failedAt int
	expected string // what should have been there
	wordAt   int    // the latest NaN or Infinity
}

// setWindow points the scanner at a window's text, and marks the bytes at which strings and runs of digits stop.
func (s *scanner) setWindow(w *block.Window, p *pool.Pool) {
	s.text = w.Bytes[:w.End+block.Margin]
	s.end = w.End
	words := len(s.text)/64 + 2
	s.marks = pool.Reserve(p, s.marks[:0], 2*words)[:2*words]
	kernel.JSONMarks(s.marks[:words], s.marks[words:], s.text)
	s.stringStops = unsafecast.Bytes(s.marks[:words])
	s.nonDigits = unsafecast.Bytes(s.marks[words:])
}

// nextMark returns the first marked position from pos on. It finds the end of most tokens without a branch that depends
// on their length. Each load yields at least 56 bits after its shift, and the window's margin is marked.
func nextMark(marks []byte, pos int) int {
	for ; ; pos += 56 {
		if word := binary.LittleEndian.Uint64(marks[pos>>3:pos>>3+8:pos>>3+8]) >> (pos & 7); word != 0 {
			return pos + bits.TrailingZeros64(word)
		}
	}
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(text []byte, pos int) int {
	for isSpace(text[pos]) {
		pos++
	}
	return pos
}

func (s *scanner) fail(pos int, expected string) int {
	s.failedAt = pos
	s.expected = expected
	return failed
}

// isCutOff reports whether the latest failure was for want of text.
func (s *scanner) isCutOff() bool { return s.failedAt >= s.end }

func (s *scanner) syntaxError() error {
	rest := s.text[min(s.failedAt, s.end):s.end]
	expected := errors.New(s.expected)
	if s.expected == recordsArrayExpected {
		expected = fmt.Errorf("the array that %w names", setting.Records)
	}
	switch {
	case s.expected == lessDepthExpected:
		return fault.Limit("values nest deeper than the limit of %d levels, %w",
			s.maxDepth, fault.Raising(s.maxDepth, schema.MaxDepth, setting.MaxDepth))
	case len(rest) == 0:
		return fmt.Errorf("invalid JSON: the input ends where %w should be", expected)
	case rest[0] == '\n' || rest[0] == '\r':
		return fmt.Errorf("invalid JSON: the line ends where %w should be", expected)
	}
	const shown = 20
	n := 1
	for n < len(rest) && rest[n] != '\n' && rest[n] != '\r' && (n < shown || n < 2*shown && !utf8.RuneStart(rest[n])) {
		n++
	}
	return fmt.Errorf("invalid JSON: expected %w at %q", expected, rest[:n])
}

// string passes a string, and reports whether it has escapes.
func (s *scanner) string(pos int) (end int, escaped bool) {
	pos++
	for ; ; escaped = true {
		pos = nextMark(s.stringStops, pos)
		switch s.text[pos] {
		case '"':
			return pos + 1, escaped
		case '\\':
		default:
			return s.fail(pos, "a closing quote or an escape"), false
		}
		pos += 2
		if s.text[pos-1] == 'u' {
			for end := pos + 4; pos < end; pos++ {
				if c := s.text[pos]; c-'0' > 9 && c|0x20-'a' > 5 {
					return s.fail(pos, "a hexadecimal digit"), false
				}
			}
		} else if unescaped[s.text[pos-1]] == 0 {
			return s.fail(pos-1, `one of "\/bfnrtu after a backslash`), false
		}
	}
}

func (s *scanner) number(pos int) int {
	text := s.text
	first := pos
	if text[pos] == '-' {
		first++
	}
	end := nextMark(s.nonDigits, first)
	switch {
	case end == first && text[first] == 'I':
		return s.word(first)
	case end == first:
		return s.fail(end, "a digit")
	case text[first] == '0' && end > first+1:
		return s.fail(pos, "a number without a leading zero")
	}
	if text[end] == '.' {
		first = end + 1
		end = nextMark(s.nonDigits, first)
	}
	if end > first && text[end]|0x20 == 'e' {
		first = end + 1
		if text[first] == '-' || text[first] == '+' {
			first++
		}
		end = nextMark(s.nonDigits, first)
	}
	if end == first {
		return s.fail(end, "a digit")
	}
	return end
}

// word reads true, false, null, NaN or Infinity.
func (s *scanner) word(pos int) int {
	var word string
	switch s.text[pos] {
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
		word = "null"
	case 'N':
		word = "NaN"
		s.wordAt = pos
	default:
		word = "Infinity"
		s.wordAt = pos
	}
	if string(s.text[pos:][:len(word)]) == word {
		return pos + len(word)
	}
	if rest := s.text[pos:s.end]; len(rest) < len(word) && string(rest) == word[:len(rest)] {
		pos = s.end
	}
	return s.fail(pos, "a value")
}

// key reads a key and its colon, and returns the position of the value.
func (s *scanner) key(pos int) (keyEnd, value int, escaped bool) {
	if s.text[pos] != '"' {
		return 0, s.fail(pos, "a key in double quotes"), false
	}
	keyEnd, escaped = s.string(pos)
	if keyEnd == failed {
		return 0, failed, false
	}
	pos = skipSpace(s.text, keyEnd)
	if s.text[pos] != ':' {
		return 0, s.fail(pos, "a colon"), false
	}
	return keyEnd, skipSpace(s.text, pos+1), escaped
}

// closing returns the bracket that matches an opening one. In ASCII, both ] and } come two after theirs.
func closing(bracket byte) byte { return bracket + 2 }

// enter passes an opening bracket. It returns the position of the first element, or else the one after the end.
func (s *scanner) enter(pos int) (next int, more bool) {
	next = skipSpace(s.text, pos+1)
	if s.text[next] == closing(s.text[pos]) {
		return next + 1, false
	}
	return next, true
}

// nextElement passes what follows an element. It returns the position of the next one, or else the one after the
// closing bracket. It passes a failure on.
func (s *scanner) nextElement(pos int, closing byte) (next int, more bool) {
	if pos == failed {
		return failed, false
	}
	pos = skipSpace(s.text, pos)
	switch s.text[pos] {
	case ',':
		return skipSpace(s.text, pos+1), true
	case closing:
		return pos + 1, false
	}
	return s.fail(pos, "a comma or "+string(closing)), false
}

// skip passes any value. The depth is the one that it has if it is an object or an array.
func (s *scanner) skip(pos, depth int) int {
	first := s.text[pos]
	switch kinds[first] {
	case stringKind:
		end, _ := s.string(pos)
		return end
	case numberKind:
		return s.number(pos)
	case boolKind, nullKind, wordKind:
		return s.word(pos)
	case 0:
		return s.fail(pos, "a value")
	}
	if depth > s.maxDepth {
		return s.fail(pos, lessDepthExpected)
	}
	pos, more := s.enter(pos)
	for more {
		if first == '{' {
			_, pos, _ = s.key(pos)
			if pos == failed {
				break
			}
		}
		pos, more = s.nextElement(s.skip(pos, depth+1), closing(first))
	}
	return pos
}
