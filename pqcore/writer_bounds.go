package pqcore

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/pqcore/internal/encoding"
	"github.com/chevron/chevron/simd"
)

// maxBoundSize is the length at which the bounds of byte arrays are cut, so that long values do not swell the footer.
const maxBoundSize = 64

// statisticsOf returns the statistics of a page's values, apart from nulls.
func statisticsOf(column *Column, values *encoding.Values) Statistics {
	s := unknownStatistics
	order := column.order()
	if order == floatOrder {
		s.NaNs = 0
	}
	if values.Len() == 0 || order == unordered {
		return s
	}
	var lo, hi []byte
	nans := 0
	switch {
	case column.Type == Float:
		lo, hi, nans = numberBounds[float32](values.Data)
	case column.Type == Double:
		lo, hi, nans = numberBounds[float64](values.Data)
	case order == signedOrder && values.Width == 4:
		lo, hi, _ = numberBounds[int32](values.Data)
	case order == signedOrder:
		lo, hi, _ = numberBounds[int64](values.Data)
	case order == unsignedOrder && values.Width == 4:
		lo, hi, _ = numberBounds[uint32](values.Data)
	case order == unsignedOrder:
		lo, hi, _ = numberBounds[uint64](values.Data)
	case column.Type == Boolean:
		lo, hi = booleanBounds(values.Data)
	case order == bytewiseOrder && values.Width == 0:
		lo, hi = byteArrayBounds(values)
	default:
		lo, hi, nans = generalBounds(column, values)
	}
	if order == floatOrder {
		s.NaNs = int64(nans)
		if nans == values.Len() {
			return s
		}
	}
	s.setBounds(column, lo, hi)
	return s
}

// statisticsOfIndexed is statisticsOf for a page of dictionary indices. Where byte arrays repeat often, it compares
// only the entries that the page uses, once each.
func (c *ColumnWriter) statisticsOfIndexed(values *encoding.Values, indices []uint32) Statistics {
	entries := &c.interner.Entries
	if values.Width > 0 || 4*entries.Len() > len(indices) {
		return statisticsOf(c.column, values)
	}
	c.lastPages = slices.Grow(c.lastPages, entries.Len()-len(c.lastPages))[:entries.Len()]
	lastPages := c.lastPages
	page := uint32(len(c.chunk.pages) + 1)
	for _, index := range indices {
		lastPages[index] = page
	}
	used := encoding.Values{Allocator: c.writer.pool}
	defer used.Release()
	for index, lastPage := range lastPages {
		if lastPage == page {
			used.Append(entries.At(index))
		}
	}
	return statisticsOf(c.column, &used)
}

func numberBounds[T int32 | int64 | uint32 | uint64 | float32 | float64](data []byte) (lo, hi []byte, nans int) {
	low, high, nans := simd.MinMax(unsafecast.Slice[T](data))
	both := []T{low, high}
	return unsafecast.Bytes(both[:1]), unsafecast.Bytes(both[1:]), nans
}

// booleanBounds takes one byte for each value.
func booleanBounds(data []byte) (lo, hi []byte) {
	lo = []byte{1}
	if bytes.IndexByte(data, 0) >= 0 {
		lo[0] = 0
	}
	hi = []byte{0}
	if bytes.IndexByte(data, 1) >= 0 {
		hi[0] = 1
	}
	return lo, hi
}

// byteArrayBounds compares whole values only where their first eight bytes do not settle it. It needs Slack.
func byteArrayBounds(values *encoding.Values) (lo, hi []byte) {
	data := values.Data[:cap(values.Data)]
	prefix := func(from, to int32) uint64 {
		return binary.BigEndian.Uint64(data[from:]) &^ (^uint64(0) >> (8 * uint(to-from)))
	}
	from := values.Offsets[0]
	lo, hi = values.At(0), values.At(0)
	loPrefix := prefix(from, values.Offsets[1])
	hiPrefix := loPrefix
	for _, to := range values.Offsets[1:] {
		p := prefix(from, to)
		if p <= loPrefix && bytes.Compare(data[from:to], lo) < 0 {
			lo = data[from:to]
			loPrefix = p
		}
		if p >= hiPrefix && bytes.Compare(data[from:to], hi) > 0 {
			hi = data[from:to]
			hiPrefix = p
		}
		from = to
	}
	return lo, hi
}

// generalBounds serves the types that have no faster way, such as decimals and half floats.
func generalBounds(column *Column, values *encoding.Values) (lo, hi []byte, nans int) {
	compare := column.Compare
	float := column.order() == floatOrder
	if column.order() == decimalOrder {
		compare = compareDecimals
	}
	for i := range values.Len() {
		switch value := values.At(i); {
		case float && isNaN(value):
			nans++
		case lo == nil:
			lo = value
			hi = value
		case compare(value, lo) < 0:
			lo = value
		case compare(value, hi) > 0:
			hi = value
		}
	}
	return lo, hi, nans
}

// setBounds stores copies of the least and greatest values in the form that the format asks for.
func (s *Statistics) setBounds(column *Column, lo, hi []byte) {
	s.MinExact = len(lo) <= maxBoundSize
	s.MaxExact = len(hi) <= maxBoundSize
	kind := column.Logical.Kind
	if !s.MinExact || !s.MaxExact {
		// A bound must be a valid value of its type, so only plain bytes and strings can be cut short.
		if column.Type != ByteArray || kind != None && kind != String {
			s.MinExact = false
			s.MaxExact = false
			return
		}
		lo = lowerBound(lo, kind == String)
		hi = upperBound(hi, kind == String)
		s.MaxExact = s.MaxExact || len(hi) > maxBoundSize+utf8.UTFMax
	}
	both := append(append(make([]byte, 0, len(lo)+len(hi)), lo...), hi...)
	s.Min = slices.Clip(both[:len(lo)])
	s.Max = both[len(lo):]
	// The format asks for -0 as a minimum of zero, and +0 as a maximum.
	if column.order() == floatOrder {
		if floatRank(lo) == 0 {
			s.Min[len(lo)-1] = 0x80
		}
		if floatRank(hi) == 0 {
			s.Max[len(hi)-1] = 0
		}
	}
}

// lowerBound returns a short prefix of value. It cuts text between characters.
func lowerBound(value []byte, text bool) []byte {
	n := min(len(value), maxBoundSize)
	for text && n > 0 && n < len(value) && !utf8.RuneStart(value[n]) {
		n--
	}
	return value[:n]
}

// upperBound returns a short value that is greater, or value itself if it is short or there is none.
func upperBound(value []byte, text bool) []byte {
	if len(value) <= maxBoundSize {
		return value
	}
	for prefix := lowerBound(value, text); len(prefix) > 0; {
		last := rune(prefix[len(prefix)-1])
		size := 1
		if text {
			last, size = utf8.DecodeLastRune(prefix)
		}
		prefix = slices.Clip(prefix[:len(prefix)-size])
		switch {
		case !text && last < 0xff:
			return append(prefix, byte(last+1))
		case text && last != utf8.RuneError && utf8.ValidRune(last+1):
			return utf8.AppendRune(prefix, last+1)
		}
	}
	return value
}

// mergeStatistics returns the statistics of a chunk from those of its pages.
func mergeStatistics(column *Column, pages []Statistics) Statistics {
	total := Statistics{Distinct: -1, Geo: mergeGeoStatistics(column, pages)}
	bounded := true
	for _, page := range pages {
		total.Nulls += page.Nulls
		total.NaNs = max(total.NaNs+page.NaNs, -1)
		if page.Min == nil {
			bounded = bounded && (page.AllNull || page.NaNs > 0)
			continue
		}
		if c := column.Compare(page.Min, total.Min); total.Min == nil || c < 0 || c == 0 && page.MinExact {
			total.Min = page.Min
			total.MinExact = page.MinExact
		}
		if c := column.Compare(page.Max, total.Max); total.Max == nil || c > 0 || c == 0 && page.MaxExact {
			total.Max = page.Max
			total.MaxExact = page.MaxExact
		}
	}
	if !bounded {
		total.Min = nil
		total.Max = nil
	}
	return total
}
