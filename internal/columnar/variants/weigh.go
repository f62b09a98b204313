package variants

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/variant"
)

// lightElement is the most that a shredded element may weigh without being counted. Counting reads every row again.
const lightElement = 64

// An ElementWeigher tells what Shred will make of the elements of arrays. Each has a slot in every column below it, so
// the three bytes of an empty object may become thousands.
type ElementWeigher struct {
	fields     map[string]*ElementWeigher // of an object: those with heavy elements below them
	element    *ElementWeigher            // of an array, or nil
	perElement int64
}

// NewElementWeigher serves a group of a type that ChooseShredding gave. It returns nil if all elements are light.
func NewElementWeigher(group arrow.DataType) *ElementWeigher {
	typed, _ := group.(*arrow.StructType).FieldByName(TypedName)
	w := &ElementWeigher{fields: map[string]*ElementWeigher{}}
	switch t := typed.Type.(type) {
	case *arrow.StructType:
		for _, field := range t.Fields() {
			if below := NewElementWeigher(field.Type); below != nil {
				w.fields[field.Name] = below
			}
		}
	case *arrow.ListType:
		w.element = NewElementWeigher(t.Elem())
		w.perElement = arrays.NullWeight(t.Elem())
	}
	if len(w.fields) == 0 && w.element == nil && w.perElement <= lightElement {
		return nil
	}
	return w
}

// Weigh returns the weight of the elements in some slots of an array of [Type]. It passes by what is not valid, which
// is for Shred to refuse.
func (w *ElementWeigher) Weigh(data arrow.ArrayData, from, to int) (weight int64) {
	source := array.NewStructData(data)
	defer source.Release()
	reader, err := NewReader(source)
	if err != nil {
		return 0
	}
	for slot := from; slot < to; slot++ {
		if metadata, value, err := reader.Row(slot); err == nil && value != nil {
			weight += w.weigh(metadata, value)
		}
	}
	return weight
}

func (w *ElementWeigher) weigh(metadata *variant.Metadata, value variant.Value) (weight int64) {
	kind := value.Kind()
	if kind != variant.Object && kind != variant.Array {
		return 0
	}
	items := value.Items()
	room := len(value)
	for i := range items.Len() {
		below := w.element
		if kind == variant.Array {
			weight += w.perElement
		} else if key, _, err := items.Key(metadata, i); err == nil {
			below = w.fields[string(key)]
		}
		if below == nil {
			continue
		}
		if item, err := itemOf(&items, i, &room); err == nil {
			weight += below.weigh(metadata, item)
		}
	}
	return weight
}
