package arrowbridge

import (
	"encoding/binary"
	"math"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrays"
	"github.com/chevron/chevron/internal/cast"
	"github.com/chevron/chevron/internal/fault"
)

// Parquet has no form for Arrow's indirect layouts: dictionaries, runs and views. The writer expands them.

// expandLayout returns data's values with one level of indirection less, or nil if it has none.
func expandLayout(mem memory.Allocator, data arrow.ArrayData) (arrow.ArrayData, error) {
	var source arrow.ArrayData
	var target func(slot int) int
	switch t := arrays.Storage(data.DataType()).(type) {
	case *arrow.DictionaryType:
		source, target = arrays.Dictionary(data), dictionaryIndices(data, t)
	case *arrow.RunEndEncodedType:
		source, target = data.Children()[1], runIndices(data)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		return expandListView(mem, data)
	default:
		return nil, nil
	}
	buffer, indices := arrays.NewBuffer[int32](mem, data.Len())
	defer buffer.Release()
	for i := range indices {
		indices[i] = int32(target(i))
	}
	return arrays.Take(mem, source, indices)
}

// integersOf reads buffer i of data, whose entries have the integer type t.
func integersOf(data arrow.ArrayData, i int, t arrow.DataType) func(slot int) int {
	switch arrays.Width(t.(arrow.FixedWidthDataType)) {
	case 1:
		return indexer(arrays.Values[uint8](data, i))
	case 2:
		return indexer(arrays.Values[uint16](data, i))
	case 4:
		return indexer(arrays.Values[uint32](data, i))
	}
	return indexer(arrays.Values[uint64](data, i))
}

func indexer[T uint8 | uint16 | uint32 | uint64](values []T) func(int) int {
	return func(slot int) int { return int(values[slot]) }
}

// dictionaryIndices gives -1 for a null.
func dictionaryIndices(data arrow.ArrayData, t *arrow.DictionaryType) func(slot int) int {
	index := integersOf(data, 1, t.IndexType)
	if arrays.Validity(data) == nil {
		return index
	}
	return func(slot int) int {
		if arrays.IsNull(data, slot) {
			return -1
		}
		return index(slot)
	}
}

// runIndices must be asked for slots in order.
func runIndices(data arrow.ArrayData) func(slot int) int {
	ends := data.Children()[0]
	end, run := integersOf(ends, 1, ends.DataType()), 0
	return func(slot int) int {
		if slot += data.Offset(); end(run) <= slot {
			run += sort.Search(ends.Len()-run, func(later int) bool { return end(run+later) > slot })
		}
		return run
	}
}

// listViewRanges gives an empty range for a null.
func listViewRanges(data arrow.ArrayData) func(slot int) (from, to int) {
	t := arrow.PrimitiveTypes.Int32
	if arrays.Storage(data.DataType()).ID() == arrow.LARGE_LIST_VIEW {
		t = arrow.PrimitiveTypes.Int64
	}
	offset, size := integersOf(data, 1, t), integersOf(data, 2, t)
	return func(slot int) (from, to int) {
		if arrays.IsNull(data, slot) {
			return 0, 0
		}
		return offset(slot), offset(slot) + size(slot)
	}
}

func expandListView(mem memory.Allocator, data arrow.ArrayData) (arrow.ArrayData, error) {
	buffer, offsets := arrays.NewBuffer[int32](mem, data.Offset()+data.Len()+1)
	defer buffer.Release()
	clear(offsets)
	var elements []int32
	ranges := listViewRanges(data)
	for slot := range data.Len() {
		from, to := ranges(slot)
		if max(to, len(elements)+to-from) > math.MaxInt32 {
			return nil, errRowTooLarge
		}
		for ; from < to; from++ {
			elements = append(elements, int32(from))
		}
		offsets[data.Offset()+slot+1] = int32(len(elements))
	}
	child, err := arrays.Take(mem, data.Children()[0], elements)
	if err != nil {
		return nil, err
	}
	defer child.Release()
	return array.NewData(arrow.ListOf(child.DataType()), data.Len(), []*memory.Buffer{data.Buffers()[0], buffer},
		[]arrow.ArrayData{child}, data.NullN(), data.Offset()), nil
}

var errRowTooLarge = fault.Limit("a row cannot hold over 2 GiB in one column")

// viewValues gives nil for a null.
func viewValues(data arrow.ArrayData) func(slot int) []byte {
	views := arrays.Values[[16]byte](data, 1)
	return func(slot int) []byte {
		if arrays.IsNull(data, slot) {
			return nil
		}
		view := views[slot][:]
		length := binary.LittleEndian.Uint32(view)
		if length <= inlineView {
			return view[4:][:length]
		}
		words := cast.Slice[uint32](view)
		return arrays.Bytes(data, 2+int(words[2]))[words[3]:][:length]
	}
}
