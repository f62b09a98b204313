package predicate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/predicate/syntax"
)

// Bind checks a filter's names and literals against a schema. The error is a *filter.Error.
// No filter binds to a Bound that has no columns and is always true.
func Bind(e filter.Expr, schema *arrow.Schema) (*Bound, error) {
	root := syntax.Tree(e).Root()
	switch {
	case root == nil:
		return &Bound{root: allOf{}}, nil
	case root.TooDeep():
		return nil, &filter.Error{Message: fmt.Sprintf("conditions are nested more than %d deep", syntax.MaxDepth)}
	}
	b := binder{schema: schema, seen: map[string]int{}}
	bound, err := b.bind(root, false)
	if err != nil {
		return nil, err
	}
	return &Bound{bound, b.columns}, nil
}

type binder struct {
	schema  *arrow.Schema
	columns []Column
	seen    map[string]int // indices into columns, by path
}

func errorAt(n *syntax.Node, offset int, format string, args ...any) error {
	return &filter.Error{Text: n.Source, Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// bind returns the condition that n is true or, if negated, that it is false.
func (b *binder) bind(n *syntax.Node, negated bool) (node, error) {
	switch n.Op {
	case syntax.Constant:
		if kind := n.Values[0].Kind; kind == syntax.Null || (kind == syntax.True) == negated {
			return anyOf{}, nil
		}
		return allOf{}, nil
	case syntax.Not:
		return b.bind(n.Operands()[0], !negated)
	case syntax.And, syntax.Or:
		var conditions []node
		for _, operand := range n.Operands() {
			condition, err := b.bind(operand, negated)
			if err != nil {
				return nil, err
			}
			conditions = append(conditions, condition)
		}
		return join((n.Op == syntax.And) != negated, conditions...), nil
	}
	index, err := b.column(n.Path)
	if err != nil {
		return nil, errorAt(n, n.Offset, "%v", err)
	}
	return comparison{n, index, b.columns[index].Type, negated}.bind()
}

// column returns the index of a path among the columns, to which it is added if it is new.
func (b *binder) column(path []string) (int, error) {
	name := colpath.Format(path...)
	if index, ok := b.seen[name]; ok {
		return index, nil
	}
	column := Column{Path: path}
	fields := b.schema.Fields()
	for depth := range path {
		if depth > 0 {
			parent, ok := layoutOf(column.Type).(*arrow.StructType)
			if !ok {
				return 0, fmt.Errorf("%s is %s, and a filter reaches only into structs",
					colpath.Format(path[:depth]...), describe(column.Type))
			}
			fields = parent.Fields()
		}
		index, err := find(fields, path[:depth+1])
		if err != nil {
			return 0, quoteHint(err, fields, path[:depth], path[depth:])
		}
		column.Indices, column.Type = append(column.Indices, index), valuesOf(fields[index].Type)
	}
	b.seen[name], b.columns = len(b.columns), append(b.columns, column)
	return len(b.columns) - 1, nil
}

// find returns the index of the field that the last part of path names.
func find(fields []arrow.Field, path []string) (int, error) {
	found := -1
	for i, field := range fields {
		if field.Name != path[len(path)-1] {
			continue
		}
		if found >= 0 {
			return 0, fmt.Errorf("more than one column is called %s", colpath.Format(path...))
		}
		found = i
	}
	if found >= 0 {
		return found, nil
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return 0, colpath.Missing(path, names)
}

// quoteHint replaces err if the rest of a path is one field's name, dots and all.
func quoteHint(err error, fields []arrow.Field, parent, rest []string) error {
	whole := append(slices.Clone(parent), strings.Join(rest, "."))
	if _, missing := find(fields, whole); missing != nil {
		return err
	}
	return fmt.Errorf("a name with a dot goes in double quotes: %s", colpath.Format(whole...))
}

// describe names a type briefly.
func describe(t arrow.DataType) string {
	if extension, ok := t.(arrow.ExtensionType); ok {
		return "of type " + extension.ExtensionName()
	}
	if _, nested := t.(arrow.NestedType); nested {
		return "a " + t.Name()
	}
	return "of type " + t.String()
}
