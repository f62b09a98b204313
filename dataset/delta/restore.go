package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/table/scan"
)

// RestoreOptions configure Restore.
type RestoreOptions struct {
	// Notice is told what a user should know but is no error.
	Notice func(message string)
}

// Restore gives the table the rows, the schema and the properties of an earlier version, in one new commit that writes
// no data. It fails if a file of that version is gone. The history stays, and so does what each AppID has recorded.
//
// If another writer has changed the rows or the metadata since t, the error matches ErrConflict.
func (t *Table) Restore(ctx context.Context, version int64, opts RestoreOptions) (Result, error) {
	if err := t.state.CheckRemoveRows(); err != nil {
		return Result{}, err
	}
	if version < 0 || version > t.Version() {
		return Result{}, fmt.Errorf("%s has no version %d; its latest is %d", t.state.Log, version, t.Version())
	}
	past, err := t.state.Log.Load(ctx, version)
	if err != nil {
		return Result{}, err
	}
	r := pendingRestore{ctx: ctx, past: past}
	notices := notice.NewBoard(ctx, opts.Notice)
	_, result, err := commit(ctx, t.state, notices, r.propose)
	if result.Committed && recordedEncryption(past) != recordedEncryption(t.state) {
		restored, _ := decodeEncryption(recordedEncryption(past)) // The next write reports any damage.
		notices.Tellf("the table is %s again, as it was in version %d", protect.Describe(restored), version)
	}
	if result.Committed {
		result.Rows = r.rows
		result.Bytes = r.bytes
	}
	return result, err
}

// A pendingRestore is a commit that brings back the files of an earlier version.
type pendingRestore struct {
	ctx         context.Context
	past        *txlog.Snapshot
	rows, bytes int64 // of the files that the last proposal brought back
}

// propose is the txlog.Proposal of a restore. It starts afresh from each version, so an Optimize is no conflict.
func (r *pendingRestore) propose(s *txlog.Snapshot, winners []*txlog.Actions) (*txlog.Actions, error) {
	changesTable := func(a *txlog.Actions) bool { return a.ChangesRows() || a.Metadata != nil || a.Protocol != nil }
	if slices.ContainsFunc(winners, changesTable) {
		return nil, conflict(s, "the table to restore has changed")
	}
	actions := &txlog.Actions{
		Metadata: restoredMetadata(s, r.past), Protocol: txlog.ProtocolFor(s.Protocol, r.past.Schema),
	}
	actions.Domains = s.RestoreClustering(r.past)
	actions.KeepsLineage = true // a file comes back with the row ids that it had
	now := time.Now().UnixMilli()
	var removedBytes, totalBytes int64
	for _, add := range s.Files() {
		if !r.past.Has(add) {
			actions.Removes = append(actions.Removes, add.Remove(now, true))
			removedBytes += add.Size
		}
	}
	r.rows = 0
	r.bytes = 0
	files := r.past.Files()
	for _, add := range files {
		totalBytes += add.Size
		if s.Has(add) {
			continue
		}
		again := *add
		again.DataChange = true
		actions.Adds = append(actions.Adds, &again)
		rows, _ := loggedRows(add)
		r.rows += max(rows, 0)
		r.bytes += add.Size
	}
	if actions.Metadata == nil && actions.Domains == nil && !actions.ChangesRows() {
		return nil, nil
	}
	if err := r.checkRestorable(s, actions); err != nil {
		return nil, err
	}
	actions.Info = &txlog.CommitInfo{
		Operation:           "RESTORE",
		OperationParameters: map[string]any{"version": strconv.FormatInt(r.past.Version, 10)},
		OperationMetrics: metrics(map[string]int64{
			"numRestoredFiles": int64(len(actions.Adds)), "restoredFilesSize": r.bytes,
			"numRemovedFiles": int64(len(actions.Removes)), "removedFilesSize": removedBytes,
			"numOfFilesAfterRestore": int64(len(files)), "tableSizeAfterRestore": totalBytes,
		}),
	}
	return actions, nil
}

// checkRestorable fails if the actions would give a table that cannot be read.
func (r *pendingRestore) checkRestorable(s *txlog.Snapshot, actions *txlog.Actions) error {
	// The protocol is never taken back, and files must not return with a feature that it has dropped.
	for _, feature := range r.past.Protocol.ReaderFeatures {
		if !slices.Contains(s.Protocol.ReaderFeatures, feature) {
			return fmt.Errorf("version %d of %s has the feature %s, which the table has dropped since",
				r.past.Version, s.Log, feature)
		}
	}
	return parallel.Each(scan.Requests, len(actions.Adds), func(i int) error {
		add := actions.Adds[i]
		if err := r.checkPresent(add.Path); err != nil {
			return err
		}
		vector, err := txlog.VectorURI(add.DeletionVector)
		if err != nil || vector == "" {
			return err
		}
		return r.checkPresent(vector)
	})
}

func (r *pendingRestore) checkPresent(uri string) error {
	log := r.past.Log
	name, err := log.Resolve(uri)
	if err != nil {
		return err
	}
	_, err = log.Store.Stat(r.ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("version %d needs %s, which a vacuum may have deleted; nothing was committed",
			r.past.Version, location.Redact(name))
	}
	return err
}

// lastingProperties start the names of the properties that describe the log and not the rows, which a restore keeps.
var lastingProperties = []string{
	"delta.columnMapping.maxColumnId", "delta.enableInCommitTimestamps", "delta.inCommitTimestampEnablement",
	"delta.enableRowTracking", "delta.rowTracking", "delta.requireCheckpointProtectionBeforeVersion",
}

// restoredMetadata returns the metadata with which s becomes past again, or nil if it has that already.
func restoredMetadata(s, past *txlog.Snapshot) *txlog.Metadata {
	lasts := func(e txlog.Entry) bool {
		startsKey := func(prefix string) bool { return strings.HasPrefix(e.Key, prefix) }
		return slices.ContainsFunc(lastingProperties, startsKey)
	}
	restored := *past.Metadata
	restored.ID = s.Metadata.ID
	restored.SchemaString = restoredSchema(s, past)
	restored.Configuration = slices.DeleteFunc(slices.Clone(past.Metadata.Configuration), lasts)
	for _, e := range s.Metadata.Configuration {
		if lasts(e) {
			restored.Configuration = append(restored.Configuration, e)
		}
	}
	isMissing := func(e txlog.Entry) bool { return !slices.Contains(s.Metadata.Configuration, e) }
	hasSameProperties := len(restored.Configuration) == len(s.Metadata.Configuration) &&
		!slices.ContainsFunc(restored.Configuration, isMissing)
	rest := restored
	rest.Configuration = s.Metadata.Configuration
	if hasSameProperties && reflect.DeepEqual(&rest, s.Metadata) {
		return nil
	}
	return &restored
}

// restoredSchema returns the schemaString of past, except that each identity column keeps the high-water mark that it
// has in s. Otherwise the numbers of the rows that a restore takes out would be given to others.
func restoredSchema(s, past *txlog.Snapshot) string {
	const start, step, mark = "delta.identity.start", "delta.identity.step", "delta.identity.highWaterMark"
	restored := schema.Type{Name: schema.Struct, Fields: slices.Clone(past.Schema.Fields)}
	text := past.Metadata.SchemaString
	for _, now := range s.Schema.Fields {
		if now.Metadata[mark] == nil {
			continue
		}
		for i, old := range past.Schema.Fields {
			agree := func(key string) bool { return reflect.DeepEqual(now.Metadata[key], old.Metadata[key]) }
			isSameColumn := s.Mapping.Name(now) == past.Mapping.Name(old)
			if isSameColumn && old.Metadata[step] != nil && agree(start) && agree(step) && !agree(mark) {
				restored.Fields[i].Metadata = maps.Clone(old.Metadata)
				restored.Fields[i].Metadata[mark] = now.Metadata[mark]
				text = restored.JSON()
			}
		}
	}
	return text
}
