// Package geotext turns the spellings of a geometry into little-endian ISO WKB: well-known text, PostGIS's extended
// text, hexadecimal or binary WKB in either form, and GeoJSON. It changes no coordinate and repairs no shape.
package geotext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
)

// A Parser reads the values of one column. It belongs to one goroutine.
type Parser struct {
	CRS string // of the column; a value that names another is refused

	agreed string // the latest CRS that a value named
	binary []byte
}

var errNoGeometry = errors.New("it is not WKT, WKB or GeoJSON")

// Append appends the geometry that some text or bytes spell. An error is a bare reason, and leaves dst as it was.
func (p *Parser) Append(dst, value []byte) ([]byte, error) {
	extended, err := p.appendAny(dst, value)
	if err != nil {
		return dst, err
	}
	return extended, nil
}

func (p *Parser) appendAny(dst, value []byte) ([]byte, error) {
	if len(value) > 0 && value[0] <= 1 { // a byte order
		return p.appendWKB(dst, value)
	}
	switch text := bytes.TrimSpace(value); {
	case len(text) == 0:
		return nil, errNoGeometry
	case text[0] == '{' || text[0] == '"':
		return p.appendGeoJSONText(dst, text)
	case text[0] == '0' || text[0] == '\\':
		return p.appendHex(dst, text)
	default:
		return p.appendExtendedWKT(dst, text)
	}
}

// appendHex also takes the prefixes that PostgreSQL and MySQL print before bytes.
func (p *Parser) appendHex(dst, text []byte) (_ []byte, err error) {
	if len(text) > 1 && (text[1] == 'x' || text[1] == 'X') {
		text = text[2:]
	}
	p.binary, err = hex.AppendDecode(p.binary[:0], text)
	if err != nil {
		return nil, errNoGeometry
	}
	return p.appendWKB(dst, p.binary)
}

func (p *Parser) appendWKB(dst, wkb []byte) ([]byte, error) {
	dst, srid, err := geometry.AppendISO(dst, wkb)
	if err != nil {
		return nil, err
	}
	return dst, p.checkSRID(srid)
}

func (p *Parser) appendExtendedWKT(dst, text []byte) ([]byte, error) {
	const prefix = "SRID="
	if len(text) > len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix)) {
		number, rest, found := bytes.Cut(text[len(prefix):], []byte(";"))
		srid, err := strconv.Atoi(string(bytes.TrimSpace(number)))
		if !found || err != nil {
			return nil, errors.New("SRID= needs a number and a semicolon")
		}
		if err := p.checkSRID(srid); err != nil {
			return nil, err
		}
		text = rest
	}
	if extended, ok := appendPlainWKT(dst, text); ok {
		return extended, nil
	}
	return appendWKT(dst, text)
}

// checkSRID lets pass 0 and -1, which PostGIS has for none.
func (p *Parser) checkSRID(srid int) error {
	if srid <= 0 {
		return nil
	}
	var room [32]byte
	name := strconv.AppendInt(append(room[:0], crs.SRIDPrefix...), int64(srid), 10)
	if string(name) == p.agreed {
		return nil
	}
	return p.check(string(name))
}

// check refuses a CRS other than the column's. Coordinates are never projected, so they would change their meaning.
func (p *Parser) check(named string) error {
	if named == p.agreed || crs.Agree(named, p.CRS) {
		p.agreed = named
		return nil
	}
	own := crs.Describe(strings.Replace(named, crs.SRIDPrefix, "EPSG:", 1))
	return fmt.Errorf("it is in %s, and the column in %s; the type geometry(%s) takes it", own, crs.Describe(p.CRS), own)
}

// The sizes of numbers in WKB.
const countSize, ordinateSize = 4, 8

func appendCount(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

func appendOrdinate(dst []byte, v float64) []byte {
	const quietNaN = 0x7ff8 << 48 // as GEOS writes it; Go's own has another bit
	if math.IsNaN(v) {
		return binary.LittleEndian.AppendUint64(dst, quietNaN)
	}
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

// appendMissing appends ordinates that have no value, such as those of an empty point.
func appendMissing(dst []byte, n int) []byte {
	for range n {
		dst = appendOrdinate(dst, math.NaN())
	}
	return dst
}
