package diff

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/variants"
)

// Variants are compared by the JSON that they print as. Unlike a column of JSON they keep no spelling, so the order of
// keys, escapes and the form of a number do not count.

// tagVariants opens the inputs again with the types of their Variants' values spelled out, unless some Variant stands
// against text or JSON, where a date can only be a string.
func tagVariants(ctx context.Context, inputs [2]*source) error {
	pairs, strays := newMatcher(inputs).matchRows().countVariants()
	if pairs == 0 || strays > 0 {
		return nil
	}
	for _, in := range inputs {
		in.tagsVariants = true
		if err := in.open(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// countVariants counts the Variants at and below m that stand against another, and those that do not.
func (m *match) countVariants() (pairs, strays int) {
	if variants.IsPrinted(m.types[sideA]) && variants.IsPrinted(m.types[sideB]) {
		return 1, 0
	}
	if len(m.children) == 0 && slices.ContainsFunc(m.types[:], holdsVariant) {
		return 0, 1
	}
	for _, child := range m.children {
		morePairs, moreStrays := child.countVariants()
		pairs += morePairs
		strays += moreStrays
	}
	return pairs, strays
}

func holdsVariant(t arrow.DataType) bool {
	nested, isNested := t.(arrow.NestedType)
	holds := func(field arrow.Field) bool { return holdsVariant(field.Type) }
	return variants.IsPrinted(t) || isNested && slices.ContainsFunc(nested.Fields(), holds)
}

// hasVariant reports a Variant against something else that prints as JSON.
func (m *match) hasVariant() bool {
	printsAsJSON := func(side int) bool { return isJSON(m.types[side]) || m.classes[side].isNested() }
	return slices.ContainsFunc(m.types[:], variants.IsPrinted) && printsAsJSON(sideA) && printsAsJSON(sideB)
}

// documentEncoder encodes JSON by its value.
func (m *match) documentEncoder() valueEncoder {
	hasOneNull := m.isText[sideA] || m.isText[sideB] // text is read with no other null than a column's
	return func(dst, text []byte) []byte {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var value any
		if decoder.Decode(&value) != nil || decoder.InputOffset() < int64(len(bytes.TrimSpace(text))) {
			return appendBytes(dst, text)
		}
		if value == nil && hasOneNull {
			return append(dst, markNull)
		}
		return appendDocument(dst, value)
	}
}

func appendDocument(dst []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		dst = append(dst, markNested, '{')
		for _, key := range slices.Sorted(maps.Keys(value)) {
			dst = appendDocument(appendBytes(dst, []byte(key)), value[key])
		}
		return append(dst, markEnd)
	case []any:
		dst = append(dst, markNested, '[')
		for _, element := range value {
			dst = appendDocument(dst, element)
		}
		return append(dst, markEnd)
	case string:
		return appendBytes(append(dst, markQuoted), []byte(value))
	case json.Number:
		return appendJSONNumber(dst, string(value))
	case bool:
		return strconv.AppendBool(append(dst, markBool), value)
	}
	return appendBytes(dst, []byte("null"))
}

func appendJSONNumber(dst []byte, number string) []byte {
	mantissa, power, hasPower := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if hasPower && err != nil {
		return appendBytes(dst, []byte(number))
	}
	magnitude, isNegative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(magnitude, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if isNegative && digits != "" {
		digits = "-" + digits
	}
	return appendDecimal(dst, []byte(digits), int(exponent)-len(fraction))
}
