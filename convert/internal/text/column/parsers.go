package column

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/scalar"
	"github.com/chevron/chevron/internal/text/values"
)

const errKind = scalar.TableError("JSON has it as another kind of value, such as a string")

var errUnlisted = fmt.Errorf("%w must list a column that has values", setting.Schema)

// formatOf returns the rules by which a pass reads the values of a column.
func formatOf(plan *schema.Column, pass *block.Pass) *scalar.Format {
	return &scalar.Format{
		Type: plan.Type, Notation: plan.Notation, Layout: plan.Layout, Epoch: plan.Epoch,
		Given: plan.Given, FromTable: plan.FromTable,
		JSON: pass.JSON, PointStated: pass.Notation.Mark == '.',
	}
}

// chooseParser returns the column's general parser, or nil if any text will do.
func (b *Builder) chooseParser() scalar.Parser {
	if t, isGeometry := b.plan.Type.(*geoarrow.Type); isGeometry {
		return b.geometryParser(t)
	}
	switch {
	case b.plan.Form == schema.Raw && !b.pass.JSON:
		return checkJSON
	case b.plan.Type.ID() == arrow.NULL && b.plan.Dropped:
		return func(_, _ []byte) (values.TypeEvidence, error) { return values.TypeEvidence{}, errUnlisted }
	}
	return b.format.Parser()
}

// checkJSON is the parser of a CSV column of type json. It stores nothing, since the cell is kept as it is.
func checkJSON(_, text []byte) (values.TypeEvidence, error) {
	if !json.Valid(text) {
		return values.TypeEvidence{}, scalar.ErrMisfit
	}
	return values.TypeEvidence{}, nil
}

// explain turns a parser's reason into a message. Where only a table's type is in the way, it says how to give it.
func (b *Builder) explain(text []byte, reason error) error {
	err := b.format.Explain(text, reason)
	if _, ok := errors.AsType[scalar.TableError](reason); ok {
		return fmt.Errorf("%w; %w converts it all the same", err, b.plan.TypeSetting())
	}
	return err
}

// WrongKind returns the error for a JSON scalar, such as a string among numbers, that the table's type does not take.
// The value is without its quotes.
func (b *Builder) WrongKind(value []byte) error {
	if _, err := b.parse(make([]byte, b.width), value); len(value) > 0 && err != nil {
		return b.explain(value, err)
	}
	return b.explain(value, errKind)
}
