package column

import (
	"math"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/geometry/geotext"
	"github.com/chevron/chevron/internal/text/scalar"
	"github.com/chevron/chevron/internal/text/values"
)

var errGeometriesTooLong = fault.Limit("its WKB would make a batch of over 2 GiB")

// geometryParser returns a parser that leaves its value in b.wkb, since that has no fixed width.
func (b *Builder) geometryParser(t *geoarrow.Type) scalar.Parser {
	parser := &geotext.Parser{CRS: t.CRS}
	appendWKB := parser.Append
	if b.pass.JSON {
		appendWKB = parser.AppendJSON
	}
	b.isGeometry = true
	return func(_, text []byte) (_ values.TypeEvidence, err error) {
		b.wkb, err = appendWKB(b.wkb[:0], text)
		if len(b.wkb) > math.MaxInt32-len(b.data.Values) {
			b.wkb = nil
			err = errGeometriesTooLong
		}
		return values.TypeEvidence{}, err
	}
}

func (b *Builder) appendGeometries(c *Cells) {
	ends, _ := b.ends.Extend(b.pass.Memory, len(c.Spans))
	for i, cell := range c.Spans {
		b.wkb = b.wkb[:0]
		if cell.Start() >= block.Margin {
			b.convert(c, i, nil)
		}
		copy(b.data.Extend(b.pass.Memory, len(b.wkb)), b.wkb)
		ends[i] = int32(len(b.data.Values))
	}
}
