package schemameta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/geometry/crs"
)

// geoKey is GeoParquet's entry. For each geometry column it has what the coordinates mean (encoding, crs, edges,
// epoch), and what is true of the rows (geometry_types, orientation, bbox, and the covering column of boxes).
const geoKey = "geo"

// geoColumns returns the description of each geometry column.
func geoColumns(doc object) map[string]object {
	columns := map[string]object{}
	for name, value := range asObject(doc["columns"]) {
		if column := asObject(value); column != nil {
			columns[name] = column
		}
	}
	return columns
}

// UnannotatedGeometries returns the columns that are described by GeoParquet before version 2. Those versions have
// plain byte arrays, and several of the engines that read them refuse Parquet's GEOMETRY type.
func UnannotatedGeometries(m arrow.Metadata) []string {
	doc := lookUp(m, geoKey)
	if major, _, _ := strings.Cut(asText(doc["version"]), "."); major != "0" && major != "1" {
		return nil
	}
	return slices.Sorted(maps.Keys(geoColumns(doc)))
}

func fitGeo(doc object, fields []arrow.Field) bool {
	described := geoColumns(doc)
	kept := object{}
	var first string
	for _, field := range fields {
		column := described[field.Name]
		if column == nil || !holdsGeometry(plain(field.Type), asText(column["encoding"])) {
			continue
		}
		kept[field.Name] = column
		first = cmp.Or(first, field.Name)
		if slices.ContainsFunc(coveringPaths(column), func(path []any) bool { return !hasNumberAt(fields, path) }) {
			delete(column, "covering")
		}
	}
	doc["columns"] = kept
	if kept[asText(doc["primary_column"])] == nil {
		doc["primary_column"] = first
	}
	return len(kept) > 0
}

// holdsGeometry reports whether a type suits an encoding: WKB, or else lists of coordinates.
func holdsGeometry(t arrow.DataType, encoding string) bool {
	if strings.EqualFold(encoding, "WKB") {
		return pandasTypes[t.ID()] == "bytes"
	}
	switch t := t.(type) {
	case *arrow.StructType:
		return hasNumberAt(t.Fields(), []any{"x"}) && hasNumberAt(t.Fields(), []any{"y"})
	case arrow.ListLikeType:
		return arrow.IsFloating(t.Elem().ID()) || holdsGeometry(plain(t.Elem()), encoding)
	}
	return false
}

// Coverings returns, for each geometry column, the top-level columns that hold a box around each of its values.
func Coverings(m arrow.Metadata) map[string][]string {
	coverings := map[string][]string{}
	for name, column := range geoColumns(lookUp(m, geoKey)) {
		for _, path := range coveringPaths(column) {
			coverings[name] = append(coverings[name], asText(path[0]))
		}
	}
	return coverings
}

// coveringPaths returns the paths of the fields that bound each row's geometry, such as ["bbox", "xmin"].
func coveringPaths(column object) [][]any {
	var paths [][]any
	for _, covering := range asObject(column["covering"]) {
		for _, value := range asObject(covering) {
			if path := asList(value); len(path) > 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func hasNumberAt(fields []arrow.Field, path []any) bool {
	i := slices.IndexFunc(fields, func(field arrow.Field) bool { return path[0] == field.Name })
	if i < 0 {
		return false
	}
	t := plain(fields[i].Type)
	if len(path) == 1 {
		return arrow.IsFloating(t.ID())
	}
	inner, isStruct := t.(*arrow.StructType)
	return isStruct && hasNumberAt(inner.Fields(), path[1:])
}

func renameGeo(doc object, names newNames) {
	renamed := object{}
	columns := geoColumns(doc)
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		renamed[names.of(name)] = columns[name]
		for _, path := range coveringPaths(columns[name]) {
			level := names
			for i, step := range path {
				path[i] = level.of(asText(step))
				level = level[asText(step)].below
			}
		}
	}
	doc["columns"] = renamed
	doc["primary_column"] = names.of(asText(doc["primary_column"]))
}

func changeGeo(doc object, isChanged func(string) bool) {
	for name, column := range geoColumns(doc) {
		if isChanged(name) {
			delete(asObject(doc["columns"]), name)
		}
		if slices.ContainsFunc(coveringPaths(column), func(path []any) bool { return isChanged(asText(path[0])) }) {
			delete(column, "covering")
		}
	}
}

// thinGeo drops the box and the list of types, which must be exact. A single type is still that of every row.
// An empty list means that the types are not known.
func thinGeo(doc object) {
	for _, column := range geoColumns(doc) {
		delete(column, "bbox")
		if len(asList(column["geometry_types"])) > 1 {
			column["geometry_types"] = []any{}
		}
	}
}

// concealGeo drops what was measured on the rows of some columns.
func concealGeo(doc object, names []string) {
	for name, column := range geoColumns(doc) {
		if slices.Contains(names, name) {
			delete(column, "bbox")
			column["geometry_types"] = []any{}
		}
	}
}

func continueGeo(doc object) {
	for _, column := range geoColumns(doc) {
		uniteGeoColumn(column, object{"covering": column["covering"]})
	}
}

// uniteGeo adds another input's geometry columns, whose coordinates are known to mean the same.
func uniteGeo(united, other object) {
	known := geoColumns(united)
	for name, column := range geoColumns(other) {
		if known[name] == nil {
			asObject(united["columns"])[name] = column
			continue
		}
		uniteGeoColumn(known[name], column)
		if own, isGiven := known[name]["crs"]; isGiven && own == nil && column["crs"] != nil {
			known[name]["crs"] = column["crs"] // the definition of a code that only Parquet's type has stated
		}
	}
	if asText(other["version"]) > asText(united["version"]) {
		united["version"] = other["version"]
	}
}

func uniteGeoColumn(united, other object) {
	for _, key := range []string{"orientation", "covering"} {
		if encode(united[key]) != encode(other[key]) {
			delete(united, key)
		}
	}
	if box := uniteBoxes(asList(united["bbox"]), asList(other["bbox"])); box != nil {
		united["bbox"] = box
	} else {
		delete(united, "bbox")
	}
	ours, theirs := asList(united["geometry_types"]), asList(other["geometry_types"])
	if len(ours) == 0 || len(theirs) == 0 {
		united["geometry_types"] = []any{}
		return
	}
	for _, name := range theirs {
		if !slices.ContainsFunc(ours, func(known any) bool { return asText(known) == asText(name) }) {
			ours = append(ours, name)
		}
	}
	united["geometry_types"] = ours
}

// uniteBoxes returns the box around two others, each of which has all its minima and then all its maxima. It returns
// nil if one is missing or crosses the antimeridian, or if their dimensions differ.
func uniteBoxes(a, b []any) []any {
	if len(a) == 0 || len(a) != len(b) || len(a)%2 != 0 {
		return nil
	}
	box := slices.Clone(a)
	for low := range len(a) / 2 {
		high := low + len(a)/2
		aLow, aHigh, aIsRange := rangeOf(a[low], a[high])
		bLow, bHigh, bIsRange := rangeOf(b[low], b[high])
		if !aIsRange || !bIsRange {
			return nil
		}
		if bLow < aLow {
			box[low] = b[low]
		}
		if bHigh > aHigh {
			box[high] = b[high]
		}
	}
	return box
}

func rangeOf(from, to any) (low, high float64, isRange bool) {
	first, _ := from.(json.Number)
	second, _ := to.(json.Number)
	low, lowErr := first.Float64()
	high, highErr := second.Float64()
	return low, high, lowErr == nil && highErr == nil && low <= high
}

// geoParquetMark returns what the coordinates of a column in GeoParquet's entry mean.
func geoParquetMark(column object, footer arrow.Metadata) mark {
	spelled, isGiven := column["crs"]
	if !isGiven {
		spelled = crs.Default
	}
	name := geoArrowPrefix + strings.ToLower(asText(column["encoding"]))
	m := geometryMark(name, spelled, asText(column["edges"]), footer)
	if column["epoch"] != nil {
		m.parameters += " at the epoch " + encode(column["epoch"])
	}
	return m
}

func geometryMark(name string, spelled any, edges string, footer arrow.Metadata) mark {
	parameters := "in " + nameOfCRS(spelled, footer)
	if edges != "" && edges != "planar" {
		parameters += " with " + edges + " edges"
	}
	return mark{name: name, parameters: parameters, isStrict: true}
}

// nameOfCRS returns the same text for the many spellings of one coordinate reference system: its code if it has one.
func nameOfCRS(spelled any, footer arrow.Metadata) string {
	name, isText := spelled.(string)
	if key, isReference := strings.CutPrefix(name, crs.KeyPrefix); isReference {
		if definition, found := footer.GetValue(key); found {
			name = definition
		}
	}
	definition := asObject(spelled)
	if isText {
		definition = decode(name)
	}
	switch id := asObject(definition["id"]); {
	case id != nil:
		name = fmt.Sprintf("%v:%v", id["authority"], id["code"])
	case definition != nil:
		definition = maps.Clone(definition)
		delete(definition, "$schema")
		return fmt.Sprintf("the CRS %q (checksum %08x)",
			asText(definition["name"]), crc32.ChecksumIEEE([]byte(encode(definition))))
	case name == "" || name == crs.Unknown:
		return "an unknown CRS"
	}
	// The two differ only in the order of their axes, which in Parquet and GeoArrow is always longitude first.
	if name == crs.Default {
		return "EPSG:4326"
	}
	return name
}
