package convert

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// A job moves rows from a source, through the transforms, to a destination:
//
//	names ─▶ openSource ─▶ source.Read ─▶ transforms ─▶ destination.Write
//
// One trip of all rows along that line is a pass. Either end may find that the pass was begun on a wrong guess, and
// return errRetry; both are then rewound for another. Nothing is visible to the user until the last pass is committed.
//
// A job belongs to the goroutine that made it. It starts one that calls Options.Progress, and those of a
// computation.
type job struct {
	Options // as the caller gave them, but for Storage, BatchRows and a shard's Text.Rejects

	ctx           context.Context // ends when the job is closed
	cancel        context.CancelFunc
	inputs        []string
	want          selection
	parsedReshape parsedReshape // set by start
	steps         division      // set by the source, through pushDown
	// computing is what the transforms may use.
	computing resources.Resources
	// res is what the source may use, once the destination and the transforms have reserved their shares.
	res resources.Resources

	sparkInstants bool // the destination wants the INT96 of Spark with its zone
	castsOnWrite  bool // the destination gives the rows a table's types, and so may fail on a value
	canRepeatPass bool // both ends can be rewound; set by prepareSource
	// variantForm, unless nil, returns the schema in which the destination wants Variants, or nil if there are none.
	variantForm func(*arrow.Schema) *arrow.Schema
	// existingSchema returns the schema of the table that the rows will join, or nil. It is set by prepareSource.
	existingSchema func() (*arrow.Schema, error)

	shred ShredMode // ShredNever unless the destination asks for more
	// parquetMemory is the share of a Parquet destination, which gives up shreddingMemory in a pass that shreds.
	parquetMemory, shreddingMemory int64

	retyping *conform.Retyping // of steps.types
	rounded  atomic.Int64      // the values that have lost digits in the current pass

	keyUse *keyUse // nil unless the job has keys

	source   source    // nil until start
	findings *findings // nil unless the types of text come from other shards too

	rows      atomic.Int64 // that the current pass has delivered
	ticker    sync.WaitGroup
	callbacks sync.Mutex // held during a call of Notice or Progress, so that no two overlap
}

// errRetry ends a pass that must be made again. A source, a destination or the shredding of Variants returns it at most
// once, and only if what must be rewound has said that it can be.
var errRetry = errors.New("the pass must be made again")

// newJob touches no input yet. The caller closes the job.
func newJob(ctx context.Context, inputs []string, opts Options) *job {
	j := &job{Options: opts, inputs: inputs, want: opts.selection(), shred: ShredNever}
	ctx = j.useKeys(ctx, opts.Decryption)
	j.ctx, j.cancel = context.WithCancel(ctx)
	j.Storage = stores.OrLocal(opts.Storage)
	j.BatchRows = cmp.Or(opts.BatchRows, defaultBatchRows)
	j.existingSchema = func() (*arrow.Schema, error) { return nil, nil }
	j.shareWithText()
	j.res = resources.New(ctx, resources.Options{
		Threads: opts.Threads, Memory: opts.Memory, TempDir: opts.TempDir, Allocator: opts.Allocator,
		Notice: j.callNotice,
	})
	j.ctx = j.res.ForStages(j.ctx)
	return j
}

// reserve takes a share of the memory away from the source, and returns the resources of the destination.
func (j *job) reserve(share int64) resources.Resources {
	whole := j.res
	j.res = whole.WithMemory(whole.Memory - share)
	return whole.WithMemory(share)
}

// start checks the options and opens the source.
func (j *job) start() error {
	if len(j.inputs) == 0 && j.Source == nil {
		return usage("name an input, or - for standard input")
	}
	if err := j.validate(); err != nil {
		return err
	}
	parsed, err := j.Reshape.parse()
	if err != nil {
		return usageError{err}
	}
	j.parsedReshape = parsed
	j.Text.Rejects = rejectsOfShard(j.Text.Rejects, j.Shard)
	src, err := openSource(j)
	if err != nil {
		return blameFilter(err)
	}
	j.source = src
	if err := j.checkInferenceOptions(); err != nil {
		return err
	}
	if err := j.loadFindings(); err != nil {
		return err
	}
	if j.Progress != nil {
		j.ticker.Go(j.reportProgress)
	}
	return nil
}

// run is the loop of every conversion.
func (j *job) run(dest destination) (Report, error) {
	if !dest.AlreadyDone() {
		if err := j.transfer(dest); err != nil {
			return Report{}, err
		}
	}
	// Closing the source may still give notices, which belong in the report.
	j.close()
	report := j.report()
	dest.Report(&report)
	return report, nil
}

// transfer leaves the destination either committed or aborted.
func (j *job) transfer(dest destination) error {
	j.guardBody()
	defer j.endBodyReads()
	defer dest.Abort()
	if err := j.start(); err != nil {
		return err
	}
	needs, err := dest.Prepare(j.source)
	if err != nil {
		return err
	}
	if err := j.copyAndCommit(dest, needs); err != nil {
		// If the caller gave up, any other error is only a consequence.
		return cmp.Or(context.Cause(j.ctx), err)
	}
	return nil
}

func (j *job) copyAndCommit(dest destination, needs requirements) error {
	if err := j.prepareSource(needs); err != nil {
		return err
	}
	for {
		err := j.pass(dest)
		if err == nil {
			break
		}
		if !errors.Is(err, errRetry) && !j.blamesGuess(err) {
			return err
		}
		j.rounded.Store(0)
		if err := dest.Rewind(); err != nil {
			return err
		}
		if err := j.source.Rewind(); err != nil {
			return err
		}
	}
	if err := j.source.Commit(); err != nil {
		return err
	}
	return dest.Commit()
}

// blamesGuess reports whether a step failed on a value under guessed types that the rest of the input overturns.
func (j *job) blamesGuess(err error) bool {
	src, infers := j.source.(inferringSource)
	return infers && errors.As(err, new(*fault.RowError)) && j.steps.computes && src.Overturned()
}

func (j *job) prepareSource(needs requirements) error {
	j.canRepeatPass = !needs.onePass && !j.source.Describe().hasPipe
	if needs.existingSchema != nil {
		j.existingSchema = sync.OnceValues(needs.existingSchema)
	}
	if err := j.excuseRenamings(); err != nil {
		return err
	}
	return j.unlessChanged(j.source.Prepare(needs))
}

// pass writes all rows to the destination, and commits nothing.
func (j *job) pass(dest destination) error {
	in, err := j.read()
	if err != nil {
		return err
	}
	defer in.Release()
	if err := dest.Begin(in.Schema()); err != nil {
		return err
	}
	for in.Next() {
		if err := dest.Write(in.RecordBatch()); err != nil {
			return j.locateWritten(err, in.RecordBatch())
		}
	}
	if err := in.Err(); err != nil {
		return err
	}
	if err := dest.End(); err != nil {
		return err
	}
	j.tellOfPlainInput()
	j.tellOfPlainOutput(in.Schema())
	return nil
}

// read starts a pass, and returns its rows as the transforms leave them.
func (j *job) read() (array.RecordReader, error) {
	j.rows.Store(0)
	raw, err := j.source.Read()
	if err != nil {
		return nil, j.unlessChanged(err)
	}
	in, err := j.applyTransforms(jobTransforms, j.source.Remaining(), raw)
	if err != nil {
		return nil, j.unlessChanged(err)
	}
	in, err = j.shredVariants(in)
	if err != nil {
		return nil, j.unlessChanged(err)
	}
	if in.Schema().NumFields() == 0 && len(j.Reshape.Drop) > 0 && !j.want.countsOnly() {
		in.Release()
		return nil, fault.Input("%w leaves no column", setting.Drop)
	}
	next := func() (arrow.RecordBatch, error) {
		batch, err := batches.Pull(in)
		if batch == nil && err == nil {
			j.tellRounded()
		}
		if batch == nil {
			return nil, j.unlessChanged(err)
		}
		j.rows.Add(batch.NumRows())
		if err := context.Cause(j.ctx); err != nil {
			batch.Release()
			return nil, j.unlessChanged(err)
		}
		return batch, nil
	}
	return batches.New(in.Schema(), next, in.Release), nil
}

// unlessChanged returns the outcome of reading the source, which may be nil, unless an input changed meanwhile.
// Then the rows cannot be trusted, and neither can a complaint about them.
func (j *job) unlessChanged(outcome error) error {
	if err := j.source.Check(); err != nil {
		return err
	}
	return blameFilter(outcome)
}

// blameFilter makes an error match ErrInput if a source found that the filter does not suit its columns.
func blameFilter(err error) error {
	if errors.As(err, new(*filter.Error)) {
		return blameInput(err)
	}
	return err
}

// report says what has been read so far.
func (j *job) report() Report {
	// Notices is never nil, so that its JSON is a list.
	report := Report{Rows: j.rows.Load(), Notices: append([]string{}, j.res.Notices.Messages()...)}
	if j.source != nil {
		j.source.Report(&report)
	}
	return report
}

// close may be called again.
func (j *job) close() {
	j.cancel()
	j.ticker.Wait()
	if j.source != nil {
		j.source.Close()
	}
}
