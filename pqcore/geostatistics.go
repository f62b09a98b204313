package pqcore

import (
	"slices"

	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/pqcore/internal/encoding"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// GeoStatistics describe the geometries of a chunk.
type GeoStatistics struct {
	// Min and Max bound X, Y, Z and M. Both are NaN for an axis that has no bounds. A minimum of X that is above its
	// maximum means that the box crosses the antimeridian.
	Min, Max [4]float64
	// Types are the codes of ISO WKB that occur, such as 1 for a point and 1003 for a polygon with Z. It is empty if
	// they are not known.
	Types []int
}

// fieldGeospatialStatistics is a field of ColumnMetaData.
const fieldGeospatialStatistics = 17

// The fields of GeospatialStatistics. Those of BoundingBox are the minimum and the maximum of each axis, from 1.
const (
	fieldGeospatialBox   = 1
	fieldGeospatialTypes = 2
)

func (g *GeoStatistics) extent() *geometry.Extent { return (*geometry.Extent)(g) }

func decodeGeoStatistics(d *thrift.Decoder) *GeoStatistics {
	g := (*GeoStatistics)(geometry.NewExtent())
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldGeospatialBox | thrift.Struct:
			g.decodeBox(d)
		case fieldGeospatialTypes | thrift.List:
			g.Types = make([]int, d.List(thrift.I32))
			for i := range g.Types {
				g.Types[i] = d.Int()
			}
		default:
			d.Skip(f)
		}
	}
	return g
}

func (g *GeoStatistics) decodeBox(d *thrift.Decoder) {
	box := geometry.NewExtent()
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch id := f.ID(); {
		case f != thrift.Field(id)|thrift.Double || id < 1 || id > 2*len(box.Min):
			d.Skip(f)
		case id%2 == 1:
			box.Min[id/2] = d.Double()
		default:
			box.Max[id/2-1] = d.Double()
		}
	}
	for axis := range box.Min {
		if box.HasBox() && box.Has(axis) {
			g.Min[axis] = box.Min[axis]
			g.Max[axis] = box.Max[axis]
		}
	}
}

func (g *GeoStatistics) encode(e *thrift.Encoder) {
	if g.extent().HasBox() {
		e.Struct(fieldGeospatialBox, func() {
			for axis := range g.Min {
				if g.extent().Has(axis) {
					e.Double(int16(2*axis+1), g.Min[axis])
					e.Double(int16(2*axis+2), g.Max[axis])
				}
			}
		})
	}
	e.List(fieldGeospatialTypes, thrift.I32, len(g.Types))
	for _, code := range g.Types {
		e.Int32(thrift.Element, code)
	}
}

// holdsGeometries reports whether the column gets GeoStatistics.
func (c *ColumnWriter) holdsGeometries() bool {
	kind := c.column.Logical.Kind
	return kind == Geometry || kind == Geography || slices.Contains(c.writer.opts.Geometries, c.column.Index)
}

// geoStatisticsOf returns those of a page, or nil unless all its values are geometries.
func (c *ColumnWriter) geoStatisticsOf(values *encoding.Values) *GeoStatistics {
	if !c.holdsGeometries() || values.Len() == 0 {
		return nil
	}
	extent := geometry.NewExtent()
	for i := range values.Len() {
		if extent.Add(values.At(i)) != nil {
			return nil
		}
	}
	// An edge on a sphere leaves the box of its ends.
	if c.column.Logical.Kind == Geography && extent.HasEdges() {
		extent.DropBox()
	}
	return (*GeoStatistics)(extent)
}

// mergeGeoStatistics returns those of several pages or chunks, or nil if one that has values lacks them.
func mergeGeoStatistics(column *Column, parts []Statistics) *GeoStatistics {
	var total *geometry.Extent
	isBounded := true
	for i := range parts {
		if parts[i].AllNull {
			continue
		}
		part := parts[i].Geo.extent()
		if part == nil || len(part.Types) == 0 {
			return nil
		}
		if total == nil {
			total = geometry.NewExtent()
		}
		total.Merge(part)
		// In the plane, only geometries without vertices have no box.
		isBounded = isBounded && !part.Wraps() && (part.HasBox() || column.Logical.Kind != Geography)
	}
	if !isBounded {
		total.DropBox()
	}
	return (*GeoStatistics)(total)
}

// lacksGeoStatistics reports whether encoding a chunk of another file would tell more of its geometries.
func (c *ColumnWriter) lacksGeoStatistics(chunk *Chunk) bool {
	if !c.holdsGeometries() || chunk.Statistics.AllNull {
		return false
	}
	g := chunk.Statistics.Geo
	return g == nil || len(g.Types) == 0 || c.column.Logical.Kind != Geography && !g.extent().HasBox()
}
