package literal

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/text/values"
)

// A style is how the scalars between a pair of brackets are written.
type style uint8

const (
	script   style = iota // JSON, Python and DuckDB: either quote, escapes such as \n, and null or None
	sqlArray              // PostgreSQL's arrays and hstore: double quotes, a backslash before any character, and NULL
	sqlRow                // PostgreSQL's rows: as its arrays, but a quote may be doubled, and nothing at all is null
)

var (
	errOpenQuote = errors.New("a quote is never closed")
	errEscape    = errors.New("a string has an escape that stands for no character")
)

// A scanner reads the tokens of one cell.
type scanner struct {
	text []byte
	pos  int
	// takesColons is set within an array of geometries, which PostGIS separates with colons.
	takesColons bool
}

func (s *scanner) done() bool { return s.pos == len(s.text) }

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.text[s.pos]
}

func (s *scanner) take(token string) bool {
	found := bytes.HasPrefix(s.text[s.pos:], []byte(token))
	if found {
		s.pos += len(token)
	}
	return found
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func (s *scanner) skipSpace() {
	for isSpace(s.peek()) {
		s.pos++
	}
}

func (s *scanner) expected(what string) error {
	if s.done() {
		return fmt.Errorf("it ends where %s should be", what)
	}
	return fmt.Errorf("it has %q where %s should be", values.Abridge(s.text[s.pos:]), what)
}

func (s *scanner) atQuote(in style) bool { return s.peek() == '"' || s.peek() == '\'' && in == script }

// bare reads up to a comma, the closing bracket or one of the stops, and leaves out the spaces before that.
func (s *scanner) bare(closer byte, stops string) []byte {
	start := s.pos
	for ; !s.done(); s.pos++ {
		if c := s.text[s.pos]; c == ',' || c == closer || strings.IndexByte(stops, c) >= 0 {
			break
		}
	}
	for s.pos > start && isSpace(s.text[s.pos-1]) {
		s.pos--
	}
	return s.text[start:s.pos]
}

func isNull(word []byte, in style) bool {
	if in == sqlRow {
		return len(word) == 0
	}
	return len(word) == len("null") && (bytes.EqualFold(word, []byte("null")) || in == script && string(word) == "None")
}

// appendQuoted appends the value of the string that starts here.
func (s *scanner) appendQuoted(dst []byte, in style) (_ []byte, err error) {
	quote := s.peek()
	s.pos++
	for !s.done() {
		c := s.text[s.pos]
		s.pos++
		switch {
		case c == quote && (in != sqlRow || s.peek() != quote):
			return dst, nil
		case c != quote && c != '\\':
			dst = append(dst, c)
		case s.done():
		case in != script:
			dst = append(dst, s.text[s.pos])
			s.pos++
		default:
			if dst, err = s.appendEscaped(dst); err != nil {
				return dst, err
			}
		}
	}
	return dst, errOpenQuote
}

// appendEscaped appends the character that follows a backslash in JSON or Python.
func (s *scanner) appendEscaped(dst []byte) ([]byte, error) {
	const letters, characters = `"'\/bfnrt`, "\"'\\/\b\f\n\r\t"
	letter := s.text[s.pos]
	s.pos++
	if i := strings.IndexByte(letters, letter); i >= 0 {
		return append(dst, characters[i]), nil
	}
	r := rune(-1)
	switch letter {
	case 'x':
		r = s.hexRune(2)
	case 'U':
		r = s.hexRune(8)
	case 'u':
		r = s.hexRune(4)
		if utf16.IsSurrogate(r) && s.take(`\u`) {
			if pair := utf16.DecodeRune(r, s.hexRune(4)); pair != utf8.RuneError {
				r = pair
			}
		}
	}
	if !utf8.ValidRune(r) {
		return dst, errEscape
	}
	return utf8.AppendRune(dst, r), nil
}

// hexRune reads so many hexadecimal digits, or returns -1.
func (s *scanner) hexRune(digits int) rune {
	if len(s.text)-s.pos < digits {
		return -1
	}
	value, err := strconv.ParseUint(string(s.text[s.pos:s.pos+digits]), 16, 31)
	if err != nil {
		return -1
	}
	s.pos += digits
	return rune(value)
}

// sequence reads the parts between an opening bracket, which has been taken, and its closer. Commas separate them, or
// else only spaces, as NumPy prints an array. A closer of 0 stands for the end of the text.
func (s *scanner) sequence(closer byte, part func() error) error {
	isClosed := func() bool {
		if closer == 0 {
			return s.done()
		}
		return s.take(string(rune(closer)))
	}
	s.skipSpace()
	if isClosed() {
		return nil
	}
	hasCommas := false
	hasSpaces := false
	for {
		if err := part(); err != nil {
			return err
		}
		end := s.pos
		s.skipSpace()
		switch {
		case isClosed():
			return nil
		case !hasSpaces && (s.take(",") || s.takesColons && s.take(":")):
			hasCommas = true
			s.skipSpace()
			if closer == ')' && isClosed() { // Python's tuple of one
				return nil
			}
		case closer == ']' && !hasCommas && s.pos > end && !s.done():
			hasSpaces = true
		default:
			return s.expected("a separator or a closing bracket")
		}
	}
}
