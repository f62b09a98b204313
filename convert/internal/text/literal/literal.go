// Package literal takes apart a list, a struct or a map that is written in one cell.
//
// Programs write these in many ways, and the same text can mean different things: {1,2} is an array to PostgreSQL,
// and {} may be an empty object. So the column's type leads the parser, which never goes deeper than that type.
//
//	list    [1, 2]  {1,2}  (1, 2)  [1 2]
//	struct  {"a": 1}  {'a': 1}  {a=1}  (1,x)
//	map     {"k": 1}  {'k': 1}  {k=1}  "k"=>"1"
//
// Hive has no brackets, and a separator for each depth (separated.go).
package literal

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/text/values"
)

// Null is the length of a null value.
const Null = -1

// A Node collects the values of one column of a type, in the order of Arrow's layout.
type Node struct {
	Plan *schema.Column
	// Lengths has an entry for each value: Null, the bytes of a scalar, the items of a list or a map, or 0 for a struct.
	Lengths []int32
	// Text holds the scalars, one after another, without their quotes and escapes.
	Text []byte
	// Children are a struct's fields, a list's items, or a map's keys and values.
	Children []*Node
	// FromDatabase is set on the root if the cells are those of a dump, so that none is in Python's spelling.
	FromDatabase bool

	byName   map[string]int  // the index of each field of a struct
	keys     map[string]bool // of the map that is being parsed
	nulls    *nullBudget     // of the whole tree
	nullSize int             // bytes
}

// A nullBudget bounds the nulls of one cell, which a list of empty structs multiplies. Once it is spent no more are
// added, so the nodes no longer agree.
type nullBudget struct{ left int }

// NewNode returns the tree of nodes for a column.
func NewNode(plan *schema.Column) *Node { return newNode(plan, &nullBudget{left: math.MaxInt}) }

func newNode(plan *schema.Column, nulls *nullBudget) *Node {
	n := &Node{Plan: plan, nulls: nulls, nullSize: block.CellSize + plan.Padding()}
	switch plan.Form {
	case schema.Struct:
		n.byName = make(map[string]int, len(plan.Fields))
		for i, field := range plan.Fields {
			n.byName[field.Name] = i
			n.Children = append(n.Children, newNode(field, nulls))
		}
	case schema.List:
		n.Children = []*Node{newNode(plan.Item, nulls)}
	case schema.Map:
		keys := &schema.Column{Type: arrow.BinaryTypes.String, Given: true}
		n.Children = []*Node{newNode(keys, nulls), newNode(plan.Item, nulls)}
		n.keys = map[string]bool{}
	}
	return n
}

// Reset forgets all values, as is needed after an error.
func (n *Node) Reset() {
	n.Lengths = n.Lengths[:0]
	n.Text = n.Text[:0]
	for _, child := range n.Children {
		child.Reset()
	}
}

// AllowNulls sets the bytes that the nulls of the next cell may take.
func (n *Node) AllowNulls(size int) { n.nulls.left = size }

// HasTooManyNulls reports whether that was too little, in which case the values must be Reset.
func (n *Node) HasTooManyNulls() bool { return n.nulls.left < 0 }

// AppendNull adds a null.
func (n *Node) AppendNull() {
	if n.HasTooManyNulls() {
		return
	}
	n.nulls.left -= n.nullSize
	n.Lengths = append(n.Lengths, Null)
	if n.Plan.Form == schema.Struct {
		for _, field := range n.Children {
			field.AppendNull()
		}
	}
}

// endScalar adds the scalar that has been appended to Text since start.
func (n *Node) endScalar(start int) error {
	switch {
	case n.Plan.Form != schema.Raw:
	case geoarrow.Is(n.Plan.Type): // A geometry is read from JSON, in which a string may hold any spelling.
		quoted, _ := json.Marshal(string(n.Text[start:])) // a string cannot fail
		n.Text = append(n.Text[:start], quoted...)
	case !json.Valid(n.Text[start:]):
		return errNotJSON
	}
	n.Lengths = append(n.Lengths, int32(len(n.Text)-start))
	return nil
}

func (n *Node) appendScalar(text []byte) {
	n.Text = append(n.Text, text...)
	n.Lengths = append(n.Lengths, int32(len(text)))
}

// endList adds the list of the latest items.
func (n *Node) endList(items int) error {
	if fixed, ok := n.Plan.Type.(*arrow.FixedSizeListType); ok && int(fixed.Len()) != items {
		return fmt.Errorf("a list has %d items, not %d", items, fixed.Len())
	}
	n.Lengths = append(n.Lengths, int32(items))
	return nil
}

// endStruct adds the struct of the latest fields, and a null for each field that it lacks.
func (n *Node) endStruct() {
	n.Lengths = append(n.Lengths, 0)
	if n.HasTooManyNulls() {
		return
	}
	for _, field := range n.Children {
		if len(field.Lengths) < len(n.Lengths) {
			field.AppendNull()
		}
	}
}

// appendKey adds a key to the map that is being parsed.
func (n *Node) appendKey(key []byte) error {
	if n.keys[string(key)] {
		return repeatedKey(key)
	}
	n.keys[string(key)] = true
	n.Children[0].appendScalar(key)
	return nil
}

// endMap adds the map of the latest keys.
func (n *Node) endMap() { n.Lengths = append(n.Lengths, int32(len(n.keys))) }

func repeatedKey(key []byte) error { return fmt.Errorf("the key %q is repeated", values.Abridge(key)) }

func (n *Node) tooManyFields() error {
	return fmt.Errorf("a struct has more than the %d fields of its type", len(n.Children))
}
