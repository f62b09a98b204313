package schema

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// Expect returns the types of a table that the input will join, for Planner.Expected. They are given to the columns
// and fields that the input turns out to have, and any others are inferred. It is nil for a type that text cannot have.
func Expect(t arrow.DataType) *Column {
	c := &Column{Type: t, expected: true}
	switch t := t.(type) {
	case *arrow.StructType:
		c.Form = Struct
		for _, field := range t.Fields() {
			if f := Expect(field.Type); f != nil {
				f.Name, c.Fields = field.Name, append(c.Fields, f)
			}
		}
		if c.Fields == nil {
			return nil
		}
	case *arrow.MapType:
		if c.Form, c.Item = Map, Expect(t.ItemType()); c.Item == nil || t.KeyType().ID() != arrow.STRING {
			return nil
		}
	case *arrow.ListType:
		if c.Form, c.Item = List, Expect(t.Elem()); c.Item == nil {
			return nil
		}
	case *arrow.NullType:
		return nil
	}
	return c
}

// expectedField ignores case, as tables do. It returns nil unless c is an expected struct with such a field.
func (c *Column) expectedField(name string) *Column {
	if c == nil {
		return nil
	}
	if i := slices.IndexFunc(c.Fields, func(f *Column) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return c.Fields[i]
	}
	return nil
}

// leavesOpen reports whether an expected type only guides what is inferred. So a struct may show new fields, and a
// string column that was made of JSON of mixed kinds takes that again.
func (p *planning) leavesOpen(given *Column, shape *Shape) bool {
	if !given.expected || !p.JSON {
		return false
	}
	if given.Form == Scalar {
		return given.Type.ID() == arrow.STRING
	}
	return p.form(shape) == given.Form
}
