package pqcore

import (
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/pqcore/internal/encoding"
)

// A ColumnWriter encodes one column of a Writer.
type ColumnWriter struct {
	writer     *Writer
	column     *Column
	wantsBloom bool

	staged staging
	chunk  *chunkDraft
	encodingChoice
	hashes []uint64 // for the Bloom filter

	// The column's bytes so far, before encoding and after compression. Their ratio predicts the size of staged rows.
	rawTotal, storedTotal int64
}

// A chunkDraft is a chunk that waits, compressed, for its row group to end.
type chunkDraft struct {
	rows       int64
	pages      []*pageDraft
	measured   int   // how many of them are counted in stored
	stored     int64 // bytes
	dictionary *pageDraft
	distinct   int64 // values, or -1 if unknown
	bloom      []byte
}

func newColumnWriter(w *Writer, column *Column) *ColumnWriter {
	values := encoding.Values{Width: column.Width(), Allocator: w.pool}
	c := &ColumnWriter{
		writer: w,
		column: column,
		staged: staging{shreddedRows: shreddedRows{values: values}, column: column, pool: w.pool},
		chunk:  new(chunkDraft),
	}
	// The open pages of so many columns are far larger than any cache.
	const manyColumns = 256
	if len(w.schema.Columns) >= manyColumns && column.Width() == 8 {
		c.staged.stash = &encoding.Stash{Pool: w.pool, Doubles: column.Type == Double}
	}
	return c
}

// Write adds rows to the open row group. It keeps no reference to v.
func (c *ColumnWriter) Write(v *Vector) error {
	if c.writer.err != nil {
		return c.writer.err
	}
	values, err := v.check(c.column)
	if err != nil {
		return c.wrap(err)
	}
	size := v.Len * c.column.Width()
	if size == 0 && v.Len > 0 {
		size = int(v.Offsets[v.Len]-v.Offsets[0]) + 4*v.Len
	}
	if size > encoding.MaxBytes {
		return c.wrap(fault.Limit("a page cannot hold over 2 GiB"))
	}
	if size > encoding.MaxBytes-c.staged.size() {
		c.cutPages(true)
	}
	if c.mayCut(v.Rows, size) {
		c.staged.add(v, values)
	} else {
		c.staged.addWaiting(v, values, size)
	}
	if c.mayCut(0, 0) {
		c.cutPages(false)
	}
	return nil
}

// WriteNulls adds rows that have no value, in a time that does not depend on their number until they fill a page. All
// have one definition level, which is 0 where the top-level column itself is null.
func (c *ColumnWriter) WriteNulls(rows, level int) error {
	switch {
	case c.writer.err != nil:
		return c.writer.err
	case rows < 0 || rows > math.MaxInt32 || level < 0 || level >= c.column.MaxDef:
		return c.wrap(fmt.Errorf("%d nulls at definition level %d do not suit the column", rows, level))
	case rows == 0:
		return nil
	}
	c.staged.addNulls(rows, uint16(level))
	if c.mayCut(0, 0) {
		c.cutPages(false)
	}
	return nil
}

// Seed makes the open chunk use a dictionary, and adds values to it in order, whether or not rows will have them.
// That keeps the order of an Arrow dictionary. It does nothing where WriteOptions or DictionarySize rule it out.
func (c *ColumnWriter) Seed(v *Vector) error {
	if c.writer.err != nil {
		return c.writer.err
	}
	flat := Column{Node: c.column.Node, MaxDef: 1}
	n, err := v.check(&flat)
	if err != nil {
		return c.wrap(err)
	}
	if c.fixedEncoding() != RLEDictionary || c.chosen && c.encoding != RLEDictionary {
		return nil
	}
	values := encoding.Values{Width: c.column.Width(), Allocator: c.writer.pool}
	defer values.Release()
	appendValues(&values, v, n)
	if !c.chosen {
		c.useDictionary(encoding.NewInterner(c.writer.pool, values.Width))
	}
	pool.Release(c.writer.pool, c.intern(&values))
	c.seeded = true
	return nil
}

func (c *ColumnWriter) wrap(err error) error {
	return fmt.Errorf("cannot write column %s: %w", c.column.name(), err)
}

func (c *ColumnWriter) fillsPage(rows, size int) bool {
	return rows >= c.writer.opts.PageRows || size >= c.writer.opts.PageSize
}

// mayCut reports whether there may be a page to cut once so many more rows are staged, with values of the given size.
func (c *ColumnWriter) mayCut(rows, size int) bool {
	return c.fillsPage(c.staged.rows+rows, c.staged.size()+size) && !c.needsLongerLook(c.staged.valueSize()+size)
}

// cutPages encodes each full page that is staged, or all that is staged.
func (c *ColumnWriter) cutPages(all bool) {
	wasPacked := c.staged.packed > 0
	c.staged.unpack()
	c.staged.joinBuffers()
	opts := &c.writer.opts
	rest := c.staged.shreddedRows
	for rest.rows > 0 && (all || c.fillsPage(rest.rows, rest.size())) {
		if !c.chosen && !c.chooseEncoding(&rest, all) {
			break
		}
		var page shreddedRows
		page, rest = rest.cutPage(opts.PageRows, opts.PageSize, c.column.MaxDef)
		c.encodePage(&page)
	}
	if all {
		c.staged.release()
		return
	}
	hasCut := rest.rows < c.staged.rows
	c.staged.keep(rest)
	if wasPacked && hasCut {
		c.staged.pack()
	}
}

// finish completes the chunk, apart from compression.
func (c *ColumnWriter) finish() {
	c.cutPages(true)
	c.chunk.distinct = -1
	if c.interner != nil {
		// Zeros of either sign, and NaNs, are entries of their own but not distinct values.
		if c.encoding == RLEDictionary && !c.seeded && c.column.order() != floatOrder {
			c.chunk.distinct = int64(c.interner.Len())
		}
		c.hash(&c.interner.Entries)
		c.encodeDictionary()
	}
	if c.wantsBloom {
		c.chunk.bloom = encodeBloomFilter(c.hashes)
	}
	c.releaseChoice()
}

// hash notes values for the Bloom filter, which is sized and built when the chunk ends.
func (c *ColumnWriter) hash(values *encoding.Values) {
	if !c.wantsBloom {
		return
	}
	c.hashes = pool.Reserve(c.writer.pool, c.hashes, values.Len())
	for i := range values.Len() {
		c.hashes = append(c.hashes, xxhash.Sum64(values.At(i)))
	}
}

// size is Writer.Size for one column.
func (c *ColumnWriter) size() (stored, held int64) {
	c.measure()
	stored = c.chunk.stored
	held = c.chunk.stored + int64(c.staged.held()+8*len(c.hashes))
	if c.interner != nil {
		entries := int64(c.interner.Entries.PlainSize())
		stored += entries
		held += entries + int64(c.interner.TableSize())
	}
	ratio := float64(c.storedTotal+1) / float64(c.rawTotal+1)
	return stored + int64(min(ratio, 1)*float64(c.staged.size())), held
}

// measure counts the pages that were compressed since it last ran.
func (c *ColumnWriter) measure() {
	for _, page := range c.chunk.pages[c.chunk.measured:] {
		c.chunk.stored += int64(len(page.stored))
		c.storedTotal += int64(len(page.stored))
	}
	c.chunk.measured = len(c.chunk.pages)
}

// takeChunk hands over the open chunk, whose pages must be compressed by now, and starts an empty one.
func (c *ColumnWriter) takeChunk() *chunkDraft {
	c.measure()
	chunk := c.chunk
	c.chunk = new(chunkDraft)
	return chunk
}

func (c *ColumnWriter) releaseChoice() {
	if c.interner != nil {
		c.interner.Release()
	}
	pool.Release(c.writer.pool, c.hashes)
	c.encodingChoice = encodingChoice{}
	c.hashes = nil
}

func (c *ColumnWriter) release() {
	c.staged.release()
	c.releaseChoice()
	if c.chunk.pages == nil && c.chunk.dictionary == nil { // as after every Close
		return
	}
	for _, page := range c.takeChunk().allPages() {
		c.writer.pool.Put(page.stored)
	}
}

// allPages returns the pages in the order of the file.
func (d *chunkDraft) allPages() []*pageDraft {
	if d.dictionary == nil {
		return d.pages
	}
	return append([]*pageDraft{d.dictionary}, d.pages...)
}
