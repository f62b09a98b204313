package inspect

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/pqcore"
)

// AxisNames are those of the bounds in pqcore.GeoStatistics.
const AxisNames = "xyzm"

// geoStatistics has a minimum and a maximum for each axis that has bounds.
type geoStatistics struct {
	Box   map[string][2]ordinate `json:"box,omitempty"`
	Types []string               `json:"types,omitempty"`
}

type ordinate float64

func (o ordinate) String() string { return string(geometry.AppendOrdinate(nil, float64(o))) }

// MarshalJSON makes a string of an infinity.
func (o ordinate) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(o), 0) {
		return json.Marshal(o.String())
	}
	return []byte(o.String()), nil
}

func describeGeometries(g *pqcore.GeoStatistics) *geoStatistics {
	if g == nil {
		return nil
	}
	d := &geoStatistics{Box: map[string][2]ordinate{}}
	for axis, name := range AxisNames {
		if (*geometry.Extent)(g).Has(axis) {
			d.Box[string(name)] = [2]ordinate{ordinate(g.Min[axis]), ordinate(g.Max[axis])}
		}
	}
	for _, code := range g.Types {
		d.Types = append(d.Types, geometry.Code(code).String())
	}
	return d
}

// String returns a line such as "Point, Polygon; x from 0 to 12, y from 0 to 59".
func (g *geoStatistics) String() string {
	var ranges []string
	for _, name := range AxisNames {
		if bounds, found := g.Box[string(name)]; found {
			wraps := name == 'x' && bounds[0] > bounds[1]
			ranges = append(ranges, string(name)+" from "+bounds[0].String()+" to "+bounds[1].String()+
				when(wraps, " across the antimeridian"))
		}
	}
	return strings.Join(g.Types, ", ") + when(len(g.Types) == 0, "unknown types") + "; " +
		strings.Join(ranges, ", ") + when(len(ranges) == 0, "no box")
}
