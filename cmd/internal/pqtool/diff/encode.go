package diff

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/text/render"
)

// An encoder appends the encoding of one slot of an array. No encoding is the start of another, so several can be
// joined. It is not safe for concurrent use.
type encoder func(dst []byte, slot int) []byte

// An encoding starts with one of these.
const (
	markEnd = iota // of a list or a map
	markBool
	markInteger
	markDecimal
	markFloat
	markBytes
	markQuoted // the text of a JSON string follows
	markLocalTime
	markInstant
	markClock
	markDuration
	markInterval
	markNested
	markUnequal // the side follows, so that nothing on the other side has the same encoding
	markNull
)

// A reading is a side of a match, and one of the ways to take a match that hasTwoReadings.
type reading struct {
	side   int
	base64 bool
}

// encoder returns the encoder of an array that has the type of one side.
func (m *match) encoder(a arrow.Array, r reading) encoder {
	encode := m.nonNullEncoder(a, r)
	if arrays.Validity(a.Data()) == nil {
		return encode
	}
	return func(dst []byte, slot int) []byte {
		if a.IsNull(slot) {
			return append(dst, markNull)
		}
		return encode(dst, slot)
	}
}

func (m *match) nonNullEncoder(a arrow.Array, r reading) encoder {
	switch a := a.(type) {
	case *array.Null:
		return func(dst []byte, _ int) []byte { return append(dst, markNull) }
	case array.ExtensionArray:
		return m.encoder(a.Storage(), r)
	case *array.Dictionary:
		entries := m.encoder(a.Dictionary(), r)
		return func(dst []byte, slot int) []byte { return entries(dst, a.GetValueIndex(slot)) }
	case *array.RunEndEncoded:
		runs := m.encoder(a.Values(), r)
		return func(dst []byte, slot int) []byte { return runs(dst, a.GetPhysicalIndex(slot)) }
	}
	own := m.classes[r.side]
	other := m.classes[opposite(r.side)]
	switch {
	case (own.isNested() || own == classInterval) && other == classText:
		return m.printedEncoder(a)
	case !own.isNested():
		return m.scalarEncoder(a, r)
	case own == classStruct && (other == classStruct || m.isObjectsAgainstMap()):
		return m.structEncoder(a.(*array.Struct), r)
	case m.isObjectsAgainstMap():
		return m.mapAsStructEncoder(a.(*array.Map), r)
	case m.isBetween(classMap, classMap):
		return m.mapEncoder(a.(*array.Map), r)
	case len(m.children) > 0:
		return m.listEncoder(a.(array.ListLike), r)
	}
	return func(dst []byte, _ int) []byte { return append(dst, markUnequal, byte(r.side)) }
}

// printedEncoder makes a value equal to the JSON that it is printed as, which is how CSV holds nested values.
func (m *match) printedEncoder(a arrow.Array) encoder {
	encode := appendBytes
	if m.hasVariant() {
		encode = m.documentEncoder()
	}
	return func(dst []byte, slot int) []byte {
		_, printed := render.Value(a, slot)
		return encode(dst, printed)
	}
}

func (m *match) structEncoder(a *array.Struct, r reading) encoder {
	fields := make([]encoder, len(m.children))
	for i, c := range m.children {
		fields[i] = c.encoder(a.Field(c.fields[r.side]), r)
	}
	return func(dst []byte, slot int) []byte {
		dst = append(dst, markNested)
		for _, encode := range fields {
			dst = encode(dst, slot)
		}
		return append(dst, markEnd)
	}
}

func (m *match) listEncoder(a array.ListLike, r reading) encoder {
	items := m.children[0].encoder(a.ListValues(), r)
	return func(dst []byte, slot int) []byte {
		dst = append(dst, markNested)
		for at, end := a.ValueOffsets(slot); at < end; at++ {
			dst = items(dst, int(at))
		}
		return append(dst, markEnd)
	}
}

// mapEncoder orders the entries by key. Those with one key keep their order, which decides what a look-up finds.
func (m *match) mapEncoder(a *array.Map, r reading) encoder {
	keys := m.children[0].encoder(a.Keys(), r)
	items := m.children[1].encoder(a.Items(), r)
	type entry struct{ from, to, slot int } // of the key in encoded, and of the item in the array
	var entries []entry
	var encoded []byte
	return func(dst []byte, slot int) []byte {
		entries = entries[:0]
		encoded = encoded[:0]
		for at, end := a.ValueOffsets(slot); at < end; at++ {
			from := len(encoded)
			encoded = keys(encoded, int(at))
			entries = append(entries, entry{from, len(encoded), int(at)})
		}
		slices.SortStableFunc(entries, func(x, y entry) int {
			return bytes.Compare(encoded[x.from:x.to], encoded[y.from:y.to])
		})
		dst = append(dst, markNested)
		for _, e := range entries {
			dst = append(dst, encoded[e.from:e.to]...)
			dst = items(dst, e.slot)
		}
		return append(dst, markEnd)
	}
}

// mapAsStructEncoder encodes a map as the other side's struct, in which a key that the map lacks is null.
func (m *match) mapAsStructEncoder(a *array.Map, r reading) encoder {
	const absent = -1
	items := make([]encoder, len(m.children))
	fieldOf := map[string]int{}
	for i, c := range m.children {
		items[i] = c.encoder(a.Items(), r)
		fieldOf[c.path[len(c.path)-1]] = i
	}
	entries := make([]int, len(items))
	return func(dst []byte, slot int) []byte {
		for i := range entries {
			entries[i] = absent
		}
		for at, end := a.ValueOffsets(slot); at < end; at++ {
			key, _ := render.Value(a.Keys(), int(at))
			field, isField := fieldOf[key]
			if !isField || entries[field] != absent {
				return append(dst, markUnequal, byte(r.side))
			}
			entries[field] = int(at)
		}
		dst = append(dst, markNested)
		for field, at := range entries {
			if at == absent {
				dst = append(dst, markNull)
			} else {
				dst = items[field](dst, at)
			}
		}
		return append(dst, markEnd)
	}
}

// appendBytes keeps the order of values: it writes 00 as 00 ff, and ends with 00 00.
func appendBytes(dst, value []byte) []byte {
	dst = append(dst, markBytes)
	for {
		zero := bytes.IndexByte(value, 0)
		if zero < 0 {
			dst = append(dst, value...)
			return append(dst, 0, 0)
		}
		dst = append(dst, value[:zero]...)
		dst = append(dst, 0, 0xff)
		value = value[zero+1:]
	}
}
