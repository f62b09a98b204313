// Package predicate binds a filter to a schema, evaluates it on arrays, and says from bounds whether any row can match.
//
// Binding pushes NOT down to the tests, which is valid in three-valued logic, so each node need only know where it is
// true. A comparison becomes a set of order-preserving keys, and the comparisons of one column under an AND or an OR
// become one set. Rows and bounds are both tested against that set, so the two cannot disagree about a literal.
//
//	filter.Expr ──Bind──▶ a tree of nodes: allOf, anyOf, nullTest, patternTest, setTest and generalTest
//	                        ├─ narrow:   clears the rows that fail from a selection          (Evaluate)
//	                        └─ mayMatch: tries bounds, then Bloom filters, then dictionaries (MayMatch)
//
// A setTest leaves all that depends on the column's type to a domain: integers, floats, wideDecimals or byteStrings.
// A generalTest is any other condition, which package expr computes. One that reaches into a list or a map also holds
// the tests that it implies of the leaves there. So does a variantTest, which has a test for each type of value.
package predicate

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/unsafecast"
)

// A Bound is a filter that fits a schema. It is safe for concurrent use.
type Bound struct {
	root    node
	columns []Column
	leaves  []Column
}

// A Column is a field that a filter uses.
type Column struct {
	Path    []string
	Indices []int          // of the field in the schema, and then in each struct
	Type    arrow.DataType // of its values: the field's type without dictionary or run-end encoding
	Whole   bool           // an expression reads it, so of a nested column more than the nulls is needed
	Uses    []variants.Use // of a Variant: the paths that are read, for which it may be narrowed
}

// Columns returns the distinct columns that the filter names. The caller must not change them.
func (b *Bound) Columns() []Column { return b.columns }

// Leaves returns the fields inside lists, maps and Variants whose bounds can refute the filter. They have no Path, and
// their Indices count a list's element and a map's entries as children. The caller must not change them.
func (b *Bound) Leaves() []Column { return b.leaves }

// A Context is what the expressions in a filter need beside its columns. The zero value suits a filter from Bind.
type Context struct {
	Allocator memory.Allocator
	Position  expr.Position
	Only      []byte // a bitmap of the rows that may pass, or nil for all; no other row can cause an error
}

// An evaluation is the state of one call of Evaluate.
type evaluation struct {
	Context
	rows   int
	inputs []input
	err    error // the first, after which the selection means nothing
}

// Evaluate returns a bitmap of the rows where the filter is true, with no bit set past the last row.
//
// There is one array for each of Columns, with the nulls of the structs around it already applied. It may be
// dictionary or run-end encoded, and strings may have offsets of either width or be views.
func (b *Bound) Evaluate(rows int, columns []arrow.ArrayData) (mask []byte, err error) {
	return b.EvaluateIn(Context{}, rows, columns)
}

// EvaluateIn is Evaluate with a context. An error about a value wraps a *fault.RowError.
func (b *Bound) EvaluateIn(c Context, rows int, columns []arrow.ArrayData) (mask []byte, err error) {
	if len(columns) != len(b.columns) {
		return nil, fmt.Errorf("the filter uses %d columns but was given %d", len(b.columns), len(columns))
	}
	inputs := make([]input, len(columns))
	for i, data := range columns {
		inputs[i].data = data
	}
	return b.evaluate(c, rows, inputs)
}

// EvaluateBatch is EvaluateIn for a batch with the schema that the filter was bound to.
func (b *Bound) EvaluateBatch(c Context, batch arrow.RecordBatch) (mask []byte, err error) {
	inputs := make([]input, len(b.columns))
	for i, column := range b.columns {
		if column.Indices[0] >= int(batch.NumCols()) {
			return nil, column.mismatch()
		}
		inputs[i] = input{batch.Column(column.Indices[0]).Data(), column.Indices[1:]}
	}
	return b.evaluate(c, int(batch.NumRows()), inputs)
}

func (b *Bound) evaluate(c Context, rows int, inputs []input) ([]byte, error) {
	for i, in := range inputs {
		if !b.columns[i].accepts(in) || in.data.Len() < rows {
			return nil, b.columns[i].mismatch()
		}
	}
	selected := allRows(rows)
	selected.keepSet(c.Only, 0)
	if c.Allocator == nil {
		c.Allocator = memory.DefaultAllocator
	}
	e := evaluation{Context: c, rows: rows, inputs: inputs}
	b.root.narrow(selected, &e)
	if e.err != nil {
		return nil, e.err
	}
	return unsafecast.Bytes(selected)[:bitmap.Size(rows)], nil
}

func (c Column) mismatch() error {
	return fmt.Errorf("the filter needs a %s for each row of column %s", c.Type, colpath.Format(c.Path...))
}

// accepts reports whether the input leads to values that mean what those of the column's type do.
func (c Column) accepts(in input) bool {
	if in.data == nil {
		return false
	}
	t := storageOf(in.data.DataType())
	for _, i := range in.fields {
		parent, ok := t.(*arrow.StructType)
		if !ok || i >= parent.NumFields() {
			return false
		}
		t = storageOf(parent.Field(i).Type)
	}
	own := storageOf(c.Type)
	_, nested := own.(arrow.NestedType) // only its nulls are looked at
	bothBytes := isBytes(t) && isBytes(own)
	return t == own || nested || bothBytes || arrow.TypeEqual(t, own)
}
