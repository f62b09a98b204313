package variants

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// BuiltKey is in the metadata of the value of [Type], and in no Parquet file. It tells a Variant that was built or
// rebuilt here, whose shredding is yet to be chosen, from one that a file stored without any.
const BuiltKey = "chevron:variant_built"

// IsBuilt reports whether t came from [Type].
func IsBuilt(t arrow.DataType) bool {
	group, ok := t.(*arrow.StructType)
	return ok && group.NumFields() == 2 && group.Field(1).Metadata.FindKey(BuiltKey) >= 0 && arrow.TypeEqual(t, Type())
}

// HasBuilt reports whether t came from [Type], or holds such a type at any depth.
func HasBuilt(t arrow.DataType) bool {
	nested, ok := t.(arrow.NestedType)
	hasBuilt := func(field arrow.Field) bool { return HasBuilt(field.Type) }
	return ok && (IsBuilt(t) || slices.ContainsFunc(nested.Fields(), hasBuilt))
}

// NewField returns a nullable field of any type, which has the mark of a Variant if that came from [Type].
func NewField(name string, t arrow.DataType) arrow.Field {
	return Marked(arrow.Field{Name: name, Type: t, Nullable: true})
}

// Marked gives a field the mark of a Variant if its type came from [Type].
func Marked(field arrow.Field) arrow.Field {
	if IsBuilt(field.Type) {
		field.Metadata = arrays.WithEntry(field.Metadata, arrays.AnnotationKey, Annotation)
	}
	return field
}
