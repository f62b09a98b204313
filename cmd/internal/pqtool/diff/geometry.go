package diff

import (
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
)

// isInTwoCRSs reports geometries whose coordinates are known to stand for other places on each side.
func (m *match) isInTwoCRSs() bool {
	a, isA := m.types[sideA].(*geoarrow.Type)
	b, isB := m.types[sideB].(*geoarrow.Type)
	return isA && isB && a.CRS != crs.Unknown && b.CRS != crs.Unknown && !crs.Agree(a.CRS, b.CRS)
}

// geometryEncoder makes geometries equal if their WKT is, whatever their byte order.
func (m *match) geometryEncoder(side int) valueEncoder {
	if m.isInTwoCRSs() {
		return func(dst, _ []byte) []byte { return append(dst, markUnequal, byte(side)) }
	}
	var text []byte
	return func(dst, value []byte) []byte {
		var err error
		text, err = geometry.AppendWKT(text[:0], value)
		if err != nil {
			return appendBytes(dst, value)
		}
		return appendBytes(dst, text)
	}
}

// geometryToSuit spells the type that reads text in the CRS of the other side, if that has a spelling.
func geometryToSuit(other *geoarrow.Type) string {
	if parsed, err := crs.Parse(other.CRS); err != nil || parsed != other.CRS {
		return "geometry(unknown)"
	}
	return other.String()
}
