// Package fromjson builds Variants from JSON text, and keeps every number exact. Like the reader of JSON files, it
// takes NaN, Infinity and -Infinity as numbers.
package fromjson

import (
	"bytes"
	"errors"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/variant"
)

// ErrSyntax is the error for text that is not one JSON value in UTF-8.
var ErrSyntax = errors.New("it is not JSON")

// A Parser is a Builder that can also append JSON. The zero value is ready for Reset.
type Parser struct {
	variant.Builder
	// Round takes the nearest double for a number that no type holds.
	Round bool

	// What the Variant at hand has needed, besides the Builder's Repeated.
	Rounded          int  // numbers that lost digits
	HasHalfSurrogate bool // which became U+FFFD

	text      []byte
	pos       int
	unescaped []byte
}

// Reset begins another Variant.
func (p *Parser) Reset() {
	p.Builder.Reset()
	p.Rounded = 0
	p.HasHalfSurrogate = false
}

// Append appends the value of a JSON text, inside depth containers. After an error the Variant is of no use.
func (p *Parser) Append(text []byte, depth int) error {
	p.text = text
	p.pos = 0
	err := p.value(depth)
	p.peek()
	p.text = nil
	if err == nil && p.pos < len(text) {
		return ErrSyntax
	}
	return err
}

// peek passes white space and returns the next byte, or 0 at the end.
func (p *Parser) peek() byte {
	for ; p.pos < len(p.text); p.pos++ {
		if c := p.text[p.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// take passes a punctuation mark if it comes next.
func (p *Parser) take(mark byte) bool {
	if p.peek() != mark {
		return false
	}
	p.pos++
	return true
}

// takeByte passes a byte if it is at the position.
func (p *Parser) takeByte(c byte) bool {
	if p.pos == len(p.text) || p.text[p.pos] != c {
		return false
	}
	p.pos++
	return true
}

// takeWord passes a word if it is at the position.
func (p *Parser) takeWord(word string) bool {
	if !bytes.HasPrefix(p.text[p.pos:], []byte(word)) {
		return false
	}
	p.pos += len(word)
	return true
}

func (p *Parser) value(depth int) error {
	switch c := p.peek(); {
	case c == '"':
		text, err := p.string()
		p.Value = variant.AppendString(p.Value, text)
		return err
	case (c == '{' || c == '[') && depth >= variant.MaxDepth:
		return fault.Limit("it is nested more than %d deep", variant.MaxDepth)
	case c == '{':
		return p.object(depth)
	case c == '[':
		return p.array(depth)
	case c == 'n' && p.takeWord("null"):
		p.Value = variant.AppendNull(p.Value)
	case c == 't' && p.takeWord("true"), c == 'f' && p.takeWord("false"):
		p.Value = variant.AppendBool(p.Value, c == 't')
	default:
		return p.number()
	}
	return nil
}

func (p *Parser) object(depth int) error {
	p.pos++
	object := p.Open()
	for more := p.peek() != '}'; more; more = p.take(',') {
		if p.peek() != '"' {
			return ErrSyntax
		}
		key, err := p.string()
		if err != nil || !p.take(':') {
			return ErrSyntax
		}
		p.Key(object, key)
		if err := p.value(depth + 1); err != nil {
			return err
		}
	}
	if !p.take('}') {
		return ErrSyntax
	}
	p.CloseObject(object)
	return nil
}

func (p *Parser) array(depth int) error {
	p.pos++
	array := p.Open()
	for more := p.peek() != ']'; more; more = p.take(',') {
		p.Element(array)
		if err := p.value(depth + 1); err != nil {
			return err
		}
	}
	if !p.take(']') {
		return ErrSyntax
	}
	p.CloseArray(array)
	return nil
}
