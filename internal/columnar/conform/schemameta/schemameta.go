// Package schemameta keeps the metadata of a schema true while its columns and rows change.
//
// Some entries describe the data, and their readers trust them over the file: Spark's schema, pandas' columns and
// index, GeoParquet's geo, and the schemas of Avro and Iceberg. Every other entry is the user's, and is never touched.
// That includes one with a known key whose value is not what its program writes.
//
// What shows in the final schema is settled by [Fit], which the writers call. What does not show there must be told by
// whoever does it:
//
//	inputs are read as one     Compare and Unite, or Continued and Follows
//	a column gets a new name   Renamed, or Flattened
//	a column gets new values   Changed
//	rows are left out          Thinned
//	rows repeat                Repeated
//	rows move                  Reordered
package schemameta

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// Fit makes the known entries describe the schema's fields. An entry that cannot is dropped.
// It returns the schema that it was given if nothing has to change.
func Fit(schema *arrow.Schema) *arrow.Schema {
	if !schema.HasMetadata() {
		return schema
	}
	fields := schema.Fields()
	m := schema.Metadata()
	m = edit(m, sparkKey, func(doc object) bool { return fitSparkStruct(doc, fields) })
	m = edit(m, pandasKey, func(doc object) bool { return fitPandas(doc, fields) })
	m = edit(m, geoKey, func(doc object) bool { return fitGeo(doc, fields) })
	for _, key := range recordKeys {
		m = edit(m, key, func(doc object) bool { return namesFields(doc, fields) })
	}
	m = cutOrder(m, func(column string) bool { return !schema.HasField(column) })
	return withMetadata(schema, m)
}

// Changed forgets what the entries say of some top-level columns, whose values were cast or replaced.
func Changed(schema *arrow.Schema, columns ...string) *arrow.Schema {
	if !schema.HasMetadata() || len(columns) == 0 {
		return schema
	}
	isChanged := func(name string) bool { return slices.Contains(columns, name) }
	m := schema.Metadata()
	m = update(m, sparkKey, func(doc object) { changeSpark(doc, isChanged) })
	m = update(m, pandasKey, func(doc object) { changePandas(doc, isChanged) })
	m = update(m, geoKey, func(doc object) { changeGeo(doc, isChanged) })
	for _, key := range recordKeys {
		m = edit(m, key, func(object) bool { return false })
	}
	return withMetadata(schema, cutOrder(m, isChanged))
}

// Thinned forgets what was true only of all the rows together. Those that are left keep their order.
func Thinned(schema *arrow.Schema) *arrow.Schema {
	m := update(schema.Metadata(), pandasKey, dropRangeIndex)
	return withMetadata(schema, update(m, geoKey, thinGeo))
}

// Repeated forgets the numbers of rows that may each become several in a run.
func Repeated(schema *arrow.Schema) *arrow.Schema {
	return withMetadata(schema, update(schema.Metadata(), pandasKey, dropRangeIndex))
}

// Reordered forgets what depends on the positions of the rows.
func Reordered(schema *arrow.Schema) *arrow.Schema {
	m := update(schema.Metadata(), pandasKey, dropRangeIndex)
	return withMetadata(schema, arrays.WithoutKeys(m, orderKey))
}

// Continued forgets what may be false of further rows, from inputs that have not been opened yet.
// [Follows] checks each of those in its turn.
func Continued(schema *arrow.Schema) *arrow.Schema {
	m := update(Reordered(schema).Metadata(), geoKey, continueGeo)
	return withMetadata(schema, update(m, sparkKey, dropSparkLengths))
}

// Concealed returns the entries without what they say of the values of some columns, which are encrypted.
func Concealed(m arrow.Metadata, columns []string) arrow.Metadata {
	if len(columns) == 0 {
		return m
	}
	m = update(m, pandasKey, func(doc object) { concealPandas(doc, columns) })
	return update(m, geoKey, func(doc object) { concealGeo(doc, columns) })
}

func withMetadata(schema *arrow.Schema, m arrow.Metadata) *arrow.Schema {
	old := schema.Metadata()
	if slices.Equal(m.Keys(), old.Keys()) && slices.Equal(m.Values(), old.Values()) {
		return schema
	}
	return arrow.NewSchema(schema.Fields(), &m)
}
