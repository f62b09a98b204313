package render

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

const (
	extensionNameKey = "ARROW:extension:name"
	jsonExtension    = "arrow.json"
)

func isDocument(field arrow.Field) bool {
	name, _ := field.Metadata.GetValue(extensionNameKey)
	return name == jsonExtension
}

// isAnnotated reports whether a field says more about its values than its type does.
func isAnnotated(field arrow.Field) bool {
	return isDocument(field) || arrays.IsEnum(field) || isGeometry(field)
}

// annotate makes a formatter follow what its field says.
func annotate(field arrow.Field, values formatter) formatter {
	if isDocument(field) {
		return documentFormatter(values)
	}
	if isGeometry(field) {
		return geometryFormatter(values)
	}
	if arrays.IsEnum(field) {
		return enumFormatter(values)
	}
	return values
}

// enumFormatter serves Parquet's ENUM, which is text that Arrow reads as binary.
func enumFormatter(values formatter) formatter {
	return func(dst []byte, i int) ([]byte, valueKind) {
		start := len(dst)
		dst, kind := values(dst, i)
		if kind == kindBinary && utf8.Valid(dst[start:]) {
			return dst, kindText
		}
		return dst, kind
	}
}

// documentFormatter serves text that is annotated as JSON.
func documentFormatter(values formatter) formatter {
	return func(dst []byte, i int) ([]byte, valueKind) {
		dst, kind := values(dst, i)
		if kind == kindText {
			return dst, kindDocument
		}
		return dst, kind
	}
}

// embedDocument puts the JSON in dst[start:] on one line. If it is not valid, it becomes a string.
func embedDocument(dst []byte, start int) []byte {
	return rewrite(dst, start, func(dst, document []byte) []byte {
		compact := bytes.NewBuffer(dst)
		if json.Compact(compact, document) != nil {
			return quoteJSON(append(dst, document...), len(dst))
		}
		return compact.Bytes()
	})
}
