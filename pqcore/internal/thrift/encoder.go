package thrift

import (
	"encoding/binary"
	"io"
	"math"
	"sync"
)

// An Encoder writes a struct in the compact protocol. Its methods take a field id, or Element inside a list.
type Encoder struct {
	buffer []byte
	lastID int16 // of the open struct's latest field, from which the next id is a delta

	out io.Writer // takes the buffer whenever that is full; nil if all is to stay in it
	err error     // the first of out
}

// Element stands in for the field id of a list's element.
const Element = 0

const (
	maxShortDelta = 15 // between field ids, to share a byte with the type
	streamedBytes = 32 << 10
)

// encoders spares a small file an allocation for each of its many small structs.
var encoders = sync.Pool{New: func() any { return new(Encoder) }}

// Encode returns the struct whose fields write writes.
func Encode(write func(*Encoder)) []byte { return Append(nil, write) }

// Append is Encode at the end of a buffer.
func Append(buffer []byte, write func(*Encoder)) []byte {
	e := encoders.Get().(*Encoder)
	e.buffer = buffer
	write(e)
	buffer = append(e.buffer, 0)
	*e = Encoder{}
	encoders.Put(e)
	return buffer
}

// EncodeTo is Encode for a struct that may be too large to hold. It starts with the room that scratch has.
func EncodeTo(out io.Writer, scratch []byte, write func(*Encoder)) error {
	e := &Encoder{buffer: scratch[:0], out: out}
	e.Struct(Element, func() { write(e) })
	e.flush()
	return e.err
}

func (e *Encoder) flush() {
	if e.err == nil {
		_, e.err = e.out.Write(e.buffer)
	}
	e.buffer = e.buffer[:0]
}

// code returns the wire type as the protocol has it.
func (f Field) code() byte { return byte(f >> typeShift) }

// begin writes a field's header.
func (e *Encoder) begin(id int16, kind Field) {
	if id == Element {
		return
	}
	code := kind.code()
	if delta := id - e.lastID; 0 < delta && delta <= maxShortDelta {
		e.buffer = append(e.buffer, byte(delta)<<4|code)
	} else {
		e.buffer = binary.AppendVarint(append(e.buffer, code), int64(id))
	}
	e.lastID = id
}

// Encoded writes a struct that Encode returned.
func (e *Encoder) Encoded(id int16, encoded []byte) {
	e.begin(id, Struct)
	e.buffer = append(e.buffer, encoded...)
}

// Struct writes a struct. A nil fields writes an empty one.
func (e *Encoder) Struct(id int16, fields func()) {
	e.begin(id, Struct)
	outerID := e.lastID
	e.lastID = 0
	if fields != nil {
		fields()
	}
	e.buffer = append(e.buffer, 0)
	e.lastID = outerID
	if e.out != nil && len(e.buffer) >= streamedBytes {
		e.flush()
	}
}

// List starts a list. The caller then writes its n elements.
func (e *Encoder) List(id int16, element Field, n int) {
	e.begin(id, List)
	code := element.code()
	if n < longList {
		e.buffer = append(e.buffer, byte(n)<<4|code)
		return
	}
	e.buffer = binary.AppendUvarint(append(e.buffer, longList<<4|code), uint64(n))
}

// Bool writes a bool, which in a field is part of the header.
func (e *Encoder) Bool(id int16, v bool) {
	kind := boolFalse
	if v {
		kind = Bool
	}
	if id == Element {
		e.buffer = append(e.buffer, kind.code())
		return
	}
	e.begin(id, kind)
}

// Int8 writes an i8.
func (e *Encoder) Int8(id int16, v int) {
	e.begin(id, I8)
	e.buffer = append(e.buffer, byte(v))
}

// Int16 writes an i16.
func (e *Encoder) Int16(id int16, v int) {
	e.begin(id, I16)
	e.buffer = binary.AppendVarint(e.buffer, int64(int16(v)))
}

// Int32 writes an i32.
func (e *Encoder) Int32(id int16, v int) {
	e.begin(id, I32)
	e.buffer = binary.AppendVarint(e.buffer, int64(int32(v)))
}

// Int64 writes an i64.
func (e *Encoder) Int64(id int16, v int64) {
	e.begin(id, I64)
	e.buffer = binary.AppendVarint(e.buffer, v)
}

// Double writes a double.
func (e *Encoder) Double(id int16, v float64) {
	e.begin(id, Double)
	e.buffer = binary.LittleEndian.AppendUint64(e.buffer, math.Float64bits(v))
}

// Bytes writes a binary value.
func (e *Encoder) Bytes(id int16, v []byte) {
	e.begin(id, Binary)
	e.buffer = append(binary.AppendUvarint(e.buffer, uint64(len(v))), v...)
}

// Text writes a string.
func (e *Encoder) Text(id int16, v string) {
	e.begin(id, Binary)
	e.buffer = append(binary.AppendUvarint(e.buffer, uint64(len(v))), v...)
}
