package convert

import (
	"io/fs"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/setting"
)

// readerName stands for Options.Source in messages, where other sources have the name of a file.
const readerName = "Options.Source"

// A readerSource gives the batches of Options.Source. Like a pipe, it has a single pass. It pushes nothing down.
type readerSource struct {
	readOnly
	job    *job
	want   selection
	reader array.RecordReader // retained until Close, and then nil
}

func openReader(j *job) (source, error) {
	switch {
	case len(j.inputs) > 0:
		return nil, usage("give inputs or %s, not both", readerName)
	case j.Source.Schema() == nil:
		return nil, usage("%s has no schema", readerName)
	case j.Shard.Count > 0:
		return nil, usage("%w divides files, and cannot divide %s", setting.Shard, readerName)
	case j.TableVersion != nil || !j.AsOf.IsZero():
		return nil, usage("%w and %w are for a Delta table, and the input is none", setting.TableVersion, setting.AsOf)
	}
	want, err := j.pushDown(nil)
	if err != nil {
		return nil, err
	}
	j.Source.Retain()
	return &readerSource{job: j, want: want, reader: j.Source}, nil
}

func (*readerSource) Describe() sourceInfo {
	return sourceInfo{subject: readerName + " has a schema", schemaAdvice: "its method Schema gives it", hasPipe: true}
}

// inner returns the source behind a Reader of this package, whose files no output may replace, or else nil.
func (s *readerSource) inner() source {
	if opened, ok := s.job.Source.(*Reader); ok {
		return opened.job.source
	}
	return nil
}

func (s *readerSource) Files() []string {
	if s.inner() == nil {
		return nil
	}
	return s.inner().Files()
}

func (s *readerSource) Reads(path string, info fs.FileInfo) bool {
	return s.inner() != nil && s.inner().Reads(path, info)
}

func (s *readerSource) Remaining() selection        { return s.want }
func (*readerSource) Check() error                  { return nil }
func (*readerSource) Progress() (done, total int64) { return 0, 0 }
func (*readerSource) Report(*Report)                {}

func (s *readerSource) Read() (array.RecordReader, error) {
	j := s.job
	schema := s.reader.Schema()
	renamed, err := j.parsedReshape.naming.Apply(schema)
	if err != nil {
		return nil, err
	}
	if err := j.checkRenamed(true); err != nil {
		return nil, err
	}
	var rows int64
	next := func() (arrow.RecordBatch, error) {
		if !s.reader.Next() {
			return nil, s.reader.Err()
		}
		given := s.reader.RecordBatch()
		if !hasColumnsOf(given, schema) {
			return nil, usage("after %d rows, %s gave a batch that does not have its schema", rows, readerName)
		}
		// The steps go by the reader's schema, whatever metadata a batch has.
		batch := array.NewRecordBatch(schema, given.Columns(), given.NumRows())
		if j.steps.computes || j.castsOnWrite {
			batch = origin.From(readerName, rows).Attach(batch)
		}
		rows += batch.NumRows()
		return batch, nil
	}
	in := batches.New(schema, next, func() {})
	if j.parsedReshape.naming == nil {
		return in, nil
	}
	return relabelled(in, renamed), nil
}

func hasColumnsOf(batch arrow.RecordBatch, schema *arrow.Schema) bool {
	same := func(a, b arrow.Field) bool { return a.Name == b.Name && arrow.TypeEqual(a.Type, b.Type) }
	return batch != nil && (batch.Schema() == schema || slices.EqualFunc(batch.Schema().Fields(), schema.Fields(), same))
}

func (s *readerSource) Close() {
	if s.reader != nil {
		s.reader.Release()
		s.reader = nil
	}
}
