package encoding

import (
	"math/bits"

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
	count   int
	longest int
}

// SetDictionary sets the values that indices refer to. Byte arrays need Slack.
func (d *Indexed) SetDictionary(entries *Values) {
	d.entries, d.count, d.longest = entries, entries.Len(), 1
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
	switch width := d.entries.Width; {
	case d.KeepIndices:
		copy(extendWords[uint32](dst, len(indices)), indices)
	case width == 4:
		if simd.Gather(extendWords[uint32](dst, len(indices)), cast.Slice[uint32](d.entries.Data), indices) {
			return nil
		}
	case width == 8:
		if simd.Gather(extendWords[uint64](dst, len(indices)), cast.Slice[uint64](d.entries.Data), indices) {
			return nil
		}
	case width == 0:
		return d.lookUpBytes(dst, indices)
	default:
		if err := d.check(indices); err != nil {
			return err
		}
		out := dst.Extend(len(indices) * width)
		for i, index := range indices {
			copyShort(out[i*width:cap(out)], d.entries.Data[int(index)*width:], width)
		}
		return nil
	}
	return d.check(indices)
}

func (d *Indexed) lookUpBytes(dst *Values, indices []uint32) error {
	for ends := dst.ExtendOffsets(len(indices)); len(indices) > 0; {
		if err := d.check(indices[:1]); err != nil {
			return err
		}
		if err := dst.reserve(len(d.entries.At(int(indices[0])))); err != nil {
			return err
		}
		done := simd.GatherBytes(ends, dst.room(), len(dst.Data), d.entries.Offsets, d.entries.room(), indices)
		dst.Data, ends, indices = dst.Data[:ends[done-1]], ends[done:], indices[done:]
	}
	return nil
}

func (d *Indexed) check(indices []uint32) error {
	if _, highest, _ := simd.MinMax(indices); int(highest) >= d.count {
		return fault.Corrupt("index %d is outside a dictionary of %d values", highest, d.count)
	}
	return nil
}

// AppendIndices appends indices into a dictionary of count entries in the RLE_DICTIONARY encoding.
func AppendIndices(p *pool.Pool, page []byte, indices []uint32, count int) []byte {
	width := bits.Len(uint(max(count, 2) - 1))
	return AppendHybrid(p, append(p.Grow(page, 1), byte(width)), indices, width)
}
