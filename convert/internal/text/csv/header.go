package csv

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/chevron/chevron/internal/values"
)

const typed = values.IsNumber | values.IsTime

func (s *sample) describe(cell []byte) values.Clue { return values.Describe(cell, s.nulls) }

// kind returns the kinds of value in a cell, or none if it is null.
func (s *sample) kind(cell []byte) values.Traits {
	return s.describe(cell).Traits & (typed | values.IsBool | values.IsText)
}

// kinds returns the kind of each column in the rows from the given one that have the width: text if they differ.
func (s *sample) kinds(from, width int) []values.Traits {
	kinds := make([]values.Traits, width)
	for _, r := range s.rows[min(from, len(s.rows)):] {
		if len(r.cells) != width && len(r.cells) != width+1 {
			continue
		}
		for i, kind := range kinds {
			if kind == values.IsText {
				continue
			}
			if kinds[i] |= s.kind(r.cells[i]); kinds[i]&(kinds[i]-1) != 0 {
				kinds[i] = values.IsText
			}
		}
	}
	return kinds
}

func (s *sample) hasValues(r row) bool {
	return slices.ContainsFunc(r.cells, func(cell []byte) bool { return s.kind(cell).Has(typed) })
}

// isData reports whether a row has numbers or dates, and every cell fits the column below it.
func (s *sample) isData(index int) bool {
	r := s.rows[index]
	if !s.hasValues(r) {
		return false
	}
	for i, below := range s.kinds(index+1, len(r.cells)) {
		if kind := s.kind(r.cells[i]); kind != 0 && below != 0 && below != values.IsText && kind != below {
			return false
		}
	}
	return !s.isRun(index)
}

// isHeader reports whether a row is a header on evidence: it has text, or a run of years, above other values.
func (s *sample) isHeader(index int) bool {
	r := s.rows[index]
	for i, below := range s.kinds(index+1, len(r.cells)) {
		if below != 0 && below != values.IsText && s.kind(r.cells[i]) == values.IsText {
			return true
		}
	}
	return s.isRun(index)
}

// isSecondHeader reports whether a row has no values, and text above at least half of the columns that have, or only
// above those, as a row of units does.
func (s *sample) isSecondHeader(index int) bool {
	if index >= len(s.rows) || s.hasValues(s.rows[index]) {
		return false
	}
	columns, named := 0, 0
	for i, below := range s.kinds(index+1, len(s.rows[index].cells)) {
		if below.Has(typed) {
			if columns++; s.kind(s.rows[index].cells[i]) == values.IsText {
				named++
			}
		}
	}
	return named > 0 && (2*named >= columns || named == s.rows[index].filled)
}

// isRun reports whether the numbers or dates in a row are neighbouring years or dates in order. If the next row has
// such values there too, as with a start and an end, it takes three in even steps.
func (s *sample) isRun(index int) bool {
	var places []int
	for i, cell := range s.rows[index].cells {
		if s.kind(cell).Has(typed) {
			places = append(places, i)
		}
	}
	if len(places) < 2 || places[len(places)-1]-places[0] != len(places)-1 {
		return false
	}
	for _, order := range []values.Order{values.DMY, values.MDY} {
		run, ok := moments(s.rows[index], places, order)
		if !ok || !isMonotonic(run) {
			continue
		}
		if index+1 < len(s.rows) {
			if _, ok := moments(s.rows[index+1], places, order); ok {
				return len(run) > 2 && run[0] < 3000 && run[1]-run[0] == run[2]-run[1]
			}
		}
		return true
	}
	return false
}

// moments returns the years, or the dates in seconds, at some places in a row.
func moments(r row, places []int, order values.Order) (run []int64, ok bool) {
	for _, i := range places {
		if i >= len(r.cells) {
			return nil, false
		}
		cell := values.Trim(r.cells[i])
		n, isNumber := values.ParseNumber(cell, '.')
		if year, _ := n.Int64(); isNumber && len(cell) == 4 && year >= 1500 && year <= 2200 {
			run = append(run, year)
		} else if t, ok := values.ParseTime(cell, order); ok {
			run = append(run, t.Seconds)
		} else {
			return nil, false
		}
	}
	return run, true
}

func isMonotonic(run []int64) bool {
	direction := cmp.Compare(run[0], run[1])
	for i := range len(run) - 1 {
		if direction == 0 || cmp.Compare(run[i], run[i+1]) != direction {
			return false
		}
	}
	return true
}

// usual returns the commonest width of a row, the wider on a tie, and the most cells that such a row fills.
func (s *sample) usual() (width, filled int) {
	counts := map[int]int{}
	lastWidth := len(s.rows[len(s.rows)-1].cells)
	for _, r := range s.rows {
		counts[len(r.cells)]++
	}
	if counts[lastWidth] >= 2 && lastWidth > 1 {
		counts[1] = 0 // however many lines of text there are above it
	}
	for w, count := range counts {
		if count > counts[width] || count == counts[width] && w > width {
			width = w
		}
	}
	// The labelled lines above a short statement may outnumber its rows.
	if start := len(s.rows) - counts[lastWidth]; lastWidth >= 2*width && width <= 2 && start > 0 &&
		s.rows[start].start > s.rows[start-1].end && len(s.rows[start].cells) == lastWidth && s.isHeader(start) {
		width = lastWidth
	}
	for _, r := range s.rows {
		if len(r.cells) == width {
			filled = max(filled, r.filled)
		}
	}
	return width, filled
}

// countTitles returns how many rows are above the table.
//
// Some rows are titles by themselves: comments, empty rows, and rows with far fewer fields than the table. A row that
// merely fills few of its cells, or lacks a few, may be an odd header, so it takes a better one below to displace it.
func (s *sample) countTitles(noHeader bool) (titles int) {
	width, filled := s.usual()
	sure := true
	for i, r := range s.rows[:len(s.rows)-1] {
		short, sparse := len(r.cells) < width, 2*r.filled <= filled
		blankFirstName := len(r.cells) == width && r.filled == width-1 && len(values.Trim(r.cells[0])) == 0
		switch comment := isComment(s.text[r.start:r.end]); {
		case comment && width > 1 && len(r.cells) != width, r.err != nil && width > 1 && len(r.cells) == 0,
			r.filled == 0 && width > 1 && !noHeader, len(r.cells) == 1 && width > 1:
			if sure {
				titles = i + 1
			}
			continue
		case noHeader:
		case comment, (sparse || short) && !blankFirstName && (short || !s.isData(i) || s.isHeader(i+1)):
			sure = false
			continue
		case !sure && s.displaces(i, titles):
			return i
		}
		return titles
	}
	if last := len(s.rows) - 1; !sure && s.displaces(last, titles) {
		return last
	}
	return titles
}

// displaces reports whether the row at index is a better header than the doubtful titles from the given one on.
func (s *sample) displaces(index, from int) bool {
	r := s.rows[index]
	if s.isHeader(index) {
		return true
	}
	// In a table of text alone, only the number of cells tells.
	return !s.hasValues(r) && r.filled >= len(r.cells)-1 && !slices.ContainsFunc(s.rows[from:index], func(title row) bool {
		isProse := isRemark(s.text[title.start:title.end]) || 2*title.filled <= r.filled && s.hasValues(title)
		return title.filled > 1 && 3*title.filled > r.filled && !isProse || title.filled == r.filled
	})
}

func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//"))
}

// isRemark tells "# exported today" from a header such as "#,name" or "#id,name".
func isRemark(line []byte) bool {
	return isComment(line) && bytes.HasPrefix(bytes.TrimLeft(line, "#/"), []byte(" "))
}
