package typespec

import (
	"encoding/json"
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
	t.CRS, err = crs.Parse(p.crs())
	if err != nil {
		p.fail("%w", err)
	}
	p.expect(")")
	return &Spec{Type: t}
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
