package convert

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/pqcore"
)

const defaultBatchRows = 1 << 16

// Format is a kind of input.
type Format int

// The formats.
const (
	Detect  = Format(input.Unknown) // by each input's first bytes and name
	CSV     = Format(input.CSV)
	JSON    = Format(input.JSON)
	Arrow   = Format(input.Arrow) // an IPC file or stream
	Parquet = Format(input.Parquet)
)

// Options say what to read and with which resources. The zero value reads everything.
type Options struct {
	From Format
	// Source, unless nil, gives the rows, and no inputs are named. It is read once, from where it stands, and the caller
	// still releases it. A batch that is retained must not change. Its errors come back as they are.
	Source array.RecordReader
	// Reshape renames, casts, computes and drops columns. Columns and Filter use the names that it gives.
	Reshape Reshape
	// Columns lists the columns to keep, in the order wanted, as in arrowbridge.ReadOptions.
	Columns []string
	// Filter selects rows, before Limit counts them. Its columns need not be among Columns.
	Filter filter.Expr
	// Limit is the most rows to read, or nil for all. The types of text are still decided by all its rows.
	Limit *int64
	// Shard leaves a share of the inputs: whole files, row groups of Parquet, and runs of records of JSON Lines.
	// CSV and JSON get the types of all the inputs, for which each shard scans them all unless it has Findings or
	// Text.Schema. Text.Rejects gets the shard's number added to its name.
	Shard dataset.Shard
	// Findings are what Survey gave for every shard, joined, or what MergeFindings made of that.
	Findings []byte
	// TableVersion, unless nil, or AsOf, unless zero, reads a Delta table as it once was.
	TableVersion *int64
	AsOf         time.Time
	// BatchRows is the most rows in a batch, 65,536 by default.
	BatchRows int

	// Text applies to CSV and JSON input.
	Text TextOptions
	// Limits bound what Parquet input may claim. RowSize, Columns and Depth also bound CSV and JSON, where they are by
	// default 256 MiB (and at most 1 GiB), 100,000 and 200 (at most 2,000).
	Limits pqcore.Limits
	// Strings and Int96Unit apply to Parquet input, as in arrowbridge.ReadOptions.
	Strings   arrowbridge.StringLayout
	Int96Unit *arrow.TimeUnit
	// Decryption, unless nil, gives the keys of encrypted Parquet: the inputs, and the files that the output joins.
	// Temporary files are then encrypted too.
	Decryption *pqcore.Decryption

	// Threads is the number of goroutines for each stage, one for each core by default.
	Threads int
	// Memory bounds the bytes that reading and writing hold together, 1 GiB by default.
	Memory int64
	// Allocator provides the batches' buffers. By default Open uses ordinary Go memory and the others recycle theirs.
	Allocator memory.Allocator
	// TempDir holds a copy of a pipe that is read twice or out of order, and rows that are sorted or partitioned
	// beyond Memory. It is the system's folder by default.
	TempDir string
	// Storage serves the names of inputs and outputs. By default those are local paths, and a URL is an error.
	Storage storage.Store
	// Stdin and Stdout stand for "-". They are the process's own by default. If they may be an HTTP request's body and
	// its response, the output waits in TempDir until the job has succeeded, because net/http drops the body once the
	// response starts. It does not wait if Stdout is a file, a net.Conn or an io.Pipe.
	Stdin  io.Reader
	Stdout io.Writer

	// Notice is told what a user should know but is no error.
	Notice func(message string)
	// Progress is called about ten times a second. No two calls of Notice and Progress overlap.
	Progress func(Progress)
}

// Progress is how far the current pass over the input has come. It starts again if text needs a second pass.
type Progress struct {
	Rows       int64
	Bytes      int64 // as stored, before decompression
	TotalBytes int64 // zero if an input is a pipe
}

// A Report says what a job did.
type Report struct {
	Output       string   `json:"output"` // the path, which may have been derived, or "-"
	Rows         int64    `json:"rows"`
	Rejected     int64    `json:"rejected"`   // the records in TextOptions.Rejects
	BytesRead    int64    `json:"bytes_read"` // as stored, over all passes
	FilesRead    int      `json:"files_read"`
	BytesWritten int64    `json:"bytes_written"`
	FilesWritten int      `json:"files_written"`
	Notices      []string `json:"notices"`
	// RowGroupsCopied counts those that a compaction did not decode.
	RowGroupsCopied int64 `json:"row_groups_copied,omitempty"`
	// Shard is nil unless a shard wrote a dataset.
	Shard *ShardReport `json:"shard,omitempty"`
	// Parquet counts what Options.Filter skipped. It is nil unless an input is Parquet.
	Parquet *dataset.Stats `json:"parquet,omitempty"`
	// Table is nil unless the input is a Delta table, and Commit unless the output is.
	Table  *delta.Stats  `json:"table,omitempty"`
	Commit *delta.Result `json:"commit,omitempty"`
}

// ErrUsage matches an error in the arguments or options, whatever the input holds.
var ErrUsage = errors.New("wrong usage")

// ErrInput matches an error that is due to what the input holds, so that the same job would fail again: damage, a value
// that does not fit, a missing column, or a limit. pqcore.ErrCorrupt, ErrUnsupported and ErrLimit are kinds of it.
// A failure to read or to write does not match.
var ErrInput = fault.ErrInput

// ErrInternal matches a bug in Chevron, which would otherwise have been a panic.
var ErrInternal = fault.ErrInternal

type usageError struct{ error }

func (e usageError) Unwrap() []error { return []error{ErrUsage, e.error} }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// withRecycler returns the options of a job whose batches never reach the caller, so that their buffers can be reused.
func (o Options) withRecycler() Options {
	if o.Allocator == nil {
		o.Allocator = arrowbridge.NewRecycler()
	}
	return o
}

func (o Options) selection() selection {
	want := selection{filter: o.Filter, limit: o.Limit}
	if len(o.Columns) > 0 {
		want.columns = o.Columns
	}
	return want
}

func (o Options) validate() error {
	switch {
	case o.From < Detect || o.From > Parquet:
		return usage("there is no input format %d", o.From)
	case o.TableVersion != nil && !o.AsOf.IsZero():
		return usage("give %w or %w, not both", setting.TableVersion, setting.AsOf)
	case o.Limit != nil && *o.Limit < 0, o.BatchRows < 0, o.Threads < 0, o.Memory < 0:
		return usage("the limit, batch size, threads and memory cannot be negative")
	}
	for _, column := range o.Columns {
		if _, err := colpath.Parse(column); err != nil {
			return usageError{err}
		}
	}
	if err := o.Text.Validate(); err != nil {
		return usageError{err}
	}
	if err := shard.Shard(o.Shard).Validate(); err != nil {
		return usageError{err}
	}
	return nil
}
