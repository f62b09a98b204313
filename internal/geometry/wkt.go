package geometry

import (
	"math"
	"strconv"
)

var keywords = [...]string{
	Point: "POINT", LineString: "LINESTRING", Polygon: "POLYGON", MultiPoint: "MULTIPOINT",
	MultiLineString: "MULTILINESTRING", MultiPolygon: "MULTIPOLYGON", Collection: "GEOMETRYCOLLECTION",
}

// AppendWKT appends a value as ISO well-known text, with the fewest digits that read back exactly. Extended WKB keeps
// its SRID, as in SRID=4326;POINT (1 2). After an error, dst is as it was.
func AppendWKT(dst, wkb []byte) ([]byte, error) {
	_, srid, err := walk(wkb, pointVisitor(func(header, []byte) {}))
	if err != nil {
		return dst, err
	}
	if srid != 0 {
		dst = strconv.AppendInt(append(dst, "SRID="...), int64(srid), 10)
		dst = append(dst, ';')
	}
	p := printer{reader: reader{rest: wkb}, out: dst}
	p.geometry(true)
	return p.out, nil
}

// A printer reads WKB that walk has passed.
type printer struct {
	reader
	out []byte
}

func (p *printer) write(text string) { p.out = append(p.out, text...) }

func (p *printer) geometry(isNamed bool) {
	h := p.header()
	if isNamed {
		p.write(keywords[h.code.Shape()])
		p.write(axisSuffixes[h.code/WithZ])
		p.write(" ")
	}
	switch shape := h.code.Shape(); shape {
	case Point:
		if isEmptyPoint(h, p.rest) {
			p.points(h, 1)
			p.write("EMPTY")
			return
		}
		p.list(1, func() { p.point(h) })
	case LineString:
		p.line(h)
	case Polygon:
		p.list(p.count(h), func() { p.line(h) })
	default:
		p.list(p.count(h), func() { p.geometry(shape == Collection) })
	}
}

func isEmptyPoint(h header, ordinates []byte) bool {
	for axis := range h.code.Axes() {
		if !math.IsNaN(h.ordinate(ordinates[axis*ordinateSize:])) {
			return false
		}
	}
	return true
}

func (p *printer) line(h header) { p.list(p.count(h), func() { p.point(h) }) }

func (p *printer) list(n uint32, item func()) {
	if n == 0 {
		p.write("EMPTY")
		return
	}
	p.write("(")
	for i := range n {
		if i > 0 {
			p.write(", ")
		}
		item()
	}
	p.write(")")
}

func (p *printer) point(h header) {
	for axis := range h.code.Axes() {
		if axis > 0 {
			p.write(" ")
		}
		p.out = AppendOrdinate(p.out, h.ordinate(p.take(ordinateSize)))
	}
}

// AppendOrdinate appends a number as WKT has it. Only those far from any map's scale get an exponent.
func AppendOrdinate(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Inf"...)
	case size != 0 && (size < 1e-7 || size >= 1e21):
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}
