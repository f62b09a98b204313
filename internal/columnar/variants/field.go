// Package variants recognises Variant columns in Arrow, and rebuilds their values from any shredding.
//
// A Variant is a struct whose field has a mark: Parquet's annotation in its metadata, or Arrow's extension. The struct
// has the metadata of each row, and is itself a group. A group holds one value in up to two children:
//
//	value        the encoded value, or those fields of an object that are not shredded
//	typed_value  the value as a primitive, as a list of groups, or as a struct with a group for each shredded key
package variants

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/setting"
)

// The names of a Variant's children. They are found by name, in any order.
const (
	MetadataName = "metadata"
	ValueName    = "value"
	TypedName    = "typed_value"
)

// Annotation is what a Variant's field has under arrays.AnnotationKey, unless it is the Extension.
const (
	Annotation = arrays.VariantAnnotation
	Extension  = "arrow.parquet.variant"
)

// Is reports whether a field is a Variant, shredded or not.
func Is(field arrow.Field) bool {
	if arrays.Storage(field.Type).ID() != arrow.STRUCT {
		return false
	}
	annotation, _ := field.Metadata.GetValue(arrays.AnnotationKey)
	name, _ := arrays.ExtensionOf(field)
	return annotation == Annotation || name == Extension
}

// Within reports whether a field is a Variant or has one at any depth.
func Within(field arrow.Field) bool {
	nested, ok := arrays.Storage(field.Type).(arrow.NestedType)
	return ok && (Is(field) || slices.ContainsFunc(nested.Fields(), Within))
}

// NoKey returns the error for sorting, partitioning or bucketing by a Variant, or by a path in one.
func NoKey(path string) error {
	return fmt.Errorf("%s is a Variant, whose values have no one type; make a column of a path in it, as with %w",
		path, setting.Set.To("x=PATH::varchar"))
}

// IsShredded reports whether the type of a Variant has a typed_value.
func IsShredded(t arrow.DataType) bool {
	_, found := arrays.Storage(t).(*arrow.StructType).FieldIdx(TypedName)
	return found
}

// Type returns the type of a Variant that was built or rebuilt, and is not shredded.
func Type() *arrow.StructType {
	built := arrow.NewMetadata([]string{BuiltKey}, []string{"true"})
	return arrow.StructOf(
		arrow.Field{Name: MetadataName, Type: arrow.BinaryTypes.Binary},
		arrow.Field{Name: ValueName, Type: arrow.BinaryTypes.Binary, Metadata: built})
}

// Unshredded returns field as a Variant of [Type]. It keeps its name, its nullability and its other metadata.
func Unshredded(field arrow.Field) arrow.Field {
	field.Type = Type()
	field.Metadata = arrays.WithEntry(arrays.WithoutMeaning(field.Metadata), arrays.AnnotationKey, Annotation)
	return field
}

// Replace returns a field with what change makes of each Variant in it, at any depth.
func Replace(field arrow.Field, change func(arrow.Field) arrow.Field) arrow.Field {
	if Is(field) {
		return change(field)
	}
	if !Within(field) {
		return field
	}
	children := arrays.Storage(field.Type).(arrow.NestedType).Fields()
	for i, child := range children {
		children[i] = Replace(child, change)
	}
	field.Type = arrays.WithFields(field.Type, children)
	return field
}

// SameShredding reports whether two types are Variants that shred the same paths as the same kinds. Their children may
// still differ in order, in layout and in being nullable.
func SameShredding(a, b arrow.DataType) bool {
	return Check(a) == nil && Check(b) == nil && IsShredded(a) && sameGroups(a, b)
}

func sameGroups(a, b arrow.DataType) bool {
	groupA := arrays.Storage(a).(*arrow.StructType)
	groupB := arrays.Storage(b).(*arrow.StructType)
	typedA, isShreddedA := groupA.FieldByName(TypedName)
	typedB, isShreddedB := groupB.FieldByName(TypedName)
	if groupA.NumFields() != groupB.NumFields() || isShreddedA != isShreddedB {
		return false
	}
	return !isShreddedA || sameTyped(typedA, typedB)
}

func sameTyped(a, b arrow.Field) bool {
	kindA, _ := KindOf(a)
	kindB, _ := KindOf(b)
	if kindA != kindB {
		return false
	}
	switch typeA := arrays.Storage(a.Type).(type) {
	case *arrow.StructType:
		typeB := arrays.Storage(b.Type).(*arrow.StructType)
		differs := func(field arrow.Field) bool {
			other, found := typeB.FieldByName(field.Name)
			return !found || !sameGroups(field.Type, other.Type)
		}
		return typeA.NumFields() == typeB.NumFields() && !slices.ContainsFunc(typeA.Fields(), differs)
	case arrow.ListLikeType:
		return sameGroups(typeA.Elem(), arrays.Storage(b.Type).(arrow.ListLikeType).Elem())
	}
	return !kindA.IsDecimal() || arrow.TypeEqual(a.Type, b.Type)
}

// WithRequiredGroups returns a Variant's field with the groups of its shredded fields and elements not nullable.
func WithRequiredGroups(field arrow.Field) arrow.Field {
	if field.Type.ID() == arrow.STRUCT && Check(field.Type) == nil {
		field.Type = requireGroupsBelow(field.Type.(*arrow.StructType))
	}
	return field
}

func requireGroupsBelow(group *arrow.StructType) arrow.DataType {
	at, isShredded := group.FieldIdx(TypedName)
	if !isShredded || !arrow.IsNested(group.Field(at).Type.ID()) {
		return group
	}
	children := group.Fields()
	typed := children[at].Type.(arrow.NestedType)
	inner := typed.Fields()
	for i := range inner {
		inner[i].Nullable = false
		inner[i].Type = requireGroupsBelow(inner[i].Type.(*arrow.StructType))
	}
	children[at].Type = arrays.WithFields(typed, inner)
	return arrow.StructOf(children...)
}
