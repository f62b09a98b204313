package expr

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
)

// Kernels work on geometries as bytes. Their CRS and edges travel in the type of a node's stored form.

// geometry returns the type of a node's geometries, or nil if it has none.
func (n *node) geometry() *geoarrow.Type {
	if n.stored == nil {
		return nil
	}
	t, _ := n.stored.dataType.(*geoarrow.Type)
	return t
}

// asPart gives a new node, which takes a part out of a nested column, what the input's field for that part says. The
// field is empty if there is none.
func asPart(part *node, field arrow.Field) *node {
	if field.Type == nil {
		return part
	}
	if t := conform.GeometryTypeOf(field); t != nil {
		return storedAs(binaryType, apply(geoarrow.NewType(binaryType, t.Meaning), exactCast, part))
	}
	part.declared = field.Type
	return part
}

// declaredItem returns the field of a list's items or a map's values, or else an empty one.
func declaredItem(parent arrow.DataType) arrow.Field {
	switch parent := arrays.Storage(parent).(type) {
	case *arrow.MapType:
		return parent.ItemField()
	case arrow.ListLikeType:
		return parent.ElemField()
	}
	return arrow.Field{}
}

// declaredField returns the field of what fieldKernel takes, or else an empty one.
func declaredField(parent arrow.DataType, name string) arrow.Field {
	switch parent := arrays.Storage(parent).(type) {
	case *arrow.StructType:
		field, _ := parent.FieldByName(name)
		return field
	case arrow.ListLikeType:
		if item := declaredField(parent.Elem(), name); item.Type != nil {
			return arrow.Field{Type: arrow.ListOfField(item)}
		}
	}
	return arrow.Field{}
}

// keepGeometry gives the result of a choice, such as CASE or coalesce, the type of the geometries that it chooses from.
func (c *call) keepGeometry(result *node, err error) (*node, error) {
	if err != nil || result.dataType.ID() != arrow.BINARY {
		return result, err
	}
	var first *geoarrow.Type
	hasOtherBytes := false
	for _, arg := range c.args {
		switch t := arg.geometry(); {
		case t == nil:
			hasOtherBytes = hasOtherBytes || arg.dataType.ID() == arrow.BINARY && !arg.isNull()
		case first == nil:
			first = t
		case !first.Agrees(t.Meaning):
			return nil, c.errorf("geometries in %s cannot share a column with those in %s",
				first.Describe(), t.Describe())
		}
	}
	if first == nil {
		return result, nil
	}
	t := geoarrow.NewType(binaryType, first.Meaning)
	store := kernel(exactCast)
	if hasOtherBytes { // such as a literal, which must spell a geometry
		store = cast{from: binaryType, to: t}.byConform()
	}
	return storedAs(binaryType, apply(t, store, result)), nil
}

// checkGeometryComparison refuses to compare a geometry with text. Geometries are printed as WKT, but that text would
// meet their bytes and never match.
func (c *call) checkGeometryComparison() error {
	isComparison := c.Op >= syntax.Eq && c.Op <= syntax.Like || c.Op == syntax.Binary && c.Name == syntax.DistinctFrom
	isGeometry := func(arg *node) bool { return arg.geometry() != nil }
	isString := func(arg *node) bool { return arg.dataType.ID() == arrow.STRING }
	if isComparison && slices.ContainsFunc(c.args, isGeometry) && slices.ContainsFunc(c.args, isString) {
		return c.errorf("a geometry cannot be compared with text; ::varchar gives its WKT")
	}
	return nil
}

// castGeometry casts geometries to WKT or to geometries. It returns nil for any other cast, which sees only bytes.
func castGeometry(arg *node, to arrow.DataType, isLenient bool) *node {
	from := arg.geometry()
	if from == nil {
		return nil
	}
	if wanted, isGeometry := to.(*geoarrow.Type); isGeometry {
		to = wanted.From(from.Meaning)
	} else if workingType(to).ID() != arrow.STRING || to.ID() == arrow.EXTENSION {
		return nil
	}
	return storedAs(workingType(to), apply(to, cast{from, to, isLenient}.byConform(), arg.stored))
}
