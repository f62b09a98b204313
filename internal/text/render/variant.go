package render

import (
	"encoding/base64"

	"github.com/google/uuid"

	"github.com/chevron/chevron/internal/variant"
)

// AppendVariant appends a value as JSON. It must have passed variant.Validate. What JSON has no type for becomes a
// string, spelled as in a column of that type.
func AppendVariant(dst []byte, m *variant.Metadata, v variant.Value) []byte {
	switch v.Kind() {
	case variant.Null:
		return append(dst, "null"...)
	case variant.String:
		return appendJSONString(dst, v.Bytes())
	case variant.Object, variant.Array:
		return appendVariantItems(dst, m, v)
	}
	start := len(dst)
	dst, kind := appendVariantScalar(dst, v)
	return jsonSyntax{}.finish(dst, start, kind)
}

func appendVariantItems(dst []byte, m *variant.Metadata, v variant.Value) []byte {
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
		dst = append(AppendVariant(dst, m, item), ',')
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
