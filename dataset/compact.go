package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/internal/compact"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

// CompactOptions configure Compact.
type CompactOptions struct {
	// WriteOptions are for the new dataset. It keeps the partitions and buckets of the old, so those must be unset,
	// and it is neither appended to nor shared. Write.Memory bounds reading too.
	WriteOptions
	Limits pqcore.Limits
}

func (o *CompactOptions) validate(to string) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if !o.ReplaceWhere.IsZero() {
		return errors.New("a compaction replaces the whole of its output, not some partitions")
	}
	if len(o.PartitionBy)+len(o.BucketBy) > 0 || o.Mode == Append || to == "" {
		return errors.New("compaction keeps the partitions and buckets, and creates or overwrites a folder")
	}
	if o.Shared.Count > 0 {
		return errors.New("compaction is not divided into shards")
	}
	return nil
}

// A Compaction says what Compact did.
type Compaction struct {
	FilesRead       int
	BytesRead       int64
	RowGroupsCopied int64 // without decoding
	Files           []File
}

// Compact writes the rows of a file, a folder or a pattern to another folder, in files of about FileSize.
// Each row stays in its partition and bucket and, unless the options sort them, in its place there.
// The new files are encrypted as the old ones, unless Write.Encryption is set.
// A plain row group of a good size is copied as it is, unless the options ask for another order or encoding.
func Compact(ctx context.Context, from, to string, opts CompactOptions) (Compaction, error) {
	if err := opts.validate(to); err != nil {
		return Compaction{}, err
	}
	opts.Storage = stores.OrLocal(opts.Storage)
	decryption := opts.decryption()
	ctx = protect.Context(ctx, decryption)
	res := sink.NewResources(ctx, opts.Write, opts.TempDir, opts.Notice)
	half := res.WithMemory(resources.CompactionHalf(res.Memory))
	found, err := table.Find(ctx, []string{from}, table.SearchOptions{Storage: opts.Storage, Notices: res.Notices})
	if err != nil {
		return Compaction{}, err
	}
	t := found.Table(ctx, arrowbridge.ReadOptions{Limits: opts.Limits, Decryption: decryption})
	if len(found.Governing) > 0 {
		return Compaction{}, fmt.Errorf("cannot compact %s as plain Parquet: the log of %s says which rows count",
			location.Redact(from), found.Governing[0])
	}
	isOverwritten := func(f scan.File) bool { return opts.Mode == Overwrite && input.Within(f.Name, to) }
	if input.Within(from, to) || input.Within(to, from) || slices.ContainsFunc(t.Files, isOverwritten) {
		return Compaction{}, fmt.Errorf("%s overlaps the input, which is never changed; name another folder",
			location.Redact(to))
	}
	p, err := inspect(ctx, opts.Storage, to, opts.Mode)
	if err != nil {
		return Compaction{}, err
	}
	if err := t.Unify(); err != nil {
		return Compaction{}, err
	}
	if err := encryptCompaction(t, &opts.WriteOptions); err != nil {
		return Compaction{}, fmt.Errorf("cannot compact %s: %w", location.Redact(from), err)
	}
	p.decryption = protect.Decryption(nil, opts.Write.Encryption)
	job, groups, err := planCompaction(ctx, t, p.sinkOptions(&opts.WriteOptions, half))
	if err != nil {
		return Compaction{}, err
	}
	run := &compact.Run{Job: job, Source: half, Limits: opts.Limits, Decryption: decryption}
	files, err := p.compact(run, groups)
	if err != nil {
		return Compaction{}, withCleanup(err, p.abort(job.Abort))
	}
	return Compaction{
		FilesRead:       len(t.Files),
		BytesRead:       t.FooterBytes + run.BytesRead.Load(),
		RowGroupsCopied: run.CopiedRowGroups.Load(),
		Files:           files,
	}, nil
}

// compact rewrites the groups and publishes their files. After an error, abort must follow.
func (p *publication) compact(run *compact.Run, groups []compact.Group) ([]File, error) {
	if err := p.begin(); err != nil {
		return nil, err
	}
	if err := run.Do(p.ctx, groups); err != nil {
		return nil, err
	}
	written, err := run.Job.Close()
	if err != nil {
		return nil, err
	}
	files := publicFiles(written)
	return files, p.commit(files)
}

// commonPartitioning returns what the new files may record. That includes the definition of the buckets only if every
// old file has it.
func commonPartitioning(t *table.Table) (table.Partitioning, error) {
	first := slices.IndexFunc(t.Recorded, func(text table.EncodedPartitioning) bool { return text.Buckets != "" })
	common := t.Recorded[max(first, 0)]
	for i, text := range t.Recorded {
		if text.Buckets == "" {
			common.Buckets = ""
		} else if text.Buckets != t.Recorded[first].Buckets {
			return table.Partitioning{}, fmt.Errorf("%s and %s are bucketed in different ways",
				location.Redact(t.Files[first].Name), location.Redact(t.Files[i].Name))
		}
	}
	return common.Decode(), nil
}

// planCompaction divides the files by partition and bucket, and returns the job that writes their replacements.
func planCompaction(ctx context.Context, t *table.Table, opts sink.Options) (*sink.Job, []compact.Group, error) {
	kept, err := commonPartitioning(t)
	if err != nil {
		return nil, nil, err
	}
	var groups []compact.Group
	numbers := map[string]int{}
	for i, e := range t.Entries {
		g := compact.Group{Partition: make([]hive.Value, len(t.Keys))}
		for k, key := range t.Keys {
			g.Partition[k] = e.Value(key)
		}
		_, g.Bucket = hive.ParseFileName(e.Base)
		name := fmt.Sprint(hive.Folder(t.Keys, g.Partition), "/", g.Bucket)
		if _, known := numbers[name]; !known {
			numbers[name] = len(groups)
			groups = append(groups, g)
		}
		files := &groups[numbers[name]].Files
		*files = append(*files, t.Files[i])
	}
	fields := t.Schema.Fields()[:t.Schema.NumFields()-len(t.Partitions)]
	kept.PartitionBy = slices.DeleteFunc(t.Schema.Fields()[len(fields):], func(f arrow.Field) bool {
		return slices.Contains(t.Guessed, f.Name)
	})
	opts.Write.Metadata, err = kept.AddTo(opts.Write.Metadata)
	if err != nil {
		return nil, nil, err
	}
	job, err := sink.NewJobIn(ctx, t.Keys, arrow.NewSchema(fields, new(t.Schema.Metadata())), opts)
	return job, groups, err
}
