package inspect

import (
	"slices"

	"github.com/chevron/chevron/pqcore"
)

type chunk struct {
	Column    string   `json:"column"`
	Offset    int64    `json:"offset"`
	Codec     string   `json:"codec"`
	Encodings []string `json:"encodings"`
	Values    int64    `json:"values"`
	sizes
	Statistics      statistics `json:"statistics"`
	Overflowed      bool       `json:"dictionary_overflowed"`
	OffsetIndex     bool       `json:"offset_index"`
	ColumnIndex     bool       `json:"column_index"`
	BloomFilterSize int64      `json:"bloom_filter_bytes,omitempty"`
	LacksKey        bool       `json:"lacks_key,omitempty"` // so that nothing else is known
	Pages           []page     `json:"pages,omitempty"`
}

type page struct {
	Type     string `json:"type"`
	Offset   int64  `json:"offset"`
	Encoding string `json:"encoding"`
	Values   int64  `json:"values"`
	sizes
	CRC        bool       `json:"crc"`
	FirstRow   *int64     `json:"first_row,omitempty"`
	Statistics statistics `json:"statistics,omitzero"`
}

// statistics leaves out what is unknown.
type statistics struct {
	Min      *Value `json:"min,omitempty"`
	Max      *Value `json:"max,omitempty"`
	MinExact bool   `json:"min_exact,omitempty"`
	MaxExact bool   `json:"max_exact,omitempty"`
	Nulls    *int64 `json:"nulls,omitempty"`
	NaNs     *int64 `json:"nans,omitempty"`
	Distinct *int64 `json:"distinct,omitempty"`

	Geo *geoStatistics `json:"geospatial,omitempty"`
}

func describeStatistics(node *pqcore.Node, s pqcore.Statistics) statistics {
	known := func(count int64) *int64 {
		if count < 0 {
			return nil
		}
		return &count
	}
	return statistics{
		Min: NewValue(node, s.Min), Max: NewValue(node, s.Max), MinExact: s.MinExact, MaxExact: s.MaxExact,
		Nulls: known(s.Nulls), NaNs: known(s.NaNs), Distinct: known(s.Distinct), Geo: describeGeometries(s.Geo),
	}
}

func describeChunk(c *pqcore.Chunk, name string, withPages bool) (d chunk, err error) {
	d = chunk{
		Column: name, Offset: c.Offset, Codec: c.Codec.String(), Encodings: []string{}, Values: c.Entries,
		sizes: sizes{c.StoredSize, c.Size}, Statistics: describeStatistics(c.Column.Node, c.Statistics),
	}
	for _, encoding := range slices.Compact(slices.Sorted(slices.Values(c.Encodings))) {
		d.Encodings = append(d.Encodings, encoding.String())
	}
	d.OffsetIndex, d.ColumnIndex = c.HasPageIndex()
	bloom, err := c.BloomFilter()
	if err != nil {
		return d, err
	}
	if bloom != nil {
		d.BloomFilterSize = bloom.Size()
	}
	d.Overflowed = overflowed(c)
	if withPages {
		d.Pages, err = describePages(c)
	}
	return d, err
}

// IsDataPage reports whether a page is a data page of either version.
func IsDataPage(t pqcore.PageType) bool { return t == pqcore.DataPage || t == pqcore.DataPageV2 }

// UsesDictionary reports whether a data page with this encoding holds indices.
func UsesDictionary(e pqcore.Encoding) bool {
	return e == pqcore.PlainDictionary || e == pqcore.RLEDictionary
}

// overflowed reports whether some data pages use the dictionary and others do not.
func overflowed(c *pqcore.Chunk) bool {
	counts := c.PageCounts
	// Older writers leave the counts out, so that only the pages' headers can tell.
	if len(counts) == 0 && !c.DictionaryOnly() && slices.ContainsFunc(c.Encodings, UsesDictionary) {
		for p, err := range c.Pages() {
			if err == nil { // a damaged page does not hide the metadata
				counts = append(counts, pqcore.PageCount{Type: p.Type, Encoding: p.Encoding, Count: 1})
			}
		}
	}
	var indexed, unindexed bool
	for _, pages := range counts {
		if !IsDataPage(pages.Type) || pages.Count <= 0 {
			continue
		}
		if UsesDictionary(pages.Encoding) {
			indexed = true
		} else {
			unindexed = true
		}
	}
	return indexed && unindexed
}

func describePages(c *pqcore.Chunk) (pages []page, err error) {
	locations, err := c.PageLocations()
	if err != nil {
		return nil, err
	}
	indexed, err := c.PageStatistics(locations)
	if err != nil {
		return nil, err
	}
	next := 0 // in the page index, which lists only the data pages
	for p, err := range c.Pages() {
		if err != nil {
			return nil, err
		}
		d := page{
			Type: p.Type.String(), Offset: p.Offset, Encoding: p.Encoding.String(), Values: int64(max(p.Entries, 0)),
			sizes: sizes{int64(p.HeaderSize + p.StoredSize), int64(p.HeaderSize + p.Size)}, CRC: p.HasCRC,
		}
		if next < len(locations) && locations[next].Offset == p.Offset {
			d.FirstRow = &locations[next].FirstRow
			if indexed != nil {
				d.Statistics = describeStatistics(c.Column.Node, indexed[next])
			}
			next++
		}
		pages = append(pages, d)
	}
	return pages, nil
}
