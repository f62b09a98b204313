// Package text turns CSV and JSON into Arrow record batches.
package text

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/convert/internal/input"
)

// ErrRetry ends a Read whose schema turned out wrong. The Table then knows the final schema.
var ErrRetry = errors.New("the types guessed from the first rows do not hold")

// Env is what a job lends to a Table. Every field may be zero.
type Env struct {
	Threads   int
	Memory    int64 // for blocks in flight
	Allocator memory.Allocator
	Notice    func(string)
	Rejects   io.Writer // takes the rejects file's bytes; if nil, a bad record is an error
}

// Error is trouble at a place in the input.
type Error struct {
	File   string
	Line   int64
	Column string
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: line %d: %v", e.File, e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// A Table is text input under one schema.
type Table struct{}

// Open finds the layout of the first source and guesses types from its start.
func Open(ctx context.Context, sources []*input.Source, opts Options, env Env) (*Table, error) {
	return nil, errors.ErrUnsupported
}

// Settle scans all input for types, so that Read cannot ask for a retry.
func (t *Table) Settle(ctx context.Context) error { return errors.ErrUnsupported }

// Read converts the input.
func (t *Table) Read(ctx context.Context) (array.RecordReader, error) {
	return nil, errors.ErrUnsupported
}

// Schema returns the schema that the next Read has.
func (t *Table) Schema() *arrow.Schema { return nil }

// SchemaFile returns the schema as Options.Schema takes it.
func (t *Table) SchemaFile() string { return "" }

// Rejected counts the records that the latest Read wrote to Env.Rejects.
func (t *Table) Rejected() int64 { return 0 }

// Close ends the pass that Open began, if nothing else has. Release readers first.
func (t *Table) Close() error { return nil }
