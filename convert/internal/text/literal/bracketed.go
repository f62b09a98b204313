package literal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/text/values"
)

var errNotJSON = errors.New("a part of it is not JSON")

// arrayBounds matches what PostgreSQL puts before an array whose indices do not start at 1.
var arrayBounds = regexp.MustCompile(`^(\[-?\d+:-?\d+\])+=`)

// Append adds the list, struct or map that is the whole of text.
func (n *Node) Append(text []byte) error {
	s := &scanner{text: text}
	s.skipSpace()
	if n.Plan.Form == schema.List && bytes.HasSuffix(text, []byte("}")) && s.peek() == '[' {
		s.pos += len(arrayBounds.Find(text[s.pos:]))
	}
	var err error
	switch {
	case n.Plan.Form == schema.Map && (s.peek() == '"' || s.done()):
		err = s.entries(n, sqlArray, 0)
	case n.Plan.Form == schema.List && !n.FromDatabase && s.isSet():
		err = s.set(n)
	case s.peek() == '"' || s.peek() == '\'':
		err = s.expected("an opening bracket")
	default:
		err = s.value(n, script, 0)
	}
	s.skipSpace()
	if err == nil && !s.done() {
		return s.expected("its end")
	}
	return err
}

// value reads a value that stands in brackets of a style, which end at closer.
func (s *scanner) value(n *Node, in style, closer byte) error {
	form := n.Plan.Form
	switch {
	case form == schema.Scalar || form == schema.Raw && in != script:
		return s.scalar(n, in, closer)
	case s.atQuote(in) && in != script: // PostgreSQL puts a row in an array, or an array in a row, in quotes
		inner, err := s.appendQuoted(nil, in)
		if err != nil {
			return err
		}
		return n.Append(inner)
	case geoarrow.Is(n.Plan.Type) && s.peek() != '{' && s.peek() != '"':
		return s.scalar(n, in, closer)
	case form == schema.Raw:
		return s.json(n)
	case form == schema.List && s.take("["):
		return s.list(n, script, ']')
	case form == schema.List && s.take("{"):
		return s.list(n, sqlArray, '}')
	case form == schema.List && s.take("("):
		return s.list(n, script, ')')
	case form == schema.Map && s.take("{"):
		return s.entries(n, script, '}')
	case form == schema.Struct && s.take("{"):
		return s.object(n)
	case form == schema.Struct && s.take("("):
		return s.row(n)
	}
	start := s.pos
	if !isNull(s.bare(closer, " "), in) {
		s.pos = start
		return s.expected("the opening bracket of a " + n.Plan.TypeName())
	}
	n.AppendNull()
	return nil
}

func (s *scanner) scalar(n *Node, in style, closer byte) (err error) {
	start := len(n.Text)
	if s.atQuote(in) {
		if n.Text, err = s.appendQuoted(n.Text, in); err != nil {
			return err
		}
	} else {
		if c := s.peek(); c == '{' && in != sqlRow || c == '[' && in == script {
			return s.expected("a " + n.Plan.TypeName())
		}
		stops := ""
		if id := n.Plan.Type.ID(); closer == ']' && (arrow.IsInteger(id) || arrow.IsFloating(id) || id == arrow.BOOL) {
			stops = " \t\r\n"
		}
		if s.takesColons {
			stops = ":"
		}
		word := s.bare(closer, stops)
		if isNull(word, in) {
			n.AppendNull()
			return nil
		}
		if len(word) == 0 {
			return s.expected("a value")
		}
		n.Text = append(n.Text, word...)
	}
	return n.endScalar(start)
}

// json reads a JSON value, and keeps its text.
func (s *scanner) json(n *Node) error {
	var source json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(s.text[s.pos:]))
	if decoder.Decode(&source) != nil {
		return errNotJSON
	}
	s.pos += int(decoder.InputOffset())
	if string(source) == "null" {
		n.AppendNull()
	} else {
		n.appendScalar(source)
	}
	return nil
}

func (s *scanner) list(n *Node, in style, closer byte) error {
	outer := s.takesColons
	s.takesColons = in == sqlArray && n.holdsGeometries()
	items := 0
	err := s.sequence(closer, func() error {
		items++
		return s.value(n.Children[0], in, closer)
	})
	s.takesColons = outer
	if err != nil {
		return err
	}
	return n.endList(items)
}

// holdsGeometries reports whether a list has geometries, or lists of them.
func (n *Node) holdsGeometries() bool {
	item := n.Plan
	for item.Form == schema.List {
		item = item.Item
	}
	return geoarrow.Is(item.Type)
}

// pythonSet matches how Python prints a set that is empty or has strings.
var pythonSet = regexp.MustCompile(`^(set\(\)|\{'.*['"]\}|\{".*", '.*'\})$`)

// isSet reports whether the rest of the cell is a set of Python's. It has the braces of a PostgreSQL array, in which
// single quotes would be text.
func (s *scanner) isSet() bool {
	rest := s.text[s.pos:]
	return (s.peek() == 's' || s.peek() == '{' && bytes.IndexByte(rest, '\'') >= 0) && pythonSet.Match(rest)
}

func (s *scanner) set(n *Node) error {
	if s.take("set()") {
		return n.endList(0)
	}
	s.take("{")
	return s.list(n, script, '}')
}

// key reads a key and the :, = or => after it.
func (s *scanner) key(in style, closer byte) (key []byte, err error) {
	if s.atQuote(in) {
		key, err = s.appendQuoted(nil, in)
	} else {
		key = s.bare(closer, ":=")
		if len(key) == 0 {
			err = s.expected("a key")
		}
	}
	if err != nil {
		return nil, err
	}
	s.skipSpace()
	if !s.take(":") && !s.take("=>") && !s.take("=") {
		return nil, s.expected("a colon")
	}
	s.skipSpace()
	return key, nil
}

func (s *scanner) entries(n *Node, in style, closer byte) error {
	clear(n.keys)
	err := s.sequence(closer, func() error {
		key, err := s.key(in, closer)
		if err != nil {
			return err
		}
		if err := n.appendKey(key); err != nil {
			return err
		}
		return s.value(n.Children[1], in, closer)
	})
	n.endMap()
	return err
}

// object reads a struct whose fields have names. As in a JSON file, a key that the type lacks must be null.
func (s *scanner) object(n *Node) error {
	err := s.sequence('}', func() error {
		key, err := s.key(script, '}')
		if err != nil {
			return err
		}
		index, isField := n.byName[string(key)]
		switch {
		case !isField && isNull(s.bare('}', ""), script):
			return nil
		case !isField:
			return fmt.Errorf("the key %q is not among the given fields", values.Abridge(key))
		case len(n.Children[index].Lengths) > len(n.Lengths):
			return repeatedKey(key)
		}
		return s.value(n.Children[index], script, '}')
	})
	n.endStruct()
	return err
}

// row reads a struct whose fields are all there, in order: a row of PostgreSQL, or a tuple of Python or DuckDB.
func (s *scanner) row(n *Node) error {
	in := sqlRow
	if s.isTuple() {
		in = script
	}
	for i, field := range n.Children {
		if i > 0 && !s.take(",") {
			return s.expected("another field")
		}
		s.skipSpace()
		if err := s.value(field, in, ')'); err != nil {
			return err
		}
		s.skipSpace()
	}
	if !s.take(")") {
		if s.peek() == ',' {
			return n.tooManyFields()
		}
		return s.expected("a closing bracket")
	}
	n.endStruct()
	return nil
}

// isTuple reports whether the row that has just opened has a space outside quotes, which PostgreSQL never writes.
func (s *scanner) isTuple() bool {
	quoted := false
	for _, c := range s.text[s.pos:] {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ' ':
			return true
		case c == ')':
			return false
		}
	}
	return false
}
