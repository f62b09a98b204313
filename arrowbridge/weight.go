package arrowbridge

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrays"
)

// weigh returns about the bytes that some slots of data take before encoding. The weights of ranges add up, so what
// follows from them does not depend on where batches end.
func weigh(data arrow.ArrayData, from, to int) int64 {
	const offsetBytes = 4
	if from == to {
		return 0
	}
	slots := int64(to - from)
	sum := func(each func(slot int) int64) (total int64) {
		for slot := from; slot < to; slot++ {
			total += each(slot)
		}
		return total
	}
	switch t := arrays.Storage(data.DataType()).(type) {
	case *arrow.DictionaryType:
		return sum(indirectWeights(arrays.Dictionary(data), dictionaryIndices(data, t)))
	case *arrow.RunEndEncodedType:
		return sum(indirectWeights(data.Children()[1], runIndices(data)))
	case arrow.FixedWidthDataType:
		return slots * int64(max(arrays.Width(t), 1))
	case *arrow.StringViewType, *arrow.BinaryViewType:
		value := viewValues(data)
		return slots*offsetBytes + sum(func(slot int) int64 { return int64(len(value(slot))) })
	case arrow.BinaryDataType:
		first, last := offsetRange(data, from, to)
		return slots*offsetBytes + int64(last-first)
	case *arrow.StructType:
		var total int64
		for _, child := range data.Children() {
			total += weigh(child, data.Offset()+from, data.Offset()+to)
		}
		return total
	case *arrow.FixedSizeListType:
		size := int(t.Len())
		return slots*offsetBytes + weigh(data.Children()[0], (data.Offset()+from)*size, (data.Offset()+to)*size)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		ranges := listViewRanges(data)
		return slots*offsetBytes + sum(func(slot int) int64 {
			first, last := ranges(slot)
			return weigh(data.Children()[0], first, last)
		})
	case arrow.ListLikeType:
		first, last := offsetRange(data, from, to)
		return slots*offsetBytes + weigh(data.Children()[0], first, last)
	default:
		return slots * offsetBytes
	}
}

func indirectWeights(values arrow.ArrayData, index func(slot int) int) func(slot int) int64 {
	if id := values.DataType().ID(); (id == arrow.STRING || id == arrow.BINARY) && values.Len() > 0 {
		offsets := arrays.Offsets[int32](values)
		return func(slot int) int64 {
			if i := index(slot); i >= 0 {
				return 4 + int64(offsets[i+1]-offsets[i])
			}
			return 4
		}
	}
	return func(slot int) int64 {
		if i := index(slot); i >= 0 {
			return weigh(values, i, i+1)
		}
		return 4
	}
}

func hasLargeOffsets(data arrow.ArrayData) bool {
	id := arrays.Storage(data.DataType()).ID()
	return id == arrow.LARGE_LIST || id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY
}

func offsetRange(data arrow.ArrayData, from, to int) (first, last int) {
	if hasLargeOffsets(data) {
		offsets := arrays.Offsets[int64](data)
		return int(offsets[from]), int(offsets[to])
	}
	offsets := arrays.Offsets[int32](data)
	return int(offsets[from]), int(offsets[to])
}
