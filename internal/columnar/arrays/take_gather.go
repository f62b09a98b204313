package arrays

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// gather is take for the commonest types, where no index is negative. It copies every slot, null or not, and looks at
// the nulls afterwards, so its loops have no branch to mispredict. If it reports false, it has added nothing.
func gather(out *output, data arrow.ArrayData, rows []int32) bool {
	indices := unsafecast.Slice[uint32](rows)
	switch t := Storage(data.DataType()).(type) {
	case *arrow.BooleanType:
		gatherBooleans(out, data, indices)
	case *arrow.StringType, *arrow.BinaryType:
		return gatherStrings(out, data, indices)
	case arrow.FixedWidthDataType:
		switch Width(t) {
		case 4:
			gatherValues[uint32](out, data, indices)
		case 8:
			gatherValues[uint64](out, data, indices)
		default:
			return false
		}
	default:
		return false
	}
	return true
}

// gatherValidity adds the result's bitmap and returns it, or nil if there are no nulls.
func gatherValidity(out *output, data arrow.ArrayData, indices []uint32) []byte {
	if source := Validity(data); source != nil {
		buffer, valid := NewBuffer[byte](out.mem, bitmap.Size(len(indices)))
		gatherBits(valid, source, data.Offset(), indices)
		out.nulls = len(indices) - bitutil.CountSetBits(valid, 0, len(indices))
		if out.nulls > 0 {
			out.buffers = append(out.buffers, buffer)
			return valid
		}
		buffer.Release()
	}
	out.buffers = append(out.buffers, nil)
	return nil
}

// gatherBits sets bit j of dst to bit offset+indices[j] of src, and clears the rest of the last byte.
func gatherBits(dst, src []byte, offset int, indices []uint32) {
	bit := func(index uint32) uint32 {
		at := uint(offset) + uint(index)
		return uint32(src[at/8]) >> (at % 8) & 1
	}
	for b := range len(indices) / 8 {
		eight := indices[8*b:][:8]
		low := bit(eight[0]) | bit(eight[1])<<1 | bit(eight[2])<<2 | bit(eight[3])<<3
		high := bit(eight[4]) | bit(eight[5])<<1 | bit(eight[6])<<2 | bit(eight[7])<<3
		dst[b] = byte(low | high<<4)
	}
	if rest := indices[len(indices)&^7:]; len(rest) > 0 {
		var last uint32
		for j, index := range rest {
			last |= bit(index) << j
		}
		dst[len(indices)/8] = byte(last)
	}
}

// nullSlots yields the nulls among the n slots of a bitmap, which is nil if there are none.
func nullSlots(valid []byte, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for first := 0; first < n && valid != nil; first += bitmap.Step {
			count := min(bitmap.Step, n-first)
			for nulls := bitmap.Load(valid, first, count) ^ (1<<count - 1); nulls != 0; nulls &= nulls - 1 {
				if !yield(first + bits.TrailingZeros64(nulls)) {
					return
				}
			}
		}
	}
}

func gatherBooleans(out *output, data arrow.ArrayData, indices []uint32) {
	valid := gatherValidity(out, data, indices)
	values := addBuffer[byte](out, bitmap.Size(len(indices)))
	gatherBits(values, Bytes(data, 1), data.Offset(), indices)
	for b, present := range valid {
		values[b] &= present
	}
}

func gatherValues[T uint32 | uint64](out *output, data arrow.ArrayData, indices []uint32) {
	valid := gatherValidity(out, data, indices)
	values := addBuffer[T](out, len(indices))
	simd.Gather(values, Values[T](data, 1), indices)
	for slot := range nullSlots(valid, len(indices)) {
		values[slot] = 0
	}
}

// gatherStrings declines a result that is too long, and one that would have bytes under a null.
func gatherStrings(out *output, data arrow.ArrayData, indices []uint32) bool {
	source := Offsets[int32](data)
	var size int64
	for _, i := range indices {
		size += int64(source[int(i)+1] - source[i])
	}
	if size > math.MaxInt32 {
		return false
	}
	for slot := range nullSlots(gatherValidity(out, data, indices), len(indices)) {
		if i := indices[slot]; source[i+1] != source[i] {
			out.release()
			*out = output{mem: out.mem}
			return false
		}
	}
	offsets := addBuffer[int32](out, len(indices)+1)
	offsets[0] = 0
	text := addBuffer[byte](out, int(size))
	// The kernel's assembly stops at a value near the end of the source, so it is started again now and then.
	const valuesPerCall = 256
	for some := range slices.Chunk(indices, valuesPerCall) {
		simd.GatherBytes(offsets[1:], text, int(offsets[0]), source, Bytes(data, 2), some)
		offsets = offsets[len(some):]
	}
	return true
}
