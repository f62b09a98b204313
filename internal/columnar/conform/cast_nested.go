package conform

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/typespec"
)

// castList converts a list or a map. The result has only the elements that the slots of data refer to.
func (c Caster) castList(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	offset := listOffsets(data)
	first, last := offset(0), offset(data.Len())
	elements := array.NewSliceData(data.Children()[0], int64(first), int64(last))
	defer elements.Release()
	slotOf := func(element int) int {
		return sort.Search(data.Len(), func(slot int) bool { return offset(slot+1) > first+element })
	}
	child, err := c.below(data, slotOf).castElements(elements, data.DataType(), to)
	if err != nil {
		return nil, fault.MoveRow(err, func(element int64) int64 { return int64(slotOf(int(element))) })
	}
	defer child.Release()
	children := []arrow.ArrayData{child}
	switch id := arrays.Storage(to).ID(); {
	case id == arrow.FIXED_SIZE_LIST:
		return c.rebuild(data, to, children), nil
	case id == arrow.LARGE_LIST:
		return c.rebuild(data, to, children, offsetsFromZero[int64](c, data.Len(), offset)), nil
	case last-first > math.MaxInt32:
		return nil, errTooLong
	}
	return c.rebuild(data, to, children, offsetsFromZero[int32](c, data.Len(), offset)), nil
}

// below returns the Caster for a child of parent. slotOf gives the slot of the parent that one of the child belongs to.
func (c Caster) below(parent arrow.ArrayData, slotOf func(int) int) Caster {
	above := c
	if c.hidden != nil || arrays.Validity(parent) != nil {
		c.hidden = func(slot int) bool { return above.isNull(parent, slotOf(slot)) }
	}
	return c
}

// isNull reports whether a slot is null, or lies below a null.
func (c Caster) isNull(data arrow.ArrayData, slot int) bool {
	return arrays.IsNull(data, slot) || c.hidden != nil && c.hidden(slot)
}

// castElements converts the elements of a list, or the entries of a map, to those of another list or map type.
func (c Caster) castElements(elements arrow.ArrayData, from, container arrow.DataType) (arrow.ArrayData, error) {
	to := childrenOf(container)[0]
	if arrays.Storage(container).ID() != arrow.MAP {
		c.spec = itemSpec(c.spec)
		return c.CastField(elements, childrenOf(from)[0], to)
	}
	const key, value = 0, 1
	if c.spec != nil {
		c.spec = &typespec.Spec{Fields: []*typespec.Spec{key: {}, value: itemSpec(c.spec)}}
	}
	entries, err := c.castStruct(elements, to.Type, []int{key, value})
	if err != nil {
		return nil, err
	}
	// Runs or a dictionary can hide a null key from validation.
	if entries.Children()[key].NullN() != 0 {
		entries.Release()
		return nil, fault.Corrupt("a map has a null key")
	}
	return entries, nil
}

// listOffsets returns a function that gives the index of the first element of each slot.
func listOffsets(data arrow.ArrayData) func(slot int) int {
	if t, ok := arrays.Storage(data.DataType()).(*arrow.FixedSizeListType); ok {
		return func(slot int) int { return (data.Offset() + slot) * int(t.Len()) }
	}
	if arrays.HasLargeOffsets(data) {
		offsets := arrays.Offsets[int64](data)
		return func(slot int) int { return int(offsets[slot]) }
	}
	offsets := arrays.Offsets[int32](data)
	return func(slot int) int { return int(offsets[slot]) }
}

// offsetsFromZero returns the offsets of n slots, moved so that the first is zero.
func offsetsFromZero[O arrays.Offset](c Caster, n int, offset func(int) int) *memory.Buffer {
	buffer, offsets := arrays.NewBuffer[O](c.Allocator, n+1)
	first := offset(0)
	for i := range offsets {
		offsets[i] = O(offset(i) - first)
	}
	return buffer
}

// castStruct converts a struct. sources has, for each field of to, its index in data, or Unmatched.
func (c Caster) castStruct(data arrow.ArrayData, to arrow.DataType, sources []int) (arrow.ArrayData, error) {
	children := make([]arrow.ArrayData, len(sources))
	inner := c.below(data, func(slot int) int { return slot })
	for i, field := range childrenOf(to) {
		inner.spec = fieldSpec(c.spec, i)
		child, err := inner.castChild(data, sources[i], field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", colpath.Format(field.Name), err)
		}
		defer child.Release()
		children[i] = child
	}
	return c.rebuild(data, to, children), nil
}

func (c Caster) castChild(parent arrow.ArrayData, index int, to arrow.Field) (arrow.ArrayData, error) {
	if index == Unmatched {
		return Nulls(c.Allocator, to.Type, parent.Len())
	}
	start := int64(parent.Offset())
	child := array.NewSliceData(parent.Children()[index], start, start+int64(parent.Len()))
	defer child.Release()
	return c.CastField(child, arrays.Storage(parent.DataType()).(*arrow.StructType).Field(index), to)
}

// toFixedSizeList converts lists that must all have the target's length.
func (c Caster) toFixedSizeList(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	length := int(arrays.Storage(to).(*arrow.FixedSizeListType).Len())
	if data.Len()*length > math.MaxInt32 {
		return nil, errTooLong
	}
	offset := listOffsets(data)
	misfits := c.newMisfits(data, to)
	indices := slices.Repeat([]int32{-1}, data.Len()*length)
	for slot := range data.Len() {
		if have := offset(slot+1) - offset(slot); have != length {
			if misfits.fail(slot, fmt.Errorf("its length is %d, not %d", have, length)) {
				return nil, misfits.err
			}
			continue
		}
		for i := range length {
			indices[slot*length+i] = int32(offset(slot) + i)
		}
	}
	elements, err := arrays.Take(c.Allocator, data.Children()[0], indices)
	if err != nil {
		return nil, err
	}
	defer elements.Release()
	element := childrenOf(data.DataType())[0]
	element.Nullable = true
	fixedType := arrow.FixedSizeListOfField(int32(length), element)
	fixed, err := misfits.finish(c.rebuild(data, fixedType, []arrow.ArrayData{elements}))
	if err != nil {
		return nil, err
	}
	defer fixed.Release()
	return c.castList(fixed, to)
}
