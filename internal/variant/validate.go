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

type validator struct {
	metadata *Metadata
	keyBytes int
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

// keys checks that an object's keys exist and differ. Their order is let pass: Spark sorts them as UTF-16.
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
	keys := make([][]byte, 0, 32) // usually on the stack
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
