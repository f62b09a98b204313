package variants

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/variant"
)

// Each checks every Variant of an array and lends it to visit, with a nil value for a null. isHidden, unless nil, tells
// the slots that lie below a null, and so count as null whatever they hold. An error has its slot for a row.
func Each(data arrow.ArrayData, isHidden func(slot int) bool, visit func(*variant.Metadata, variant.Value)) error {
	source := array.MakeFromData(data)
	defer source.Release()
	reader, err := NewReader(source)
	if err != nil {
		return err
	}
	for slot := range data.Len() {
		if isHidden != nil && isHidden(slot) {
			visit(nil, nil)
			continue
		}
		metadata, value, err := reader.ValidRow(slot)
		if err != nil {
			return &fault.RowError{Row: int64(slot), Err: err}
		}
		visit(metadata, value)
	}
	return nil
}

// Rebuild returns the values of a Variant array as one of [Type], and checks them. isHidden is as for [Each].
func Rebuild(mem memory.Allocator, data arrow.ArrayData, isHidden func(slot int) bool) (arrow.ArrayData, error) {
	rebuilt := newCollector(mem, data.Len())
	defer rebuilt.release()
	if err := Each(data, isHidden, rebuilt.add); err != nil {
		return nil, err
	}
	return rebuilt.finish()
}

// A collector gathers an array of Type.
type collector struct{ metadatas, values *column }

func newCollector(mem memory.Allocator, slots int) collector {
	return collector{newColumn(mem, slots), newColumn(mem, slots)}
}

// add takes a nil value for a null.
func (c collector) add(metadata *variant.Metadata, value variant.Value) {
	if value == nil {
		c.metadatas.add(nil)
	} else {
		c.metadatas.add(metadata.Bytes())
	}
	c.values.add(value)
}

func (c collector) finish() (arrow.ArrayData, error) {
	if c.metadatas.isFull || c.values.isFull {
		return nil, errTooLong
	}
	validity, nulls := c.values.validity()
	defer validity.Release()
	metadatas := c.metadatas.finish(arrow.BinaryTypes.Binary, nil, 0)
	defer metadatas.Release()
	values := c.values.finish(arrow.BinaryTypes.Binary, nil, 0)
	defer values.Release()
	children := []arrow.ArrayData{metadatas, values}
	return array.NewData(Type(), values.Len(), []*memory.Buffer{validity}, children, nulls, 0), nil
}

func (c collector) release() {
	c.metadatas.release()
	c.values.release()
}

// A Speller appends the JSON of a valid Variant.
type Speller func(dst []byte, metadata *variant.Metadata, value variant.Value) []byte

// Print returns the values of a Variant array as one of [PrintedType]. isHidden is as for [Each].
func Print(
	mem memory.Allocator, data arrow.ArrayData, isHidden func(slot int) bool, spell Speller,
) (arrow.ArrayData, error) {
	texts := newColumn(mem, data.Len())
	defer texts.release()
	var text []byte
	err := Each(data, isHidden, func(metadata *variant.Metadata, value variant.Value) {
		text = text[:0]
		if value != nil && !texts.isFull {
			text = spell(text, metadata, value)
		}
		texts.add(text)
	})
	if err != nil {
		return nil, err
	}
	if texts.isFull {
		return nil, errTooLong
	}
	validity, nulls := texts.validity()
	defer validity.Release()
	return texts.finish(Printed(), validity, nulls), nil
}

var errTooLong = fault.Limit("the Variants of a batch take more than 2 GiB; use a lower %w", setting.BatchRows)

// A column collects the buffers of a binary array. An empty value stands for null, since no Variant or JSON is one.
type column struct {
	mem     memory.Allocator
	offsets []int32
	bytes   []byte
	isFull  bool // a value has been left out, because the offsets could not count it
}

func newColumn(mem memory.Allocator, slots int) *column {
	return &column{mem: mem, offsets: append(pool.Reserve[int32](mem, nil, slots+1), 0)}
}

func (c *column) add(value []byte) {
	if len(value) > math.MaxInt32-len(c.bytes) {
		c.isFull = true
		return
	}
	c.bytes = append(pool.Reserve(c.mem, c.bytes, len(value)), value...)
	c.offsets = append(pool.Reserve(c.mem, c.offsets, 1), int32(len(c.bytes)))
}

// validity returns a bitmap of the slots that are not empty, which the caller releases.
func (c *column) validity() (_ *memory.Buffer, nulls int) {
	slots := len(c.offsets) - 1
	buffer, bits := arrays.NewBuffer[byte](c.mem, (slots+7)/8)
	clear(bits)
	for slot := range slots {
		if c.offsets[slot] == c.offsets[slot+1] {
			nulls++
		} else {
			bitutil.SetBit(bits, slot)
		}
	}
	return buffer, nulls
}

// finish moves the buffers into an array.
func (c *column) finish(t arrow.DataType, validity *memory.Buffer, nulls int) arrow.ArrayData {
	slots := len(c.offsets) - 1
	offsets := arrays.Adopt(c.mem, &c.offsets)
	defer offsets.Release()
	bytes := arrays.Adopt(c.mem, &c.bytes)
	defer bytes.Release()
	return array.NewData(t, slots, []*memory.Buffer{validity, offsets, bytes}, nil, nulls, 0)
}

func (c *column) release() {
	pool.Release(c.mem, c.offsets)
	pool.Release(c.mem, c.bytes)
}
