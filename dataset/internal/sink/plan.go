package sink

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/protect"
)

// A Plan is Options resolved against a schema.
type Plan struct {
	// Stored is the schema of the files, which lack the partition columns.
	Stored *arrow.Schema
	// Partitions and Buckets are those columns, each with its hive.KeyType.
	Partitions, Buckets []arrow.Field

	schema                        *arrow.Schema // of the rows that are written, with the partition columns
	storedAt, partitionAt, hashAt []int         // the indices in schema of Stored, Partitions and Buckets
	keys                          []string      // the names of the partition columns
	sortBy                        []arrowbridge.SortKey
	zOrder                        []string
}

// Validate checks the options that do not depend on a schema.
func (o *Options) Validate() error {
	switch {
	case (len(o.BucketBy) == 0) != (o.Buckets == 0):
		return fmt.Errorf("%w and %w go together", setting.BucketBy, setting.Buckets)
	case o.Buckets < 0 || o.Buckets > hive.MaxBuckets:
		return fmt.Errorf("%w must be from 1 to %d", setting.Buckets, hive.MaxBuckets)
	case o.FileSize < 0:
		return fmt.Errorf("%w cannot be negative", setting.FileSize)
	}
	return o.Write.Validate()
}

// NewPlan checks opts against the schema of the rows.
func NewPlan(schema *arrow.Schema, opts *Options) (p *Plan, err error) {
	if schema == nil {
		return nil, errors.New("the schema is nil")
	}
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	p = &Plan{schema: schema}
	if p.partitionAt, p.Partitions, err = findKeys(schema, opts.PartitionBy, nil); err != nil {
		return nil, fmt.Errorf("%w: %w", setting.PartitionBy, err)
	}
	if p.hashAt, p.Buckets, err = findKeys(schema, opts.BucketBy, p.partitionAt); err != nil {
		return nil, fmt.Errorf("%w: %w", setting.BucketBy, err)
	}
	for _, field := range p.Partitions {
		p.keys = append(p.keys, field.Name)
		if field.Name == "" {
			return nil, fmt.Errorf("%w: a column without a name cannot name a folder", setting.PartitionBy)
		}
		if !utf8.ValidString(field.Name) {
			return nil, fmt.Errorf("%w: the name %q is not valid UTF-8", setting.PartitionBy, field.Name)
		}
	}
	var stored []arrow.Field
	for i, field := range schema.Fields() {
		if !slices.Contains(p.partitionAt, i) {
			stored = append(stored, field)
			p.storedAt = append(p.storedAt, i)
		}
	}
	if len(stored) == 0 && len(p.keys) > 0 {
		return nil, fmt.Errorf("%w names every column, which leaves none for the files", setting.PartitionBy)
	}
	p.Stored = arrow.NewSchema(stored, new(schema.Metadata()))
	p.setOrder(opts)
	return p, nil
}

// checkPlainPaths refuses to show the values of encrypted columns in the names of folders, or their hashes in those of
// files, unless the options allow it.
func (p *Plan) checkPlainPaths(opts *Options) error {
	e := opts.Write.Encryption
	if e == nil {
		return nil
	}
	rule := protect.NewRule(e, append(p.Stored.Fields(), p.Partitions...))
	for _, key := range p.keys {
		if _, hasKey := rule.Encryption().ColumnKeys[colpath.Format(key)]; hasKey {
			return fmt.Errorf("partition column %s is in the names of folders, so %w cannot encrypt it",
				colpath.Format(key), setting.EncryptColumn)
		}
	}
	shown := slices.Clone(p.keys)
	for _, field := range p.Buckets {
		shown = append(shown, field.Name)
	}
	for _, name := range shown {
		if rule.Encrypts([]string{name}) && !opts.PlainPartitions {
			return fmt.Errorf("the paths of the files would give away values of %s, which is to be encrypted; %w allows that",
				colpath.Format(name), setting.PlainPartitions)
		}
	}
	return nil
}

// setOrder takes the sort keys from opts. It leaves out partition columns, which have only one value in a file.
func (p *Plan) setOrder(opts *Options) {
	isKey := func(column string) bool {
		path, err := colpath.Resolve(column, p.keys)
		return err == nil && len(path) == 1 && slices.Contains(p.keys, path[0])
	}
	p.sortBy = slices.DeleteFunc(slices.Clone(opts.SortBy), func(k arrowbridge.SortKey) bool { return isKey(k.Column) })
	p.zOrder = slices.DeleteFunc(slices.Clone(opts.ZOrder), isKey)
}

// Sorts reports whether the rows of a file are put in an order.
func (p *Plan) Sorts() bool { return len(p.sortBy)+len(p.zOrder) > 0 }

// findKeys resolves the names of partition or bucket columns. taken has the indices that are keys already.
func findKeys(schema *arrow.Schema, columns []string, taken []int) (indices []int, keys []arrow.Field, _ error) {
	names := make([]string, schema.NumFields())
	for i := range names {
		names[i] = schema.Field(i).Name
	}
	for _, column := range columns {
		path, err := colpath.Resolve(column, names)
		if err != nil {
			return nil, nil, err
		}
		found := schema.FieldIndices(path[0])
		switch {
		case len(found) == 0:
			return nil, nil, colpath.Missing(path[:1], names)
		case len(found) > 1:
			return nil, nil, fmt.Errorf("more than one column is named %s", column)
		case variants.Is(schema.Field(found[0])):
			return nil, nil, variants.NoKey(column)
		case len(path) > 1:
			return nil, nil, fmt.Errorf("%s is not a top-level column", column)
		case slices.Contains(indices, found[0]) || slices.Contains(taken, found[0]):
			return nil, nil, fmt.Errorf("%s is named twice among the partition and bucket columns", column)
		}
		field := schema.Field(found[0])
		t := hive.KeyType(field.Type)
		if t == nil {
			return nil, nil, fmt.Errorf("%s is %s, and a key is text, a number, a boolean, a date or a timestamp",
				column, field.Type)
		}
		indices = append(indices, found[0])
		keys = append(keys, arrow.Field{Name: field.Name, Type: t, Nullable: true})
	}
	return indices, keys, nil
}

// HasSchema reports whether a batch's columns have the names and types of a schema's.
func HasSchema(batch arrow.RecordBatch, schema *arrow.Schema) bool {
	same := func(a, b arrow.Field) bool { return a.Name == b.Name && arrow.TypeEqual(a.Type, b.Type) }
	return batch != nil && (batch.Schema() == schema || slices.EqualFunc(batch.Schema().Fields(), schema.Fields(), same))
}
