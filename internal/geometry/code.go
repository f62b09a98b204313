package geometry

import "strconv"

// A Code is the type of a geometry in ISO WKB: a shape, plus thousands for Z and M.
type Code int

// The shapes.
const (
	Point Code = 1 + iota
	LineString
	Polygon
	MultiPoint
	MultiLineString
	MultiPolygon
	Collection
)

// What the third and fourth axes add to a shape.
const (
	WithZ Code = 1000
	WithM Code = 2000
)

// The axes.
const (
	X = iota
	Y
	Z
	M
)

var shapeNames = [...]string{
	Point: "Point", LineString: "LineString", Polygon: "Polygon", MultiPoint: "MultiPoint",
	MultiLineString: "MultiLineString", MultiPolygon: "MultiPolygon", Collection: "GeometryCollection",
}

// These have an entry for each thousand of a Code.
var (
	axisSuffixes = [...]string{"", " Z", " M", " ZM"}
	axisIndices  = [...][]int{{X, Y}, {X, Y, Z}, {X, Y, M}, {X, Y, Z, M}}
)

// Shape returns the code without its axes.
func (c Code) Shape() Code { return c % WithZ }

// Part returns the type of the parts of a multi-point, a multi-line string or a multi-polygon.
func (c Code) Part() Code { return c - (MultiPoint - Point) }

// HasZ reports whether the points have a height.
func (c Code) HasZ() bool { return c/WithZ%2 == 1 }

// HasM reports whether the points have a measure.
func (c Code) HasM() bool { return c >= WithM }

// IsKnown reports whether the code is one of the seven shapes, with any axes.
func (c Code) IsKnown() bool {
	return c.Shape() >= Point && c.Shape() <= Collection && c <= Collection+WithZ+WithM
}

// Axes counts the ordinates of each point of a known type.
func (c Code) Axes() int { return len(c.axisIndices()) }

func (c Code) axisIndices() []int { return axisIndices[c/WithZ] }

// String returns GeoParquet's name, such as "Point Z".
func (c Code) String() string {
	if !c.IsKnown() {
		return "type " + strconv.Itoa(int(c))
	}
	return shapeNames[c.Shape()] + axisSuffixes[c/WithZ]
}
