package convert

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/setting"
)

// relabelled gives the new names to the batches of a reader that has some columns of renamed.Old. It takes over the
// caller's reference.
func relabelled(in array.RecordReader, renamed *conform.Renamed) array.RecordReader {
	schema := renamed.Part(in.Schema())
	next := func() (arrow.RecordBatch, error) {
		if !in.Next() {
			return nil, in.Err()
		}
		batch, err := conform.Relabel(in.RecordBatch(), schema)
		return origin.Of(in.RecordBatch()).Attach(batch), err
	}
	return batches.New(schema, next, in.Release)
}

// checkRenamed fails if a name in Reshape.Rename was in no input. If some inputs were skipped unseen, one of those may
// have it, and there is only a notice.
func (j *job) checkRenamed(sawAll bool) error {
	err := j.parsedReshape.naming.Unused()
	if err != nil && !sawAll {
		j.res.Notices.Tellf("in the files that were read, %w", err)
		return nil
	}
	return err
}

// excuseRenamings lets today's input lack the old name of a column of the table that the rows join. It must then have
// the new name, unless the column has a given type, and so may be absent altogether.
func (j *job) excuseRenamings() error {
	if len(j.Reshape.Rename) == 0 {
		return nil
	}
	table, err := j.tableBeforeFlattening()
	if table == nil {
		return err
	}
	j.parsedReshape.naming.Join(table)
	for _, path := range j.typedPathsIn(table) {
		j.parsedReshape.naming.Excuse(rootsOf(path))
	}
	return nil
}

// tellOfCaseTwins gives notice of names that Spark could not tell apart.
func (j *job) tellOfCaseTwins(schema *arrow.Schema) {
	if first, second := conform.CaseTwins(schema.Fields()); first != nil {
		j.res.Notices.Tellf("the names %s and %s differ only by case, so Spark will refuse the file; %w changes one; "+
			"%w changes all", colpath.Format(first...), colpath.Format(second...), setting.Rename, setting.CleanNames)
	}
}
