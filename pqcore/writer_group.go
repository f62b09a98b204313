package pqcore

import (
	"slices"

	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// A chunkRecord describes a chunk that is in the file.
type chunkRecord struct {
	Chunk
	firstDataPage                      int64
	sizeStatistics                     SizeStatistics
	columnIndexBytes, offsetIndexBytes []byte
}

// A rowGroupDraft is a row group that is partly in the file.
type rowGroupDraft struct {
	rows, offset int64
	chunks       []chunkRecord
	blooms       [][]byte
}

// recordScratch is memory that describing one row group leaves to the next. In a small file, allocating it would
// take longer than encoding the values.
type recordScratch struct {
	chunks     []chunkRecord // those of the open rowGroupDraft
	indexes    []byte        // their page indexes
	locations  []PageLocation
	statistics []Statistics
	sizes      []SizeStatistics
	encoded    []byte
}

// writeChunks writes the next chunks of g, and completes it after the last.
func (w *Writer) writeChunks(g *rowGroupDraft, drafts []*chunkDraft) error {
	if g.chunks == nil {
		g.offset = w.offset
		w.scratch.chunks = slices.Grow(w.scratch.chunks[:0], len(w.columns))
		w.scratch.indexes = w.scratch.indexes[:0]
		g.chunks = w.scratch.chunks
		g.blooms = make([][]byte, 0, len(w.columns))
	}
	for _, draft := range drafts {
		g.chunks = append(g.chunks, w.writeChunk(w.schema.Columns[len(g.chunks)], draft))
		g.blooms = append(g.blooms, draft.bloom)
	}
	if len(g.chunks) == len(w.columns) {
		for i, bloom := range g.blooms {
			if bloom != nil && w.encryptor.encrypts(i) {
				bloom = w.encryptor.sealBloomFilter(bloom, len(w.groups), i)
			}
			g.chunks[i].bloom = w.write(bloom)
		}
		w.record(g.rows, g.offset, g.chunks, w.opts.SortedBy)
		clear(g.chunks)
	}
	return w.out.Flush()
}

// record keeps what the footer needs of a row group that is completely in the file.
func (w *Writer) record(rows, offset int64, chunks []chunkRecord, sortedBy []SortingColumn) {
	w.addStatistics(chunks)
	group := rowGroupRecord{
		rows:     rows,
		offset:   offset,
		sortedBy: w.encryptor.visibleOrder(sortedBy),
		ordinal:  len(w.groups),
	}
	n := len(chunks)
	group.metadata = w.newSection(n, func(b []byte, i int) []byte { return thrift.Append(b, chunks[i].encodeMetadata) })
	if w.encryptor != nil {
		w.sealMetadata(&group, chunks)
	}
	group.columnIndexes = w.newSection(n, func(b []byte, i int) []byte {
		return w.encryptor.appendModule(b, chunks[i].columnIndexBytes, group.ordinal, i, crypt.ColumnIndex)
	})
	group.offsetIndexes = w.newSection(n, func(b []byte, i int) []byte {
		return w.encryptor.appendModule(b, chunks[i].offsetIndexBytes, group.ordinal, i, crypt.OffsetIndex)
	})
	for i := range chunks {
		group.size += chunks[i].Size
		group.storedSize += chunks[i].StoredSize
	}
	w.groups = append(w.groups, group)
}

// writeChunk writes the pages of a chunk and frees them.
func (w *Writer) writeChunk(column *Column, draft *chunkDraft) chunkRecord {
	c := chunkRecord{Chunk: Chunk{Column: column, Offset: w.offset, Codec: w.opts.Codec}}
	const mostEncodings = 4 // of levels, the dictionary, its indices and the values after it
	c.Encodings = append(make([]Encoding, 0, mostEncodings), RLE)
	c.PageCounts = make([]PageCount, 0, mostEncodings-1)
	locations := w.scratch.locations[:0]
	statistics := w.scratch.statistics[:0]
	sizes := w.scratch.sizes[:0]
	for _, page := range draft.allPages() {
		at := w.write(page.stored)
		w.pool.Put(page.stored)
		c.StoredSize += at.length
		c.Size += int64(page.HeaderSize + page.Size)
		c.countPage(&page.Page)
		if page.Type.holdsData() {
			locations = append(locations, PageLocation{at.offset, int(at.length), c.Rows})
			statistics = append(statistics, page.statistics)
			sizes = append(sizes, page.sizes)
			c.Rows += int64(page.rows)
			c.Entries += int64(page.Entries)
		}
	}
	c.firstDataPage = locations[0].Offset
	c.Statistics = mergeStatistics(column, statistics)
	c.Statistics.Distinct = draft.distinct
	c.sizeStatistics = sumSizes(sizes)

	start := len(w.scratch.indexes)
	indexes := appendOffsetIndex(w.scratch.indexes, locations, sizes)
	middle := len(indexes)
	indexes = appendColumnIndex(indexes, column, statistics, sizes)
	c.offsetIndexBytes = indexes[start:middle]
	c.columnIndexBytes = indexes[middle:]
	w.scratch.indexes = indexes
	w.scratch.locations = locations
	w.scratch.statistics = statistics
	w.scratch.sizes = sizes
	return c
}

// countPage adds a page to the chunk's Encodings and PageCounts.
func (c *Chunk) countPage(page *Page) {
	if !slices.Contains(c.Encodings, page.Encoding) {
		c.Encodings = append(c.Encodings, page.Encoding)
	}
	// Equal pages come together: the dictionary, those that use it, then the rest.
	if n := len(c.PageCounts); n == 0 || c.PageCounts[n-1].Type != page.Type ||
		c.PageCounts[n-1].Encoding != page.Encoding {
		c.PageCounts = append(c.PageCounts, PageCount{Type: page.Type, Encoding: page.Encoding})
	}
	c.PageCounts[len(c.PageCounts)-1].Count++
}

// Statistics returns, for each column, those of the row groups that have ended.
func (w *Writer) Statistics() []Statistics {
	w.waitFor(w.flushing)
	if w.totals == nil {
		return slices.Repeat([]Statistics{{AllNull: true}}, len(w.columns))
	}
	return slices.Clone(w.totals)
}

// addStatistics merges a row group's statistics into the totals.
func (w *Writer) addStatistics(chunks []chunkRecord) {
	if w.totals == nil {
		w.totals = slices.Repeat([]Statistics{{AllNull: true}}, len(chunks))
	}
	for i, before := range w.totals {
		added := chunks[i].Statistics
		added.AllNull = added.Nulls == chunks[i].Entries
		total := mergeStatistics(chunks[i].Column, []Statistics{before, added})
		total.AllNull = before.AllNull && added.AllNull
		if min(before.NaNs, added.NaNs) < 0 {
			total.NaNs = -1
		}
		w.totals[i] = total
	}
}
