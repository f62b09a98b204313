package variant

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/fault"
)

// MaxDepth is the most objects and arrays that may lie inside one another.
const MaxDepth = 1000

// maxKeyBytes bounds the keys of all of a value's fields together. A field spends only a few bytes on referring to a
// key, however long that is.
const maxKeyBytes = 256 << 20

// Validate checks everything inside a value. After it, no method of the value or of its items fails.
func Validate(m *Metadata, v Value) error {
	check := validator{metadata: m}
	return check.value(v, 0)
}

// Normalize is Validate for a value that is passed on. If the fields of some object are not in the order of their keys'
// bytes, it returns a copy in which they are. DuckDB leaves them unsorted, and Spark sorts them as UTF-16.
func Normalize(m *Metadata, v Value) (Value, error) {
	check := validator{metadata: m}
	if err := check.value(v, 0); err != nil || !check.isUnsorted {
		return v, err
	}
	return appendSorted(make([]byte, 0, len(v)), m, v), nil
}

// appendSorted takes a valid value.
func appendSorted(dst []byte, m *Metadata, v Value) []byte {
	kind := v.Kind()
	if kind != Object && kind != Array {
		return append(dst, v...)
	}
	start := len(dst)
	items := v.Items()
	fields := make([]Field, 0, usualFields)
	offsets := make([]int, 0, usualFields)
	for i := range items.Len() {
		if kind == Object {
			fields = append(fields, Field{ID: int(items.ids.at(i)), Offset: len(dst) - start})
		} else {
			offsets = append(offsets, len(dst)-start)
		}
		item, _ := items.Value(i)
		dst = appendSorted(dst, m, item)
	}
	if kind == Array {
		return FinishArray(dst, start, offsets)
	}
	SortFields(m, fields)
	return FinishObject(dst, start, fields)
}

// SortFields puts fields in the order of their keys' bytes.
func SortFields(m *Metadata, fields []Field) {
	slices.SortFunc(fields, func(a, b Field) int { return bytes.Compare(m.Key(a.ID), m.Key(b.ID)) })
}

// usualFields is the room for an object's fields that is taken from the stack.
const usualFields = 32

type validator struct {
	metadata   *Metadata
	keyBytes   int
	isUnsorted bool
}

// value checks a value that lies inside depth others.
func (c *validator) value(v Value, depth int) error {
	kind := v.Kind()
	if kind == String && !utf8.Valid(v.Bytes()) {
		return invalid("a string is not UTF-8")
	}
	if kind != Object && kind != Array {
		return nil
	}
	if depth == MaxDepth {
		return fault.Limit("a Variant is nested more than %d deep", MaxDepth)
	}
	items := v.Items()
	if kind == Object {
		if err := c.keys(&items); err != nil {
			return err
		}
	}
	// Items that shared their bytes would let each level multiply the work of the one below.
	room := len(items.values)
	for i := range items.Len() {
		item, err := items.Value(i)
		if err != nil {
			return err
		}
		room -= len(item)
		if room < 0 {
			return invalid("the values of an object or array overlap")
		}
		if err := c.value(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// keys checks that an object's keys exist and differ.
func (c *validator) keys(fields *Items) error {
	var previous []byte
	rises := true
	for i := range fields.Len() {
		key, _, err := fields.Key(c.metadata, i)
		if err != nil {
			return err
		}
		c.keyBytes += len(key)
		if c.keyBytes > maxKeyBytes {
			return fault.Limit("the keys of a Variant's fields have more than %d MiB", maxKeyBytes>>20)
		}
		rises = rises && (i == 0 || bytes.Compare(previous, key) < 0)
		previous = key
	}
	if rises {
		return nil
	}
	c.isUnsorted = true
	keys := make([][]byte, 0, usualFields)
	for i := range fields.Len() {
		keys = append(keys, c.metadata.Key(int(fields.ids.at(i))))
	}
	slices.SortFunc(keys, bytes.Compare)
	for i, key := range keys[1:] {
		if bytes.Equal(keys[i], key) {
			return invalid("an object has the key %.40q twice", key)
		}
	}
	return nil
}
