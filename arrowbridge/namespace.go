package arrowbridge

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// A namespace is the columns that a filter may name, and where the file has each.
type namespace struct {
	schema  *arrow.Schema
	columns []*arrayNode // one for each field of schema; nil for one that the file lacks
	isGiven bool         // whether the fields may differ from the columns
	match   conform.Matcher
}

// givenNamespace has the fields of a given schema, and then the file's columns of other names.
func givenNamespace(given *arrow.Schema, file *mapping, match conform.Matcher) namespace {
	fields := given.Fields()
	columns := findColumns(fields, file.columns, match)
	for _, column := range file.columns {
		if !given.HasField(column.field.Name) {
			fields = append(fields, column.field)
			columns = append(columns, column)
		}
	}
	return namespace{schema: arrow.NewSchema(fields, nil), columns: slices.Clip(columns), isGiven: true, match: match}
}

// locate finds one of a filter's columns or leaves in the file.
func (s namespace) locate(column predicate.Column) testedField {
	if !s.isGiven {
		return testedField{node: nodeAt(s.columns, column.Indices)}
	}
	node := s.follow(column)
	switch {
	case node == nil || node.field.Type.ID() == arrow.NULL:
		return testedField{}
	case column.Uses != nil && variants.IsStorage(node.field.Type): // Paths lead into any shredding.
		return testedField{node: node}
	case !node.isLeaf() && !column.Whole: // only its nulls are tested
		return testedField{node: node}
	case node.isLeaf() && arrow.TypeEqual(node.valueType(), column.Type):
		return testedField{node: node}
	}
	return testedField{node: node, cast: column.Type}
}

// follow returns the node of a column or a leaf of the schema, or nil if the file lacks it. For a leaf in a Variant
// that the file shreds otherwise it returns the Variant, which has no bounds.
func (s namespace) follow(column predicate.Column) *arrayNode {
	indices := column.Indices
	node := s.columns[indices[0]]
	wanted := arrays.Storage(s.schema.Field(indices[0]).Type)
	inEntries := false // a map's key and value are paired by position
	for _, index := range indices[1:] {
		if node == nil || node.isLeaf() {
			return nil
		}
		if column.Path == nil && variants.IsStorage(wanted) && !arrow.TypeEqual(wanted, node.field.Type) {
			return node
		}
		fields := conform.Plain(wanted).(arrow.NestedType).Fields()
		place := index
		if wanted.ID() == arrow.STRUCT && !inEntries {
			place = s.match.Pair(fields, fieldsOf(node.children))[index]
		}
		if place == conform.Unmatched || place >= len(node.children) {
			return nil
		}
		node = node.children[place]
		inEntries = wanted.ID() == arrow.MAP
		wanted = arrays.Storage(fields[index].Type)
	}
	return node
}
