package schemameta

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
)

// geoVersion is the last that has plain byte arrays, which every engine opens.
const geoVersion = "1.1.0"

// WithGeoParquet describes in GeoParquet's entry the top-level columns that were cast to geometry. Where the entry
// cannot state a column's CRS, Parquet's own type does.
func WithGeoParquet(schema *arrow.Schema) *arrow.Schema {
	fields := schema.Fields()
	if !slices.ContainsFunc(fields, func(field arrow.Field) bool { return geoarrow.Is(field.Type) }) {
		return schema
	}
	m := schema.Metadata()
	doc := lookUp(m, geoKey)
	if doc == nil {
		doc = object{"version": geoVersion, "columns": object{}}
	}
	columns := asObject(doc["columns"])
	for i, field := range fields {
		t, isCast := field.Type.(*geoarrow.Type)
		if !isCast || columns[field.Name] != nil {
			continue
		}
		column, isStated := describeGeometry(t.Meaning)
		columns[field.Name] = column
		doc["primary_column"] = cmp.Or(asText(doc["primary_column"]), field.Name)
		if !isStated || t.Edges != "" && t.Edges != "spherical" {
			fields[i].Metadata = arrays.WithEntry(field.Metadata, arrays.AnnotationKey, geoarrow.Annotated)
		}
	}
	return arrow.NewSchema(fields, new(arrays.WithEntry(m, geoKey, encode(doc))))
}

func describeGeometry(m geoarrow.Meaning) (column object, statesCRS bool) {
	column = object{"encoding": "WKB", "geometry_types": []any{}}
	if m.Edges != "" {
		column["edges"] = m.Edges
	}
	if m.CRS == crs.Default {
		return column, true
	}
	if definition := crs.Definition(m.CRS); definition != "" {
		column["crs"] = json.RawMessage(definition)
		return column, true
	}
	column["crs"] = nil // unknown, whereas no member means the default
	return column, m.CRS == crs.Unknown
}

// wkbColumns returns the columns of GeoParquet's entry that are in WKB.
func wkbColumns(doc object) map[string]object {
	columns := geoColumns(doc)
	for name, column := range columns {
		if !strings.EqualFold(asText(column["encoding"]), "WKB") {
			delete(columns, name)
		}
	}
	return columns
}

func meaningOf(column object) geoarrow.Meaning {
	m, _ := geoarrow.Decode(encode(object{"crs": column["crs"], "edges": column["edges"]}))
	if _, isGiven := column["crs"]; !isGiven {
		m.CRS = crs.Default
	}
	return m
}

// IsInGeoParquet reports whether GeoParquet's entry has a column as WKB.
func IsInGeoParquet(schema *arrow.Schema, column string) bool {
	return wkbColumns(lookUp(schema.Metadata(), geoKey))[column] != nil
}

// GeometryFields returns a schema's fields, with GeoArrow's extension on those that only GeoParquet's entry describes.
func GeometryFields(schema *arrow.Schema) []arrow.Field {
	fields := schema.Fields()
	described := wkbColumns(lookUp(schema.Metadata(), geoKey))
	for i, field := range fields {
		column := described[field.Name]
		if column != nil && !arrays.HasMeaning(field) && holdsGeometry(plain(field.Type), "WKB") {
			fields[i] = meaningOf(column).Mark(field)
		}
	}
	return fields
}

// PlanarGeometries returns the columns that GeoParquet's entry has as WKB with straight edges.
func PlanarGeometries(m arrow.Metadata) (names []string) {
	for name, column := range wkbColumns(lookUp(m, geoKey)) {
		if meaningOf(column).Edges == "" {
			names = append(names, name)
		}
	}
	return names
}

// Measured puts in GeoParquet's entry the boxes and types of the rows that were written, for the columns that have an
// extent.
func Measured(m arrow.Metadata, extents map[string]*geometry.Extent) arrow.Metadata {
	return update(m, geoKey, func(doc object) {
		hasMeasures := asText(doc["version"]) >= "2"
		for name, column := range geoColumns(doc) {
			if extent := extents[name]; extent != nil {
				setGeoTypes(column, extent, hasMeasures)
				setGeoBox(column, extent)
			}
		}
	})
}

// setGeoTypes leaves a list that is right in its own order. Before version 2 there are no names for types with M.
func setGeoTypes(column object, extent *geometry.Extent, hasMeasures bool) {
	names := []any{}
	for _, code := range extent.Types {
		if geometry.Code(code).HasM() && !hasMeasures {
			column["geometry_types"] = []any{}
			return
		}
		names = append(names, geometry.Code(code).String())
	}
	listed := asList(column["geometry_types"])
	isMissing := func(name any) bool { return !slices.Contains(listed, name) }
	if len(listed) != len(names) || slices.ContainsFunc(names, isMissing) {
		column["geometry_types"] = names
	}
}

// setGeoBox gives a box heights only if it had them, and leaves one that is right in its own digits.
func setGeoBox(column object, extent *geometry.Extent) {
	listed := asList(column["bbox"])
	axes := geometry.Y + 1
	if len(listed) > 2*axes && extent.Has(geometry.Z) {
		axes++
	}
	box := slices.Concat(extent.Min[:axes], extent.Max[:axes])
	isSame := func(v float64, number any) bool {
		value, _, isNumber := rangeOf(number, number)
		return isNumber && value == v
	}
	switch {
	case slices.ContainsFunc(box, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		delete(column, "bbox")
	case !slices.EqualFunc(box, listed, isSame):
		column["bbox"] = box
	}
}

// knowsMore reports whether a field has a CRS that its column in GeoParquet's entry does not state.
func knowsMore(field arrow.Field, column object) bool {
	own, isMarked := geoarrow.Of(field)
	spelled, isGiven := column["crs"]
	return isMarked && own.CRS != crs.Unknown && isGiven && spelled == nil
}
