package render

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
)

// tileColumns returns nil unless tiles can print this dialect, and at least half the columns have a printer of their
// own. Others would only be copied once more.
func (d *csvDialect) tileColumns(fields []arrow.Field, batch arrow.RecordBatch, columns []column) []tileColumn {
	if len(d.delimiter) > 1 || len(columns) == 0 {
		return nil
	}
	tiled := make([]tileColumn, len(columns))
	null := []byte(d.null + d.delimiter)
	general := 0
	for i := range columns {
		c := &tiled[i]
		*c = tileColumn{column: columns[i], null: null, separator: d.delimiter[0]}
		if !isAnnotated(fields[i]) {
			c.print = d.typedPrinter(batch.Column(i).Data(), &c.column)
		}
		if c.print == nil {
			c.print = d.generalPrinter(&c.column)
			general++
		}
	}
	if 2*general > len(columns) {
		return nil
	}
	last := &tiled[len(tiled)-1]
	last.null = []byte(d.null + "\n")
	last.separator = '\n'
	return tiled
}

// generalPrinter serves any column.
func (d *csvDialect) generalPrinter(c *column) printer {
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		for i := range ends {
			if !c.isNull(from + i) {
				start := len(text)
				var kind valueKind
				text, kind = c.values(text, from+i)
				if !d.isField[kind] {
					text = d.finish(text, start, kind)
				}
				text = append(text, separator)
			}
			ends[i] = int32(len(text))
		}
		return text
	}
}

// typedPrinter returns nil unless the column has a common type, whose values this dialect seldom or never quotes.
func (d *csvDialect) typedPrinter(data arrow.ArrayData, c *column) printer {
	if !d.isField[kindPlain] {
		return nil
	}
	switch t := data.DataType().(type) {
	case *arrow.BooleanType:
		return boolPrinter(data)
	case *arrow.Int32Type:
		return intPrinter(data, func(c *cell, n int32) int { return c.putInt(int64(n)) })
	case *arrow.Int64Type:
		return intPrinter(data, (*cell).putInt)
	case *arrow.Float32Type:
		return cellPrinter(data, func(c *cell, f float32) int { return c.putFloat(float64(f), 32) })
	case *arrow.Float64Type:
		return doublePrinter(data)
	case *arrow.Date32Type:
		return cellPrinter(data, func(c *cell, days int32) int { return c.putDate(int64(days)) })
	case *arrow.TimestampType:
		return timestampPrinter(data, t)
	case *arrow.StringType:
		return d.stringPrinter(data, d.generalPrinter(c))
	}
	return nil
}

// cellPrinter serves the values that always fit in a cell.
func cellPrinter[T int32 | int64 | float32 | float64](data arrow.ArrayData, put func(*cell, T) int) printer {
	values := arrays.Values[T](data, 1)
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		return appendCells(roomForCells(text, len(ends)), ends, values[from:][:len(ends)], separator, put)
	}
}

func roomForCells(text []byte, n int) []byte { return slices.Grow(text, n*cellSize) }

// appendCells needs room for a cell for each value.
func appendCells[T any](text []byte, ends []int32, values []T, separator byte, put func(*cell, T) int) []byte {
	at := len(text)
	for i, value := range values {
		c := cellAt(text, at)
		size := put(c, value)
		c[size] = separator
		at += size + 1
		ends[i] = int32(at)
	}
	return text[:at]
}

func boolPrinter(data arrow.ArrayData) printer {
	values := arrays.Bytes(data, 1)
	offset := data.Offset()
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		for i := range ends {
			text = append(appendBool(text, bitmap.Get(values, offset+from+i)), separator)
			ends[i] = int32(len(text))
		}
		return text
	}
}

// stringPrinter checks all the strings of a tile at once, and leaves them to general if any may need quotes.
func (d *csvDialect) stringPrinter(data arrow.ArrayData, general printer) printer {
	allOffsets, source := stringBuffers[int32](data)
	validity := arrays.Validity(data)
	firstBit := data.Offset()
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		offsets := allOffsets[from:][:len(ends)+1]
		first, last := int(offsets[0]), int(offsets[len(ends)])
		if last+shortText > len(source) || d.hasSpecial(source[first:last]) {
			return general(text, ends, from, separator)
		}
		start := len(text)
		text = slices.Grow(text, last-first+len(ends)+shortText)
		if empty := separate(text[:cap(text)], start, ends, source, offsets, separator); empty > 0 {
			// An empty string needs quotes, but a null, which looks like one, does not.
			for i := range ends {
				if offsets[i] == offsets[i+1] && (validity == nil || bitmap.Get(validity, firstBit+from+i)) {
					return general(text[:start], ends, from, separator)
				}
			}
		}
		return text[:start+last-first+len(ends)]
	}
}

// shortText is the longest string that is moved without a call.
const shortText = 32

// separate copies strings to dst from a position on, with a separator after each. It returns how many are empty.
// Both buffers have shortText bytes to spare.
func separate(dst []byte, at int, ends []int32, src []byte, offsets []int32, separator byte) (empty int) {
	for i := range ends {
		from, to := int(offsets[i]), int(offsets[i+1])
		if to-from <= shortText {
			room := dst[at : at+shortText]
			value := src[from : from+shortText]
			*(*[16]byte)(room) = [16]byte(value)
			*(*[16]byte)(room[16:]) = [16]byte(value[16:])
		} else {
			copy(dst[at:], src[from:to])
		}
		at += to - from + 1
		dst[at-1] = separator
		ends[i] = int32(at)
		empty += int(uint32(to-from-1) >> 31)
	}
	return empty
}

// hasSpecial reports whether text has a byte that needs quotes. Four searches by vectors beat one by words.
func (d *csvDialect) hasSpecial(text []byte) bool {
	for _, special := range [...]byte{d.delimiter[0], '"', '\n', '\r'} {
		if bytes.IndexByte(text, special) >= 0 {
			return true
		}
	}
	return false
}
