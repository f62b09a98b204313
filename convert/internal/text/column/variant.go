package column

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/values"
	"github.com/chevron/chevron/internal/variant/fromjson"
)

// variantRows are the Variants that a Builder has made of cells of JSON.
type variantRows struct {
	*variants.Writer
	parser fromjson.Parser
}

// parseVariant leaves a cell's value in the parser. JSON's null is a value, although its word is a null in CSV.
func (b *Builder) parseVariant(cell []byte) (isNull bool, err error) {
	_, isNull = b.value(cell)
	if isNull && string(bytes.TrimSpace(cell)) != "null" {
		return true, nil
	}
	b.variants.parser.Reset()
	if err := b.variants.parser.Append(cell, 0); err != nil {
		return false, fmt.Errorf("%q does not fit the type variant: %w", values.Abridge(cell), err)
	}
	return false, nil
}

// appendVariants is Append for a Variant.
func (b *Builder) appendVariants(c *Cells) {
	rows := b.variants
	parser := &rows.parser
	for i := range c.Spans {
		isNull, err := b.parseVariant(c.text(i))
		switch {
		case err != nil:
			b.Bad = cmp.Or(b.Bad, &block.Problem{Line: c.line(i), Column: b.plan.Path, Err: err})
			return
		case b.pass.Goal != block.Convert:
		case isNull:
			rows.AppendNulls(1)
		default:
			rows.Append(&parser.Builder)
			b.Rounded += int64(parser.Rounded)
		}
		if isNull {
			continue
		}
		if parser.Repeated != nil && !b.hasNote(block.RepeatTopic) {
			b.Notes = append(b.Notes, block.RepeatNote(c.line(i), []byte(*parser.Repeated)))
		}
		if parser.HasHalfSurrogate && !b.hasNote(block.SurrogateTopic) {
			b.Notes = append(b.Notes, block.SurrogateNote(c.line(i), c.text(i)))
		}
	}
}

func (b *Builder) hasNote(topic string) bool {
	return slices.ContainsFunc(b.Notes, func(n block.Note) bool { return n.Topic == topic })
}
