package convert

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// A destination takes the rows of a job, and shows them to readers all at once or not at all. Its life is
//
//	Prepare, Begin, Write..., End, Commit, Report
//
// After a pass that ended in errRetry come Rewind and Begin again. Abort is called in every case, before Report.
type destination interface {
	// AlreadyDone reports whether an earlier run has delivered the rows. The inputs are then not even opened.
	AlreadyDone() bool
	// Prepare checks that writing harms none of the source's files, and says what it needs of the source.
	Prepare(src source) (requirements, error)
	// Begin starts a pass.
	Begin(schema *arrow.Schema) error
	// Write may retain the batch, since no source changes one that it has given away.
	Write(batch arrow.RecordBatch) error
	// End is called after the last batch of a pass.
	End() error
	// Rewind discards what the pass has written.
	Rewind() error
	// Commit makes the rows visible.
	Commit() error
	// Abort discards whatever is not committed. It may be called at any point.
	Abort()
	// Report fills in what was written.
	Report(report *Report)
}

// requirements are what a destination needs of the source.
type requirements struct {
	// onePass is set if the destination cannot be rewound, so that the source must not return errRetry.
	onePass bool
	// existingSchema, unless nil, returns the schema of the rows that the new ones will join, or nil if there are none.
	// It may cost requests, so only a source that chooses its types calls it.
	existingSchema func() (*arrow.Schema, error)
}

// chooseParquetDestination returns the destination of ToParquet: a Delta table, a dataset or a file.
func chooseParquetDestination(j *job, output string, opts ParquetOptions) (destination, error) {
	shared, err := sharedWrite(j.inputs, opts)
	if err != nil {
		return nil, err
	}
	if err := j.expectEncryption(opts.Write.Encryption); err != nil {
		return nil, err
	}
	write := dataset.WriteOptions{
		Layout: opts.Layout, Mode: opts.Mode, Shared: shared, Write: opts.Write, Round: opts.Reshape.Round,
		Storage: j.Storage, TempDir: j.res.TempDir, Notice: j.res.Notices.Tell, ReplaceWhere: opts.ReplaceWhere,
		Decryption: opts.Decryption,
	}
	if err := write.Validate(); err != nil {
		return nil, usageError{err}
	}
	isTable, err := wantsTable(j, output, opts)
	if err != nil {
		return nil, err
	}
	isFolder, err := wantsFolder(output, isTable, opts)
	if err != nil {
		return nil, err
	}

	if err := j.chooseShredMode(opts.Shred, isTable); err != nil {
		return nil, err
	}
	j.castsOnWrite = isTable || opts.Mode == dataset.Append || !opts.ReplaceWhere.IsZero()
	if isFolder && opts.Mode == dataset.Overwrite && !opts.Filter.IsZero() && opts.ReplaceWhere.IsZero() {
		j.res.Notices.Tellf("%w only chooses among the input's rows, and this overwrite replaces everything in %s; "+
			"%w replaces only the rows that match", setting.Where, location.Redact(output), setting.ReplaceWhere)
	}
	reorders := len(opts.SortBy)+len(opts.ZOrder)+len(opts.PartitionBy)+len(opts.BucketBy) > 0
	res := j.reserve(resources.ParquetDestination(j.res.Memory, reorders))
	res.Threads = cmp.Or(opts.Write.Threads, res.Threads)
	res.Memory = cmp.Or(opts.Write.Memory, res.Memory)
	res.Allocator = cmp.Or(opts.Write.Allocator, res.Allocator)
	write.Write.Threads = res.Threads
	write.Write.Memory = res.Memory
	write.Write.Allocator = res.Allocator
	j.parquetMemory = res.Memory

	switch {
	case isTable:
		table := delta.WriteOptions{WriteOptions: write, TxnOptions: opts.TxnOptions, Key: opts.Key}
		return newDeltaDestination(j, output, table)
	case isFolder:
		return &datasetDestination{job: j, folder: output, opts: write}, nil
	default:
		return newParquetDestination(j, output, write, res)
	}
}

// wantsTable reports whether the output is to be a Delta table, or is one already.
func wantsTable(j *job, output string, opts ParquetOptions) (bool, error) {
	if opts.Delta {
		return true, nil
	}
	// An object whose name says that it is a file is spared the request.
	isObject := location.IsURL(output) && strings.HasSuffix(output, ".parquet")
	if output != "" && output != "-" && !isObject {
		isTable, err := delta.IsTable(j.ctx, j.Storage, output)
		if isTable || err != nil {
			return isTable, err
		}
	}
	if opts.Mode == dataset.Upsert || len(opts.Key) > 0 || opts.ReplaceSchema {
		return false, usage("%w, %w and %w are for a Delta table; add %w",
			setting.ModeUpsert, setting.Key, setting.ReplaceSchema, setting.Delta)
	}
	if opts.TxnOptions != (delta.TxnOptions{}) {
		return false, usage("%w, %w and %w are for a Delta table; add %w",
			setting.AddColumns, setting.AppID, setting.AutoCompact, setting.Delta)
	}
	return false, nil
}

// wantsFolder reports whether the output is a folder of files.
func wantsFolder(output string, isTable bool, opts ParquetOptions) (bool, error) {
	needed := isTable || len(opts.PartitionBy)+len(opts.BucketBy) > 0 || opts.FileSize > 0 || opts.Shard.Count > 0 ||
		!opts.ReplaceWhere.IsZero()
	if output == "" || output == "-" {
		if needed || opts.Mode != dataset.Create {
			return false, usage("a dataset needs a folder; name it with %w", setting.Output)
		}
		return false, nil
	}
	if needed || os.IsPathSeparator(output[len(output)-1]) {
		return true, nil
	}
	if info, err := os.Stat(output); err == nil && info.IsDir() {
		return true, nil
	}
	if opts.Mode == dataset.Append {
		return false, usage("only a dataset can be appended to; end the name of its folder with /")
	}
	return false, nil
}

// locateWritten says where the row is that a destination has refused in the latest batch, if err is about one.
func (j *job) locateWritten(err error, batch arrow.RecordBatch) error {
	bad, isBadRow := errors.AsType[*fault.RowError](err)
	if !isBadRow || !j.castsOnWrite {
		return err
	}
	if from := origin.Of(batch); from.Place != nil {
		if line := from.Place(int(bad.Row)).Line; line > 0 {
			return &TextError{File: from.File, Line: line, Err: err}
		}
		return fmt.Errorf("%s: %w", from.File, from.Locate(err))
	}
	row := j.rows.Load() - batch.NumRows() + bad.Row + 1
	files := j.source.Files()
	isOneFile := len(files) == 1 && len(j.source.Describe().shareSizes) == 1
	keepsEveryRow := !j.steps.computes && j.want.filter.IsZero() && j.Text.Rejects == "" && j.Shard.Count <= 1
	if isOneFile && keepsEveryRow {
		return fmt.Errorf("%s: row %d: %w", location.Redact(files[0]), row, err)
	}
	return fmt.Errorf("row %d of those to be written: %w", row, err)
}
