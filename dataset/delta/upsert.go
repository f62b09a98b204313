package delta

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset/delta/internal/keys"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/setting"
)

// resolveKey returns the columns of an upsert's key as the table spells them.
func resolveKey(t schema.Type, columns []string) (key []string, _ error) {
	seen := map[string]bool{}
	for _, column := range columns {
		name, err := resolveTopLevel(t, column)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", setting.Key, err)
		}
		kind := t.Fields[t.Find(name)].Type
		// Equal Variants need not have equal bytes.
		if kind.Fields != nil || kind.Name == schema.Void || kind.Name == schema.Variant {
			return nil, fmt.Errorf("%w: %s has the type %s, which cannot be part of a key", setting.Key, column, kind.Name)
		}
		if seen[name] {
			return nil, fmt.Errorf("%w names %s twice", setting.Key, column)
		}
		seen[name] = true
		key = append(key, name)
	}
	return key, nil
}

// markKeys marks the old rows that have the key of a new row, and those new rows. It reads the new keys back from their
// files, so they are compared as the table stores them, whichever process wrote them.
func (c *change) markKeys(columns []string) (err error) {
	key, err := resolveKey(c.Schema, columns)
	if err != nil {
		return err
	}
	heirs, err := c.newHeirs()
	if err != nil {
		return err
	}
	if heirs != nil {
		defer func() { err = errors.Join(err, heirs.Close()) }()
	}
	if err := c.joinKeys(key, heirs); err != nil {
		return err
	}
	return c.inheritIDs(heirs)
}

// joinKeys does the marking, and tells heirs, unless nil, the id of each old row that it marks.
func (c *change) joinKeys(key []string, heirs *keys.Heirs) (err error) {
	freshRows, _ := countRows(c.fresh)
	join, err := keys.NewJoin(c.ctx, freshRows, c.res)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, join.Close()) }()

	var cover keys.Cover
	var covering sync.Mutex
	err = c.scanEach(c.fresh, key, func(file int) batchVisitor {
		return func(batch arrow.RecordBatch, first int64) error {
			if err := keys.CheckNotNull(batch); err != nil {
				return err
			}
			covering.Lock()
			cover.Add(batch)
			covering.Unlock()
			return join.AddNew(batch, keys.Place{File: file, Row: first})
		}
	})
	if err != nil {
		return err
	}
	if err := c.findCandidates(cover.Filter()); err != nil {
		return err
	}
	if err := c.addOldKeys(join, key); err != nil {
		return err
	}
	repeats, err := join.Match(func(fresh, old keys.Place, oldID int64) error {
		c.fresh[fresh.File].mark(fresh.Row)
		c.old[old.File].mark(old.Row)
		if heirs == nil {
			return nil
		}
		return heirs.Add(fresh, oldID)
	})
	if err != nil {
		return err
	}
	if repeats.Rows > 0 {
		return c.repeatError(key, repeats)
	}
	c.dropUnmarked()
	return nil
}

// repeatError reads the first repeated key again, to show it.
func (c *change) repeatError(key []string, repeats keys.Repeats) error {
	var shown string
	at := repeats.First
	err := c.scanEach(c.fresh[at.File:at.File+1], key, func(int) batchVisitor {
		return func(batch arrow.RecordBatch, first int64) error {
			if row := at.Row - first; row >= 0 && row < batch.NumRows() {
				shown = keys.Describe(batch, int(row))
			}
			return nil
		}
	})
	if err != nil {
		return err
	}
	if repeats.Rows > 1 {
		return fmt.Errorf("the key %s occurs twice in the input, where %d rows repeat a key; nothing was committed",
			shown, repeats.Rows)
	}
	return fmt.Errorf("the key %s occurs twice in the input; nothing was committed", shown)
}

// mergeInfo describes an upsert as Spark does the MERGE that has the same effect.
func (c *change) mergeInfo(key []string, total Result) *txlog.CommitInfo {
	var tests []string
	for _, column := range key {
		name := colpath.Format(column)
		tests = append(tests, "target."+name+" = source."+name)
	}
	return &txlog.CommitInfo{
		Operation: "MERGE",
		OperationParameters: map[string]any{
			"predicate":         jsonList([]string{strings.Join(tests, " AND ")}),
			"matchedPredicates": `[{"actionType":"update"}]`, "notMatchedPredicates": `[{"actionType":"insert"}]`,
			"notMatchedBySourcePredicates": "[]",
		},
		OperationMetrics: metrics(map[string]int64{
			"numSourceRows": total.RowsInserted + total.RowsUpdated, "numOutputRows": total.Rows,
			"numTargetRowsInserted": total.RowsInserted, "numTargetRowsUpdated": total.RowsUpdated,
			"numTargetRowsDeleted": total.RowsDeleted, "numTargetRowsCopied": total.RowsCopied,
			"numTargetFilesAdded": int64(total.FilesAdded), "numTargetFilesRemoved": int64(total.FilesRemoved),
			"numTargetBytesAdded": total.Bytes, "numTargetBytesRemoved": total.BytesRemoved,
			"numTargetChangeFilesAdded": int64(len(c.feed)),
		}),
	}
}
