package delta

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/keys"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// This file joins a change to a Transaction whose new rows replace some of the old: by a key, or by a condition.

// validateReplacing checks the options that say what a write replaces.
func (o *WriteOptions) validateReplacing() error {
	switch {
	case (o.Mode == dataset.Upsert) != (len(o.Key) > 0):
		return fmt.Errorf("%w and %w go together", setting.ModeUpsert, setting.Key)
	case o.ReplaceSchema && o.Mode != dataset.Overwrite:
		return fmt.Errorf("%w needs %w", setting.ReplaceSchema, setting.ModeOverwrite)
	case o.ReplaceSchema && !o.ReplaceWhere.IsZero():
		return fmt.Errorf("%w replaces every row, so it cannot go with %w", setting.ReplaceSchema, setting.ReplaceWhere)
	}
	return nil
}

func (o *WriteOptions) replacesSome() bool {
	return o.Mode == dataset.Upsert || !o.ReplaceWhere.IsZero()
}

func (o *WriteOptions) replacesAll() bool { return o.Mode == dataset.Overwrite && !o.replacesSome() }

// newRowCheck returns what refuses the rows that a write may not add, given batches with the table's names and types.
func (o *WriteOptions) newRowCheck(
	t target, logical, input *arrow.Schema, res resources.Resources,
) (func(arrow.RecordBatch) error, error) {
	if o.Mode != dataset.Upsert {
		return sink.NewScopeCheck(o.ReplaceWhere, logical, t.Metadata.PartitionColumns, res.Allocator)
	}
	key, err := resolveKey(t.Schema, o.Key)
	if err != nil {
		return nil, err
	}
	projection, err := arrays.Project(logical, colpath.FormatEach(key))
	if err != nil {
		return nil, err
	}
	sources := schema.Unmapped.Match(projection.Schema().Fields(), input.Fields())
	if i := slices.Index(sources, conform.Unmatched); i >= 0 {
		return nil, fmt.Errorf("%w: the input lacks %s", setting.Key, colpath.Format(key[i]))
	}
	return func(batch arrow.RecordBatch) error {
		columns := projection.Apply(batch.NumRows(), func(i int) arrow.ArrayData { return batch.Column(i).Data() })
		defer columns.Release()
		return keys.CheckNotNull(columns)
	}, nil
}

// prepareChange finds the rows that the parts replace, and writes the files that this takes.
func (c *pendingCommit) prepareChange(ctx context.Context, res resources.Resources) error {
	if !c.opts.replacesSome() {
		return nil
	}
	for _, details := range c.writtenFor {
		if details.ReplaceWhere != c.opts.ReplaceWhere.String() { // its rows have passed another test
			return fmt.Errorf("a part was written with another %w", setting.ReplaceWhere)
		}
	}
	if isRepeated, err := c.isRepeated(c.base); isRepeated || err != nil {
		return err
	}
	fitting, err := c.fit(c.base)
	if err != nil {
		return err
	}
	s, err := c.base.With(fitting)
	if err != nil {
		return err
	}
	if c.change, err = newChange(ctx, s, c.adds, c.opts.WriteOptions, res); err != nil {
		return err
	}
	if c.opts.Mode == dataset.Upsert {
		err = c.change.markKeys(c.opts.Key)
	} else {
		err = c.change.markWhere(c.opts.ReplaceWhere)
	}
	if err != nil {
		return err
	}
	c.replaceDrafts()
	return c.change.writeFiles()
}

// endChange counts a change that was committed, and deletes the files of one that was not.
func (c *pendingCommit) endChange(result *Result, err error) {
	switch {
	case c.change == nil || errors.Is(err, ErrUncertain):
	case result.Committed:
		c.change.count(result)
		c.change.deleteDrafts()
	default:
		c.change.abort()
	}
}

// describeChange turns the description of a plain write into that of one which replaces some rows.
func (c *pendingCommit) describeChange(actions *txlog.Actions) error {
	total := c.change.totals(actions)
	if c.opts.Mode == dataset.Upsert {
		key, err := resolveKey(c.change.Schema, c.opts.Key)
		actions.Info = c.change.mergeInfo(key, total)
		return err
	}
	counts := c.change.deletionMetrics(total)
	maps.Copy(counts, map[string]int64{
		"numFiles": int64(total.FilesAdded), "numOutputRows": total.Rows, "numOutputBytes": total.Bytes,
	})
	actions.Info.OperationParameters["predicate"] = loggedCondition(c.opts.ReplaceWhere, c.opts.Write.Encryption)
	actions.Info.OperationMetrics = metrics(counts)
	return nil
}
