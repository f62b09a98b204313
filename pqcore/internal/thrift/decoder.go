// Package thrift reads and writes the compact protocol that Parquet's metadata is stored in.
//
// A struct is a series of fields and then a zero byte. A field's header has its wire type in the low four bits, and
// the difference from the previous field's id in the high four, or zero there if the id follows in full. Integers are
// zigzag varints. The package knows no schema: a caller loops over [Decoder.Next] and skips unwanted fields.
package thrift

import (
	"encoding/binary"
	"errors"
	"math"
)

// A Field is a field id joined with a wire type, as in fieldFileNumRows|I64. A switch on it therefore treats a known id
// with the wrong type as unknown, which is what files from some writers need.
type Field uint32

// The wire types.
const (
	Bool Field = (iota + 1) << typeShift
	boolFalse
	I8
	I16
	I32
	I64
	Double
	Binary
	List
	set
	mapType
	Struct
	uuid
)

const (
	typeShift = 16
	idMask    = 1<<typeShift - 1
	maxDepth  = 64

	longList = 15 // in place of a length in the header of a list, which then follows as a varint
)

// ID returns the field's id.
func (f Field) ID() int { return int(f & idMask) }

// ErrTruncated says that more bytes might have made the input valid.
var ErrTruncated = errors.New("metadata ends early")

var (
	errInvalid = errors.New("metadata is not valid Thrift")
	errDeep    = errors.New("metadata is nested too deeply")
)

// A Decoder reads values from a byte slice. After the first error every struct ends and every value is zero, so
// callers check Err once.
type Decoder struct {
	buf       []byte
	pos       int
	err       error
	flag      bool   // a boolean field's value, which is part of its header
	ignorable []byte // while a pattern is made: the bits of buf that do not affect where the struct ends
}

// NewDecoder returns a Decoder at the start of b.
func NewDecoder(b []byte) Decoder { return Decoder{buf: b} }

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

// Pos returns how many bytes were read.
func (d *Decoder) Pos() int { return d.pos }

// Since returns the bytes that were read after Pos returned start. They point into the input.
func (d *Decoder) Since(start int) []byte { return d.buf[start:d.pos] }

// Fail stops the decoder with err, unless it has failed already.
func (d *Decoder) Fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.pos = len(d.buf)
}

// Next returns the field after previous, or 0 at the end of the struct. Start with Next(0).
func (d *Decoder) Next(previous Field) Field {
	header := d.Byte()
	if header == 0 {
		return 0
	}
	id := int32(int16(previous)) + int32(header>>4)
	if header>>4 == 0 {
		id = d.Int32()
	}
	kind := Field(header&15) << typeShift
	d.flag = kind == Bool
	if kind == boolFalse {
		kind = Bool
	}
	if kind == 0 || id != int32(int16(id)) {
		d.Fail(errInvalid)
		return 0
	}
	return Field(id)&idMask | kind
}

// Bool returns the value of the boolean field that Next just returned.
func (d *Decoder) Bool() bool { return d.flag }

// BoolElement reads an element of a list of booleans.
func (d *Decoder) BoolElement() bool { return Field(d.Byte())<<typeShift == Bool }

// Byte reads an i8.
func (d *Decoder) Byte() byte {
	if d.pos >= len(d.buf) {
		d.Fail(ErrTruncated)
		return 0
	}
	d.pos++
	return d.buf[d.pos-1]
}

// Int64 reads an integer of any width but i8.
func (d *Decoder) Int64() int64 {
	v := d.unsigned()
	return int64(v>>1) ^ -int64(v&1)
}

// Int32 reads an i16 or i32.
func (d *Decoder) Int32() int32 {
	v := d.Int64()
	if v < math.MinInt32 || v > math.MaxInt32 {
		d.Fail(errInvalid)
		return 0
	}
	return int32(v)
}

// Int is Int32 as an int.
func (d *Decoder) Int() int { return int(d.Int32()) }

// Bytes reads a binary value, which points into the input and is not nil.
func (d *Decoder) Bytes() []byte { return d.take(d.unsigned()) }

// Double reads a double.
func (d *Decoder) Double() float64 {
	b := d.take(8)
	if len(b) < 8 {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(b))
}

// Text reads a string.
func (d *Decoder) Text() string { return string(d.Bytes()) }

// List starts a list and returns its length, which is no more than the bytes left.
// A list of anything but want is skipped, and counts as empty.
func (d *Decoder) List(want Field) int {
	kind, n := d.listHeader()
	if kind != want {
		d.skipElements(n, 0, kind)
		return 0
	}
	return n
}

func (d *Decoder) listHeader() (kind Field, n int) {
	header := d.Byte()
	kind = Field(header&15) << typeShift
	if kind == boolFalse {
		kind = Bool
	}
	if header>>4 == longList {
		return kind, d.count(d.unsigned())
	}
	return kind, d.count(uint64(header >> 4))
}

// count checks a claimed number of things that take a byte or more each.
func (d *Decoder) count(n uint64) int {
	if n > uint64(len(d.buf)-d.pos) {
		d.Fail(ErrTruncated)
		return 0
	}
	return int(n)
}

// take returns the next bytes, if there are as many as claimed.
func (d *Decoder) take(claimed uint64) []byte {
	n := d.count(claimed)
	d.pos += n
	return d.buf[d.pos-n : d.pos : d.pos]
}

// unsigned reads a varint.
func (d *Decoder) unsigned() uint64 {
	v, n := binary.Uvarint(d.buf[d.pos:])
	switch {
	case n == 0:
		d.Fail(ErrTruncated)
	case n < 0:
		d.Fail(errInvalid)
	default:
		d.pos += n
	}
	return v
}
