package arrowbridge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
	"github.com/chevron/chevron/pqcore"
)

// The formats spell a CRS differently:
//
//	Parquet        GeoArrow
//	none           OGC:CRS84
//	srid:0         none
//	srid:N         N, with the crs_type srid
//	projjson:KEY   the definition that the footer has under KEY

// edgeAlgorithms are GeoArrow's names, in the order of Parquet's numbers.
var edgeAlgorithms = []string{"spherical", "vincenty", "thomas", "andoyer", "karney"}

// annotateGeoField makes the field of a GEOMETRY or a GEOGRAPHY a GeoArrow extension. It leaves one that the file's
// hint has made, unless that has a spelling of Parquet's.
func annotateGeoField(field *arrow.Field, logical pqcore.Logical, footer arrow.Metadata) {
	meaning, isHinted := geoarrow.Of(*field)
	if !isHinted {
		meaning.CRS = cmp.Or(logical.CRS, crs.Default)
		if logical.Kind == pqcore.Geography {
			meaning.Edges = edgeAlgorithms[logical.Algorithm] // any other is uninterpreted
		}
	}
	key, isReference := strings.CutPrefix(meaning.CRS, crs.KeyPrefix)
	isSRID := strings.HasPrefix(meaning.CRS, crs.SRIDPrefix) && meaning.CRS != crs.Unknown
	if isHinted && (!isReference && !isSRID || field.Type.ID() == arrow.EXTENSION) {
		return
	}
	if definition, _ := footer.GetValue(key); isReference && crs.IsDefinition(strings.TrimSpace(definition)) {
		meaning.CRS = strings.TrimSpace(definition)
	}
	*field = meaning.Mark(*field)
}

// geoLogical is the inverse of annotateGeoField. Metadata that is not JSON gives no annotation.
func geoLogical(metadata string, footer arrow.Metadata) pqcore.Logical {
	meaning, ok := geoarrow.Decode(metadata)
	if !ok {
		return pqcore.Logical{}
	}
	logical := pqcore.Logical{Kind: pqcore.Geometry, CRS: meaning.CRS}
	entry := slices.IndexFunc(footer.Values(), func(value string) bool { return strings.TrimSpace(value) == meaning.CRS })
	switch {
	case meaning.CRS == crs.Default:
		logical.CRS = ""
	case entry >= 0 && crs.IsDefinition(meaning.CRS):
		logical.CRS = crs.KeyPrefix + footer.Keys()[entry]
	}
	if algorithm := slices.Index(edgeAlgorithms, meaning.Edges); algorithm >= 0 {
		logical.Kind = pqcore.Geography
		logical.Algorithm = algorithm
	}
	return logical
}

// planarGeometries returns the leaves whose boxes GeoParquet's entry takes from their statistics.
func planarGeometries(schema *arrow.Schema, stored *pqcore.Schema) (indices []int) {
	names := schemameta.PlanarGeometries(schema.Metadata())
	if names == nil {
		return nil
	}
	for _, column := range stored.Columns {
		isPlanar := column.Logical.Kind == pqcore.None || column.Logical.Kind == pqcore.Geometry
		if column.Type == pqcore.ByteArray && isPlanar && len(column.Path()) == 1 && slices.Contains(names, column.Name) {
			indices = append(indices, column.Index)
		}
	}
	return indices
}

// extents returns what was measured of the planar geometries, by the names of their columns.
func (w *Writer) extents() map[string]*geometry.Extent {
	if w.geometries == nil {
		return nil
	}
	extents := map[string]*geometry.Extent{}
	statistics := w.file.Statistics()
	for _, index := range w.geometries {
		extents[w.stored.Columns[index].Name] = (*geometry.Extent)(statistics[index].Geo)
	}
	return extents
}
