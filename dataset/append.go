package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/hive"
)

// SchemaForAppend returns the columns that rows must fit to be appended to a folder, or nil if it has no data. It
// leaves out a partition column whose type no file records, which may get any. A nil store is the local files.
func SchemaForAppend(ctx context.Context, store storage.Store, folder string) (*arrow.Schema, error) {
	return SchemaForAppendWith(ctx, folder, WriteOptions{Storage: store})
}

// SchemaForAppendWith is SchemaForAppend with the Storage and the keys of a write, which an encrypted folder needs.
func SchemaForAppendWith(ctx context.Context, folder string, o WriteOptions) (*arrow.Schema, error) {
	p, err := inspect(ctx, stores.OrLocal(o.Storage), folder, Append)
	if err != nil || len(p.before.Data) == 0 {
		return nil, err
	}
	p.decryption = o.decryption()
	t, err := p.sample(p.before.Data)
	if err != nil {
		return nil, err
	}
	isGuessed := func(f arrow.Field) bool { return slices.Contains(t.Guessed, f.Name) }
	return arrow.NewSchema(slices.DeleteFunc(t.Schema.Fields(), isGuessed), new(t.Schema.Metadata())), nil
}

// sample returns the table of some files. It reads only one footer for each job, whose files are all alike.
func (p *publication) sample(files []table.Entry) (*table.Table, error) {
	t := table.New(p.ctx, p.store, files, arrowbridge.ReadOptions{Decryption: p.decryption})
	t.KeepOneOfEachJob()
	return t, t.Unify()
}

// fit returns the schema in which rows of the given one are appended. It gives o the dataset's partitions, buckets and
// encryption, and fails if o has others.
func fit(p *publication, given *arrow.Schema, o *WriteOptions) (*arrow.Schema, error) {
	t, err := p.sample(p.before.Data)
	if err != nil {
		return nil, err
	}
	fields, err := fieldsForAppend(t, given.Fields())
	if err != nil {
		return nil, fault.Input("cannot append to %s: %w", location.Redact(p.folder), err)
	}
	if err := adoptLayout(t, &o.Layout); err != nil {
		return nil, fmt.Errorf("cannot append to %s: %w", location.Redact(p.folder), err)
	}
	if err := adoptEncryption(p.ctx, t, o); err != nil {
		return nil, fmt.Errorf("cannot append to %s: %w", location.Redact(p.folder), err)
	}
	metadata, conflict := schemameta.Appended(t.Schema, given)
	if conflict != nil {
		return nil, fault.Input("cannot append to %s, whose columns differ from those of the new rows: %s",
			location.Redact(p.folder), conflict)
	}
	return arrow.NewSchema(fields, &metadata), nil
}

// adoptLayout gives l the partitions and buckets of a table, or says how those that it has differ.
func adoptLayout(t *table.Table, l *Layout) error {
	if !adopt(&l.PartitionBy, t.Keys) {
		return errors.New("it is partitioned by " + listOf(t.Keys))
	}
	recorded := t.Recorded[0].Decode()
	_, bucket := hive.ParseFileName(t.Entries[0].Base)
	if bucket != hive.NoBucket && recorded.Buckets == 0 {
		// Another writer made the buckets, so only the user knows how.
		if len(l.BucketBy) > 0 {
			return nil
		}
		return fmt.Errorf("its files are in buckets; repeat their definition with %w and %w",
			setting.BucketBy, setting.Buckets)
	}
	var bucketBy []string
	for _, key := range recorded.BucketBy {
		bucketBy = append(bucketBy, key.Name)
	}
	if !adopt(&l.BucketBy, bucketBy) {
		return errors.New("it is bucketed by " + listOf(bucketBy))
	}
	if l.Buckets != 0 && l.Buckets != recorded.Buckets {
		return fmt.Errorf("it has %d buckets", recorded.Buckets)
	}
	l.Buckets = recorded.Buckets
	return nil
}

// adopt sets the columns to the dataset's, and reports whether they were unset or the same.
func adopt(columns *[]string, names []string) bool {
	same := len(*columns) == 0 || slices.EqualFunc(*columns, names, func(column, name string) bool {
		path, _ := colpath.Resolve(column, names)
		return slices.Equal(path, []string{name})
	})
	*columns = colpath.FormatEach(names)
	return same
}

func listOf(names []string) string {
	return cmp.Or(strings.Join(colpath.FormatEach(names), ","), "nothing")
}

// appendPolicy takes rows with exactly the dataset's columns, in any order, whose values can be cast to its types.
var appendPolicy = conform.Policy{Types: conform.CastOrAdopt, Nulls: conform.KeepRequired}

// fieldsForAppend returns the table's fields as new files will have them, or else says why the given ones do not fit.
func fieldsForAppend(t *table.Table, given []arrow.Field) ([]arrow.Field, error) {
	fields := t.Schema.Fields()
	for i := range fields {
		if slices.Contains(t.Guessed, fields[i].Name) {
			fields[i].Type = arrow.Null // so that it adopts the type of the new rows
		}
	}
	comparison := conform.Compare(fields, given, appendPolicy)
	refusals := comparison.Refusals()
	if len(refusals) == 0 {
		return comparison.Fields, nil
	}
	for _, d := range refusals {
		if d.Kind == conform.Extra && d.IsTopLevel() {
			return nil, errors.New("it has no column " + colpath.Format(d.Path...))
		}
	}
	first := refusals[0]
	if first.Kind == conform.Missing && first.IsTopLevel() {
		return nil, errors.New("the new rows lack its column " + colpath.Format(first.Path...))
	}
	column := first.Indices[0]
	difference := typeDifference(fields[column], given[comparison.Sources[column]])
	return nil, fmt.Errorf("%s; %w converts a column", difference, setting.Type)
}

func typeDifference(existing, added arrow.Field) string {
	return fmt.Sprintf("%s is %s there and %s in the new rows",
		colpath.Format(existing.Name), conform.TypeName(existing), conform.TypeName(added))
}

// difference says how the table of some files differs from that of the job's own, or returns "" if they can be one
// dataset. Files that are gone by now were taken back by their writer, and are in nobody's way.
func (p *publication) difference(own, others []table.Entry) (string, error) {
	if len(own) == 0 || len(others) == 0 {
		return "", nil
	}
	ours, err := p.sample(own)
	if err != nil {
		return "", err
	}
	for len(others) > 0 {
		theirs, err := p.sample(others)
		if err == nil {
			return tableDifference(ours, theirs), nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		left := slices.DeleteFunc(slices.Clone(others), func(e table.Entry) bool {
			_, err := p.store.Stat(p.ctx, e.Name())
			return errors.Is(err, fs.ErrNotExist)
		})
		if len(left) == len(others) {
			return "", err
		}
		others = left
	}
	return "", nil
}

func tableDifference(ours, theirs *table.Table) string {
	if difference := layoutDifference(ours, theirs); difference != "" {
		return difference
	}
	if difference := encryptionDifference(ours, theirs); difference != "" {
		return difference
	}
	return columnDifference(ours, theirs)
}

func layoutDifference(ours, theirs *table.Table) string {
	if !slices.Equal(ours.Keys, theirs.Keys) {
		return "it is partitioned by " + listOf(theirs.Keys)
	}
	own := ours.Recorded[0].Decode()
	other := theirs.Recorded[0].Decode()
	_, bucket := hive.ParseFileName(theirs.Entries[0].Base)
	sameName := func(a, b arrow.Field) bool { return a.Name == b.Name }
	switch {
	case bucket != hive.NoBucket && other.Buckets == 0 && own.Buckets > 0: // only the user knows how, as in adoptLayout
		return ""
	case own.Buckets != other.Buckets:
		return fmt.Sprintf("it has %d buckets", other.Buckets)
	case !slices.EqualFunc(own.BucketBy, other.BucketBy, sameName):
		return "it is bucketed by other columns"
	}
	return ""
}

// columnDifference is stricter than appendPolicy, because files that are written can no longer be converted.
func columnDifference(ours, theirs *table.Table) string {
	own := ours.Schema.Fields()
	fitted, err := fieldsForAppend(theirs, own)
	if err != nil {
		difference, _, _ := strings.Cut(err.Error(), "; ") // The files are written, so no advice helps.
		return difference
	}
	samePlainType := conform.Policy{Types: conform.SamePlainType, Nulls: conform.KeepRequired}
	for i, j := range conform.ByName(fitted, own) {
		fits := func(policy conform.Policy) bool { return conform.Compare(fitted[i:i+1], own[j:j+1], policy).Fits() }
		// The names and nullability of nested fields may differ between writers, and a key's type is not in the files.
		id := own[j].Type.ID()
		needOnlyUnite := arrow.IsNested(id) || id == arrow.NULL || slices.Contains(ours.Keys, own[j].Name)
		if !fits(conform.Uniting()) || !needOnlyUnite && !fits(samePlainType) {
			return typeDifference(fitted[i], own[j])
		}
	}
	return ""
}
