package expr

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
)

// A frame is the rows that an expression is computed for: a batch, some rows of another frame, or the entries of a
// dictionary. It has at least one.
type frame struct {
	mem      memory.Allocator
	rows     int
	position Position
	columns  []arrow.ArrayData // of the batch, one for each of Bound.Columns
	inBatch  []int32           // the place of each row in the batch; nil if the frame has them all

	parent   *frame
	inParent []int32 // likewise

	reference *node // stands for referent here and in the frames below; see share
	referent  arrow.ArrayData

	// careful is set once a shortcut has failed on a value that may not be needed. No more are taken below this frame,
	// or each level of nesting would double the work.
	careful bool
}

// child returns the frame of some of the rows, or of all if chosen is nil.
func (f *frame) child(chosen []int32) *frame {
	c := &frame{
		mem: f.mem, rows: f.rows, position: f.position, columns: f.columns, inBatch: f.inBatch,
		parent: f, inParent: chosen, careful: f.careful,
	}
	if chosen == nil {
		return c
	}
	c.rows = len(chosen)
	c.inBatch = chosen
	if f.inBatch != nil {
		c.inBatch = make([]int32, len(chosen))
		for i, row := range chosen {
			c.inBatch[i] = f.inBatch[row]
		}
	}
	return c
}

// pick returns the chosen rows of data, or all of them if chosen is nil.
func (f *frame) pick(data arrow.ArrayData, chosen []int32) (arrow.ArrayData, error) {
	if chosen == nil || data.Len() == 1 {
		return retained(data), nil
	}
	return arrays.Take(f.mem, data, chosen)
}

// column returns the frame's rows of a column.
func (f *frame) column(index int) (arrow.ArrayData, error) {
	return f.pick(f.columns[index], f.inBatch)
}

// shared returns the frame's rows of a value that a frame above it holds.
func (f *frame) shared(reference *node) (arrow.ArrayData, error) {
	if f.reference == reference {
		return retained(f.referent), nil
	}
	above, err := f.parent.shared(reference)
	if err != nil {
		return nil, err
	}
	defer above.Release()
	return f.pick(above, f.inParent)
}

// evaluate computes a node, once for each entry if it reads only a dictionary that is shorter than the frame.
func (f *frame) evaluate(n *node) (arrow.ArrayData, error) {
	if n.reads < 0 || n.stored != nil || n.borrows || f.careful {
		return n.compute(f)
	}
	column := f.columns[n.reads]
	if column.DataType().ID() != arrow.DICTIONARY || column.Dictionary().Len() >= f.rows {
		return n.compute(f)
	}
	result, err := f.evaluateEntries(n, column)
	if !isAboutValue(err) {
		return result, err
	}
	// No row may use the entry that failed. If one does, this finds the first.
	retry := f.child(nil)
	retry.careful = true
	return n.compute(retry)
}

// evaluateFully is evaluate with an element for each row, even of a constant.
func (f *frame) evaluateFully(n *node) (arrow.ArrayData, error) {
	result, err := f.evaluate(n)
	if err != nil || result.Len() == f.rows {
		return result, err
	}
	defer result.Release()
	return conform.Repeat(f.mem, result, 0, f.rows)
}

// evaluateOn computes a node for some rows only, or for all if chosen is nil.
func (f *frame) evaluateOn(n *node, chosen []int32) (arrow.ArrayData, error) {
	if chosen == nil || len(chosen) == f.rows {
		return f.evaluate(n)
	}
	if n.value != nil {
		return retained(n.value), nil
	}
	result, err := f.child(chosen).evaluate(n)
	return result, fault.MoveRow(err, func(row int64) int64 { return int64(chosen[row]) })
}

func isAboutValue(err error) bool {
	_, ok := errors.AsType[*fault.RowError](err)
	return ok
}

// earlier returns the error that is about the lower row, or else the first, which may be nil.
func earlier(first, second error) error {
	a, isAboutRow := errors.AsType[*fault.RowError](first)
	b, both := errors.AsType[*fault.RowError](second)
	if first == nil || isAboutRow && both && b.Row < a.Row {
		return second
	}
	return first
}

// evaluateEntries computes a node for each entry of a dictionary, and for null after them, and then looks the rows up.
func (f *frame) evaluateEntries(n *node, column arrow.ArrayData) (arrow.ArrayData, error) {
	count := column.Dictionary().Len()
	entries, err := arrays.Take(f.mem, column.Dictionary(), append(sequence(count), -1))
	if err != nil {
		return nil, err
	}
	defer entries.Release()
	inner := &frame{mem: f.mem, rows: count + 1, columns: make([]arrow.ArrayData, len(f.columns))}
	inner.columns[n.reads] = entries
	results, err := n.compute(inner)
	if err != nil || results.Len() == 1 {
		return results, err
	}
	defer results.Release()
	rows, err := f.column(n.reads)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	buffer, slots := arrays.NewBuffer[int32](f.mem, rows.Len())
	defer buffer.Release()
	switch arrays.Width(rows.DataType().(arrow.FixedWidthDataType)) {
	case 1:
		convertAll(slots, arrays.Values[uint8](rows, 1))
	case 2:
		convertAll(slots, arrays.Values[uint16](rows, 1))
	case 4:
		copy(slots, arrays.Values[int32](rows, 1))
	default:
		convertAll(slots, arrays.Values[int64](rows, 1))
	}
	if arrays.Validity(rows) != nil {
		for i := range slots {
			if arrays.IsNull(rows, i) {
				slots[i] = int32(count)
			}
		}
	}
	return arrays.Take(f.mem, results, slots)
}

func convertAll[To, From number](dst []To, src []From) {
	for i, v := range src {
		dst[i] = To(v)
	}
}

// sequence returns the numbers below n.
func sequence(n int) []int32 {
	numbers := make([]int32, n, n+1)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
