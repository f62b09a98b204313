package predicate

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
)

// A generalTest is a condition that package expr computes.
type generalTest struct {
	condition *expr.Bound
	columns   []int // for each of the condition's columns, its index among the filter's
	want      bool  // the value for which a row passes
	implied   allOf // tests of the filter's leaves, for bounds only
}

// bindGeneral binds a condition that is not the test of a column against literals.
func (b *binder) bindGeneral(n *syntax.Node, negated bool) (node, error) {
	condition, err := expr.BindCondition(n, b.schema)
	if err != nil {
		return nil, err
	}
	test := generalTest{condition: condition, want: !negated, implied: b.implied(n, negated)}
	for _, column := range condition.Columns() {
		index, err := b.column(column.Path)
		if err != nil {
			return nil, errorAt(n, n.Offset, "%v", err)
		}
		b.columns[index].Whole = true
		for _, use := range column.Uses {
			b.columns[index].Uses = append(b.columns[index].Uses, *use)
		}
		test.columns = append(test.columns, index)
	}
	return test, nil
}

func (t generalTest) narrow(rows selection, e *evaluation) {
	if e.err == nil && rows.any() {
		e.err = t.compute(rows, e)
	}
}

// compute narrows the selection. Rows outside it are not computed, and so cannot fail.
func (t generalTest) compute(rows selection, e *evaluation) error {
	columns := make([]arrow.ArrayData, len(t.columns))
	for i, index := range t.columns {
		in := e.inputs[index]
		data, err := expr.Descend(e.Allocator, in.data, in.fields)
		if err != nil {
			return err
		}
		defer data.Release()
		columns[i] = data
	}
	var chosen []int32
	if rows.count() < e.rows {
		chosen = rows.list()
	}
	results, err := t.condition.EvaluateColumns(e.Allocator, e.rows, columns, chosen, e.Position)
	if err != nil {
		return err
	}
	defer results.Release()
	passing := t.passing(results)
	if chosen == nil {
		copy(rows, passing)
	}
	for i, row := range chosen {
		if !passing.has(i) {
			rows.drop(int(row))
		}
	}
	return nil
}

// passing returns the slots of a boolean array that hold the wanted value.
func (t generalTest) passing(results arrow.ArrayData) selection {
	known := allRows(results.Len())
	known.keepSet(arrays.Validity(results), results.Offset())
	isTrue := slices.Clone(known)
	isTrue.keepSet(arrays.Bytes(results, 1), results.Offset())
	if t.want {
		return isTrue
	}
	known.remove(isTrue)
	return known
}

// mayMatch computes the condition where all the values of its columns are listed, as those of a partition or a
// dictionary are. At most one column may have several, because which of them share a row is not known.
func (t generalTest) mayMatch(e *boundsCheck) bool {
	if !e.inLeaves(t.implied) {
		return false
	}
	columns := make([]arrow.ArrayData, len(t.columns))
	rows := 1
	for _, index := range t.columns {
		e.bounds(index) // This tells MayMatch that there are dictionaries to try.
	}
	for i, index := range t.columns {
		columns[i] = e.listValues(index)
		if columns[i] == nil || columns[i].Len() > 1 && rows > 1 {
			return true
		}
		rows = max(rows, columns[i].Len())
	}
	results, err := t.condition.EvaluateColumns(memory.DefaultAllocator, rows, columns, nil, expr.Position{})
	return err != nil || t.passing(results).any()
}

// listValues returns every value that a column may have, null included, or nil if they are not known.
func (e *boundsCheck) listValues(column int) arrow.ArrayData {
	t := e.columns[column].Type
	if _, nested := storageOf(t).(arrow.NestedType); nested {
		return nil
	}
	bounds := e.bounds(column)
	if bounds.AllNull {
		null, _ := conform.Nulls(memory.DefaultAllocator, t, 1) // An error leaves the values unknown.
		return null
	}
	entries := e.dictionary(column)
	if entries == nil || entries.Len() == 0 {
		return nil
	}
	if bounds.NoNulls {
		return entries
	}
	slots := make([]int32, entries.Len()+1)
	for i := range slots {
		slots[i] = int32(i - 1)
	}
	withNull, _ := arrays.Take(memory.DefaultAllocator, entries, slots) // So does one here.
	return withNull
}

// mayFail reports whether a condition holds a generalTest.
func mayFail(condition node) bool {
	switch condition := condition.(type) {
	case allOf:
		return slices.ContainsFunc(condition, mayFail)
	case anyOf:
		return slices.ContainsFunc(condition, mayFail)
	}
	_, isGeneral := condition.(generalTest)
	return isGeneral
}

// computedLast moves the conditions that may fail behind the others. They then meet only the rows that the cheap tests
// leave, which are the same whatever has been skipped.
func computedLast(conditions []node) []node {
	var plain, computed []node
	for _, condition := range conditions {
		if mayFail(condition) {
			computed = append(computed, condition)
		} else {
			plain = append(plain, condition)
		}
	}
	return append(plain, computed...)
}
