package verify

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/chevron/chevron/cmd/internal/pqtool/inspect"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/pqcore"
)

// A geoClaim is a box and a list of types, either of which may be absent.
type geoClaim struct {
	box      *geometry.Extent
	types    []string
	isSphere bool
	wrong    string // the first thing that a value refutes
}

// A geoChecker checks the geometries of a chunk. A nil one checks nothing.
type geoChecker struct {
	statistics, entry *geoClaim // of the chunk and of GeoParquet's entry; either may be nil
	unreadable        error     // about the first value that is not WKB
}

func newGeoChecker(f *pqcore.File, chunk *pqcore.Chunk) *geoChecker {
	if chunk.Column.Type != pqcore.ByteArray {
		return nil
	}
	kind := chunk.Column.Logical.Kind
	g := &geoChecker{entry: claimOfGeoParquet(f, chunk.Column)}
	if claimed := chunk.Statistics.Geo; claimed != nil {
		g.statistics = &geoClaim{box: (*geometry.Extent)(claimed), isSphere: kind == pqcore.Geography}
		for _, code := range claimed.Types {
			g.statistics.types = append(g.statistics.types, geometry.Code(code).String())
		}
	}
	if g.statistics == nil && g.entry == nil && kind != pqcore.Geometry && kind != pqcore.Geography {
		return nil
	}
	return g
}

// claimOfGeoParquet returns nil unless the entry has the column as WKB.
func claimOfGeoParquet(f *pqcore.File, column *pqcore.Column) *geoClaim {
	i := slices.IndexFunc(f.Metadata, func(entry pqcore.KeyValue) bool { return entry.Key == "geo" })
	var doc struct {
		Columns map[string]struct {
			Encoding, Edges string
			Bbox            []float64
			Types           []string `json:"geometry_types"`
		}
	}
	if i < 0 || len(column.Path()) > 1 || json.Unmarshal([]byte(f.Metadata[i].Value), &doc) != nil {
		return nil
	}
	described := doc.Columns[column.Name]
	if described.Encoding != "WKB" {
		return nil
	}
	claim := &geoClaim{box: geometry.NewExtent(), types: described.Types}
	claim.isSphere = described.Edges != "" && described.Edges != "planar"
	axes := len(described.Bbox) / 2
	copy(claim.box.Min[:], described.Bbox[:axes])
	copy(claim.box.Max[:], described.Bbox[axes:][:axes])
	return claim
}

func (g *geoChecker) add(column *pqcore.Column, v *pqcore.Vector) {
	if g == nil {
		return
	}
	for value := range valuesOf(column, v) {
		code, err := geometry.EachPoint(value, func(point [4]float64) {
			g.statistics.checkPoint(point)
			g.entry.checkPoint(point)
		})
		if err == nil {
			g.statistics.checkType(code)
			g.entry.checkType(code)
		} else if g.unreadable == nil {
			g.unreadable = err
		}
	}
}

func (c *geoClaim) checkType(code geometry.Code) {
	if c != nil && c.wrong == "" && len(c.types) > 0 && !slices.Contains(c.types, code.String()) {
		c.wrong = fmt.Sprintf("types that lack %v", code)
	}
}

// checkPoint looks only at vertices, which a box must hold however the edges run.
func (c *geoClaim) checkPoint(point [4]float64) {
	if c == nil || c.wrong != "" {
		return
	}
	for axis, v := range point {
		if math.IsNaN(v) || !c.box.Has(axis) || c.holds(axis, v) {
			continue
		}
		// On a sphere, a pole has every longitude and the antimeridian has two.
		isAlias := math.Abs(point[geometry.Y]) == 90 || math.Abs(v) == 180 && c.holds(axis, -v)
		if axis == geometry.X && c.isSphere && isAlias {
			continue
		}
		c.wrong = fmt.Sprintf("%c from %v to %v, but a vertex has %v",
			inspect.AxisNames[axis], c.box.Min[axis], c.box.Max[axis], v)
		return
	}
}

func (c *geoClaim) holds(axis int, v float64) bool {
	slack := 0.0
	if c.isSphere {
		slack = 1e-9 // of a degree, for bounds that were computed in radians
	}
	isAbove := v >= c.box.Min[axis]-slack
	isBelow := v <= c.box.Max[axis]+slack
	if axis == geometry.X && c.box.Wraps() {
		return isAbove || isBelow
	}
	return isAbove && isBelow
}

// checkGeometries only warns of GeoParquet's entry, whose box some writers round.
func (c *checker) checkGeometries() {
	g := c.geometries
	if g == nil {
		return
	}
	if g.statistics != nil && g.statistics.wrong != "" {
		c.problem(checkStatistics, "the geospatial statistics claim %s", g.statistics.wrong)
	}
	if g.entry != nil && g.entry.wrong != "" {
		c.warn(checkStatistics, "GeoParquet's entry claims %s", g.entry.wrong)
	}
	if g.unreadable != nil {
		c.warn(checkStatistics, "a geometry could not be checked: %v", g.unreadable)
	}
}
