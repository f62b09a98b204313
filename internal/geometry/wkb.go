// Package geometry reads well-known binary (WKB) in place: it checks it, measures it and prints it as well-known text.
// It builds no objects, so no count in a value makes it allocate. Package geotext goes the other way.
//
// A geometry is a header and a body. Each part has a header, and so a byte order, of its own.
//
//	header       byte order, type, and in PostGIS's extended form perhaps an SRID
//	point        an ordinate for each axis; all are NaN if it is empty
//	line string  a count, and that many points
//	polygon      a count, and that many line strings without headers
//	the others   a count, and that many geometries
package geometry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// MaxDepth is how deeply geometries may nest.
const MaxDepth = 64

// ErrTooDeep is about a geometry that exceeds MaxDepth.
var ErrTooDeep = errors.New("its collections nest more than 64 deep")

var errCutShort = errors.New("the WKB is cut short")

// The flags of a type in extended WKB.
const (
	extendedZ    = 1 << 31
	extendedM    = 1 << 30
	extendedSRID = 1 << 29
)

const (
	littleEndian = 1
	ordinateSize = 8
)

type header struct {
	code        Code
	isBigEndian bool
}

// ordinate returns the number that b starts with.
func (h header) ordinate(b []byte) float64 {
	if h.isBigEndian {
		return math.Float64frombits(binary.BigEndian.Uint64(b))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(b))
}

func (h header) pointSize() int { return ordinateSize * h.code.Axes() }

// A reader keeps its first error, and then finds only zeros.
type reader struct {
	rest []byte
	srid int // the latest that a header had, or 0
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.fail(errCutShort)
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) count(h header) uint32 {
	switch b := r.take(4); {
	case b == nil:
		return 0
	case h.isBigEndian:
		return binary.BigEndian.Uint32(b)
	default:
		return binary.LittleEndian.Uint32(b)
	}
}

func (r *reader) points(h header, n uint32) []byte { return r.take(uint64(n) * uint64(h.pointSize())) }

// header reads the ISO form or the extended one.
func (r *reader) header() header {
	order := r.take(1)
	if order == nil {
		return header{}
	}
	if order[0] > littleEndian {
		r.fail(errors.New("the WKB has no valid byte order"))
	}
	h := header{isBigEndian: order[0] != littleEndian}
	stored := r.count(h)
	h.code = Code(stored &^ (extendedZ | extendedM | extendedSRID))
	if stored&extendedZ != 0 && !h.code.HasZ() {
		h.code += WithZ
	}
	if stored&extendedM != 0 && !h.code.HasM() {
		h.code += WithM
	}
	if stored&extendedSRID != 0 {
		r.srid = int(int32(r.count(h)))
	}
	if !h.code.IsKnown() {
		r.fail(refuse(h.code))
	}
	return h
}

// A visitor is told the pieces of a geometry in their order. After an error they mean nothing.
type visitor interface {
	header(h header)
	count(n uint32)
	points(h header, ordinates []byte)
}

// walk checks a whole value. It returns its type and its SRID, which is 0 if it has none.
func walk(wkb []byte, v visitor) (code Code, srid int, err error) {
	r := reader{rest: wkb}
	code = r.geometry(v, 1)
	if len(r.rest) > 0 {
		r.fail(errors.New("the WKB has bytes after its geometry"))
	}
	return code, r.srid, r.err
}

func (r *reader) geometry(v visitor, depth int) Code {
	if depth > MaxDepth {
		r.fail(ErrTooDeep)
	}
	h := r.header()
	if r.err != nil {
		return 0
	}
	v.header(h)
	if h.code.Shape() == Point {
		v.points(h, r.points(h, 1))
		return h.code
	}
	n := r.count(h)
	v.count(n)
	if h.code.Shape() == LineString {
		v.points(h, r.points(h, n))
		return h.code
	}
	// Each turn takes bytes or fails, so a false count costs nothing.
	for ; n > 0 && r.err == nil; n-- {
		if h.code.Shape() == Polygon {
			length := r.count(h)
			v.count(length)
			v.points(h, r.points(h, length))
			continue
		}
		part := r.geometry(v, depth+1)
		if r.err == nil && h.code.Shape() != Collection && part != h.code.Part() {
			r.fail(fmt.Errorf("the WKB has a %v in a %v", part, h.code))
		}
	}
	return h.code
}

// A pointVisitor looks only at points.
type pointVisitor func(h header, ordinates []byte)

func (pointVisitor) header(header) {}

func (pointVisitor) count(uint32) {}

func (visit pointVisitor) points(h header, ordinates []byte) { visit(h, ordinates) }

// EachPoint calls visit with the X, Y, Z and M of each vertex. An axis that the vertex lacks is NaN.
func EachPoint(wkb []byte, visit func(point [4]float64)) (Code, error) {
	code, _, err := walk(wkb, pointVisitor(func(h header, ordinates []byte) {
		point := noPoint()
		axes := h.code.axisIndices()
		for len(ordinates) > 0 {
			for _, axis := range axes {
				point[axis] = h.ordinate(ordinates)
				ordinates = ordinates[ordinateSize:]
			}
			visit(point)
		}
	}))
	return code, err
}

// AppendISO appends a value as little-endian ISO WKB, and returns the SRID that it leaves out, or 0.
func AppendISO(dst, wkb []byte) (_ []byte, srid int, err error) {
	w := isoWriter{dst}
	_, srid, err = walk(wkb, &w)
	if err != nil {
		return dst, 0, err
	}
	return w.out, srid, nil
}

type isoWriter struct{ out []byte }

func (w *isoWriter) header(h header) { w.out = AppendHeader(w.out, h.code) }

func (w *isoWriter) count(n uint32) { w.out = binary.LittleEndian.AppendUint32(w.out, n) }

func (w *isoWriter) points(h header, ordinates []byte) {
	if !h.isBigEndian {
		w.out = append(w.out, ordinates...)
		return
	}
	for ; len(ordinates) > 0; ordinates = ordinates[ordinateSize:] {
		w.out = binary.LittleEndian.AppendUint64(w.out, binary.BigEndian.Uint64(ordinates))
	}
}

// AppendHeader begins a little-endian geometry.
func AppendHeader(dst []byte, code Code) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, littleEndian), uint32(code))
}
