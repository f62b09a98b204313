package variants

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/variant"
)

// Shred returns an array of [Type] as one of a type that ChooseShredding gave. What does not fit a typed_value goes
// to the value beside it. The metadata stays as it is, and so has the shredded keys. isNull tells the slots to pass by.
func Shred(
	mem memory.Allocator, data arrow.ArrayData, to *arrow.StructType, isNull func(slot int) bool,
) (arrow.ArrayData, error) {
	source := array.NewStructData(data)
	defer source.Release()
	reader, err := NewReader(source)
	if err != nil {
		return nil, err
	}
	root := newShredder(mem, to)
	defer root.release()
	rows := sparseColumn{mem: mem}
	defer rows.release()
	for slot := range data.Len() {
		if isNull(slot) {
			continue
		}
		metadata, value, err := reader.Row(slot)
		if err == nil {
			err = root.set(slot, metadata, value)
		}
		if err != nil {
			return nil, &fault.RowError{Row: int64(slot), Err: err}
		}
	}
	for slot := range data.Len() {
		if !arrays.IsNull(data, slot) {
			rows.setValid(slot)
		}
	}
	metadata := source.Field(0).Data()
	metadata.Retain()
	value, typed := root.finish(data.Len())
	return rows.finish(to, data.Len(), metadata, value, typed), nil
}

// A shredder fills the value and the typed_value of one group. No column gets more bytes than the source has, so their
// offsets cannot overflow.
type shredder struct {
	groupType, typedType arrow.DataType
	class                variant.Kind // of the typed_value
	value, typed         sparseColumn
	next                 int // the first slot that may still be set

	// Of an object.
	keys       []string
	fields     []*shredder
	byKey      map[string]int
	rest       []byte // the fields that are not shredded
	restFields []variant.Field

	// Of an array.
	element  *shredder
	elements int
}

func newShredder(mem memory.Allocator, group *arrow.StructType) *shredder {
	typed, _ := group.FieldByName(TypedName)
	kind, _ := KindOf(typed)
	empty := sparseColumn{mem: mem}
	s := &shredder{groupType: group, typedType: typed.Type, class: classOf(kind), value: empty, typed: empty}
	switch t := typed.Type.(type) {
	case *arrow.StructType:
		s.byKey = make(map[string]int, t.NumFields())
		for i, field := range t.Fields() {
			s.byKey[field.Name] = i
			s.keys = append(s.keys, field.Name)
			s.fields = append(s.fields, newShredder(mem, field.Type.(*arrow.StructType)))
		}
	case *arrow.ListType:
		s.element = newShredder(mem, t.Elem().(*arrow.StructType))
	}
	return s
}

func (s *shredder) set(slot int, metadata *variant.Metadata, value variant.Value) error {
	if slot < s.next {
		return invalid("an object has a key twice")
	}
	s.next = slot + 1
	if classOf(value.Kind()) != s.class {
		s.value.setBytes(slot, value)
		return nil
	}
	switch s.class {
	case variant.Object:
		return s.setObject(slot, metadata, value)
	case variant.Array:
		return s.setArray(slot, metadata, value)
	case variant.String, variant.Binary:
		s.typed.setBytes(slot, value.Bytes())
	case variant.True:
		s.typed.setValid(slot)
		if value.Kind() == variant.True {
			s.typed.data = setBit(s.typed.mem, s.typed.data, slot)
		}
	case variant.Int64:
		binary.LittleEndian.PutUint64(s.typed.setFixed(slot, arrow.Int64SizeBytes), uint64(value.Int()))
	case variant.Decimal16:
		s.setDecimal(slot, value)
	default: // Floats, dates and timestamps have the same bytes in Arrow.
		copy(s.typed.setFixed(slot, len(value)-1), value[1:])
	}
	return nil
}

// setDecimal gives a decimal the column's scale, which the specification counts as the same value.
func (s *shredder) setDecimal(slot int, value variant.Value) {
	t := s.typedType.(*arrow.Decimal128Type)
	unscaled, scale := value.Decimal()
	n := decimal128.New(wordsOf(unscaled))
	zeros := t.Scale - int32(scale)
	limit := decimal128.GetScaleMultiplier(int(t.Precision - max(zeros, 0)))
	if zeros < 0 || !n.Less(limit) || !limit.Negate().Less(n) {
		s.value.setBytes(slot, value)
		return
	}
	n = n.Mul(decimal128.GetScaleMultiplier(int(zeros)))
	stored := s.typed.setFixed(slot, arrow.Decimal128SizeBytes)
	binary.LittleEndian.PutUint64(stored, n.LowBits())
	binary.LittleEndian.PutUint64(stored[8:], uint64(n.HighBits()))
}

// itemOf returns an item of a container, and takes its size from the room that the container has left.
func itemOf(items *variant.Items, i int, room *int) (variant.Value, error) {
	item, err := items.Value(i)
	*room -= len(item)
	if *room < 0 {
		return nil, invalid("the values of an object or array overlap")
	}
	return item, err
}

func (s *shredder) setArray(slot int, metadata *variant.Metadata, value variant.Value) error {
	items := value.Items()
	room := len(value)
	for i := range items.Len() {
		item, err := itemOf(&items, i, &room)
		if err != nil {
			return err
		}
		if err := s.element.set(s.elements, metadata, item); err != nil {
			return err
		}
		s.elements++
	}
	s.typed.setEnd(slot, s.elements)
	return nil
}

func (s *shredder) setObject(slot int, metadata *variant.Metadata, value variant.Value) error {
	s.typed.setValid(slot)
	s.rest = s.rest[:0]
	s.restFields = s.restFields[:0]
	items := value.Items()
	room := len(value)
	expected := 0 // The keys of both are sorted, so the next shredded one usually comes next.
	for i := range items.Len() {
		key, id, err := items.Key(metadata, i)
		if err != nil {
			return err
		}
		item, err := itemOf(&items, i, &room)
		if err != nil {
			return err
		}
		at := expected
		isShredded := at < len(s.keys) && s.keys[at] == string(key)
		if !isShredded {
			at, isShredded = s.byKey[string(key)]
		}
		if !isShredded {
			s.restFields = append(s.restFields, variant.Field{ID: id, Offset: len(s.rest)})
			s.rest = append(s.rest, item...)
			continue
		}
		if err := s.fields[at].set(slot, metadata, item); err != nil {
			return err
		}
		expected = at + 1
	}
	if len(s.restFields) > 0 {
		s.rest = variant.FinishObject(s.rest, 0, s.restFields)
		s.value.setBytes(slot, s.rest)
	}
	return nil
}

// finish hands over the children of the group.
func (s *shredder) finish(length int) (value, typed arrow.ArrayData) {
	var children []arrow.ArrayData
	for _, field := range s.fields {
		children = append(children, field.finishGroup(length))
	}
	if s.element != nil {
		children = append(children, s.element.finishGroup(s.elements))
	}
	return s.value.finish(arrow.BinaryTypes.Binary, length), s.typed.finish(s.typedType, length, children...)
}

// finishGroup hands over the group of a field or an element, which is never null.
func (s *shredder) finishGroup(length int) arrow.ArrayData {
	value, typed := s.finish(length)
	group := sparseColumn{mem: s.value.mem, present: length}
	return group.finish(s.groupType, length, value, typed)
}

func (s *shredder) release() {
	s.value.release()
	s.typed.release()
	for _, field := range s.fields {
		field.release()
	}
	if s.element != nil {
		s.element.release()
	}
}
