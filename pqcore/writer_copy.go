package pqcore

import "slices"

// CopyRowGroup adds a row group of another file as it is stored, with its statistics, page index and Bloom filters.
// The open row group must have been ended. It does nothing and reports false if the schemas differ, or if the row
// group lacks null counts, GeoStatistics, the places of its pages or the Bloom filters that the options ask for, or
// has pages that depend on a fault of their writer or are in Spark's legacy calendar.
// Nor does it copy into or out of an encrypted file, whose pages are bound to their file and their place in it.
func (w *Writer) CopyRowGroup(from *File, index int) (bool, error) {
	w.waitFor(w.flushing)
	if w.EndRowGroup(0) != nil {
		return false, w.err
	}
	if from == nil || len(w.columns) == 0 || !sameNodes(w.schema.Fields, from.Schema.Fields) {
		return false, nil
	}
	if w.encryptor != nil || from.decryptor != nil {
		return false, nil
	}
	// Readers learn of the legacy calendar from the source's footer, which a copy would leave behind.
	if slices.ContainsFunc(from.Schema.Columns, from.HasLegacyCalendar) {
		return false, nil
	}
	start := w.offset
	chunks := make([]chunkRecord, len(w.columns))
	pages := make([][]PageLocation, len(w.columns))
	for i, column := range w.columns {
		chunk, err := from.Chunk(index, i)
		if err != nil {
			return false, err
		}
		if !column.canCopy(chunk) || column.lacksGeoStatistics(chunk) {
			return false, nil
		}
		pages[i], err = chunk.copiedPages()
		if pages[i] == nil {
			return false, err
		}
		chunks[i].Chunk = *chunk
	}
	for i := range chunks {
		w.err = w.copyChunk(&chunks[i], pages[i])
		if w.err != nil {
			return false, w.err
		}
	}
	w.record(from.RowGroups[index].Rows, start, chunks, from.RowGroups[index].SortedBy)
	w.err = w.out.Flush()
	return w.err == nil, w.err
}

// canCopy reports whether a chunk has all that this writer would have given it, and can be read under this writer's
// name. Readers allow for chained pages only in files that name their faulty writer.
func (c *ColumnWriter) canCopy(chunk *Chunk) bool {
	lacksBloom := c.wantsBloom && !chunk.HasBloomFilter()
	return chunk.Rows != 0 && chunk.Statistics.Nulls >= 0 && !lacksBloom && !chunk.chainsPages()
}

func sameNodes(a, b []*Node) bool {
	return slices.EqualFunc(a, b, func(x, y *Node) bool {
		return x.Name == y.Name && x.Repetition == y.Repetition && x.Type == y.Type && x.Logical == y.Logical &&
			(x.Type != FixedLenByteArray || x.Length == y.Length) && x.stored == y.stored &&
			sameNodes(x.Children, y.Children)
	})
}

// copiedPages returns where the data pages are, or nil unless they are known to end where the chunk claims to.
func (c *Chunk) copiedPages() ([]PageLocation, error) {
	pages, err := c.PageLocations()
	if pages == nil && err == nil && c.Column.MaxRep == 0 { // the headers count entries, which here are rows
		var row int64
		for page, err := range c.Pages() {
			if err != nil {
				return nil, err
			}
			if page.Type.holdsData() && page.Entries > 0 {
				pages = append(pages, PageLocation{page.Offset, int(page.end() - page.Offset), row})
				row += int64(page.Entries)
			}
		}
	}
	if n := len(pages); n == 0 || pages[n-1].Offset+int64(pages[n-1].Size) != c.Offset+c.StoredSize {
		return nil, err
	}
	return pages, nil
}

// copyChunk turns c, which describes a chunk of another file, into the record of its copy.
func (w *Writer) copyChunk(c *chunkRecord, pages []PageLocation) error {
	source := c.Chunk
	statistics, err := source.PageStatistics(pages)
	if err != nil {
		return err
	}
	whole, sizes, err := source.copiedSizes(pages)
	if err != nil {
		return err
	}
	c.sizeStatistics = whole
	if statistics != nil {
		c.columnIndexBytes = appendColumnIndex(nil, c.Column, statistics, sizes)
	}
	bloom, err := source.BloomFilter()
	if err != nil {
		return err
	}
	if c.Offset, err = w.copyBytes(&source, source.Offset, source.StoredSize); err != nil {
		return err
	}
	for i := range pages {
		pages[i].Offset += c.Offset - source.Offset
	}
	c.firstDataPage = pages[0].Offset
	c.offsetIndexBytes = appendOffsetIndex(nil, pages, sizes)
	c.bloom = extent{}
	// The totals must not keep the source's footer alive.
	c.Statistics.Min, c.Statistics.Max = slices.Clone(c.Statistics.Min), slices.Clone(c.Statistics.Max)
	if bloom != nil {
		c.bloom.length = bloom.bitset.offset + bloom.bitset.length - source.bloom.offset
		c.bloom.offset, err = w.copyBytes(&source, source.bloom.offset, c.bloom.length)
	}
	return err
}

// copyBytes appends a range of the source's file, and returns where it went.
func (w *Writer) copyBytes(source *Chunk, offset, length int64) (at int64, err error) {
	const blockSize = 2 << 20
	at = w.offset
	block := w.pool.Get(int(min(length, blockSize)))
	defer w.pool.Put(block)
	for end := offset + length; offset < end; offset += blockSize {
		b := block[:min(end-offset, blockSize)]
		if err := source.file.readAt(b, offset); err != nil {
			return 0, source.errorAt(offset, err)
		}
		w.write(b)
	}
	return at, nil
}
