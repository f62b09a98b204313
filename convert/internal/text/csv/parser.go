package csv

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/column"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// A parser finds the cells of all the rows in a window, and then converts one column at a time.
type parser struct {
	*Structure
	pass     *block.Pass
	plans    []*schema.Column  // for the file's columns; nil where there is none yet
	builders []*column.Builder // for the file's columns, then for the plan's that the file lacks
	output   []*column.Builder // in the plan's order
	probes   []probe           // to find bad rows before they are converted, if they are to be left out
	complete bool              // the plan has all the file's columns
	padding  int               // cells that a row takes beyond one for each builder

	key    int   // the column that is watched for a recurring header, or -1
	echoes []int // the rows being converted in which it holds its name

	w      *block.Window
	result block.Result
	cells  column.Cells
	rows   fieldList // of the general way

	binary  []*schema.Column // of a dump; see findBinary
	scratch []byte

	ends        []uint32 // of the fast way
	doubled     []uint64
	doubledRows [][]int
}

// A probe tries the cells of a column whose type is given.
type probe struct {
	index int
	path  string
	*column.Builder
}

// NewParser implements block.Structure.
func (st *Structure) NewParser(pass *block.Pass) (block.Parser, error) {
	plans, err := st.match(pass)
	if err != nil {
		return nil, err
	}
	p := &parser{Structure: st, pass: pass, plans: plans, complete: true, key: st.headerKey(plans)}
	p.binary = st.findBinary(plans)
	p.padding = pass.Plan.RowPadding() / block.CellSize
	scan := *pass
	scan.Goal = block.Scan
	built := make(map[*schema.Column]*column.Builder, len(plans))
	for i, plan := range plans {
		if plan != nil && plan.Given && pass.SkipBad {
			p.probes = append(p.probes, probe{i, plan.Path, column.NewBuilder(plan, &scan)})
		}
		if plan == nil || pass.Goal == block.Describe {
			p.builders = append(p.builders, column.NewDescriber(pass))
			p.complete = false
		} else {
			built[plan] = column.NewBuilder(plan, pass)
			p.builders = append(p.builders, built[plan])
		}
	}
	for _, plan := range pass.Plan.Fields {
		if plan.Dropped || pass.Goal != block.Convert {
			continue
		}
		if built[plan] == nil {
			built[plan] = column.NewBuilder(plan, pass)
			p.builders = append(p.builders, built[plan])
		}
		p.output = append(p.output, built[plan])
	}
	return p, nil
}

// match returns the plan for each of the file's columns, or nil where there is none yet.
func (st *Structure) match(pass *block.Pass) ([]*schema.Column, error) {
	byKey := make(map[string]*schema.Column, len(pass.Plan.Fields))
	for _, f := range pass.Plan.Fields {
		if pass.Plan.Given {
			byKey[f.Name] = f
		} else {
			byKey[f.Key] = f
			for _, key := range f.OtherKeys {
				byKey[key] = f
			}
		}
	}
	names := st.names
	if pass.Plan.Given {
		names, _ = pass.Plan.Naming.Names(names)
	}
	plans := make([]*schema.Column, len(names))
	for i, name := range names {
		plans[i] = byKey[name]
		if plans[i] == nil && pass.Plan.Given {
			plans[i] = byKey[st.names[i]]
		}
		if plans[i] != nil || !pass.Plan.Given {
			continue
		}
		path := schema.DisplayPath([]string{name})
		if i < st.needed {
			return nil, fault.Input("column %s is not in the schema; add it to the %w file", path, setting.Schema)
		}
		plans[i] = &schema.Column{Path: path, Type: arrow.Null, Given: true, Dropped: true}
	}
	return plans, st.checkDistinct(plans)
}

// checkDistinct fails if renaming has given two of the file's columns the same plan.
func (st *Structure) checkDistinct(plans []*schema.Column) error {
	first := make(map[*schema.Column]int, len(plans))
	for i, plan := range plans {
		if other, taken := first[plan]; taken && plan != nil {
			return conform.NameClash(st.names[other], st.names[i], plan.Name)
		}
		first[plan] = i
	}
	return nil
}

// Close implements block.Parser.
func (p *parser) Close() {
	for _, b := range p.builders {
		b.Release()
	}
	for _, probe := range p.probes {
		probe.Release()
	}
	pool.Release(p.pass.Pool, p.ends)
}

// Parse implements block.Parser.
func (p *parser) Parse(w *block.Window, _ block.State) block.Result {
	p.w = w
	p.cells.Window = w
	p.result = block.Result{}
	for _, b := range p.builders {
		b.Reset()
	}
	for p.wantsMore() && w.Fill() {
		end := p.rowsEnd(w)
		if !p.convertIndexed(end) || w.Drained() {
			p.convertSplit(end)
		}
	}
	if p.result.Fatal == nil && !p.result.Full && w.AtEOF() {
		p.dropLastRows()
	}
	p.finish()
	return p.result
}

// wantsMore updates the result's Full, and reports whether to parse more rows.
func (p *parser) wantsMore() bool {
	p.result.Full = p.room() <= 0 || p.result.HasManyBad()
	return p.result.Fatal == nil && !p.result.Full
}

// room returns how many more rows the batch takes.
func (p *parser) room() int {
	return max(1, p.pass.MaxCells/(len(p.builders)+p.padding)) - int(p.result.Rows)
}

// dropLastRows passes the blank lines and bare delimiters that end a file, with a notice if they could be rows.
func (p *parser) dropLastRows() {
	rest := p.w.Bytes[p.w.Pos:p.w.End]
	if rows := bytes.FieldsFunc(rest, func(r rune) bool { return r == '\r' || r == '\n' || r == ' ' }); len(rows) > 0 {
		first := bytes.Index(rest, rows[0])
		p.result.Notes = append(p.result.Notes, block.Note{
			Line: p.w.LineAt(p.w.Pos + first),
			Message: fmt.Errorf("left out the last rows, which hold only delimiters, starting with %q; %w keeps them",
				values.Abridge(bytes.TrimRight(rest[first:block.LineEnd(rest, first)], "\r\n")), setting.Strict),
		})
	} else if p.width == 1 && len(rest) > 0 {
		p.result.Notes = append(p.result.Notes, block.Note{
			Line: p.w.LineAt(p.w.Pos),
			Message: fmt.Errorf("left out the blank lines that end the file, %d in all; %w reads them as nulls",
				block.CountLines(rest), setting.Strict),
		})
	}
	p.w.Pos = p.w.End
}

// rewrite returns a cell without its escapes and doubled quotes.
func (p *parser) rewrite(cell kernel.Span) kernel.Span {
	room := p.w.Rewrite(cell.Start(), cell.End())
	return p.w.Keep(p.unescape(room, p.w.Bytes, cell))
}

// convert converts rows a column at a time. fillCells puts the cells of a column in p.cells.
func (p *parser) convert(rows int, fillCells func(index int)) {
	p.cells.Spans = slices.Grow(p.cells.Spans[:0], rows)[:rows]
	for i, b := range p.builders[:p.width] {
		fillCells(i)
		if i == p.key {
			p.findEchoes()
		}
		b.Append(&p.cells)
		p.result.Fail(b.Bad)
		p.result.Rounded += b.Rounded
	}
	p.noteHeader(fillCells)
	p.result.Rows += int64(rows)
}

// finish completes the result with what the builders saw, and with their arrays.
func (p *parser) finish() {
	r := &p.result
	r.Misfit = !p.complete
	for i, b := range p.builders[:p.width] {
		r.Misfit = r.Misfit || b.Misfit
		r.Notes = append(r.Notes, b.Notes...)
		if !b.Facts.IsEmpty() {
			if r.Unforeseen == nil {
				r.Unforeseen = &schema.Shape{Root: true}
			}
			r.Unforeseen.Field([]byte(p.names[i]), schema.Origin{File: p.w.File, Position: int64(i)}).Facts = b.Facts
		}
	}
	if p.pass.Goal == block.Convert && r.Rows > 0 {
		for _, b := range p.builders[p.width:] {
			b.AppendNulls(int(r.Rows))
		}
		column.FinishBatch(r, p.pass.Schema, p.output, (*column.Builder).Finish)
	}
}
