package variant

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// A Builder makes one Variant after another. Each gets metadata with its own keys alone, in the order of their first
// use, so its bytes do not depend on those before it. The zero value is ready for Reset.
//
// Primitives are appended to Value. A container is opened, gets a call of Key or Element before each of its values,
// and is closed.
type Builder struct {
	Value []byte
	// Repeated is the first key that an object of this Variant had twice, or nil. Its last value was kept.
	Repeated *string

	// Keys are remembered across Variants, which spares most of them an allocation and a look-up.
	known      map[string]*key
	knownBytes int
	latest     *key
	serial     int      // of this Variant
	used       []string // its keys, by id

	// The items of the open containers, with those of the innermost last.
	members []member
	offsets []int

	fields  []Field
	scratch []byte
}

type key struct {
	text       string
	prefix     uint64  // its first bytes, which order most keys
	serial, id int     // its id in the Variant with this serial number
	next       [2]*key // what followed it lately; a key such as "id" is in objects of several kinds
}

type member struct {
	*key
	offset int
}

// Remembered keys are dropped once they take about maxKnownBytes, so that rare ones do not add up.
const maxKnownBytes, bytesPerKey = 1 << 20, 96

// Reset begins another Variant.
func (b *Builder) Reset() {
	if b.known == nil || b.knownBytes > maxKnownBytes {
		*b = Builder{Value: b.Value, known: map[string]*key{}, latest: new(key)}
	}
	b.Value = b.Value[:0]
	b.Repeated = nil
	b.serial++
	b.used = b.used[:0]
	b.members = b.members[:0]
	b.offsets = b.offsets[:0]
}

// AppendMetadata appends the metadata of the Variant so far.
func (b *Builder) AppendMetadata(dst []byte) []byte { return AppendMetadata(dst, b.used, false) }

// A Container is an object or an array that is open.
type Container struct{ start, firstMember, firstOffset int }

// Open begins an object or an array.
func (b *Builder) Open() Container { return Container{len(b.Value), len(b.members), len(b.offsets)} }

// Element begins the next element of an array.
func (b *Builder) Element(array Container) { b.offsets = append(b.offsets, len(b.Value)-array.start) }

// CloseArray ends the innermost container as an array.
func (b *Builder) CloseArray(array Container) {
	b.Value = FinishArray(b.Value, array.start, b.offsets[array.firstOffset:])
	b.offsets = b.offsets[:array.firstOffset]
}

// Key begins the next field of an object. The text must be UTF-8.
func (b *Builder) Key(object Container, text []byte) {
	guesses := &b.latest.next
	k := guesses[0]
	if !k.is(text) {
		k = guesses[1]
		if !k.is(text) {
			k = b.find(text)
		}
		*guesses = [2]*key{k, guesses[0]}
	}
	b.latest = k
	if k.serial != b.serial {
		k.serial = b.serial
		k.id = len(b.used)
		b.used = append(b.used, k.text)
	}
	b.members = append(b.members, member{k, len(b.Value) - object.start})
}

func (k *key) is(text []byte) bool { return k != nil && k.text == string(text) }

func (b *Builder) find(text []byte) *key {
	if k := b.known[string(text)]; k != nil {
		return k
	}
	var prefix [8]byte
	copy(prefix[:], text)
	k := &key{text: string(text), prefix: binary.BigEndian.Uint64(prefix[:])}
	b.known[k.text] = k
	b.knownBytes += len(text) + bytesPerKey
	return k
}

// CloseObject ends the innermost container as an object. Its values stay in their order, and only the ids are sorted.
func (b *Builder) CloseObject(object Container) {
	members := b.members[object.firstMember:]
	sortMembers(members)
	b.fields = b.fields[:0]
	for i, m := range members {
		if isSuperseded := i+1 < len(members) && members[i+1].key == m.key; isSuperseded {
			b.Repeated = cmp.Or(b.Repeated, &m.text)
			continue
		}
		b.fields = append(b.fields, Field{ID: m.id, Offset: m.offset})
	}
	if len(b.fields) < len(members) {
		b.dropUnlisted(object.start)
	}
	b.Value = FinishObject(b.Value, object.start, b.fields)
	b.members = b.members[:object.firstMember]
}

// sortMembers spares the few fields of a usual object a call for each comparison.
func sortMembers(members []member) {
	if len(members) > usualFields {
		slices.SortFunc(members, compareMembers)
		return
	}
	for i, m := range members {
		for ; i > 0 && members[i-1].prefix >= m.prefix; i-- {
			if members[i-1].prefix == m.prefix && compareMembers(members[i-1], m) < 0 {
				break
			}
			members[i] = members[i-1]
		}
		members[i] = m
	}
}

func compareMembers(a, b member) int {
	switch {
	case a.prefix != b.prefix:
		return cmp.Compare(a.prefix, b.prefix)
	case a.key != b.key:
		return strings.Compare(a.text, b.text)
	}
	return cmp.Compare(a.offset, b.offset)
}

// dropUnlisted leaves only the values of b.fields in the object that begins at start.
func (b *Builder) dropUnlisted(start int) {
	b.scratch = append(b.scratch[:0], b.Value[start:]...)
	b.Value = b.Value[:start]
	for i, field := range b.fields {
		value, _ := Parse(b.scratch[field.Offset:]) // it was built here
		b.fields[i].Offset = len(b.Value) - start
		b.Value = append(b.Value, value...)
	}
}

// Copy appends a value that has passed Validate under other metadata.
func (b *Builder) Copy(m *Metadata, v Value) error {
	kind := v.Kind()
	if kind != Object && kind != Array {
		b.Value = append(b.Value, v...)
		return nil
	}
	container := b.Open()
	items := v.Items()
	for i := range items.Len() {
		if kind == Array {
			b.Element(container)
		} else {
			text, _, err := items.Key(m, i)
			if err != nil {
				return err
			}
			b.Key(container, text)
		}
		item, err := items.Value(i)
		if err != nil {
			return err
		}
		if err := b.Copy(m, item); err != nil {
			return err
		}
	}
	if kind == Array {
		b.CloseArray(container)
	} else {
		b.CloseObject(container)
	}
	return nil
}
