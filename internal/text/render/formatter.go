// Package render spells Arrow values as text, and writes batches as CSV, as JSON or as a table.
package render

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/unsafecast"
)

// A valueKind says what a value's text may hold, which decides how each format quotes it.
type valueKind uint8

const (
	kindNull     valueKind = iota // no text
	kindLiteral                   // a finite number or a boolean
	kindPlain                     // ASCII that needs no escapes: a date, NaN
	kindText                      // any UTF-8
	kindBinary                    // anything at all
	kindJSON                      // JSON
	kindDocument                  // any UTF-8, which claims to be JSON
	kindFinished                  // already quoted and escaped for the syntax of its column
)

// A formatter appends the text of element i of an array, without quotes or escapes. It is safe for concurrent use.
type formatter func(dst []byte, i int) ([]byte, valueKind)

func newFormatter(a arrow.Array) formatter {
	values := nonNullFormatter(a)
	if arrays.Validity(a.Data()) == nil {
		return values
	}
	return func(dst []byte, i int) ([]byte, valueKind) {
		if a.IsNull(i) {
			return dst, kindNull
		}
		return values(dst, i)
	}
}

func formattersOf(fields []arrow.Field, child func(int) arrow.Array) []formatter {
	formatters := make([]formatter, len(fields))
	for i, field := range fields {
		formatters[i] = annotate(field, newFormatter(child(i)))
	}
	return formatters
}

// nonNullFormatter ignores the array's own validity bitmap. It has no case for unions, which no reader gives.
func nonNullFormatter(a arrow.Array) formatter {
	switch a := a.(type) {
	case *array.Null:
		return func(dst []byte, _ int) ([]byte, valueKind) { return dst, kindNull }
	case *array.Boolean:
		return func(dst []byte, i int) ([]byte, valueKind) { return appendBool(dst, a.Value(i)), kindLiteral }
	case *extensions.UUIDArray:
		return func(dst []byte, i int) ([]byte, valueKind) { return append(dst, a.Value(i).String()...), kindPlain }
	case *variants.PrintedArray:
		texts := arrays.ByteValues(a.Data())
		return func(dst []byte, i int) ([]byte, valueKind) { return append(dst, texts(i)...), kindJSON }
	case array.ExtensionArray:
		if a.ExtensionType().ExtensionName() == jsonExtension {
			return documentFormatter(newFormatter(a.Storage()))
		}
		if a.ExtensionType().ExtensionName() == geoarrow.Name {
			return geometryFormatter(newFormatter(a.Storage()))
		}
		return newFormatter(a.Storage())
	case interface{ Value(int) string }:
		return func(dst []byte, i int) ([]byte, valueKind) { return append(dst, a.Value(i)...), kindText }
	case interface{ Value(int) []byte }:
		return func(dst []byte, i int) ([]byte, valueKind) { return append(dst, a.Value(i)...), kindBinary }
	case *array.Dictionary:
		entries := newFormatter(a.Dictionary())
		return func(dst []byte, i int) ([]byte, valueKind) { return entries(dst, a.GetValueIndex(i)) }
	case *array.RunEndEncoded:
		runs := newFormatter(a.Values())
		return func(dst []byte, i int) ([]byte, valueKind) { return runs(dst, a.GetPhysicalIndex(i)) }
	case *array.Struct:
		fields := a.DataType().(*arrow.StructType).Fields()
		return objectFormatter(fields, newColumns(fields, a.Field, jsonSyntax{}))
	case *array.Map:
		return mapFormatter(a)
	case array.ListLike:
		return listFormatter(a)
	case *array.MonthInterval, *array.DayTimeInterval, *array.MonthDayNanoInterval:
		return intervalFormatter(a)
	}
	if f := timeFormatter(a.Data()); f != nil {
		return f
	}
	return numberFormatter(a.Data())
}

// appendBool chooses between two words without a branch.
func appendBool(dst []byte, value bool) []byte {
	word := uint64('f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32)
	size := len("false")
	if value {
		word = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
		size = len("true")
	}
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+size]
}

func intervalFormatter(a arrow.Array) formatter {
	return func(dst []byte, i int) ([]byte, valueKind) {
		var v arrow.MonthDayNanoInterval
		switch a := a.(type) {
		case *array.MonthInterval:
			v.Months = int32(a.Value(i))
		case *array.DayTimeInterval:
			v.Days = a.Value(i).Days
			v.Nanoseconds = int64(a.Value(i).Milliseconds) * int64(time.Millisecond)
		case *array.MonthDayNanoInterval:
			v = a.Value(i)
		}
		return fmt.Appendf(dst, `{"months":%d,"days":%d,"nanoseconds":%d}`, v.Months, v.Days, v.Nanoseconds), kindJSON
	}
}

// rewrite replaces dst[start:] with what encode makes of it. Most values need no rewriting, and so no copy.
func rewrite(dst []byte, start int, encode func(dst, value []byte) []byte) []byte {
	end := len(dst)
	dst = encode(dst, dst[start:end:end])
	size := copy(dst[start:], dst[end:])
	return dst[:start+size]
}

// appendText appends a value as text, with binary data in Base64.
func (f formatter) appendText(dst []byte, i int) ([]byte, valueKind) {
	start := len(dst)
	dst, kind := f(dst, i)
	return encodeBinary(dst, start, kind)
}

// encodeBinary turns dst[start:] into Base64 if it is binary data.
func encodeBinary(dst []byte, start int, kind valueKind) ([]byte, valueKind) {
	if kind == kindBinary {
		return rewrite(dst, start, base64.StdEncoding.AppendEncode), kindPlain
	}
	return dst, kind
}

// Value returns element i of an array as a table shows it, but without escapes, and as JSON.
func Value(a arrow.Array, i int) (plain string, json []byte) {
	f := newFormatter(a)
	spelled, _ := f(nil, i)
	return unsafecast.String(spelled), f.appendJSON(nil, i)
}
