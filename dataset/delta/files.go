package delta

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/stats"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/hive"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore"
)

// A target is a table as data files are written for it. It need not have been committed.
type target struct {
	*txlog.Snapshot
	stored *arrow.Schema
}

func newTarget(s *txlog.Snapshot) (target, error) {
	if path := schema.Unstorable(s.Schema); path != nil {
		return target{}, fault.Unsupported("column %s of %s holds the type void, where no file can leave it out",
			colpath.Format(path...), s.Log)
	}
	return target{s, s.Mapping.Stored(s.Schema)}, nil
}

// sinkOptions gives every column that opts name its physical name.
func (t target) sinkOptions(opts dataset.WriteOptions) sink.Options {
	physical := func(columns []string) (paths []string) {
		for _, column := range columns {
			paths = append(paths, t.Mapping.Path(t.Schema, column))
		}
		return paths
	}
	o := sink.Options{
		Storage: t.Log.Store, Folder: t.Log.Root, Name: jobPrefix + sink.NewName() + sink.NewName(), Statistics: true,
		PartitionBy: physical(quoted(t.Metadata.PartitionColumns)), ZOrder: physical(opts.ZOrder),
		FileSize: opts.FileSize, Write: opts.Write, TempDir: opts.TempDir, Notice: opts.Notice,
	}
	for _, key := range opts.SortBy {
		key.Column = t.Mapping.Path(t.Schema, key.Column)
		o.SortBy = append(o.SortBy, key)
	}
	o.Write.BloomColumns, o.Write.Encodings = physical(opts.Write.BloomColumns), map[string]pqcore.Encoding{}
	for column, encoding := range opts.Write.Encodings {
		o.Write.Encodings[t.Mapping.Path(t.Schema, column)] = encoding
	}
	return o
}

// adds returns the actions for files that a sink wrote, and their rows and bytes.
func (t target) adds(files []sink.File, dataChange bool) (adds []*txlog.Add, rows, bytes int64, _ error) {
	now := time.Now().UnixMilli()
	for _, f := range files {
		add := &txlog.Add{
			Path: txlog.EncodePath(f.Path), Size: f.Size, ModificationTime: now, DataChange: dataChange,
			Stats: stats.Format(f, t.stored, t.IndexedColumns()), Tags: txlog.Map{{Key: nanTag, Value: "true"}},
		}
		for i, value := range f.Partition {
			field := t.Schema.Fields[t.PartitionBy[i]]
			entry := txlog.Entry{Key: t.Mapping.Name(field), Null: value == nil}
			if value != nil {
				entry.Value = *value
			} else if !field.Nullable {
				return nil, 0, 0, fmt.Errorf("partition column %s may not be null or empty", colpath.Format(field.Name))
			}
			add.PartitionValues = append(add.PartitionValues, entry)
		}
		if err := t.checkPartition(f); err != nil {
			return nil, 0, 0, err
		}
		adds, rows, bytes = append(adds, add), rows+f.Rows, bytes+f.Size
	}
	return adds, rows, bytes, nil
}

// checkPartition refuses a value that has no spelling in a log, such as a date after the year 9999.
func (t target) checkPartition(f sink.File) error {
	for i, value := range f.Partition {
		name := t.Mapping.Name(t.Schema.Fields[t.PartitionBy[i]])
		if _, err := hive.Parse(value, t.stored.Field(t.stored.FieldIndices(name)[0]).Type); err != nil {
			return err
		}
	}
	return nil
}
