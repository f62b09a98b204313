package convert

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
)

// A datasetDestination is a folder of Parquet files that has no log.
type datasetDestination struct {
	job    *job
	folder string
	opts   dataset.WriteOptions

	shard  *ShardReport    // nil unless the job is a shard
	writer *dataset.Writer // of the latest pass
}

func (*datasetDestination) AlreadyDone() bool { return false }

func (d *datasetDestination) Prepare(src source) (requirements, error) {
	d.shard = newShardReport(d.opts, src)
	switch d.opts.Mode {
	case dataset.Overwrite:
		if slices.ContainsFunc(src.Files(), func(name string) bool { return input.Within(name, d.folder) }) {
			return requirements{}, fmt.Errorf("%s holds an input, and is never replaced; name another folder",
				location.Redact(d.folder))
		}
		if !d.opts.ReplaceWhere.IsZero() {
			return requirements{existingSchema: d.existingSchema}, nil
		}
	case dataset.Append:
		return requirements{existingSchema: d.existingSchema}, nil
	}
	return requirements{}, nil
}

func (d *datasetDestination) existingSchema() (*arrow.Schema, error) {
	return dataset.SchemaForAppendWith(d.job.ctx, d.folder, d.opts)
}

func (d *datasetDestination) Begin(schema *arrow.Schema) (err error) {
	d.job.tellUnstatedCRS(schema)
	d.job.tellOfCaseTwins(schema)
	opts := d.opts
	opts.Write.Memory -= d.job.shreddingMemory
	d.writer, err = dataset.NewWriter(d.job.ctx, d.folder, schema, opts)
	return err
}

func (d *datasetDestination) Write(batch arrow.RecordBatch) error { return d.writer.Write(batch) }

// End leaves the files open, because closing the writer also publishes them.
func (*datasetDestination) End() error { return nil }

func (d *datasetDestination) Commit() error { return d.writer.Close() }

func (d *datasetDestination) Rewind() error {
	d.Abort()
	return nil
}

func (d *datasetDestination) Abort() {
	if d.writer != nil {
		d.writer.Abort()
	}
}

func (d *datasetDestination) Report(report *Report) {
	files := d.writer.Files()
	report.Output = location.Redact(d.folder)
	report.FilesWritten = len(files)
	for _, f := range files {
		report.BytesWritten += f.Size
	}
	if d.shard != nil {
		d.shard.Files = files
		report.Shard = d.shard
	}
}
