package delta

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

// A change takes some rows out of a table, in the same commit that may add others. A delete, an upsert and an overwrite
// of some rows differ only in how they mark the rows that go.
//
//	scope ─▶ candidates ─▶ mark ─▶ copy the other rows ─▶ write change data ─▶ join each proposal
//	a filter  by the log    by a filter   of each file that     if the table          or conflict
//	                        or by keys    has a mark            asks for it
//
// Invariants:
//
//   - The scope is true of every row that could be marked. So it both skips files and decides what conflicts.
//   - A file without a mark stays as it is, and one with nothing but marks is dropped without being copied.
//   - New rows are in files of their own, which are complete before the change starts.
type change struct {
	target                             // the table that was read, with any columns that the commit adds
	moving target                      // the same, with the hidden columns of row tracking
	ctx    context.Context             // of the commit
	layout dataset.WriteOptions        // of the files that it writes
	limits pqcore.Limits               // on the files that it reads
	res    resources.Resources         // which each step has in turn
	scope  *predicate.Bound            // nil until findCandidates
	tested []testedColumn              // by the scope
	inView map[string]bool             // the decoded paths of the files that may hold rows in scope
	old    []*markedFile               // those files; after dropUnmarked, only the ones to replace
	fresh  []*markedFile               // the files of new rows, in which a mark is a row that replaces another
	undo   []func() error              // each deletes files that the change has written
	copies []*txlog.Add                // the rows that stay of the old files
	drafts []*txlog.Add                // the files of new rows that had to be written again, with inherited row ids
	heirs  []*txlog.Add                // what they became
	feed   []*txlog.ChangeFile         // the change data
	counts struct{ rows, bytes int64 } // of the copies
}

// newChange starts a change of the table s, which the files of new rows will join.
func newChange(
	ctx context.Context, s *txlog.Snapshot, fresh []*txlog.Add, opts dataset.WriteOptions, res resources.Resources,
) (*change, error) {
	to, err := newTarget(s)
	if err != nil {
		return nil, err
	}
	moving, err := newMovingTarget(s)
	if err != nil {
		return nil, err
	}
	// Rows that stay keep their order, which lets their row groups be copied.
	layout := dataset.WriteOptions{
		Layout: dataset.Layout{FileSize: opts.FileSize, PlainPartitions: true}, Write: opts.Write,
		Decryption: opts.Decryption,
	}
	c := &change{target: to, moving: moving, ctx: ctx, layout: layout, res: res}
	for _, add := range fresh {
		rows, isKnown := loggedRows(add)
		if !isKnown {
			return nil, errors.New("a part is damaged")
		}
		c.fresh = append(c.fresh, &markedFile{add: add, rows: rows})
	}
	return c, nil
}

func (c *change) table() *Table { return &Table{c.Snapshot} }

// findCandidates sets the scope, and lists the files that the log does not rule out.
func (c *change) findCandidates(scope filter.Expr) (err error) {
	c.scope, c.tested, err = c.table().bind(scope)
	if err != nil {
		return err
	}
	adds, err := c.table().plan(scope, c.res.Threads)
	c.inView = make(map[string]bool, len(adds))
	for _, add := range adds {
		c.old = append(c.old, &markedFile{add: add})
		c.inView[txlog.DecodePath(add.Path)] = true
	}
	return err
}

func (c *change) dropUnmarked() {
	c.old = slices.DeleteFunc(c.old, func(f *markedFile) bool { return f.marked == 0 })
}

// readOptions are those of every scan of a change.
func (c *change) readOptions(memory int64) arrowbridge.ReadOptions {
	opts := scan.ReadOptions(c.res.WithMemory(memory), c.limits, c.layout.Decryption)
	opts.Strings = arrowbridge.StringsPlain
	return opts
}

// writeFiles writes all that the commit needs beside the new rows. Unless they are committed, call abort.
func (c *change) writeFiles() error {
	if err := c.copyUnmarked(); err != nil {
		return explainMissing(err)
	}
	if c.needsFeed() {
		return explainMissing(c.writeFeed())
	}
	return nil
}

// copyUnmarked writes the rows that stay of each old file.
func (c *change) copyUnmarked() error {
	files := map[*txlog.Add]*markedFile{}
	var adds []*txlog.Add
	for _, f := range c.old {
		if f.marked < f.rows {
			files[f.add] = f
			adds = append(adds, f.add)
		}
	}
	if len(adds) == 0 {
		return nil
	}
	var err error
	c.copies, c.counts.rows, c.counts.bytes, err = c.copyFiles(adds, func(add *txlog.Add, whole scan.File) []scan.File {
		return files[add].choose(whole, false)
	})
	if err != nil {
		return err
	}
	if rows, marked := countRows(c.old); c.counts.rows != rows-marked {
		return fault.Corrupt("the files to rewrite in %s gave %d rows, and not %d", c.Log, c.counts.rows, rows-marked)
	}
	return nil
}

// copyFiles writes what choose reads of each file to new ones. Under row tracking, the rows keep their lineage.
func (c *change) copyFiles(
	adds []*txlog.Add, choose func(add *txlog.Add, whole scan.File) []scan.File,
) (copies []*txlog.Add, rows, bytes int64, _ error) {
	groups, adds, err := (&Table{c.moving.Snapshot}).group(adds, func([]*txlog.Add) bool { return true })
	if err != nil {
		return nil, 0, 0, err
	}
	for i := range groups { // whose files are in the order of adds
		var chosen []scan.File
		for _, whole := range groups[i].Files {
			chosen = append(chosen, choose(adds[0], whole)...)
			adds = adds[1:]
		}
		groups[i].Files = chosen
	}
	run, err := c.moving.newRun(c.ctx, groups, c.layout, c.limits, c.res)
	if err != nil {
		return nil, 0, 0, err
	}
	c.undo = append(c.undo, run.Job.Abort)
	if err := run.Do(c.ctx, groups); err != nil {
		return nil, 0, 0, err
	}
	written, err := run.Job.Close()
	if err != nil {
		return nil, 0, 0, err
	}
	return c.moving.adds(written, true)
}

// abort deletes what the change has written. A file that stays is in no version, and a vacuum removes it.
func (c *change) abort() {
	for _, undo := range c.undo {
		_ = undo()
	}
}

// join adds the change to the actions that are proposed to follow s, or says why it no longer can.
func (c *change) join(s *txlog.Snapshot, winners []*txlog.Actions, actions *txlog.Actions, now int64) error {
	next, err := s.With(&txlog.Actions{Metadata: actions.Metadata, Protocol: actions.Protocol})
	if err != nil {
		return err
	}
	if !holds(next, c.Schema, c.Mapping, c.table().PartitionBy()) {
		return errors.New("the schema has changed")
	}
	if next.RecordsChanges() && !c.RecordsChanges() {
		return errors.New("the change data feed has been turned on")
	}
	if recordedEncryption(next) != recordedEncryption(c.Snapshot) {
		return errors.New("the table's encryption has changed")
	}
	if err := checkSameLineage(c.Snapshot, next); err != nil {
		return err
	}
	for _, winner := range winners {
		if err := c.checkWinner(winner); err != nil {
			return err
		}
	}
	for _, f := range c.old {
		if !s.Has(f.add) {
			return fmt.Errorf("%q has been removed or changed", txlog.DecodePath(f.add.Path))
		}
		actions.Removes = append(actions.Removes, f.add.Remove(now, true))
	}
	actions.Adds = slices.Concat(actions.Adds, c.copies)
	actions.Changes = c.feed
	actions.KeepsLineage = true
	return nil
}

// checkWinner fails if another writer's commit may have added or removed a row in scope. It must see each in turn, so
// that it can follow such rows into the files that an Optimize has moved them to.
func (c *change) checkWinner(winner *txlog.Actions) error {
	if winner.IsUnknown() {
		return errors.New("the rows to change may have changed")
	}
	for _, remove := range winner.Removes {
		if path := txlog.DecodePath(remove.Path); remove.DataChange && c.inView[path] {
			return fmt.Errorf("rows that may match have been removed, in %q", path)
		}
	}
	for _, add := range winner.Adds {
		if !mayMatch(c.scope, c.tested, add) {
			continue
		}
		path := txlog.DecodePath(add.Path)
		if add.DataChange {
			return fmt.Errorf("rows that may match have been added, in %q", path)
		}
		c.inView[path] = true
	}
	return nil
}

// count adds what the change does to a result. An updated row stands for one old row; others of its key are deleted.
func (c *change) count(result *Result) {
	old, removed := countRows(c.old)
	fresh, updated := countRows(c.fresh)
	result.RowsInserted = fresh - updated
	result.RowsUpdated = updated
	result.RowsDeleted = removed - updated
	result.RowsCopied = old - removed
	result.Rows += c.counts.rows
	result.Bytes += c.counts.bytes
}

// totals returns the counts of the proposed actions, from which each operation takes its metrics.
func (c *change) totals(actions *txlog.Actions) Result {
	result := Result{FilesAdded: len(actions.Adds), FilesRemoved: len(actions.Removes)}
	c.count(&result)
	result.Rows = result.RowsInserted + result.RowsUpdated + result.RowsCopied
	result.Bytes = 0
	for _, add := range actions.Adds {
		result.Bytes += add.Size
	}
	for _, remove := range actions.Removes {
		result.BytesRemoved += remove.Size
	}
	return result
}

// deletionMetrics are those that Spark records for a delete.
func (c *change) deletionMetrics(total Result) map[string]int64 {
	return map[string]int64{
		"numDeletedRows": total.RowsDeleted, "numCopiedRows": total.RowsCopied,
		"numAddedFiles": int64(total.FilesAdded), "numRemovedFiles": int64(total.FilesRemoved),
		"numAddedBytes": total.Bytes, "numRemovedBytes": total.BytesRemoved, "numAddedChangeFiles": int64(len(c.feed)),
	}
}
