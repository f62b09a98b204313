// Package block is what the CSV and JSON parsers share with the pipeline that runs them.
//
// A file is cut into blocks where a record probably starts, and each is parsed on its own. The guess was right if the
// block before was used to its end and left the parser in the usual state; otherwise the block is parsed again.
// A block does not know its place in the file, so its lines are counted from 1.
package block

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/convert/internal/text/dump"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// Why the head of a file gives no Structure.
var (
	ErrShortHead = errors.New("the first record is too long")
	ErrEmpty     = fault.Input("the input is empty")
)

// Limits bound what the input may hold.
type Limits struct {
	RowSize int // bytes of text in a record
	Columns int // that hold no others
	Depth   int // of objects and arrays, counting the record itself
}

// The defaults, and the most that a window's 32-bit positions allow.
const (
	DefaultRowSize = 256 << 20
	MaxRowSize     = min(1<<30, pool.MaxSize)
	DefaultColumns = 100_000
	DefaultDepth   = 200
)

// TooWide returns the error for too many columns.
func (l Limits) TooWide() error {
	return fault.Limit("the table is over the limit of %d columns, which %w raises", l.Columns, setting.MaxColumns)
}

// A Goal is what a pass over the input is for.
type Goal uint8

// The goals.
const (
	Convert  Goal = iota // build batches, and report values that the plan did not foresee
	Scan                 // only report those values
	Describe             // describe every value, without the shortcuts that the plan allows
)

// A Pass is what all the blocks of one reading of the input have in common.
type Pass struct {
	Limits
	Goal     Goal
	Plan     *schema.Column
	Schema   *arrow.Schema   // of the plan
	Notation values.Notation // as the user gave it
	Nulls    values.NullWords
	Dump     *dump.Dialect // nil unless a database wrote the text
	JSON     bool
	Trace    bool // results say where each row was
	MayRetry bool // a later value may yet decide how an earlier one is read
	Round    bool // a value may lose digits to fit a type that was not inferred
	SkipBad  bool // a bad record is left out and the pass goes on

	NullsAreValues bool // some null word, such as -999, looks like a value

	Memory   memory.Allocator // for batches
	Pool     *pool.Pool       // for everything else
	MaxCells int              // a batch ends soon after it has this many values, nulls included
	MaxNulls int              // bytes that one row may take for values that its text lacks
}

// CellSize is about the bytes that a value takes in a batch, null or not.
const CellSize = 8

// TooSparse returns the error for a row that is over MaxNulls.
func (p *Pass) TooSparse() error {
	return fault.Limit("with a null for each value that it lacks, the record is over the limit of %d bytes, "+
		"which follows %w; the types json and variant hold a column without them", p.MaxNulls, setting.Memory)
}

// A State is what a parser must know at the start of a block. It is comparable, and nil in the usual case.
type State any

// A Start is where a file's records begin.
type Start struct {
	Offset int64
	Lines  int64 // before Offset
	State  State
}

// Structure is what the head of a file says about the rest: a CSV file's dialect and header, or where a JSON file has
// its records. It does not change, so all workers share it.
type Structure interface {
	Start() Start
	// Shape returns the columns that are known without reading any record.
	Shape(file int) *schema.Shape
	// Notes returns what was guessed, and should be told.
	Notes() []Note
	// Cut returns where a record probably starts in text from the middle of the file, or -1.
	Cut(text []byte) int
	// NewParser fails if the file's columns contradict the plan.
	NewParser(pass *Pass) (Parser, error)
}

// A Parser parses one block at a time.
type Parser interface {
	// Parse takes whole records from the window until there are none left or the batch is full.
	Parse(w *Window, state State) Result
	// Close frees the parser's buffers.
	Close()
}

// A Result is what a block held.
type Result struct {
	Batch      arrow.RecordBatch // nil unless the goal is Convert and all went well
	Rows       int64
	Rounded    int64 // how many values lost digits
	Trace      Trace
	Unforeseen *schema.Shape // what the plan did not foresee, or nil
	Misfit     bool          // some value could not be converted as planned
	Full       bool          // the parser stopped because the batch was full
	State      State
	Bad        []*Problem // records that were left out, in order
	Fatal      *Problem
	Notes      []Note
}

// HasManyBad reports whether the parser should stop as if the batch were full, since bad records take memory too.
func (r *Result) HasManyBad() bool { return len(r.Bad) >= maxBad }

const maxBad = 4096

// Fail makes a problem the fatal one, unless there is one on an earlier line. It ignores nil.
func (r *Result) Fail(p *Problem) {
	if p != nil && (r.Fatal == nil || p.Line < r.Fatal.Line) {
		r.Fatal = p
	}
}

// ShiftLines accounts for the lines before the block.
func (r *Result) ShiftLines(before int64) {
	for _, p := range r.Bad {
		p.Line += before
	}
	for i := range r.Trace.Lines {
		r.Trace.Lines[i] += before
	}
	if r.Fatal != nil {
		r.Fatal.Line += before
	}
	for i := range r.Notes {
		r.Notes[i].Line += before
	}
	if r.Unforeseen != nil {
		r.Unforeseen.ShiftLines(before)
	}
}

// A Problem is an error at a line.
type Problem struct { //nolint:errname // it is mostly data, and an error only on its way out of Sniff
	Line   int64
	Column string
	Err    error
	Record string // the record's text, if it is left out
	Final  bool   // leaving out a record would not help
}

func (p *Problem) Error() string { return p.Err.Error() }

// A Note is a notice about a line.
type Note struct {
	Line    int64
	Message error  // which is one so that it can carry settings
	Topic   string // if set, only a pass's first note on this topic is told
}
