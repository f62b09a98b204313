package variant

import (
	"encoding/binary"
	"math"
	"slices"
)

// maxShortString is the longest string whose length fits in its header.
const maxShortString = 63

func appendHeader(dst []byte, kind Kind) []byte { return append(dst, byte(kind)<<basicBits) }

// AppendNull appends Variant's null, which is a value and not the lack of one.
func AppendNull(dst []byte) []byte { return appendHeader(dst, Null) }

// AppendBool appends a boolean.
func AppendBool(dst []byte, value bool) []byte {
	if value {
		return appendHeader(dst, True)
	}
	return appendHeader(dst, False)
}

// IntKind returns the narrowest integer that holds n.
func IntKind(n int64) Kind {
	switch n {
	case int64(int8(n)):
		return Int8
	case int64(int16(n)):
		return Int16
	case int64(int32(n)):
		return Int32
	}
	return Int64
}

// AppendInt appends an integer, a date, a time or a timestamp. The kind must be wide enough for n.
func AppendInt(dst []byte, kind Kind, n int64) []byte {
	dst = appendHeader(dst, kind)
	end := len(dst) + int(payloadSizes[kind])
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:end]
}

// AppendFloat appends a float of 32 bits.
func AppendFloat(dst []byte, f float32) []byte {
	return binary.LittleEndian.AppendUint32(appendHeader(dst, Float), math.Float32bits(f))
}

// AppendDouble appends a float of 64 bits.
func AppendDouble(dst []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(appendHeader(dst, Double), math.Float64bits(f))
}

// DecimalKind returns the decimal for a precision of at most 38 digits.
func DecimalKind(precision int) Kind {
	switch {
	case precision <= 9:
		return Decimal4
	case precision <= 18:
		return Decimal8
	}
	return Decimal16
}

// AppendDecimal appends a decimal whose unscaled value has these two words. The kind must be wide enough for it.
func AppendDecimal(dst []byte, kind Kind, high int64, low uint64, scale int) []byte {
	dst = appendHeader(dst, kind)
	end := len(dst) + int(payloadSizes[kind])
	dst = binary.LittleEndian.AppendUint64(append(dst, byte(scale)), low)
	return binary.LittleEndian.AppendUint64(dst, uint64(high))[:end]
}

// AppendString appends UTF-8 text.
func AppendString[Text string | []byte](dst []byte, text Text) []byte {
	if len(text) <= maxShortString {
		dst = append(dst, byte(len(text))<<basicBits|basicShortString)
	} else {
		dst = binary.LittleEndian.AppendUint32(appendHeader(dst, String), uint32(len(text)))
	}
	return append(dst, text...)
}

// AppendBinary appends bytes.
func AppendBinary(dst, data []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(appendHeader(dst, Binary), uint32(len(data)))
	return append(dst, data...)
}

// AppendUUID appends the 16 bytes of a UUID.
func AppendUUID(dst, uuid []byte) []byte { return append(appendHeader(dst, UUID), uuid...) }

// A Field is the id of a key, and where its value begins among those of its object.
type Field struct{ ID, Offset int }

// FinishObject turns the values in dst[start:] into an object. The fields must be in the order of their keys' bytes,
// and their offsets count from start.
func FinishObject(dst []byte, start int, fields []Field) []byte {
	size := len(dst) - start
	lastID := 0
	for _, field := range fields {
		lastID = max(lastID, field.ID)
	}
	idWidth := widthOf(lastID)
	offsetWidth := widthOf(size)
	header := byte(basicObject | (offsetWidth-1)<<basicBits | (idWidth-1)<<4)
	if len(fields) > math.MaxUint8 {
		header |= largeObjectFlag
	}
	dst, lists := insertHead(dst, start, header, len(fields))
	ids := integers{lists, idWidth}
	offsets := integers{lists[len(fields)*idWidth:], offsetWidth}
	for i, field := range fields {
		ids.set(i, field.ID)
		offsets.set(i, field.Offset)
	}
	offsets.set(len(fields), size)
	return dst
}

// FinishArray turns the values in dst[start:] into an array. Their offsets count from start.
func FinishArray(dst []byte, start int, offsets []int) []byte {
	size := len(dst) - start
	offsetWidth := widthOf(size)
	header := byte(basicArray | (offsetWidth-1)<<basicBits)
	if len(offsets) > math.MaxUint8 {
		header |= largeArrayFlag
	}
	dst, room := insertHead(dst, start, header, len(offsets))
	list := integers{room, offsetWidth}
	for i, offset := range offsets {
		list.set(i, offset)
	}
	list.set(len(offsets), size)
	return dst
}

// insertHead moves dst[start:] up to make room for all that a container has before its values. It writes the header
// and the count, and returns the rest of the gap, which is for the ids and offsets.
func insertHead(dst []byte, start int, header byte, count int) (moved, lists []byte) {
	countWidth, idWidth, offsetWidth := widthsOf(header)
	gap := 1 + countWidth + count*(idWidth+offsetWidth) + offsetWidth
	moved = slices.Grow(dst, gap)[:len(dst)+gap]
	copy(moved[start+gap:], moved[start:])
	moved[start] = header
	integers{moved[start+1:], countWidth}.set(0, count)
	return moved, moved[start+1+countWidth : start+gap]
}
