package geometry

import (
	"math"
	"slices"
)

// An Extent is the box around the vertices of some geometries, and their types. It converts to pqcore.GeoStatistics.
type Extent struct {
	Min, Max [4]float64 // of X, Y, Z and M; NaN for an axis that has no number
	Types    []int      // their codes, in order
}

func noPoint() [4]float64 {
	nan := math.NaN()
	return [4]float64{nan, nan, nan, nan}
}

// NewExtent returns the extent of no geometries.
func NewExtent() *Extent { return &Extent{Min: noPoint(), Max: noPoint()} }

// Add takes in a value. After an error the extent means nothing.
func (e *Extent) Add(wkb []byte) error {
	code, _, err := walk(wkb, (*extentVisitor)(e))
	e.addType(int(code))
	return err
}

func (e *Extent) addType(code int) {
	if i, found := slices.BinarySearch(e.Types, code); !found {
		e.Types = slices.Insert(e.Types, i, code)
	}
}

// widen makes an axis cover a number, unless that is NaN.
func (e *Extent) widen(axis int, v float64) {
	if v < e.Min[axis] || math.IsNaN(e.Min[axis]) {
		e.Min[axis] = v
	}
	if v > e.Max[axis] || math.IsNaN(e.Max[axis]) {
		e.Max[axis] = v
	}
}

// Merge takes in another extent, which must not wrap.
func (e *Extent) Merge(other *Extent) {
	for axis := range e.Min {
		e.widen(axis, other.Min[axis])
		e.widen(axis, other.Max[axis])
	}
	for _, code := range other.Types {
		e.addType(code)
	}
}

// Has reports whether an axis has bounds.
func (e *Extent) Has(axis int) bool { return !math.IsNaN(e.Min[axis]) && !math.IsNaN(e.Max[axis]) }

// HasBox reports whether both X and Y have bounds, without which the formats have no box.
func (e *Extent) HasBox() bool { return e.Has(X) && e.Has(Y) }

// DropBox leaves only the types.
func (e *Extent) DropBox() {
	e.Min = noPoint()
	e.Max = noPoint()
}

// Wraps reports whether the box crosses the antimeridian. Only those of other writers do.
func (e *Extent) Wraps() bool { return e.Min[X] > e.Max[X] }

// HasEdges reports whether any type is more than points.
func (e *Extent) HasEdges() bool {
	return slices.ContainsFunc(e.Types, func(code int) bool {
		return Code(code).Shape() != Point && Code(code).Shape() != MultiPoint
	})
}

type extentVisitor Extent

func (*extentVisitor) header(header) {}

func (*extentVisitor) count(uint32) {}

func (v *extentVisitor) points(h header, ordinates []byte) {
	axes := h.code.axisIndices()
	for len(ordinates) > 0 {
		for _, axis := range axes {
			(*Extent)(v).widen(axis, h.ordinate(ordinates))
			ordinates = ordinates[ordinateSize:]
		}
	}
}
