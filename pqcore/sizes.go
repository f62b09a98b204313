package pqcore

import (
	"slices"

	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// SizeStatistics tell a reader how much memory a chunk or a page takes once it is decoded.
type SizeStatistics struct {
	Bytes int64 // of all byte arrays, without their lengths; -1 if unknown
	// Rep and Def count the entries at each repetition and definition level. They are nil if unknown.
	Rep, Def []int64
}

var unknownSizes = SizeStatistics{Bytes: -1}

// hasHistograms reports whether a column's histograms say more than its counts of entries and nulls.
func (c *Column) hasHistograms() bool { return c.MaxRep > 0 || c.MaxDef > 1 }

// SizeStatistics returns what the file claims for the chunk, and for each of the given pages from PageLocations.
// They are not checked against the data.
func (c *Chunk) SizeStatistics(locations []PageLocation) (whole SizeStatistics, pages []SizeStatistics, err error) {
	whole = decodeSizes(c.sizes)
	if len(locations) == 0 {
		return whole, nil, nil
	}
	offsetIndex, err := c.cachedExtent(c.offsetIndex, crypt.OffsetIndex)
	if err != nil {
		return whole, nil, err
	}
	columnIndex, err := c.cachedExtent(c.columnIndex, crypt.ColumnIndex)
	if err != nil {
		return whole, nil, err
	}
	bytes := decodeCountsField(offsetIndex, fieldIndexUnencodedBytes)
	rep := decodeCountsField(columnIndex, fieldIndexRepetitionLevelHistograms)
	def := decodeCountsField(columnIndex, fieldIndexDefinitionLevelHistograms)
	pages = slices.Repeat([]SizeStatistics{unknownSizes}, len(locations))
	for i := range pages {
		if len(bytes) == len(pages) {
			pages[i].Bytes = max(bytes[i], -1)
		}
		pages[i].Rep = histogramOfPage(rep, i, len(pages))
		pages[i].Def = histogramOfPage(def, i, len(pages))
	}
	return whole, pages, nil
}

// histogramOfPage cuts one histogram out of those of all pages, which lie side by side.
func histogramOfPage(all []int64, page, pages int) []int64 {
	if len(all) == 0 || len(all)%pages != 0 {
		return nil
	}
	levels := len(all) / pages
	return slices.Clip(all[page*levels:][:levels])
}

func decodeSizes(b []byte) SizeStatistics {
	s := unknownSizes
	d := thrift.NewDecoder(b)
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldSizesUnencodedBytes | thrift.I64:
			s.Bytes = max(d.Int64(), -1)
		case fieldSizesRepetitionLevelHistogram | thrift.List:
			s.Rep = decodeCounts(&d)
		case fieldSizesDefinitionLevelHistogram | thrift.List:
			s.Def = decodeCounts(&d)
		default:
			d.Skip(f)
		}
	}
	if d.Err() != nil {
		return unknownSizes
	}
	return s
}

// decodeCountsField returns one field of a struct, or nil if it is absent or damaged.
func decodeCountsField(b []byte, id thrift.Field) (counts []int64) {
	d := thrift.NewDecoder(b)
	for f := d.Next(0); f != 0; f = d.Next(f) {
		if f == id|thrift.List {
			counts = decodeCounts(&d)
		} else {
			d.Skip(f)
		}
	}
	if d.Err() != nil {
		return nil
	}
	return counts
}

// decodeCounts returns nil for an empty list, which is how some writers leave a histogram out.
func decodeCounts(d *thrift.Decoder) (counts []int64) {
	for n := d.List(thrift.I64); n > 0 && d.Err() == nil; n-- {
		counts = append(counts, d.Int64())
	}
	return counts
}
