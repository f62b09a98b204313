package convert

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/setting"
)

// Inputs that can be opened twice show their schemas beforehand. If those differ, this file unites them by the rules
// for Parquet files.

// preview opens all of an input under its new names, for a look that the report does not count.
func (s *ipcSource) preview(file *input.Source) (array.RecordReader, error) {
	scout := &ipcSource{job: s.job, isPreview: true}
	return scout.readInput(file, selection{})
}

// differingSchemas returns the schema of each input, or nil if they are all alike or cannot be seen beforehand.
func (s *ipcSource) differingSchemas() ([]*arrow.Schema, error) {
	if len(s.fileList) < 2 || s.Describe().hasPipe {
		return nil, nil
	}
	schemas, err := s.schemas()
	differs := func(schema *arrow.Schema) bool { return describeMisfit(schemas[0], schema) != "" }
	if !slices.ContainsFunc(schemas, differs) {
		return nil, err
	}
	return schemas, nil
}

// schemas previews each input.
func (s *ipcSource) schemas() ([]*arrow.Schema, error) {
	schemas := make([]*arrow.Schema, len(s.fileList))
	for i, file := range s.fileList {
		in, err := s.preview(file)
		if err != nil {
			return nil, err
		}
		schemas[i] = in.Schema()
		in.Release()
	}
	return schemas, nil
}

// readUnited reads the inputs as part of the table that unites those of whole, which have different schemas. Only
// for a shard is whole another source than s.
func (s *ipcSource) readUnited(whole *ipcSource, schemas []*arrow.Schema) (array.RecordReader, error) {
	if err := s.job.checkRenamed(!s.isDivided()); err != nil {
		return nil, err
	}
	united, err := whole.unite(schemas)
	if err != nil {
		return nil, err
	}
	if whole != s {
		if schemas, err = s.schemas(); err != nil {
			return nil, err
		}
	}
	want, err := s.want.within(united, s.job.retyping)
	if err != nil {
		return nil, err
	}
	var current array.RecordReader
	release := func() {
		if current != nil {
			current.Release()
			current = nil
		}
	}
	opened := 0
	next := func() (arrow.RecordBatch, error) {
		for current == nil || !current.Next() {
			if current != nil && current.Err() != nil {
				return nil, current.Err()
			}
			release()
			if opened == len(schemas) {
				return nil, nil
			}
			in, err := s.readAs(united, s.fileList[opened], schemas[opened])
			if err != nil {
				return nil, err
			}
			current = in
			opened++
		}
		current.RecordBatch().Retain()
		return current.RecordBatch(), nil
	}
	return s.job.applyTransforms(inputTransforms, want, batches.New(united, next, release))
}

// isNeeded reports whether the selection reads any of a column.
func (s *ipcSource) isNeeded(column string) bool {
	startsThere := func(path string) bool { return slices.Contains(rootsOf(path), column) }
	switch {
	case slices.Contains(expr.Of(s.want.filter).Names(), column):
		return true
	case s.want.columns != nil:
		return slices.ContainsFunc(s.want.columns, startsThere)
	}
	return !slices.Contains(s.want.drop, column) && !slices.Contains(s.want.drop, colpath.Format(column))
}

// unite returns the schema that holds all inputs. A column that is not needed gets the null type, which suits all.
func (s *ipcSource) unite(schemas []*arrow.Schema) (*arrow.Schema, error) {
	fields := make([][]arrow.Field, len(schemas))
	metadata := make([]arrow.Metadata, len(schemas))
	for i, schema := range schemas {
		retyped := s.job.retyping.Apply(schema).Schema
		fields[i] = retyped.Fields()
		metadata[i] = retyped.Metadata()
		for column, field := range fields[i] {
			if !s.isNeeded(field.Name) {
				fields[i][column].Type = arrow.Null
			}
		}
	}
	united, conflict := s.uniteFields(fields)
	// A clash of meanings says more than the conflict of types that may come with it.
	marks, clash := schemameta.Compare(len(fields), func(i int) schemameta.Input {
		return schemameta.Input{Fields: fields[i], Metadata: metadata[i]}
	})
	if clash != nil {
		return nil, fault.Input("%s and %s have different columns: %s; %w can leave it out",
			s.fileList[clash.First].Name, s.fileList[clash.Second].Name, clash, setting.Columns)
	}
	if conflict != nil {
		return nil, conflict
	}
	return schemameta.Reordered(marks.Unite(united)), nil
}

// uniteFields takes the fields of each input. Where the type of a column that has no values stands in the way, it
// changes that to the null type.
func (s *ipcSource) uniteFields(fields [][]arrow.Field) ([]arrow.Field, error) {
	for {
		united, conflict := conform.Unite(len(fields), func(i int) []arrow.Field { return fields[i] })
		if conflict == nil {
			settled, err := s.forgetNullFloats(united, fields)
			if err != nil {
				return nil, err
			}
			if settled {
				continue
			}
			return united, nil
		}
		settled, err := s.forgetNullType(conflict.Difference.Path[0], fields, conflict.Second, conflict.First)
		if err != nil {
			return nil, err
		}
		if !settled {
			return nil, conflict.Explain(s.fileList[conflict.First].Name, s.fileList[conflict.Second].Name)
		}
	}
}

// forgetNullFloats is forgetNullType for the columns in which floats would make doubles of 64-bit integers.
func (s *ipcSource) forgetNullFloats(united []arrow.Field, fields [][]arrow.Field) (settled bool, _ error) {
	var strained []string
	inputs := make([]int, len(fields))
	for i := range fields {
		inputs[i] = i
		strained = append(strained, conform.Strained(united, fields[i])...)
	}
	slices.Sort(strained)
	for _, name := range slices.Compact(strained) {
		if settled, err := s.forgetNullType(name, fields, inputs...); settled || err != nil {
			return settled, err
		}
	}
	return false, nil
}

// forgetNullType gives a column the null type in the first of some inputs that has no values in it.
func (s *ipcSource) forgetNullType(name string, fields [][]arrow.Field, inputs ...int) (settled bool, _ error) {
	for _, i := range inputs {
		column := slices.IndexFunc(fields[i], func(f arrow.Field) bool { return f.Name == name })
		if column < 0 || fields[i][column].Type.ID() == arrow.NULL {
			continue
		}
		hasValues, err := s.hasValues(s.fileList[i], column)
		if err != nil {
			return false, err
		}
		if !hasValues {
			fields[i][column].Type = arrow.Null
			fields[i][column].Nullable = true
			return true, nil
		}
	}
	return false, nil
}

// hasValues reads an input up to the first value of a column that is not null.
func (s *ipcSource) hasValues(file *input.Source, column int) (bool, error) {
	in, err := s.preview(file)
	if err != nil {
		return false, err
	}
	defer in.Release()
	for in.Next() {
		if values := in.RecordBatch().Column(column); values.NullN() < values.Len() {
			return true, nil
		}
	}
	return false, in.Err()
}

// readAs reads the needed columns of an input, and gives them the united schema.
func (s *ipcSource) readAs(united *arrow.Schema, file *input.Source, own *arrow.Schema) (array.RecordReader, error) {
	needed := []string{}
	for _, field := range own.Fields() {
		if s.isNeeded(field.Name) {
			needed = append(needed, colpath.Format(field.Name))
		}
	}
	if len(needed) == own.NumFields() {
		needed = nil
	}
	in, err := s.readInput(file, selection{columns: needed})
	if err != nil {
		return nil, err
	}
	in = s.job.retyped(in, file)
	plan := conform.Caster{Allocator: s.job.res.Allocator, Advice: conform.ErrUniting}.Plan(united, in.Schema())
	return s.job.converted(in, file, united, plan.Growth(in.Schema()), plan.Apply), nil
}

// retyped gives the batches of one input their given types. It takes over the caller's reference.
func (j *job) retyped(in array.RecordReader, file *input.Source) array.RecordReader {
	retyped := j.retyping.Apply(in.Schema())
	if !retyped.Changes() {
		return in
	}
	return j.converted(in, file, retyped.Schema, retyped.Growth(in.Schema()), retyped.Convert)
}

// converted replaces each batch of one input by as many as its growth needs. It takes over the caller's reference.
func (j *job) converted(
	in array.RecordReader, file *input.Source, schema *arrow.Schema, growth *conform.Growth,
	convert func(arrow.RecordBatch) (arrow.RecordBatch, error),
) array.RecordReader {
	var before int64  // the rows of earlier batches
	var end, rows int // of the latest slice, and of the input's current batch
	locate := func(err error) error {
		place := origin.Of(in.RecordBatch())
		if place.Place == nil { // Then no row has been skipped.
			place = origin.From(file.Name, before)
		}
		return fmt.Errorf("%s: %w", file.Name, place.Locate(err))
	}
	next := func() (_ arrow.RecordBatch, err error) {
		if end == rows {
			if !in.Next() {
				return nil, in.Err()
			}
			before += int64(rows)
			end = 0
			rows = int(in.RecordBatch().NumRows())
		}
		start := end
		end, err = growth.Cut(in.RecordBatch(), start, j.res)
		if err != nil {
			return nil, locate(err)
		}
		slice := arrays.Slice(in.RecordBatch(), start, end)
		defer slice.Release()
		batch, err := convert(slice)
		if err != nil {
			return nil, locate(fault.MoveRow(err, func(row int64) int64 { return int64(start) + row }))
		}
		return origin.Of(slice).Attach(batch), nil
	}
	return batches.New(schema, next, in.Release)
}
