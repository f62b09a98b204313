package fromjson

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// string reads the string whose quote is at the position. The result lasts until the next call.
func (p *Parser) string() ([]byte, error) {
	start := p.pos + 1
	p.pos = endOfPlain(p.text, start)
	plain := p.text[start:p.pos]
	if p.pos < len(p.text) && p.text[p.pos] == '"' {
		p.pos++
		return plain, nil
	}
	p.unescaped = append(p.unescaped[:0], plain...)
	for !p.takeByte('"') {
		r, ok := p.character()
		if !ok {
			return nil, ErrSyntax
		}
		end := endOfPlain(p.text, p.pos)
		p.unescaped = append(utf8.AppendRune(p.unescaped, r), p.text[p.pos:end]...)
		p.pos = end
	}
	return p.unescaped, nil
}

// endOfPlain returns the position of the next quote, backslash, control character or byte beyond ASCII.
func endOfPlain(text []byte, pos int) int {
	const ones, highs = 0x0101_0101_0101_0101, 0x8080_8080_8080_8080
	for ; pos+8 <= len(text); pos += 8 {
		// A difference has its high bit set where it borrows, which disturbs only the bytes after the first such.
		word := binary.LittleEndian.Uint64(text[pos:])
		quotes := word ^ '"'*ones
		backslashes := word ^ '\\'*ones
		if stops := (word | (word - ' '*ones) | (quotes - ones) | (backslashes - ones)) & highs; stops != 0 {
			return pos + bits.TrailingZeros64(stops)/8
		}
	}
	for pos < len(text) && text[pos] >= ' ' && text[pos] < utf8.RuneSelf && text[pos] != '"' && text[pos] != '\\' {
		pos++
	}
	return pos
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// character reads an escape, or a character beyond ASCII.
func (p *Parser) character() (r rune, ok bool) {
	rest := p.text[p.pos:]
	if len(rest) < 2 || rest[0] != '\\' {
		r, size := utf8.DecodeRune(rest)
		p.pos += size
		return r, size > 1
	}
	if c := escapes[rest[1]]; c != 0 {
		p.pos += 2
		return rune(c), true
	}
	r, ok = codeUnit(rest)
	if !ok {
		return 0, false
	}
	p.pos += codeUnitLength
	if !utf16.IsSurrogate(r) {
		return r, true
	}
	low, _ := codeUnit(p.text[p.pos:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
		p.HasHalfSurrogate = true
	} else {
		p.pos += codeUnitLength
	}
	return r, true
}

const codeUnitLength = len(`\u0000`)

// codeUnit reads the escape of UTF-16 that text begins with.
func codeUnit(text []byte) (unit rune, ok bool) {
	if len(text) < codeUnitLength || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[2:codeUnitLength]), 16, 16)
	return rune(n), err == nil
}
