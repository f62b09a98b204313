package csv

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/simd"
)

// maxIndexed is the most text that is indexed at once. More than that is one huge field, which is quick to split.
const maxIndexed = 4 << 20

// From manyColumns on, a window and the buffers that it fills outgrow the nearest caches.
const manyColumns = 256

// convertIndexed is the fast way through the rows before end. It applies if they are regular: each has every field and
// the same line end, and quotes are only around fields. Otherwise it does nothing, and returns false.
// It may leave the last few rows for the next window.
func (p *parser) convertIndexed(end int) bool {
	w := p.w
	text := w.Bytes[w.Pos:end]
	if len(text) == 0 || len(text) > maxIndexed || len(p.Delimiter) > 1 || p.Aligned {
		return false
	}
	mayIndex, escaped := p.mayIndex(text)
	if !mayIndex {
		return false
	}
	ends, scan := p.index(text, p.Quote)
	if !scan.ASCII && !simd.ValidUTF8(text) {
		return false
	}
	if scan.Stray {
		// Quotes such as inch marks are only text, as long as no field starts with one.
		ends, scan = p.index(text, None)
		scan.Stray = p.spaced || slices.ContainsFunc(ends, func(end uint32) bool { return w.Bytes[end+1] == p.Quote })
	}
	rows, stride := p.regularRows(ends, scan, text)
	rows = min(rows, p.room())
	if rows == 0 || scan.Quotes && p.spaced {
		return false
	}
	if rows > 16 && !w.Drained() {
		rows &^= 7 // the kernels take four or eight cells at a time
	}

	var quoted []byte
	p.cells.Quote = 0
	p.cells.FirstLine = 0
	if scan.Quotes {
		quoted = w.Bytes
		p.cells.Quote = p.Quote
		p.findDoubled(ends[:1+rows*stride], stride)
	}
	if !scan.Lines {
		p.cells.FirstLine = w.LineAt(w.Pos)
	}
	fillCells := func(index int) {
		if p.width >= manyColumns {
			p.prefetchAfter(index, ends[:rows*stride], stride)
		}
		spans := p.cells.Spans
		kernel.CSVColumn(spans, ends[index:], stride, quoted, p.Quote)
		if scan.Quotes {
			for _, row := range p.doubledRows[index] {
				spans[row] = p.rewrite(spans[row])
			}
		}
		if p.spaced && index > 0 {
			p.dropSpaces()
		}
		p.markNulls(spans)
		if escaped {
			p.decodeColumn(spans)
		}
	}
	if !p.allFit(rows, fillCells) {
		return false
	}
	next := int(ends[rows*stride]) + 1
	p.cells.Expected = p.expectedRows(rows, next-w.Pos)
	p.convert(rows, fillCells)
	p.cells.Expected = 0
	if scan.Lines && !p.strict {
		p.watchIndexedQuotes(ends, rows, stride)
	}
	if p.pass.Trace {
		p.traceIndexed(ends, rows, stride)
	}
	if scan.Lines {
		w.Pos = next
	} else {
		w.SkipLines(next, rows)
	}
	return true
}

// prefetchAfter prepares the cache for the columns after one. Rows this long are too far apart for the processor to
// foresee. A cache line holds several cells, so each column asks for only some of the rows.
func (p *parser) prefetchAfter(index int, ends []uint32, stride int) {
	const turns = 4
	first := min(index%turns*stride+index, len(ends))
	kernel.PrefetchCells(p.w.Bytes, ends[first:], turns*stride)
	if index+1 < p.width {
		p.builders[index+1].Prefetch(len(p.cells.Spans))
	}
}

// expectedRows returns a generous guess at the rows that the batch will yet take, given the size of the next few.
// Without it, the buffers of a parser's first batch would each grow several times.
func (p *parser) expectedRows(rows, size int) int {
	if p.pass.Goal != block.Convert {
		return 0
	}
	expected := p.w.Left() * int64(rows) / int64(size)
	return int(min(expected+expected/64+1, int64(p.room())))
}

// mayIndex reports whether the escapes in text allow the fast way, and whether cells must then be searched for them.
func (p *parser) mayIndex(text []byte) (ok, escaped bool) {
	if p.Dump != nil {
		return p.mayIndexDump(text)
	}
	return p.Escape == None || bytes.IndexByte(text, p.Escape) < 0, false
}

// traceIndexed notes the places of the rows that convertIndexed has taken.
func (p *parser) traceIndexed(ends []uint32, rows, stride int) {
	trace := &p.result.Trace
	trace.Lines = slices.Grow(trace.Lines, rows)
	for row := range rows {
		start := int(ends[row*stride]) + 1
		line := p.cells.FirstLine + int64(row)
		if p.cells.FirstLine == 0 { // some rows have several lines
			line = p.w.LineAt(start)
		}
		trace.Add(p.pass, line, p.w.Bytes[start:ends[(row+1)*stride]])
	}
}

// index returns the position before the text, and then those of its delimiters and line ends.
func (p *parser) index(text []byte, quote byte) ([]uint32, kernel.CSVScan) {
	p.ends = pool.Reserve(p.pass.Pool, p.ends[:0], 1+len(text)+kernel.CSVSlack)
	p.doubled = slices.Grow(p.doubled[:0], len(text)/64+1)[:len(text)/64+1]
	ends := p.ends[:cap(p.ends)]
	ends[0] = uint32(p.w.Pos - 1)
	scan := kernel.CSVIndex(ends[1:], p.doubled, text, uint32(p.w.Pos), p.Delimiter[0], quote)
	return ends[:1+scan.Count], scan
}

// regularRows returns the number of rows, or 0 unless all are regular, and how many positions each has.
func (p *parser) regularRows(ends []uint32, scan kernel.CSVScan, text []byte) (rows, stride int) {
	last := text[len(text)-1]
	lineEnd := 1
	if bytes.HasSuffix(text, []byte("\r\n")) {
		lineEnd = 2
	}
	rows = scan.LineEnds / lineEnd
	stride = p.width + lineEnd - 1
	if scan.Stray || rows*lineEnd != scan.LineEnds || rows*stride > scan.Count {
		return 0, 0
	}
	// If each row ends as it should, that accounts for all the line ends, so the other positions are delimiters.
	all := p.w.Bytes
	for i := stride; i <= rows*stride; i += stride {
		if end := ends[i]; all[end] != last || lineEnd == 2 && all[end-1] != '\r' {
			return 0, 0
		}
	}
	for i := 0; p.Comment != "" && i < rows*stride; i += stride {
		if all[ends[i]+1] == p.Comment[0] {
			return 0, 0
		}
	}
	return rows, stride
}

// findDoubled lists for each column the rows in which it holds a doubled quote.
func (p *parser) findDoubled(ends []uint32, stride int) {
	if p.doubledRows == nil {
		p.doubledRows = make([][]int, p.width)
	}
	for i, rows := range p.doubledRows {
		p.doubledRows[i] = rows[:0]
	}
	cell := 0 // the first that ends after the latest quote
	for i, word := range p.doubled {
		for ; word != 0; word &= word - 1 {
			pos := ends[0] + 1 + uint32(i*64+bits.TrailingZeros64(word))
			if ends[cell] > pos {
				continue
			}
			for ends[cell] < pos {
				cell++
				if cell == len(ends) {
					return
				}
			}
			row := (cell - 1) / stride
			index := (cell - 1) % stride
			p.doubledRows[index] = append(p.doubledRows[index], row)
		}
	}
}

// dropSpaces takes from the cells the space that belongs to the delimiter before them.
func (p *parser) dropSpaces() {
	text := p.w.Bytes
	for i, cell := range p.cells.Spans {
		if text[cell.Start()] == ' ' {
			p.cells.Spans[i]++ // the start is in the span's low bits
		}
	}
}

// allFit reports whether the rows have no cell that would be left out for its type.
func (p *parser) allFit(rows int, fillCells func(index int)) bool {
	defer p.w.ForgetRewritten()
	p.cells.Spans = slices.Grow(p.cells.Spans[:0], rows)[:rows]
	return !slices.ContainsFunc(p.probes, func(probe probe) bool {
		probe.Reset()
		fillCells(probe.index)
		probe.Append(&p.cells)
		return probe.Bad != nil
	})
}
