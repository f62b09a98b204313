package encoding

import (
	"math/bits"
	"slices"

	"github.com/chevron/chevron/internal/cast"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/simd"
)

// Indexed decodes RLE_DICTIONARY: a bit width, then hybrid runs of indices into the chunk's dictionary.
type Indexed struct {
	// KeepIndices makes Decode append the indices, as four bytes each, in place of their values.
	KeepIndices bool

	indices Hybrid
	entries *Values
	longest int

	// Short byte arrays are looked up in a copy that has each at a fixed size.
	padded     []byte
	paddedSize int
	looked     int // values so far
}

// SetDictionary sets the values that indices refer to. Byte arrays need Slack.
func (d *Indexed) SetDictionary(entries *Values) {
	d.entries, d.longest, d.padded, d.looked = entries, 1, d.padded[:0], 0
	for i := 1; i < len(entries.Offsets); i++ {
		d.longest = max(d.longest, int(entries.Offsets[i]-entries.Offsets[i-1]))
	}
}

// Reset starts on a page's values.
func (d *Indexed) Reset(data []byte) error {
	if len(data) == 0 {
		return errShort
	}
	return d.indices.Reset(data[1:], int(data[0]))
}

// Skip implements Decoder.
func (d *Indexed) Skip(n int) error { return d.indices.Skip(n) }

// Fit implements Sizer.
func (d *Indexed) Fit(n, size int) int { return min(n, size/d.longest) }

// Decode implements Decoder.
func (d *Indexed) Decode(dst *Values, n int) error {
	var scratch [block]uint32
	for ; n > 0; n -= block {
		indices := scratch[:min(n, block)]
		if err := d.indices.Read(indices); err != nil {
			return err
		}
		if err := d.lookUp(dst, indices); err != nil {
			return err
		}
	}
	return nil
}

func (d *Indexed) lookUp(dst *Values, indices []uint32) error {
	if d.KeepIndices {
		copy(extendWords[uint32](dst, len(indices)), indices)
		return checkIndices(d.entries, indices)
	}
	if d.looked += len(indices); len(d.padded) == 0 && d.entries.Width == 0 && d.longest < 32 {
		d.pad()
	}
	if len(d.padded) == 0 {
		return lookUp(dst, d.entries, indices)
	}
	return appendFound(dst, d.entries, indices, func(ends []int32, indices []uint32) int {
		return simd.GatherPadded(ends, dst.room(), len(dst.Data), d.padded, d.paddedSize, indices)
	})
}

// pad makes the copy if it is small, once the dictionary has been used enough to repay that.
func (d *Indexed) pad() {
	const maxPadded, usesPerEntry = 256 << 10, 4
	count, size := d.entries.Len(), max(8, 1<<bits.Len(uint(d.longest)))
	if count*size > maxPadded || d.looked < usesPerEntry*count {
		return
	}
	d.padded, d.paddedSize = slices.Grow(d.padded, count*size)[:count*size], size
	for i := range count {
		d.padded[(i+1)*size-1] = byte(copy(d.padded[i*size:], d.entries.At(i)))
	}
}

// lookUp appends the entries that indices name.
func lookUp(dst, entries *Values, indices []uint32) error {
	switch width := entries.Width; {
	case width == 4:
		if simd.Gather(extendWords[uint32](dst, len(indices)), cast.Slice[uint32](entries.Data), indices) {
			return nil
		}
	case width == 8:
		if simd.Gather(extendWords[uint64](dst, len(indices)), cast.Slice[uint64](entries.Data), indices) {
			return nil
		}
	case width == 0:
		return appendFound(dst, entries, indices, func(ends []int32, indices []uint32) int {
			return simd.GatherBytes(ends, dst.room(), len(dst.Data), entries.Offsets, entries.room(), indices)
		})
	default:
		if err := checkIndices(entries, indices); err != nil {
			return err
		}
		out := dst.Extend(len(indices) * width)
		for i, index := range indices {
			copyShort(out[i*width:cap(out)], entries.Data[int(index)*width:], width)
		}
		return nil
	}
	return checkIndices(entries, indices)
}

// appendFound calls a kernel that gathers byte arrays, and makes room or finds the fault whenever that stops.
func appendFound(dst, entries *Values, indices []uint32, gather func(ends []int32, indices []uint32) int) error {
	for ends := dst.ExtendOffsets(len(indices)); len(indices) > 0; {
		if err := checkIndices(entries, indices[:1]); err != nil {
			return err
		}
		if err := dst.reserve(len(entries.At(int(indices[0])))); err != nil {
			return err
		}
		done := gather(ends, indices)
		dst.Data, ends, indices = dst.Data[:ends[done-1]], ends[done:], indices[done:]
	}
	return nil
}

func checkIndices(entries *Values, indices []uint32) error {
	if _, highest, _ := simd.MinMax(indices); int(highest) >= entries.Len() {
		return fault.Corrupt("index %d is outside a dictionary of %d values", highest, entries.Len())
	}
	return nil
}

// AppendIndices appends indices into a dictionary of count entries in the RLE_DICTIONARY encoding.
func AppendIndices(p *pool.Pool, page []byte, indices []uint32, count int) []byte {
	width := bits.Len(uint(max(count, 2) - 1))
	return AppendHybrid(p, append(p.Grow(page, 1), byte(width)), indices, width)
}
