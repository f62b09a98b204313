// Package geoarrow describes columns of WKB as GeoArrow does.
//
// A reader gives such a column as binary, with the extension in its field's metadata. A column that a user has asked
// to be geometry has a Type, because a cast knows types and not fields. Both are written alike.
package geoarrow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/geometry/crs"
)

// Name is the name of the extension.
const Name = "geoarrow.wkb"

// A field is written as GEOMETRY or GEOGRAPHY, unless GeoParquet 1 describes it. These values of arrays.AnnotationKey
// say otherwise.
const (
	Annotated   = "GEOMETRY"
	Unannotated = "NONE"
)

// A Meaning says what coordinates stand for.
type Meaning struct {
	CRS   string // as package crs holds it
	Edges string // how they run between vertices; empty for straight lines
}

// Agrees reports whether coordinates may well mean the same under both.
func (m Meaning) Agrees(other Meaning) bool {
	return m.Edges == other.Edges && crs.Agree(m.CRS, other.CRS)
}

// Describe names the CRS and the edges in a message.
func (m Meaning) Describe() string {
	if m.Edges == "" {
		return crs.Describe(m.CRS)
	}
	return crs.Describe(m.CRS) + " with " + m.Edges + " edges"
}

// Decode reads the extension's metadata. It reports false if that is not JSON.
func Decode(metadata string) (Meaning, bool) {
	var doc struct {
		CRS   json.RawMessage `json:"crs"`
		Kind  string          `json:"crs_type"`
		Edges string          `json:"edges"`
	}
	m := Meaning{CRS: crs.Unknown}
	if metadata != "" && json.Unmarshal([]byte(metadata), &doc) != nil {
		return m, false
	}
	if doc.CRS != nil && json.Unmarshal(doc.CRS, &m.CRS) != nil {
		m.CRS = string(doc.CRS)
	}
	m.CRS = cmp.Or(m.CRS, crs.Unknown)
	if doc.Kind == "srid" && !strings.HasPrefix(m.CRS, crs.SRIDPrefix) {
		m.CRS = crs.SRIDPrefix + m.CRS
	}
	if doc.Edges != "planar" {
		m.Edges = doc.Edges
	}
	return m, true
}

// Encode is the inverse of Decode. A definition keeps its bytes.
func (m Meaning) Encode() string {
	var members []string
	switch number, isSRID := strings.CutPrefix(m.CRS, crs.SRIDPrefix); {
	case m.CRS == crs.Unknown:
	case isSRID:
		members = append(members, `"crs":`+quote(number), `"crs_type":"srid"`)
	case crs.IsDefinition(m.CRS):
		members = append(members, `"crs":`+m.CRS)
	default:
		members = append(members, `"crs":`+quote(m.CRS))
	}
	if m.Edges != "" {
		members = append(members, `"edges":`+quote(m.Edges))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

// Mark returns a field whose metadata has the extension.
func (m Meaning) Mark(field arrow.Field) arrow.Field {
	field.Metadata = arrays.WithEntry(field.Metadata, arrays.ExtensionNameKey, Name)
	field.Metadata = arrays.WithEntry(field.Metadata, arrays.ExtensionMetadataKey, m.Encode())
	return field
}

// Of returns what a field's coordinates mean, and whether it has the extension.
func Of(field arrow.Field) (Meaning, bool) {
	name, metadata := arrays.ExtensionOf(field)
	if name != Name {
		return Meaning{}, false
	}
	m, _ := Decode(metadata)
	return m, true
}

// A Type is the extension. It is not registered with arrow-go, which would change what programs read.
type Type struct {
	arrow.ExtensionBase
	Meaning
	// IsAssumed is set if nobody named the CRS, so that it gives way to that of a column which has one.
	IsAssumed bool
}

// NewType returns the type of geometries in an array of bytes.
func NewType(storage arrow.DataType, m Meaning) *Type {
	return &Type{ExtensionBase: arrow.ExtensionBase{Storage: storage}, Meaning: m}
}

// From returns the type that geometries get when they are cast to t. They keep their edges, and their CRS unless t
// names one. A code does not replace the definition that it stands for.
func (t *Type) From(m Meaning) *Type {
	isDefined := crs.IsDefinition(m.CRS) && crs.Code(m.CRS) == t.CRS
	if !t.IsAssumed && !isDefined {
		m.CRS = t.CRS
	}
	return NewType(t.Storage, m)
}

// Is reports whether a type is a Type.
func Is(t arrow.DataType) bool {
	_, is := t.(*Type)
	return is
}

// An Array holds the values of a Type.
type Array struct{ array.ExtensionArrayBase }

// ArrayType implements arrow.ExtensionType.
func (*Type) ArrayType() reflect.Type { return reflect.TypeFor[Array]() }

// ExtensionName implements arrow.ExtensionType.
func (*Type) ExtensionName() string { return Name }

// Serialize implements arrow.ExtensionType.
func (t *Type) Serialize() string { return t.Encode() }

// Deserialize implements arrow.ExtensionType.
func (*Type) Deserialize(storage arrow.DataType, metadata string) (arrow.ExtensionType, error) {
	m, ok := Decode(metadata)
	if !ok {
		return nil, fmt.Errorf("the metadata of %s is not JSON", Name)
	}
	return NewType(storage, m), nil
}

// ExtensionEquals implements arrow.ExtensionType.
func (t *Type) ExtensionEquals(other arrow.ExtensionType) bool {
	o, ok := other.(*Type)
	return ok && t.Meaning == o.Meaning && arrow.TypeEqual(t.Storage, o.Storage)
}

// String spells the type as a user gives it.
func (t *Type) String() string {
	switch t.CRS {
	case crs.Default:
		return "geometry"
	case crs.Unknown:
		return "geometry(unknown)"
	}
	return "geometry(" + t.CRS + ")"
}
