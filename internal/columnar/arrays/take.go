package arrays

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/unsafecast"
)

// Take returns the slots of data at the given indices, with null for a negative one. Null slots hold zeros.
// The result shares a dictionary, and the long values of a view array, with data.
// It fails with fault.ErrLimit if the result is too long for its offsets.
func Take(mem memory.Allocator, data arrow.ArrayData, indices []int32) (arrow.ArrayData, error) {
	rows, err := newSelection(indices, data.Len())
	if err != nil {
		return nil, err
	}
	return take(mem, data, rows)
}

// TakeEach is Take for several columns. It checks the indices only once, which costs as much as taking a number.
func TakeEach(mem memory.Allocator, columns []arrow.ArrayData, indices []int32) ([]arrow.ArrayData, error) {
	shortest := math.MaxInt
	for _, column := range columns {
		shortest = min(shortest, column.Len())
	}
	rows, err := newSelection(indices, shortest)
	if err != nil {
		return nil, err
	}
	taken := make([]arrow.ArrayData, len(columns))
	for i, column := range columns {
		if taken[i], err = take(mem, column, rows); err != nil {
			for _, earlier := range taken[:i] {
				earlier.Release()
			}
			return nil, err
		}
	}
	return taken, nil
}

// Permute is Take for indices that are known to be slots of data, which spares the check.
func Permute(mem memory.Allocator, data arrow.ArrayData, indices []int32) (arrow.ArrayData, error) {
	return take(mem, data, selection{indices: indices})
}

func newSelection(indices []int32, length int) (selection, error) {
	least, most := int32(0), int32(-1)
	for _, i := range indices {
		least = min(least, i)
		most = max(most, i)
	}
	if int(most) >= length {
		return selection{}, fmt.Errorf("index %d is outside an array of %d values", most, length)
	}
	return selection{indices, least < 0}, nil
}

// A selection holds indices that are known to be in range.
type selection struct {
	indices  []int32
	hasNulls bool // whether any is negative
}

func take(mem memory.Allocator, data arrow.ArrayData, rows selection) (arrow.ArrayData, error) {
	out := &output{mem: mem}
	defer out.release()
	var err error
	switch t := Storage(data.DataType()).(type) {
	case *arrow.NullType:
		out.buffers = append(out.buffers, nil)
		out.nulls = len(rows.indices)
	case *arrow.RunEndEncodedType:
		err = takeRuns(out, data, t, rows.indices)
	default:
		err = takeNullable(out, data, rows)
	}
	if err != nil {
		return nil, err
	}
	taken := array.NewData(data.DataType(), len(rows.indices), out.buffers, out.children, out.nulls, 0)
	taken.SetDictionary(Dictionary(data))
	return taken, nil
}

// takeNullable adds the buffers and children of an array whose type has a validity bitmap.
func takeNullable(out *output, data arrow.ArrayData, rows selection) error {
	if !rows.hasNulls && gather(out, data, rows.indices) {
		return nil
	}
	// Own buffers are taken by present, which also leaves out the nulls of data. Fixed children are taken by rows.
	present := rows
	if bitmap := Validity(data); bitmap != nil {
		scratch, indices := NewBuffer[int32](out.mem, len(rows.indices))
		defer scratch.Release()
		maskNulls(indices, rows.indices, bitmap, data.Offset())
		present = selection{indices, true}
	}
	present.hasNulls = addValidity(out, present)

	switch t := Storage(data.DataType()).(type) {
	case *arrow.BooleanType:
		takeBits(out, data, present.indices)
	case *arrow.StringType, *arrow.BinaryType:
		return takeStrings[int32](out, data, present.indices)
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return takeStrings[int64](out, data, present.indices)
	case *arrow.StringViewType, *arrow.BinaryViewType:
		takeValues[[16]byte](out, data, present)
		out.share(data.Buffers()[min(firstViewBuffer, len(data.Buffers())):])
	case arrow.FixedWidthDataType:
		takeFixed(out, data, Width(t), present)
	case *arrow.ListType, *arrow.MapType:
		return takeLists[int32](out, data, present.indices)
	case *arrow.LargeListType:
		return takeLists[int64](out, data, present.indices)
	case *arrow.ListViewType:
		return takeListViews[int32](out, data, present.indices)
	case *arrow.LargeListViewType:
		return takeListViews[int64](out, data, present.indices)
	case *arrow.FixedSizeListType:
		return takeFixedLists(out, data, int(t.Len()), rows)
	case *arrow.StructType:
		return takeFields(out, data, rows)
	default:
		return fault.Unsupported("arrays of type %s are not supported", t)
	}
	return nil
}

// maskNulls copies indices, with -1 for those that point at a null.
func maskNulls(dst, indices []int32, bitmap []byte, offset int) {
	for j, i := range indices {
		if i >= 0 {
			bit := uint(offset + int(i))
			i |= int32(bitmap[bit/8]>>(bit%8)&1) - 1 // all ones if the bit is clear
		}
		dst[j] = i
	}
}

// addValidity adds a bitmap if any index is negative, and reports whether it did. It reads sign bits, so as not to
// branch on them.
func addValidity(out *output, present selection) bool {
	if present.hasNulls {
		for _, i := range present.indices {
			out.nulls += int(uint32(i) >> 31)
		}
	}
	if out.nulls == 0 {
		out.buffers = append(out.buffers, nil)
		return false
	}
	bitmap := addBuffer[byte](out, (len(present.indices)+7)/8)
	for b := range bitmap {
		var bits uint32
		for j, i := range present.indices[b*8 : min(b*8+8, len(present.indices))] {
			bits |= uint32(^i) >> 31 << (j & 7)
		}
		bitmap[b] = byte(bits)
	}
	return true
}

// FilterBatch returns the rows whose bit is set in mask. Bit 0 is the first row's, even if the batch is a slice.
func FilterBatch(mem memory.Allocator, batch arrow.RecordBatch, mask []byte) (arrow.RecordBatch, error) {
	scratch, indices, err := setBits(mem, mask, int(batch.NumRows()))
	if err != nil {
		return nil, err
	}
	defer scratch.Release()
	if int64(len(indices)) == batch.NumRows() {
		batch.Retain()
		return batch, nil
	}
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		data, err := take(mem, column.Data(), selection{indices: indices})
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(batch.Schema(), columns, int64(len(indices))), nil
}

// takeValues adds the values of a fixed-width array, with zero for a null.
func takeValues[T unsafecast.Plain](out *output, data arrow.ArrayData, present selection) {
	src := Values[T](data, 1)
	dst := addBuffer[T](out, len(present.indices))[:len(present.indices)]
	if !present.hasNulls {
		for j, i := range present.indices {
			dst[j] = src[i]
		}
		return
	}
	for j, i := range present.indices {
		var value T
		if uint(i) < uint(len(src)) {
			value = src[i]
		}
		dst[j] = value
	}
}
