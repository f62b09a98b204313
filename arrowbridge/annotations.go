package arrowbridge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/pqcore"
)

// What a Parquet node says beyond its Arrow type travels in the field's metadata, and so survives a rewrite.
const (
	fieldIDKey    = "PARQUET:field_id"
	annotationKey = arrays.AnnotationKey // one of storedKinds, utcTime, a geometry's storage, or see uninterpreted.go
	utcTime       = "TIME_UTC"
)

// The lengths of the fixed-size values that have an annotation.
const uuidBytes, intervalBytes = 16, 12

// storedKinds are the annotations that have no Arrow type of their own.
var storedKinds = []pqcore.Kind{pqcore.Enum, pqcore.BSON, pqcore.Interval, pqcore.Variant}

// annotateField records node's id and annotation in field. isGeoParquet1 says whether that describes the node.
func annotateField(field *arrow.Field, node *pqcore.Node, footer arrow.Metadata, isGeoParquet1 bool) {
	if node.FieldID != nil {
		setMetadata(field, fieldIDKey, strconv.Itoa(int(*node.FieldID)))
	}
	if text := uninterpretedText(node); text != "" {
		setMetadata(field, annotationKey, text)
		return
	}
	name, _ := arrays.ExtensionOf(*field)
	isGeometry := node.Logical.Kind == pqcore.Geometry || node.Logical.Kind == pqcore.Geography
	switch {
	case isGeometry && isGeoParquet1:
		setMetadata(field, annotationKey, geoarrow.Annotated)
	case name == geoarrow.Name && !isGeometry && !isGeoParquet1:
		setMetadata(field, annotationKey, geoarrow.Unannotated)
	}
	if isGeometry && (name == "" || name == geoarrow.Name) {
		annotateGeoField(field, node.Logical, footer)
	}
	if name != "" {
		return
	}
	switch logical := node.Logical; {
	case slices.Contains(storedKinds, logical.Kind):
		setMetadata(field, annotationKey, logical.Kind.String())
	case logical.Kind == pqcore.Time && logical.UTC:
		setMetadata(field, annotationKey, utcTime)
	}
}

// annotateNode is the inverse of annotateField. It ignores an annotation that does not suit the node.
func annotateNode(node *pqcore.Node, field arrow.Field, footer arrow.Metadata, isGeoParquet1 bool) {
	if id, ok := field.Metadata.GetValue(fieldIDKey); ok {
		if n, err := strconv.ParseInt(id, 10, 32); err == nil && n >= 0 {
			node.FieldID = new(int32(n))
		}
	}
	annotation, _ := field.Metadata.GetValue(annotationKey)
	if node.Uninterpreted() != nil {
		return
	}
	name, metadata := arrays.ExtensionOf(field)
	unannotated := node.Logical.Kind == pqcore.None
	fixed := func(length int) bool {
		return unannotated && node.Type == pqcore.FixedLenByteArray && node.Length == length
	}
	switch binary := unannotated && node.Type == pqcore.ByteArray; {
	case name == "arrow.uuid" && fixed(uuidBytes):
		node.Logical.Kind = pqcore.UUID
	case name == "arrow.json" && node.Logical.Kind == pqcore.String:
		node.Logical.Kind = pqcore.JSON
	case name == geoarrow.Name && binary:
		if annotation == geoarrow.Annotated || annotation != geoarrow.Unannotated && !isGeoParquet1 {
			node.Logical = geoLogical(metadata, footer)
		}
	case variants.Is(field) && unannotated && isVariant(node):
		node.Logical = pqcore.Logical{Kind: pqcore.Variant, Version: 1}
	case annotation == utcTime && node.Logical.Kind == pqcore.Time:
		node.Logical.UTC = true
	case annotation == pqcore.Enum.String() && binary:
		node.Logical.Kind = pqcore.Enum
	case annotation == pqcore.BSON.String() && binary:
		node.Logical.Kind = pqcore.BSON
	case annotation == pqcore.Interval.String() && fixed(intervalBytes):
		node.Logical.Kind = pqcore.Interval
	}
}

// hintMetadata returns a field's metadata without what a reader finds again in the Parquet schema, and would
// otherwise outlive it in the files that other programs derive from this one.
func hintMetadata(m arrow.Metadata) arrow.Metadata {
	if m.FindKey(arrays.RepeatedKey) >= 0 {
		m = arrays.WithoutKeys(m, arrays.RepeatedKey)
	}
	if m.FindKey(variants.BuiltKey) >= 0 {
		m = arrays.WithoutKeys(m, variants.BuiltKey)
	}
	annotation, _ := m.GetValue(annotationKey)
	isUninterpreted := strings.HasPrefix(annotation, arrays.UninterpretedPrefix)
	if isUninterpreted || annotation == geoarrow.Annotated || annotation == geoarrow.Unannotated {
		return arrays.WithoutKeys(m, annotationKey)
	}
	return m
}

// isVariant reports whether a group has a Variant's metadata and a value, which a projection may have removed.
func isVariant(node *pqcore.Node) bool {
	return len(node.Children) > 1 &&
		slices.ContainsFunc(node.Children, func(child *pqcore.Node) bool { return child.Name == "metadata" })
}

func setMetadata(field *arrow.Field, key, value string) {
	field.Metadata = arrays.WithEntry(field.Metadata, key, value)
}
