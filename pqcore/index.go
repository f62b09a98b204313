package pqcore

import (
	"slices"

	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// A PageLocation is one data page in a chunk's offset index.
type PageLocation struct {
	Offset   int64
	Size     int // stored, with the header
	FirstRow int64
}

// A cacheKey is a range of the file, as it is stored or once it is decrypted.
type cacheKey struct {
	extent
	// owner is the place that a decrypted module was authenticated for, so that it stands in for no other.
	owner modulePlace
}

// A modulePlace is zero for bytes as they are stored.
type modulePlace struct {
	rowGroup, column int
	kind             crypt.Kind
}

func (c *Chunk) cacheKey(e extent, kind crypt.Kind) cacheKey {
	if c.cipher == nil {
		return cacheKey{extent: e}
	}
	return cacheKey{e, modulePlace{c.RowGroup, c.Column.Index, kind}}
}

// cachedExtent is readExtent through the file's cache. In an encrypted chunk the extent is a module of some kind, and
// the result is its plaintext. The bytes must not be changed.
func (c *Chunk) cachedExtent(e extent, kind crypt.Kind) ([]byte, error) {
	key := c.cacheKey(e, kind)
	if b, ok := c.file.indexes.Load(key); ok {
		return b, nil
	}
	b, err := c.readExtent(e)
	if b == nil {
		return nil, err
	}
	if c.cipher != nil {
		if b, err = c.cipher.OpenInPlace(b, crypt.Module{Kind: kind}); err != nil {
			return nil, c.errorAt(e.offset, c.errTampered("the page index or Bloom filter"))
		}
	}
	c.file.indexes.Store(key, b, e.length)
	return b, nil
}

// readExtent returns the bytes of an optional structure, or nil if it is absent or out of place.
func (c *Chunk) readExtent(e extent) ([]byte, error) {
	if !c.file.holds(e.offset, e.length) || e.length == 0 || e.length > int64(c.file.limits.FooterSize) {
		return nil, nil
	}
	b := make([]byte, e.length)
	if err := c.file.readAt(b, e.offset); err != nil {
		return nil, c.errorAt(e.offset, err)
	}
	return b, nil
}

// HasPageIndex reports whether the chunk claims an offset index and a column index.
func (c *Chunk) HasPageIndex() (offsets, statistics bool) {
	return c.offsetIndex.offset > 0, c.columnIndex.offset > 0
}

// PageLocations reads the offset index. It returns nil if there is none or it makes no sense; only a failed read or
// decryption is an error, because the pages can be read without it.
func (c *Chunk) PageLocations() ([]PageLocation, error) {
	b, err := c.cachedExtent(c.offsetIndex, crypt.OffsetIndex)
	if b == nil {
		return nil, err
	}
	var pages []PageLocation
	d := thrift.NewDecoder(b)
	for f := d.Next(0); f != 0; f = d.Next(f) {
		if f == fieldIndexPageLocations|thrift.List {
			pages = decodeStructs(&d, decodePageLocation)
		} else {
			d.Skip(f)
		}
	}
	if d.Err() != nil || len(pages) == 0 || pages[0].FirstRow != 0 {
		return nil, nil
	}
	previous := PageLocation{Offset: c.Offset, FirstRow: -1}
	for _, page := range pages {
		followsInFile := page.Offset >= previous.Offset+int64(previous.Size)
		inFile := page.Size > 0 && c.file.holds(page.Offset, int64(page.Size))
		followsInRows := page.FirstRow > previous.FirstRow && page.FirstRow < c.Rows
		if !followsInFile || !inFile || !followsInRows {
			return nil, nil
		}
		previous = page
	}
	return pages, nil
}

func decodePageLocation(d *thrift.Decoder) (p PageLocation) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldLocationOffset | thrift.I64:
			p.Offset = d.Int64()
		case fieldLocationCompressedPageSize | thrift.I32:
			p.Size = d.Int()
		case fieldLocationFirstRowIndex | thrift.I64:
			p.FirstRow = d.Int64()
		default:
			d.Skip(f)
		}
	}
	return p
}

// PageStatistics reads the column index, which has an entry for each of the given pages from PageLocations.
// Like PageLocations, it returns nil for one that is absent or makes no sense.
func (c *Chunk) PageStatistics(locations []PageLocation) ([]Statistics, error) {
	b, err := c.cachedExtent(c.columnIndex, crypt.ColumnIndex)
	if b == nil || len(locations) == 0 {
		return nil, err
	}
	pages, claimedOrder := decodeColumnIndex(b, len(locations))
	if pages == nil {
		return nil, nil
	}
	for i := range pages {
		page := &pages[i]
		end := c.Rows
		if i+1 < len(pages) {
			end = locations[i+1].FirstRow
		}
		// Writers that kept no statistics have flagged pages full of values as null.
		// In a repeated column, Arrow C++ does not count empty lists as nulls.
		hasValues := c.Column.MaxRep == 0 && page.Nulls >= 0 && page.Nulls < end-locations[i].FirstRow
		if page.AllNull && (c.Column.MaxDef == 0 || hasValues) {
			return nil, nil
		}
		if page.AllNull || !c.declaresOrder() {
			page.Min = nil
		}
		c.dropDoubtfulBounds(page)
	}
	rises, falls := trends(c.Column, pages)
	if claimedOrder == ascendingPages && falls || claimedOrder == descendingPages && rises {
		pages[0].Contradictory = true
	}
	return pages, nil
}

// decodeColumnIndex reads a ColumnIndex and its boundary order. It returns nil unless each list has count elements.
func decodeColumnIndex(b []byte, count int) (pages []Statistics, claimedOrder int) {
	pages = slices.Repeat([]Statistics{unknownStatistics}, count)
	d := thrift.NewDecoder(b)
	valid := true
	claimedOrder = unorderedPages
	each := func(kind thrift.Field, decode func(*Statistics)) {
		valid = valid && d.List(kind) == len(pages)
		if valid {
			for i := range pages {
				decode(&pages[i])
			}
		}
	}
	for f := d.Next(0); f != 0 && valid; f = d.Next(f) {
		switch f {
		case fieldIndexNullPages | thrift.List:
			each(thrift.Bool, func(s *Statistics) { s.AllNull = d.BoolElement() })
		case fieldIndexMinValues | thrift.List:
			each(thrift.Binary, func(s *Statistics) { s.Min = d.Bytes() })
		case fieldIndexMaxValues | thrift.List:
			each(thrift.Binary, func(s *Statistics) { s.Max = d.Bytes() })
		case fieldIndexBoundaryOrder | thrift.I32:
			claimedOrder = d.Int()
		case fieldIndexNullCounts | thrift.List:
			each(thrift.I64, func(s *Statistics) {
				s.Nulls = d.Int64()
				valid = valid && s.Nulls >= 0
			})
		case fieldIndexNaNCounts | thrift.List:
			each(thrift.I64, func(s *Statistics) { s.NaNs = max(d.Int64(), -1) })
		default:
			d.Skip(f)
		}
	}
	if !valid || d.Err() != nil {
		return nil, unorderedPages
	}
	return pages, claimedOrder
}

func appendOffsetIndex(b []byte, pages []PageLocation, sizes []SizeStatistics) []byte {
	return thrift.Append(b, func(e *thrift.Encoder) {
		e.List(fieldIndexPageLocations, thrift.Struct, len(pages))
		for _, page := range pages {
			e.Struct(thrift.Element, func() {
				e.Int64(fieldLocationOffset, page.Offset)
				e.Int32(fieldLocationCompressedPageSize, page.Size)
				e.Int64(fieldLocationFirstRowIndex, page.FirstRow)
			})
		}
		encodePageBytes(e, sizes)
	})
}

// appendColumnIndex appends nothing if a page has values but no bounds, which the index cannot express.
func appendColumnIndex(b []byte, column *Column, pages []Statistics, sizes []SizeStatistics) []byte {
	if slices.ContainsFunc(pages, func(s Statistics) bool { return s.Min == nil && !s.AllNull }) {
		return b
	}
	return thrift.Append(b, func(e *thrift.Encoder) {
		each := func(id int16, kind thrift.Field, encode func(*Statistics)) {
			e.List(id, kind, len(pages))
			for i := range pages {
				encode(&pages[i])
			}
		}
		each(fieldIndexNullPages, thrift.Bool, func(s *Statistics) { e.Bool(thrift.Element, s.AllNull) })
		each(fieldIndexMinValues, thrift.Binary, func(s *Statistics) { e.Bytes(thrift.Element, s.Min) })
		each(fieldIndexMaxValues, thrift.Binary, func(s *Statistics) { e.Bytes(thrift.Element, s.Max) })
		e.Int32(fieldIndexBoundaryOrder, boundaryOrder(column, pages))
		// The counts are optional, and a chunk that is copied from another writer may lack them.
		if !slices.ContainsFunc(pages, func(s Statistics) bool { return s.Nulls < 0 }) {
			each(fieldIndexNullCounts, thrift.I64, func(s *Statistics) { e.Int64(thrift.Element, s.Nulls) })
		}
		encodePageHistograms(e, column, sizes)
		if column.order() == floatOrder && !slices.ContainsFunc(pages, func(s Statistics) bool { return s.NaNs < 0 }) {
			each(fieldIndexNaNCounts, thrift.I64, func(s *Statistics) { e.Int64(thrift.Element, s.NaNs) })
		}
	})
}

// The values of the format's BoundaryOrder.
const (
	unorderedPages = iota
	ascendingPages
	descendingPages
)

// trends reports whether a bound is ever above, and ever below, that of the page before.
func trends(column *Column, pages []Statistics) (rises, falls bool) {
	var previous *Statistics
	for i := range pages {
		if pages[i].Min == nil {
			continue
		}
		if previous != nil {
			lows, highs := column.Compare(pages[i].Min, previous.Min), column.Compare(pages[i].Max, previous.Max)
			rises = rises || lows > 0 || highs > 0
			falls = falls || lows < 0 || highs < 0
		}
		previous = &pages[i]
	}
	return rises, falls
}

func boundaryOrder(column *Column, pages []Statistics) int {
	switch rises, falls := trends(column, pages); {
	case !falls:
		return ascendingPages
	case !rises:
		return descendingPages
	}
	return unorderedPages
}
