package pqcore

import (
	"hash/crc32"
	"math"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/pqcore/internal/codec"
	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/encoding"
	"github.com/chevron/chevron/pqcore/internal/thrift"
	"github.com/chevron/chevron/simd"
)

// A pageDraft is an encoded page. Its sizes and bytes are set once it is compressed.
type pageDraft struct {
	Page
	statistics Statistics
	sizes      SizeStatistics
	stored     []byte // the header and the body
}

// encodePage adds one data page to the open chunk, and starts its compression.
func (c *ColumnWriter) encodePage(rows *shreddedRows) {
	p := c.writer.pool
	values := &rows.values
	page := &pageDraft{Page: Page{
		Type:     DataPage,
		Encoding: c.encoding,
		Entries:  rows.entries,
		ordinal:  len(c.chunk.pages),
		rows:     rows.rows,
		nulls:    rows.entries - values.Len(),
	}}
	if c.writer.opts.PageVersion == 2 {
		page.Type = DataPageV2
	}

	raw := p.Get(rows.size() + rows.entries/2 + 4*encoding.Slack)[:0]
	raw = c.appendLevels(raw, rows.rep, rows.entries, c.column.MaxRep)
	repEnd := len(raw)
	raw = c.appendLevels(raw, rows.def, rows.entries, c.column.MaxDef)
	if page.Type == DataPageV2 {
		page.repSize = repEnd
		page.defSize = len(raw) - repEnd
	}
	if c.encoding == RLEDictionary {
		indices := c.intern(values)
		raw = c.appendIndices(raw, indices, c.interner.Len())
		page.statistics = c.statisticsOfIndexed(values, indices)
		pool.Release(p, indices)
		c.fallBackIfFull()
	} else {
		raw = c.appendValues(raw, c.encoding, values)
		page.statistics = statisticsOf(c.column, values)
		c.hash(values)
	}
	page.statistics.Geo = c.geoStatisticsOf(values)
	page.statistics.Nulls = int64(page.nulls)
	page.statistics.AllNull = values.Len() == 0
	page.sizes = sizesOf(c.column, rows)

	c.chunk.pages = append(c.chunk.pages, page)
	c.chunk.rows += int64(rows.rows)
	c.rawTotal += int64(rows.size())
	c.compress(page, raw)
}

// appendLevels appends one kind of level to a page. Nil levels are all at their maximum.
func (c *ColumnWriter) appendLevels(raw []byte, levels []uint16, entries, maxLevel int) []byte {
	if maxLevel == 0 {
		return raw
	}
	p := c.writer.pool
	if levels == nil {
		levels = pool.Make[uint16](p, entries)
		defer pool.Release(p, levels)
		simd.Fill(levels, uint16(maxLevel))
	}
	if c.writer.opts.PageVersion == 2 {
		return encoding.AppendHybrid(p, raw, levels, levelWidth(maxLevel))
	}
	return encoding.AppendPrefixedHybrid(p, raw, levels, levelWidth(maxLevel))
}

// appendIndices appends indices into a dictionary of so many entries.
func (c *ColumnWriter) appendIndices(raw []byte, indices []uint32, entries int) []byte {
	if c.alignIndices {
		entries = 1 << encoding.AlignedWidth(levelWidth(max(entries, 2)-1))
	}
	return encoding.AppendIndices(c.writer.pool, raw, indices, entries)
}

func (c *ColumnWriter) appendValues(raw []byte, e Encoding, values *encoding.Values) []byte {
	encode := encoding.AppendPlain
	switch {
	case e == RLE:
		encode = encoding.AppendRunBools
	case e == DeltaBinaryPacked && c.alignDeltas:
		encode = encoding.AppendAlignedDelta
	case e == DeltaBinaryPacked:
		encode = encoding.AppendDelta
	case e == DeltaLengthByteArray:
		encode = encoding.AppendDeltaLength
	case e == DeltaByteArray:
		encode = encoding.AppendDeltaBytes
	case e == ByteStreamSplit:
		encode = encoding.AppendSplit
	case c.column.Type == Boolean:
		encode = encoding.AppendPlainBools
	}
	return encode(c.writer.pool, raw, values)
}

func (c *ColumnWriter) encodeDictionary() {
	c.chunk.dictionary = &pageDraft{Page: Page{Type: DictionaryPage, Encoding: Plain, Entries: c.interner.Len()}}
	c.compress(c.chunk.dictionary, encoding.AppendPlain(c.writer.pool, nil, &c.interner.Entries))
}

// compress completes page from raw, perhaps in the background, and frees raw.
func (c *ColumnWriter) compress(page *pageDraft, raw []byte) {
	w := c.writer
	// A page with a huge row is compressed at once, so that the writer never holds one for each thread.
	isHuge := len(raw) > 4*max(w.opts.PageSize, defaultPageSize)
	const tinyPage = 4 << 10 // compressed before a goroutine would have started
	if isHuge || len(raw) < tinyPage {
		w.compressing.Do(func() error { return c.store(page, raw) })
		return
	}
	w.compressing.Go(func() error { return c.store(page, raw) })
}

// store is the work of compress.
func (c *ColumnWriter) store(page *pageDraft, raw []byte) error {
	w := c.writer
	id := w.opts.Codec.id()
	levels := page.repSize + page.defSize
	const headerRoom = 64 // which is also room for what goes before a ciphertext
	scratch := w.pool.Get(headerRoom + levels + codec.Bound(id, len(raw)-levels) + crypt.Overhead)
	defer w.pool.Put(scratch)
	defer w.pool.Put(raw)
	body, err := codec.Compress(id, w.opts.Level, append(scratch[headerRoom:headerRoom], raw[:levels]...), raw[levels:])
	if err != nil {
		return c.wrap(err)
	}
	page.Size = len(raw)
	page.uncompressed = id == codec.Uncompressed
	var header []byte
	if w.encryptor.encrypts(c.column.Index) {
		if header, body, err = c.encryptPage(page, scratch[headerRoom-crypt.Lead:][:0], body); err != nil {
			return c.wrap(err)
		}
	} else {
		page.describeBody(body, true)
		header = thrift.Append(scratch[:0:headerRoom], page.encode)
	}
	page.HeaderSize = len(header)
	if max(len(raw), len(header)+len(body), page.Entries) > math.MaxInt32 {
		return c.wrap(fault.Limit("a page cannot hold over 2 GiB"))
	}
	page.stored = append(append(w.pool.Get(len(header) + len(body))[:0], header...), body...)
	return nil
}

// describeBody sets what the header says of the stored body.
func (p *pageDraft) describeBody(body []byte, withCRC bool) {
	p.StoredSize = len(body)
	p.HasCRC = withCRC
	if withCRC {
		p.crc = crc32.ChecksumIEEE(body)
	}
}
