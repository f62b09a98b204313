package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"time"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/table/scan"
)

// A pendingCommit is the parts that a transaction is about to commit.
type pendingCommit struct {
	*Transaction
	// writtenFor has each distinct state of the table that parts were written for, without their adds. There are
	// several if the table changed while they were written.
	writtenFor       []partDetails
	adds             []*txlog.Add
	rows, bytes      int64
	change           *change // nil unless the parts replace some of the rows
	isOvertaken      bool    // rows changed between the start of a part of an overwrite and Begin
	alreadyCommitted bool    // the last proposal found its files in the table
}

// mayBeFirst reports whether any part was written while there was no table.
func (c *pendingCommit) mayBeFirst() bool {
	return slices.ContainsFunc(c.writtenFor, func(d partDetails) bool { return d.TableID == "" })
}

func (c *pendingCommit) addParts(parts []Part) error {
	seen := map[string]bool{}
	for _, part := range parts {
		var d partDetails
		if err := json.Unmarshal(part.Details, &d); err != nil {
			return fmt.Errorf("a part is not one that a Writer made: %w", err)
		}
		for _, add := range d.Adds {
			if add == nil || add.Path == "" || seen[add.Path] {
				return errors.New("a part is damaged, or is given twice")
			}
			seen[add.Path] = true
		}
		c.adds = append(c.adds, d.Adds...)
		c.rows += part.Rows
		c.bytes += part.Bytes
		d.Adds = nil
		if !slices.ContainsFunc(c.writtenFor, func(k partDetails) bool { return reflect.DeepEqual(k, d) }) {
			c.writtenFor = append(c.writtenFor, d)
		}
	}
	if len(parts) == 0 && !c.base.Exists() {
		return errors.New("a new table needs a part, which gives its schema")
	}
	return nil
}

// checkFiles keeps a table from naming files that were deleted or replaced while their parts waited.
func (c *pendingCommit) checkFiles(ctx context.Context) error {
	log := c.base.Log
	return parallel.Each(scan.Requests, len(c.adds), func(i int) error {
		add := c.adds[i]
		name, err := log.Resolve(add.Path)
		if err != nil || c.base.Knows(add) {
			return err
		}
		info, err := log.Store.Stat(ctx, name)
		wasReplaced := err == nil && info.Size != add.Size
		if wasReplaced || errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is missing, or is not what was written; nothing was committed", location.Redact(name))
		}
		return err
	})
}

// checkOvertaken looks at the commits that came while the parts of an overwrite were written by other processes. Their
// rows may have been read from the table itself, so those commits count as if they had won a race.
func (c *pendingCommit) checkOvertaken(ctx context.Context) (err error) {
	earliest := c.base.Version
	for _, details := range c.writtenFor {
		if details.Overwrites != nil {
			earliest = min(earliest, *details.Overwrites)
		}
	}
	c.isOvertaken, err = c.base.ChangedRowsSince(ctx, earliest)
	return err
}

// propose is the txlog.Proposal of a write. What does not fit the table is a conflict only if another writer has
// committed since Begin.
func (c *pendingCommit) propose(s *txlog.Snapshot, winners []*txlog.Actions) (*txlog.Actions, error) {
	if repeated, err := c.isRepeated(s); repeated || err != nil {
		return nil, err
	}
	overwrite := c.opts.replacesAll()
	now := time.Now().UnixMilli()
	actions, err := c.fit(s)
	if err == nil && overwrite && (c.isOvertaken || slices.ContainsFunc(winners, (*txlog.Actions).ChangesRows)) {
		return nil, conflict(s, "the rows to overwrite may have changed")
	}
	if err == nil && c.change != nil {
		err = c.change.join(s, winners, actions, now)
	}
	if err != nil && winners != nil {
		return nil, conflict(s, "%w", err)
	}
	if err != nil {
		return nil, err
	}
	actions.Adds = slices.Concat(actions.Adds, c.adds)
	actions.KeepsLineage = true // its rows are new, or a change has seen to it
	if overwrite {
		for _, add := range s.Files() {
			actions.Removes = append(actions.Removes, add.Remove(now, true))
		}
	}
	if c.opts.AppID != "" {
		actions.Txns = []*txlog.Txn{{AppID: c.opts.AppID, Version: c.opts.AppVersion, LastUpdated: &now}}
	}
	changesNothing := actions.Txns == nil && actions.Metadata == nil && !actions.ChangesRows()
	if changesNothing {
		return nil, nil
	}
	partitionBy := c.partitionBy(s)
	actions.Info = &txlog.CommitInfo{
		Operation: "WRITE", IsBlindAppend: !overwrite && c.change == nil,
		OperationParameters: map[string]any{"mode": modeNames[c.opts.Mode], "partitionBy": jsonList(partitionBy)},
		OperationMetrics: metrics(map[string]int64{
			"numFiles": int64(len(c.adds)), "numOutputRows": c.rows, "numOutputBytes": c.bytes,
		}),
	}
	if c.change != nil {
		return actions, c.describeChange(actions)
	}
	return actions, nil
}

// modeNames are Spark's, for the table's history.
var modeNames = map[dataset.Mode]string{
	dataset.Create: "ErrorIfExists", dataset.Append: "Append", dataset.Overwrite: "Overwrite",
}

func (c *pendingCommit) partitionBy(s *txlog.Snapshot) []string {
	if s.Exists() && (!c.opts.ReplaceSchema || len(c.writtenFor) == 0) {
		return s.Metadata.PartitionColumns
	}
	return c.writtenFor[0].PartitionBy
}

// isRepeated reports whether another run has made this very commit.
func (c *pendingCommit) isRepeated(s *txlog.Snapshot) (bool, error) {
	c.alreadyCommitted = slices.ContainsFunc(c.adds, s.Knows)
	if c.alreadyCommitted {
		if slices.ContainsFunc(c.adds, func(add *txlog.Add) bool { return !s.Knows(add) }) {
			return false, fmt.Errorf("some of the parts are in %s already, and others are not", s.Log)
		}
		return true, nil
	}
	txn := s.Txn(c.opts.AppID)
	if c.opts.AppID == "" || txn == nil || txn.Version < c.opts.AppVersion {
		return false, nil
	}
	if txn.Version > c.opts.AppVersion { // which overtook this write, and does not stand for it
		return false, conflict(s, "%q has gone on to its version %d", txn.AppID, txn.Version)
	}
	return true, nil
}

// fit returns the actions that make the table hold the files, as they were written.
func (c *pendingCommit) fit(s *txlog.Snapshot) (*txlog.Actions, error) {
	if err := c.check(s); err != nil {
		return nil, err
	}
	actions := new(txlog.Actions)
	for i, details := range c.writtenFor {
		if details.TableID != "" && (!s.Exists() || details.TableID != s.Metadata.ID) {
			return nil, errors.New("the files were written for another table")
		}
		written, err := schema.Parse(details.Schema)
		if err != nil {
			return nil, err
		}
		opts := c.opts.TxnOptions
		opts.ReplaceSchema = opts.ReplaceSchema && i == 0 // the other parts must fit the first
		partitionBy := append([]string{}, colpath.FormatEach(details.PartitionBy)...)
		sh, err := shapeFor(s, written.ArrowWithJSON(), partitionBy, opts)
		if err != nil {
			return nil, err
		}
		mayChangeEncryption := i == 0 && (!s.Exists() || c.opts.replacesAll())
		if sh.metadata != nil {
			actions.Metadata = sh.metadata
			actions.Protocol = cmp.Or(txlog.ProtocolFor(s.Protocol, sh.schema), actions.Protocol)
			s, err = s.With(actions)
			if err != nil {
				return nil, err
			}
		}
		encrypted, err := fitEncryption(s, details, mayChangeEncryption)
		if err != nil {
			return nil, err
		}
		if encrypted != nil {
			actions.Metadata = encrypted
			if s, err = s.With(actions); err != nil {
				return nil, err
			}
		}
		if !holds(s, written, details.Mapping, details.PartitionBy) {
			return nil, errors.New("the table's schema or partition columns are not those that the files were written for")
		}
	}
	return actions, nil
}

// holds reports whether files that were written for one shape of a table are valid in s.
func holds(s *txlog.Snapshot, written schema.Type, mapping schema.Mapping, partitionBy []string) bool {
	return s.Mapping == mapping && slices.Equal((&Table{s}).PartitionBy(), partitionBy) && mapping.Holds(s.Schema, written)
}
