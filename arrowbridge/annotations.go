package arrowbridge

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/pqcore"
)

// What a Parquet node says beyond its Arrow type travels in the field's metadata, and so survives a rewrite.
const (
	fieldIDKey    = "PARQUET:field_id"
	annotationKey = arrays.AnnotationKey // one of storedKinds, utcTime, a geometry's storage, or see uninterpreted.go
	utcTime       = "TIME_UTC"

	// A geoarrow.wkb field is written as GEOMETRY or GEOGRAPHY, unless GeoParquet 1 describes it. These two record a
	// file that did otherwise, so that a rewrite opens wherever the file did.
	annotatedGeometry, unannotatedGeometry = "GEOMETRY", "NONE"

	geoExtension = "geoarrow.wkb"
)

// The lengths of the fixed-size values that have an annotation.
const uuidBytes, intervalBytes = 16, 12

// storedKinds are the annotations that have no Arrow type of their own.
var storedKinds = []pqcore.Kind{pqcore.Enum, pqcore.BSON, pqcore.Interval, pqcore.Variant}

// edgeAlgorithms are GeoArrow's names, in the order of Parquet's numbers.
var edgeAlgorithms = []string{"spherical", "vincenty", "thomas", "andoyer", "karney"}

// Parquet leaves out the default coordinate reference system, and GeoArrow leaves out an unknown one.
const defaultCRS, unknownCRS = "OGC:CRS84", "srid:0"

type geoMetadata struct {
	CRS   json.RawMessage `json:"crs,omitempty"`
	Edges string          `json:"edges,omitempty"`
}

// annotateField records node's id and annotation in field. isGeoParquet1 says whether that describes the node.
func annotateField(field *arrow.Field, node *pqcore.Node, isGeoParquet1 bool) {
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
		setMetadata(field, annotationKey, annotatedGeometry)
	case name == geoExtension && !isGeometry && !isGeoParquet1:
		setMetadata(field, annotationKey, unannotatedGeometry)
	}
	if name != "" {
		return
	}
	switch logical := node.Logical; {
	case slices.Contains(storedKinds, logical.Kind):
		setMetadata(field, annotationKey, logical.Kind.String())
	case logical.Kind == pqcore.Time && logical.UTC:
		setMetadata(field, annotationKey, utcTime)
	case isGeometry:
		annotateGeoField(field, logical)
	}
}

// annotateGeoField makes field a GeoArrow extension.
func annotateGeoField(field *arrow.Field, logical pqcore.Logical) {
	var geo geoMetadata
	switch {
	case strings.HasPrefix(logical.CRS, "{") && json.Valid([]byte(logical.CRS)):
		geo.CRS = json.RawMessage(logical.CRS)
	case logical.CRS != unknownCRS:
		geo.CRS, _ = json.Marshal(cmp.Or(logical.CRS, defaultCRS)) // a string cannot fail
	}
	if logical.Kind == pqcore.Geography {
		geo.Edges = edgeAlgorithms[logical.Algorithm] // any other is uninterpreted
	}
	encoded, _ := json.Marshal(geo) // both fields are valid JSON
	setMetadata(field, arrays.ExtensionNameKey, geoExtension)
	setMetadata(field, arrays.ExtensionMetadataKey, string(encoded))
}

// annotateNode is the inverse of annotateField. It ignores an annotation that does not suit the node.
func annotateNode(node *pqcore.Node, field arrow.Field, isGeoParquet1 bool) {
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
	case name == geoExtension && binary:
		if annotation == annotatedGeometry || annotation != unannotatedGeometry && !isGeoParquet1 {
			node.Logical = geoLogical(metadata)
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
	annotation, _ := m.GetValue(annotationKey)
	isUninterpreted := strings.HasPrefix(annotation, arrays.UninterpretedPrefix)
	if isUninterpreted || annotation == annotatedGeometry || annotation == unannotatedGeometry {
		return arrays.WithoutKeys(m, annotationKey)
	}
	return m
}

// isVariant reports whether a group has a Variant's metadata and a value, which a projection may have removed.
func isVariant(node *pqcore.Node) bool {
	return len(node.Children) > 1 &&
		slices.ContainsFunc(node.Children, func(child *pqcore.Node) bool { return child.Name == "metadata" })
}

// geoLogical is the inverse of annotateGeoField. Metadata that is not JSON gives no annotation.
func geoLogical(metadata string) pqcore.Logical {
	var geo geoMetadata
	if metadata != "" && json.Unmarshal([]byte(metadata), &geo) != nil {
		return pqcore.Logical{}
	}
	logical := pqcore.Logical{Kind: pqcore.Geometry, CRS: unknownCRS}
	if geo.CRS != nil && json.Unmarshal(geo.CRS, &logical.CRS) != nil {
		logical.CRS = string(geo.CRS)
	}
	if logical.CRS == defaultCRS {
		logical.CRS = ""
	}
	if algorithm := slices.Index(edgeAlgorithms, geo.Edges); algorithm >= 0 {
		logical.Kind = pqcore.Geography
		logical.Algorithm = algorithm
	}
	return logical
}

func setMetadata(field *arrow.Field, key, value string) {
	field.Metadata = arrays.WithEntry(field.Metadata, key, value)
}
