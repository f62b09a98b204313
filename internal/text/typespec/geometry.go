package typespec

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry/crs"
)

// geometry reads what follows that name: nothing, or a CRS in brackets.
func (p *parser) geometry() *Spec {
	t := geoarrow.NewType(arrow.BinaryTypes.Binary, geoarrow.Meaning{CRS: crs.Default})
	if !p.take("(") {
		t.IsAssumed = true
		return &Spec{Type: t}
	}
	var err error
	name := p.crs()
	t.CRS, err = crs.Parse(name)
	if err != nil && namesShape(name) {
		p.fail("a geometry takes only a CRS, and no shape; PostGIS's geometry(Point,3857) is geometry(3857) here")
	} else if err != nil {
		p.fail("%w", err)
	}
	p.expect(")")
	return &Spec{Type: t}
}

// namesShape reports whether the brackets start with a shape, as those of PostGIS's type do.
func namesShape(arguments string) bool {
	return slices.ContainsFunc([]string{"point", "linestring", "polygon", "multi", "geometry"}, func(shape string) bool {
		return strings.HasPrefix(strings.ToLower(arguments), shape)
	})
}

// crs consumes a name, which may be in quotes as SQL has it, or a JSON object, which may hold any character.
func (p *parser) crs() string {
	p.skip()
	if !strings.HasPrefix(p.rest, "{") {
		return strings.Trim(p.until(")\r\n"), `'"`)
	}
	var definition json.RawMessage
	if err := json.NewDecoder(strings.NewReader(p.rest)).Decode(&definition); err != nil {
		p.fail("the CRS is not valid JSON: %w", err)
		return ""
	}
	p.rest = p.rest[len(definition):]
	return string(definition)
}
