package geotext

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/unsafecast"
)

// appendPlainWKT is the fast path for shapes in X and Y that have no empty parts, since go-geom allocates kilobytes for
// each value. It declines all other text, right or wrong, and is tested to give what go-geom does for the rest.
func appendPlainWKT(dst, text []byte) (_ []byte, ok bool) {
	name, _, _ := bytes.Cut(text, []byte("("))
	r := plainReader{rest: text[len(name):], out: dst}
	name = bytes.TrimRight(name, " ")
	for shape := geometry.Point; shape < geometry.Collection; shape++ {
		if bytes.EqualFold(name, []byte(shape.String())) && len(name) == len(shape.String()) {
			ok = r.shape(shape) && len(r.rest) == 0
			break
		}
	}
	return r.out, ok
}

type plainReader struct{ rest, out []byte }

func (r *plainReader) skipSpaces() {
	for len(r.rest) > 0 && r.rest[0] == ' ' {
		r.rest = r.rest[1:]
	}
}

func (r *plainReader) take(c byte) bool {
	r.skipSpaces()
	if len(r.rest) == 0 || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *plainReader) shape(shape geometry.Code) bool {
	const leastInLine = 2
	r.out = geometry.AppendHeader(r.out, shape)
	switch shape {
	case geometry.Point:
		return r.take('(') && r.point() && r.take(')')
	case geometry.LineString:
		return r.list(leastInLine, r.point)
	case geometry.Polygon:
		return r.list(1, r.ring)
	}
	return r.list(1, func() bool { return r.shape(shape.Part()) })
}

func (r *plainReader) ring() bool {
	const leastInRing, pointSize = 4, 2 * ordinateSize
	first := len(r.out) + countSize
	return r.list(leastInRing, r.point) && bytes.Equal(r.out[first:][:pointSize], r.out[len(r.out)-pointSize:])
}

func (r *plainReader) list(least uint32, item func() bool) bool {
	at := len(r.out)
	r.out = appendCount(r.out, 0)
	var n uint32
	for more := r.take('('); more; more = r.take(',') {
		if !item() {
			return false
		}
		n++
	}
	binary.LittleEndian.PutUint32(r.out[at:], n)
	return n >= least && r.take(')')
}

func (r *plainReader) point() bool {
	return r.number() && len(r.rest) > 0 && r.rest[0] == ' ' && r.number()
}

func (r *plainReader) number() bool {
	r.skipSpaces()
	n := 0
	for n < len(r.rest) && (r.rest[n]-'0' <= 9 || r.rest[n] == '.' || r.rest[n] == '-') {
		n++
	}
	v, err := strconv.ParseFloat(unsafecast.String(r.rest[:n]), 64)
	r.rest = r.rest[n:]
	r.out = appendOrdinate(r.out, v)
	return err == nil
}
