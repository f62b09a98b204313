package delta

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/hive"
)

// ErrConflict matches a commit that was not made because another writer changed what it relied on. Running the job
// again starts from that change.
var ErrConflict = errors.New("conflict with another writer")

// ErrUncertain matches a commit whose outcome the store did not tell. Its files are kept. Running the job again may
// add its rows twice, unless it has an AppID.
var ErrUncertain = txlog.ErrUncertain

// TxnOptions are what only a Delta table offers a write.
type TxnOptions struct {
	// AddColumns lets columns and struct fields that the table lacks be added to it, as nullable.
	AddColumns bool `json:"add_columns"`
	// ReplaceSchema lets an Overwrite give the table the columns and types of the new rows, and other partition columns.
	// A nil PartitionBy keeps those, and an empty one ends the partitioning.
	ReplaceSchema bool `json:"replace_schema,omitempty"`
	// AppID, unless empty, records AppVersion in the table. A write with a version at or below the recorded one does
	// nothing, so a job can be run again safely.
	AppID      string `json:"app_id"`
	AppVersion int64  `json:"app_version"`
	// AutoCompact merges the small files of each partition that was written to, once it has 20, in a second commit.
	AutoCompact bool `json:"auto_compact"`
}

// WriteOptions configure a Transaction. The zero value creates a local table with no partitions.
type WriteOptions struct {
	// Append and Overwrite keep the table's schema and partition columns, so PartitionBy may be empty for them.
	// Delta has no buckets. Shared has no effect, since Parts do its job.
	dataset.WriteOptions
	TxnOptions
	// Key names the top-level columns by which an Upsert finds the rows to replace. No new row may have a null in
	// them, or the same values as another.
	Key []string
}

// Validate checks the options that do not depend on a table or a schema, as Begin does.
func (o WriteOptions) Validate() error {
	switch {
	case len(o.BucketBy) > 0 || o.Buckets != 0:
		return fmt.Errorf("a Delta table has no buckets; %w or %w also lets readers skip files",
			setting.ZOrder, setting.SortBy)
	case o.AppID == "" && o.AppVersion != 0:
		return fmt.Errorf("%w needs %w", setting.AppVersion, setting.AppID)
	}
	if err := o.validateReplacing(); err != nil {
		return err
	}
	return o.WriteOptions.Validate()
}

// A Transaction adds rows to a table, or replaces them, in one commit. It is not safe for concurrent use.
//
// Its Writers make data files, which no reader sees until Commit is given their Parts. Those may come from other
// processes, each with a Transaction of its own that it neither commits nor aborts.
type Transaction struct {
	opts    WriteOptions
	base    *txlog.Snapshot // the table as Begin found it
	writers []*Writer
	ended   bool

	hasEncryption      bool // chooseEncryption has settled that of opts
	inheritsEncryption bool // the options gave none
}

// Begin reads the log of the table in a folder, which need not exist yet, and checks that it may be written to.
func Begin(ctx context.Context, folder string, opts WriteOptions) (*Transaction, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	base, err := loadForWriting(ctx, logOf(opts.Storage, folder))
	if err != nil {
		return nil, err
	}
	tx := &Transaction{opts: opts, base: base}
	if tx.AlreadyApplied() {
		return tx, nil
	}
	if err := tx.check(base); err != nil {
		return nil, err
	}
	return tx, nil
}

// loadForWriting returns the latest version of a table. If there is none, it checks that one may be started there.
func loadForWriting(ctx context.Context, log *txlog.Log) (*txlog.Snapshot, error) {
	latest, err := log.Load(ctx, txlog.Latest)
	if err != nil || latest.Exists() {
		return latest, err
	}
	if err := checkUngoverned(ctx, log); err != nil {
		return nil, err
	}
	return checkVacant(ctx, latest)
}

// jobPrefix starts the names of our data files. Those of a first commit are in the folder before there is a log.
const jobPrefix = hive.DeltaJob

// checkVacant refuses a folder with files that a table would hide, and that its first vacuum would delete. It returns
// empty, or the table that another writer has made in the meantime.
func checkVacant(ctx context.Context, empty *txlog.Snapshot) (*txlog.Snapshot, error) {
	other, err := plainWriteMarker(ctx, empty.Log)
	if err != nil {
		return nil, err
	}
	err = walk(ctx, empty.Log, func(name string, _ storage.Info) {
		if job, _ := hive.ParseFileName(path.Base(name)); other == "" && !strings.HasPrefix(job, jobPrefix) {
			other = name
		}
	})
	if err != nil || other == "" {
		return empty, err
	}
	if s, err := empty.Log.Load(ctx, txlog.Latest); err != nil || s.Exists() { // another engine has just made the table
		return s, err
	}
	return nil, fault.Exists("%s is no Delta table and holds %q; name a new or empty folder", empty.Log, other)
}

// check applies the mode and the table's rules.
func (tx *Transaction) check(s *txlog.Snapshot) error {
	switch {
	case !s.Exists():
		return nil
	case tx.opts.Mode == dataset.Create:
		return fault.Exists("%s is already a Delta table; use %w or %w", s.Log, setting.ModeAppend, setting.ModeOverwrite)
	}
	if tx.opts.replacesSome() {
		if err := s.CheckRemoveRows(); err != nil {
			return err
		}
	}
	return s.CheckAddRows(tx.opts.Mode == dataset.Overwrite)
}

// Table returns the table as Begin found it, or nil if there was none.
func (tx *Transaction) Table() *Table {
	if !tx.base.Exists() {
		return nil
	}
	return &Table{tx.base}
}

// AlreadyApplied reports whether the table has AppVersion of AppID, or a later one. Commit then does nothing.
func (tx *Transaction) AlreadyApplied() bool {
	txn := tx.base.Txn(tx.opts.AppID)
	return tx.opts.AppID != "" && txn != nil && txn.Version >= tx.opts.AppVersion
}

var errEnded = errors.New("the transaction has ended")

// NewWriter returns a Writer of batches with the given schema.
//
// A new table gets its columns, all nullable, in the narrowest Delta types that hold them. An existing one has its
// columns matched by name, ignoring case; one that the batches lack is null. A value that would change is an error.
func (tx *Transaction) NewWriter(ctx context.Context, schema *arrow.Schema) (*Writer, error) {
	if tx.ended {
		return nil, errEnded
	}
	if schema == nil {
		return nil, errors.New("the schema is nil")
	}
	if err := tx.chooseEncryption(ctx); err != nil {
		return nil, err
	}
	w, err := newWriter(ctx, tx, schema)
	if err != nil {
		return nil, tx.adviseEncryption(err)
	}
	tx.writers = append(tx.writers, w)
	return w, nil
}

// Abort deletes the files of the transaction's own Writers, unless they were committed or may have been.
// So it can be deferred.
func (tx *Transaction) Abort() {
	for _, w := range tx.writers {
		w.Abort()
	}
	tx.writers = nil
	tx.ended = true
}
