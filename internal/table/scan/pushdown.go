package scan

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/table/hive"
)

// partition returns a file's partition values, each as an array of one element.
func (q *query) partition(f *File) ([]arrow.ArrayData, error) {
	values := make([]arrow.ArrayData, len(q.table.Partitions))
	for i, column := range q.table.Partitions {
		value, err := hive.Parse(f.Partition[i], q.table.Schema.Field(column).Type)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	return values, nil
}

// push returns the filter for one file. It is exact if it passes no more rows than the query's.
// Without a stored schema, it settles only the tests of partition columns.
func (q *query) push(partition []arrow.ArrayData, stored *arrow.Schema) (pushed filter.Expr, exact bool, err error) {
	exact = true
	pushed = Specialize(q.filter, func(t Test) filter.Expr {
		answer, isExact, failure := q.pushTest(t, partition, stored)
		exact = exact && isExact
		if err == nil {
			err = failure
		}
		return answer
	})
	if !exact {
		// A test that waits may be the guard of a computed one, which must then wait too.
		pushed = Specialize(pushed, func(t Test) filter.Expr {
			if t.IsGeneral() {
				return Always
			}
			return t.On(t.Path())
		})
	}
	return pushed, exact, err
}

// pushTest is push for one test.
func (q *query) pushTest(
	t Test, partition []arrow.ArrayData, stored *arrow.Schema,
) (_ filter.Expr, exact bool, _ error) {
	bound := q.bind(t)
	if t.IsGeneral() || bound.Columns()[0].Whole {
		pushed, exact := q.pushGeneral(t, partition, stored)
		return pushed, exact, nil
	}
	column := bound.Columns()[0]
	if key := slices.Index(q.table.Partitions, column.Indices[0]); key >= 0 {
		answer, err := answerFor(bound, partition[key])
		return answer, true, err
	}
	if stored == nil {
		return Always, false, nil
	}
	path, _, storedField := q.locate(column.Indices, stored)
	storedType := storedField.Type
	if storedType == nil || storedType.ID() == arrow.NULL { // The column is null throughout this file.
		null, err := conform.Nulls(memory.DefaultAllocator, column.Type, 1)
		if err != nil {
			return Never, true, err
		}
		answer, err := answerFor(bound, null)
		return answer, true, err
	}
	if !comparesAlike(storedType, column.Type) { // The test must wait until the column has been cast.
		return Always, false, nil
	}
	return t.On(path), true, nil
}

// pushGeneral is push for a test that is computed. It is settled here if it reads only partition columns and those that
// the file lacks, and passed on if the file stores all its columns just as the table has them, or as Variants of
// any shredding. Otherwise it waits for the table's rows.
func (q *query) pushGeneral(t Test, partition []arrow.ArrayData, stored *arrow.Schema) (_ filter.Expr, exact bool) {
	bound := q.bind(t)
	var constants []arrow.ArrayData
	var variantsAt []relocation
	isStoredAlike := stored != nil
	for _, column := range bound.Columns() {
		if key := slices.Index(q.table.Partitions, column.Indices[0]); key >= 0 {
			constants = append(constants, partition[key])
			isStoredAlike = false
			continue
		}
		if stored == nil {
			continue
		}
		path, wanted, storedField := q.locate(column.Indices, stored)
		storedType := storedField.Type
		if storedType != nil && variants.Is(wanted) {
			isStoredAlike = isStoredAlike && variants.Is(storedField)
			variantsAt = append(variantsAt, relocation{column.Path, path})
			continue
		}
		if storedType == nil {
			null, err := conform.Nulls(memory.DefaultAllocator, column.Type, 1)
			if err != nil {
				return Always, false
			}
			constants = append(constants, null)
		}
		isStoredAlike = isStoredAlike && slices.Equal(path, column.Path) && arrow.TypeEqual(storedType, column.Type) &&
			q.matchesInPlace(column.Type, storedType)
	}
	if len(constants) == len(bound.Columns()) {
		// An error counts only if the other tests leave a row, so it is left for the rows to raise.
		if answer, err := answerFor(bound, constants...); err == nil {
			return answer, true
		}
	} else if isStoredAlike {
		return relocate(t.On(t.Path()), variantsAt), true
	}
	return Always, false
}

// A relocation is the path of a field in the table, and in a file.
type relocation struct{ from, to []string }

// relocate returns a filter with the file's names at the start of the paths that lead into some fields.
func relocate(e filter.Expr, fields []relocation) filter.Expr {
	if fields == nil {
		return e
	}
	return filter.Expr(syntax.Tree(e).MapPaths(func(path []string) []string {
		for _, field := range fields {
			if len(path) >= len(field.from) && slices.Equal(path[:len(field.from)], field.from) {
				return slices.Concat(field.to, path[len(field.from):])
			}
		}
		return path
	}))
}

// matchesInPlace reports whether the structs within two equal types have their fields matched one to one, in order.
// Fields that are matched by id may have exchanged their names.
func (q *query) matchesInPlace(wanted, stored arrow.DataType) bool {
	switch wanted := arrays.Storage(wanted).(type) {
	case *arrow.StructType:
		have := arrays.Storage(stored).(*arrow.StructType).Fields()
		for i, place := range q.match(wanted.Fields(), have) {
			if place != i || !q.matchesInPlace(wanted.Field(i).Type, have[i].Type) {
				return false
			}
		}
	case *arrow.MapType:
		have := arrays.Storage(stored).(*arrow.MapType)
		return q.matchesInPlace(wanted.KeyType(), have.KeyType()) &&
			q.matchesInPlace(wanted.ItemType(), have.ItemType())
	case arrow.ListLikeType:
		return q.matchesInPlace(wanted.Elem(), arrays.Storage(stored).(arrow.ListLikeType).Elem())
	}
	return true
}

// answerFor settles a test of columns that each have one value in every row.
func answerFor(test *predicate.Bound, values ...arrow.ArrayData) (filter.Expr, error) {
	mask, err := test.Evaluate(1, values)
	if err != nil || mask[0] == 0 {
		return Never, err
	}
	return Always, nil
}

// bind returns a test as bound to the table's schema. The files share it.
func (q *query) bind(t Test) *predicate.Bound {
	bound, ok := q.tests.Load(t)
	if !ok {
		bound, _ = predicate.Bind(t.On(t.Path()), q.table.Schema) // It cannot fail, since the whole filter did not.
		q.tests.Store(t, bound)
	}
	return bound.(*predicate.Bound)
}

// locate returns a field of the table, and the same in a file with its path there. That has no type if it is absent.
func (q *query) locate(indices []int, stored *arrow.Schema) (path []string, inTable, inFile arrow.Field) {
	wanted := q.table.Schema.Fields()
	have := stored.Fields()
	for _, index := range indices {
		place := q.match(wanted[index:index+1], have)[0]
		if place < 0 {
			return nil, arrow.Field{}, arrow.Field{}
		}
		inTable = wanted[index]
		inFile = have[place]
		path = append(path, inFile.Name)
		wanted = structFields(inTable.Type)
		have = structFields(inFile.Type)
	}
	return path, inTable, inFile
}

func structFields(t arrow.DataType) []arrow.Field {
	if s, ok := conform.Plain(t).(*arrow.StructType); ok {
		return s.Fields()
	}
	return nil
}

// comparesAlike reports whether every literal stands for the same value in both types. Floats round it differently.
func comparesAlike(stored, wanted arrow.DataType) bool {
	if dictionary, ok := stored.(*arrow.DictionaryType); ok {
		stored = dictionary.ValueType
	}
	if stored.ID() == arrow.EXTENSION || wanted.ID() == arrow.EXTENSION || arrow.IsFloating(wanted.ID()) {
		return arrow.TypeEqual(stored, wanted)
	}
	return conform.Suits(stored, wanted)
}
