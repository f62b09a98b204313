package dataset

import (
	"fmt"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore"
)

// Mode says what to do with a folder that already holds something.
type Mode int

// The modes. Each creates a folder that is missing.
const (
	Create    Mode = iota // fail with fs.ErrExist, even if that is only an unfinished write
	Append                // add files that fit its schema, partitions and buckets
	Overwrite             // replace it once the new files are complete, unless it holds more than a dataset
	Upsert                // replace the rows that have the new rows' keys, and add the rest; only for a Delta table
)

// A Layout says which rows go in which file, and in what order. Columns are named as in arrowbridge.ReadOptions.
type Layout struct {
	// PartitionBy gives each combination of these top-level columns a folder, and leaves them out of the files.
	PartitionBy []string
	// BucketBy divides each partition into Buckets by Spark's hash of these top-level columns.
	BucketBy []string
	Buckets  int
	// SortBy orders each partition and bucket, stably. ZOrder then clusters the rows by several columns at once.
	SortBy []arrowbridge.SortKey
	ZOrder []string
	// FileSize is about where a file ends and the next starts, 512 MiB by default.
	FileSize int64
	// PlainPartitions lets encrypted rows have partitions and buckets, although the paths of files then show their values.
	PlainPartitions bool
}

// WriteOptions configure a Writer. The zero value creates a local dataset with no partitions.
type WriteOptions struct {
	Layout
	Mode Mode
	// ReplaceWhere, unless zero, limits an Overwrite to the rows for which it is true, and refuses a new row for which
	// it is not. It may name only partition columns, unless the folder is a Delta table.
	ReplaceWhere filter.Expr
	// Round lets values drop digits to fit the types of the dataset or the table that they join: numbers go to the
	// nearest, and times towards the past. A notice counts them.
	Round bool
	// Shared is set if other machines write the rest of the rows.
	Shared SharedWrite
	// Write shapes each file. Its Threads, Memory and Allocator are for all of them together.
	// Files that join others are encrypted as those are, so Write.Encryption must then be nil or like theirs.
	Write arrowbridge.WriteOptions
	// Decryption gives the keys of the files that are there already. By default they are those of Write.Encryption.
	Decryption *pqcore.Decryption

	Storage storage.Store
	// TempDir takes the rows that do not fit in memory, when they are sorted or have many partitions.
	TempDir string
	// Notice is told what a user should know but is no error.
	Notice func(message string)
}

// Validate checks the options that do not depend on a schema, as NewWriter does.
func (o WriteOptions) Validate() error {
	if o.Mode < Create || o.Mode > Upsert {
		return fmt.Errorf("there is no mode %d", o.Mode)
	}
	if !o.ReplaceWhere.IsZero() && o.Mode != Overwrite {
		return fmt.Errorf("%w needs %w", setting.ReplaceWhere, setting.ModeOverwrite)
	}
	if err := o.Shared.validate(o.Mode); err != nil {
		return err
	}
	opts := o.sinkOptions()
	return opts.Validate()
}

// sinkOptions returns the options that shape the files. A publication adds where they go.
func (o *WriteOptions) sinkOptions() sink.Options {
	return sink.Options{
		PartitionBy: o.PartitionBy, BucketBy: o.BucketBy, Buckets: o.Buckets,
		SortBy: o.SortBy, ZOrder: o.ZOrder, FileSize: o.FileSize, Write: o.Write, PlainPartitions: o.PlainPartitions,
	}
}
