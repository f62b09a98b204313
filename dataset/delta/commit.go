package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/notice"
)

// A commit is optimistic. Data files are written first, under random names that no version has. Then the writer
// proposes the next version of the log, and proposes again for as long as other writers get there first.
//
//	Begin ─▶ Writers ─▶ Parts ─▶ check the files ─▶ propose ─▶ create N+1.json ─▶ checkpoint ─▶ auto-compact
//	 reads version N                                 ▲   │          │ taken         (if due)      (if asked)
//	                                                 │   ▼          ▼
//	                                                 │ conflict   read the winners' commits
//	                                                 └──────────────┘
//
// A pendingCommit proposes for a write, a change for Delete, a pendingRestore for Restore and a pendingRewrite for
// Optimize. txlog.Commit runs the loop.
//
// Invariants:
//
//   - Creating the log's next file, which only one writer can do, is the one action that changes the table.
//   - Each proposal is checked against the very version that it would follow.
//   - Files that are in the table, or may be (ErrUncertain), are never deleted by an Abort.
//   - Once the version exists the commit has succeeded. What fails after that is a notice and no error.

// A Result says what a commit did.
type Result struct {
	// Version is that of the commit. If there was nothing to commit, Committed is false and it is the table's latest.
	Version      int64 `json:"version"`
	Committed    bool  `json:"committed"`
	FilesAdded   int   `json:"files_added"`
	FilesRemoved int   `json:"files_removed"`
	Rows         int64 `json:"rows"`  // in the added files
	Bytes        int64 `json:"bytes"` // likewise
	BytesRemoved int64 `json:"bytes_removed"`
	// These count the rows of a Delete, an Upsert, or an Overwrite with ReplaceWhere. Copied rows are unchanged ones
	// that shared a file with a changed one.
	RowsInserted int64 `json:"rows_inserted,omitempty"`
	RowsUpdated  int64 `json:"rows_updated,omitempty"`
	RowsDeleted  int64 `json:"rows_deleted,omitempty"`
	RowsCopied   int64 `json:"rows_copied,omitempty"`
}

// Commit makes all the parts visible at once, and ends the transaction. Parts that are in the table already are not
// added again, and one whose files are no longer as they were written is an error.
//
// After another writer's commit it tries the next version, unless that commit conflicts. Appends conflict only with
// a change of the table that their files do not fit. An overwrite or an upsert also conflicts with any
// change of the rows that it could replace. An overwrite of all rows counts those from when its first part was begun.
func (tx *Transaction) Commit(ctx context.Context, parts ...Part) (Result, error) {
	if tx.ended {
		return Result{}, errEnded
	}
	tx.ended = true
	if tx.AlreadyApplied() {
		return Result{Version: tx.base.Version}, nil
	}
	if tx.opts.replacesSome() || tx.opts.AutoCompact { // which write files of their own
		if err := tx.chooseEncryption(ctx); err != nil {
			return Result{}, err
		}
	}
	res := sink.NewResources(ctx, tx.opts.Write, tx.opts.TempDir, tx.opts.Notice)
	pending := pendingCommit{Transaction: tx}
	if err := pending.addParts(parts); err != nil {
		return Result{}, err
	}
	if err := pending.checkFiles(ctx); err != nil {
		return Result{}, err
	}
	if err := pending.checkOvertaken(ctx); err != nil {
		return Result{}, err
	}
	if err := tx.checkStillVacant(ctx); err != nil {
		return Result{}, err
	}
	if err := pending.prepareChange(ctx, res); err != nil {
		pending.endChange(new(Result), err)
		return Result{}, err
	}
	s, result, err := commit(ctx, tx.base, res.Notices, pending.propose)
	pending.endChange(&result, err)
	isInTable := result.Committed || pending.alreadyCommitted
	if isInTable || errors.Is(err, ErrUncertain) {
		for _, w := range tx.writers {
			w.kept = true
		}
	}
	if isInTable && pending.mayBeFirst() {
		clearFirstWriteMarkers(ctx, tx.base.Log, res.Notices)
	}
	if !result.Committed {
		return result, err
	}
	result.Rows += pending.rows
	result.Bytes += pending.bytes
	if tx.opts.AutoCompact {
		err := autoCompact(ctx, s, pending.adds, tx.opts.WriteOptions, res)
		if err != nil && !errors.Is(err, ErrConflict) {
			res.Notices.Tellf("the rows are committed, but compacting failed: %w", err)
		}
	}
	return result, nil
}

// commit adds a version, and its checkpoint if one is due.
func commit(
	ctx context.Context, base *txlog.Snapshot, notices *notice.Board, propose txlog.Proposal,
) (*txlog.Snapshot, Result, error) {
	s, actions, err := txlog.Commit(ctx, base, propose)
	if err != nil {
		return nil, Result{}, err
	}
	if actions == nil {
		return s, Result{Version: s.Version}, nil
	}
	if s.CheckpointDue() {
		if err := s.Log.WriteCheckpoint(ctx, s); err != nil {
			notices.Tellf("version %d is committed, but has no checkpoint: %w", s.Version, err)
		}
	}
	result := Result{
		Version: s.Version, Committed: true, FilesAdded: len(actions.Adds), FilesRemoved: len(actions.Removes),
	}
	for _, remove := range actions.Removes {
		result.BytesRemoved += remove.Size
	}
	return s, result, nil
}

// conflict returns an ErrConflict that blames the version s.
func conflict(s *txlog.Snapshot, format string, args ...any) error {
	return fmt.Errorf("%w, by version %d of %s: %w; nothing was committed",
		ErrConflict, s.Version, s.Log, fmt.Errorf(format, args...))
}

// jsonList spells a list as Spark does among a commit's parameters, which are all strings.
func jsonList(items []string) string {
	text, _ := json.Marshal(append([]string{}, items...))
	return string(text)
}

// metrics spells a commit's counts as strings, as Spark does.
func metrics(counts map[string]int64) map[string]any {
	texts := make(map[string]any, len(counts))
	for name, n := range counts {
		texts[name] = strconv.FormatInt(n, 10)
	}
	return texts
}
