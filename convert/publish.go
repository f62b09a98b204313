package convert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/setting"
)

// Publish completes the dataset or table at output that shards have written, given the report of each. It checks that
// all are there, and then makes their rows count at once. Of opts it uses Storage, Decryption and Notice, and for
// the rows that a table must rewrite Threads, Memory and TempDir. It may be run again.
func Publish(ctx context.Context, output string, reports []Report, opts Options) error {
	shards, err := shardsOfOneJob(reports)
	if err != nil {
		return err
	}
	if err := checkEachShardOnce(shards); err != nil {
		return err
	}
	if err := checkSameInputs(shards); err != nil {
		return err
	}
	first := shards[0]
	write := dataset.WriteOptions{
		Mode: first.Mode, Storage: opts.Storage, Notice: opts.Notice, Decryption: opts.Decryption, TempDir: opts.TempDir,
	}
	write.Write.Threads = opts.Threads
	write.Write.Memory = opts.Memory
	if first.Table != nil {
		if write.ReplaceWhere, err = filter.Parse(first.ReplaceWhere); err != nil {
			return fmt.Errorf("the report of shard %d is damaged: %w", first.Index, err)
		}
		table := delta.WriteOptions{WriteOptions: write, TxnOptions: *first.Table, Key: first.Key}
		return publishTable(ctx, output, shards, table)
	}
	write.Shared = dataset.SharedWrite{
		Shard: dataset.Shard{Index: 1, Count: first.Count}, Job: first.Job, Staged: first.Staged,
	}
	var files []dataset.File
	for _, s := range shards {
		files = append(files, s.Files...)
	}
	return dataset.Publish(ctx, output, files, write)
}

func publishTable(ctx context.Context, folder string, shards []*ShardReport, opts delta.WriteOptions) error {
	var parts []delta.Part
	identity := []string{shards[0].Job}
	for _, s := range shards {
		if s.Part == nil {
			continue // the shard found its rows loaded already
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, s.Part.Details); err != nil {
			return fmt.Errorf("the report of shard %d is damaged: %w", s.Index, err)
		}
		parts = append(parts, *s.Part)
		identity = append(identity, compact.String())
	}
	if opts.AppID == "" {
		// By this the table knows a second Publish of these files, even after they have been compacted.
		opts.AppID = "chevron-publish-" + digest(identity)
	}
	tx, err := delta.Begin(ctx, folder, opts)
	if err != nil {
		return err
	}
	if len(parts) < len(shards) && !tx.AlreadyApplied() {
		return fmt.Errorf("some shards wrote nothing, because another table than %s had their rows", location.Redact(folder))
	}
	_, err = tx.Commit(ctx, parts...)
	return err
}

// shardsOfOneJob returns the shards of the reports in order, if there are some and all are of the same job.
func shardsOfOneJob(reports []Report) ([]*ShardReport, error) {
	if len(reports) == 0 {
		return nil, errors.New("there are no reports")
	}
	var shards []*ShardReport
	for _, report := range reports {
		if report.Shard == nil {
			return nil, fmt.Errorf("a report is not that of a %w", setting.Shard)
		}
		if !sameJob(reports[0].Shard, report.Shard) {
			return nil, errors.New("the reports are of different jobs")
		}
		shards = append(shards, report.Shard)
	}
	slices.SortFunc(shards, func(a, b *ShardReport) int { return cmp.Compare(a.Index, b.Index) })
	return shards, nil
}

func sameJob(a, b *ShardReport) bool {
	return a.Job == b.Job && a.Count == b.Count && a.Mode == b.Mode && (a.Table == nil) == (b.Table == nil) &&
		slices.Equal(a.Key, b.Key) && a.ReplaceWhere == b.ReplaceWhere
}

// checkEachShardOnce fails unless the sorted shards are numbered from 1 to their count.
func checkEachShardOnce(shards []*ShardReport) error {
	count := shards[0].Count
	for i := range max(len(shards), count) {
		number := i + 1
		switch {
		case i == len(shards) || shards[i].Index > number:
			return fmt.Errorf("the report of shard %d/%d is missing", number, count)
		case shards[i].Index < number || i == count:
			return fmt.Errorf("there is a report too many, of shard %d/%d", shards[i].Index, count)
		}
	}
	return nil
}

// checkSameInputs fails if shards divided different inputs, so that their shares overlap or leave gaps.
func checkSameInputs(shards []*ShardReport) error {
	var first *ShardReport
	for _, s := range shards {
		if s.Inputs == "" {
			continue
		}
		first = cmp.Or(first, s)
		if s.Inputs != first.Inputs {
			return fmt.Errorf("shards %d and %d found inputs of different sizes: %w", first.Index, s.Index, storage.ErrChanged)
		}
	}
	return nil
}
