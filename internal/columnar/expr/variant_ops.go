package expr

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/variant"
)

// compareVariant is compare where an operand is a Variant. The result is null for values of different kinds.
func (c *call) compareVariant(op syntax.Op, a, b *node) *node {
	switch {
	case a.isVariant():
		return byClass(a, booleanType, func(value *node, _ variant.Kind) *node {
			if value.isVariant() {
				return nil
			}
			return c.compareVariant(op, value, b)
		}, b)
	case b.isVariant():
		return c.compareVariant(op.Mirrored(), b, a)
	case isNumeric(a.dataType) && b.isText():
		return c.compareWithNonFinite(op, a, b.literal.Text)
	case !areOfOneKind(a, b) && !areOfOneKind(b, a):
		return nil
	}
	result, err := c.compare(op, a, b)
	if err != nil && isNumeric(a.dataType) && isNumeric(b.dataType) { // No decimal type holds them both.
		pair := &call{c.Node, []*node{a, b}}
		if pair.convertAll(doubleType) == nil {
			result, err = c.compare(op, pair.args[0], pair.args[1])
		}
	}
	if err != nil { // such as a date, beside text that is none
		return nil
	}
	return result
}

// compareWithNonFinite compares a number with text such as 'NaN', as a filter does. It is nil for any other text.
func (c *call) compareWithNonFinite(op syntax.Op, value *node, text string) *node {
	name, ok := syntax.NonFinite(text)
	if !ok {
		return nil
	}
	number, err := bindLiteral(syntax.Literal{Kind: syntax.Number, Text: name})
	if err != nil {
		return nil
	}
	return c.compareVariant(op, value, number)
}

// areOfOneKind reports whether a value from a Variant may be compared with another. Text in quotes also stands for the
// types that SQL writes that way.
func areOfOneKind(value, other *node) bool {
	a := value.dataType
	b := other.dataType
	if other.isText() {
		return !isNumeric(a) && a.ID() != arrow.BOOL
	}
	return a.ID() == b.ID() || isNumeric(a) && isNumeric(b) || isMoment(a) && isMoment(b)
}

// ifOfType returns a Variant's values of one type, and null for the others.
func ifOfType(v *node, t arrow.DataType) *node {
	return byClass(v, t, func(value *node, _ variant.Kind) *node {
		if !arrow.TypeEqual(value.dataType, t) {
			return nil
		}
		return value
	})
}

// variantLength counts the characters of a string or the elements of an array.
func variantLength(v *node) *node {
	return byClass(v, int64Type, func(value *node, kind variant.Kind) *node {
		switch kind {
		case variant.String:
			return apply(int64Type, countCharacters, value)
		case variant.Array:
			return apply(int64Type, countElements, elementsOf(value))
		}
		return nil
	})
}

// bindVariantContains binds list_contains for a list of Variants.
func bindVariantContains(c *call) (*node, error) {
	sought := c.args[1]
	if sought.value == nil {
		return nil, c.argumentErrorf(1, "only a constant is looked for among Variants; CAST changes a type")
	}
	equals := asKernel(c.compareVariant(syntax.Eq, firstColumn(variantType), sought))
	yes, err := bindLiteral(syntax.Literal{Kind: syntax.True})
	if err != nil {
		return nil, err
	}
	return apply(booleanType, listContains, apply(listOf(booleanType), mapItems(equals), c.args[0]), yes), nil
}

// firstColumn returns the node of a kernel's argument, for asKernel.
func firstColumn(t arrow.DataType) *node {
	return &node{dataType: t, reads: readsMore, compute: func(f *frame) (arrow.ArrayData, error) { return f.column(0) }}
}

// asKernel returns the kernel that computes a node with its arguments for columns.
func asKernel(n *node) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		f := &frame{mem: in.mem, rows: in.rows, columns: in.args}
		return f.evaluateFully(n)
	}
}

// ofVariant casts each value as one of its own type would be. An object or an array becomes text as JSON.
func (c cast) ofVariant(v *node) *node {
	return byClass(v, c.to, func(value *node, kind variant.Kind) *node {
		from := value
		switch {
		case kind == variant.Array && c.to.ID() == arrow.LIST:
			from = elementsOf(value)
		case value.isVariant() && c.to.ID() == arrow.STRING:
			return jsonOf(value)
		case value.isVariant():
			return c.refusal(jsonOf(value))
		case kind == variant.Decimal16 && c.to.ID() == arrow.STRING:
			return apply(stringType, mapText(appendWithoutZeros), apply(stringType, castToText, value))
		}
		converted, err := cast{from.dataType, c.to, c.lenient}.apply(from)
		if err != nil && value.isVariant() {
			return c.refusal(jsonOf(value))
		} else if err != nil {
			return c.refusal(value)
		}
		return converted
	})
}

// appendWithoutZeros appends a decimal without the zeros that end its fraction, which shredding may have added.
func appendWithoutZeros(dst, number []byte) []byte {
	if bytes.IndexByte(number, '.') >= 0 {
		number = bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
	}
	return append(dst, number...)
}

// refusal returns the node that fails on its first row, or nil if the cast is lenient.
func (c cast) refusal(value *node) *node {
	if c.lenient {
		return nil
	}
	return apply(c.to, func(in *operands) (arrow.ArrayData, error) {
		return nil, fault.AtRow(0, "the value %s does not fit %s", in.show(0, 0), typeName(c.to))
	}, value)
}

// jsonOf returns a Variant as JSON text, in which its own null is the word.
func jsonOf(v *node) *node {
	return apply(stringType, func(in *operands) (arrow.ArrayData, error) {
		source := array.MakeFromData(in.args[0])
		defer source.Release()
		reader, err := variants.NewReader(source)
		if err != nil {
			return nil, err
		}
		return buildText(in, func(dst []byte, row int) ([]byte, error) {
			metadata, value, err := reader.ValidRow(row)
			if err != nil {
				return nil, fault.AtRow(row, "%w", err)
			}
			return render.AppendVariant(dst, metadata, value), nil
		})
	}, v)
}
