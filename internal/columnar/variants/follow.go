package variants

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/variant"
)

// A follower finds the value at a path in each row, and rebuilds nothing on the way.
type follower struct {
	*Reader
	path   Path
	groups []*group // the root, and then one for each step as far as the path is shredded
	null   variant.Value
}

// newFollower takes a Variant array, which may lack what [Narrow] leaves out for the path.
func newFollower(a arrow.Array, path Path) (*follower, error) {
	r, err := newNarrowReader(a)
	if err != nil {
		return nil, err
	}
	f := &follower{Reader: r, path: path, groups: []*group{r.root}, null: variant.AppendNull(nil)}
	for _, step := range path {
		next := f.last().shredded(step)
		if next == nil {
			break
		}
		f.groups = append(f.groups, next)
	}
	return f, nil
}

// newNarrowReader is NewReader for an array that need not have its metadata.
func newNarrowReader(a arrow.Array) (*Reader, error) {
	root, ok := storageOf(a).(*array.Struct)
	if !ok || root.DataType().(*arrow.StructType).FieldIndices(MetadataName) != nil {
		return NewReader(a)
	}
	if err := checkGroup(arrays.Storage(a.DataType()), 0); err != nil {
		return nil, err
	}
	r := &Reader{hasMetadata: never}
	r.root = bindGroup(root, &r.keys)
	return r, nil
}

func (f *follower) last() *group { return f.groups[len(f.groups)-1] }

// shredded returns the group that a step leads to, or nil.
func (g *group) shredded(step Step) *group {
	if step.IsIndex {
		return g.element
	}
	if i := slices.IndexFunc(g.fields, func(field shreddedField) bool { return field.key == step.Key }); i >= 0 {
		return g.fields[i].group
	}
	return nil
}

const noSlot = -1

// find returns the slot of a row's value in the typed_value of the last group, or else noSlot and the encoded value.
// That is nil if it is missing.
func (f *follower) find(row int) (slot int, encoded variant.Value, err error) {
	slot = f.descend(row)
	g := f.last()
	rest := f.path[len(f.groups)-1:]
	if slot == noSlot || !g.isValid(slot) && (len(f.groups) == 1 || len(rest) > 0) {
		return noSlot, nil, nil
	}
	isValid := g.isValid(slot)
	switch {
	case isValid && len(rest) == 0 && g.hasTyped(slot):
		return slot, nil, nil
	case isValid && g.hasValue(slot):
		encoded, err = f.search(row, g.value(slot), rest)
		return noSlot, encoded, err
	case len(rest) == 0 && (len(f.path) == 0 || f.path[len(f.path)-1].IsIndex):
		return noSlot, f.null, nil // Only the field of an object can be missing.
	}
	return noSlot, nil, nil
}

// descend returns a row's slot in the last group, or noSlot.
func (f *follower) descend(slot int) int {
	for i, g := range f.groups[:len(f.groups)-1] {
		if !g.isValid(slot) || !g.hasTyped(slot) {
			return noSlot
		}
		if g.list == nil {
			continue
		}
		first, end := g.list.ValueOffsets(slot)
		at := f.path[i].among(end - first)
		if at == noSlot {
			return noSlot
		}
		slot = int(first) + at
	}
	return slot
}

// among returns the place from 0 that an index means in an array of some length, or noSlot.
func (s Step) among(length int64) int {
	switch {
	case s.Index == 0, s.Index > length, s.Index < -length:
		return noSlot
	case s.Index > 0:
		return int(s.Index - 1)
	}
	return int(length + s.Index)
}

// search follows a path inside an encoded value of a row. It returns nil if the path leads nowhere.
func (f *follower) search(row int, data []byte, path Path) (variant.Value, error) {
	value, err := variant.Parse(data)
	if err != nil || len(path) == 0 {
		return value, err
	}
	if err := f.loadKeys(row); err != nil {
		return nil, err
	}
	for _, step := range path {
		if step.IsIndex {
			value, err = elementAt(value, step)
		} else {
			value, err = value.Field(&f.keys.metadata, step.Key)
		}
		if value == nil {
			return nil, err
		}
	}
	return value, nil
}

func elementAt(value variant.Value, step Step) (variant.Value, error) {
	if value.Kind() != variant.Array {
		return nil, nil
	}
	items := value.Items()
	at := step.among(int64(items.Len()))
	if at == noSlot {
		return nil, nil
	}
	return items.Value(at)
}

func (f *follower) loadKeys(row int) error {
	if !f.hasMetadata(row) {
		return invalid("its %s is null", MetadataName)
	}
	return f.keys.load(f.metadata(row))
}

// valueAt returns a row's whole value at the path, which has been checked and lasts until the next call. It is nil if
// it is missing.
func (f *follower) valueAt(row int) (variant.Value, error) {
	slot, value, err := f.find(row)
	if slot == noSlot && value == nil {
		return nil, err
	}
	if err := f.loadKeys(row); err != nil {
		return nil, err
	}
	if slot != noSlot {
		f.value = f.value[:0]
		if err := f.append(f.last(), slot); err != nil {
			return nil, err
		}
		value = f.value
	}
	return variant.Normalize(&f.keys.metadata, value)
}
