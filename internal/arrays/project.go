package arrays

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/colpath"
)

// A Projection keeps some columns of a batch, or some fields inside them, in the order they were first named.
type Projection struct {
	schema *arrow.Schema
	root   choice
}

// A choice is a field that is kept, whole or with the chosen children only.
type choice struct {
	index    int
	whole    bool
	children []*choice
	field    arrow.Field
}

// Project plans a projection. A path such as actor.geo.lat names the fields of structs, and passes through lists and
// the values of maps without naming them.
func Project(schema *arrow.Schema, paths []string) (*Projection, error) {
	p, fields := &Projection{}, schema.Fields()
	topLevel := names(fields)
	for _, text := range paths {
		path, err := colpath.Resolve(text, topLevel)
		if err != nil {
			return nil, err
		}
		if err := p.root.choose(fields, path, 0); err != nil {
			return nil, err
		}
	}
	metadata := schema.Metadata()
	p.schema = arrow.NewSchema(p.root.narrowChildren(), &metadata)
	return p, nil
}

func names(fields []arrow.Field) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}

func (c *choice) child(fields []arrow.Field, index int) *choice {
	if i := slices.IndexFunc(c.children, func(child *choice) bool { return child.index == index }); i >= 0 {
		return c.children[i]
	}
	c.children = append(c.children, &choice{index: index, field: fields[index]})
	return c.children[len(c.children)-1]
}

// choose finds path[depth] among c's fields.
func (c *choice) choose(fields []arrow.Field, path []string, depth int) error {
	isWanted := func(field arrow.Field) bool { return field.Name == path[depth] }
	index := slices.IndexFunc(fields, isWanted)
	switch {
	case index < 0:
		return colpath.Missing(path[:depth+1], names(fields))
	case slices.ContainsFunc(fields[index+1:], isWanted):
		return fmt.Errorf("more than one column is named %s", colpath.Format(path[:depth+1]...))
	}
	c = c.child(fields, index)
	if depth == len(path)-1 {
		c.whole = true
		return nil
	}
	for {
		switch t := Storage(c.field.Type).(type) {
		case *arrow.StructType:
			return c.choose(t.Fields(), path, depth+1)
		case *arrow.MapType:
			entries := c.child(t.Fields(), 0)
			pair := t.Elem().(*arrow.StructType).Fields()
			entries.child(pair, 0).whole = true
			c = entries.child(pair, 1)
		case arrow.ListLikeType:
			c = c.child([]arrow.Field{t.ElemField()}, 0)
		default:
			return colpath.Missing(path[:depth+2], nil)
		}
	}
}

// narrowChildren gives each chosen field its new type. Part of an extension's storage is no longer that extension.
func (c *choice) narrowChildren() []arrow.Field {
	fields := make([]arrow.Field, len(c.children))
	for i, child := range c.children {
		if !child.whole {
			child.field.Type = WithFields(child.field.Type, child.narrowChildren())
		}
		fields[i] = child.field
	}
	return fields
}

// WithFields returns the struct, map or list type that is like t but has other children.
func WithFields(t arrow.DataType, fields []arrow.Field) arrow.DataType {
	switch t := Storage(t).(type) {
	case *arrow.MapType:
		pair := fields[0].Type.(*arrow.StructType)
		changed := arrow.MapOfFields(pair.Field(0), pair.Field(1))
		changed.KeysSorted = t.KeysSorted
		return changed
	case *arrow.ListType:
		return arrow.ListOfField(fields[0])
	case *arrow.LargeListType:
		return arrow.LargeListOfField(fields[0])
	case *arrow.ListViewType:
		return arrow.ListViewOfField(fields[0])
	case *arrow.LargeListViewType:
		return arrow.LargeListViewOfField(fields[0])
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(t.Len(), fields[0])
	}
	return arrow.StructOf(fields...)
}

// Schema returns the schema of the projected batches.
func (p *Projection) Schema() *arrow.Schema { return p.schema }

// Columns returns the indices of the columns that Apply needs, in the order of the result.
func (p *Projection) Columns() []int {
	columns := make([]int, len(p.root.children))
	for i, c := range p.root.children {
		columns[i] = c.index
	}
	return columns
}

// Apply returns a batch that shares the buffers of the source's columns. It asks only for those that Columns lists.
func (p *Projection) Apply(rows int64, column func(index int) arrow.ArrayData) arrow.RecordBatch {
	columns := make([]arrow.Array, len(p.root.children))
	for i, c := range p.root.children {
		data := c.apply(column(c.index))
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(p.schema, columns, rows)
}

func (c *choice) apply(data arrow.ArrayData) arrow.ArrayData {
	if c.whole {
		data.Retain()
		return data
	}
	children := make([]arrow.ArrayData, len(c.children))
	for i, child := range c.children {
		children[i] = child.apply(data.Children()[child.index])
		defer children[i].Release()
	}
	return array.NewData(c.field.Type, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
