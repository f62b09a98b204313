package delta

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta/internal/schema"
	"github.com/chevron/chevron/dataset/delta/internal/stats"
	"github.com/chevron/chevron/dataset/delta/internal/txlog"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// A target is the state of a table that data files are written for. It need not have been committed.
type target struct {
	*txlog.Snapshot
	stored      *arrow.Schema // the table's columns under their physical names
	clusteredBy [][]string
}

func newTarget(s *txlog.Snapshot) (target, error) {
	if path := schema.Unstorable(s.Schema); path != nil {
		return target{}, fault.Unsupported("column %s of %s holds the type void, where no file can leave it out",
			colpath.Format(path...), s.Log)
	}
	if err := s.CheckShape(); err != nil {
		return target{}, err
	}
	clusteredBy, err := s.ClusteringColumns()
	return target{Snapshot: s, stored: s.Mapping.Stored(s.Schema), clusteredBy: clusteredBy}, err
}

// sinkOptions returns the options of the target's files. Every column that opts name gets its physical name.
func (t target) sinkOptions(opts dataset.WriteOptions, res resources.Resources) sink.Options {
	physical := func(columns []string) (paths []string) {
		for _, column := range columns {
			paths = append(paths, t.Mapping.Path(t.Schema, column))
		}
		return paths
	}
	o := sink.Options{
		Storage: t.Log.Store, Folder: t.Log.Root, Name: jobPrefix + sink.NewName() + sink.NewName(),
		PartitionBy: physical(colpath.FormatEach(t.Metadata.PartitionColumns)), ZOrder: physical(opts.ZOrder),
		FileSize: opts.FileSize, Write: opts.Write, Resources: res, PlainPartitions: opts.PlainPartitions,
	}
	o.Write.Encryption = t.physicalEncryption(opts.Write.Encryption)
	rule := protect.NewRule(o.Write.Encryption, t.stored.Fields())
	o.Summarize = func(rows int64, leaves []arrowbridge.ColumnStatistics) string {
		if t.ShowsLineage { // the log has statistics only for the schema's columns
			leaves = leaves[:len(leaves)-len(t.LineageColumns())]
		}
		return stats.Format(rows, withoutEncrypted(leaves, rule), t.stored, t.IndexedColumns(), t.clusteredBy...)
	}
	for _, key := range opts.SortBy {
		key.Column = t.Mapping.Path(t.Schema, key.Column)
		o.SortBy = append(o.SortBy, key)
	}
	o.Write.BloomColumns = physical(opts.Write.BloomColumns)
	o.Write.Encodings = map[string]pqcore.Encoding{}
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
			Stats: stats.Portable(f.Summary, t.stored), Tags: txlog.Map{{Key: nanTag, Value: "true"}},
		}
		if add.Stats != f.Summary {
			add.Tags = add.Tags.With(statsTag, f.Summary)
		}
		for i, value := range f.Partition {
			field := t.Schema.Fields[t.PartitionBy[i]]
			entry := txlog.Entry{Key: t.Mapping.Name(field), Null: value == nil}
			if value == nil && !field.Nullable {
				return nil, 0, 0, fmt.Errorf("partition column %s may not be null or empty", colpath.Format(field.Name))
			}
			if value != nil {
				entry.Value = *value
			}
			add.PartitionValues = append(add.PartitionValues, entry)
		}
		adds = append(adds, add)
		rows += f.Rows
		bytes += f.Size
	}
	return adds, rows, bytes, nil
}
