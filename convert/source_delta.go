package convert

import (
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/scan"
)

// A deltaSource reads one version of a Delta table, the same in every pass.
type deltaSource struct {
	*tableSource
	latest *delta.Reader
}

func openDelta(j *job, in *inputSet) (source, error) {
	name, err := in.deltaTable()
	if err != nil {
		return nil, err
	}
	if name == "" {
		if j.TableVersion != nil || !j.AsOf.IsZero() {
			return nil, usage("%w and %w are for a Delta table, and the input is none", setting.TableVersion, setting.AsOf)
		}
		return nil, nil
	}
	table, err := delta.Open(j.ctx, name, delta.OpenOptions{Storage: j.Storage, Version: j.TableVersion, AsOf: j.AsOf})
	if err != nil {
		return nil, err
	}
	want, err := j.pushDown(nil)
	if err != nil {
		return nil, err
	}
	renamed, err := j.parsedReshape.naming.Apply(table.Schema())
	if err != nil {
		return nil, err
	}
	if want, err = want.within(renamed.New, j.retyping); err != nil {
		return nil, err
	}
	opts := delta.ReadOptions{ReadOptions: j.readOptions(want), Shard: j.Shard}
	if err := scan.ToOldNames(renamed, &opts.ReadOptions); err != nil {
		return nil, err
	}
	if j.keyUse != nil {
		j.keyUse.renamed = renamed
	}
	s := new(deltaSource)
	s.tableSource, err = newTableSource(j, want, func() (tableReader, error) {
		reader, err := table.Read(j.readContext(), opts)
		if err != nil {
			return nil, err
		}
		s.latest = reader
		if j.parsedReshape.naming == nil {
			return deltaReader{reader, reader, table}, nil
		}
		return deltaReader{relabelled(reader, renamed), reader, table}, nil
	})
	if err != nil {
		return nil, err
	}
	s.sawAll = true
	return s, nil
}

func (s *deltaSource) Report(report *Report) {
	s.tableSource.Report(report)
	report.Table = new(s.latest.Stats())
}

// A deltaReader is the tableReader of a Delta table.
type deltaReader struct {
	array.RecordReader
	stored *delta.Reader // whose batches have the table's own names
	table  *delta.Table
}

func (r deltaReader) Stats() dataset.Stats { return r.stored.Stats().Read }

// Files has the skipped ones too, since none of them may be replaced by an output.
func (r deltaReader) Files() []string {
	files, _ := r.table.Files(filter.Expr{}) // only a filter can be wrong
	var names []string
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}
