package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/typespec"
)

// newRetyping returns the casts of the types that the source does not apply as it parses, or nil if there are none.
func (j *job) newRetyping() (*conform.Retyping, error) {
	caster := conform.Caster{Allocator: j.res.Allocator, Round: j.Reshape.Round, Rounded: &j.rounded}
	var err error
	caster.Notation, caster.NullWords, err = text.Options(j.Text).Spelling()
	if err != nil {
		return nil, err
	}
	return conform.NewRetyping(j.steps.types, caster)
}

// planTypes casts columns to the given types. A source whose inputs disagree on such a column has cast it already, to
// unite them. In any other case the work is done here, where batches are computed side by side.
func planTypes(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	retyped := j.retyping.Apply(schema)
	if j.retyping.Unused(schema.Fields()) != nil {
		table, err := j.tableBeforeFlattening()
		if err != nil {
			return nil, err
		}
		if table != nil {
			j.retyping.Excuse(table)
		}
		if err := j.retyping.Unused(schema.Fields()); err != nil {
			return nil, err
		}
	}
	if !retyped.Changes() {
		return nil, nil
	}
	for i, field := range schema.Fields() {
		j.tellOfLostZones([]string{field.Name}, field.Type, retyped.Schema.Field(i).Type)
	}
	cast := oneToOne(retyped.Schema, func(batch arrow.RecordBatch, _ *cursor) (arrow.RecordBatch, error) {
		return retyped.Convert(batch)
	})
	return j.inSlices(retyped.Growth(schema), cast), nil
}

// tellOfLostZones gives notice of each timestamp, at a path or below it, that a cast leaves without its time zone.
func (j *job) tellOfLostZones(path []string, before, after arrow.DataType) {
	after = conform.Plain(after)
	switch before := conform.Plain(before).(type) {
	case *arrow.TimestampType:
		if to, ok := after.(*arrow.TimestampType); ok && before.TimeZone != "" && to.TimeZone == "" {
			column := colpath.Format(path...)
			zoned := &arrow.TimestampType{Unit: to.Unit, TimeZone: before.TimeZone}
			j.res.Notices.Tellf("column %s loses its time zone, and has the date and time in UTC; %w keeps the zone",
				column, setting.Type.For(column, typespec.Name(zoned)))
		}
	case *arrow.StructType:
		if to, ok := after.(*arrow.StructType); ok {
			for _, field := range before.Fields() {
				if kept, found := to.FieldByName(field.Name); found {
					j.tellOfLostZones(append(slices.Clip(path), field.Name), field.Type, kept.Type)
				}
			}
		}
	case *arrow.MapType:
		if to, ok := after.(*arrow.MapType); ok {
			j.tellOfLostZones(path, before.ItemType(), to.ItemType())
		}
	case arrow.ListLikeType:
		if to, ok := after.(arrow.ListLikeType); ok {
			j.tellOfLostZones(path, before.Elem(), to.Elem())
		}
	}
}

// adviseTypes adds to the error of a step that refuses the columns at some paths of text that joins a table. Inferred
// types follow the values, so the step may well have suited the earlier files.
func (j *job) adviseTypes(err error, schema *arrow.Schema, paths []string) error {
	_, infers := j.source.(inferringSource)
	table, tableErr := j.existingSchema()
	_, missing := arrays.Locate(schema, paths)
	if !infers || table == nil || tableErr != nil || missing != nil {
		return err
	}
	separator := "; "
	if _, endsWithMark := errors.AsType[*filter.Error](err); endsWithMark {
		separator = "\n"
	}
	return fmt.Errorf("%w%sthe types of text follow its values, and %w gives a column the same one in every file",
		err, separator, setting.Type)
}

// tellRounded is called at the end of a pass. Values are counted as they are cast, which may be before rows are chosen.
func (j *job) tellRounded() {
	types := "the columns' types"
	if !j.want.filter.IsZero() || j.want.limit != nil {
		types += ", counted before some rows may have been left out"
	}
	conform.TellRounded(j.res.Notices, j.rounded.Load(), types)
}

// planAbsentColumns adds, as nulls, the columns that have a given type and that the input lacks. Only those of the
// table that the rows join get this far, so that one command suits every day's file.
func planAbsentColumns(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(j.Reshape.Types)), func(path string) bool {
		return slices.ContainsFunc(rootsOf(path), schema.HasField) || j.steps.isPathColumn(path)
	})
	if len(absent) == 0 {
		return nil, nil
	}
	table, err := j.tableBeforeFlattening()
	if table == nil {
		return nil, err
	}
	var added []arrow.Field
	for _, field := range table.Fields() {
		if slices.ContainsFunc(absent, func(path string) bool { return slices.Contains(rootsOf(path), field.Name) }) {
			added = append(added, arrow.Field{Name: field.Name, Type: field.Type, Nullable: true})
		}
	}
	if added == nil {
		return nil, nil
	}
	// The later steps should see the types that they see on any other day.
	given, err := conform.NewRetyping(j.Reshape.Types, conform.Caster{})
	if err != nil {
		return nil, err
	}
	fields := append(schema.Fields(), given.Apply(arrow.NewSchema(added, nil)).Schema.Fields()...)
	extended := arrow.NewSchema(fields, new(schema.Metadata()))
	plan := conform.Caster{Allocator: j.res.Allocator}.Plan(extended, schema)
	fill := oneToOne(extended, func(batch arrow.RecordBatch, _ *cursor) (arrow.RecordBatch, error) {
		// The notice waits for rows, because text is also planned on a guess that a later record may overturn.
		for _, field := range added {
			j.res.Notices.Tellf("the input lacks %s, which will be null", colpath.Format(field.Name))
		}
		return plan.Apply(batch)
	})
	return j.inSlices(plan.Growth(schema), fill), nil
}

// tableBeforeFlattening returns the schema of the table that the rows join, or nil. It also has the paths with given
// types that flattening has made its columns of.
func (j *job) tableBeforeFlattening() (*arrow.Schema, error) {
	table, err := j.existingSchema()
	if table == nil || !j.Reshape.Flatten {
		return table, err
	}
	return conform.Unflatten(table, slices.Sorted(maps.Keys(j.Reshape.Types))), nil
}

// typedPathsIn returns the paths with a given type that a table, which may be nil, has.
func (j *job) typedPathsIn(table *arrow.Schema) (paths []string) {
	if table == nil {
		return nil
	}
	for path := range j.Reshape.Types {
		if _, err := arrays.Locate(table, []string{path}); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
