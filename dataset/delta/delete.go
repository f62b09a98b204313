package delta

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// DeleteOptions configure Delete.
type DeleteOptions struct {
	// DryRun counts the rows and the files that hold them, and writes nothing.
	DryRun bool
	// Write shapes each file. Its Threads, Memory and Allocator are for the whole job.
	Write   arrowbridge.WriteOptions
	Limits  pqcore.Limits
	TempDir string
	// Decryption gives the keys of an encrypted table. New files are encrypted as the table is.
	Decryption *pqcore.Decryption
	// Notice is told what a user should know but is no error.
	Notice func(message string)
}

// Delete removes the rows for which a condition is true, in one commit, or commits nothing if there are none. It
// rewrites only the files that hold such a row. The old files, and so the rows, stay in the folder until a Vacuum.
//
// If another writer has added or removed rows that may match, the error matches ErrConflict.
func (t *Table) Delete(ctx context.Context, where filter.Expr, opts DeleteOptions) (result Result, err error) {
	if where.IsZero() {
		return Result{}, errors.New("a delete needs a condition; TRUE is that of every row")
	}
	if err := opts.Write.Validate(); err != nil {
		return Result{}, err
	}
	if err := t.state.CheckRemoveRows(); err != nil {
		return Result{}, err
	}
	opts.Decryption = protect.Decryption(opts.Decryption, opts.Write.Encryption)
	if opts.Write.Encryption, err = adoptEncryption(ctx, t.state, opts.Write.Encryption, opts.Decryption); err != nil {
		return Result{}, err
	}
	res := sink.NewResources(ctx, opts.Write, opts.TempDir, opts.Notice)
	c, err := newChange(ctx, t.state, nil, dataset.WriteOptions{Write: opts.Write, Decryption: opts.Decryption}, res)
	if err != nil {
		return Result{}, err
	}
	c.limits = opts.Limits
	if err := c.markWhere(where); err != nil {
		return Result{}, err
	}
	if opts.DryRun || len(c.old) == 0 {
		result = Result{Version: t.Version(), FilesRemoved: len(c.old)}
		for _, f := range c.old {
			result.BytesRemoved += f.add.Size
		}
		c.count(&result)
		return result, nil
	}
	defer func() {
		if !result.Committed && !errors.Is(err, ErrUncertain) {
			c.abort()
		}
	}()
	if err := c.writeFiles(); err != nil {
		return Result{}, err
	}
	_, result, err = commit(ctx, t.state, res.Notices, c.deletion(where))
	if result.Committed {
		c.count(&result)
	}
	return result, err
}

// deletion returns the proposal of a change that adds no rows.
func (c *change) deletion(where filter.Expr) txlog.Proposal {
	return func(s *txlog.Snapshot, winners []*txlog.Actions) (*txlog.Actions, error) {
		actions := new(txlog.Actions)
		if err := s.CheckRemoveRows(); err != nil {
			return nil, conflict(s, "%w", err)
		}
		if err := c.join(s, winners, actions, time.Now().UnixMilli()); err != nil {
			return nil, conflict(s, "%w", err)
		}
		actions.Info = &txlog.CommitInfo{
			Operation:           "DELETE",
			OperationParameters: map[string]any{"predicate": loggedCondition(where, c.layout.Write.Encryption)},
			OperationMetrics:    metrics(c.deletionMetrics(c.totals(actions))),
		}
		return actions, nil
	}
}

// markWhere marks the old rows for which a condition is true.
func (c *change) markWhere(where filter.Expr) error {
	if err := c.findCandidates(where); err != nil {
		return err
	}
	var unsettled []*markedFile
	for _, f := range c.old {
		isSettled, err := c.markByPartition(f)
		if err != nil {
			return fmt.Errorf("%s: %w", txlog.DecodePath(f.add.Path), err)
		}
		if !isSettled {
			unsettled = append(unsettled, f)
		}
	}
	columns := c.topLevel(c.tested)
	var fields []arrow.Field
	for _, name := range columns {
		fields = append(fields, c.table().Schema().Field(c.Schema.Find(name)))
	}
	condition, err := predicate.Bind(where, arrow.NewSchema(fields, nil))
	if err != nil {
		return err
	}
	err = c.scanEach(unsettled, columns, func(file int) batchVisitor {
		return func(batch arrow.RecordBatch, first int64) error {
			mask, err := condition.EvaluateBatch(predicate.Context{Allocator: c.res.Allocator}, batch)
			if err != nil {
				return err
			}
			for row := range batch.NumRows() {
				if bitutil.BitIsSet(mask, int(row)) {
					unsettled[file].mark(first + row)
				}
			}
			return nil
		}
	})
	c.dropUnmarked()
	return err
}

// markByPartition marks all of a file's rows or none without opening it, and reports whether the log was enough.
func (c *change) markByPartition(f *markedFile) (isSettled bool, _ error) {
	rows, isKnown := loggedRows(f.add)
	if !isKnown || slices.ContainsFunc(c.tested, func(column testedColumn) bool { return !column.isPartition }) {
		return false, nil
	}
	values := make([]arrow.ArrayData, len(c.tested))
	for i, column := range c.tested {
		value, err := hive.Parse(partitionValue(f.add, column.physical[0]), column.Type)
		if err != nil {
			return false, err
		}
		values[i] = value
	}
	mask, err := c.scope.Evaluate(1, values)
	if err != nil {
		return false, err
	}
	f.rows = rows
	if mask[0] != 0 {
		f.marked = rows
	}
	return true, nil
}
