package diff

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/resources"
)

// A comparison counts the differences in the rows that it is given, and keeps the first of them.
type comparison struct {
	inputs  [2]*source
	matcher *matcher
	columns []child // those that both sides have
	key     *key    // nil if rows are paired by position
	show    int
	res     resources.Resources

	report    Report
	differing []int64 // how many cells differ in each of columns
}

func newComparison(inputs [2]*source, m *matcher, show int, res resources.Resources) *comparison {
	c := &comparison{inputs: inputs, matcher: m, columns: m.matchRows().children, show: show, res: res}
	c.differing = make([]int64, len(c.columns))
	c.report.Schema = m.changes
	for side, in := range inputs {
		c.report.Names[side] = in.label
	}
	return c
}

func (c *comparison) finish() *Report {
	for i, cells := range c.differing {
		if cells > 0 {
			c.report.Columns = append(c.report.Columns, ColumnCount{colpath.Format(c.columns[i].path...), cells})
		}
	}
	c.report.SharedColumns = len(c.columns)
	return &c.report
}

func (c *comparison) byPosition() error {
	var cursors [2]*cursor
	for side, in := range c.inputs {
		cursors[side] = &cursor{pull: in.pull}
		defer cursors[side].release()
	}
	for {
		for _, at := range cursors {
			if err := at.fill(); err != nil {
				return err
			}
		}
		n := min(cursors[sideA].remaining(), cursors[sideB].remaining())
		if n == 0 {
			break
		}
		var pairs [2]arrow.RecordBatch
		for side, at := range cursors {
			pairs[side] = at.batch.NewSlice(int64(at.row), int64(at.row+n))
			at.row += n
		}
		err := c.comparePairs(pairs)
		pairs[sideA].Release()
		pairs[sideB].Release()
		if err != nil {
			return err
		}
	}
	for side, at := range cursors {
		for at.remaining() > 0 {
			c.noteUnpaired(side, at.batch, at.row)
			at.row++
			if err := at.fill(); err != nil {
				return err
			}
		}
	}
	return nil
}

// comparePairs compares each row of one batch with the same row of the other.
func (c *comparison) comparePairs(pairs [2]arrow.RecordBatch) error {
	found := make([][]int32, len(c.columns))
	err := parallel.Each(c.res.Threads, len(c.columns), func(i int) error {
		found[i] = c.columns[i].differingSlots(c.columns[i].arraysIn(pairs))
		return nil
	})
	if err != nil {
		return err
	}
	c.noteCells(pairs, found)
	c.report.Paired += pairs[sideA].NumRows()
	return nil
}

func (c child) arraysIn(batches [2]arrow.RecordBatch) [2]arrow.Array {
	return [2]arrow.Array{batches[sideA].Column(c.fields[sideA]), batches[sideB].Column(c.fields[sideB])}
}

func (m *match) differingSlots(columns [2]arrow.Array) []int32 {
	if !m.hasTwoReadings && !m.isInTwoCRSs() && identical(columns[sideA].Data(), columns[sideB].Data()) {
		return nil
	}
	equal := m.equality(columns, false)
	if m.hasTwoReadings {
		equal = m.inOneReading(equal, m.equality(columns, true))
	}
	var slots []int32
	for slot := range columns[sideA].Len() {
		if !equal(slot) {
			slots = append(slots, int32(slot))
		}
	}
	return slots
}

// inOneReading holds a column to one reading. Otherwise a value that was changed to its own Base64 would pass.
func (m *match) inOneReading(equalPlain, equalInBase64 func(slot int) bool) func(slot int) bool {
	return func(slot int) bool {
		isPlain := !m.isNotPlain && equalPlain(slot)
		isBase64 := !m.isNotBase64 && equalInBase64(slot)
		if !isPlain && !isBase64 {
			return false
		}
		m.isNotPlain = !isPlain
		m.isNotBase64 = !isBase64
		return true
	}
}

func (m *match) equality(columns [2]arrow.Array, base64 bool) func(slot int) bool {
	encodeA := m.encoder(columns[sideA], reading{sideA, base64})
	encodeB := m.encoder(columns[sideB], reading{sideB, base64})
	var a, b []byte
	return func(slot int) bool {
		a = encodeA(a[:0], slot)
		b = encodeB(b[:0], slot)
		return bytes.Equal(a, b)
	}
}

// noteCells takes the rows that differ in each column.
func (c *comparison) noteCells(pairs [2]arrow.RecordBatch, found [][]int32) {
	if !slices.ContainsFunc(found, func(rows []int32) bool { return len(rows) > 0 }) {
		return
	}
	type place struct{ row, column int }
	var first []place
	room := c.show - len(c.report.Cells)
	isChanged := make([]bool, pairs[sideA].NumRows())
	for column, rows := range found {
		c.differing[column] += int64(len(rows))
		for i, row := range rows {
			if !isChanged[row] {
				isChanged[row] = true
				c.report.Changed++
			}
			if i < room {
				first = append(first, place{int(row), column})
			}
		}
	}
	slices.SortStableFunc(first, func(x, y place) int { return cmp.Compare(x.row, y.row) })
	for _, at := range first[:min(room, len(first))] {
		column := c.columns[at.column]
		c.report.Cells = append(c.report.Cells, Cell{
			Row:    c.nameRow(sideA, pairs[sideA], at.row, c.report.Paired+int64(at.row)),
			Column: colpath.Format(column.path...),
			Values: spellPair(column.arraysIn(pairs), at.row),
		})
	}
}

// noteUnpaired takes a row that the other side lacks.
func (c *comparison) noteUnpaired(side int, batch arrow.RecordBatch, row int) {
	r := &c.report
	if len(r.Unpaired[side]) < c.show {
		r.Unpaired[side] = append(r.Unpaired[side], Row{
			Name:   c.nameRow(side, batch, row, r.Paired+r.Only[side]),
			Values: spellRow(batch, c.matcher.schemas[side].NumFields(), row),
		})
	}
	r.Only[side]++
}

// nameRow spells a row's key or else its position, which is counted from 0 and shown from 1.
func (c *comparison) nameRow(side int, batch arrow.RecordBatch, row int, position int64) string {
	if c.key == nil {
		return spellCount(position + 1)
	}
	columns := c.key.columnsOf(side, batch)
	defer columns.Release()
	return spellRow(columns, int(columns.NumCols()), row)
}

// A cursor is a place in a sequence of batches.
type cursor struct {
	pull  func() (arrow.RecordBatch, error) // returns a batch to release, or nil at the end
	batch arrow.RecordBatch                 // nil before the first and after the last
	row   int
}

func (c *cursor) remaining() int {
	if c.batch == nil {
		return 0
	}
	return int(c.batch.NumRows()) - c.row
}

// fill moves on to a batch that has rows left, if there is one.
func (c *cursor) fill() error {
	for c.remaining() == 0 {
		c.release()
		batch, err := c.pull()
		if batch == nil {
			return err
		}
		c.batch = batch
		c.row = 0
	}
	return nil
}

func (c *cursor) release() {
	if c.batch != nil {
		c.batch.Release()
		c.batch = nil
	}
}
