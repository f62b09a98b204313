package conform

import (
	"cmp"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/text/scalar"
	"github.com/chevron/chevron/internal/text/values"
)

// parseText reads text as a type of fixed width.
func (c Caster) parseText(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	return c.parse(data, to, arrays.ByteValues(data))
}

// parseSpelling prints each value, and reads that as the other type.
func (c Caster) parseSpelling(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	a := array.MakeFromData(data)
	defer a.Release()
	spell := render.SpellText(a)
	spec := *c.spec
	spec.Mark = '.'
	if kindOf(data.DataType()) != numberKind { // A layout or a count is for the inputs that have no times yet.
		spec.Layout = ""
		spec.Epoch = false
	}
	c.spec = &spec
	var text []byte
	return c.parse(data, to, func(slot int) []byte {
		text = spell(text[:0], slot)
		return text
	})
}

// format returns the rules by which text is read as a type.
func (c Caster) format(from, to arrow.DataType) *scalar.Format {
	if kindOf(to) != uuidKind || kindOf(from) == binaryKind {
		to = arrays.Storage(to)
	}
	mark := cmp.Or(c.spec.Mark, c.Notation.Mark)
	// Each value stands alone, so it follows the rule for a JSON string: 1.234 is a fraction, and 1,234 is in doubt.
	return &scalar.Format{
		Type: to, Layout: c.spec.Layout, Epoch: c.spec.Epoch, Given: true,
		Notation:    values.Notation{Mark: cmp.Or(mark, '.'), Order: cmp.Or(c.spec.Order, c.Notation.Order)},
		JSON:        mark == 0,
		PointStated: mark == '.',
	}
}

// parse reads the text of each slot that is not null.
func (c Caster) parse(data arrow.ArrayData, to arrow.DataType, textOf func(slot int) []byte) (arrow.ArrayData, error) {
	misfits := c.newMisfits(data, to)
	format := c.format(data.DataType(), to)
	slot := 0
	if c.Round {
		format.Round = func() { misfits.inexact(slot) }
	}
	parse := format.Parser()
	width := format.Width()
	keepsBlanks := format.Type.ID() == arrow.FIXED_SIZE_BINARY
	buffer, dst := arrays.NewBuffer[byte](c.Allocator, data.Len()*width)
	clear(dst)
	for ; slot < data.Len(); slot++ {
		if arrays.IsNull(data, slot) {
			continue
		}
		text := textOf(slot)
		if !keepsBlanks {
			text = values.Trim(text)
			if c.isNullWord(text) {
				misfits.nulls = append(misfits.nulls, slot)
				continue
			}
		}
		if _, reason := parse(dst[slot*width:][:width], text); reason != nil && misfits.fail(slot, reason) {
			break
		}
	}
	if format.Type.ID() == arrow.BOOL {
		packBits(dst)
	}
	return misfits.finish(c.rebuild(data, to, nil, buffer))
}

func (c Caster) isNullWord(text []byte) bool {
	return c.NullWords != nil && (len(text) == 0 || c.NullWords.Has(text))
}

// packBits turns a byte for each value into a bit, in place.
func packBits(bytes []byte) {
	for i, value := range bytes {
		bytes[i] = 0
		bytes[i/8] |= value << (i % 8)
	}
}

// toText prints values as text, or as JSON if that is the type.
func (c Caster) toText(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	data, err := c.printVariants(data)
	if err != nil {
		return nil, err
	}
	defer data.Release()
	a := array.MakeFromData(data)
	defer a.Release()
	spell := render.SpellText(a)
	if kindOf(to) == jsonKind {
		spell = render.SpellJSON(a)
	}
	offsetBuffer, offsets := arrays.NewBuffer[int32](c.Allocator, data.Len()+1)
	offsets[0] = 0
	var text []byte
	for slot := range data.Len() {
		if !arrays.IsNull(data, slot) {
			text = spell(text, slot)
		}
		if len(text) > math.MaxInt32 {
			offsetBuffer.Release()
			return nil, errTooLong
		}
		offsets[slot+1] = int32(len(text))
	}
	printed := c.rebuild(data, arrow.BinaryTypes.String, nil, offsetBuffer, memory.NewBufferBytes(text))
	defer printed.Release()
	c.spec = nil
	return c.Cast(printed, to)
}

// toEncoded makes a dictionary or views of text or bytes.
func (c Caster) toEncoded(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	plain, err := c.Cast(data, Plain(to))
	if err != nil {
		return nil, err
	}
	defer plain.Release()
	builder := array.NewBuilder(c.Allocator, to)
	defer builder.Release()
	value := arrays.ByteValues(plain)
	for slot := range plain.Len() {
		if arrays.IsNull(plain, slot) {
			builder.AppendNull()
			continue
		}
		if err := appendBytes(builder, value(slot)); err != nil {
			return nil, err
		}
	}
	encoded := builder.NewArray()
	defer encoded.Release()
	encoded.Data().Retain()
	return encoded.Data(), nil
}

func appendBytes(builder array.Builder, value []byte) error {
	switch builder := builder.(type) {
	case *array.BinaryViewBuilder:
		builder.Append(value)
	case *array.StringViewBuilder:
		builder.BinaryViewBuilder.Append(value)
	case *array.BinaryDictionaryBuilder:
		if err := builder.AppendString(string(value)); err != nil {
			return err
		}
		t := builder.Type().(*arrow.DictionaryType)
		if int64(builder.DictionarySize())-1 > arrays.MaxInteger(t.IndexType) {
			return fmt.Errorf("there are more distinct values than an index of %s can tell apart", t.IndexType)
		}
	default:
		return fmt.Errorf("no value can become %s", builder.Type())
	}
	return nil
}
