package arrowbridge

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/pqcore"
)

// ReadOptions configure a Reader. The zero value reads everything.
type ReadOptions struct {
	// Columns lists the columns to read, in the order wanted. A path such as actor.geo.lat reads one field of a
	// struct and none of its neighbours. Put a name that holds a dot in double quotes.
	// Nil is all columns. An empty list is none, for batches that only count rows.
	Columns []string
	// Schema, unless nil, is the schema that batches get, whichever the file has. Fields are found by name, at any
	// depth, and the file's others are not read. A field that the file lacks is null, or an error that matches
	// ErrNoColumn if it is not nullable. Values are converted exactly, and one that does not fit is an error with
	// its row. Columns and Filter then use its names; Filter may also test the file's other columns.
	Schema *arrow.Schema
	// ByFieldID finds the fields of Schema by their PARQUET:field_id, as Iceberg does, so that they may be renamed.
	// Names still serve for a field that has no id, and in a file that has none.
	ByFieldID bool
	// Filter selects rows. Its columns need not be among Columns.
	Filter filter.Expr
	// RowGroups and Rows, unless nil, each restrict what is read. Both count from 0 in the whole file, before the
	// filter. Rows come in the file's order and once, however they are listed.
	RowGroups []int
	Rows      []RowRange
	// Limit, unless nil, is the most rows to return.
	Limit *int64

	// BatchRows is the most rows in a batch, 65,536 by default. Batches of wide or long rows are shorter.
	BatchRows int
	// Strings chooses the Arrow layout of text and binary columns.
	Strings StringLayout
	// Int96Unit is the unit of legacy INT96 timestamps, microseconds by default.
	Int96Unit *arrow.TimeUnit
	// SparkInstants gives the zone UTC to INT96 timestamps in files that Spark wrote, since they are instants.
	// Otherwise they have no zone, as in other readers.
	SparkInstants bool

	// Threads is the number of decoding goroutines, one for each core by default.
	Threads int
	// Memory bounds the bytes that the Reader holds, 1 GiB by default. Only one huge row or page passes it.
	Memory int64
	// TempDir is used only where the columns' dictionaries and pages are together over half of Memory, as with
	// thousands of columns. It is the system's folder by default.
	TempDir string
	// Allocator provides the batches' buffers, ordinary Go memory by default. See NewRecycler.
	Allocator memory.Allocator
	// Limits bound what a file may claim.
	Limits pqcore.Limits
	// Decryption, unless nil, gives the keys of an encrypted file. A File uses those that NewFile was given.
	Decryption *pqcore.Decryption

	// Name is what errors call the file. Open sets it to the path.
	Name string
	// Notice is told, once for each cause and never concurrently, what a user should know but is no error.
	Notice func(message string)
}

// A RowRange is the rows from From up to but not including To.
type RowRange struct{ From, To int64 }

// validate checks the options that do not depend on the file.
func (o *ReadOptions) validate() error {
	switch {
	case o.BatchRows < 0 || o.Memory < 0 || o.Limit != nil && *o.Limit < 0:
		return errors.New("the rows in a batch, the memory and the limit cannot be negative")
	case o.ByFieldID && o.Schema == nil:
		return errors.New("ReadOptions.ByFieldID needs a Schema")
	case o.Strings < StringsAuto || o.Strings > StringsBinary:
		return fmt.Errorf("unknown string layout %d", o.Strings)
	case o.Int96Unit != nil && (*o.Int96Unit < arrow.Second || *o.Int96Unit > arrow.Nanosecond):
		return fmt.Errorf("unknown time unit %d", *o.Int96Unit)
	}
	return nil
}

func (o *ReadOptions) resources(ctx context.Context) resources.Resources {
	if o.Decryption != nil {
		ctx = tempfile.Encrypting(ctx)
	}
	return resources.New(ctx, resources.Options{
		Threads: o.Threads, Memory: o.Memory, TempDir: o.TempDir, Allocator: o.Allocator, Notice: o.Notice,
	})
}

// StringLayout is one of Arrow's ways to hold text and binary values.
type StringLayout int

// The layouts.
const (
	StringsAuto       StringLayout = iota // as the file's ARROW:schema says, or else plain
	StringsPlain                          // 32-bit offsets
	StringsLarge                          // 64-bit offsets
	StringsView                           // 16-byte views
	StringsDictionary                     // 32-bit indices; the dictionary may change from batch to batch
	StringsBinary                         // plain, with text as bytes that need not be UTF-8
)

// NewRecycler returns an allocator that reuses the buffers of released batches, which makes reading much faster.
//
// Nothing taken from a batch may be used after its last Release. That includes strings, because arrow-go's
// String.Value points into the batch.
func NewRecycler() memory.Allocator { return new(pool.Pool) }
