package conform

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// An Explosion gives a row for each element of a list, or each entry of a map, and repeats the other values. An empty
// or null list gives one row with a null. It is safe for concurrent use.
type Explosion struct {
	schema *arrow.Schema
	route  []int // the index of the list's column, and then those of the fields of structs
}

// Explode plans the Explosion of a column, or of a field that only structs lead to.
func Explode(schema *arrow.Schema, column string) (*Explosion, error) {
	routes, err := arrays.Locate(schema, []string{column})
	if err != nil {
		return nil, err
	}
	fields, err := explodeFields(schema.Fields(), routes[0], nil)
	if err != nil {
		return nil, err
	}
	exploded := schemameta.Changed(arrow.NewSchema(fields, new(schema.Metadata())), fields[routes[0][0]].Name)
	return &Explosion{schema: schemameta.Repeated(exploded), route: routes[0]}, nil
}

// explodeFields changes the fields in place.
func explodeFields(fields []arrow.Field, route []int, path []string) ([]arrow.Field, error) {
	field := &fields[route[0]]
	path = append(path, field.Name)
	if len(route) > 1 {
		t, isStruct := arrays.Storage(field.Type).(*arrow.StructType)
		if !isStruct {
			outer := colpath.Format(path...)
			return nil, fmt.Errorf("%s is a list itself, and must come first; add %w before", outer, setting.Explode.To(outer))
		}
		inner, err := explodeFields(t.Fields(), route[1:], path)
		field.Type = arrow.StructOf(inner...)
		field.Metadata = arrays.WithoutMeaning(field.Metadata)
		return fields, err
	}
	if variants.Is(*field) {
		name := colpath.Format(path...)
		return nil, fmt.Errorf("%s is a Variant, not a list; %w makes one of its arrays",
			name, setting.Type.For(name, "list<variant>"))
	}
	list, isList := arrays.Storage(field.Type).(arrow.ListLikeType)
	if !isList {
		return nil, fmt.Errorf("%s is %s, not a list", colpath.Format(path...), field.Type)
	}
	*field = arrow.Field{Name: field.Name, Type: list.Elem(), Nullable: true, Metadata: list.ElemField().Metadata}
	return fields, nil
}

// Schema returns the schema of the batches that Apply makes.
func (e *Explosion) Schema() *arrow.Schema { return e.schema }

// A BatchLimit ends a batch at so many rows, or once they weigh so many bytes.
type BatchLimit struct {
	Rows   int
	Weight int64
}

// Apply lends the rows that a batch gives to emit, in as many batches as the limit needs. If emit fails with an error
// about a row, that becomes one about the row which it came from.
func (e *Explosion) Apply(
	mem memory.Allocator, batch arrow.RecordBatch, limit BatchLimit, emit func(arrow.RecordBatch) error,
) error {
	list, err := e.listOf(mem, batch)
	if err != nil {
		return err
	}
	defer list.Release()
	values := list.Children()[0]
	if values.Len() > math.MaxInt32 {
		return errTooLong
	}
	var rows, elements []int32 // of the batch that is being gathered
	var weight int64
	flush := func() error {
		out, err := e.take(mem, batch, values, rows, elements)
		if err != nil {
			return err
		}
		defer out.Release()
		err = fault.MoveRow(emit(out), func(row int64) int64 { return int64(rows[row]) })
		rows = rows[:0]
		elements = elements[:0]
		weight = 0
		return err
	}

	offset := listOffsets(list)
	weighRepeat := repeatWeigher(batch, list)
	for row := range list.Len() {
		first, end := offset(row), offset(row+1)
		if first == end || arrays.IsNull(list, row) {
			first = -1 // which takes one null
			end = 0
		}
		repeatWeight := weighRepeat(row, end-first)
		for element := first; element < end; element++ {
			rows = append(rows, int32(row))
			elements = append(elements, int32(element))
			weight += repeatWeight
			if len(rows) < limit.Rows && weight < limit.Weight {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return flush()
}

// listOf returns the lists of a batch, with offsets. The caller releases them.
func (e *Explosion) listOf(mem memory.Allocator, batch arrow.RecordBatch) (arrow.ArrayData, error) {
	list, err := fieldAt(mem, batch.Column(e.route[0]).Data(), e.route[1:])
	if err != nil {
		return nil, err
	}
	expanded, err := arrays.Expand(mem, list)
	if expanded == nil && err == nil {
		return list, nil
	}
	list.Release()
	return expanded, err
}

// repeatWeigher returns a function that gives the weight of a row without its list. The elements need no limit, since
// together they weigh no more than they did. Weighing is slow, so the average stands for a row with few repeats.
func repeatWeigher(batch arrow.RecordBatch, list arrow.ArrayData) func(row, repeats int) int64 {
	const fewRepeats = 8
	weigh := func(from, to int) int64 {
		weight := -arrays.Weigh(list, from, to)
		for _, column := range batch.Columns() {
			weight += arrays.Weigh(column.Data(), from, to)
		}
		return max(weight, 0)
	}
	average := weigh(0, list.Len()) / int64(max(list.Len(), 1))
	return func(row, repeats int) int64 {
		if repeats <= fewRepeats {
			return average
		}
		return weigh(row, row+1)
	}
}

// take returns some rows of a batch, with the given elements of values in place of their lists.
func (e *Explosion) take(
	mem memory.Allocator, batch arrow.RecordBatch, values arrow.ArrayData, rows, elements []int32,
) (arrow.RecordBatch, error) {
	var takeOnRoute func(data arrow.ArrayData, t arrow.DataType, route []int) (arrow.ArrayData, error)
	takeOnRoute = func(data arrow.ArrayData, t arrow.DataType, route []int) (arrow.ArrayData, error) {
		if len(route) == 0 {
			return arrays.Take(mem, values, elements)
		}
		return takeStruct(mem, data, t, rows, func(i int, field arrow.ArrayData) (arrow.ArrayData, error) {
			if i == route[0] {
				return takeOnRoute(field, t.(*arrow.StructType).Field(i).Type, route[1:])
			}
			return arrays.Take(mem, field, rows)
		})
	}
	return Assemble(e.schema, int64(len(rows)), func(i int, t arrow.DataType) (arrow.ArrayData, error) {
		if i == e.route[0] {
			return takeOnRoute(batch.Column(i).Data(), t, e.route[1:])
		}
		return arrays.Take(mem, batch.Column(i).Data(), rows)
	})
}

// takeStruct returns a struct of type t with the nulls of some rows of data, and the fields that takeField makes.
func takeStruct(
	mem memory.Allocator, data arrow.ArrayData, t arrow.DataType, rows []int32,
	takeField func(i int, field arrow.ArrayData) (arrow.ArrayData, error),
) (arrow.ArrayData, error) {
	bare := array.NewData(arrow.StructOf(), data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())
	defer bare.Release()
	nulls, err := arrays.Take(mem, bare, rows)
	if err != nil {
		return nil, err
	}
	defer nulls.Release()
	children := make([]arrow.ArrayData, len(data.Children()))
	for i := range children {
		field := sliceField(data, i)
		children[i], err = takeField(i, field)
		field.Release()
		if err != nil {
			return nil, err
		}
		defer children[i].Release()
	}
	return array.NewData(t, len(rows), nulls.Buffers(), children, nulls.NullN(), 0), nil
}
