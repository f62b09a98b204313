package variants

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/internal/variant"
)

// Pick returns the value at a path in each row of a Variant array, as one of [Type]. It is null where the path is
// missing.
func Pick(mem memory.Allocator, data arrow.ArrayData, path Path) (arrow.ArrayData, error) {
	picked := newCollector(mem, data.Len())
	defer picked.release()
	if err := eachAt(data, path, picked.addPart); err != nil {
		return nil, err
	}
	return picked.finish()
}

// Elements returns the array at a path in each row as a list of Variants of [Type]. It is null where there is none.
func Elements(mem memory.Allocator, data arrow.ArrayData, path Path) (arrow.ArrayData, error) {
	elements := newCollector(mem, data.Len())
	defer elements.release()
	offsets := make([]int32, 1, data.Len()+1)
	validity := make([]byte, bitmap.Size(data.Len()))
	count := 0
	err := eachAt(data, path, func(metadata *variant.Metadata, value variant.Value) {
		if value != nil && value.Kind() == variant.Array {
			bitutil.SetBit(validity, len(offsets)-1)
			items := value.Items()
			for i := range items.Len() {
				item, _ := items.Value(i) // nothing fails in a valid value
				elements.addPart(metadata, item)
			}
			count += items.Len()
		}
		offsets = append(offsets, int32(min(count, math.MaxInt32))) // With more, finish fails.
	})
	if err != nil {
		return nil, err
	}
	items, err := elements.finish()
	if err != nil {
		return nil, err
	}
	defer items.Release()
	t := arrow.ListOfField(Unshredded(arrow.Field{Name: "item", Nullable: true}))
	buffers := []*memory.Buffer{memory.NewBufferBytes(validity), memory.NewBufferBytes(unsafecast.Bytes(offsets))}
	nulls := data.Len() - bitutil.CountSetBits(validity, 0, data.Len())
	return array.NewData(t, data.Len(), buffers, []arrow.ArrayData{items}, nulls, 0), nil
}

// eachAt is Each for the value at a path, which is nil where it is missing.
func eachAt(data arrow.ArrayData, path Path, visit func(*variant.Metadata, variant.Value)) error {
	source := array.MakeFromData(data)
	defer source.Release()
	f, err := newFollower(source, path)
	if err != nil {
		return err
	}
	for row := range data.Len() {
		value, err := f.valueAt(row)
		if err != nil {
			return &fault.RowError{Row: int64(row), Err: err}
		}
		visit(&f.keys.metadata, value)
	}
	return nil
}

// addPart is add for a part of a Variant. Only an object or an array keeps the keys of the whole.
func (c collector) addPart(metadata *variant.Metadata, value variant.Value) {
	if value == nil || value.Kind() == variant.Object || value.Kind() == variant.Array {
		c.add(metadata, value)
		return
	}
	c.metadatas.add([]byte(variant.EmptyMetadata))
	c.values.add(value)
}
