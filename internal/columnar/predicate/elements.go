package predicate

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// A condition on a list or a map is computed, but it often implies that some value of a leaf passes a plain test, which
// the leaf's bounds can refute:
//
//	list_contains(spans.name, 'x')   some name = 'x'
//	NOT scores[1] > 5                some element <= 5
//	attrs['k'] = 'v'                 some key = 'k', and some value = 'v'
//
// Each may be met by another element, so the tests of two conditions are never merged. A condition that an empty list
// meets, such as NOT list_contains or IS NULL, implies nothing.

// implied returns the tests of leaves that must each pass somewhere in a row for a computed condition to be true.
// The condition has been bound already, so its names and types are sound.
func (b *binder) implied(n *syntax.Node, negated bool) allOf {
	subject, test, ok := splitTest(n)
	isContains := n.Op == syntax.Call
	if !ok || isContains && negated || n.Op == syntax.IsNull && !negated {
		return nil
	}
	if !isContains && (subject.Op == syntax.Cast || subject.Op == syntax.TryCast) {
		return b.impliedByCast(subject, test, negated)
	}
	if array, ok := b.findVariant(subject); ok && isContains {
		return b.impliedByContains(array, test)
	}
	r := route{binder: b, dataType: arrow.StructOf(b.schema.Fields()...)}
	if !r.follow(subject) || isContains && !r.index(nil) || !r.isInside {
		return nil
	}
	if r.openLists == 0 {
		r.require(r.indices, r.dataType, test, negated)
	}
	return r.tests
}

// splitTest divides a condition into the expression that is tested, and a test against literals. For list_contains,
// that is the test of one element.
func splitTest(n *syntax.Node) (subject, test *syntax.Node, ok bool) {
	test = &syntax.Node{Op: n.Op, Values: n.Values}
	operands := n.Operands()
	switch {
	case len(n.Path) > 0:
		return &syntax.Node{Op: syntax.Holds, Path: n.Path}, test, true
	case n.Op == syntax.Index, n.Op == syntax.Field:
		return n, &syntax.Node{Op: syntax.Holds}, true
	case n.Op == syntax.Call && n.Name == "list_contains":
		test.Op = syntax.Eq
	case n.Op < syntax.Eq || n.Op > syntax.Like:
		return nil, nil, false
	case n.Op <= syntax.Ge && operands[0].Op == syntax.Constant:
		test.Op = n.Op.Mirrored()
		slices.Reverse(operands)
	}
	for _, operand := range operands[1:] {
		if operand.Op != syntax.Constant {
			return nil, nil, false
		}
		test.Values = append(test.Values, operand.Values[0])
	}
	return operands[0], test, true
}

// A route follows an expression down the schema, to the field that its values come from.
type route struct {
	*binder
	indices   []int
	dataType  arrow.DataType
	isInside  bool  // it has entered a list or a map
	openLists int   // entered by a field's name and not indexed yet, so the expression is still a list
	tests     allOf // of the map keys on the way
}

// follow reports false unless the expression only picks fields, elements and the values of keys from a column.
func (r *route) follow(n *syntax.Node) bool {
	operands := n.Operands()
	switch n.Op {
	case syntax.Holds:
		return !slices.ContainsFunc(n.Path, func(name string) bool { return !r.field(name) })
	case syntax.Field:
		return r.follow(operands[0]) && r.field(n.Name)
	case syntax.Index:
		if operands[1].Op != syntax.Constant {
			return r.follow(operands[0]) && r.index(nil)
		}
		return r.follow(operands[0]) && r.index(&operands[1].Values[0])
	}
	return false
}

// field follows a name after a dot.
func (r *route) field(name string) bool {
	switch t := storageOf(r.dataType).(type) {
	case *arrow.StructType:
		if variants.IsStorage(t) && (r.isInside || name != variants.TypedName) { // The name may be a key.
			return false
		}
		index, found := t.FieldIdx(name)
		if found {
			r.descend(t.Field(index).Type, index)
		}
		return found
	case *arrow.MapType:
		return r.openLists == 0 && r.index(&syntax.Literal{Kind: syntax.String, Text: name})
	case arrow.ListLikeType:
		r.enter(t.Elem(), 0)
		r.openLists++
		return r.field(name)
	}
	return false
}

// index follows what stands in square brackets, which is nil unless it is a literal.
func (r *route) index(literal *syntax.Literal) bool {
	if r.openLists > 0 {
		r.openLists--
		return true
	}
	switch t := storageOf(r.dataType).(type) {
	case *arrow.StructType:
		return literal != nil && !variants.IsStorage(t) && r.field(literal.Text)
	case *arrow.MapType:
		const entries, key, value = 0, 0, 1
		// A key of another type may be rounded before it is looked up.
		keys := storageOf(t.KeyType())
		if literal != nil && (isBytes(keys) || arrow.IsInteger(keys.ID())) {
			test := &syntax.Node{Op: syntax.Eq, Values: []syntax.Literal{*literal}}
			r.require(slices.Concat(r.indices, []int{entries, key}), valuesOf(t.KeyType()), test, false)
		}
		r.enter(t.ItemType(), entries, value)
		return true
	case arrow.ListLikeType:
		r.enter(t.Elem(), 0)
		return true
	}
	return false
}

func (r *route) descend(t arrow.DataType, indices ...int) {
	r.indices = slices.Concat(r.indices, indices)
	r.dataType = valuesOf(t)
}

// enter descends into a list or a map.
func (r *route) enter(t arrow.DataType, indices ...int) {
	r.descend(t, indices...)
	r.isInside = true
}

// require adds the test of a field, if that is a leaf and its bounds can judge the test.
func (r *route) require(indices []int, t arrow.DataType, test *syntax.Node, negated bool) {
	if _, nested := storageOf(t).(arrow.NestedType); nested || test.Op != syntax.Like && !readsAlike(t, test.Values) {
		return
	}
	leaf := r.leaf(Column{Indices: indices, Type: t})
	if bound, err := bindLeaf(leaf, t, test.Op, test.Values, negated); err == nil {
		r.tests = append(r.tests, bound)
	}
}

// leaf returns the index of a field among the filter's leaves, to which it is added if it is new.
func (b *binder) leaf(field Column) int {
	index := slices.IndexFunc(b.leaves, func(c Column) bool { return slices.Equal(c.Indices, field.Indices) })
	if index < 0 {
		index = len(b.leaves)
		b.leaves = append(b.leaves, field)
	}
	return index
}

// bindLeaf binds a test as that of a column. It fails for literals that only an expression takes.
func bindLeaf(leaf int, t arrow.DataType, op syntax.Op, literals []syntax.Literal, negated bool) (node, error) {
	test := &syntax.Node{Op: op, Values: slices.Clone(literals)}
	for i, literal := range literals {
		if literal.Kind == syntax.Instant {
			test.Values[i].Kind = syntax.Timestamp
		}
	}
	return comparison{Node: test, column: leaf, dataType: t, negated: negated}.bind()
}

// readsAlike reports whether literals mean to an expression just what they mean to the test of a column of type t.
// They need not: an expression rounds '2024-03-01 12:00' to a date, and compares an integer with 1e18 as a double.
func readsAlike(t arrow.DataType, literals []syntax.Literal) bool {
	values, ok := expr.Comparands(t, literals)
	if !ok {
		return false
	}
	for i, value := range values {
		if literals[i].Kind == syntax.Null {
			continue
		}
		common := value.DataType()
		if arrow.IsFloating(common.ID()) && common.ID() != storageOf(t).ID() {
			return false
		}
		equals, err := bindLeaf(0, common, syntax.Eq, literals[i:i+1], false)
		if err != nil {
			return false
		}
		row := allRows(1)
		equals.narrow(row, &evaluation{rows: 1, inputs: []input{{data: value}}})
		if !row.any() {
			return false
		}
	}
	return true
}
