package sorter

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// To be compared with a row of another batch, a row gets a key: the encodings of its columns, one after another.
//
//	null    01
//	number  00  its bytes from the highest, with the sign flipped; for a float, those of its floatWord
//	bytes   00  each byte, with 00 as 00 ff; then 00 00
//
// For a descending column, all but the first byte are inverted.
const (
	valueMark = 0
	nullMark  = 1
)

// A keyColumn finds one key's values in a batch.
type keyColumn struct {
	index      int // of the column that holds them
	projection *arrays.Projection
	descending bool
	isText     bool // or bytes of any length
}

// findKey resolves a key, and checks that the values at its end have an order.
func findKey(schema *arrow.Schema, key Key) (keyColumn, error) {
	projection, err := arrays.Project(schema, []string{key.Path})
	if err != nil {
		return keyColumn{}, err
	}
	routes, err := arrays.Locate(schema, []string{key.Path})
	if err != nil {
		return keyColumn{}, err
	}
	field := projection.Schema().Field(0)
	for t := field.Type; ; {
		if variants.Is(field) {
			return keyColumn{}, fmt.Errorf("cannot sort: %w", variants.NoKey(key.Path))
		}
		switch storage := arrays.Storage(t).(type) {
		case *arrow.DictionaryType:
			t = storage.ValueType
			continue
		case *arrow.RunEndEncodedType:
			t = storage.Encoded()
			continue
		case *arrow.StructType:
			if storage.NumFields() == 1 {
				field = storage.Field(0)
				t = field.Type
				continue
			}
		case *arrow.NullType, arrow.BinaryDataType, arrow.FixedWidthDataType:
			_, isText := storage.(arrow.BinaryDataType)
			return keyColumn{routes[0][0], projection, key.Descending, isText}, nil
		}
		return keyColumn{}, fmt.Errorf("cannot sort by %s, because %v has no order", key.Path, t)
	}
}

// keyValues are the values of one key in a batch, without dictionaries, runs or the structs around them.
type keyValues struct {
	data arrow.ArrayData
	// A row is null if it is so in any of these, which are data and the structs around it.
	nullable   []arrow.ArrayData
	descending bool
}

func (v keyValues) isAllNull() bool { return arrays.Storage(v.data.DataType()).ID() == arrow.NULL }

// openKeys returns the values of each key, from the columns that hold them. The caller must call release, even after an
// error, and may not use the values afterwards.
func openKeys(mem memory.Allocator, keys []keyColumn, columns []arrow.Array) (_ []keyValues, release func(), _ error) {
	var releases []func()
	release = func() {
		for _, releaseKey := range releases {
			releaseKey()
		}
	}
	opened := make([]keyValues, len(keys))
	for i, key := range keys {
		values, releaseKey, err := key.open(mem, columns[key.index].Data())
		releases = append(releases, releaseKey)
		if err != nil {
			return nil, release, err
		}
		opened[i] = values
	}
	return opened, release, nil
}

func (c keyColumn) open(mem memory.Allocator, column arrow.ArrayData) (_ keyValues, release func(), _ error) {
	projected := c.projection.Apply(int64(column.Len()), func(int) arrow.ArrayData { return column })
	var held, nullable []arrow.ArrayData
	release = func() {
		projected.Release()
		releaseAll(held)
	}
	data := projected.Column(0).Data()
	for {
		inner, err := arrays.Expand(mem, data)
		if err != nil {
			return keyValues{}, release, err
		}
		if inner == nil && arrays.Validity(data) != nil {
			nullable = append(nullable, data)
		}
		if inner == nil && arrays.Storage(data.DataType()).ID() == arrow.STRUCT {
			inner = array.NewSliceData(data.Children()[0], int64(data.Offset()), int64(data.Offset()+data.Len()))
		}
		if inner == nil {
			return keyValues{data, nullable, c.descending}, release, nil
		}
		data = inner
		held = append(held, inner)
	}
}

// An encoder appends the encoding of one column of a row to a key.
type encoder func(key []byte, row int) []byte

func encodersOf(keys []keyValues) []encoder {
	encoders := make([]encoder, len(keys))
	for i, values := range keys {
		encoders[i] = values.encoder()
	}
	return encoders
}

func (v keyValues) encoder() encoder {
	if v.isAllNull() {
		return func(key []byte, _ int) []byte { return append(key, nullMark) }
	}
	appendValue := valueEncoder(v.data)
	return func(key []byte, row int) []byte {
		for _, data := range v.nullable {
			if arrays.IsNull(data, row) {
				return append(key, nullMark)
			}
		}
		start := len(key) + 1
		key = appendValue(append(key, valueMark), row)
		if v.descending {
			for i := start; i < len(key); i++ {
				key[i] ^= 0xff
			}
		}
		return key
	}
}

func valueEncoder(data arrow.ArrayData) encoder {
	t := arrays.Storage(data.DataType())
	if t.ID() == arrow.BOOL {
		bits := arrays.Bytes(data, 1)
		first := data.Offset()
		return func(key []byte, row int) []byte { return append(key, byte(bitmap.Load(bits, first+row, 1))) }
	}
	value := arrays.ByteValues(data)
	fixed, isFixed := t.(arrow.FixedWidthDataType)
	switch id := t.ID(); {
	case !isFixed:
		return func(key []byte, row int) []byte { return appendEscaped(key, value(row)) }
	case id == arrow.FIXED_SIZE_BINARY:
		return func(key []byte, row int) []byte { return append(key, value(row)...) }
	case arrow.IsFloating(id):
		return func(key []byte, row int) []byte { return appendFloat(key, value(row)) }
	case fixed.BitWidth() == 64 && id != arrow.UINT64: // the most common by far
		words := arrays.Values[uint64](data, 1)
		return func(key []byte, row int) []byte { return binary.BigEndian.AppendUint64(key, words[row]^signBit) }
	case arrow.IsUnsignedInteger(id):
		return func(key []byte, row int) []byte { return appendInteger(key, value(row), 0) }
	}
	return func(key []byte, row int) []byte { return appendInteger(key, value(row), 0x80) }
}

// appendInteger appends the bytes in reverse, with those bits of the highest inverted that are set in sign.
func appendInteger(key, littleEndian []byte, sign byte) []byte {
	for i := len(littleEndian) - 1; i >= 0; i-- {
		key = append(key, littleEndian[i]^sign)
		sign = 0
	}
	return key
}

// appendFloat appends a float of any width.
func appendFloat(key, littleEndian []byte) []byte {
	var word, infinity uint64
	switch len(littleEndian) {
	case 2:
		word = uint64(binary.LittleEndian.Uint16(littleEndian)) << 48
		infinity = infinity16
	case 4:
		word = uint64(binary.LittleEndian.Uint32(littleEndian)) << 32
		infinity = infinity32
	default:
		word = binary.LittleEndian.Uint64(littleEndian)
		infinity = infinity64
	}
	return binary.BigEndian.AppendUint64(key, floatWord(word, infinity))[:len(key)+len(littleEndian)]
}

func appendEscaped(key, value []byte) []byte {
	for {
		before, after, found := bytes.Cut(value, []byte{0})
		key = append(key, before...)
		if !found {
			return append(key, 0, 0)
		}
		key = append(key, 0, 0xff)
		value = after
	}
}

// eachRow calls do with the columns' encoders for each row of batch.
func eachRow(mem memory.Allocator, batch arrow.RecordBatch, columns []keyColumn, do func([]encoder, int)) error {
	keys, release, err := openKeys(mem, columns, batch.Columns())
	defer release()
	if err != nil {
		return err
	}
	encoders := encodersOf(keys)
	for row := range int(batch.NumRows()) {
		do(encoders, row)
	}
	return nil
}
