package expr

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/predicate/like"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/fault"
)

// compare binds one of = != < <= > >= for two operands of the call.
func (c *call) compare(op syntax.Op, a, b *node) (*node, error) {
	if a.isVariant() || b.isVariant() {
		return c.compareVariant(op, a, b), nil
	}
	t := commonType(a, b)
	if t == nil && (op == syntax.Eq || op == syntax.Ne) {
		t = typeForEquality(a.dataType, b.dataType)
	}
	if t == nil {
		return nil, c.errorf("%s and %s cannot be compared; CAST changes a type", typeName(a.dataType),
			typeName(b.dataType))
	}
	pair := &call{c.Node, []*node{a, b}}
	if err := pair.convertAll(t); err != nil {
		return nil, err
	}
	if t.ID() == arrow.NULL {
		return null(booleanType), nil
	}
	run := comparisonKernel(op, t)
	if run == nil {
		return nil, c.errorf("values of type %s cannot be compared", typeName(t))
	}
	return pair.result(booleanType, run)
}

// typeForEquality returns the type for two others that can be equal although they have no order in common, or nil.
func typeForEquality(a, b arrow.DataType) arrow.DataType {
	switch {
	case a.ID() == arrow.STRING, a.ID() == arrow.BOOL && isNumeric(b):
		return b
	case b.ID() == arrow.STRING, b.ID() == arrow.BOOL && isNumeric(a):
		return a
	}
	return nil
}

// comparisonKernel returns nil for a type without an order.
func comparisonKernel(op syntax.Op, t arrow.DataType) kernel {
	switch t.ID() {
	case arrow.DATE32:
		return compareNumbers[int32](op)
	case arrow.TIMESTAMP, arrow.TIME64, arrow.DURATION:
		return compareNumbers[int64](op)
	}
	if kernels, ok := numberKernels[t.ID()]; ok {
		return kernels.compare(op)
	}
	orderOf := orderFor(t)
	if orderOf == nil {
		return nil
	}
	outcome := outcomes[op]
	return func(in *operands) (arrow.ArrayData, error) {
		out := newOutput[uint8](in)
		defer out.release()
		order := orderOf(in.args[0], in.args[1])
		maskA, maskB := rowMask(in.args[0]), rowMask(in.args[1])
		for row := range out.values {
			out.values[row] = outcome[order(row&maskA, row&maskB)+1]
		}
		return out.finish()
	}
}

// outcomes says whether each comparison holds when its first operand is less, equal and greater.
var outcomes = map[syntax.Op][3]uint8{
	syntax.Eq: {0, 1, 0}, syntax.Ne: {1, 0, 1}, syntax.Lt: {1, 0, 0},
	syntax.Le: {1, 1, 0}, syntax.Gt: {0, 0, 1}, syntax.Ge: {0, 1, 1},
}

// orderNumbers returns -1, 0 or 1. NaN equals itself and is greater than any other number.
func orderNumbers[T number](x, y T) int {
	isNaNX := x != x //nolint:gocritic // This is the test that compiles away for integers.
	isNaNY := y != y //nolint:gocritic // This is the test that compiles away for integers.
	return int(flag(x > y)|flag(isNaNX)) - int(flag(x < y)|flag(isNaNY))
}

func compareNumbers[T number](op syntax.Op) kernel {
	outcome := outcomes[op]
	return func(in *operands) (arrow.ArrayData, error) {
		out := newOutput[uint8](in)
		defer out.release()
		a, b := vectorOf[T](in.args[0]), vectorOf[T](in.args[1])
		results := out.values
		for row := range results {
			results[row] = outcome[orderNumbers(a.at(row), b.at(row))+1]
		}
		return out.finish()
	}
}

// An order compares slot i of one array with slot j of another, and returns -1, 0 or 1. It ignores their nulls.
type order func(i, j int) int

// orderFor returns what makes the order for two arrays of a type, or nil if the type has none.
func orderFor(t arrow.DataType) func(a, b arrow.ArrayData) order {
	switch t.ID() {
	case arrow.STRING, arrow.BINARY, arrow.EXTENSION:
		return func(a, b arrow.ArrayData) order {
			x, y := arrays.ByteValues(a), arrays.ByteValues(b)
			return func(i, j int) int { return bytes.Compare(x(i), y(j)) }
		}
	case arrow.BOOL:
		return func(a, b arrow.ArrayData) order {
			x, y := flagsOf(a), flagsOf(b)
			return func(i, j int) int { return orderNumbers(x.values[i], y.values[j]) }
		}
	case arrow.DECIMAL128:
		return orderBy(wide.Cmp)
	case arrow.INTERVAL_MONTH_DAY_NANO:
		return orderBy(func(x, y interval) int { return lengthOf(x).Cmp(lengthOf(y)) })
	case arrow.DATE32:
		return orderBy(orderNumbers[int32])
	case arrow.TIMESTAMP, arrow.TIME64, arrow.DURATION:
		return orderBy(orderNumbers[int64])
	case arrow.LIST:
		return orderOfLists(orderFor(itemType(t)))
	}
	return numberKernels[t.ID()].order
}

func orderBy[T arrow.FixedWidthType](compare func(x, y T) int) func(a, b arrow.ArrayData) order {
	return func(a, b arrow.ArrayData) order {
		x := vectorOf[T](a).values
		y := vectorOf[T](b).values
		return func(i, j int) int { return compare(x[i], y[j]) }
	}
}

// orderOfLists compares item by item, with null after every value.
func orderOfLists(orderOfItems func(a, b arrow.ArrayData) order) func(a, b arrow.ArrayData) order {
	if orderOfItems == nil {
		return nil
	}
	return func(a, b arrow.ArrayData) order {
		x, y := listsOf(a), listsOf(b)
		items := orderOfItems(x.items, y.items)
		return func(i, j int) int {
			atX, endX := x.at(i)
			atY, endY := y.at(j)
			for k := range min(endX-atX, endY-atY) {
				isNullX, isNullY := arrays.IsNull(x.items, atX+k), arrays.IsNull(y.items, atY+k)
				result := orderNumbers(flag(isNullX), flag(isNullY))
				if !isNullX && !isNullY {
					result = items(atX+k, atY+k)
				}
				if result != 0 {
					return result
				}
			}
			return cmp.Compare(endX-atX, endY-atY)
		}
	}
}

// uniteToCompare is unite for all the arguments, but leaves them as they are if one is a Variant.
func (c *call) uniteToCompare() (arrow.DataType, error) {
	if slices.ContainsFunc(c.args, (*node).isVariant) {
		return variantType, nil
	}
	return c.unite()
}

func bindBetween(c *call) (*node, error) {
	if _, err := c.uniteToCompare(); err != nil {
		return nil, err
	}
	return share(c.args[0], func(subject *node) (*node, error) {
		low, err := c.compare(syntax.Ge, subject, c.args[1])
		if err != nil {
			return nil, err
		}
		high, err := c.compare(syntax.Le, subject, c.args[2])
		if err != nil {
			return nil, err
		}
		return connect(syntax.And, low, high), nil
	})
}

func bindDistinct(c *call) (*node, error) {
	return share(c.args[0], func(a *node) (*node, error) {
		body, err := share(c.args[1], func(b *node) (*node, error) { return c.distinct(a, b) })
		if err != nil {
			return nil, err
		}
		body.borrows = a.borrows // The inner share does not know that its body uses the outer one's value.
		return body, nil
	})
}

func (c *call) distinct(a, b *node) (*node, error) {
	valuesDiffer, err := c.compare(syntax.Ne, a, b)
	if err != nil {
		return nil, err
	}
	nullsDiffer, err := c.compare(syntax.Ne, whetherNull(a), whetherNull(b))
	if err != nil {
		return nil, err
	}
	hasNull := connect(syntax.Or, whetherNull(a), whetherNull(b))
	return choose(booleanType, []*node{hasNull, nullsDiffer, valuesDiffer}), nil
}

func whetherNull(n *node) *node {
	if n.isVariant() {
		return variantIsNull(n)
	}
	return apply(booleanType, nullFlags, n)
}

func bindIn(c *call) (*node, error) {
	t, err := c.uniteToCompare()
	if err != nil {
		return nil, err
	}
	varies := slices.ContainsFunc(c.args[1:], func(n *node) bool { return n.value == nil })
	if equalMeansSameBytes := t.ID() == arrow.STRING || isInteger(t) || isMoment(t); equalMeansSameBytes && !varies {
		return apply(booleanType, lookUp(c.args[1:]), c.args[0]), nil
	}
	return share(c.args[0], func(subject *node) (*node, error) {
		tests := make([]*node, len(c.args)-1)
		for i, value := range c.args[1:] {
			if tests[i], err = c.compare(syntax.Eq, subject, value); err != nil {
				return nil, err
			}
		}
		return connect(syntax.Or, tests...), nil
	})
}

// lookUp returns the kernel of IN for constants. With a null among them, it is never false.
func lookUp(constants []*node) kernel {
	listed := make(map[string]bool, len(constants))
	withNull := false
	for _, n := range constants {
		if n.isNull() {
			withNull = true
		} else {
			listed[string(arrays.ByteValues(n.value)(0))] = true
		}
	}
	return func(in *operands) (arrow.ArrayData, error) {
		out := newOutput[uint8](in)
		defer out.release()
		value := arrays.ByteValues(in.args[0])
		for row := range out.values {
			found := listed[string(value(row))]
			out.values[row] = flag(found)
			if withNull && !found {
				out.setNull(row)
			}
		}
		return out.finish()
	}
}

// nullFlags is the kernel of IS NULL.
func nullFlags(in *operands) (arrow.ArrayData, error) {
	out := outputWith[uint8](validityOf(in))
	defer out.release()
	for row := range out.values {
		out.values[row] = flag(isNullAt(in.args[0], row))
	}
	return out.finish()
}

// isNullAt is arrays.IsNull for a row of an argument, which may have the null type.
func isNullAt(data arrow.ArrayData, row int) bool {
	return data.DataType().ID() == arrow.NULL || arrays.IsNull(data, row&rowMask(data))
}

func bindLike(c *call) (*node, error) {
	for i, arg := range c.args {
		if arg.isVariant() {
			c.args[i] = ifOfType(arg, stringType)
		} else if !adapts(arg, stringType) {
			return nil, c.argumentErrorf(i, "LIKE is for strings, not %s; CAST changes a type", typeName(arg.dataType))
		}
	}
	if err := c.convertAll(stringType); err != nil {
		return nil, err
	}
	if len(c.args) == 2 {
		c.args = append(c.args, textConstant(stringType, ""))
	}
	return c.result(booleanType, matchPatterns)
}

// matchPatterns is the kernel of LIKE. It parses a pattern again only if it is not constant.
func matchPatterns(in *operands) (arrow.ArrayData, error) {
	out := newOutput[uint8](in)
	defer out.release()
	texts := textsOf(in.args[0])
	patterns := textsOf(in.args[1])
	escapes := textsOf(in.args[2])
	var pattern like.Pattern
	for row := range out.values {
		if out.isNull(row) {
			continue
		}
		if pattern == nil || patterns.mask|escapes.mask != 0 {
			if utf8.RuneCount(escapes.at(row)) > 1 {
				return nil, fault.AtRow(row, "ESCAPE takes one character, not %s", in.show(2, row))
			}
			var err error
			if pattern, err = like.Parse(patterns.text(row), escapes.text(row)); err != nil {
				return nil, fault.AtRow(row, "LIKE %s: %w", in.show(1, row), err)
			}
		}
		out.values[row] = flag(pattern.Matches(texts.text(row)))
	}
	return out.finish()
}
