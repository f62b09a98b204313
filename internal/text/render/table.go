package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/rivo/uniseg"

	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/unsafecast"
)

const gap = "  "

// A Table is text in aligned columns, for people to read.
type Table struct {
	right []bool // whether each column is aligned to the right
	rows  [][]string
}

// NewTable starts a table with its titles. A title that starts with > has its column aligned to the right.
func NewTable(titles ...string) *Table {
	t := &Table{right: make([]bool, len(titles))}
	row := make([]string, len(titles))
	for i, title := range titles {
		row[i], t.right[i] = strings.CutPrefix(title, ">")
	}
	t.Add(row...)
	return t
}

// Add appends a row. It escapes whatever would act on a terminal.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Escape(cell)
	}
	t.rows = append(t.rows, row)
}

// Text returns the table with indent before each line.
func (t *Table) Text(indent string) string {
	return t.columns(indent, 0, t.widths())
}

// Folded is Text in sections of at most lineWidth, one below the other. A terminal would wrap the rows into each other.
func (t *Table) Folded(lineWidth int) string {
	var sections []string
	widths := t.widths()
	for from := 0; from < len(widths); {
		to := from + fittingColumns(widths[from:], lineWidth)
		sections = append(sections, t.columns("", from, widths[from:to]))
		from = to
	}
	return strings.Join(sections, "\n")
}

// fittingColumns returns how many of the first columns fit in a line, which is at least one.
func fittingColumns(widths []int, lineWidth int) int {
	used := widths[0]
	for i := 1; i < len(widths); i++ {
		used += len(gap) + widths[i]
		if used > lineWidth {
			return i
		}
	}
	return len(widths)
}

func (t *Table) widths() []int {
	widths := make([]int, len(t.right))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	return widths
}

// columns returns the text of as many columns as there are widths, starting with column from.
func (t *Table) columns(indent string, from int, widths []int) string {
	var b strings.Builder
	for _, row := range t.rows {
		row = row[from:min(len(row), from+len(widths))]
		cells := make([]string, len(row))
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			cells[i] = cell + padding
			if t.right[from+i] {
				cells[i] = padding + cell
			}
		}
		b.WriteString(strings.TrimRight(indent+strings.Join(cells, gap), " ") + "\n")
	}
	return b.String()
}

// Cut escapes a cell, and ends it with an ellipsis if it takes more than width places on a terminal.
func Cut(cell string, width int) string {
	const bytesPerPlace = 64 // more than any character takes, so that a huge value is not escaped whole
	if len(cell)/bytesPerPlace > width {
		cell = cell[:(width+1)*bytesPerPlace] + "…"
	}
	cell = Escape(cell)
	if uniseg.StringWidth(cell) <= width {
		return cell
	}
	kept := uniseg.NewGraphemes(cell)
	for kept.Next() && kept.Width() < width {
		width -= kept.Width()
	}
	end, _ := kept.Positions()
	return cell[:end] + "…"
}

// Rows writes the rows of r as a table under their columns' names and types, with cells cut to a width.
// The table is folded to lineWidth, unless that is 0.
func Rows(w io.Writer, r array.RecordReader, width, lineWidth int) error {
	var names, types []string
	t := new(Table)
	fields := schemameta.GeometryFields(r.Schema())
	for _, field := range fields {
		id := field.Type.ID()
		t.right = append(t.right, arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id))
		names = append(names, Cut(field.Name, width))
		types = append(types, Cut(FieldTypeName(field), width))
	}
	t.Add(names...)
	t.Add(types...)
	cells := make([]string, len(names))
	for r.Next() {
		batch := r.RecordBatch()
		columns := formattersOf(fields, batch.Column)
		for i := range int(batch.NumRows()) {
			for c, values := range columns {
				spelled, kind := values(nil, i)
				cells[c] = Cut(unsafecast.String(spelled), width)
				if kind == kindNull {
					cells[c] = "NULL"
				}
			}
			t.Add(cells...)
		}
	}
	if err := r.Err(); err != nil {
		return err
	}
	_, err := io.WriteString(w, t.Folded(cmp.Or(lineWidth, math.MaxInt)))
	return err
}

// TypeName names a type without its children.
func TypeName(t arrow.DataType) string {
	switch t := t.(type) {
	case *geoarrow.Type:
		return geometryTypeName(t.Meaning)
	case arrow.ExtensionType:
		return t.ExtensionName()
	case *arrow.DictionaryType:
		return "dictionary<" + TypeName(t.ValueType) + ", " + t.IndexType.Name() + ">"
	case *arrow.FixedSizeListType:
		return fmt.Sprintf("%s[%d]", t.Name(), t.Len())
	case arrow.NestedType:
		return t.Name()
	}
	return t.String()
}
