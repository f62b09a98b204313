package table

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/table/scan"
)

// A writer must give some type to a column that has no values: pandas gives double, and we give string. This file finds
// such columns, so that their types do not keep files apart. It costs another look at the footers, and so runs only
// after a conflict.

// findNullLeaves returns scan.NullLeaves for each file.
func (t *Table) findNullLeaves() ([][]bool, error) {
	byFile := make([][]bool, len(t.Files))
	err := parallel.Each(scan.Requests, len(t.Files), func(i int) (err error) {
		byFile[i], err = scan.NullLeaves(t.ctx, t.Storage, t.Files[i], t.opts)
		return err
	})
	return byFile, err
}

// forgetNullTypes gives the null type to the parts of a column in which a file has no values. If no file has any, the
// first keeps its type.
func (t *Table) forgetNullTypes(column string, nullLeaves [][]bool) {
	types := make([]arrow.DataType, len(t.Files))
	first := -1
	hasValues := false
	for i, f := range t.Files {
		types[i] = typeOfValues(f.Schema, column, nullLeaves[i])
		if types[i] == nil {
			continue
		}
		if first < 0 {
			first = i
		}
		hasValues = hasValues || types[i].ID() != arrow.NULL
	}
	if !hasValues && first >= 0 {
		types[first] = nil
	}
	for i, f := range t.Files {
		if types[i] != nil {
			fields := f.Schema.Fields()
			fields[f.Schema.FieldIndices(column)[0]].Type = types[i]
			t.Files[i].Schema = t.intern(arrow.NewSchema(fields, new(f.Schema.Metadata())))
		}
	}
}

// typeOfValues returns the type of a column with the null type for each leaf that has no values, or nil if the file
// lacks the column.
func typeOfValues(schema *arrow.Schema, column string, isNull []bool) arrow.DataType {
	if !schema.HasField(column) || countLeaves(schema.Fields()) != len(isNull) {
		return nil
	}
	index := schema.FieldIndices(column)[0]
	return withNullLeaves(schema.Field(index), isNull[countLeaves(schema.Fields()[:index]):])
}

// withNullLeaves takes the flags of t's leaves, and any that follow. It leaves the keys of maps and the insides of
// extensions and Variants as they are.
func withNullLeaves(field arrow.Field, isNull []bool) arrow.DataType {
	switch t := field.Type.(type) {
	case *arrow.MapType:
		item := t.ItemField()
		item.Type = withNullLeaves(item, isNull[countLeaves([]arrow.Field{t.KeyField()}):])
		return arrow.MapOfFields(t.KeyField(), item)
	case *arrow.StructType, arrow.ListLikeType:
		if variants.Is(field) {
			break
		}
		fields := t.(arrow.NestedType).Fields()
		for i := range fields {
			leaves := countLeaves(fields[i : i+1])
			fields[i].Type = withNullLeaves(fields[i], isNull)
			isNull = isNull[leaves:]
		}
		return arrays.WithFields(t, fields)
	}
	if slices.Contains(isNull[:countLeaves([]arrow.Field{field})], false) {
		return field.Type
	}
	return arrow.Null
}

// countLeaves counts the Parquet columns that hold some fields.
func countLeaves(fields []arrow.Field) (leaves int) {
	for _, field := range fields {
		if nested, ok := conform.Plain(field.Type).(arrow.NestedType); ok {
			leaves += countLeaves(nested.Fields())
		} else {
			leaves++
		}
	}
	return leaves
}
