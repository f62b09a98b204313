// Package resources holds what a job may use, as one value that is passed down whole.
package resources

import (
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/parallel"
)

// Options are the fields that the public option structs have for resources. Each zero value is the default.
type Options struct {
	Threads   int
	Memory    int64
	TempDir   string
	Allocator memory.Allocator
	Notice    func(message string)
}

// Resources are what a job, or one stage of it, may use. Defaults have been filled in.
type Resources struct {
	Threads   int
	Memory    int64  // bytes; shares.go has every way in which they are divided
	GrownRow  int64  // the most bytes that nulls and repeats may make of one row, in any stage of the job
	TempDir   string // empty for the system's folder
	Allocator memory.Allocator
	Notices   *notice.Board

	encryptsTemp bool
}

// New fills in the defaults. An exported function calls it once, for all the work below it.
func New(ctx context.Context, opts Options) Resources {
	r := Resources{
		Threads:   parallel.Threads(opts.Threads),
		Memory:    opts.Memory,
		TempDir:   opts.TempDir,
		Allocator: opts.Allocator,
		Notices:   notice.NewBoard(ctx, opts.Notice),

		encryptsTemp: tempfile.In(ctx, opts.TempDir).Encrypts,
	}
	r.GrownRow = grownRow(opts.Memory)
	if job, isStage := ctx.Value(jobKey{}).(Resources); isStage {
		r.GrownRow = job.GrownRow
	}
	if r.Memory == 0 {
		r.Memory = DefaultMemory
	}
	r.Memory = min(r.Memory, math.MaxInt/2+1) // so that any share fits in an int of 32 bits
	if r.Allocator == nil {
		r.Allocator = memory.DefaultAllocator
	}
	return r
}

// Temp returns where and how to keep temporary files. They are encrypted if the context of New asked for that.
func (r Resources) Temp() tempfile.Folder {
	return tempfile.Folder{Dir: r.TempDir, Encrypts: r.encryptsTemp}
}

type jobKey struct{}

// ForStages returns a context for stages that get their share of the memory through public options. They cannot tell
// from a share what the whole job allows.
func (r Resources) ForStages(ctx context.Context) context.Context {
	return context.WithValue(ctx, jobKey{}, r)
}

// WithMemory returns the resources of a stage that gets a share of the memory. The share is at least a byte, because
// options take zero for the default.
func (r Resources) WithMemory(share int64) Resources {
	r.Memory = max(share, 1)
	return r
}

// WithThreads returns the resources of a stage that may use at most so many of the threads.
func (r Resources) WithThreads(most int) Resources {
	r.Threads = max(min(r.Threads, most), 1)
	return r
}
