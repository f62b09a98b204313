// Package varianttest makes Variant columns for tests, with any shredding and none of the product's shredder.
package varianttest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/variant"
)

// Batch returns the columns id, which counts from first, and v, with a Variant for each JSON document, or null for "".
// A number with an exponent is a double, one with a point a decimal, and a string such as "day 3" a date.
//
// The shredding is JSON too: null for none, "int8", "int64", "double", "string", "bool" or "date" for that type, or an
// object or a one-element array of shreddings.
func Batch(t testing.TB, shredding string, first int64, documents ...string) arrow.RecordBatch {
	t.Helper()
	shape := parse(t, shredding)
	metadata := arrow.Field{Name: variants.MetadataName, Type: arrow.BinaryTypes.Binary}
	field := variants.Unshredded(arrow.Field{Name: "v", Nullable: true})
	if shape != nil {
		field.Type = arrow.StructOf(append([]arrow.Field{metadata}, groupOf(shape).Fields()...)...)
	}
	id := arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64, Nullable: true}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{id, field}, nil))
	rows := builder.Field(1).(*array.StructBuilder)
	for i, document := range documents {
		builder.Field(0).(*array.Int64Builder).Append(first + int64(i))
		if document == "" {
			rows.AppendNull()
			continue
		}
		value := parse(t, document)
		keys := dictionary(slices.Compact(slices.Sorted(slices.Values(keysOf(value)))))
		keys.shred(rows, 1, shape, value)
		rows.FieldBuilder(0).(*array.BinaryBuilder).Append(variant.AppendMetadata(nil, keys, true))
	}
	return builder.NewRecordBatch()
}

func parse(t testing.TB, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func groupOf(shape any) *arrow.StructType {
	value := arrow.Field{Name: variants.ValueName, Type: arrow.BinaryTypes.Binary, Nullable: true}
	typed := arrow.Field{Name: variants.TypedName, Nullable: true}
	switch shape := shape.(type) {
	case string:
		typed.Type = map[string]arrow.DataType{
			"int8": arrow.PrimitiveTypes.Int8, "int64": arrow.PrimitiveTypes.Int64, "double": arrow.PrimitiveTypes.Float64,
			"string": arrow.BinaryTypes.String, "bool": arrow.FixedWidthTypes.Boolean, "date": arrow.FixedWidthTypes.Date32,
		}[shape]
	case []any:
		typed.Type = arrow.ListOfField(arrow.Field{Name: "element", Type: groupOf(shape[0])})
	case map[string]any:
		var fields []arrow.Field
		for _, key := range slices.Sorted(maps.Keys(shape)) {
			fields = append(fields, arrow.Field{Name: key, Type: groupOf(shape[key])})
		}
		typed.Type = arrow.StructOf(fields...)
	default:
		return arrow.StructOf(value)
	}
	return arrow.StructOf(value, typed)
}

func keysOf(value any) (keys []string) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			keys = append(keys, keysOf(element)...)
		}
	case map[string]any:
		for key, field := range value {
			keys = append(append(keys, key), keysOf(field)...)
		}
	}
	return keys
}

// A dictionary is the sorted keys of one row.
type dictionary []string

// shred appends a value to a group whose child at that index is its value.
func (d dictionary) shred(group *array.StructBuilder, at int, shape, value any) {
	group.Append(true)
	encoded := d.encode(nil, value)
	if shape != nil {
		encoded = d.appendTyped(group.FieldBuilder(at+1), shape, value, encoded)
	}
	if encoded == nil {
		group.FieldBuilder(at).AppendNull()
	} else {
		group.FieldBuilder(at).(*array.BinaryBuilder).Append(encoded)
	}
}

// appendTyped returns what is left to encode, or nil.
func (d dictionary) appendTyped(typed array.Builder, shape, value any, encoded variant.Value) []byte {
	switch kind := encoded.Kind(); {
	case kind == variant.Object && typed.Type().ID() == arrow.STRUCT:
		return d.appendObject(typed.(*array.StructBuilder), shape.(map[string]any), value.(map[string]any))
	case kind == variant.Array && typed.Type().ID() == arrow.LIST:
		list := typed.(*array.ListBuilder)
		list.Append(true)
		for _, element := range value.([]any) {
			d.shred(list.ValueBuilder().(*array.StructBuilder), 0, shape.([]any)[0], element)
		}
	case kind == variant.Int8 && shape == "int8":
		typed.(*array.Int8Builder).Append(int8(encoded.Int()))
	case kind.IsInteger() && shape == "int64":
		typed.(*array.Int64Builder).Append(encoded.Int())
	case kind == variant.Double && shape == "double":
		typed.(*array.Float64Builder).Append(encoded.Float())
	case kind == variant.String && shape == "string":
		typed.(*array.StringBuilder).Append(value.(string))
	case kind == variant.Date && shape == "date":
		typed.(*array.Date32Builder).Append(arrow.Date32(encoded.Int()))
	case (kind == variant.True || kind == variant.False) && shape == "bool":
		typed.(*array.BooleanBuilder).Append(value.(bool))
	default:
		typed.AppendNull()
		return encoded
	}
	return nil
}

func (d dictionary) appendObject(typed *array.StructBuilder, shape, object map[string]any) []byte {
	typed.Append(true)
	rest := maps.Clone(object)
	for i, key := range slices.Sorted(maps.Keys(shape)) {
		group := typed.FieldBuilder(i).(*array.StructBuilder)
		delete(rest, key)
		if field, found := object[key]; found {
			d.shred(group, 0, shape[key], field)
			continue
		}
		group.Append(true)
		for child := range group.NumField() {
			group.FieldBuilder(child).AppendNull()
		}
	}
	if len(rest) == 0 {
		return nil
	}
	return d.encode(nil, rest)
}

func (d dictionary) encode(dst []byte, value any) []byte {
	start := len(dst)
	switch value := value.(type) {
	case bool:
		return variant.AppendBool(dst, value)
	case json.Number:
		return appendNumber(dst, value)
	case string:
		if days, err := strconv.Atoi(strings.TrimPrefix(value, "day ")); err == nil && value[0] == 'd' {
			return variant.AppendInt(dst, variant.Date, int64(days))
		}
		return variant.AppendString(dst, value)
	case []any:
		var offsets []int
		for _, element := range value {
			offsets = append(offsets, len(dst)-start)
			dst = d.encode(dst, element)
		}
		return variant.FinishArray(dst, start, offsets)
	case map[string]any:
		var fields []variant.Field
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, variant.Field{ID: slices.Index(d, key), Offset: len(dst) - start})
			dst = d.encode(dst, value[key])
		}
		return variant.FinishObject(dst, start, fields)
	}
	return variant.AppendNull(dst)
}

func appendNumber(dst []byte, number json.Number) []byte {
	whole, fraction, hasPoint := strings.Cut(string(number), ".")
	digits, err := strconv.ParseInt(whole+fraction, 10, 64)
	switch {
	case err != nil:
		f, _ := number.Float64() // It was parsed as JSON.
		return variant.AppendDouble(dst, f)
	case hasPoint:
		return variant.AppendDecimal(dst, variant.Decimal8, digits>>63, uint64(digits), len(fraction))
	}
	return variant.AppendInt(dst, variant.IntKind(digits), digits)
}
