package predicate

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/variant"
)

// The specification lets the bounds of a typed_value rule out rows only where the value beside it is always null, and
// only for literals of its own type. So the test of a shredded path implies this one:
//
//	some value IS NOT NULL  OR  some typed_value passes the test

// A shreddedLeaf is the primitive typed_value at a path.
type shreddedLeaf struct {
	dataType     arrow.DataType // as it is tested
	typed, value Column         // value has no Indices if the group lacks it
}

// findLeaf reports false unless the whole path is shredded, and ends in a primitive.
func (s variantSubject) findLeaf() (leaf shreddedLeaf, ok bool) {
	group, indices := variants.GroupAt(s.dataType, s.path)
	if group == nil || variants.Check(s.dataType) != nil {
		return leaf, false
	}
	child := func(at int) Column {
		return Column{Indices: slices.Concat(s.indices, indices, []int{at}), Type: valuesOf(group.Field(at).Type)}
	}
	at, ok := group.FieldIdx(variants.TypedName)
	if !ok {
		return leaf, false
	}
	kind, _ := variants.KindOf(group.Field(at))
	leaf.typed = child(at)
	leaf.dataType = testedType(kind, leaf.typed.Type)
	if at, ok := group.FieldIdx(variants.ValueName); ok {
		leaf.value = child(at)
	}
	return leaf, kind != variant.Object && kind != variant.Array && kind != variant.Null
}

// unlessEncoded returns the test that passes if one of the typed_value's does, or if the leaf has an encoded value.
func (b *binder) unlessEncoded(leaf shreddedLeaf, tests ...node) allOf {
	if leaf.value.Indices != nil {
		tests = slices.Insert(tests, 0, node(nullTest{column: b.leaf(leaf.value)}))
	}
	return allOf{anyOf(tests)}
}

// impliedByVariant returns the tests of leaves that must pass for that of a value in a Variant to be true.
func (b *binder) impliedByVariant(s variantSubject, test *syntax.Node, negated bool) allOf {
	leaf, ok := s.findLeaf()
	isElement := slices.ContainsFunc(s.path, func(step variants.Step) bool { return step.IsIndex })
	if !ok || test.Op == syntax.IsNull && !negated && isElement { // A short array has no such element.
		return nil
	}
	typed, suits := bindLeniently(b.leaf(leaf.typed), leaf.dataType, test, negated)
	if !suits {
		return nil
	}
	return b.unlessEncoded(leaf, typed)
}

// impliedByContains is implied for list_contains, with the test of one element of an array in a Variant.
func (b *binder) impliedByContains(array variantSubject, test *syntax.Node) allOf {
	array.path = append(array.path, variants.Step{IsIndex: true})
	if leaf, ok := array.findLeaf(); !ok || !readsAlike(leaf.dataType, test.Values) {
		return nil
	}
	return b.impliedByVariant(array, test, false)
}

// impliedByCast is implied for the test of a value in a Variant that is cast to a type. Bounds serve if that is the
// leaf's own, or if both are integers.
func (b *binder) impliedByCast(cast, test *syntax.Node, negated bool) allOf {
	subject, ok := b.findVariant(cast.Operands()[0])
	if !ok {
		return nil
	}
	leaf, ok := subject.findLeaf()
	to, err := expr.ParseType(cast.Name)
	if !ok || err != nil || test.Op == syntax.IsNull || test.Op != syntax.Like && !readsAlike(to, test.Values) {
		return nil
	}
	areIntegers := arrow.IsSignedInteger(to.ID()) && arrow.IsSignedInteger(leaf.dataType.ID())
	if !areIntegers && !arrow.TypeEqual(to, leaf.dataType) {
		return nil
	}
	index := b.leaf(leaf.typed)
	passes, err := bindLeaf(index, leaf.dataType, test.Op, test.Values, negated)
	if err != nil {
		return nil
	}
	if !areIntegers {
		return b.unlessEncoded(leaf, passes)
	}
	// Rows that fail the cast are not skipped, since they would not be in a file that is shredded otherwise.
	most := arrays.MaxInteger(to)
	fails, err := bindLeaf(index, leaf.dataType, syntax.Between, []syntax.Literal{number(-most - 1), number(most)}, true)
	if err != nil {
		return nil
	}
	return b.unlessEncoded(leaf, passes, fails)
}

func number(n int64) syntax.Literal {
	return syntax.Literal{Kind: syntax.Number, Text: strconv.FormatInt(n, 10)}
}
