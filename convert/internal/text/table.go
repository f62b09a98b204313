// Package text turns CSV and JSON into Arrow record batches.
//
// A Table guesses the types from the start of the input, and checks each value against that plan as it converts it.
// Whatever the plan did not foresee is added to what is known, and if that changes the plan, the reading starts again.
// It does so at most once, because the rest of the input is scanned first.
//
// Each pass over the input is a run (run.go), which cuts the files into blocks and parses those in parallel. The
// packages below this one do the work on a block:
//
//	csv, json  find a file's structure, and the cells of its records
//	column     converts the cells of one column into an Arrow array
//	kernel     holds the vector code for both
//	schema     holds what is known about the values, and plans the columns from it
//	dump       describes how databases spell values
//	literal    takes apart the lists, structs and maps in CSV cells
//	block      defines what the parsers and the run share
package text

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore"
)

// Env is what a job lends to a Table. Every field but Resources may be zero.
type Env struct {
	Resources resources.Resources // whose memory is for the blocks in flight
	Limits    pqcore.Limits       // RowSize, Columns and Depth apply, with defaults of their own
	Rejects   io.Writer           // takes the rejects file's bytes; if nil, a bad record is an error
	Expected  *arrow.Schema       // of a table that the rows will join, whose types its columns get
	Flattened bool                // Expected has the fields of structs as columns
	Naming    *conform.Naming     // replaces Options.CleanNames
	Optional  []string            // the paths in Options.Types that the input may lack
	Rounded   *atomic.Int64       // unless nil, given and expected types drop digits, and Read counts those values here

	fixed *sizes // lets tests put block edges everywhere
}

// A Table is text input under one schema. It is not safe for concurrent use.
type Table struct {
	config
	passNotes
	env            Env
	limits         block.Limits
	pool           *pool.Pool
	sources        []*input.Source
	firstStructure block.Structure // of the first source, kept so that later passes need not find it again
	latest         block.Structure // of the source that the cutter opened last, which the next may share

	shape       *schema.Shape  // all that is known about the values
	plan        *schema.Column // the columns that the shape implies
	readPlan    *schema.Column // of the latest Read
	planErr     error          // set while the column of a given type has not been seen
	settled     bool           // the plan is final
	borrowed    bool           // the shape is from Findings, so its places are not in sources
	bytes, rows int64          // that have been parsed, for the size of a row
	rejects     rejectCount
}

// Open finds the structure of the first source and guesses types from its start.
func Open(ctx context.Context, sources []*input.Source, opts Options, env Env) (*Table, error) {
	t, err := newTable(sources, opts, env)
	if err != nil {
		return nil, err
	}
	if err := t.inferTypes(ctx); err != nil {
		t.tellNotes()
		return nil, err
	}
	return t, nil
}

func newTable(sources []*input.Source, opts Options, env Env) (*Table, error) {
	c, err := opts.parse()
	if err != nil {
		return nil, err
	}
	if env.Expected != nil {
		c.planner.Expected = schema.Expect(arrow.StructOf(schemameta.GeometryFields(env.Expected)...))
	}
	c.planner.Flattened = env.Flattened
	c.planner.Optional = env.Optional
	c.planner.Naming = cmp.Or(env.Naming, c.planner.Naming)
	t := &Table{
		config:  c,
		env:     env,
		sources: sources,
		pool:    pool.For(env.Resources.Allocator),
		shape:   &schema.Shape{Root: true},
		plan:    &schema.Column{Form: schema.Struct},
		limits: block.Limits{
			RowSize: min(cmp.Or(env.Limits.RowSize, block.DefaultRowSize), block.MaxRowSize),
			Columns: cmp.Or(env.Limits.Columns, block.DefaultColumns),
			Depth:   min(cmp.Or(env.Limits.Depth, block.DefaultDepth), schema.MaxDepth),
		},
	}
	t.planner.JSON = sources[0].Format == input.JSON
	return t, t.checkFormats()
}

// checkFormats refuses a mixture of CSV and JSON, and options that are for the other of the two.
func (t *Table) checkFormats() error {
	first := t.sources[0]
	for _, source := range t.sources {
		if source.Format != first.Format {
			return fault.Input("%s is %s and %s is %s; convert them separately; %w reads both as one format",
				first.Name, first.Format, source.Name, source.Format, setting.From)
		}
	}
	if !t.planner.JSON && t.recordsPath != nil {
		return fault.Input("%s is read as CSV, and %w is for JSON; %w reads it as that",
			first.Name, setting.Records, setting.FromJSON)
	}
	if !t.planner.JSON && t.recordColumn != "" {
		return fault.Input("%s is read as CSV, and %w is for JSON; %w reads it as that",
			first.Name, setting.AsVariant, setting.FromJSON)
	}
	if t.planner.JSON && t.csv.Dump != nil {
		return fault.Input("%s is read as JSON, and %w is for delimited text", first.Name, setting.Dialect)
	}
	hasGivenTypes := len(t.planner.Types) > 0 || t.planner.Schema != nil
	if t.planner.JSON && t.planner.Notation.Mark == ',' && hasGivenTypes {
		// A string such as "1.234" would be read as a fraction all the same.
		return fault.Input("%s is JSON, whose numbers have a point, even in strings; leave out %w",
			first.Name, setting.DecimalMark)
	}
	return nil
}

// Schema returns the schema that the next Read has.
func (t *Table) Schema() *arrow.Schema { return arrow.NewSchema(t.plan.ArrowFields(), nil) }

// SchemaFile returns the schema as Options.Schema takes it.
func (t *Table) SchemaFile() string { return t.plan.File() }

// Rejected counts the records that the latest Read wrote to Env.Rejects.
func (t *Table) Rejected() int64 { return t.rejects.total() }

// Close gives the notices that are due, if a pass ended early. Release readers first.
func (t *Table) Close() error {
	t.tellNotes()
	return nil
}

func (t *Table) newPass(goal block.Goal, s sizes) *block.Pass {
	return &block.Pass{
		Goal: goal, Plan: t.plan, Schema: t.Schema(), Limits: t.limits,
		Notation: t.planner.Notation, Nulls: t.csv.Nulls, JSON: t.planner.JSON, Dump: t.csv.Dump,
		NullsAreValues: t.csv.Nulls.LookLikeValues(),
		MayRetry:       !t.settled, SkipBad: t.env.Rejects != nil, Round: t.env.Rounded != nil,
		Memory: t.env.Resources.Allocator, Pool: t.pool, MaxCells: s.maxCells,
		MaxNulls: int(min(t.env.Resources.GrownRow, math.MaxInt/2)),
	}
}
