package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// A binder turns a syntax tree into nodes, and collects the columns that they read.
type binder struct {
	fields  []arrow.Field
	columns []Column
}

func newBinder(schema *arrow.Schema) *binder {
	return &binder{fields: schemameta.GeometryFields(schema)}
}

func errorAt(n *syntax.Node, format string, args ...any) error {
	return &filter.Error{Text: n.Source, Offset: n.Offset, Message: fmt.Sprintf(format, args...)}
}

func (b *binder) bind(n *syntax.Node) (*node, error) {
	args, err := b.bindOperands(n)
	if err != nil {
		return nil, err
	}
	c := &call{n, args}
	if err := c.checkGeometryComparison(); err != nil {
		return nil, err
	}
	switch n.Op {
	case syntax.Constant, syntax.Holds:
		return args[0], nil
	case syntax.And, syntax.Or, syntax.Not:
		return bindLogic(c)
	case syntax.Between:
		return bindBetween(c)
	case syntax.In:
		return bindIn(c)
	case syntax.IsNull:
		return whetherNull(args[0]), nil
	case syntax.Like:
		return bindLike(c)
	case syntax.Binary:
		if n.Name == syntax.DistinctFrom {
			return bindDistinct(c)
		}
		return bindBinary(c)
	case syntax.Negate:
		return bindNegate(c)
	case syntax.Call:
		return c.keepGeometry(c.bindFunction())
	case syntax.Case:
		return c.keepGeometry(bindCase(c))
	case syntax.SimpleCase:
		return c.keepGeometry(bindSimpleCase(c))
	case syntax.Cast, syntax.TryCast:
		return bindCast(c)
	case syntax.Index:
		return bindIndex(c)
	case syntax.Field:
		return bindField(n, args[0], nil, n.Name)
	case syntax.List:
		return bindList(c)
	}
	return c.compare(n.Op, args[0], args[1])
}

// bindOperands returns a node's column, literals and operands, in that order.
func (b *binder) bindOperands(n *syntax.Node) (args []*node, err error) {
	if len(n.Path) > 0 {
		column, err := b.bindPath(n)
		if err != nil {
			return nil, err
		}
		args = append(args, column)
	}
	for _, value := range n.Values {
		if len(n.Path) > 0 && value.Kind == syntax.Timestamp {
			// The test of a column spells TIMESTAMPTZ this way too, so the offset counts, as it does in a filter.
			value.Kind = syntax.Instant
		}
		literal, err := bindLiteral(value)
		if err != nil {
			return nil, &filter.Error{Text: n.Source, Offset: value.Offset, Message: err.Error()}
		}
		args = append(args, literal)
	}
	for i, operand := range n.Operands() {
		arg, err := b.bind(operand)
		if err != nil {
			if i > 0 && n.Op >= syntax.Eq && n.Op <= syntax.Like {
				adviseQuotes(err, operand)
			}
			return nil, err
		}
		args = append(args, arg)
	}
	return args, nil
}

// adviseQuotes adds to the error for an unknown name that stands where a string is usual.
func adviseQuotes(err error, operand *syntax.Node) {
	located, ok := errors.AsType[*filter.Error](err)
	if ok && operand.Op == syntax.Holds && len(operand.Path) == 1 {
		quoted := syntax.Literal{Kind: syntax.String, Text: operand.Path[0]}
		located.Message += " (a string goes in single quotes, as in " + quoted.String() + ")"
	}
}

// bindPath reads as much of a path as goes through structs as a column, and computes the rest.
func (b *binder) bindPath(n *syntax.Node) (*node, error) {
	var column Column
	var field arrow.Field
	fields := b.fields
	for depth := range n.Path {
		index, err := findField(fields, n.Path, depth)
		if err != nil {
			if number, ok := syntax.NonFinite(n.Path[0]); ok && len(n.Path) == 1 {
				return bindLiteral(syntax.Literal{Kind: syntax.Number, Text: number})
			}
			return nil, &filter.Error{Text: n.Source, Offset: n.Offset, Message: err.Error(), Err: err}
		}
		field = fields[index]
		column = Column{Path: n.Path[:depth+1], Indices: append(column.Indices, index), Type: field.Type}
		if keys := n.Path[depth+1:]; variants.AreKeys(field.Type, keys) {
			value := b.read(column, field)
			for _, step := range variants.Keys(keys...) {
				value = stepInto(value, step)
			}
			return value, nil
		}
		parent, ok := arrays.Storage(column.Type).(*arrow.StructType)
		if !ok {
			break
		}
		fields = parent.Fields()
	}
	value := b.read(column, field)
	for depth := len(column.Path); depth < len(n.Path); depth++ {
		var err error
		if value, err = bindField(n, value, n.Path[:depth], n.Path[depth]); err != nil {
			return nil, err
		}
	}
	return value, nil
}

// read returns the node of a column, which it adds to those that are read if it is new.
func (b *binder) read(column Column, field arrow.Field) *node {
	index := slices.IndexFunc(b.columns, func(c Column) bool { return slices.Equal(c.Indices, column.Indices) })
	if index < 0 {
		index = len(b.columns)
		b.columns = append(b.columns, column)
	}
	stored := &node{dataType: column.Type, reads: readsMore}
	stored.compute = func(f *frame) (arrow.ArrayData, error) { return f.column(index) }
	working := &node{dataType: workingTypeOf(field), reads: index, stored: stored, declared: field.Type}
	working.compute = func(f *frame) (arrow.ArrayData, error) {
		data, err := f.column(index)
		if err != nil {
			return nil, err
		}
		defer data.Release()
		if working.isVariant() {
			return variants.Pick(f.mem, data, nil)
		}
		return conform.Caster{Allocator: f.mem}.Cast(data, working.dataType)
	}
	if t := conform.GeometryTypeOf(field); t != nil {
		working.stored = apply(t, exactCast, stored)
	}
	if working.isVariant() || variants.IsStorage(column.Type) {
		stored.meaning = arrays.MeaningOf(field.Metadata)
		working.inside = &variantPath{source: stored, use: new(variants.Use)}
		b.columns[index].Uses = append(b.columns[index].Uses, working.inside.use)
	}
	return working
}

// findField returns the index of the field that path[depth] names.
func findField(fields []arrow.Field, path []string, depth int) (int, error) {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	index := slices.Index(names, path[depth])
	dotted := strings.Join(path[depth:], ".")
	switch {
	case index >= 0 && slices.Contains(names[index+1:], path[depth]):
		return 0, fmt.Errorf("more than one column is called %s", colpath.Format(path[:depth+1]...))
	case index >= 0:
		return index, nil
	case slices.Contains(names, dotted):
		return 0, fmt.Errorf("a name with a dot goes in double quotes: %s",
			colpath.Format(append(slices.Clone(path[:depth]), dotted)...))
	}
	return 0, arrays.Missing(path[:depth+1], fields)
}
