package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/scan"
)

// DefaultFileSize is where a file ends unless Options say otherwise.
const DefaultFileSize = 512 << 20

// Options say where and how to write. Columns are named by paths, as in arrowbridge.ReadOptions.
type Options struct {
	Storage storage.Store
	Folder  string
	// Name is the part of file names that sets this job's apart, without dots or underscores. It is random by default.
	Name string
	// Replace lets a file take the place of one with its name.
	Replace bool
	// Supersedes names the files that the job replaces. Local ones pass on their permissions, owner and group.
	Supersedes []string
	// Shard, unless 0, sets these files apart from those that other machines write for the same job.
	Shard int

	PartitionBy, BucketBy []string
	Buckets               int
	SortBy                []arrowbridge.SortKey
	ZOrder                []string
	FileSize              int64
	PlainPartitions       bool // paths may show the values of encrypted rows

	// Write shapes each file. Resources take the place of its Threads, Memory and Allocator.
	Write arrowbridge.WriteOptions
	// Resources are for all the files together. NewResources makes them.
	Resources resources.Resources
	// Summarize, unless nil, gives File.Summary. It is called for several files at once.
	Summarize func(rows int64, leaves []arrowbridge.ColumnStatistics) string
}

// NewResources returns the resources that the public options of a write give. Unless those name an allocator, the
// files share one that recycles its buffers.
func NewResources(
	ctx context.Context, write arrowbridge.WriteOptions, tempDir string, tell func(message string),
) resources.Resources {
	if write.Allocator == nil {
		write.Allocator = arrowbridge.NewRecycler()
	}
	if write.Encryption != nil {
		ctx = tempfile.Encrypting(ctx)
	}
	return resources.New(ctx, resources.Options{
		Threads: write.Threads, Memory: write.Memory, Allocator: write.Allocator, TempDir: tempDir, Notice: tell,
	})
}

// A File is a data file that a Job has finished.
type File struct {
	Path       string // below the folder, with slashes
	Size, Rows int64
	Partition  []hive.Value // the empty string is null here, as in the path
	Summary    string
}

// NewName returns a random Options.Name.
func NewName() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// A Job is the files that one run adds to a folder. Its methods other than Close and Abort are safe for concurrent use.
type Job struct {
	*Plan
	ctx          context.Context
	fail         context.CancelCauseFunc // ends ctx, and with it every open file
	opts         Options
	closing      *parallel.Group // finishes small files in the background
	predecessors predecessors

	mu      sync.Mutex // guards created and files
	created []string   // the paths that may exist, which Abort deletes
	files   []File     // those that are finished
}

// NewJob checks opts against the schema of the rows, which includes the partition columns. It writes nothing yet.
func NewJob(ctx context.Context, schema *arrow.Schema, opts Options) (*Job, error) {
	plan, err := NewPlan(schema, &opts)
	if err != nil {
		return nil, err
	}
	return newJob(ctx, plan, opts)
}

// NewJobIn is NewJob for rows that are already divided among folders with these keys. stored is the files' schema.
func NewJobIn(ctx context.Context, keys []string, stored *arrow.Schema, opts Options) (*Job, error) {
	plan := &Plan{Stored: stored, keys: keys}
	plan.setOrder(&opts)
	return newJob(ctx, plan, opts)
}

func newJob(ctx context.Context, plan *Plan, opts Options) (*Job, error) {
	if opts.Name == "" {
		opts.Name = NewName()
	}
	if err := plan.checkPlainPaths(&opts); err != nil {
		return nil, err
	}
	opts.Storage = stores.OrLocal(opts.Storage)
	opts.FileSize = cmp.Or(opts.FileSize, DefaultFileSize)
	opts.Write.Threads = opts.Resources.Threads
	opts.Write.Memory = opts.Resources.Memory
	opts.Write.Allocator = opts.Resources.Allocator
	opts.Write.SortedBy = plan.sortBy
	// A file holds some of the rows, and only a lone series of files is sure to get them in the order that they came.
	plan.Stored = schemameta.Thinned(plan.Stored)
	if plan.Sorts() || len(plan.keys)+len(plan.Buckets) > 0 {
		plan.Stored = schemameta.Reordered(plan.Stored)
	}

	// A writer that is thrown away finds the options that do not suit the schema, before any file exists.
	trial, err := arrowbridge.NewWriter(ctx, io.Discard, plan.Stored, opts.Write)
	if err != nil {
		return nil, err
	}
	trial.Abort()

	j := &Job{
		Plan: plan, opts: opts, closing: parallel.NewGroup(scan.Requests), predecessors: findPredecessors(opts.Supersedes),
	}
	j.ctx, j.fail = context.WithCancelCause(ctx)
	return j, nil
}

// Options returns the job's options, with their defaults filled in.
func (j *Job) Options() Options { return j.opts }

// Close waits for the files, whose Series must all be closed, and returns them in the order of their paths.
// After an error, call Abort.
func (j *Job) Close() ([]File, error) {
	err := j.closing.Wait()
	if cause := context.Cause(j.ctx); cause != nil {
		return nil, cause
	}
	if err != nil {
		return nil, err
	}
	if err := j.checkSpelling(j.files); err != nil {
		return nil, err
	}
	j.fail(errEnded)
	slices.SortFunc(j.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	j.warnOfSmallFiles()
	return j.files, nil
}

var errEnded = errors.New("the dataset writer is closed")

func (j *Job) warnOfSmallFiles() {
	const many, small = 100, 1 << 20
	n := 0
	for _, f := range j.files {
		if f.Size < small {
			n++
		}
	}
	if n >= many && n > len(j.files)/2 {
		j.opts.Resources.Notices.Tellf("%d of the %d files are under 1 MiB, which makes them slow to read; use fewer "+
			"partitions or buckets, or %w, which also lets readers skip", n, len(j.files), setting.SortBy)
	}
}

// Abort deletes every file of the job, also after Close and after its context has ended. The Series must all be
// closed or aborted.
func (j *Job) Abort() error {
	j.fail(errEnded)
	_ = j.closing.Wait() // whatever failed is deleted too
	created := j.created
	j.created = nil
	return Delete(context.WithoutCancel(j.ctx), j.opts.Storage, j.opts.Folder, created)
}
