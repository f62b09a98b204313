package conform

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/internal/text/values"
)

// Convert is Cast for a type that a user has asked for. It also goes from one kind of value to another: it parses text
// as CSV does, prints any value as text or JSON, and converts among all numbers and booleans, and among dates, times
// and timestamps. A spec needs only its Type. [CheckConvert] tells beforehand whether two types convert.
func (c Caster) Convert(data arrow.ArrayData, to *typespec.Spec) (arrow.ArrayData, error) {
	c.spec = to
	return c.Cast(data, to.Type)
}

// CheckConvert fails if Convert takes no value from one type to the other.
func CheckConvert(from arrow.DataType, to *typespec.Spec) error {
	return checkConvert(from, to.Type, to)
}

func checkConvert(from, to arrow.DataType, spec *typespec.Spec) error {
	from = Decoded(from)
	source, target := Plain(from), Plain(to)
	have, want := familyOf(source), familyOf(target)
	switch {
	case source.ID() == arrow.NULL:
		return nil
	case variants.IsBuilt(to):
		_, err := nearestInVariant(arrow.Field{Type: from}, 0)
		return err
	case have == structs && want == structs:
		return checkFields(childrenOf(source), childrenOf(target), spec)
	case have == want && have.isNested():
		wanted := itemsOf(target)
		for i, item := range itemsOf(source) {
			if err := checkConvert(item.Type, wanted[i].Type, itemSpec(spec)); err != nil {
				return err
			}
		}
		return nil
	case Caster{spec: spec}.route(from, to) != nil, meansTheSame(source, target):
		return nil
	case have == timestamps && want == timestamps, have.isBytes() && want.isBytes():
		return nil
	case have == numbers && (want == timestamps || want == dates):
		return fmt.Errorf("%s cannot become %s, unless the type says how the number is written: "+
			"'timestamp[ms] epoch' for a count of s, ms, us or ns, or a layout such as %%Y%%m%%d",
			typespec.Name(from), typespec.Name(to))
	}
	return fmt.Errorf("%s cannot become %s", typespec.Name(from), typespec.Name(to))
}

// checkFields refuses a struct type that would lose a field.
func checkFields(source, target []arrow.Field, spec *typespec.Spec) error {
	for i, place := range ByName(source, target) {
		name := colpath.Format(source[i].Name)
		if place == Unmatched {
			return fmt.Errorf("the new type lacks the field %s", name)
		}
		if err := checkConvert(source[i].Type, target[place].Type, fieldSpec(spec, place)); err != nil {
			return fmt.Errorf("field %s: %w", name, err)
		}
	}
	return nil
}

// Decoded returns the type of the values in a dictionary or in runs, and any other type as it is.
func Decoded(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return Decoded(t.ValueType)
	case *arrow.RunEndEncodedType:
		return Decoded(t.Encoded())
	}
	return t
}

// itemSpec returns how the elements of a list or the values of a map are written. It is nil only if spec is.
func itemSpec(spec *typespec.Spec) *typespec.Spec {
	if spec == nil {
		return nil
	}
	if spec.Item == nil {
		return new(typespec.Spec)
	}
	return spec.Item
}

// fieldSpec is itemSpec for a field of a struct.
func fieldSpec(spec *typespec.Spec, field int) *typespec.Spec {
	if spec == nil {
		return nil
	}
	if field >= len(spec.Fields) {
		return new(typespec.Spec)
	}
	return spec.Fields[field]
}

// A valueKind is what a user sees in a type. Unlike a family, it tells JSON from text and a UUID from bytes.
type valueKind int

const (
	otherKind valueKind = iota
	boolKind
	numberKind
	textKind
	jsonKind
	binaryKind
	uuidKind
	geometryKind
	dateKind
	timeKind
	timestampKind
	durationKind
	nestedKind
)

var kinds = map[family]valueKind{
	numbers: numberKind, texts: textKind, binaries: binaryKind,
	dates: dateKind, times: timeKind, timestamps: timestampKind, durations: durationKind,
	structs: nestedKind, lists: nestedKind, maps: nestedKind,
}

func kindOf(t arrow.DataType) valueKind {
	switch t.(type) {
	case *extensions.JSONType:
		return jsonKind
	case *extensions.UUIDType:
		return uuidKind
	case *geoarrow.Type:
		return geometryKind
	case *arrow.BooleanType:
		return boolKind
	}
	return kinds[familyOf(Plain(t))]
}

func (k valueKind) isDay() bool { return k == dateKind || k == timestampKind }

// A route converts an array that has no dictionary or runs.
type route func(c Caster, data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error)

// route returns the way from one type to another where Convert does more than Cast, and otherwise nil.
func (c Caster) route(from, to arrow.DataType) route {
	have, want := kindOf(from), kindOf(to)
	source, target := Plain(from), Plain(to)
	isText := have == textKind || have == jsonKind
	switch {
	case to.ID() == arrow.NULL:
		return Caster.toNull
	case variants.IsBuilt(to):
		return Caster.toVariant
	case to.ID() == arrow.DICTIONARY || to.ID() == arrow.STRING_VIEW || to.ID() == arrow.BINARY_VIEW:
		if checkConvert(from, target, c.spec) != nil {
			return nil
		}
		return Caster.toEncoded
	case want == geometryKind && (isText || have == binaryKind || have == geometryKind):
		return Caster.toGeometry
	case want == geometryKind && familyOf(source) == structs:
		return Caster.structToGeometry
	case have == jsonKind && want != jsonKind && (c.fromJSON || want != textKind && want != binaryKind),
		have == textKind && want == nestedKind:
		return Caster.parseJSON
	case want == jsonKind && have == textKind:
		return Caster.checkJSON
	case want == jsonKind && have != jsonKind, want == textKind && !isText && have != binaryKind:
		return Caster.toText
	case want == otherKind, familyOf(target).isBytes() && target.ID() != arrow.FIXED_SIZE_BINARY:
		return nil
	case isText, familyOf(source) == binaries && target.ID() == arrow.FIXED_SIZE_BINARY:
		return Caster.parseText
	case have == boolKind && want == numberKind:
		return Caster.boolToNumber
	case have == numberKind && want == boolKind:
		return Caster.numberToBool
	case have == numberKind && want.isDay() && c.spec.Layout != "":
		return Caster.parseSpelling
	case have == numberKind && (want == durationKind || want == timestampKind && c.spec.Epoch):
		return Caster.countToTime
	case have == durationKind && want == numberKind:
		return Caster.durationToNumber
	case have.isDay() && want == timestampKind && !hasZone(source) && hasZone(target) && !isInUTC(target):
		return Caster.parseSpelling // which reads it on that zone's clocks
	case have == numberKind && want == numberKind, have.isDay() && want.isDay(),
		have == timestampKind && want == timeKind:
		return Caster.castFixed
	case familyOf(source) == lists && familyOf(target) == lists && !keepsListLength(source, target):
		return Caster.toFixedSizeList
	}
	return nil
}

func hasZone(t arrow.DataType) bool {
	timestamp, ok := t.(*arrow.TimestampType)
	return ok && isInstant(timestamp)
}

func isInUTC(t arrow.DataType) bool { return values.IsUTC(t.(*arrow.TimestampType).TimeZone) }

func (c Caster) toNull(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	misfits := c.newMisfits(data, to)
	for slot := range data.Len() {
		if misfits.outOfRange(slot) {
			return nil, misfits.err
		}
	}
	return Nulls(c.Allocator, to, data.Len())
}

func (c Caster) boolToNumber(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	buffer, digits := arrays.NewBuffer[int8](c.Allocator, data.Len())
	bits := arrays.Bytes(data, 1)
	for i := range digits {
		bit := data.Offset() + i
		digits[i] = int8(bits[bit/8] >> (bit % 8) & 1)
	}
	integers := c.rebuild(data, arrow.PrimitiveTypes.Int8, nil, buffer)
	defer integers.Release()
	return c.Cast(integers, to)
}

// numberToBool takes 0 and 1. Any other number is rounded to true.
func (c Caster) numberToBool(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	nearest := Caster{Allocator: c.Allocator, Round: true, NullOnFailure: true}
	doubles, err := nearest.castFixed(data, arrow.PrimitiveTypes.Float64)
	if err != nil {
		return nil, err
	}
	defer doubles.Release()
	buffer, bits := arrays.NewBuffer[byte](c.Allocator, (data.Len()+7)/8)
	clear(bits)
	misfits := c.newMisfits(data, to)
	for i, v := range arrays.Values[float64](doubles, 1) {
		if v != 0 {
			bits[i/8] |= 1 << (i % 8)
		}
		if v != 0 && v != 1 && misfits.inexact(i) {
			break
		}
	}
	return misfits.finish(c.rebuild(data, to, nil, buffer))
}

// countToTime takes numbers as counts of the unit of a timestamp or a duration.
func (c Caster) countToTime(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	if !arrow.IsInteger(arrays.Storage(data.DataType()).ID()) {
		return c.parseSpelling(data, to)
	}
	counts, err := c.castFixed(data, arrow.PrimitiveTypes.Int64)
	if err != nil {
		return nil, err
	}
	defer counts.Release()
	return relabel(counts, to), nil
}

func (c Caster) durationToNumber(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	counts := relabel(data, arrow.PrimitiveTypes.Int64)
	defer counts.Release()
	return c.Cast(counts, to)
}
