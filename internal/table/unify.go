package table

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/scan"
)

// Unify reads the footers, and sets the schema and the files' partition values.
func (t *Table) Unify() error {
	if err := t.readFooters(func(Entry) bool { return true }); err != nil {
		return err
	}
	if err := t.rename(); err != nil {
		return err
	}
	if t.disagreeOnGivenType() {
		t.Retyping = t.reshaping.Retyping
	}
	fields, conflict := t.uniteFields()
	distinct := firstOfEachSchema(t.Files)
	// A clash of meanings says more than the conflict of types that may come with it.
	marks, clash := schemameta.Compare(len(distinct), func(i int) schemameta.Input {
		metadata := t.Retyping.Apply(distinct[i].Schema).Schema.Metadata()
		return schemameta.Input{Fields: t.fieldsOf(distinct[i]), Metadata: metadata}
	})
	if clash != nil {
		return fault.Input("%s and %s have different columns: %s; %w can leave it out",
			location.Redact(distinct[clash.First].Name), location.Redact(distinct[clash.Second].Name),
			clash, setting.Columns)
	}
	if conflict != nil {
		return conflict
	}
	t.IsUnited = len(distinct) > 1
	fields, err := t.withKeys(fields, distinct)
	t.Schema = marks.Unite(fields)
	if len(t.Files) > 1 {
		t.Schema = schemameta.Reordered(t.Schema)
	}
	return err
}

// fieldsOf returns the fields that a file brings to the table.
func (t *Table) fieldsOf(f scan.File) []arrow.Field {
	fields := neededFields(&t.opts)(t.Retyping.Apply(f.Schema).Schema)
	for i, field := range fields {
		if variants.Is(field) && readsOnlyStorage(&t.opts, field) {
			fields[i].Type = arrays.Storage(field.Type)
			fields[i].Metadata = arrays.WithoutMeaning(field.Metadata)
		}
	}
	return t.withoutDropped(fields)
}

// readsOnlyStorage reports whether opts name nothing of a Variant column but stored parts, such as v.typed_value.a.
// The files' parts are then united as any struct's, since rebuilt values would not have them.
func readsOnlyStorage(opts *arrowbridge.ReadOptions, column arrow.Field) bool {
	readsValues := func(text string) bool {
		path, err := colpath.Parse(text)
		if err != nil || path[0] != column.Name {
			return text == column.Name
		}
		return len(path) == 1 || variants.AreKeys(column.Type, path[1:])
	}
	paths := slices.Concat(opts.Columns, expr.Of(opts.Filter).Paths())
	return opts.Columns != nil && !slices.ContainsFunc(paths, readsValues)
}

// uniteFields returns the fields that hold the values of all files. Where the types of a column stand in the way, it
// tries once more without those of the files that have no values in it.
func (t *Table) uniteFields() ([]arrow.Field, error) {
	var nullLeaves [][]bool
	retried := map[string]bool{}
	for {
		distinct := firstOfEachSchema(t.Files)
		fieldsOf := func(i int) []arrow.Field { return t.fieldsOf(distinct[i]) }
		fields, conflict := conform.Unite(len(distinct), fieldsOf)
		var doubtful []string
		if conflict != nil {
			doubtful = conflict.Difference.Path[:1]
		} else if len(distinct) > 1 {
			for i := range distinct {
				doubtful = append(doubtful, conform.Strained(fields, fieldsOf(i))...)
			}
		}
		next := slices.IndexFunc(doubtful, func(column string) bool { return !retried[column] })
		switch {
		case next < 0 && conflict == nil:
			return fields, nil
		case next < 0:
			first := location.Redact(distinct[conflict.First].Name)
			return nil, conflict.Explain(first, location.Redact(distinct[conflict.Second].Name))
		case nullLeaves == nil:
			var err error
			nullLeaves, err = t.findNullLeaves()
			if err != nil {
				return nil, err
			}
		}
		retried[doubtful[next]] = true
		t.forgetNullTypes(doubtful[next], nullLeaves)
	}
}

// neededFields returns a function that gives a file's fields. Those that opts do not read get the null type, which
// clashes with none.
func neededFields(opts *arrowbridge.ReadOptions) func(*arrow.Schema) []arrow.Field {
	needed := map[string]bool{}
	for _, column := range opts.Columns {
		if path, err := colpath.Parse(column); err == nil {
			needed[path[0]] = true
		}
		needed[column] = true
	}
	for _, column := range scan.TestedColumns(opts.Filter) {
		needed[column] = true
	}
	return func(schema *arrow.Schema) []arrow.Field {
		fields := schema.Fields()
		for i := range fields {
			if opts.Columns != nil && !needed[fields[i].Name] {
				fields[i].Type = arrow.Null
			}
		}
		return fields
	}
}

// firstOfEachSchema leaves out the files that share their schema with an earlier one.
func firstOfEachSchema(files []scan.File) []scan.File {
	var distinct []scan.File
	seen := map[*arrow.Schema]bool{}
	for _, f := range files {
		if !seen[f.Schema] {
			seen[f.Schema] = true
			distinct = append(distinct, f)
		}
	}
	return distinct
}
