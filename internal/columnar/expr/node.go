package expr

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
)

// A node is a bound expression.
type node struct {
	dataType arrow.DataType
	// compute returns an array with an element for each row of the frame, or with one for all. The caller releases it.
	compute func(f *frame) (arrow.ArrayData, error)
	reads   int // the index of the only column that the value depends on, or readsNothing or readsMore
	// borrows is set if the node uses a shared value that it does not compute itself. It then needs the frame that
	// holds that value, and cannot be computed for a dictionary's entries on its own.
	borrows bool

	value   arrow.ArrayData // of a constant
	literal *syntax.Literal // of a constant as it was written, whose type may still adapt to another operand's
	stored  *node           // of a column or a cast: the same values in the declared type, and not the working one
	inside  *variantPath    // of a Variant column, or of a value in a Variant
	meaning arrow.Metadata  // of a Variant column as it is stored: its mark
	// declared is the type that the input gives a column or a part of one. Unlike dataType, it has its fields' metadata.
	declared arrow.DataType
}

const (
	readsNothing = -1
	readsMore    = -2 // several columns, or the position
)

// constantMemory holds constants, which are left to the garbage collector.
var constantMemory = memory.NewGoAllocator()

// constant returns the node of an array with one element.
func constant(value arrow.ArrayData) *node {
	compute := func(*frame) (arrow.ArrayData, error) { return retained(value), nil }
	return &node{dataType: value.DataType(), compute: compute, reads: readsNothing, value: value}
}

// null returns a null of the given type.
func null(t arrow.DataType) *node {
	return derive(t, nil, func(f *frame) (arrow.ArrayData, error) { return conform.Nulls(f.mem, t, 1) })
}

// isNull reports whether the node is a constant null.
func (n *node) isNull() bool {
	return n.dataType.ID() == arrow.NULL || n.value != nil && arrays.IsNull(n.value, 0)
}

// derive returns a node that depends on nothing but its operands. If those are constant it is computed at once. Should
// that fail, it fails again later, but only if a row needs it.
func derive(t arrow.DataType, operands []*node, compute func(f *frame) (arrow.ArrayData, error)) *node {
	n := &node{dataType: t, compute: compute, reads: readsNothing}
	allConstant := true
	for _, operand := range operands {
		allConstant = allConstant && operand.value != nil
		n.borrows = n.borrows || operand.borrows
		switch {
		case n.reads == readsNothing:
			n.reads = operand.reads
		case operand.reads != readsNothing && operand.reads != n.reads:
			n.reads = readsMore
		}
	}
	if !allConstant {
		return n
	}
	value, err := compute(&frame{mem: constantMemory, rows: 1})
	if err != nil {
		return n
	}
	return constant(value)
}

// apply returns the node that runs a kernel on the values of its arguments.
func apply(t arrow.DataType, run kernel, args ...*node) *node {
	return derive(t, args, func(f *frame) (arrow.ArrayData, error) {
		in := &operands{mem: f.mem, result: t, rows: 1, args: make([]arrow.ArrayData, len(args))}
		defer releaseAll(in.args)
		for i, arg := range args {
			var err error
			if in.args[i], err = f.evaluate(arg); err != nil {
				return nil, err
			}
			in.rows = max(in.rows, in.args[i].Len())
		}
		return run(in)
	})
}

// share lets the expression that build makes use a value many times, although it is computed once.
func share(value *node, build func(value *node) (*node, error)) (*node, error) {
	if value.value != nil {
		return build(value)
	}
	reference := &node{dataType: value.dataType, reads: value.reads, borrows: true}
	reference.compute = func(f *frame) (arrow.ArrayData, error) { return f.shared(reference) }
	body, err := build(reference)
	if err != nil {
		return nil, err
	}
	whole := derive(body.dataType, []*node{value, body}, func(f *frame) (arrow.ArrayData, error) {
		data, err := f.evaluate(value)
		if err != nil {
			return nil, err
		}
		defer data.Release()
		inner := f.child(nil)
		inner.reference = reference
		inner.referent = data
		return inner.evaluate(body)
	})
	whole.borrows = false // The body borrows no other value, since its other operands were bound before this call.
	return whole, nil
}
