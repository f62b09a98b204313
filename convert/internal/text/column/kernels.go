package column

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/cast"
	"github.com/chevron/chevron/internal/values"
	"github.com/chevron/chevron/simd"
)

// A kernel converts cells until it meets one that it cannot do, and returns how many it did.
// What those cells may have told about the column is in schema.Column.skimmed.
type kernel func(dst, text []byte, cells []simd.Span) int

func (b *Builder) chooseKernel() kernel {
	looksLikeValue := func(word string) bool {
		return values.Describe([]byte(word), nil).Has(values.IsBool | values.IsNumber | values.IsTime)
	}
	if b.plan.Layout != "" || b.plan.Epoch || !b.pass.JSON && slices.ContainsFunc(b.pass.Nulls, looksLikeValue) {
		return nil
	}
	switch t := b.plan.Type.(type) {
	case *arrow.BooleanType:
		return bools
	case *arrow.Int64Type:
		return func(dst, text []byte, cells []simd.Span) int {
			return simd.TextInts(cast.Slice[int64](dst), text, cells)
		}
	case *arrow.Int32Type:
		return narrowInts[int32]
	case *arrow.Int16Type:
		return narrowInts[int16]
	case *arrow.Int8Type:
		return narrowInts[int8]
	case *arrow.Float64Type:
		mark := b.plan.Mark
		return func(dst, text []byte, cells []simd.Span) int {
			floats := cast.Slice[float64](dst)
			n := simd.TextFloats(floats, text, cells, mark)
			if mark == '.' {
				n += exponents(floats[n:], text, cells[n:])
			}
			return n
		}
	case *arrow.Date32Type:
		return func(dst, text []byte, cells []simd.Span) int {
			return simd.TextDates(cast.Slice[int32](dst), text, cells)
		}
	case *arrow.TimestampType:
		if t.Unit == arrow.Microsecond && t.TimeZone != "" {
			return b.zone.timestamps
		} else if t.Unit == arrow.Microsecond {
			return func(dst, text []byte, cells []simd.Span) int {
				return simd.TextTimestamps(cast.Slice[int64](dst), text, cells, "", 0)
			}
		}
	}
	return nil
}

// exponents takes numbers such as -1.5e-07. Two digits of exponent keep them far from the ends of a double's range.
func exponents(dst []float64, text []byte, cells []simd.Span) int {
	const shortest, longest = len("1.0e+00"), 32
	for i, span := range cells {
		cell := text[span.Start():span.End()]
		if len(cell) < shortest || len(cell) > longest || cell[len(cell)-4]|0x20 != 'e' || cell[len(cell)-3] > '-' ||
			bytes.TrimPrefix(cell, []byte("-"))[1] != '.' || bytes.IndexByte(cell, '_') >= 0 {
			return i
		}
		var err error
		if dst[i], err = strconv.ParseFloat(cast.String(cell), 64); err != nil {
			return i
		}
	}
	return len(cells)
}

// bools takes true and false in any case, without a branch on which it is.
func bools(dst, text []byte, cells []simd.Span) int {
	const lower, trueWord, falseWord = 0x20_2020_2020, 0x6575_7274, 0x65_736c_6166
	for i, cell := range cells {
		length := uint(cell.End() - cell.Start())
		word := (binary.LittleEndian.Uint64(text[cell.Start():]) | lower) & (1<<(8*length&63) - 1)
		if length > 5 || word != [8]uint64{4: trueWord, 5: falseWord}[length&7] {
			return i
		}
		dst[i] = byte(length >> 2 &^ length)
	}
	return len(cells)
}

func narrowInts[T int8 | int16 | int32](dst, text []byte, cells []simd.Span) int {
	var wide [128]int64
	narrow := cast.Slice[T](dst)
	for done := 0; ; done += len(wide) {
		n := simd.TextInts(wide[:], text, cells[done:])
		for i, v := range wide[:n] {
			if narrow[done+i] = T(v); int64(T(v)) != v {
				return done + i
			}
		}
		if n < len(wide) {
			return done + n
		}
	}
}

// A zone is the offset that a column's timestamps had last, since the next ones tend to have it too.
type zone struct {
	suffix string
	offset int64
}

func (z *zone) timestamps(dst, text []byte, cells []simd.Span) int {
	const epoch = "1970-01-01T00:00:00"
	if cell := text[cells[0].Start():cells[0].End()]; len(cell) > len(epoch) {
		suffix := bytes.TrimLeft(cell[len(epoch):], ".0123456789")
		if string(suffix) != z.suffix && len(suffix) <= len("+00:00") {
			if t, ok := values.ParseISO(append([]byte(epoch), suffix...)); ok && t.Traits.Has(values.Zoned) && t.Nanos == 0 {
				z.suffix, z.offset = string(suffix), -t.Seconds*1e6
			}
		}
	}
	if z.suffix == "" {
		return 0
	}
	return simd.TextTimestamps(cast.Slice[int64](dst), text, cells, z.suffix, z.offset)
}
