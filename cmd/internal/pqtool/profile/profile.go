// Package profile describes the values of every column in one pass.
//
// Each column, and each field, item, key and value inside one, has a summary of its own. Summaries advance side by
// side, and each takes its values one at a time in the order of the rows. So nothing depends on the threads or on where
// batches end.
package profile

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/text/typespec"
)

// chunk is the most slots that are handed on at once.
const chunk = 1024

// toItems is the step from a list or a map to what it holds.
const toItems = -1

// A node is a column, or something nested in one.
type node struct {
	name   string
	kind   arrow.DataType
	column int
	steps  []int // from the column down: the index of a struct's field, or toItems
	slots  int64
	nulls  int64
	values *summary // nil for a nested type
}

// Read profiles all the rows of r. The summaries together keep within res.Memory.
func Read(r array.RecordReader, res resources.Resources) (*Report, error) {
	var nodes []*node
	for i, field := range r.Schema().Fields() {
		nodes = appendNodes(nodes, node{name: field.Name, kind: field.Type, column: i})
	}
	for _, n := range nodes {
		t := valueType(n.kind)
		if n.isGeometry() {
			t = arrow.BinaryTypes.String
		}
		if !isNested(t) {
			n.values = newSummary(t, resources.ProfiledColumn(res.Memory, len(nodes)))
		}
	}
	report := &Report{Columns: make([]Column, len(nodes))}
	for r.Next() {
		batch := r.RecordBatch()
		report.Rows += batch.NumRows()
		err := parallel.Each(res.Threads, len(nodes), func(i int) error {
			column := batch.Column(nodes[i].column)
			if nodes[i].isGeometry() {
				return nodes[i].addGeometries(column)
			}
			nodes[i].addColumn(column)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	for i, n := range nodes {
		report.Columns[i] = Column{Name: n.name, Type: render.TypeName(n.kind), Values: n.slots - n.nulls, Nulls: n.nulls}
		if n.values != nil {
			n.values.describe(&report.Columns[i])
		}
	}
	return report, nil
}

// valueType returns t without dictionaries and runs.
func valueType(t arrow.DataType) arrow.DataType {
	switch storage := arrays.Storage(t).(type) {
	case *arrow.DictionaryType:
		return valueType(storage.ValueType)
	case *arrow.RunEndEncodedType:
		return valueType(storage.Encoded())
	}
	return t
}

func isNested(t arrow.DataType) bool {
	_, is := arrays.Storage(t).(arrow.NestedType)
	return is
}

// appendNodes appends n and everything inside it.
func appendNodes(nodes []*node, n node) []*node {
	return appendInside(append(nodes, &n), n)
}

func appendInside(nodes []*node, n node) []*node {
	inner := func(suffix string, t arrow.DataType, step int) node {
		return node{name: n.name + suffix, kind: t, column: n.column, steps: append(slices.Clip(n.steps), step)}
	}
	switch t := arrays.Storage(valueType(n.kind)).(type) {
	case *arrow.StructType:
		for i, field := range t.Fields() {
			nodes = appendNodes(nodes, inner("."+colpath.Format(field.Name), field.Type, i))
		}
	case *arrow.MapType:
		return appendInside(nodes, inner("[]", t.Elem(), toItems)) // an entry itself is never null
	case arrow.ListLikeType:
		return appendNodes(nodes, inner("[]", t.Elem(), toItems))
	}
	return nodes
}

func (n *node) addColumn(column arrow.Array) {
	var room [chunk]int
	for from := 0; from < column.Len(); from += chunk {
		slots := room[:min(chunk, column.Len()-from)]
		for i := range slots {
			slots[i] = from + i
		}
		n.add(column, slots, n.steps)
	}
}

// isGeometry reports a top-level column of geometries, which is summed up as WKT.
func (n *node) isGeometry() bool { return len(n.steps) == 0 && geoarrow.Is(n.kind) }

func (n *node) addGeometries(column arrow.Array) error {
	caster := conform.Caster{Allocator: memory.DefaultAllocator}
	data, err := caster.Convert(column.Data(), &typespec.Spec{Type: arrow.BinaryTypes.String})
	if err != nil {
		return err
	}
	defer data.Release()
	texts := array.MakeFromData(data)
	defer texts.Release()
	n.addColumn(texts)
	return nil
}

// add follows steps down from some slots of a, and takes what is at their end. It overwrites slots.
func (n *node) add(a arrow.Array, slots, steps []int) {
	if extension, is := a.(array.ExtensionArray); is {
		n.add(extension.Storage(), slots, steps)
		return
	}
	valid := dropNulls(a, slots)
	if !slices.Contains(steps, toItems) {
		// The fields of a null struct are null, but a null list has no items.
		n.slots += int64(len(slots) - len(valid))
		n.nulls += int64(len(slots) - len(valid))
	}
	switch a := a.(type) {
	case *array.Dictionary:
		for i, slot := range valid {
			valid[i] = a.GetValueIndex(slot)
		}
		// Dictionary would store the entries in a, which the nodes of other threads read too.
		entries := array.MakeFromData(a.Data().Dictionary())
		defer entries.Release()
		n.add(entries, valid, steps)
		return
	case *array.RunEndEncoded:
		for i, slot := range valid {
			valid[i] = a.GetPhysicalIndex(slot)
		}
		n.add(a.Values(), valid, steps)
		return
	}
	if len(steps) == 0 {
		n.slots += int64(len(valid))
		if n.values != nil && len(valid) > 0 {
			n.values.add(a, valid)
		}
		return
	}
	if fields, isStruct := a.(*array.Struct); isStruct {
		n.add(fields.Field(steps[0]), valid, steps[1:])
		return
	}
	n.addItems(a.(array.ListLike), valid, steps[1:])
}

func (n *node) addItems(lists array.ListLike, slots, steps []int) {
	var room [chunk]int
	items := room[:0]
	for _, slot := range slots {
		for at, end := lists.ValueOffsets(slot); at < end; at++ {
			items = append(items, int(at))
			if len(items) == chunk {
				n.add(lists.ListValues(), items, steps)
				items = items[:0]
			}
		}
	}
	n.add(lists.ListValues(), items, steps)
}

func dropNulls(a arrow.Array, slots []int) []int {
	if a.DataType().ID() == arrow.NULL {
		return nil
	}
	validity := arrays.Validity(a.Data())
	if validity == nil {
		return slots
	}
	offset := a.Data().Offset()
	valid := slots[:0]
	for _, slot := range slots {
		if bitmap.Get(validity, offset+slot) {
			valid = append(valid, slot)
		}
	}
	return valid
}
