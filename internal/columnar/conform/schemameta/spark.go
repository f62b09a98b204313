package schemameta

import (
	"fmt"
	"maps"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/variants"
)

// sparkKey holds a StructType, which Spark takes for the file's schema without looking at the columns. It is worth
// keeping for what Parquet cannot say: comments, the lengths of CHAR and VARCHAR, intervals and user-defined types.
const sparkKey = "org.apache.spark.sql.parquet.row.metadata"

// sparkLengthKey is the metadata of a field that was declared as CHAR or VARCHAR.
const sparkLengthKey = "__CHAR_VARCHAR_TYPE_STRING"

const maxSparkDigits = 38

// sparkTypes has the types that Spark infers, of those without parameters.
var sparkTypes = map[arrow.Type]string{
	arrow.BOOL: "boolean", arrow.INT8: "byte", arrow.INT16: "short", arrow.INT32: "integer", arrow.INT64: "long",
	arrow.UINT8: "short", arrow.UINT16: "integer", arrow.UINT32: "long", arrow.UINT64: "decimal(20,0)",
	arrow.FLOAT32: "float", arrow.FLOAT64: "double", arrow.DATE32: "date", arrow.DATE64: "date", arrow.DURATION: "long",
	arrow.STRING: "string", arrow.LARGE_STRING: "string", arrow.STRING_VIEW: "string",
	arrow.BINARY: "binary", arrow.LARGE_BINARY: "binary", arrow.BINARY_VIEW: "binary", arrow.FIXED_SIZE_BINARY: "binary",
}

// sparkAliases has the types that Spark stores as another one, by the start of their names.
var sparkAliases = []struct{ prefix, storedAs string }{
	{"char(", "string"}, {"varchar(", "string"}, {"string collate ", "string"},
	{"interval year", "integer"}, {"interval month", "integer"}, {"interval ", "long"},
	{"geometry", "binary"}, {"geography", "binary"},
	{"timestamp", "timestamp_ntz"}, // INT96 does not say that it is an instant
}

// fitSparkStruct gives a StructType these fields, or reports false if Spark has no type for one of them.
func fitSparkStruct(doc object, fields []arrow.Field) bool {
	known := map[string]object{}
	for _, entry := range objects(doc["fields"]) {
		known[asText(entry["name"])] = entry
	}
	entries := make([]any, len(fields))
	for i, field := range fields {
		entry := known[field.Name]
		delete(known, field.Name)
		if entry == nil {
			entry = object{"name": field.Name, "nullable": true, "metadata": object{}}
		}
		before := encode(entry["type"])
		entry["type"] = fitSparkType(entry["type"], field)
		if entry["type"] == nil {
			return false
		}
		if encode(entry["type"]) != before {
			delete(asObject(entry["metadata"]), sparkLengthKey)
		}
		if field.Nullable {
			entry["nullable"] = true
		}
		entries[i] = entry
	}
	doc["fields"] = entries
	return true
}

// fitSparkType returns as much of a declared type as is true of a field, or nil if Spark has no type for the field.
// The declared type may be nil.
func fitSparkType(declared any, field arrow.Field) any {
	doc := asObject(declared)
	if doc["type"] == "udt" {
		before := encode(doc["sqlType"])
		stored := fitSparkType(doc["sqlType"], field)
		if stored != nil && encode(stored) == before {
			return doc
		}
		return stored
	}
	// ofKind returns the declared type if it is of this kind, and otherwise a new one.
	ofKind := func(kind string) object {
		if doc["type"] == kind {
			return doc
		}
		return object{"type": kind}
	}
	switch t := plain(field.Type).(type) {
	case *arrow.StructType:
		if variants.Is(field) || declared == "variant" && isVariantStorage(t) {
			return "variant"
		}
		doc = ofKind("struct")
		if !fitSparkStruct(doc, t.Fields()) {
			return nil
		}
	case *arrow.MapType:
		doc = ofKind("map")
		doc["keyType"] = fitSparkType(doc["keyType"], t.KeyField())
		doc["valueType"] = fitSparkType(doc["valueType"], t.ItemField())
		doc["valueContainsNull"] = t.ItemField().Nullable || doc["valueContainsNull"] == true
		if doc["keyType"] == nil || doc["valueType"] == nil {
			return nil
		}
	case arrow.ListLikeType:
		doc = ofKind("array")
		doc["elementType"] = fitSparkType(doc["elementType"], t.ElemField())
		doc["containsNull"] = t.ElemField().Nullable || doc["containsNull"] == true
		if doc["elementType"] == nil {
			return nil
		}
	default:
		return fitSparkLeaf(asText(declared), t)
	}
	return doc
}

// isVariantStorage reports a Variant of Spark 4.0, which has no annotation. What a projection leaves of a shredded one
// has an optional value, or none.
func isVariantStorage(t *arrow.StructType) bool {
	value, hasValue := t.FieldByName(variants.ValueName)
	return hasValue && !value.Nullable && variants.Check(t) == nil && !variants.IsShredded(t)
}

func fitSparkLeaf(declared string, t arrow.DataType) any {
	// Only late versions of Spark have these two, so they are never introduced.
	if t.ID() == arrow.NULL && declared == "void" || t.ID() == arrow.TIME64 && strings.HasPrefix(declared, "time(") {
		return declared
	}
	inferred := inferSparkLeaf(t)
	if inferred == "" {
		return nil
	}
	for _, alias := range sparkAliases {
		if strings.HasPrefix(declared, alias.prefix) {
			if alias.storedAs == inferred {
				return declared
			}
			break
		}
	}
	return inferred
}

// inferSparkLeaf returns "" for a type that Spark lacks.
func inferSparkLeaf(t arrow.DataType) string {
	switch t := t.(type) {
	case arrow.DecimalType:
		if t.GetPrecision() > maxSparkDigits {
			return ""
		}
		return fmt.Sprintf("decimal(%d,%d)", t.GetPrecision(), t.GetScale())
	case *arrow.TimestampType:
		switch {
		case t.Unit == arrow.Nanosecond:
			return ""
		case t.TimeZone == "":
			return "timestamp_ntz"
		}
		return "timestamp"
	}
	return sparkTypes[t.ID()]
}

// renameSpark takes any type, and passes through arrays and the values of maps.
func renameSpark(doc object, names newNames) {
	if doc == nil {
		return
	}
	renameSpark(asObject(doc["elementType"]), names)
	renameSpark(asObject(doc["valueType"]), names)
	for _, entry := range objects(doc["fields"]) {
		old := asText(entry["name"])
		entry["name"] = names.of(old)
		renameSpark(asObject(entry["type"]), names[old].below)
	}
}

// flattenSpark lifts the entry at each path to the top, under the name of its column.
func flattenSpark(doc object, columns []arrow.Field, paths [][]string) {
	byPath := map[string]object{}
	var collect func(parent object, path []string)
	collect = func(parent object, path []string) {
		for _, entry := range objects(parent["fields"]) {
			path := append(path, asText(entry["name"]))
			byPath[pathKey(path)] = entry
			collect(asObject(entry["type"]), path)
		}
	}
	collect(doc, nil)
	entries := []any{}
	for i, path := range paths {
		if entry := byPath[pathKey(path)]; entry != nil {
			entry["name"] = columns[i].Name
			entries = append(entries, entry)
		}
	}
	doc["fields"] = entries
}

// changeSpark leaves a changed column only its comment. Fit then infers its type.
func changeSpark(doc object, isChanged func(string) bool) {
	for _, entry := range objects(doc["fields"]) {
		if isChanged(asText(entry["name"])) {
			delete(entry, "type")
			maps.DeleteFunc(asObject(entry["metadata"]), func(key string, _ any) bool { return key != "comment" })
		}
	}
}

// uniteSpark adds another input's fields to a StructType. A field that both have keeps what they agree on.
func uniteSpark(united, other object) {
	known := map[string]object{}
	for _, entry := range objects(united["fields"]) {
		known[asText(entry["name"])] = entry
	}
	for _, entry := range objects(other["fields"]) {
		first := known[asText(entry["name"])]
		if first == nil {
			united["fields"] = append(asList(united["fields"]), entry)
			continue
		}
		first["type"] = uniteSparkTypes(first["type"], entry["type"])
		theirs := asObject(entry["metadata"])
		maps.DeleteFunc(asObject(first["metadata"]), func(key string, value any) bool {
			return key != "comment" && encode(value) != encode(theirs[key])
		})
	}
}

// uniteSparkTypes returns nil where two types disagree, and leaves it to Fit to infer one.
func uniteSparkTypes(a, b any) any {
	if encode(a) == encode(b) {
		return a
	}
	first, second := asObject(a), asObject(b)
	kind := asText(first["type"])
	if kind != asText(second["type"]) {
		return nil
	}
	switch kind {
	case "struct":
		uniteSpark(first, second)
	case "array":
		first["elementType"] = uniteSparkTypes(first["elementType"], second["elementType"])
	case "map":
		first["keyType"] = uniteSparkTypes(first["keyType"], second["keyType"])
		first["valueType"] = uniteSparkTypes(first["valueType"], second["valueType"])
	default:
		return nil
	}
	return first
}

// dropSparkLengths is for rows that join those of another writer, which knew of no limit.
func dropSparkLengths(doc object) {
	for _, entry := range objects(doc["fields"]) {
		delete(asObject(entry["metadata"]), sparkLengthKey)
	}
}
