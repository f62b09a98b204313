package arrays

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Relabel returns data's buffers as an array of a type with the same layout. The types may differ, at any depth, in the
// names of their fields and in their extensions. What already has its type is shared, so that a dictionary keeps its
// identity from batch to batch.
func Relabel(data arrow.ArrayData, t arrow.DataType) arrow.ArrayData {
	if arrow.TypeEqual(data.DataType(), t) {
		data.Retain()
		return data
	}
	var children []arrow.ArrayData
	if nested, isNested := Storage(t).(arrow.NestedType); isNested {
		for i, field := range nested.Fields() {
			child := Relabel(data.Children()[i], field.Type)
			defer child.Release()
			children = append(children, child)
		}
	}
	relabelled := array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
	if dictionary, isEncoded := Storage(t).(*arrow.DictionaryType); isEncoded {
		entries := Relabel(Dictionary(data), dictionary.ValueType)
		defer entries.Release()
		relabelled.SetDictionary(entries)
	}
	return relabelled
}
