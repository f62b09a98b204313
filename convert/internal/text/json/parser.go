package json

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/column"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/geometry/geotext"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/simd"
)

// Cells are converted once there are this many, and at least as many as these rows have.
const flushCells, flushRows = 1 << 15, 63

// Shared nulls are free only until a later stage copies them, so a batch has at most this many times MaxCells of them.
const sharedNullsPerCell = 16

// A parser notes where each column's values are in a run of records, and then converts one column at a time.
type parser struct {
	envelope
	structure *Structure
	pass      *block.Pass
	root      *node
	nodes     []*node
	used      []*node // those that have had a value since the last flush
	flushAt   int
	nulls     arrays.NullMaker
	nullTypes map[string]arrow.DataType // by fingerprint
	features  *geotext.Parser           // set if the records may be the features of GeoJSON

	w        *block.Window
	isUTF8   bool // all of the window is
	result   block.Result
	cells    column.Cells
	waiting  int  // cells that are not converted yet
	built    int  // those that are
	hasEmpty bool // one of them is an empty string

	batchCells int  // see level
	isFull     bool // as of the latest whole record, so that it does not matter where windows end

	// About the current record.
	unforeseen  []unforeseenValue
	superseded  map[int]bool // the positions of keys that come again in their map
	refusal     *block.Problem
	scratch     []byte
	mostLacking int // bounds waiting less the position, which grows with the cells that have no text
}

// NewParser implements block.Structure.
func (st *Structure) NewParser(pass *block.Pass) (block.Parser, error) {
	p := &parser{structure: st, pass: pass, superseded: map[int]bool{}}
	p.nulls.Allocator = pass.Memory
	p.nullTypes = map[string]arrow.DataType{}
	p.path = st.path
	p.features = crsChecker(pass.Plan)
	if slices.Equal(st.path, []string{featuresKey}) {
		p.geometries = p.features
	}
	p.arraysAreRows = st.arraysAreRows
	p.maxDepth = pass.Depth
	p.root = p.newNode(pass.Plan, nil, p.newLevel())
	p.flushAt = min(max(flushCells, flushRows*len(p.root.level.nodes)), pass.MaxCells/2)
	return p, nil
}

// Close implements block.Parser.
func (p *parser) Close() {
	for _, n := range p.nodes {
		if n.builder != nil {
			n.builder.Release()
		}
		n.valid.Release(p.pass.Memory)
		n.ends.Release(p.pass.Memory)
	}
	pool.Release(p.pass.Pool, p.marks)
}

// Parse implements block.Parser.
func (p *parser) Parse(w *block.Window, state block.State) block.Result {
	p.w = w
	p.cells.Window = w
	p.result = block.Result{}
	p.wrongCRS = nil
	p.built = 0
	p.batchCells = 0
	p.isFull = false
	p.envelopeState = p.structure.usual
	if state != nil {
		p.envelopeState = state.(envelopeState)
	}
	for _, n := range p.nodes {
		p.reset(n)
	}
	for p.wantsMore() && w.Fill() {
		p.setWindow(w, p.pass.Pool)
		p.parseWindow()
		p.flush()
	}
	p.result.State = p.structure.stateOf(p.envelopeState)
	p.finish()
	return p.result
}

// wantsMore updates the result's Full, and reports whether to parse more records.
func (p *parser) wantsMore() bool {
	p.result.Full = p.pass.Goal == block.Convert && p.isFull || p.result.HasManyBad()
	return p.result.Fatal == nil && !p.result.Full
}

// parseWindow takes the window's whole records, and leaves its position at the first that it did not take.
func (p *parser) parseWindow() {
	w := p.w
	whole := p.end
	for whole > w.Pos && p.text[whole-1] >= utf8.RuneSelf {
		whole-- // the last character may be cut off, but then so is its record
	}
	p.isUTF8 = simd.ValidUTF8(p.text[w.Pos:whole])
	for more := true; more && p.wantsMore(); {
		pos, isRecord := p.seek(w.Pos)
		if problem := p.checkUTF8(w.Pos, pos); problem != nil {
			problem.Final = true
			p.result.Fatal = problem
			return
		}
		if p.wrongCRS != nil {
			p.result.Fatal = &block.Problem{Line: w.LineAt(min(pos, p.end-1)), Err: p.wrongCRS, Final: true}
			return
		}
		w.Pos = pos
		if !isRecord {
			p.endWindow()
			return
		}
		more = p.record()
		if p.waiting >= p.flushAt {
			p.flush()
		}
	}
}

func (p *parser) checkUTF8(from, to int) *block.Problem {
	if p.isUTF8 {
		return nil
	}
	at, err := block.CheckUTF8(p.text[from:to])
	if err == nil {
		return nil
	}
	return &block.Problem{Line: p.w.LineAt(from + at), Err: err}
}

// endWindow deals with what stopped the search for a record.
func (p *parser) endWindow() {
	w := p.w
	switch {
	case !p.isCutOff() || w.AtEOF() && (p.open != "" || w.Pos < p.end):
		p.result.Fatal = &block.Problem{Line: p.failedLine(), Err: p.syntaxError(), Final: true}
	case w.AtEOF() && p.path != nil && !p.found:
		err := fmt.Errorf("%w: there is no array at %s; a path is written a.b, and %w without %w shows them all",
			setting.Records, schema.DisplayPath(p.path), setting.PrintSchema, setting.Records)
		p.result.Fatal = &block.Problem{Line: p.failedLine(), Err: err, Final: true}
	case !w.Drained() && p.text[w.Pos-1] == '\r':
		w.Pos-- // with a \n it is one line end
	}
}

// failedLine returns the line of the scanner's failure, which is the last one if the text ran out.
func (p *parser) failedLine() int64 { return p.w.LineAt(min(p.failedAt, p.end-1)) }

// record takes the record at the window's position, and reports whether to go on.
func (p *parser) record() bool {
	start := p.w.Pos
	notes := len(p.result.Notes)
	waiting := p.waiting
	p.use(p.root)
	row := p.addRow(p.root.level)
	p.mostLacking = p.waiting - start + p.pass.MaxNulls/block.CellSize
	p.unforeseen = p.unforeseen[:0]
	p.refusal = nil
	if len(p.superseded) > 0 {
		p.superseded = map[int]bool{}
	}
	end := p.recordValue(row, start)
	isTooSparse := p.refusal != nil && p.refusal.Final
	if isTooSparse && p.pass.Goal != block.Convert {
		// The plan may yet change, so the record is only described.
		p.root.erase(row)
		p.refusal = nil
		end = p.skip(start, p.recordDepth())
	}
	if p.features != nil && end != failed {
		end = p.checkFeatureCRS(start, end)
	}
	mayContinue := end == p.end && kinds[p.text[start]] == numberKind // in the next window
	if end == failed || mayContinue || p.checkUTF8(start, end) != nil {
		p.root.erase(row)
		p.root.level.dropRow()
		p.result.Notes = p.result.Notes[:notes]
		p.waiting = waiting
		return p.badRecord()
	}
	switch {
	case p.pass.Goal != block.Describe && !isTooSparse:
		p.describeUnforeseen()
	case p.structure.scalarRecords:
		p.describe(p.fieldShape(p.shapeOf(p.root), bareKey), start)
	default:
		p.describe(p.shapeOf(p.root), start)
	}
	if p.pass.Trace {
		p.result.Trace.Add(p.pass, p.w.LineAt(start), p.text[start:end])
	}
	p.w.Pos = end
	p.result.Rows++
	p.isFull = max(p.batchCells, (p.built+p.waiting)/sharedNullsPerCell) >= p.pass.MaxCells
	p.passValue()
	return true
}

// recordDepth returns the depth of a record's value.
func (p *parser) recordDepth() int {
	if p.structure.scalarRecords {
		return 2 // it is a field
	}
	return 1
}

var errNoObject = errors.New("the record is not an object")

func (p *parser) recordValue(row, pos int) int {
	switch {
	case p.structure.scalarRecords:
		p.root.cells[row] = present
		if f := p.root.byKey[p.structure.column]; f != nil {
			p.use(f)
			return p.value(f, row, pos)
		}
		return p.unlisted(p.root, []byte(p.structure.column), bareKey, pos)
	case p.text[pos] != '{':
		return p.refuse("", pos, errNoObject)
	}
	return p.object(p.root, row, pos)
}

// mayNote reports whether the block has no note on a topic yet.
func (p *parser) mayNote(topic string) bool {
	return !slices.ContainsFunc(p.result.Notes, func(n block.Note) bool { return n.Topic == topic })
}
