package arrays

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/setting"
)

// Missing reports that the last name of a path is not among some fields. It is often the name of a field one level
// further down, or the one that a nested field will have once it is flattened.
func Missing(path []string, fields []arrow.Field) error {
	last := len(path) - 1
	parent := slices.Clip(path[:last])
	if meant := unflatten(path[last], fields); meant != nil {
		return colpath.Misnamed(path, append(parent, meant...))
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		if t, ok := Storage(field.Type).(*arrow.StructType); ok {
			if _, has := t.FieldIdx(path[last]); has {
				return colpath.Misnamed(path, append(parent, field.Name, path[last]))
			}
		}
		names[i] = field.Name
	}
	return colpath.Missing(path, names)
}

func isAnnotatedVariant(field arrow.Field) bool {
	annotation, _ := field.Metadata.GetValue(AnnotationKey)
	return annotation == VariantAnnotation
}

// missingInVariant reports a path whose first names lead to a Variant, and whose others are keys.
func missingInVariant(path []string, depth int) error {
	whole := colpath.Format(path...)
	return fmt.Errorf("%w %s, because %s is a Variant; %w makes a column of that path, or ::varchar[] a list",
		colpath.ErrMissing, whole, colpath.Format(path[:depth]...), setting.Set.To("x="+whole+"::varchar"))
}

// unflatten returns the path through structs whose names, joined by underscores, are name. It is nil if there is none.
func unflatten(name string, fields []arrow.Field) []string {
	for _, field := range fields {
		if field.Name == name {
			return []string{name}
		}
		rest, startsThere := strings.CutPrefix(name, field.Name+"_")
		t, isStruct := field.Type.(*arrow.StructType)
		if !startsThere || !isStruct {
			continue
		}
		if below := unflatten(rest, t.Fields()); below != nil {
			return append([]string{field.Name}, below...)
		}
	}
	return nil
}
