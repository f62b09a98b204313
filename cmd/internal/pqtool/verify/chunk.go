package verify

import (
	"context"
	"fmt"
	"strconv"

	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore"
)

// A Read stops at whichever of these comes first, so that its values are still in the cache when they are checked.
const (
	readRows = 8192
	readSize = 1 << 20
)

// A checker checks one chunk. It reports only the first problem of each check.
type checker struct {
	file   *pqcore.File
	chunk  *pqcore.Chunk
	result *Result // of this chunk alone
	flags  setting.Flags

	bloom      *pqcore.BloomFilter
	distinct   *distinctCounter
	order      *orderChecker
	geometries *geoChecker

	sizesRefuted bool
}

func (c *checker) finding(check, format string, args ...any) Finding {
	return newFinding(check, c.chunk.Wrap(fmt.Errorf(format, args...)), c.flags)
}

func (c *checker) problem(check, format string, args ...any) {
	if !c.result.has(check) {
		c.result.Problems = append(c.result.Problems, c.finding(check, format, args...))
	}
}

func (c *checker) warn(check, format string, args ...any) {
	c.result.Warnings = append(c.result.Warnings, c.finding(check, format, args...))
}

// run returns the error that keeps it from decoding the chunk, such as a wrong CRC.
func (c *checker) run(ctx context.Context) error {
	if c.chunk.Entries == 0 {
		return nil
	}
	pages, err := c.checkHeaders()
	if err != nil {
		return err
	}
	locations, claims, err := c.readPageIndex(pages)
	if err != nil {
		return err
	}
	if err := c.loadBloomFilter(); err != nil {
		return err
	}
	c.distinct = newDistinctCounter(c.chunk)
	c.geometries = newGeoChecker(c.file, c.chunk)
	c.order = newOrderChecker(c.file, c.chunk)
	return c.checkValues(ctx, pages, locations, claims)
}

// checkValues decodes the chunk, page by page if it has an offset index. claims are those of the column index, or nil.
func (c *checker) checkValues(
	ctx context.Context, pages []pqcore.Page, locations []pqcore.PageLocation, claims []pqcore.Statistics,
) error {
	wholeSizeClaim, sizeClaims, err := c.chunk.SizeStatistics(locations)
	if err != nil {
		return err
	}
	wholeSizes := newSizes(c.chunk.Column)
	r := c.chunk.NewReader(pqcore.ColumnOptions{MaxBytes: readSize})
	defer r.Close()
	whole := summary{column: c.chunk.Column}
	for i := range max(len(locations), 1) { // without an offset index, rows may span pages
		end := c.chunk.Rows
		if i+1 < len(locations) {
			end = locations[i+1].FirstRow
		}
		pageSizes := newSizes(c.chunk.Column)
		page, err := c.readUntil(ctx, r, end, pageSizes)
		if err != nil {
			return err
		}
		whole.merge(page)
		wholeSizes.merge(pageSizes)
		if locations != nil && page.entries != int64(pages[i].Entries) {
			c.problem(checkOffsetIndex, "the offset index gives page %d rows with %d values, but it holds %d",
				i, page.entries, pages[i].Entries)
			claims = nil // they cannot be matched with pages any more
			sizeClaims = nil
		}
		if sizeClaims != nil {
			c.checkSizes(pageSizes, sizeClaims[i], "page "+strconv.Itoa(i))
		}
		if claims == nil {
			continue
		}
		if wrong := page.refute(claims[i]); wrong != "" {
			c.problem(checkColumnIndex, "for page %d, the column index claims %s", i, wrong)
		}
	}
	c.checkStatistics(whole)
	c.checkGeometries()
	c.checkSizes(wholeSizes, wholeSizeClaim, "the chunk")
	return nil
}

// readUntil checks the rows before end against the claims that single values can refute, and sums them up.
func (c *checker) readUntil(ctx context.Context, r *pqcore.ColumnReader, end int64, measured *sizes) (summary, error) {
	s := summary{column: c.chunk.Column}
	var v pqcore.Vector
	defer c.file.Release(&v)
	for r.Row() < end {
		if err := context.Cause(ctx); err != nil {
			return s, err
		}
		first := r.Row()
		c.file.Release(&v)
		if _, err := r.Read(&v, int(min(end-first, readRows))); err != nil {
			return s, err
		}
		s.merge(summarize(c.chunk.Column, &v))
		measured.add(&v)
		c.distinct.add(&v)
		c.geometries.add(c.chunk.Column, &v)
		if slot := c.order.firstOutOfPlace(&v); slot >= 0 {
			c.problem(checkSorting, "the row group claims to be sorted by this column, but row %d is out of order",
				first+int64(slot))
		}
		if err := c.probeBloomFilter(&v); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (c *checker) checkStatistics(whole summary) {
	claim := c.chunk.Statistics
	claimsCount := claim.Nulls >= 0 || claim.NaNs >= 0 || claim.Distinct >= 0
	if claim.Min != nil || claim.Geo != nil || claim.Contradictory || claimsCount {
		c.result.Checked.Statistics++
	}
	if wrong := whole.refute(claim); wrong != "" {
		c.problem(checkStatistics, "the statistics claim %s", wrong)
	}
	if wrong := c.distinct.refute(); wrong != "" {
		c.warn(checkStatistics, "the statistics claim %s", wrong)
	}
}

func (c *checker) loadBloomFilter() (err error) {
	if !c.chunk.HasBloomFilter() {
		return nil
	}
	if c.bloom, err = c.chunk.BloomFilter(); err != nil {
		return err
	}
	if c.bloom == nil {
		c.problem(checkBloomFilter, "the Bloom filter's header is damaged, or of an unknown kind")
		return nil
	}
	c.result.Checked.BloomFilters++
	return c.bloom.Load()
}

// probeBloomFilter looks up each value, until one is missing.
func (c *checker) probeBloomFilter(v *pqcore.Vector) error {
	if c.bloom == nil || c.chunk.Column.Type == pqcore.Boolean { // writers do not agree on a boolean's hash
		return nil
	}
	for value := range valuesOf(c.chunk.Column, v) {
		held, err := c.bloom.MayContain(value)
		if err != nil {
			return err
		}
		if !held {
			c.problem(checkBloomFilter, "the Bloom filter lacks the value %s", spell(c.chunk.Column, value))
			c.bloom = nil
			break
		}
	}
	return nil
}
