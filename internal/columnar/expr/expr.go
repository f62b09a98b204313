// Package expr computes expressions over batches. They are spelled as in DuckDB, and give its results and types.
//
//	text ──Parse──▶ Expr ──Bind──▶ Bound ──Evaluate──▶ an array with a value for each row
//
// Binding settles every type, inserts the casts that this takes, chooses a kernel for each operation, and computes what
// is constant. Three rules keep the kernels few and plain:
//
//   - A kernel sees only working types, which have one layout for each kind of value: see workingType.
//   - An array of one element stands for that value in every row, so constants are never repeated.
//   - A kernel fails on the first bad value that it meets. Whatever must not fail on some rows, such as a branch of a
//     CASE, is given a frame without them.
package expr

import (
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// An Expr is an expression whose names and types have not been checked yet.
type Expr struct{ root *syntax.Node }

// Parse reads an expression. The error wraps a *filter.Error.
func Parse(text string) (Expr, error) {
	root, err := syntax.Parse(text)
	switch {
	case err != nil:
		return Expr{}, expressionError{&filter.Error{Text: text, Offset: err.Offset, Message: err.Message}}
	case root == nil:
		return Expr{}, expressionError{&filter.Error{Text: text, Message: "it is empty"}}
	}
	return Expr{root}, nil
}

// Of returns a filter as an expression.
func Of(condition filter.Expr) Expr { return Expr{syntax.Tree(condition).Root()} }

// String returns text that Parse reads as the same expression.
func (e Expr) String() string { return e.root.String() }

// Names returns the top-level columns that the expression names, perhaps more than once.
func (e Expr) Names() (names []string) {
	if e.root == nil {
		return nil
	}
	for n := range e.root.Walk() {
		if len(n.Path) > 0 {
			names = append(names, n.Path[0])
		}
	}
	return names
}

// UsesPosition reports whether the expression calls filename() or row_number().
func (e Expr) UsesPosition() bool {
	if e.root == nil {
		return false
	}
	for n := range e.root.Walk() {
		if n.Op == syntax.Call && (n.Name == "filename" || n.Name == "row_number") {
			return true
		}
	}
	return false
}

// An expressionError words a filter.Error for an expression that is not a filter.
type expressionError struct{ cause *filter.Error }

func (e expressionError) Unwrap() error { return e.cause }
func (e expressionError) Error() string {
	return "expression" + strings.TrimPrefix(e.cause.Error(), "filter")
}

// A Bound is an expression that fits a schema. It is safe for concurrent use.
type Bound struct {
	root    *node
	columns []Column
}

// A Column is a field that an expression reads. Its path goes through structs only.
type Column struct {
	Path    []string
	Indices []int // of the field in the schema, and then in each struct
	Type    arrow.DataType
	Uses    []*variants.Use // of a Variant: each path into it that is read
}

// A Position says where a batch comes from.
type Position struct {
	File     string
	FirstRow int64 // how many rows come before the batch; row_number() counts on from it
}

// Bind checks the expression's names and types against a schema. The error wraps a *filter.Error.
func (e Expr) Bind(schema *arrow.Schema) (*Bound, error) {
	b := newBinder(schema)
	root, err := b.bind(e.root)
	if cause, ok := errors.AsType[*filter.Error](err); ok {
		return nil, expressionError{cause}
	}
	if err != nil {
		return nil, err
	}
	if root.stored != nil { // A copy of a column keeps its type.
		root = root.stored
	}
	return &Bound{root, b.columns}, nil
}

// BindCondition is Bind for a part of a filter. The result is a boolean, and the error a *filter.Error.
func BindCondition(condition *syntax.Node, schema *arrow.Schema) (*Bound, error) {
	b := newBinder(schema)
	root, err := b.bind(condition)
	if err != nil {
		return nil, err
	}
	if root, err = asCondition(root, condition); err != nil {
		return nil, err
	}
	return &Bound{root, b.columns}, nil
}

// Type returns the type of the expression's values, any of which may be null.
func (b *Bound) Type() arrow.DataType { return b.root.dataType }

// Field returns the field of a column that holds the expression's values.
func (b *Bound) Field(name string) arrow.Field {
	field := fieldOf(name, b.Type())
	if b.root.meaning.Len() > 0 {
		field.Metadata = b.root.meaning
	}
	return field
}

// Columns returns the distinct fields that the expression reads. The caller must not change them.
func (b *Bound) Columns() []Column { return b.columns }

// Evaluate returns the expression's value for each row of a batch that has the schema it was bound to. The caller
// releases the result. An error about a value wraps a *fault.RowError.
func (b *Bound) Evaluate(mem memory.Allocator, batch arrow.RecordBatch, at Position) (arrow.ArrayData, error) {
	columns := make([]arrow.ArrayData, len(b.columns))
	defer releaseAll(columns)
	for i, column := range b.columns {
		var err error
		if columns[i], err = Descend(mem, batch.Column(column.Indices[0]).Data(), column.Indices[1:]); err != nil {
			return nil, err
		}
	}
	return b.EvaluateColumns(mem, int(batch.NumRows()), columns, nil, at)
}

// EvaluateColumns is Evaluate with an array for each of Columns. These may be encoded in any way, and one with a single
// element stands for all rows. If chosen is not nil, the result has only the rows that it lists.
func (b *Bound) EvaluateColumns(
	mem memory.Allocator, rows int, columns []arrow.ArrayData, chosen []int32, at Position,
) (arrow.ArrayData, error) {
	f := &frame{mem: mem, rows: rows, columns: columns, position: at}
	if chosen != nil {
		rows = len(chosen)
	}
	if rows == 0 {
		return conform.Nulls(mem, b.Type(), 0)
	}
	result, err := f.evaluateOn(b.root, chosen)
	if err != nil || result.Len() == rows {
		return result, err
	}
	defer result.Release()
	return conform.Repeat(mem, result, 0, rows)
}

func releaseAll(list []arrow.ArrayData) {
	for _, data := range list {
		if data != nil {
			data.Release()
		}
	}
}

// retained returns data with one more reference.
func retained(data arrow.ArrayData) arrow.ArrayData {
	data.Retain()
	return data
}
