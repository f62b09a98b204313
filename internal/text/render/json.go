package render

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// jsonSyntax is the syntax of JSON, which the nested values in CSV have too.
type jsonSyntax struct{}

func (jsonSyntax) direct(a arrow.Array) formatter {
	switch a.DataType().ID() {
	case arrow.STRING:
		return jsonStringFormatter(stringBuffers[int32](a.Data()))
	case arrow.LARGE_STRING:
		return jsonStringFormatter(stringBuffers[int64](a.Data()))
	}
	times := timeFormatter(a.Data())
	if times == nil {
		return nil
	}
	return func(dst []byte, i int) ([]byte, valueKind) {
		dst, _ = times(append(dst, '"'), i)
		return append(dst, '"'), kindFinished
	}
}

func (jsonSyntax) finish(dst []byte, start int, kind valueKind) []byte {
	dst, kind = encodeBinary(dst, start, kind)
	switch {
	case kind == kindNull:
		return append(dst, "null"...)
	case kind.isJSON():
		return dst
	case kind == kindDocument:
		return embedDocument(dst, start)
	}
	return quoteJSON(dst, start)
}

// isJSON reports whether JSON takes such a value as it is.
func (k valueKind) isJSON() bool { return (1<<kindLiteral|1<<kindJSON|1<<kindFinished)>>(k&7)&1 != 0 }

func (f formatter) appendJSON(dst []byte, i int) []byte {
	start := len(dst)
	dst, kind := f(dst, i)
	return jsonSyntax{}.finish(dst, start, kind)
}

var jsonStops = newStops('\\', ' ')

func jsonStringFormatter[O arrays.Offset](offsets []O, data []byte) formatter {
	return func(dst []byte, i int) ([]byte, valueKind) {
		text := data[offsets[i]:offsets[i+1]]
		dst, size := jsonStops.appendUntil(append(dst, '"'), text)
		if size < len(text) {
			dst = appendEscaped(dst, text[size:])
		}
		return append(dst, '"'), kindFinished
	}
}

// quoteJSON turns dst[start:] into a JSON string.
func quoteJSON(dst []byte, start int) []byte { return rewrite(dst, start, appendJSONString) }

func appendJSONString(dst, text []byte) []byte {
	dst = appendEscaped(append(dst, '"'), text)
	return append(dst, '"')
}

func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	for {
		var size int
		dst, size = jsonStops.appendUntil(dst, text)
		if size == len(text) {
			return dst
		}
		switch c := text[size]; {
		case c >= ' ':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\r':
			dst = append(dst, `\r`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, `\u00`...)
			dst = append(dst, hex[c>>4], hex[c&0xf])
		}
		text = text[size+1:]
	}
}

// objectFormatter serves both structs and whole rows.
func objectFormatter(fields []arrow.Field, children []column) formatter {
	keys := make([][]byte, len(fields))
	for i, field := range fields {
		keys[i] = padded(append(quoteJSON([]byte(field.Name), 0), ':'))
	}
	return func(dst []byte, i int) ([]byte, valueKind) {
		dst = append(dst, '{')
		for c := range children {
			dst = appendShort(dst, keys[c])
			start := len(dst)
			kind := kindNull
			if child := &children[c]; !child.isNull(i) {
				dst, kind = child.values(dst, i)
			}
			if !kind.isJSON() {
				dst = jsonSyntax{}.finish(dst, start, kind)
			}
			dst = append(dst, ',')
		}
		return closeWith(dst, '}'), kindJSON
	}
}

// closeWith puts a bracket in place of the last comma, if there is one.
func closeWith(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}

func listFormatter(a array.ListLike) formatter {
	items := newColumn(a.DataType().(arrow.ListLikeType).ElemField(), a.ListValues(), jsonSyntax{})
	return func(dst []byte, i int) ([]byte, valueKind) {
		dst = append(dst, '[')
		for at, end := a.ValueOffsets(i); at < end; at++ {
			start := len(dst)
			kind := kindNull
			if !items.isNull(int(at)) {
				dst, kind = items.values(dst, int(at))
			}
			if !kind.isJSON() {
				dst = jsonSyntax{}.finish(dst, start, kind)
			}
			dst = append(dst, ',')
		}
		return closeWith(dst, ']'), kindJSON
	}
}

// mapFormatter writes objects. A key of any type becomes a string.
func mapFormatter(a *array.Map) formatter {
	t := a.DataType().(*arrow.MapType)
	keys := annotate(t.KeyField(), newFormatter(a.Keys()))
	items := newColumn(t.ItemField(), a.Items(), jsonSyntax{})
	return func(dst []byte, i int) ([]byte, valueKind) {
		dst = append(dst, '{')
		for at, end := a.ValueOffsets(i); at < end; at++ {
			start := len(dst)
			dst, _ = keys.appendText(dst, int(at))
			dst = quoteJSON(dst, start)
			dst = append(dst, ':')
			dst = items.appendValue(dst, int(at), jsonSyntax{})
			dst = append(dst, ',')
		}
		return closeWith(dst, '}'), kindJSON
	}
}
