package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/compact"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/text/values"
	"github.com/chevron/chevron/pqcore"
)

const (
	// A write compacts a partition that has autoCompactFiles files which are each under autoCompactSize. Leaving the
	// larger ones alone bounds what it spends on that.
	autoCompactFiles = 20
	autoCompactSize  = 32 << 20
)

// OptimizeOptions configure Optimize.
type OptimizeOptions struct {
	// Filter chooses partitions, and may name only their columns.
	Filter filter.Expr
	// FileSize, SortBy and ZOrder are as in dataset.Layout.
	FileSize int64
	SortBy   []arrowbridge.SortKey
	ZOrder   []string
	// Write shapes each file. Its Threads, Memory and Allocator are for the whole job.
	Write   arrowbridge.WriteOptions
	Limits  pqcore.Limits
	TempDir string
	// Decryption gives the keys of an encrypted table. New files are encrypted as the table is.
	Decryption *pqcore.Decryption
	// Notice is told what a user should know but is no error.
	Notice func(message string)
}

// Optimize rewrites files in one commit that changes no row. In each partition it merges the files under half of
// FileSize and those with deleted rows; with SortBy or ZOrder it rewrites them all. The old files stay until a Vacuum.
//
// Appends may go on meanwhile. If another writer has removed one of the files, the error matches ErrConflict.
func (t *Table) Optimize(ctx context.Context, opts OptimizeOptions) (Result, error) {
	if err := t.state.CheckWrite(); err != nil {
		return Result{}, err
	}
	_, columns, err := t.bind(opts.Filter)
	if err != nil {
		return Result{}, err
	}
	if i := slices.IndexFunc(columns, func(c testedColumn) bool { return !c.isPartition }); i >= 0 {
		return Result{}, fmt.Errorf("%w chooses partitions here and %s is partitioned by %s, not by %s", setting.Where,
			t.state.Log, listColumns(t.PartitionBy()), colpath.Format(columns[i].Path...))
	}
	adds, err := t.plan(opts.Filter, opts.Write.Threads)
	if err != nil {
		return Result{}, err
	}
	opts.Decryption = protect.Decryption(opts.Decryption, opts.Write.Encryption)
	if opts.Write.Encryption, err = adoptEncryption(ctx, t.state, opts.Write.Encryption, opts.Decryption); err != nil {
		return Result{}, err
	}
	sorts := len(opts.SortBy)+len(opts.ZOrder) > 0
	small := cmp.Or(opts.FileSize, sink.DefaultFileSize) / 2
	hasVector := func(add *txlog.Add) bool { return add.DeletionVector != nil }
	adds = slices.DeleteFunc(adds, func(add *txlog.Add) bool { return !sorts && add.Size >= small && !hasVector(add) })
	worth := func(files []*txlog.Add) bool { return sorts || len(files) > 1 || hasVector(files[0]) }
	res := sink.NewResources(ctx, opts.Write, opts.TempDir, opts.Notice)
	unclustered := slices.DeleteFunc(slices.Clone(adds), isClustered)
	if left := len(adds) - len(unclustered); left > 0 {
		res.Notices.Tellf("files that another engine has clustered are left as they are: %d", left)
	}
	return t.rewrite(ctx, unclustered, worth, opts, res)
}

// isClustered reports a file that only the implementation which clustered it may rearrange.
func isClustered(add *txlog.Add) bool { return add.ClusteringProvider != "" }

// autoCompact merges the small files of the partitions that a write has just added to, where there are enough of them.
func autoCompact(
	ctx context.Context, s *txlog.Snapshot, written []*txlog.Add, o dataset.WriteOptions, res resources.Resources,
) error {
	small := min(cmp.Or(o.FileSize, sink.DefaultFileSize)/2, autoCompactSize)
	adds := slices.DeleteFunc(s.Files(), func(add *txlog.Add) bool { return add.Size >= small || isClustered(add) })
	ours := make(map[string]bool, len(written))
	for _, add := range written {
		ours[add.Path] = true
	}
	isOurs := func(add *txlog.Add) bool { return ours[add.Path] }
	worth := func(files []*txlog.Add) bool {
		return len(files) >= autoCompactFiles && slices.ContainsFunc(files, isOurs)
	}
	opts := OptimizeOptions{
		FileSize: o.FileSize, SortBy: o.SortBy, ZOrder: o.ZOrder, Write: o.Write, Decryption: o.Decryption,
	}
	_, err := (&Table{s}).rewrite(ctx, adds, worth, opts, res)
	return err
}

// partitionKey is the same for the ways in which writers spell one partition. A time without an offset stays apart,
// because Spark reads it in the zone of its session.
func partitionKey(partition []hive.Value, types []arrow.DataType) (key string, _ error) {
	for i, value := range partition {
		key += "/"
		if value == nil {
			continue
		}
		data, err := hive.Parse(value, types[i])
		if err != nil {
			return "", err
		}
		moment, _ := values.ParseISO([]byte(*value))
		key += strconv.Quote(*hive.Format(data, 0)) + strconv.FormatBool(moment.Traits.Has(values.Zoned))
	}
	return key, nil
}

// group divides files by partition, and returns the partitions that are worth rewriting and all their files.
// A partition's values are spelled as for its first file.
func (t *Table) group(adds []*txlog.Add, worth func([]*txlog.Add) bool) ([]compact.Group, []*txlog.Add, error) {
	var groups []compact.Group
	var members [][]*txlog.Add
	numbers := map[string]int{}
	schema := t.Schema()
	var types []arrow.DataType
	for _, column := range t.state.PartitionBy {
		types = append(types, schema.Field(column).Type)
	}
	for _, add := range adds {
		f, err := t.scanFile(add)
		if err != nil {
			return nil, nil, err
		}
		key, err := partitionKey(f.Partition, types)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", t.state.Log, err)
		}
		n, known := numbers[key]
		if !known {
			n = len(groups)
			numbers[key] = n
			groups = append(groups, compact.Group{Partition: f.Partition, Bucket: hive.NoBucket})
			members = append(members, nil)
		}
		f.Partition = nil // only the stored columns are read
		groups[n].Files = append(groups[n].Files, f)
		members[n] = append(members[n], add)
	}
	var kept []compact.Group
	var old []*txlog.Add
	for n, files := range members {
		if worth(files) {
			kept = append(kept, groups[n])
			old = append(old, files...)
		}
	}
	return kept, old, nil
}

// rewrite replaces the given files in each partition where that is worth it, in one commit.
func (t *Table) rewrite(
	ctx context.Context, adds []*txlog.Add, worth func([]*txlog.Add) bool, opts OptimizeOptions, res resources.Resources,
) (Result, error) {
	to, err := newMovingTarget(t.state)
	if err != nil {
		return Result{}, err
	}
	groups, old, err := (&Table{to.Snapshot}).group(adds, worth)
	if err != nil {
		return Result{}, err
	}
	layout := dataset.Layout{FileSize: opts.FileSize, SortBy: opts.SortBy, ZOrder: opts.ZOrder, PlainPartitions: true}
	write := dataset.WriteOptions{Layout: layout, Write: opts.Write, Decryption: opts.Decryption}
	run, err := to.newRun(ctx, groups, write, opts.Limits, res)
	if err != nil {
		return Result{}, err
	}
	pending := pendingRewrite{target: to, base: t.state, old: old, opts: &opts}
	result, err := pending.commit(ctx, run, groups, res.Notices)
	if !result.Committed && !errors.Is(err, ErrUncertain) {
		_ = run.Job.Abort() // what stays is in no version, and a vacuum removes it
	}
	return result, err
}

// newRun returns what writes the rows of some groups to new files. The caller closes or aborts its Job.
func (t target) newRun(
	ctx context.Context, groups []compact.Group, opts dataset.WriteOptions, limits pqcore.Limits, res resources.Resources,
) (*compact.Run, error) {
	forReading := resources.OptimizeSource(res.Memory)
	sinkOptions := t.sinkOptions(opts, res.WithMemory(res.Memory-forReading))
	read := arrowbridge.ReadOptions{Limits: limits, Decryption: opts.Decryption}
	if err := t.checkRewrite(ctx, groups, sinkOptions.Write.Encryption, read, res.Notices); err != nil {
		return nil, err
	}
	for _, g := range groups {
		for _, f := range g.Files {
			sinkOptions.Supersedes = append(sinkOptions.Supersedes, f.Name)
		}
	}
	job, err := sink.NewJob(ctx, t.stored, sinkOptions)
	if err != nil {
		return nil, err
	}
	return &compact.Run{
		Job: job, Match: t.Mapping.MatchStored,
		Source: res.WithMemory(forReading), Limits: limits, Strings: arrowbridge.StringsPlain, Decryption: opts.Decryption,
	}, nil
}
