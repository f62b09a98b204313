package schema

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/typespec"
)

// MaxDepth is how deeply columns may nest, counting the record itself, whatever the limit on values.
const MaxDepth = typespec.MaxDepth

// ParseType reads a type that the user gives to one column, for Planner.Types.
func ParseType(text string) (*Column, error) {
	spec, err := typespec.Parse(text)
	if err != nil {
		return nil, err
	}
	return columnOf(spec), nil
}

// ParseFile reads a schema file, for Planner.Schema.
func ParseFile(text string) (*Column, error) {
	spec, err := typespec.ParseFile(text)
	if err != nil {
		return nil, err
	}
	return columnOf(spec), nil
}

func columnOf(spec *typespec.Spec) *Column {
	c := &Column{Name: spec.Name, Type: spec.Type, Notation: spec.Notation, Layout: spec.Layout, Epoch: spec.Epoch}
	if variants.IsBuilt(spec.Type) {
		c.Form = Raw
		return c
	}
	switch spec.Type.(type) {
	case *extensions.JSONType, *geoarrow.Type:
		c.Form = Raw
	case *arrow.StructType:
		c.Form = Struct
		for _, field := range spec.Fields {
			c.Fields = append(c.Fields, columnOf(field))
		}
	case *arrow.MapType:
		c.Form = Map
		c.Item = columnOf(spec.Item)
	case arrow.ListLikeType:
		c.Form = List
		c.Item = columnOf(spec.Item)
	}
	return c
}
