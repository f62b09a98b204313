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
	root   keptField
}

// A keptField is a node in the tree of fields that a Projection keeps. The root stands for the schema.
type keptField struct {
	parent   *keptField
	index    int // among the parent's fields
	field    arrow.Field
	whole    bool         // whether everything below it is kept, or only its children
	children []*keptField // in the order they were first named

	// These are set by open.
	fields       []arrow.Field  // all those directly below it, kept or not
	indexByName  map[string]int // into fields, or ambiguous
	childByIndex map[int]*keptField
}

// Project plans a projection. A path such as actor.geo.lat names the fields of structs, and passes through lists and
// the values of maps without naming them.
func Project(schema *arrow.Schema, paths []string) (*Projection, error) {
	p := &Projection{}
	p.root.open(schema.Fields)
	for _, text := range paths {
		if _, err := p.root.find(text); err != nil {
			return nil, err
		}
	}
	metadata := schema.Metadata()
	p.schema = arrow.NewSchema(p.root.narrowChildren(), &metadata)
	return p, nil
}

// Locate returns, for each path, the indices that lead to its field: that of a column, and then those of children.
func Locate(schema *arrow.Schema, paths []string) ([][]int, error) {
	root := new(keptField).open(schema.Fields)
	routes := make([][]int, len(paths))
	for i, text := range paths {
		c, err := root.find(text)
		if err != nil {
			return nil, err
		}
		for ; c != root; c = c.parent {
			routes[i] = append(routes[i], c.index)
		}
		slices.Reverse(routes[i])
	}
	return routes, nil
}

// find keeps the field that text names, starting at the root. Text that is exactly a column's name needs no quotes.
func (c *keptField) find(text string) (*keptField, error) {
	if _, isName := c.indexByName[text]; isName {
		return c.keep([]string{text}, 0)
	}
	path, err := colpath.Parse(text)
	if err != nil {
		return nil, err
	}
	return c.keep(path, 0)
}

// open lists the fields below c, once, so that choosing thousands of them takes linear time.
func (c *keptField) open(list func() []arrow.Field) *keptField {
	if c.indexByName == nil {
		c.fields = list()
		c.indexByName = map[string]int{}
		c.childByIndex = map[int]*keptField{}
		for i, field := range c.fields {
			if _, taken := c.indexByName[field.Name]; taken {
				i = ambiguous
			}
			c.indexByName[field.Name] = i
		}
	}
	return c
}

// ambiguous is the index of a name that several fields have.
const ambiguous = -1

// child keeps one of the fields below c, which is open.
func (c *keptField) child(index int) *keptField {
	if c.childByIndex[index] == nil {
		c.childByIndex[index] = &keptField{parent: c, index: index, field: c.fields[index]}
		c.children = append(c.children, c.childByIndex[index])
	}
	return c.childByIndex[index]
}

// keep finds path[depth] among the fields of c, which is open, and follows the rest of the path from there. A map keeps
// all of its key.
func (c *keptField) keep(path []string, depth int) (*keptField, error) {
	index, found := c.indexByName[path[depth]]
	switch {
	case !found && isAnnotatedVariant(c.field):
		return nil, missingInVariant(path, depth)
	case !found:
		return nil, Missing(path[:depth+1], c.fields)
	case index == ambiguous:
		return nil, fmt.Errorf("more than one column is named %s", colpath.Format(path[:depth+1]...))
	}
	c = c.child(index)
	if depth == len(path)-1 {
		c.whole = true
		return c, nil
	}
	for {
		switch t := Storage(c.field.Type).(type) {
		case *arrow.StructType:
			return c.open(t.Fields).keep(path, depth+1)
		case *arrow.MapType:
			entries := c.open(t.Fields).child(0).open(t.Elem().(*arrow.StructType).Fields)
			entries.child(0).whole = true
			c = entries.child(1)
		case arrow.ListLikeType:
			c = c.open(func() []arrow.Field { return []arrow.Field{t.ElemField()} }).child(0)
		default:
			return nil, colpath.Missing(path[:depth+2], nil)
		}
	}
}

// narrowChildren gives each kept field its new type. Part of an extension's storage is no longer that extension.
func (c *keptField) narrowChildren() []arrow.Field {
	fields := make([]arrow.Field, len(c.children))
	for i, child := range c.children {
		if !child.whole {
			child.field.Type = WithFields(child.field.Type, child.narrowChildren())
			if child.field.Metadata.Len() > 0 {
				child.field.Metadata = WithoutMeaning(child.field.Metadata)
			}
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

func (c *keptField) apply(data arrow.ArrayData) arrow.ArrayData {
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
