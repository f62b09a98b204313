package thrift

import (
	"context"
	"io"

	apache "github.com/apache/thrift/lib/go/thrift"
)

// An Encoder writes a struct through Apache Thrift. Its methods take a field id, or Element inside a list.
//
// The protocol's methods fail only if the transport does, which memory does not and a stream remembers, so their errors
// are dropped.
type Encoder struct {
	out      io.Writer
	protocol *apache.TCompactProtocol
}

// Element stands in for the field id of a list's element.
const Element = 0

var (
	background = context.Background()
	apacheType = map[Field]apache.TType{
		Bool: apache.BOOL, I32: apache.I32, I64: apache.I64, Binary: apache.STRING, Struct: apache.STRUCT,
	}
)

// Encode returns the struct whose fields write writes.
func Encode(write func(*Encoder)) []byte {
	buffer := apache.NewTMemoryBuffer()
	encode(buffer, write)
	return buffer.Bytes()
}

// EncodeTo is Encode for a struct that may be too large to hold.
func EncodeTo(out io.Writer, write func(*Encoder)) error {
	stream := apache.NewStreamTransportW(out)
	encode(stream, write)
	return stream.Flush(background)
}

func encode(transport apache.TTransport, write func(*Encoder)) {
	e := &Encoder{transport, apache.NewTCompactProtocolConf(transport, nil)}
	e.Struct(Element, func() { write(e) })
}

// Encoded writes a struct that Encode returned.
func (e *Encoder) Encoded(id int16, encoded []byte) {
	e.begin(id, apache.STRUCT)
	_, _ = e.out.Write(encoded)
}

func (e *Encoder) begin(id int16, kind apache.TType) {
	if id != Element {
		_ = e.protocol.WriteFieldBegin(background, "", kind, id)
	}
}

// Struct writes a struct. A nil fields writes an empty one.
func (e *Encoder) Struct(id int16, fields func()) {
	e.begin(id, apache.STRUCT)
	_ = e.protocol.WriteStructBegin(background, "")
	if fields != nil {
		fields()
	}
	_ = e.protocol.WriteFieldStop(background)
	_ = e.protocol.WriteStructEnd(background)
}

// List starts a list. The caller then writes its n elements.
func (e *Encoder) List(id int16, element Field, n int) {
	e.begin(id, apache.LIST)
	_ = e.protocol.WriteListBegin(background, apacheType[element], n)
}

// Bool writes a bool.
func (e *Encoder) Bool(id int16, v bool) {
	e.begin(id, apache.BOOL)
	_ = e.protocol.WriteBool(background, v)
}

// Int8 writes an i8.
func (e *Encoder) Int8(id int16, v int) {
	e.begin(id, apache.BYTE)
	_ = e.protocol.WriteByte(background, int8(v))
}

// Int32 writes an i32.
func (e *Encoder) Int32(id int16, v int) {
	e.begin(id, apache.I32)
	_ = e.protocol.WriteI32(background, int32(v))
}

// Int64 writes an i64.
func (e *Encoder) Int64(id int16, v int64) {
	e.begin(id, apache.I64)
	_ = e.protocol.WriteI64(background, v)
}

// Bytes writes a binary value.
func (e *Encoder) Bytes(id int16, v []byte) {
	e.begin(id, apache.STRING)
	_ = e.protocol.WriteBinary(background, v)
}

// Text writes a string.
func (e *Encoder) Text(id int16, v string) {
	e.begin(id, apache.STRING)
	_ = e.protocol.WriteString(background, v)
}
