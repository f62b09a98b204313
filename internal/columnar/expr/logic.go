package expr

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
)

// asCondition takes a number as true unless it is zero, as DuckDB does.
func asCondition(n *node, source *syntax.Node) (*node, error) {
	if n.isVariant() {
		return ifOfType(n, booleanType), nil
	}
	if t := n.dataType; t.ID() != arrow.BOOL && t.ID() != arrow.NULL && !isNumeric(t) {
		return nil, errorAt(source, "this is %s, so it is not a condition on its own", typeName(t))
	}
	return convert(n, booleanType)
}

func bindLogic(c *call) (*node, error) {
	for i, operand := range c.Operands() {
		var err error
		if c.args[i], err = asCondition(c.args[i], operand); err != nil {
			return nil, err
		}
	}
	if c.Op != syntax.Not {
		return connect(c.Op, c.args...), nil
	}
	return c.result(booleanType, func(in *operands) (arrow.ArrayData, error) {
		out := newOutput[uint8](in)
		defer out.release()
		for row, v := range flagsOf(in.args[0]).values {
			out.values[row] = v ^ 1
		}
		return out.finish()
	})
}

// connect returns the AND or the OR of conditions. One of them cannot fail in a row that those before it have decided.
func connect(op syntax.Op, conditions ...*node) *node {
	decisive := flag(op == syntax.Or)
	return derive(booleanType, conditions, func(f *frame) (arrow.ArrayData, error) {
		out := outputWith[uint8](validityOf(&operands{mem: f.mem, result: booleanType, rows: f.rows}))
		defer out.release()
		for row := range out.values {
			out.values[row] = decisive ^ 1
		}
		unknown := make([]bool, f.rows)
		open := sequence(f.rows)
		for _, condition := range conditions {
			if len(open) == 0 {
				break
			}
			data, err := f.evaluateOn(condition, open)
			if err != nil {
				return nil, err
			}
			flags := flagsOf(data)
			hasNulls := arrays.Validity(data) != nil
			stillOpen := open[:0]
			for i, row := range open {
				switch {
				case hasNulls && isNullAt(data, i):
					unknown[row] = true
				case flags.at(i) == decisive:
					out.values[row] = decisive
					continue
				}
				stillOpen = append(stillOpen, row)
			}
			open = stillOpen
			data.Release()
		}
		for _, row := range open {
			if unknown[row] {
				out.setNull(int(row))
			}
		}
		return out.finish()
	})
}

// A mergedResult takes its rows from several arrays.
type mergedResult struct {
	frame  *frame
	pieces []arrow.ArrayData
	slots  []int32 // for each row, its place among the elements of all the pieces
	length int     // of all the pieces
}

func newMergedResult(f *frame) *mergedResult {
	return &mergedResult{frame: f, slots: make([]int32, f.rows)}
}

// add computes a node for some rows, in place of what they had.
func (m *mergedResult) add(n *node, rows []int32) (arrow.ArrayData, error) {
	piece, err := m.frame.evaluateOn(n, rows)
	if err != nil {
		return nil, err
	}
	m.put(piece, rows)
	return piece, nil
}

// put takes over the values of some rows.
func (m *mergedResult) put(piece arrow.ArrayData, rows []int32) {
	mask := rowMask(piece)
	for i, row := range rows {
		m.slots[row] = int32(m.length + i&mask)
	}
	m.pieces = append(m.pieces, piece)
	m.length += piece.Len()
}

func (m *mergedResult) release() { releaseAll(m.pieces) }

func (m *mergedResult) finish() (arrow.ArrayData, error) {
	if len(m.pieces) == 1 {
		return retained(m.pieces[0]), nil
	}
	return takeFrom(m.frame.mem, m.pieces, m.slots)
}

// takeFrom is arrays.Take from several arrays of one type, as if they were one.
func takeFrom(mem memory.Allocator, pieces []arrow.ArrayData, slots []int32) (arrow.ArrayData, error) {
	if t := pieces[0].DataType(); t.ID() == arrow.NULL {
		return conform.Nulls(mem, t, len(slots))
	}
	list := make([]arrow.Array, len(pieces))
	for i, piece := range pieces {
		list[i] = array.MakeFromData(piece)
		defer list[i].Release()
	}
	joined, err := array.Concatenate(list, mem)
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	return arrays.Take(mem, joined.Data(), slots)
}

// bindSimpleCase binds CASE x WHEN a THEN ... as CASE WHEN x = a THEN ....
func bindSimpleCase(c *call) (*node, error) {
	return share(c.args[0], func(subject *node) (*node, error) {
		for i := 1; i < len(c.args)-1; i += 2 {
			var err error
			if c.args[i], err = c.compare(syntax.Eq, subject, c.args[i]); err != nil {
				return nil, err
			}
		}
		return bindBranches(c, 1)
	})
}

func bindCase(c *call) (*node, error) { return bindBranches(c, 0) }

// bindBranches binds a CASE whose first condition is the given argument.
func bindBranches(c *call, first int) (*node, error) {
	last := len(c.args) - 1
	results := []int{last} // DuckDB starts from the type of ELSE.
	sources := c.Operands()
	for i := first; i < last; i += 2 {
		var err error
		if c.args[i], err = asCondition(c.args[i], sources[i]); err != nil {
			return nil, err
		}
		results = append(results, i+1)
	}
	t, err := c.unite(results...)
	if err != nil {
		return nil, err
	}
	return choose(t, c.args[first:]), nil
}

// choose returns the node of a CASE. It takes pairs of a condition and a result, and then the result of ELSE.
func choose(t arrow.DataType, branches []*node) *node {
	last := len(branches) - 1
	return derive(t, branches, func(f *frame) (arrow.ArrayData, error) {
		result := newMergedResult(f)
		defer result.release()
		open := sequence(f.rows)
		for i := 0; i < last && len(open) > 0; i += 2 {
			holds, err := f.evaluateOn(branches[i], open)
			if err != nil {
				return nil, err
			}
			var taken []int32
			taken, open = splitRows(open, holds)
			holds.Release()
			if len(taken) == 0 {
				continue
			}
			if _, err := result.add(branches[i+1], taken); err != nil {
				return nil, err
			}
		}
		if len(open) > 0 {
			if _, err := result.add(branches[last], open); err != nil {
				return nil, err
			}
		}
		return result.finish()
	})
}

// splitRows divides rows into those for which a condition is true and the others, which reuse the slice.
func splitRows(rows []int32, condition arrow.ArrayData) (taken, others []int32) {
	flags := flagsOf(condition)
	hasNulls := arrays.Validity(condition) != nil
	taken = make([]int32, len(rows))
	count := 0
	for i, row := range rows {
		holds := flags.at(i)
		if hasNulls && isNullAt(condition, i) {
			holds = 0
		}
		// Each row is written to both lists and counted in one, which leaves no branch to mispredict.
		taken[count] = row
		rows[i-count] = row
		count += int(holds)
	}
	return taken[:count], rows[:len(rows)-count]
}

func bindCoalesce(c *call) (*node, error) {
	t, err := c.unite()
	if err != nil {
		return nil, err
	}
	for i := 0; isVariant(t) && i < len(c.args)-1; i++ {
		if c.args[i], err = withoutVariantNull(c.args[i]); err != nil {
			return nil, err
		}
	}
	return derive(t, c.args, func(f *frame) (arrow.ArrayData, error) {
		result := newMergedResult(f)
		defer result.release()
		open := sequence(f.rows)
		for _, arg := range c.args {
			piece, err := result.add(arg, open)
			if err != nil {
				return nil, err
			}
			if t.ID() != arrow.NULL && arrays.Validity(piece) == nil {
				break
			}
			stillOpen := open[:0]
			for i, row := range open {
				if isNullAt(piece, i) {
					stillOpen = append(stillOpen, row)
				}
			}
			open = stillOpen
			if len(open) == 0 {
				break
			}
		}
		return result.finish()
	}), nil
}

func bindNullif(c *call) (*node, error) {
	return share(c.args[0], func(value *node) (*node, error) {
		equal, err := c.compare(syntax.Eq, value, c.args[1])
		if err != nil {
			return nil, err
		}
		return choose(value.dataType, []*node{equal, null(value.dataType), value}), nil
	})
}
