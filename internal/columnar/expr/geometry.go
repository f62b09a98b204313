package expr

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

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
