package predicate

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/variant"
)

// A variantTest tests a value inside a Variant against literals. Each value is tested as it would be in a column of its
// own type. A literal that such a column would refuse counts as NULL.
type variantTest struct {
	variantSubject
	column  int
	test    *syntax.Node
	negated bool
	implied allOf    // tests of the filter's leaves, for bounds only
	byType  sync.Map // from a type's fingerprint to the node for an array of it
}

// A variantSubject is a Variant that is a column or the field of a struct, and a path into it.
type variantSubject struct {
	names    []string // of the column
	indices  []int
	dataType arrow.DataType
	path     variants.Path
}

// findVariant reports false unless an expression is a Variant with constant keys and indices after it.
func (b *binder) findVariant(n *syntax.Node) (s variantSubject, ok bool) {
	step := variants.Step{Key: n.Name}
	switch n.Op {
	case syntax.Holds:
		return b.findVariantAt(n.Path)
	case syntax.Field:
	case syntax.Index:
		index := n.Operands()[1]
		if index.Op != syntax.Constant {
			return s, false
		}
		if step, ok = expr.StepOf(index.Values[0]); !ok {
			return s, false
		}
	default:
		return s, false
	}
	s, ok = b.findVariant(n.Operands()[0])
	s.path = append(s.path, step)
	return s, ok
}

func (b *binder) findVariantAt(path []string) (variantSubject, bool) {
	for depth := 1; depth <= len(path); depth++ {
		indices, t, err := b.locate(path[:depth])
		if err != nil {
			break
		}
		keys := path[depth:]
		if variants.AreKeys(t, keys) || len(keys) == 0 && variants.Is(b.fieldAt(indices)) {
			return variantSubject{path[:depth], indices, t, variants.Keys(keys...)}, true
		}
	}
	return variantSubject{}, false
}

// fieldAt follows the indices that locate gave.
func (b *binder) fieldAt(indices []int) arrow.Field {
	field := b.schema.Field(indices[0])
	for _, index := range indices[1:] {
		field = storageOf(field.Type).(*arrow.StructType).Field(index)
	}
	return field
}

// adviseKey adds to the error of a test whose path ends at a Variant's own child, where a key may have been meant.
func (b *binder) adviseKey(err error, path []string) {
	parent := path[:len(path)-1]
	name := syntax.Literal{Kind: syntax.String, Text: path[len(path)-1]}
	_, isVariant := b.findVariantAt(parent)
	if located, ok := errors.AsType[*filter.Error](err); ok && isVariant {
		located.Message += fmt.Sprintf("; a key of that name is written %s[%s]", colpath.Format(parent...), name)
	}
}

// bindVariant returns nil unless a condition tests a value in a Variant against literals.
func (b *binder) bindVariant(n *syntax.Node, negated bool) (node, error) {
	if n.Op <= syntax.Not {
		return nil, nil
	}
	tested, test, ok := splitTest(n)
	if !ok || n.Op == syntax.Call {
		return nil, nil
	}
	subject, ok := b.findVariant(tested)
	if !ok || len(subject.path) == 0 && n.Op == syntax.IsNull { // That is a test of the column's own nulls.
		return nil, nil
	}
	if test.Op == syntax.Like { // The pattern is checked now, and not when the first string comes.
		test.Source = n.Source
		if _, err := (comparison{Node: test, dataType: arrow.BinaryTypes.String}).bind(); err != nil {
			return nil, err
		}
	}
	index, err := b.column(subject.names)
	if err != nil {
		return nil, errorAt(n, n.Offset, "%v", err)
	}
	column := &b.columns[index]
	column.Whole = true
	column.Uses = append(column.Uses, variants.Use{Path: subject.path, IsShallow: true})
	return &variantTest{
		variantSubject: subject, column: index, test: test, negated: negated,
		implied: b.impliedByVariant(subject, test, negated),
	}, nil
}

func (t *variantTest) narrow(rows selection, e *evaluation) {
	if e.err == nil && rows.any() {
		e.err = t.compute(rows, e)
	}
}

func (t *variantTest) compute(rows selection, e *evaluation) error {
	in := e.inputs[t.column]
	data, err := expr.Descend(e.Allocator, in.data, in.fields)
	if err != nil {
		return err
	}
	defer data.Release()
	var chosen []int32
	if rows.count() < data.Len() {
		chosen = rows.list()
	}
	parts, err := variants.Split(e.Allocator, data, t.path, chosen)
	if err != nil {
		return err
	}
	defer parts.Release()
	passing := noRows(e.rows)
	for _, part := range parts {
		for i := range t.passing(part).rows() {
			passing.add(int(part.Rows[i]))
		}
	}
	if t.test.Op == syntax.IsNull && !t.negated {
		rows.remove(passing)
	} else {
		copy(rows, passing)
	}
	return nil
}

// passing returns the values of a part that pass. For either test of nulls, that is all of them.
func (t *variantTest) passing(part variants.Part) selection {
	count := len(part.Rows)
	if t.test.Op == syntax.IsNull {
		return allRows(count)
	}
	if part.Values == nil {
		return nil
	}
	dataType := testedType(part.Kind, part.Values.DataType())
	test, known := t.byType.Load(dataType.Fingerprint())
	if !known {
		test, _ = bindLeniently(0, dataType, t.test, t.negated)
		t.byType.Store(dataType.Fingerprint(), test)
	}
	passing := allRows(count)
	test.(node).narrow(passing, &evaluation{rows: count, inputs: []input{{data: part.Values}}})
	return passing
}

func (t *variantTest) mayMatch(e *boundsCheck) bool {
	isMetByNull := t.test.Op == syntax.IsNull && !t.negated
	return (isMetByNull || !e.bounds(t.column).AllNull) && e.inLeaves(t.implied)
}

// testedType returns the type as which an array of one kind is tested. That of UUIDs may only have their bytes.
func testedType(kind variant.Kind, t arrow.DataType) arrow.DataType {
	if kind == variant.UUID {
		return variants.Class{Kind: kind}.Type()
	}
	return storageOf(t)
}

// bindLeniently binds the test of a column, with NULL for each literal that does not suit its type. It reports whether
// they all do.
func bindLeniently(column int, t arrow.DataType, test *syntax.Node, negated bool) (_ node, suits bool) {
	literals := slices.Clone(test.Values)
	suits = true
	for i := range literals {
		if _, err := bindLeaf(column, t, syntax.Eq, literals[i:i+1], false); err != nil {
			literals[i] = syntax.Literal{Kind: syntax.Null}
			suits = false
		}
	}
	bound, err := bindLeaf(column, t, test.Op, literals, negated)
	if err != nil {
		return anyOf{}, false
	}
	return bound, suits
}
