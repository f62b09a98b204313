package pqcore

import (
	"slices"

	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// sizesOf measures a page. Flat columns of a fixed width have nothing to measure.
func sizesOf(column *Column, rows *shreddedRows) SizeStatistics {
	s := unknownSizes
	if column.Type == ByteArray {
		s.Bytes = int64(len(rows.values.Bytes()))
	}
	if column.hasHistograms() {
		s.Rep = histogramOf(rows.rep, column.MaxRep, rows.entries)
		s.Def = histogramOf(rows.def, column.MaxDef, rows.entries)
	}
	return s
}

// histogramOf counts each level, with a vector pass for each. Nil levels are all at their maximum.
func histogramOf(levels []uint16, maxLevel, entries int) []int64 {
	histogram := make([]int64, maxLevel+1)
	atLeast := entries
	for level := 0; level < maxLevel && levels != nil && atLeast > 0; level++ {
		above := countLevels(levels, level+1)
		histogram[level] = int64(atLeast - above)
		atLeast = above
	}
	histogram[maxLevel] = int64(atLeast)
	return histogram
}

// sumSizes returns the sizes of a chunk from those of its pages, as sizesOf gives them.
func sumSizes(pages []SizeStatistics) SizeStatistics {
	sum := SizeStatistics{Bytes: pages[0].Bytes, Rep: slices.Clone(pages[0].Rep), Def: slices.Clone(pages[0].Def)}
	for _, page := range pages[1:] {
		if sum.Bytes >= 0 {
			sum.Bytes += page.Bytes
		}
		for level, count := range page.Rep {
			sum.Rep[level] += count
		}
		for level, count := range page.Def {
			sum.Def[level] += count
		}
	}
	return sum
}

// copiedSizes returns the size statistics that a copy of the chunk keeps. It leaves out those that disagree with the
// rest of the metadata, as Arrow C++'s histograms of large pages have.
func (c *Chunk) copiedSizes(locations []PageLocation) (SizeStatistics, []SizeStatistics, error) {
	whole, pages, err := c.SizeStatistics(locations)
	if err != nil {
		return whole, nil, err
	}
	if !whole.normalize(c.Column) {
		return unknownSizes, nil, nil
	}
	if whole.Rep != nil && (whole.Rep[0] != c.Rows || sumOf(whole.Rep) != c.Entries || sumOf(whole.Def) != c.Entries) {
		return unknownSizes, nil, nil
	}
	for i := range pages {
		if !pages[i].normalize(c.Column) {
			return whole, nil, nil
		}
	}
	return whole, pages, nil
}

// normalize gives s the form that sizesOf does, and reports whether it has all that this takes.
func (s *SizeStatistics) normalize(column *Column) bool {
	if (s.Bytes >= 0) != (column.Type == ByteArray) {
		return false
	}
	if !column.hasHistograms() {
		s.Rep = nil
		s.Def = nil
		return true
	}
	if column.MaxRep == 0 {
		s.Rep = []int64{sumOf(s.Def)}
	}
	return len(s.Rep) == column.MaxRep+1 && len(s.Def) == column.MaxDef+1
}

func sumOf(counts []int64) (sum int64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// encodeSizes writes the field of a ColumnMetaData, unless it would say nothing new. It spells out the histograms that
// the format lets it omit, because pyarrow 19.0.0 refuses a file without them.
func (c *chunkRecord) encodeSizes(e *thrift.Encoder) {
	s := c.sizeStatistics
	if s.Bytes < 0 && s.Def == nil {
		return
	}
	e.Struct(fieldSizeStatistics, func() {
		if s.Bytes >= 0 {
			e.Int64(fieldSizesUnencodedBytes, s.Bytes)
		}
		rep := s.Rep
		def := s.Def
		if !c.Column.hasHistograms() {
			nullsAndValues := []int64{c.Statistics.Nulls, c.Entries - c.Statistics.Nulls}
			rep = []int64{c.Entries}
			def = nullsAndValues[1-c.Column.MaxDef:]
		}
		e.List(fieldSizesRepetitionLevelHistogram, thrift.I64, len(rep))
		encodeCounts(e, rep)
		e.List(fieldSizesDefinitionLevelHistogram, thrift.I64, len(def))
		encodeCounts(e, def)
	})
}

// encodePageBytes writes the field of an OffsetIndex, if the pages have byte counts.
func encodePageBytes(e *thrift.Encoder, pages []SizeStatistics) {
	if len(pages) == 0 || pages[0].Bytes < 0 {
		return
	}
	e.List(fieldIndexUnencodedBytes, thrift.I64, len(pages))
	for _, page := range pages {
		e.Int64(thrift.Element, page.Bytes)
	}
}

// encodePageHistograms writes the fields of a ColumnIndex, if the pages have histograms.
func encodePageHistograms(e *thrift.Encoder, column *Column, pages []SizeStatistics) {
	if len(pages) == 0 || !column.hasHistograms() {
		return
	}
	if column.MaxRep > 0 {
		e.List(fieldIndexRepetitionLevelHistograms, thrift.I64, len(pages)*(column.MaxRep+1))
		for _, page := range pages {
			encodeCounts(e, page.Rep)
		}
	}
	e.List(fieldIndexDefinitionLevelHistograms, thrift.I64, len(pages)*(column.MaxDef+1))
	for _, page := range pages {
		encodeCounts(e, page.Def)
	}
}

// encodeCounts writes elements of a list.
func encodeCounts(e *thrift.Encoder, counts []int64) {
	for _, count := range counts {
		e.Int64(thrift.Element, count)
	}
}
