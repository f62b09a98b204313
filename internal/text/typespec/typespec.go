// Package typespec reads types as users write them: decimal(12,2), list<int32>, "timestamp[ms] epoch", a date layout
// such as %d.%m.%y, or a whole schema file. Package scalar parses values into such types.
package typespec

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/values"
)

// A Spec is a type, together with what the user said about how its values are written.
type Spec struct {
	Name   string // if it is a field of a struct
	Type   arrow.DataType
	Fields []*Spec // of a struct
	Item   *Spec   // the items of a list, or the values of a map

	values.Notation
	Layout values.Layout // of a date or a timestamp, or empty for the usual spellings
	Epoch  bool          // a timestamp is written as a count of its unit since 1970
}

// JSON returns the type of a column that holds JSON source text.
func JSON() arrow.DataType {
	t, _ := extensions.NewJSONType(arrow.BinaryTypes.String) // fails only for other storage types
	return t
}

// ListElement returns the field of the elements of a list.
func ListElement(t arrow.DataType) arrow.Field { return variants.NewField("item", t) }

// MapOf returns the type of a map from strings.
func MapOf(item arrow.DataType) arrow.DataType {
	return arrow.MapOfFields(arrow.Field{Type: arrow.BinaryTypes.String}, variants.NewField("value", item))
}

// Name spells a type as Parse reads it. It leaves out what a nested type holds.
func Name(t arrow.DataType) string {
	if variants.IsBuilt(t) {
		return "variant"
	}
	switch t := t.(type) {
	case *arrow.Decimal128Type:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case *arrow.DictionaryType:
		return fmt.Sprintf("dictionary<%s, string>", t.IndexType)
	case *geoarrow.Type:
		return t.String()
	case arrow.ExtensionType:
		return strings.TrimPrefix(t.ExtensionName(), "arrow.")
	case arrow.NestedType:
		return t.Name()
	}
	return strings.NewReplacer("utf8", "string", "float64", "double", "date32", "date").Replace(t.String())
}
