package convert

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry/crs"
	"github.com/chevron/chevron/internal/setting"
)

// tellUnstatedCRS is for Parquet output, in which a column that was cast to geometry may have only a code for its CRS.
func (j *job) tellUnstatedCRS(schema *arrow.Schema) {
	for _, field := range schema.Fields() {
		t, isCast := field.Type.(*geoarrow.Type)
		if isCast && t.CRS != crs.Default && t.CRS != crs.Unknown && crs.Definition(t.CRS) == "" {
			j.res.Notices.Tellf("GeoParquet needs the definition of %s, so only Parquet's GEOMETRY type states the CRS "+
				"of %s; for geopandas, Polars or Spark, give %w the CRS as PROJJSON",
				crs.Describe(t.CRS), colpath.Format(field.Name), setting.Type)
		}
	}
}

// tellPlainGeometries is for a Delta table, which has no such type.
func (j *job) tellPlainGeometries(schema *arrow.Schema) {
	for _, field := range schemameta.GeometryFields(schema) {
		if _, isGeometry := geoarrow.Of(field); isGeometry {
			j.res.Notices.Tellf("a Delta table holds %s as bytes of WKB, without its CRS", colpath.Format(field.Name))
		}
	}
}
