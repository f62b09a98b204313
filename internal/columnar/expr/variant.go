package expr

import (
	"slices"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/variant"
)

// The type of a Variant's value is known only in its row. So an operation on one is bound once for each class of value
// that turns up, as if the operand were a column of that class: see byClass.

// variantType is the working type of Variants. No struct from a file is mistaken for it: see variants.IsBuilt.
var variantType arrow.DataType = variants.Type()

func isVariant(t arrow.DataType) bool { return variants.IsBuilt(t) }

func (n *node) isVariant() bool { return isVariant(n.dataType) }

// fieldOf returns a nullable field of a working type.
func fieldOf(name string, t arrow.DataType) arrow.Field {
	field := arrow.Field{Name: name, Nullable: true}
	if isVariant(t) {
		field = variants.Unshredded(field)
	}
	field.Type = t
	return field
}

func listOf(item arrow.DataType) arrow.DataType { return arrow.ListOfField(fieldOf("item", item)) }

// workingTypeOf is workingType for a field, which may be a Variant.
func workingTypeOf(field arrow.Field) arrow.DataType {
	if variants.Is(field) {
		return variantType
	}
	return workingType(field.Type)
}

// A variantPath is a value inside a Variant. It is not computed until the whole path is known, so that nothing on the
// way is rebuilt.
type variantPath struct {
	source *node // the Variant, in any shredding
	path   variants.Path
	use    *variants.Use // what is read of the source, if that is a column
}

// pathOf takes a node that is a Variant, or is laid out as one.
func pathOf(n *node) variantPath {
	if n.inside != nil {
		return *n.inside
	}
	return variantPath{source: n}
}

// node returns the node of the value, as a Variant.
func (p variantPath) node() *node {
	n := apply(variantType, func(in *operands) (arrow.ArrayData, error) {
		return variants.Pick(in.mem, in.args[0], p.path)
	}, p.source)
	n.inside = &p
	return n
}

// stepInto returns the node of a key or an element of a Variant, which is not used in any other way.
func stepInto(parent *node, step variants.Step) *node {
	p := pathOf(parent)
	p.path = append(slices.Clip(p.path), step)
	if p.use != nil {
		p.use.Path = p.path
	}
	return p.node()
}

// takesKey reports whether a name after a value is a key inside a Variant. In a struct that is only laid out as one,
// its own fields come first.
func takesKey(parent *node, name string) bool {
	t, isStruct := parent.dataType.(*arrow.StructType)
	return parent.isVariant() || isStruct && variants.IsStorage(t) && t.FieldIndices(name) == nil
}

// StepOf returns the step into a Variant that a literal in square brackets stands for.
func StepOf(literal syntax.Literal) (_ variants.Step, ok bool) {
	if literal.Kind == syntax.String {
		return variants.Step{Key: literal.Text}, true
	}
	index, err := strconv.ParseInt(literal.Text, 10, 64)
	return variants.Step{Index: index, IsIndex: true}, err == nil && literal.Kind == syntax.Number
}

// bindVariantIndex binds v[1] and v['key'].
func bindVariantIndex(c *call) (*node, error) {
	index := c.args[1]
	if index.literal != nil {
		if step, ok := StepOf(*index.literal); ok {
			return stepInto(c.args[0], step), nil
		}
	}
	if !adapts(index, int64Type) {
		return nil, c.argumentErrorf(1, "the index of a Variant is an integer, or a key in single quotes")
	}
	c.args[0] = elementsOf(c.args[0])
	return bindIndex(c)
}

// elementsOf returns a Variant as a list of Variants, which is null unless it is an array.
func elementsOf(v *node) *node {
	p := pathOf(v)
	return apply(listOf(variantType), func(in *operands) (arrow.ArrayData, error) {
		return variants.Elements(in.mem, in.args[0], p.path)
	}, p.source)
}

// A classCase is an operation as it is bound for one class of value.
type classCase struct {
	value *node // stands for the values of the class; an object or an array is a Variant
	body  *node // nil if the result is null
}

// byClass returns an operation on a Variant, whose result has type t. It is null where the Variant is null in any way,
// and for the classes for which bind returns nil. bind is called as rows are computed, and may use the other nodes.
func byClass(v *node, t arrow.DataType, bind func(value *node, kind variant.Kind) *node, others ...*node) *node {
	p := pathOf(v)
	var cases sync.Map
	caseOf := func(class variants.Class) classCase {
		if known, ok := cases.Load(class); ok {
			return known.(classCase)
		}
		value := &node{dataType: class.Type(), reads: readsMore, borrows: true}
		if value.dataType == nil {
			value.dataType = variantType
		}
		value.compute = func(f *frame) (arrow.ArrayData, error) { return f.shared(value) }
		known, _ := cases.LoadOrStore(class, classCase{value, bind(value, class.Kind)})
		return known.(classCase)
	}
	nulls := null(t)
	return derive(t, append(others, p.source), func(f *frame) (arrow.ArrayData, error) {
		source, err := f.evaluateFully(p.source)
		if err != nil {
			return nil, err
		}
		defer source.Release()
		parts, err := variants.Split(f.mem, source, p.path, nil)
		if err != nil {
			return nil, err
		}
		defer parts.Release()
		result := newMergedResult(f)
		defer result.release()
		if len(parts) != 1 || len(parts[0].Rows) < f.rows || caseOf(parts[0].Class).body == nil {
			result.put(retained(nulls.value), nil) // Every row starts at this first slot.
		}
		var first error // by row, since the order of the parts depends on the shredding
		for _, part := range parts {
			c := caseOf(part.Class)
			if c.body == nil {
				continue
			}
			piece, err := c.compute(f, source, p.path, part)
			if err != nil {
				first = earlier(first, fault.MoveRow(err, func(i int64) int64 { return int64(part.Rows[i]) }))
				continue
			}
			result.put(piece, part.Rows)
		}
		if first != nil {
			return nil, first
		}
		return result.finish()
	})
}

// compute gives the result for the rows of a part.
func (c classCase) compute(
	f *frame, source arrow.ArrayData, path variants.Path, part variants.Part,
) (_ arrow.ArrayData, err error) {
	inner := f.child(part.Rows)
	inner.reference = c.value
	if part.Values != nil {
		inner.referent, err = conform.Caster{Allocator: f.mem}.Cast(part.Values, c.value.dataType)
	} else {
		inner.referent, err = pickRows(f, source, path, part.Rows)
	}
	if err != nil {
		return nil, err
	}
	defer inner.referent.Release()
	return inner.evaluate(c.body)
}

func pickRows(f *frame, source arrow.ArrayData, path variants.Path, rows []int32) (arrow.ArrayData, error) {
	chosen, err := arrays.Take(f.mem, source, rows)
	if err != nil {
		return nil, err
	}
	defer chosen.Release()
	return variants.Pick(f.mem, chosen, path)
}

// variantIsNull binds IS NULL. That is true of Variant's null too, except for a whole column.
func variantIsNull(v *node) *node {
	p := pathOf(v)
	if v.stored != nil {
		return apply(booleanType, nullFlags, v.stored)
	}
	return apply(booleanType, func(in *operands) (arrow.ArrayData, error) {
		parts, err := variants.Split(in.mem, in.args[0], p.path, nil)
		if err != nil {
			return nil, err
		}
		defer parts.Release()
		out := outputWith[uint8](validityOf(in))
		defer out.release()
		for row := range out.values {
			out.values[row] = 1
		}
		for _, part := range parts {
			for _, row := range part.Rows {
				out.values[row] = 0
			}
		}
		return out.finish()
	}, p.source)
}

// withoutVariantNull returns a Variant with SQL's null in place of its own.
func withoutVariantNull(v *node) (*node, error) {
	return share(v, func(v *node) (*node, error) {
		return choose(variantType, []*node{variantIsNull(v), null(variantType), v}), nil
	})
}
