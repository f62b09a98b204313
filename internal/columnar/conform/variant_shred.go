package conform

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// NeedsShredding reports whether a schema has a Variant that was built or rebuilt, and so has no shredding of its own.
func NeedsShredding(schema *arrow.Schema) bool {
	return slices.ContainsFunc(schema.Fields(), func(field arrow.Field) bool { return variants.HasBuilt(field.Type) })
}

// A Shredding is the conversion that shreds such Variants, in columns and in structs. Those in lists and maps stay as
// they are, because DuckDB 1.5 cannot read an empty list of shredded ones.
type Shredding struct {
	*Plan
	Schema *arrow.Schema
	// Spared names the columns in which a Variant has frequent paths, and is not shredded because it has nulls.
	Spared []string

	sparesNulls bool
}

// NewShredding chooses the shredding that suits a sample of rows. With sparesNulls, it leaves a Variant as it is if
// the sample lacks it in some row.
func NewShredding(
	mem memory.Allocator, schema *arrow.Schema, sample []arrow.RecordBatch, sparesNulls bool,
) (*Shredding, error) {
	s := &Shredding{sparesNulls: sparesNulls}
	fields := schema.Fields()
	sources := make([]int, len(fields))
	for i, field := range fields {
		sources[i] = i
		var column []arrow.ArrayData
		for _, batch := range sample {
			column = append(column, batch.Column(i).Data())
		}
		var err error
		if fields[i].Type, err = s.choose(field.Name, field.Type, column, false); err != nil {
			return nil, err
		}
	}
	s.Schema = arrow.NewSchema(fields, new(schema.Metadata()))
	s.Plan = Caster{Allocator: mem, shreds: true}.PlanColumns(s.Schema, sources)
	return s, nil
}

// choose returns t with a shredding for each built Variant in it. hasNulls is set if a struct around it has nulls.
func (s *Shredding) choose(
	column string, t arrow.DataType, sample []arrow.ArrayData, hasNulls bool,
) (arrow.DataType, error) {
	if !variants.HasBuilt(t) || t.ID() != arrow.STRUCT {
		return t, nil
	}
	hasNulls = hasNulls || slices.ContainsFunc(sample, hasNullSlot)
	if variants.IsBuilt(t) {
		shredded, err := variants.ChooseShredding(sample)
		if err == nil && s.sparesNulls && hasNulls && variants.IsShredded(shredded) {
			s.Spared = append(s.Spared, column)
			return t, nil
		}
		return shredded, err
	}
	children := childrenOf(t)
	for i := range children {
		var below []arrow.ArrayData
		for _, data := range sample {
			child := childSlice(data, i)
			defer child.Release()
			below = append(below, child)
		}
		var err error
		if children[i].Type, err = s.choose(column, children[i].Type, below, hasNulls); err != nil {
			return nil, err
		}
	}
	return arrays.WithFields(t, children), nil
}

// ColumnsWithNulls names the columns of an input batch in which a Variant that will be shredded has a null.
func (s *Shredding) ColumnsWithNulls(batch arrow.RecordBatch) (names []string) {
	for i, column := range batch.Columns() {
		if hasShreddedNull(column.Data(), s.Schema.Field(i).Type, false) {
			names = append(names, batch.ColumnName(i))
		}
	}
	return names
}

func hasShreddedNull(data arrow.ArrayData, to arrow.DataType, hasNulls bool) bool {
	if arrow.TypeEqual(data.DataType(), to) {
		return false
	}
	hasNulls = hasNulls || hasNullSlot(data)
	if arrow.TypeEqual(data.DataType(), variants.Type()) {
		return hasNulls
	}
	for i, field := range childrenOf(to) {
		child := childSlice(data, i)
		found := hasShreddedNull(child, field.Type, hasNulls)
		child.Release()
		if found {
			return true
		}
	}
	return false
}

func hasNullSlot(data arrow.ArrayData) bool {
	valid := arrays.Validity(data)
	return valid != nil && bitutil.CountSetBits(valid, data.Offset(), data.Len()) < data.Len()
}

// childSlice returns the part of a child that the slots of a struct refer to.
func childSlice(data arrow.ArrayData, child int) arrow.ArrayData {
	return array.NewSliceData(data.Children()[child], int64(data.Offset()), int64(data.Offset()+data.Len()))
}

// shreddingWeigher counts the values, and the slot that each row or element has in every column below it.
func shreddingWeigher(target arrow.DataType) weigher {
	perRow := arrays.NullWeight(target)
	elements := variants.NewElementWeigher(target)
	return func(data arrow.ArrayData, from, to int) int64 {
		weight := arrays.Weigh(data, from, to) + int64(to-from)*perRow
		if elements != nil {
			weight += elements.Weigh(data, from, to)
		}
		return weight
	}
}

// shred is the cast of a Variant that a Shredding has given another type.
func (c Caster) shred(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	isNull := func(slot int) bool { return c.isNull(data, slot) }
	return variants.Shred(c.Allocator, data, to.(*arrow.StructType), isNull)
}
