package render

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
)

func isGeometry(field arrow.Field) bool {
	name, _ := field.Metadata.GetValue(extensionNameKey)
	return name == geoarrow.Name
}

// geometryFormatter prints WKB as WKT. A value that it cannot read, such as a curve, stays bytes.
func geometryFormatter(values formatter) formatter {
	return func(dst []byte, i int) ([]byte, valueKind) {
		start := len(dst)
		dst, kind := values(dst, i)
		if kind != kindBinary {
			return dst, kind
		}
		end := len(dst)
		dst, err := geometry.AppendWKT(dst, dst[start:end:end])
		if err != nil {
			return dst, kindBinary
		}
		return append(dst[:start], dst[end:]...), kindText
	}
}

// FieldTypeName is TypeName, except that it also knows geometries by their field.
func FieldTypeName(field arrow.Field) string {
	meaning, isGeometry := geoarrow.Of(field)
	if !isGeometry {
		return TypeName(field.Type)
	}
	return geometryTypeName(meaning)
}

func geometryTypeName(meaning geoarrow.Meaning) string {
	name := "geometry"
	switch meaning.CRS {
	case crs.Default:
	case crs.Unknown:
		name += "(unknown)"
	default:
		name += "(" + crs.Describe(meaning.CRS) + ")"
	}
	if meaning.Edges != "" {
		name += " with " + meaning.Edges + " edges"
	}
	return name
}
