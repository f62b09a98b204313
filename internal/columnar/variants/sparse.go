package variants

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/unsafecast"
)

// A sparseColumn holds the buffers of an array that is being made. Its slots are set in rising order, and those that
// are passed by are null. So a value costs nothing in the many columns where it is absent.
type sparseColumn struct {
	mem      memory.Allocator
	present  int
	validity []byte  // empty until a slot is passed by
	offsets  []int32 // of bytes or of a list, up to the end of the latest slot that was set
	data     []byte
}

// padded returns s with at least n values, and fills the new ones.
func padded[T unsafecast.Plain](mem memory.Allocator, s []T, n int, fill T) []T {
	if n > cap(s) {
		s = pool.Reserve(mem, s, max(n-len(s), len(s)))
	}
	if n <= len(s) {
		return s
	}
	added := s[len(s):n]
	for i := range added {
		added[i] = fill
	}
	return s[:n]
}

func setBit(mem memory.Allocator, bits []byte, slot int) []byte {
	if slot/8 >= len(bits) {
		bits = padded(mem, bits, slot/8+64, 0)
	}
	bits[slot/8] |= 1 << (slot % 8)
	return bits
}

// setValid makes a slot not null.
func (c *sparseColumn) setValid(slot int) {
	if slot > c.present {
		c.markValid(slot)
	}
	c.present++
}

func (c *sparseColumn) markValid(slot int) {
	if slot/8 >= len(c.validity) {
		c.padValidity(slot/8 + 64)
	}
	c.validity[slot/8] |= 1 << (slot % 8)
}

// padValidity gives the bitmap at least so many bytes. A new one begins with the slots that were set in a row.
func (c *sparseColumn) padValidity(size int) {
	isNew := len(c.validity) == 0
	c.validity = padded(c.mem, c.validity, size, 0)
	if isNew {
		bitutil.SetBitsTo(c.validity, 0, int64(c.present), true)
	}
}

// setFixed sets a slot of a type with a fixed width, and returns its bytes to be filled in.
func (c *sparseColumn) setFixed(slot, width int) []byte {
	c.setValid(slot)
	if len(c.data) < slot*width {
		c.data = padded(c.mem, c.data, slot*width, 0)
	}
	c.reserve(width)
	c.data = c.data[:len(c.data)+width]
	return c.data[slot*width:]
}

func (c *sparseColumn) reserve(n int) {
	if n > cap(c.data)-len(c.data) {
		c.data = pool.Reserve(c.mem, c.data, max(n, len(c.data)))
	}
}

func (c *sparseColumn) setBytes(slot int, value []byte) {
	c.reserve(len(value))
	c.data = append(c.data, value...)
	c.setEnd(slot, len(c.data))
}

// setEnd sets a slot of bytes or of a list.
func (c *sparseColumn) setEnd(slot, end int) {
	c.setValid(slot)
	if len(c.offsets) <= slot {
		c.padOffsets(slot)
	}
	if len(c.offsets) == cap(c.offsets) {
		c.offsets = pool.Reserve(c.mem, c.offsets, len(c.offsets))
	}
	c.offsets = append(c.offsets, int32(end))
}

// padOffsets gives the offsets so many slots.
func (c *sparseColumn) padOffsets(length int) {
	var end int32
	if len(c.offsets) > 0 {
		end = c.offsets[len(c.offsets)-1]
	}
	c.offsets = padded(c.mem, c.offsets, length+1, end)
}

// finish hands the buffers over to an array, and leaves the column empty. The caller checks isTooLarge first.
func (c *sparseColumn) finish(t arrow.DataType, length int, children ...arrow.ArrayData) arrow.ArrayData {
	defer c.release()
	buffers := []*memory.Buffer{nil}
	if c.present < length {
		c.padValidity(bitmap.Size(length))
		c.validity = c.validity[:bitmap.Size(length)]
		buffers[0] = arrays.Adopt(c.mem, &c.validity)
	}
	switch t := t.(type) {
	case arrow.FixedWidthDataType:
		size := bitmap.Size(length * t.BitWidth())
		c.data = padded(c.mem, c.data, size, 0)[:size]
		buffers = append(buffers, arrays.Adopt(c.mem, &c.data))
	case arrow.BinaryDataType:
		c.padOffsets(length)
		buffers = append(buffers, arrays.Adopt(c.mem, &c.offsets), arrays.Adopt(c.mem, &c.data))
	case *arrow.ListType:
		c.padOffsets(length)
		buffers = append(buffers, arrays.Adopt(c.mem, &c.offsets))
	}
	data := array.NewData(t, length, buffers, children, length-c.present, 0)
	memory.ReleaseBuffers(buffers)
	for _, child := range children {
		child.Release()
	}
	return data
}

func (c *sparseColumn) isTooLarge() bool { return len(c.data) > math.MaxInt32 }

func (c *sparseColumn) release() {
	pool.Release(c.mem, c.validity)
	pool.Release(c.mem, c.offsets)
	pool.Release(c.mem, c.data)
	*c = sparseColumn{mem: c.mem}
}
