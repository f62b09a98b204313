package conform

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/internal/text/values"
	"github.com/chevron/chevron/internal/variant"
	"github.com/chevron/chevron/internal/variant/fromjson"
)

// toVariant parses text as JSON. Any other value keeps its type, or gets the nearest that Variant has.
func (c Caster) toVariant(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	if variants.Check(data.DataType()) == nil {
		return variants.Rebuild(c.Allocator, data, c.hidden)
	}
	source, appendValue, err := c.bindForVariant(data)
	if err != nil {
		return nil, err
	}
	defer source.Release()
	rows := variants.NewWriter(c.Allocator)
	defer rows.Release()
	parser := &fromjson.Parser{Round: c.Round}
	misfits := c.newMisfits(data, to)
	for slot := range data.Len() {
		if c.isNull(source.Data(), slot) {
			rows.AppendNulls(1)
			continue
		}
		parser.Reset()
		err := appendValue(parser, slot)
		switch {
		case err != nil:
		case parser.Repeated != nil:
			err = fmt.Errorf("it has the key %q twice", values.Abridge([]byte(*parser.Repeated)))
		case parser.HasHalfSurrogate:
			err = errHalfSurrogate
		default:
			rows.Append(&parser.Builder)
			if c.Rounded != nil {
				misfits.rounded += int64(parser.Rounded)
			}
			continue
		}
		if !errors.Is(err, errNullWord) && misfits.fail(slot, err) {
			return nil, misfits.err
		}
		rows.AppendNulls(1)
	}
	result, err := rows.Finish()
	if err != nil {
		return nil, err
	}
	return misfits.finish(result)
}

var (
	errHalfSurrogate = errors.New("it has half a surrogate pair, which UTF-8 cannot hold")
	errNullWord      = errors.New("the text spells a null")
)

// A variantAppender appends the value in a slot.
type variantAppender func(p *fromjson.Parser, slot int) error

// bindForVariant returns data in types that Variant has, which the caller releases, and what appends its values.
func (c Caster) bindForVariant(data arrow.ArrayData) (arrow.Array, variantAppender, error) {
	if kind := kindOf(data.DataType()); kind == textKind || kind == jsonKind {
		text := arrays.ByteValues(data)
		return array.MakeFromData(data), func(p *fromjson.Parser, slot int) error {
			err := p.Append(text(slot), 0)
			if err != nil && c.isNullWord(text(slot)) {
				return errNullWord
			}
			return err
		}, nil
	}
	field, err := nearestInVariant(arrow.Field{Type: data.DataType()}, 0)
	if err != nil {
		return nil, nil, err
	}
	converted, err := c.Convert(data, &typespec.Spec{Type: field.Type})
	if err != nil {
		return nil, nil, err
	}
	defer converted.Release()
	source := array.MakeFromData(converted)
	appendValue, err := newVariantAppender(field, source, 0)
	if err != nil {
		source.Release()
		return nil, nil, err
	}
	return source, appendValue, nil
}

// widerInVariant has the types that Variant lacks and whose values all fit one that it has.
var widerInVariant = map[arrow.Type]arrow.DataType{
	arrow.UINT8:             arrow.PrimitiveTypes.Int16,
	arrow.UINT16:            arrow.PrimitiveTypes.Int32,
	arrow.UINT32:            arrow.PrimitiveTypes.Int64,
	arrow.UINT64:            &arrow.Decimal128Type{Precision: int32(len("18446744073709551615"))},
	arrow.FLOAT16:           arrow.PrimitiveTypes.Float32,
	arrow.FIXED_SIZE_BINARY: arrow.BinaryTypes.Binary,
	arrow.TIME32:            arrow.FixedWidthTypes.Time64us,
}

// nearestInVariant returns a field, which lies in depth others, with the types that its values have in a Variant.
// The cast to those refuses a value that would change.
func nearestInVariant(field arrow.Field, depth int) (arrow.Field, error) {
	field.Type = Decoded(field.Type)
	if kind := kindOf(field.Type); kind == jsonKind || kind == uuidKind || variants.Is(field) {
		return field, nil
	}
	field.Type = Plain(field.Type)
	switch t := field.Type.(type) {
	case *arrow.Date64Type:
		field.Type = arrow.FixedWidthTypes.Date32
	case *arrow.Time64Type:
		field.Type = arrow.FixedWidthTypes.Time64us
	case *arrow.TimestampType:
		field.Type = &arrow.TimestampType{Unit: max(t.Unit, arrow.Microsecond), TimeZone: t.TimeZone}
	case arrow.DecimalType:
		if _, fits := variants.KindOf(field); !fits {
			scale := min(max(t.GetScale(), 0), variant.MaxScale)
			field.Type = &arrow.Decimal128Type{Precision: values.MaxDigits, Scale: scale}
		}
	}
	if wider := widerInVariant[field.Type.ID()]; wider != nil {
		field.Type = wider
	}
	if !familyOf(field.Type).isNested() {
		if _, ok := variants.KindOf(field); !ok {
			return field, fmt.Errorf("%s cannot become variant, which has no such type", typespec.Name(field.Type))
		}
		return field, nil
	}
	if depth == variant.MaxDepth {
		return field, fault.Limit("a Variant cannot be nested more than %d deep", variant.MaxDepth)
	}
	items := itemsOf(field.Type)
	for i := range items {
		var err error
		if items[i], err = nearestInVariant(items[i], depth+1); err != nil {
			return field, err
		}
	}
	if field.Type.ID() == arrow.MAP {
		items[0].Type = arrow.BinaryTypes.String // as the keys of an object are
	}
	field.Type = withItems(field.Type, items)
	return field, nil
}

// newVariantAppender serves an array whose field is from nearestInVariant. Its nulls become Variant's.
func newVariantAppender(field arrow.Field, a arrow.Array, depth int) (variantAppender, error) {
	appendValue, err := newValueAppender(field, a, depth)
	data := a.Data()
	return func(p *fromjson.Parser, slot int) error {
		if arrays.IsNull(data, slot) {
			p.Value = variant.AppendNull(p.Value)
			return nil
		}
		return appendValue(p, slot)
	}, err
}

func newValueAppender(field arrow.Field, a arrow.Array, depth int) (variantAppender, error) {
	if variants.Is(field) {
		return newCopyingAppender(a)
	}
	switch a := a.(type) {
	case *array.Struct:
		return newStructAppender(childrenOf(field.Type), a, depth)
	case *array.Map:
		return newMapAppender(itemsOf(field.Type)[1], a, depth)
	case array.ListLike:
		return newListAppender(itemsOf(field.Type)[0], a, depth)
	}
	if kindOf(field.Type) == jsonKind {
		text := arrays.ByteValues(a.Data())
		return func(p *fromjson.Parser, slot int) error { return p.Append(text(slot), depth) }, nil
	}
	kind, _ := variants.KindOf(field)
	encode := variants.NewEncoder(a, kind)
	return func(p *fromjson.Parser, slot int) error {
		start := len(p.Value)
		p.Value = encode(p.Value, slot)
		if kind == variant.String && !utf8.Valid(variant.Value(p.Value[start:]).Bytes()) {
			return errNotUTF8
		}
		return nil
	}, nil
}

// newCopyingAppender serves a Variant inside the value that is becoming one.
func newCopyingAppender(a arrow.Array) (variantAppender, error) {
	reader, err := variants.NewReader(a)
	return func(p *fromjson.Parser, slot int) error {
		metadata, value, err := reader.ValidRow(slot)
		if err != nil {
			return err
		}
		return p.Copy(metadata, value)
	}, err
}

func newStructAppender(fields []arrow.Field, a *array.Struct, depth int) (variantAppender, error) {
	keys := make([][]byte, len(fields))
	appenders := make([]variantAppender, len(fields))
	for i, field := range fields {
		keys[i] = []byte(field.Name)
		if !utf8.Valid(keys[i]) {
			return nil, fault.Corrupt("the name of the field %q is not UTF-8", field.Name)
		}
		var err error
		if appenders[i], err = newVariantAppender(field, a.Field(i), depth+1); err != nil {
			return nil, err
		}
	}
	return func(p *fromjson.Parser, slot int) error {
		object := p.Open()
		for i, appendField := range appenders {
			p.Key(object, keys[i])
			if err := appendField(p, slot); err != nil {
				return err
			}
		}
		p.CloseObject(object)
		return nil
	}, nil
}

func newMapAppender(item arrow.Field, a *array.Map, depth int) (variantAppender, error) {
	key := arrays.ByteValues(a.Keys().Data())
	appendItem, err := newVariantAppender(item, a.Items(), depth+1)
	return func(p *fromjson.Parser, slot int) error {
		object := p.Open()
		for at, end := a.ValueOffsets(slot); at < end; at++ {
			if !utf8.Valid(key(int(at))) {
				return errNotUTF8
			}
			p.Key(object, key(int(at)))
			if err := appendItem(p, int(at)); err != nil {
				return err
			}
		}
		p.CloseObject(object)
		return nil
	}, err
}

func newListAppender(element arrow.Field, a array.ListLike, depth int) (variantAppender, error) {
	appendElement, err := newVariantAppender(element, a.ListValues(), depth+1)
	return func(p *fromjson.Parser, slot int) error {
		list := p.Open()
		for at, end := a.ValueOffsets(slot); at < end; at++ {
			p.Element(list)
			if err := appendElement(p, int(at)); err != nil {
				return err
			}
		}
		p.CloseArray(list)
		return nil
	}, err
}
