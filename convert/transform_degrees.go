package convert

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
	"github.com/chevron/chevron/internal/setting"
)

// planDegrees tells of a column that was cast to longitude and latitude, and holds something else. It changes no row.
func planDegrees(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	var watched []int
	for i := range schema.NumFields() {
		if t, isCast := schema.Field(i).Type.(*geoarrow.Type); isCast && t.CRS == crs.Default {
			watched = append(watched, i)
		}
	}
	if watched == nil {
		return nil, nil
	}
	next := func(in array.RecordReader) (arrow.RecordBatch, error) {
		batch, err := batches.Pull(in)
		if batch == nil {
			return nil, err
		}
		for _, i := range watched {
			if exceedsDegrees(batch.Column(i).Data()) {
				j.res.Notices.Tellf("%s is marked as longitude and latitude, but has coordinates far outside their "+
					"range; give %w its CRS, as in geometry(EPSG:3857), or geometry(unknown)",
					colpath.Format(batch.ColumnName(i)), setting.Type)
			}
		}
		return batch, nil
	}
	return &transform{schema: schema, next: next}, nil
}

// exceedsDegrees looks only at the first values, since a wrong CRS shows in most.
func exceedsDegrees(data arrow.ArrayData) bool {
	const (
		sample = 256
		// Some maps count longitude from 0 to 360, and some overshoot a pole by rounding.
		mostLongitude, mostLatitude = 361, 91
	)
	extent := geometry.NewExtent()
	value := arrays.ByteValues(data)
	for slot, seen := 0, 0; slot < data.Len() && seen < sample; slot++ {
		if arrays.IsNull(data, slot) {
			continue
		}
		if extent.Add(value(slot)) != nil {
			return false
		}
		seen++
	}
	reach := func(axis int) float64 { return max(math.Abs(extent.Min[axis]), math.Abs(extent.Max[axis])) }
	return reach(geometry.X) > mostLongitude || reach(geometry.Y) > mostLatitude
}
