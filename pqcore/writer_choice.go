package pqcore

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/pqcore/internal/encoding"
)

// An encodingChoice is how a ColumnWriter encodes its open chunk.
//
// Filling a dictionary that does not pay is the slowest thing that a writer can do, so a sample decides: how often
// later values repeat the first ones tells how many distinct values there are. A column that looks unique on its first
// page may yet cycle through a few thousand ids. It therefore stays staged until it is longer than any cycle that a
// dictionary could hold, and is judged once more.
type encodingChoice struct {
	chosen      bool
	looksUnique bool // the first page spoke against a dictionary
	seeded      bool // the dictionary may have entries that no row uses
	encoding    Encoding
	fallback    Encoding // once the dictionary is full
	// Whether deltas and indices are packed at widths that suit the codec, in place of the least.
	alignDeltas, alignIndices bool
	interner                  *encoding.Interner
	lastPages                 []uint32 // for each entry, the last page that used it
}

const (
	sampleSize = 1024
	// Of each probeStride later values, probeSize are looked up in the sample.
	probeSize, probeStride = 32, 256
)

// fixedEncoding returns the encoding that the options ask for, or else the one that is tried first.
func (c *ColumnWriter) fixedEncoding() Encoding {
	if e, fixed := c.writer.opts.Encodings[c.column.Index]; fixed {
		return e
	}
	if c.column.Type == Boolean {
		return Plain
	}
	return RLEDictionary
}

// lookAhead returns the size of the values by which a column that looks unique is judged again.
func (c *ColumnWriter) lookAhead() int {
	return c.writer.opts.DictionarySize + c.writer.opts.DictionarySize/4
}

// needsLongerLook reports whether values of the given size are too few for a second judgement that is due.
func (c *ColumnWriter) needsLongerLook(size int) bool {
	return !c.chosen && c.looksUnique && size < c.lookAhead()
}

// chooseEncoding settles the encoding from the staged rows, or returns false if it must see more of them. all says that
// no more will come.
func (c *ColumnWriter) chooseEncoding(staged *shreddedRows, all bool) bool {
	opts := &c.writer.opts
	if e := c.fixedEncoding(); e != RLEDictionary {
		c.chosen = true
		c.encoding = e
		return true
	}
	lookAhead := c.lookAhead()
	// The sample is at least a page of the default size, because a smaller one would tell too little.
	pageRows, pageSize := max(opts.PageRows, defaultPageRows), max(opts.PageSize, defaultPageSize)
	underAPage := staged.rows < pageRows && staged.size() < pageSize
	if !all && (underAPage || c.needsLongerLook(staged.values.PlainSize())) {
		return false
	}

	_, asked := opts.Encodings[c.column.Index]
	if all && !asked && !opts.TryEncodings && c.chooseAtAGlance(&staged.values) {
		return true
	}

	page, _ := staged.cutPage(pageRows, pageSize, c.column.MaxDef)
	seen, count := c.evidence(staged, &page, all, lookAhead)
	interner := encoding.NewInterner(c.writer.pool, seen.Width)
	tooSparseToTell := !all && page.values.Len() < sampleSize && page.size() < pageSize
	if asked || tooSparseToTell {
		c.useDictionary(interner)
		return true
	}

	distinct := count
	// Values that are too long for any dictionary are not sampled, since that would copy them.
	if seen.PlainSize()/max(seen.Len(), 1) <= lookAhead {
		distinct = forecastDistinct(interner, &seen, count)
	}
	pays := dictionaryPays(&seen, distinct, count, opts.DictionarySize)
	if opts.TryEncodings {
		pays = c.tryEncodings(&page.values, distinct, count)
	}
	if pays {
		c.useDictionary(interner)
		return true
	}
	interner.Release()
	if !all && !c.looksUnique {
		c.looksUnique = true
		return c.chooseEncoding(staged, all)
	}
	c.chosen = true
	c.encoding = c.fallback
	return true
}

// chooseAtAGlance settles a short chunk whose first values are all distinct, or mostly repeats. Sampling would be most
// of the work on such a chunk, and a wrong guess costs few bytes.
func (c *ColumnWriter) chooseAtAGlance(values *encoding.Values) (chosen bool) {
	const glance, maxValues, maxSize = 24, 256, 8 << 10
	if values.Len() < glance || values.Len() > maxValues || values.PlainSize() > maxSize {
		return false
	}
	var hashes [glance]uint64
	distinct := hashes[:0]
	for i := range glance {
		if hash := xxhash.Sum64(values.At(i)); !slices.Contains(distinct, hash) {
			distinct = append(distinct, hash)
		}
	}
	switch {
	case len(distinct) == glance:
		c.chosen = true
		c.encoding = c.fallback
	case len(distinct) <= glance/2:
		c.useDictionary(encoding.NewInterner(c.writer.pool, values.Width))
	}
	return c.chosen
}

// evidence returns the values to judge the chunk by, and how many values the whole chunk is expected to have.
// They are the first page, or for a second judgement the first lookAhead bytes, so that the choice does not depend on
// how many rows happen to be staged.
func (c *ColumnWriter) evidence(staged, page *shreddedRows, all bool, lookAhead int) (encoding.Values, float64) {
	if all {
		return staged.values, float64(staged.values.Len())
	}
	count := float64(page.values.Len()) * max(float64(c.writer.opts.RowGroupRows)/float64(page.rows), 1)
	if !c.looksUnique {
		return page.values, count
	}
	end := sort.Search(staged.values.Len(), func(n int) bool {
		first := staged.values.Slice(0, n)
		return first.PlainSize() >= lookAhead
	})
	return staged.values.Slice(0, end), count
}

func (c *ColumnWriter) useDictionary(interner *encoding.Interner) {
	c.chosen = true
	c.encoding = RLEDictionary
	c.interner = interner
}

// forecastDistinct estimates how many of count values are distinct, given the first of them.
func forecastDistinct(interner *encoding.Interner, seen *encoding.Values, count float64) float64 {
	var indices [sampleSize]uint32
	// A short chunk needs a short sample, since a dictionary pays only if values come back within it.
	sample := seen.Slice(0, min(seen.Len(), sampleSize, max(int(count)/16, sampleSize/2)))
	interner.Intern(indices[:], &sample)
	found := float64(interner.Len())
	// Sorted values never come back, but go on appearing at the sample's rate.
	distinct := count * found / float64(max(sample.Len(), 1))

	interner.Frozen = true
	var probes, hits int
	// Only the later half is probed: values that drift, as times do, repeat the sample for a while and then never.
	for at := max(sample.Len(), seen.Len()/2) + probeStride - probeSize; at+probeSize <= seen.Len(); at += probeStride {
		probe := seen.Slice(at, at+probeSize)
		interner.Intern(indices[:], &probe)
		probes += probeSize
		for _, index := range indices[:probeSize] {
			if int(index) < interner.Len() {
				hits++
			}
		}
	}
	interner.Frozen = false
	if hits > 0 {
		// The sample covers that share of the population, from which count draws take this many.
		population := found * float64(probes) / float64(hits)
		distinct = min(distinct, -population*math.Expm1(-count/population))
	}
	return distinct
}

// dictionaryPays compares sizes before compression. Indices weigh more, because they hardly compress.
func dictionaryPays(seen *encoding.Values, distinct, count float64, limit int) bool {
	const indexWeight = 1.5
	const tolerance = 1.25 // of the limit, since distinct is only an estimate
	valueSize := float64(seen.PlainSize()) / float64(max(seen.Len(), 1))
	indices := count * float64(bits.Len(uint(distinct))) / 8
	return distinct*valueSize <= tolerance*float64(limit) && distinct*valueSize+indexWeight*indices < count*valueSize
}

// intern returns the indices of values, from the pool.
func (c *ColumnWriter) intern(values *encoding.Values) []uint32 {
	indices := pool.Make[uint32](c.writer.pool, values.Len())
	c.interner.Intern(indices, values)
	return indices
}

// fallBackIfFull leaves the dictionary once it has reached its size.
func (c *ColumnWriter) fallBackIfFull() {
	if c.interner.Entries.PlainSize() >= c.writer.opts.DictionarySize {
		c.encoding = c.fallback
		c.interner.Seal()
	}
}
