package schema

import (
	"cmp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/typespec"
)

// Expect returns the types of a table that the input will join, for Planner.Expected. They are given to the columns
// and fields that the input turns out to have, and any others are inferred. It is nil for a type that text cannot have.
func Expect(t arrow.DataType) *Column {
	c := &Column{Type: t, expected: true}
	switch t := t.(type) {
	case *arrow.StructType:
		c.Form = Struct
		c.byName = map[string]*Column{}
		c.byFoldedName = map[string]*Column{}
		for _, field := range t.Fields() {
			if meaning, isGeometry := geoarrow.Of(field); isGeometry {
				field.Type = geoarrow.NewType(arrow.BinaryTypes.Binary, meaning)
			}
			if f := expectField(field); f != nil {
				f.Name = field.Name
				c.Fields = append(c.Fields, f)
				// Of two fields with one name, the first counts.
				folded := strings.ToLower(f.Name)
				c.byName[f.Name] = cmp.Or(c.byName[f.Name], f)
				c.byFoldedName[folded] = cmp.Or(c.byFoldedName[folded], f)
			}
		}
		if c.Fields == nil {
			return nil
		}
	case *arrow.MapType:
		c.Form = Map
		c.Item = expectField(t.ItemField())
		if c.Item == nil || t.KeyType().ID() != arrow.STRING {
			return nil
		}
	case arrow.ListLikeType:
		c.Form = List
		c.Item = expectField(t.ElemField())
		if c.Item == nil {
			return nil
		}
		c.expected = t.ID() != arrow.FIXED_SIZE_LIST // inference never finds a fixed size, so that counts as given
	case *arrow.DictionaryType:
		if t.ValueType.ID() != arrow.STRING {
			return Expect(t.ValueType)
		}
	case *extensions.JSONType:
		c.Form = Raw
		c.Type = typespec.JSON()
		c.expected = false
	case *geoarrow.Type:
		c.Form = Raw
		c.expected = false
	case *extensions.UUIDType:
	case arrow.ExtensionType:
		return Expect(t.StorageType())
	case *arrow.NullType:
		return nil
	default: // it must be a type that the user could give
		if _, err := ParseType(t.String()); err != nil {
			return nil
		}
	}
	return c
}

// expectField is Expect for a field, which may be marked as a Variant.
func expectField(field arrow.Field) *Column {
	if variants.Is(field) {
		return &Column{Type: variants.Type(), Form: Raw}
	}
	return Expect(field.Type)
}

// expectedField ignores case, as Delta tables do, unless a name fits exactly. It returns nil unless c is an expected
// struct with such a field.
func (c *Column) expectedField(name string) *Column {
	if c == nil {
		return nil
	}
	return cmp.Or(c.byName[name], c.byFoldedName[strings.ToLower(name)])
}

// flattenedStruct returns the struct that some fields of c were flattened from, or nil if none has such a name.
func (c *Column) flattenedStruct(name string) *Column {
	if c == nil || !c.expected {
		return nil
	}
	var fields []arrow.Field
	for _, f := range c.Fields {
		if rest, found := strings.CutPrefix(f.Name, name+"_"); found {
			fields = append(fields, variants.NewField(rest, f.Type))
		}
	}
	return Expect(arrow.StructOf(fields...))
}

// TypeSetting returns the setting by which the user would give a column the type that it has.
func (c *Column) TypeSetting() setting.Setting {
	var spelled strings.Builder
	c.field.print(&spelled, "")
	return setting.Type.For(c.Path, spelled.String())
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
