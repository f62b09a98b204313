package predicate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
)

// Bind checks a filter's names and literals against a schema. The error is a *filter.Error.
// No filter binds to a Bound that has no columns and is always true.
func Bind(e filter.Expr, schema *arrow.Schema) (*Bound, error) {
	if expr.Of(e).UsesPosition() {
		return nil, &filter.Error{Message: "filename() and row_number() are not known to this reader's filter"}
	}
	return BindPlaced(e, schema)
}

// BindPlaced is Bind for a caller that will give each batch's position, and will not ask MayMatch. Only then may the
// filter call filename() and row_number().
func BindPlaced(e filter.Expr, schema *arrow.Schema) (*Bound, error) {
	root := syntax.Tree(e).Root()
	switch {
	case root == nil:
		return &Bound{root: allOf{}}, nil
	case root.TooDeep():
		return nil, &filter.Error{Message: fmt.Sprintf("conditions are nested more than %d deep", syntax.MaxDepth)}
	}
	top := newScope(schemameta.GeometryFields(schema))
	b := binder{schema: schema, scopes: map[string]scope{"": top}, seen: map[string]int{}}
	bound, err := b.bind(root, false)
	if err != nil {
		return nil, err
	}
	return &Bound{bound, b.columns, b.leaves}, nil
}

// A binder turns a syntax tree into nodes, and collects the columns that they use.
type binder struct {
	schema  *arrow.Schema
	scopes  map[string]scope // by their struct's path, which is empty for the schema
	columns []Column
	leaves  []Column
	seen    map[string]int // indices into columns, by path
}

func errorAt(n *syntax.Node, offset int, format string, args ...any) error {
	return &filter.Error{Text: n.Source, Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// bind returns the condition that n is true or, if negated, that it is false.
func (b *binder) bind(n *syntax.Node, negated bool) (node, error) {
	if test, err := b.bindVariant(n, negated); test != nil || err != nil {
		return test, err
	}
	if n.IsGeneral() || b.leavesStructs(n.Path) {
		return b.bindGeneral(n, negated)
	}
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
		isAnd := (n.Op == syntax.And) != negated // by De Morgan's laws
		return join(isAnd, conditions...), nil
	}
	index, err := b.column(n.Path)
	if err != nil {
		return nil, &filter.Error{Text: n.Source, Offset: n.Offset, Message: err.Error(), Err: err}
	}
	if slices.ContainsFunc(n.Values, isText) && b.isGeometry(b.columns[index]) {
		return b.bindGeneral(n, negated) // which says why not
	}
	test, err := comparison{Node: n, column: index, dataType: b.columns[index].Type, negated: negated}.bind()
	if err != nil {
		b.adviseKey(err, n.Path)
	}
	return test, err
}

// isText reports whether a literal is a string that cannot be WKB, whose first byte is 0 or 1.
func isText(literal syntax.Literal) bool {
	return literal.Kind == syntax.String && literal.Text != "" && literal.Text[0] > 1
}

func (b *binder) isGeometry(column Column) bool {
	last := len(column.Path) - 1
	field := b.scopes[colpath.Format(column.Path[:last]...)].fields[column.Indices[last]]
	return conform.GeometryTypeOf(field) != nil
}

// leavesStructs reports whether a path goes on into a list or a map.
func (b *binder) leavesStructs(path []string) bool {
	for depth := 1; depth < len(path); depth++ {
		_, t, err := b.locate(path[:depth])
		if _, isList := storageOf(t).(arrow.ListLikeType); err == nil && isList {
			return true
		}
	}
	return false
}

// column returns the index of a path among the columns, to which it is added if it is new.
func (b *binder) column(path []string) (int, error) {
	name := colpath.Format(path...)
	if index, ok := b.seen[name]; ok {
		return index, nil
	}
	indices, t, err := b.locate(path)
	if err != nil {
		return 0, err
	}
	b.seen[name] = len(b.columns)
	b.columns = append(b.columns, Column{Path: path, Indices: indices, Type: t})
	return len(b.columns) - 1, nil
}

// locate follows a path through structs.
func (b *binder) locate(path []string) (indices []int, t arrow.DataType, err error) {
	for depth := range path {
		parent := colpath.Format(path[:depth]...)
		if _, known := b.scopes[parent]; !known {
			fields, ok := storageOf(t).(*arrow.StructType)
			if !ok {
				return nil, nil, fmt.Errorf("%s is %s, which has no fields", parent, describe(t))
			}
			b.scopes[parent] = newScope(fields.Fields())
		}
		index, err := b.scopes[parent].find(path, depth)
		if err != nil {
			return nil, nil, err
		}
		indices = append(indices, index)
		t = valuesOf(b.scopes[parent].fields[index].Type)
	}
	return indices, t, nil
}

// A scope is the fields of a schema or a struct.
type scope struct {
	fields  []arrow.Field
	indices map[string][]int
}

func newScope(fields []arrow.Field) scope {
	s := scope{fields, make(map[string][]int, len(fields))}
	for i, field := range fields {
		s.indices[field.Name] = append(s.indices[field.Name], i)
	}
	return s
}

// find returns the index of the field that path[depth] names.
func (s scope) find(path []string, depth int) (int, error) {
	found := s.indices[path[depth]]
	dotted := strings.Join(path[depth:], ".")
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("more than one column is called %s", colpath.Format(path[:depth+1]...))
	case s.indices[dotted] != nil:
		return 0, fmt.Errorf("a name with a dot goes in double quotes: %s",
			colpath.Format(append(slices.Clone(path[:depth]), dotted)...))
	}
	return 0, arrays.Missing(path[:depth+1], s.fields)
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
