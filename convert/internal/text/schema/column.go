package schema

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/values"
)

// A Form is how a column's values are built.
type Form uint8

// The forms.
const (
	Scalar Form = iota
	Raw         // JSON source text, or a geometry or a Variant, which are parsed from that
	Struct
	List
	Map
)

// A Column is the plan for one path. The root is a Struct. Columns do not change once they are planned.
type Column struct {
	Key    string // as the input has it
	Name   string // as the output has it
	Path   string // for messages
	Origin Origin
	Type   arrow.DataType
	Form   Form
	Fields []*Column // of a Struct
	Item   *Column   // of a List or a Map

	OtherKeys []string        // that also have this Name
	Naming    *conform.Naming // of the fields of a Struct

	values.Notation
	Layout values.Layout
	Epoch  bool // a timestamp is written as a count of its unit

	// Given is set if the type is not inferred. A value that does not fit is then an error.
	Given bool
	// FromTable is set beside Given if the type is that of a table which the rows will join; see scalar.Format.
	FromTable bool
	// Known is what the plan already accounts for.
	Known values.TypeEvidence
	// Doubt is set while the column is text, or only empty objects, for want of a deciding value.
	Doubt values.Doubt
	// Counted is set for a text column whose values go into the census, since they may call for advice.
	Counted bool
	// AnyScalar is set if every scalar is taken as text.
	AnyScalar bool
	// Unseen is set for a given field that the input has not shown, so that its Key is only its Name.
	Unseen bool
	// Dropped is set for a column that is left out as long as it has no values.
	Dropped bool

	shape     *Shape
	rules     values.Rules // on the root
	field     *Column      // that has this path: the column itself, or a list or map of it
	needsMark bool         // without Mark, some value like those seen would be undecided
	expected  bool         // it came from Expect

	byName, byFoldedName map[string]*Column // the Fields of an expected struct
}

func arrowType(t values.Type) arrow.DataType {
	switch t.Kind {
	case values.Bool:
		return arrow.FixedWidthTypes.Boolean
	case values.Int:
		return arrow.PrimitiveTypes.Int64
	case values.Float:
		return arrow.PrimitiveTypes.Float64
	case values.Decimal:
		return &arrow.Decimal128Type{Precision: values.MaxDigits, Scale: int32(t.Scale)}
	case values.Date:
		return arrow.FixedWidthTypes.Date32
	case values.Timestamp:
		timestamp := &arrow.TimestampType{Unit: arrow.Microsecond}
		if t.Nanos {
			timestamp.Unit = arrow.Nanosecond
		}
		if t.Zoned {
			timestamp.TimeZone = "UTC"
		}
		return timestamp
	}
	return arrow.BinaryTypes.String
}

// ArrowFields returns the fields of a Struct that are not dropped.
func (c *Column) ArrowFields() []arrow.Field {
	fields := make([]arrow.Field, 0, len(c.Fields))
	for _, f := range c.Fields {
		if !f.Dropped {
			fields = append(fields, variants.NewField(f.Name, f.Type))
		}
	}
	return fields
}

// Same reports whether two plans give the same batches for the values that both can convert.
func (c *Column) Same(d *Column) bool {
	switch {
	case c.Name != d.Name || c.Form != d.Form || c.Dropped != d.Dropped || c.Given != d.Given:
		return false
	case len(c.OtherKeys) != len(d.OtherKeys):
		return false
	case c.Given:
		return true
	case c.Form == Struct:
		return slices.EqualFunc(c.Fields, d.Fields, (*Column).Same)
	case c.Item != nil:
		return c.Item.Same(d.Item)
	}
	return c.Notation == d.Notation && arrow.TypeEqual(c.Type, d.Type)
}

// IsBinary reports whether the column's values are bytes that need not be text.
func (c *Column) IsBinary() bool {
	id := c.Type.ID()
	return id == arrow.BINARY || id == arrow.LARGE_BINARY || id == arrow.BINARY_VIEW || id == arrow.FIXED_SIZE_BINARY
}

// IsVariant reports whether the column's JSON becomes a Variant.
func (c *Column) IsVariant() bool { return c.Form == Raw && c.Type.ID() == arrow.STRUCT }

// IsNested reports whether the column holds others.
func (c *Column) IsNested() bool { return c.Form != Scalar && c.Form != Raw }

// Walk visits c and every column below it.
func (c *Column) Walk(visit func(*Column)) {
	visit(c)
	for _, f := range c.Fields {
		f.Walk(visit)
	}
	if c.Item != nil {
		c.Item.Walk(visit)
	}
}

// Width counts the values that every row has, null or not.
func (c *Column) Width() int {
	width := 1
	for _, f := range c.Fields {
		width += f.Width()
	}
	return width
}

// Padding returns the bytes that a null takes beyond the usual eight, in a list or a binary of a fixed size. It leaves
// out the fields of a Struct.
func (c *Column) Padding() int {
	switch c.Type.(type) {
	case *arrow.FixedSizeListType, *arrow.FixedSizeBinaryType:
		return int(min(max(arrays.NullWeight(c.Type)-8, 0), math.MaxInt32))
	}
	return 0
}

// RowPadding adds up the Padding of the values that every row has.
func (c *Column) RowPadding() int {
	padding := c.Padding()
	for _, f := range c.Fields {
		padding += f.RowPadding()
	}
	return padding
}

// WidestItem returns the most bytes that an item of any list or map takes, even if it is empty.
func (c *Column) WidestItem() (size int) {
	c.Walk(func(c *Column) {
		if c.Item != nil {
			size = max(size, 8*c.Item.Width()+c.Item.RowPadding())
		}
	})
	return size
}

// Leaves counts the columns that hold no others.
func (c *Column) Leaves() (leaves int) {
	c.Walk(func(c *Column) {
		if c.Form == Scalar || c.Form == Raw {
			leaves++
		}
	})
	return leaves
}
