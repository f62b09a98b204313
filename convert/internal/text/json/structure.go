package json

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/pool"
)

// valueKey names the one column of records that are not objects.
const valueKey = "value"

// A Structure is how a file's records are arranged.
type Structure struct {
	// Collection is the advice about a GeoJSON FeatureCollection that is read as one record, or nil.
	Collection error

	path          []string
	usual         envelopeState // before a record in the middle of the file
	arraysAreRows bool
	scalarRecords bool   // each record is one value, since they are not objects or the user said so
	column        string // that holds those values
	multiline     bool   // the first record has several lines
	longest       int    // of the first records
	notes         []block.Note
}

// Sniff looks at the head of a file, which is all of it if eof is set. The records are in the arrays at the path or,
// without one, at the top. It fails only with block.ErrEmpty, and leaves bad syntax for the parser to report.
// Given a column, each record is one value in it.
func Sniff(head []byte, eof bool, path []string, column string, limits block.Limits) (*Structure, error) {
	first := bytes.TrimLeft(head, " \t\r\n")
	if len(first) == 0 && eof {
		return nil, block.ErrEmpty
	}
	st := &Structure{path: path, scalarRecords: column != "", column: cmp.Or(column, valueKey)}
	w := block.Window{Limit: len(head)}
	buffers := new(pool.Pool)
	w.Open(buffers, bytes.NewReader(head), 0, int64(len(head)), eof, len(head))
	w.Fill()
	e := envelope{scanner: scanner{maxDepth: limits.Depth}, path: path}
	e.setWindow(&w, buffers)

	pos, isRecord := e.seek(w.Pos)
	if column == "" && isRecord && e.open != "" && kinds[e.text[pos]]&^(objectKind|nullKind) != 0 {
		st.scalarRecords = true
		st.notes = []block.Note{{
			Line:    w.LineAt(pos),
			Message: errors.New("the records are not objects, so they make one column named " + valueKey),
		}}
	}
	if st.scalarRecords && path == nil {
		// Each array is a record, unless the file is one array.
		end := e.skip(skipSpace(e.text, w.Pos), 1)
		if !bytes.HasPrefix(first, []byte("[")) || end != failed && skipSpace(e.text, end) < e.end {
			st.arraysAreRows = true
			e.arraysAreRows = true
			e.envelopeState = envelopeState{}
			pos, isRecord = e.seek(w.Pos)
		}
	}
	if path != nil || bytes.HasPrefix(first, []byte("[")) && !st.arraysAreRows {
		st.usual = envelopeState{open: strings.Repeat(string(pathObject), len(path)) + string(recordsArray), found: true}
	}
	const measuredRecords = 100
	for records := 0; isRecord && records < measuredRecords; records++ {
		end := e.skip(pos, 1)
		if records == 0 {
			firstLine, _, _ := bytes.Cut(e.text[pos:e.end], []byte("\n"))
			st.multiline = end > pos+len(firstLine) || len(bytes.TrimSpace(firstLine)) == 1
		}
		if end == failed {
			st.longest = max(st.longest, e.failedAt-pos)
			break
		}
		st.longest = max(st.longest, end-pos)
		e.passValue()
		pos, isRecord = e.seek(end)
	}
	return st, nil
}

// Serves reports whether st will do for the file of another Structure with the same path and column. Files that share
// one also share their parsers.
func (st *Structure) Serves(other *Structure) bool {
	const tolerance = 2 // of the length of records, which only helps to guess where they start
	isAlike := st.longest <= tolerance*other.longest && other.longest <= tolerance*st.longest
	hasNotes := len(st.notes) > 0 || len(other.notes) > 0 || st.Collection != nil || other.Collection != nil
	return isAlike && !hasNotes && st.usual == other.usual && st.multiline == other.multiline &&
		st.arraysAreRows == other.arraysAreRows && st.scalarRecords == other.scalarRecords
}

// stateOf returns the envelope's state as a block's, which is nil in the usual case.
func (st *Structure) stateOf(p envelopeState) block.State {
	if st.path == nil {
		p.found = st.usual.found // it matters only with a path
	}
	if p == st.usual {
		return nil
	}
	return p
}

// Start implements block.Structure.
func (st *Structure) Start() block.Start { return block.Start{State: st.stateOf(envelopeState{})} }

// Notes implements block.Structure.
func (st *Structure) Notes() []block.Note { return st.notes }

// Shape implements block.Structure.
func (st *Structure) Shape(int) *schema.Shape { return &schema.Shape{Root: true} }
