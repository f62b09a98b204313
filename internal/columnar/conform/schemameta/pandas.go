package schemameta

import (
	"math"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// pandasKey describes a DataFrame:
//
//	columns         for each stored column, its label and its dtype
//	index_columns   the names of the columns that are the index, or a RangeIndex, which no column stores
//	column_indexes  how to parse the labels, which may be numbers or tuples
const pandasKey = "pandas"

// pandasTypes has the pandas_type of the types that have no parameters.
var pandasTypes = map[arrow.Type]string{
	arrow.BOOL: "bool", arrow.INT8: "int8", arrow.INT16: "int16", arrow.INT32: "int32", arrow.INT64: "int64",
	arrow.UINT8: "uint8", arrow.UINT16: "uint16", arrow.UINT32: "uint32", arrow.UINT64: "uint64",
	arrow.FLOAT16: "float16", arrow.FLOAT32: "float32", arrow.FLOAT64: "float64",
	arrow.STRING: "unicode", arrow.LARGE_STRING: "unicode", arrow.STRING_VIEW: "unicode",
	arrow.BINARY: "bytes", arrow.LARGE_BINARY: "bytes", arrow.BINARY_VIEW: "bytes", arrow.FIXED_SIZE_BINARY: "bytes",
	arrow.DATE32: "date", arrow.DATE64: "date", arrow.TIME32: "time", arrow.TIME64: "time",
}

// storedName returns the name of the column that an entry describes. Early writers gave only the label.
func storedName(entry object) string {
	if name, found := entry["field_name"].(string); found {
		return name
	}
	return asText(entry["name"])
}

func fitPandas(doc object, fields []arrow.Field) bool {
	known := map[string]object{}
	for _, entry := range objects(doc["columns"]) {
		known[storedName(entry)] = entry
	}
	isStored := map[string]bool{}
	entries := make([]any, len(fields))
	for i, field := range fields {
		isStored[field.Name] = true
		entry := known[field.Name]
		if entry == nil {
			entry = object{"name": field.Name, "field_name": field.Name}
			useTextLabels(doc)
		}
		if !describesType(entry, plain(field.Type)) {
			describeType(entry, plain(field.Type))
		}
		entries[i] = entry
	}
	doc["columns"] = entries
	dropIndexLevels(doc, func(level any) bool {
		name, isColumn := level.(string)
		return isColumn && !isStored[name]
	})
	// pandas lists the columns that only the folders hold, and fastparquet looks for those folders.
	if len(asList(doc["partition_columns"])) > 0 {
		doc["partition_columns"] = []any{}
	}
	return true
}

// concealPandas hides how many distinct values some columns have. fastparquet needs a count, and takes it as a bound.
func concealPandas(doc object, names []string) {
	for _, entry := range objects(doc["columns"]) {
		details := asObject(entry["metadata"])
		if details["num_categories"] != nil && slices.Contains(names, storedName(entry)) {
			details["num_categories"] = math.MaxInt32
		}
	}
}

// describesType reports whether an entry may be true of a type. One that names an extension's dtype, a category or
// an object is trusted, since only Changed or Unite can make it false.
func describesType(entry object, t arrow.DataType) bool {
	declared := asText(entry["pandas_type"])
	switch declared {
	case "":
		return false
	case "datetime", "datetimetz":
		return t.ID() == arrow.TIMESTAMP
	case "empty":
		return true
	case "decimal":
		decimal, isDecimal := t.(arrow.DecimalType)
		return isDecimal && encode(asObject(entry["metadata"])["scale"]) == encode(decimal.GetScale())
	}
	for _, name := range pandasTypes {
		if name == declared {
			return pandasTypes[t.ID()] == declared
		}
	}
	return true
}

// describeType makes an entry ask for the dtype that pandas would choose without one.
func describeType(entry object, t arrow.DataType) {
	entry["pandas_type"] = "object"
	entry["numpy_type"] = "object"
	entry["metadata"] = nil
	if name, found := pandasTypes[t.ID()]; found {
		entry["pandas_type"] = name
	}
	if arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) || t.ID() == arrow.BOOL {
		entry["numpy_type"] = entry["pandas_type"]
	}
	switch t := t.(type) {
	case arrow.DecimalType:
		entry["pandas_type"] = "decimal"
		entry["metadata"] = object{"precision": t.GetPrecision(), "scale": t.GetScale()}
	case *arrow.TimestampType:
		entry["pandas_type"] = "datetime"
		entry["numpy_type"] = "datetime64[" + t.Unit.String() + "]"
		if t.TimeZone != "" {
			entry["pandas_type"] = "datetimetz"
			entry["metadata"] = object{"timezone": t.TimeZone}
		}
	}
}

// useTextLabels is for a frame that gets a label of plain text, which pandas could not parse as a number or a tuple.
func useTextLabels(doc object) {
	levels := objects(doc["column_indexes"])
	if len(levels) > 1 || len(levels) == 1 && levels[0]["pandas_type"] != "unicode" {
		doc["column_indexes"] = []any{}
	}
}

func dropIndexLevels(doc object, isDropped func(level any) bool) {
	if levels := asList(doc["index_columns"]); levels != nil {
		doc["index_columns"] = slices.DeleteFunc(levels, isDropped)
	}
}

// dropRangeIndex leaves pandas to number the rows from 0.
func dropRangeIndex(doc object) {
	dropIndexLevels(doc, func(level any) bool { return asObject(level) != nil })
}

// leadingRangeIndex matches a RangeIndex where pyarrow writes it. It is all that differs between the entries of most
// datasets' files, so cutting it out spares decoding each of them.
var leadingRangeIndex = regexp.MustCompile(`^\{"index_columns": \[\{"kind": "range", [^{}]*\}\]`)

func renamePandas(doc object, names newNames) {
	for _, entry := range objects(doc["columns"]) {
		old := storedName(entry)
		if name := names.of(old); name != old {
			entry["name"] = name
			entry["field_name"] = name
			useTextLabels(doc)
		}
	}
	levels := asList(doc["index_columns"])
	for i, level := range levels {
		if name, isColumn := level.(string); isColumn {
			levels[i] = names.of(name)
		}
	}
}

// changePandas leaves it to Fit to describe the changed columns anew.
func changePandas(doc object, isChanged func(string) bool) {
	for _, entry := range objects(doc["columns"]) {
		if isChanged(storedName(entry)) {
			delete(entry, "pandas_type")
		}
	}
}

// unitePandas adds another input's columns to a frame. The index and a column's dtype stay if both have the same.
func unitePandas(united, other object) {
	known := map[string]object{}
	for _, entry := range objects(united["columns"]) {
		known[storedName(entry)] = entry
	}
	for _, entry := range objects(other["columns"]) {
		first := known[storedName(entry)]
		if first == nil {
			united["columns"] = append(asList(united["columns"]), entry)
		} else if dtypeOf(first) != dtypeOf(entry) {
			delete(first, "pandas_type")
		}
	}
	if encode(united["column_indexes"]) != encode(other["column_indexes"]) {
		useTextLabels(united)
	}
	dropRangeIndex(united)
	dropRangeIndex(other)
	if encode(united["index_columns"]) != encode(other["index_columns"]) {
		dropIndex(united)
	}
}

func dtypeOf(entry object) string {
	return encode([]any{entry["pandas_type"], entry["numpy_type"], entry["metadata"]})
}

// dropIndex turns the levels of the index into columns. One without a label is known by its stored name.
func dropIndex(doc object) {
	doc["index_columns"] = []any{}
	for _, entry := range objects(doc["columns"]) {
		if entry["name"] == nil {
			entry["name"] = storedName(entry)
			useTextLabels(doc)
		}
	}
}
