package variants

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/variant"
)

// A Reader gives the values of a Variant array, whatever its shredding. It is not safe for concurrent use.
type Reader struct {
	root        *group
	hasMetadata presence
	metadata    func(slot int) []byte
	keys        dictionary

	value []byte // the last one that was rebuilt
	// The items of the objects and arrays that are being rebuilt, with those of the innermost last.
	fields  []variant.Field
	offsets []int
}

// NewReader returns a reader of an array, which must outlive it.
func NewReader(a arrow.Array) (*Reader, error) {
	if err := Check(a.DataType()); err != nil {
		return nil, err
	}
	root := storageOf(a).(*array.Struct)
	at, _ := root.DataType().(*arrow.StructType).FieldIdx(MetadataName)
	r := &Reader{hasMetadata: presenceOf(root.Field(at)), metadata: bytesOf(root.Field(at))}
	r.root = bindGroup(root, &r.keys)
	return r, nil
}

// Row returns the Variant in a slot, which lasts until the next call. The value is nil if the slot is null.
// What a file stored in encoded form is passed on as it is, so call variant.Validate before walking all of it.
func (r *Reader) Row(slot int) (*variant.Metadata, variant.Value, error) {
	if !r.root.isValid(slot) {
		return nil, nil, nil
	}
	if !r.hasMetadata(slot) {
		return nil, nil, invalid("its %s is null", MetadataName)
	}
	if err := r.keys.load(r.metadata(slot)); err != nil {
		return nil, nil, err
	}
	if !r.root.hasTyped(slot) && r.root.hasValue(slot) {
		value, err := variant.Parse(r.root.value(slot))
		return &r.keys.metadata, value, err
	}
	r.value = r.value[:0]
	r.fields = r.fields[:0]
	r.offsets = r.offsets[:0]
	if err := r.appendOrNull(r.root, slot); err != nil {
		return nil, nil, err
	}
	return &r.keys.metadata, r.value, nil
}

// ValidRow is Row for a caller that walks or passes on the whole value. Its objects are sorted by key.
func (r *Reader) ValidRow(slot int) (*variant.Metadata, variant.Value, error) {
	metadata, value, err := r.Row(slot)
	if err != nil || value == nil {
		return nil, nil, err
	}
	value, err = variant.Normalize(metadata, value)
	return metadata, value, err
}

// appendOrNull serves rows and elements, which cannot be missing as the field of an object can.
func (r *Reader) appendOrNull(g *group, slot int) error {
	start := len(r.value)
	err := r.append(g, slot)
	if len(r.value) == start {
		r.value = variant.AppendNull(r.value)
	}
	return err
}

// append rebuilds the value of a group. It appends nothing if that is missing.
func (r *Reader) append(g *group, slot int) error {
	if !g.isValid(slot) {
		return nil
	}
	var stored variant.Value
	if g.hasValue(slot) {
		var err error
		if stored, err = variant.Parse(g.value(slot)); err != nil {
			return err
		}
	}
	switch {
	case !g.hasTyped(slot):
		r.value = append(r.value, stored...)
	case g.kind == variant.Object:
		return r.appendObject(g, slot, stored)
	case stored != nil:
		return invalid("it has both a %s and a %s", ValueName, TypedName)
	case g.kind == variant.Array:
		return r.appendArray(g, slot)
	default:
		r.value = g.primitive(r.value, slot)
	}
	return nil
}

func (r *Reader) appendArray(g *group, slot int) error {
	start := len(r.value)
	first := len(r.offsets)
	for at, end := g.list.ValueOffsets(slot); at < end; at++ {
		r.offsets = append(r.offsets, len(r.value)-start)
		if err := r.appendOrNull(g.element, int(at)); err != nil {
			return err
		}
	}
	r.value = variant.FinishArray(r.value, start, r.offsets[first:])
	r.offsets = r.offsets[:first]
	return nil
}

// appendObject joins the shredded fields and the rest, which is nil if there are no others.
func (r *Reader) appendObject(g *group, slot int, rest variant.Value) error {
	start := len(r.value)
	first := len(r.fields)
	if rest != nil {
		if err := r.appendRest(g, rest); err != nil {
			return err
		}
	}
	for i := range g.fields {
		field := &g.fields[i]
		offset := len(r.value) - start
		if err := r.append(field.group, slot); err != nil {
			return err
		}
		if len(r.value)-start == offset {
			continue
		}
		id, err := r.keys.id(field)
		if err != nil {
			return err
		}
		r.fields = append(r.fields, variant.Field{ID: id, Offset: offset})
	}
	fields := r.fields[first:]
	if rest != nil {
		variant.SortFields(&r.keys.metadata, fields)
	}
	r.value = variant.FinishObject(r.value, start, fields)
	r.fields = r.fields[:first]
	return nil
}

// appendRest begins an object with the fields that are not shredded.
func (r *Reader) appendRest(g *group, rest variant.Value) error {
	if rest.Kind() != variant.Object {
		return invalid("it has shredded fields, and a %s that is not an object", ValueName)
	}
	start := len(r.value)
	items := rest.Items()
	for i := range items.Len() {
		key, id, err := items.Key(&r.keys.metadata, i)
		if err != nil {
			return err
		}
		if g.shreds(key) {
			return invalid("the field %.40q is shredded, and is in its object's %s too", key, ValueName)
		}
		item, err := items.Value(i)
		if err != nil {
			return err
		}
		offset := len(r.value) - start
		if offset+len(item) > len(rest) {
			return invalid("the values of an object overlap")
		}
		r.fields = append(r.fields, variant.Field{ID: id, Offset: offset})
		r.value = append(r.value, item...)
	}
	return nil
}

// shreds reports whether a group has a shredded field with this key.
func (g *group) shreds(key []byte) bool {
	_, found := slices.BinarySearchFunc(g.fields, key, func(field shreddedField, key []byte) int {
		return bytes.Compare([]byte(field.key), key)
	})
	return found
}
