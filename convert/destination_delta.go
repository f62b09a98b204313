package convert

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/setting"
)

// A deltaDestination is one transaction on a Delta table. A shard does not commit it, but leaves its files for Publish.
type deltaDestination struct {
	job    *job
	folder string
	opts   delta.WriteOptions
	tx     *delta.Transaction

	shard  *ShardReport  // nil unless the job is a shard
	writer *delta.Writer // of the latest pass, until its files are left for Publish
	result delta.Result
}

func newDeltaDestination(j *job, folder string, opts delta.WriteOptions) (destination, error) {
	if err := opts.Validate(); err != nil {
		return nil, usageError{err}
	}
	if opts.Shared.Count > 0 && !opts.Shared.Staged {
		return nil, usage("shards commit to a Delta table only together; give them a %w, and run pqtool publish",
			setting.JobID)
	}
	tx, err := delta.Begin(j.ctx, folder, opts)
	if err != nil {
		return nil, err
	}
	d := &deltaDestination{job: j, folder: folder, opts: opts, tx: tx}
	j.sparkInstants = opts.ReplaceSchema || takesInstants(tx.Table())
	if tx.AlreadyApplied() {
		d.shard = newShardReport(opts.WriteOptions, nil)
		d.result.Version = tx.Table().Version()
	}
	return d, nil
}

// takesInstants reports whether Spark's INT96 should enter a table, which may be nil, as the instants that it holds.
// A table whose timestamps all lack a zone takes it as the clocks of UTC show it.
func takesInstants(table *delta.Table) bool {
	if table == nil {
		return true
	}
	var instants, wallClocks int
	var count func(fields []arrow.Field)
	count = func(fields []arrow.Field) {
		for _, field := range fields {
			switch t := field.Type.(type) {
			case arrow.NestedType:
				count(t.Fields())
			case *arrow.TimestampType:
				if t.TimeZone == "" {
					wallClocks++
				} else {
					instants++
				}
			}
		}
	}
	count(table.Schema().Fields())
	return instants > 0 || wallClocks == 0
}

func (d *deltaDestination) AlreadyDone() bool { return d.tx.AlreadyApplied() }

func (d *deltaDestination) Prepare(src source) (requirements, error) {
	d.shard = newShardReport(d.opts.WriteOptions, src)
	table := d.tx.Table()
	if table == nil || d.opts.ReplaceSchema {
		return requirements{}, nil
	}
	return requirements{existingSchema: func() (*arrow.Schema, error) { return table.SchemaForAppend(), nil }}, nil
}

func (d *deltaDestination) Begin(schema *arrow.Schema) (err error) {
	d.job.tellPlainGeometries(schema)
	d.writer, err = d.tx.NewWriter(d.job.ctx, schema)
	return err
}

func (d *deltaDestination) Write(batch arrow.RecordBatch) error { return d.writer.Write(batch) }

// End leaves the files to Commit, as for a dataset.
func (*deltaDestination) End() error { return nil }

func (d *deltaDestination) Commit() error {
	written, err := d.writer.Close()
	if err != nil {
		return err
	}
	if d.shard != nil {
		if !d.opts.ReplaceWhere.IsZero() {
			d.job.tellOfPlainCondition()
		}
		d.shard.Part = &written
		d.writer = nil // so that Abort spares the files
		return nil
	}
	d.result, err = d.tx.Commit(d.job.ctx, written)
	return err
}

func (d *deltaDestination) Rewind() error {
	d.Abort()
	return nil
}

func (d *deltaDestination) Abort() {
	if d.writer != nil {
		d.writer.Abort()
	}
}

func (d *deltaDestination) Report(report *Report) {
	switch {
	case d.shard != nil && d.shard.Part != nil:
		report.FilesWritten = d.shard.Part.Files
		report.BytesWritten = d.shard.Part.Bytes
	case !d.result.Committed && d.opts.AppID != "":
		// Another run has loaded the rows, before this one or during it. What this one read does not count.
		message := fmt.Sprintf("the table already has version %d of %q, or a later one, so nothing was written",
			d.opts.AppVersion, d.opts.AppID)
		d.job.res.Notices.Tell(message)
		*report = Report{Notices: []string{message}, Commit: &delta.Result{Version: d.result.Version}}
	default:
		report.Commit = &d.result
		report.FilesWritten = d.result.FilesAdded
		report.BytesWritten = d.result.Bytes
	}
	report.Output = location.Redact(d.folder)
	if d.shard != nil {
		d.shard.Table = &d.opts.TxnOptions
		d.shard.Key = d.opts.Key
		d.shard.ReplaceWhere = d.opts.ReplaceWhere.String()
		report.Shard = d.shard
	}
}
