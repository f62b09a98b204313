package render

import (
	"encoding/base64"
	"slices"

	"github.com/google/uuid"

	"github.com/chevron/chevron/internal/variant"
)

// AppendVariant appends a value as JSON. It must have passed variant.Validate. What JSON has no type for becomes a
// string, spelled as in a column of that type.
func AppendVariant(dst []byte, m *variant.Metadata, v variant.Value) []byte {
	return appendVariant(dst, m, v, false)
}

// AppendTaggedVariant is AppendVariant, except that only strings look like strings. A date is {"::date":"2024-03-01"}.
func AppendTaggedVariant(dst []byte, m *variant.Metadata, v variant.Value) []byte {
	return appendVariant(dst, m, v, true)
}

func appendVariant(dst []byte, m *variant.Metadata, v variant.Value, isTagged bool) []byte {
	switch v.Kind() {
	case variant.Null:
		return append(dst, "null"...)
	case variant.String:
		return appendJSONString(dst, v.Bytes())
	case variant.Object, variant.Array:
		return appendVariantItems(dst, m, v, isTagged)
	}
	start := len(dst)
	dst, kind := appendVariantScalar(dst, v)
	dst = jsonSyntax{}.finish(dst, start, kind)
	if !isTagged || dst[start] != '"' {
		return dst
	}
	dst = slices.Insert(dst, start, []byte(`{"::`+tagOf(v.Kind())+`":`)...)
	return append(dst, '}')
}

// tagOf names the type of a value that JSON spells as a string.
func tagOf(kind variant.Kind) string {
	switch kind {
	case variant.Float, variant.Double:
		return "double"
	case variant.Date:
		return "date"
	case variant.Time:
		return "time"
	case variant.Binary:
		return "binary"
	case variant.UUID:
		return "uuid"
	}
	return "timestamp"
}

func appendVariantItems(dst []byte, m *variant.Metadata, v variant.Value, isTagged bool) []byte {
	isObject := v.Kind() == variant.Object
	brackets := "[]"
	if isObject {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	items := v.Items()
	for i := range items.Len() {
		if isObject {
			key, _, _ := items.Key(m, i) // nothing fails in a valid value
			dst = append(appendJSONString(dst, key), ':')
		}
		item, _ := items.Value(i)
		dst = append(appendVariant(dst, m, item, isTagged), ',')
	}
	return closeWith(dst, brackets[1])
}

func appendVariantScalar(dst []byte, v variant.Value) ([]byte, valueKind) {
	const micros, nanos = 1e6, 1e9
	switch kind := v.Kind(); kind {
	case variant.True, variant.False:
		return appendBool(dst, kind == variant.True), kindLiteral
	case variant.Float:
		return appendFloat(dst, v.Float(), 32)
	case variant.Double:
		return appendFloat(dst, v.Float(), 64)
	case variant.Decimal4, variant.Decimal8, variant.Decimal16:
		unscaled, scale := v.Decimal()
		return appendDecimal(dst, unscaled, scale), kindLiteral
	case variant.Date:
		return appendDate(dst, v.Int()), kindPlain
	case variant.Time:
		dst, magnitude := appendSign(dst, v.Int())
		return appendClock(dst, magnitude, micros), kindPlain
	case variant.Timestamp:
		return append(appendTimestamp(dst, v.Int(), micros), 'Z'), kindPlain
	case variant.TimestampNanos:
		return append(appendTimestamp(dst, v.Int(), nanos), 'Z'), kindPlain
	case variant.LocalTimestamp:
		return appendTimestamp(dst, v.Int(), micros), kindPlain
	case variant.LocalTimestampNanos:
		return appendTimestamp(dst, v.Int(), nanos), kindPlain
	case variant.Binary:
		return base64.StdEncoding.AppendEncode(dst, v.Bytes()), kindPlain
	case variant.UUID:
		return append(dst, uuid.UUID(v.Bytes()).String()...), kindPlain
	}
	return appendInt(dst, v.Int()), kindLiteral
}
