package schema

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// stringTypes has the types that arrowbridge gives to text and to bytes.
var stringTypes = map[arrowbridge.StringLayout]struct{ text, bytes arrow.DataType }{
	arrowbridge.StringsLarge:  {arrow.BinaryTypes.LargeString, arrow.BinaryTypes.LargeBinary},
	arrowbridge.StringsView:   {arrow.BinaryTypes.StringView, arrow.BinaryTypes.BinaryView},
	arrowbridge.StringsBinary: {arrow.BinaryTypes.Binary, arrow.BinaryTypes.Binary},
	arrowbridge.StringsDictionary: {
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String},
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.Binary},
	},
}

// WithStrings returns a table's Arrow schema with other types for text and bytes, except in the given columns.
func WithStrings(s *arrow.Schema, mode arrowbridge.StringLayout, except []int) *arrow.Schema {
	if _, ok := stringTypes[mode]; !ok {
		return s
	}
	fields := s.Fields()
	for i := range fields {
		if !slices.Contains(except, i) {
			fields[i] = fieldWithStrings(fields[i], mode)
		}
	}
	return arrow.NewSchema(fields, nil)
}

// fieldWithStrings leaves the bytes of a Variant as they are.
func fieldWithStrings(f arrow.Field, mode arrowbridge.StringLayout) arrow.Field {
	if !variants.Is(f) {
		f.Type = withStrings(f.Type, mode)
	}
	return f
}

func withStrings(t arrow.DataType, mode arrowbridge.StringLayout) arrow.DataType {
	switch t := t.(type) {
	case *arrow.StringType:
		return stringTypes[mode].text
	case *arrow.BinaryType:
		return stringTypes[mode].bytes
	case *arrow.MapType:
		key := t.KeyField()
		if mode != arrowbridge.StringsDictionary {
			key = fieldWithStrings(key, mode)
		}
		return arrow.MapOfFields(key, fieldWithStrings(t.ItemField(), mode))
	case arrow.NestedType:
		fields := t.Fields()
		for i := range fields {
			fields[i] = fieldWithStrings(fields[i], mode)
		}
		return arrays.WithFields(t, fields)
	}
	return t
}
