package pqcore

import (
	"sort"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// pageCursor is a ColumnReader's place among the pages.
type pageCursor struct {
	pages        pageReader
	page         Page  // the last header that was read
	left         int   // its entries that are not read yet
	parked       bool  // its body is not in memory, and resume must load it
	nextPage     int64 // the offset after it
	laterEntries int64 // entries after it; after a jump by the offset index, only a bound

	locations []PageLocation // if the offset index is in use
	nextIndex int            // of the next page in locations
}

// atEnd reports whether no data page follows the current one.
func (r *ColumnReader) atEnd() bool {
	if r.locations != nil {
		return r.nextIndex == len(r.locations)
	}
	return r.laterEntries == 0
}

// rowsSpanPages reports whether a row can go on in the next page. The format forbids that in v2 pages too, but
// Arrow C++ did it for years.
func (r *ColumnReader) rowsSpanPages() bool { return r.column.MaxRep > 0 && r.locations == nil }

func (r *ColumnReader) loadNextPage() error {
	if err := r.nextDataPage(); err != nil {
		return err
	}
	if err := r.loadPage(); err != nil {
		return err
	}
	return r.checkLocatedRows()
}

// nextDataPage reads headers up to the next data page's.
func (r *ColumnReader) nextDataPage() error {
	r.releasePage()
	if err := r.loadLocations(); err != nil {
		return err
	}
	if r.locations != nil {
		return r.nextLocatedPage()
	}
	for {
		if err := r.pages.nextHeader(&r.page, r.nextPage, r.laterEntries); err != nil {
			return err
		}
		r.nextPage = r.page.end()
		switch {
		case r.page.Type.holdsData():
			return r.countEntries()
		case r.page.Type != DictionaryPage: // pass over index pages and unknown types
		case r.page.Offset != r.chunk.Offset:
			return fault.Corrupt("a dictionary page is not the first in its chunk")
		case !r.opts.UseOffsetIndex: // a reader that skips may never need it
			if err := r.decodeDictionary(&r.pages, &r.page); err != nil {
				return err
			}
		}
	}
}

// countEntries takes the new page's entries from those that the chunk claims.
func (r *ColumnReader) countEntries() error {
	r.laterEntries -= int64(r.page.Entries)
	if r.laterEntries < 0 {
		return fault.Corrupt("the pages hold more than the %d values that the chunk claims", r.chunk.Entries)
	}
	r.left = r.page.Entries
	return nil
}

// nextLocatedPage is nextDataPage by the offset index, which lets it fetch header and body in one read.
func (r *ColumnReader) nextLocatedPage() error {
	location := r.locations[r.nextIndex]
	r.pages.ordinal = r.nextIndex
	r.nextIndex++
	r.page.Offset = location.Offset
	r.nextPage = location.Offset + int64(location.Size)
	r.pages.readAheadEnd = r.nextPage
	if _, err := r.pages.fetch(location.Offset, location.Size, 0); err != nil {
		return err
	}
	if err := r.pages.header(&r.page, location.Offset); err != nil {
		return err
	}
	if !r.page.Type.holdsData() || r.column.MaxRep == 0 && int64(r.page.Entries) != r.locatedRows() {
		return errMislocated
	}
	return r.countEntries()
}

var errMislocated = fault.Corrupt("the page is not what the offset index says; "+
	"a read of every row with %w ignores the index", setting.Threads.To(1))

// locatedRows returns how many rows the offset index gives the current page.
func (r *ColumnReader) locatedRows() int64 {
	end := r.chunk.Rows
	if r.nextIndex < len(r.locations) {
		end = r.locations[r.nextIndex].FirstRow
	}
	return end - r.locations[r.nextIndex-1].FirstRow
}

// checkLocatedRows counts a repeated column's rows in the loaded page before any is read. The offset index has no
// checksum, and a jump by a wrong one would set the column's values beside those of other rows.
func (r *ColumnReader) checkLocatedRows() error {
	if r.locations == nil || r.column.MaxRep == 0 {
		return nil
	}
	var block [levelBlock]uint16
	runs := r.rep // a copy, so that the real decoder stays at the start
	rows := int64(r.page.Entries)
	for left := r.page.Entries; left > 0; left -= levelBlock {
		levels := block[:min(left, levelBlock)]
		if err := runs.ReadLevels(levels); err != nil {
			return err
		}
		rows -= int64(countLevels(levels, 1))
	}
	if rows != r.locatedRows() {
		return errMislocated
	}
	return nil
}

// loadLocations reads the offset index before the first page, if it is to be used.
func (r *ColumnReader) loadLocations() (err error) {
	if r.opts.UseOffsetIndex && r.nextPage == r.chunk.Offset && r.locations == nil && !r.chunk.chainsPages() {
		r.locations, err = r.chunk.PageLocations()
	}
	return err
}

// jump passes over whole pages before target, as far as that can be done without decoding them.
func (r *ColumnReader) jump(target int64) error {
	if err := r.loadLocations(); err != nil {
		return err
	}
	if r.locations != nil {
		r.jumpByIndex(target)
		return nil
	}
	// A header gives the number of entries, which is the number of rows only if the column does not repeat.
	for r.column.MaxRep == 0 && !r.chunk.chainsPages() && r.row+int64(r.left) <= target {
		r.leavePage(r.row + int64(r.left))
		if r.row == target {
			break
		}
		if err := r.nextDataPage(); err != nil {
			return err
		}
		r.parked = true
	}
	return nil
}

// jumpByIndex moves to the start of the page that holds target, unless that is the current one.
func (r *ColumnReader) jumpByIndex(target int64) {
	if target == r.chunk.Rows {
		r.leavePage(target)
		r.nextIndex = len(r.locations)
		return
	}
	index := sort.Search(len(r.locations), func(i int) bool { return r.locations[i].FirstRow > target }) - 1
	if index >= r.nextIndex {
		r.leavePage(r.locations[index].FirstRow)
		r.nextIndex = index
	}
}

// leavePage drops the rest of the current page. The next page starts at row.
func (r *ColumnReader) leavePage(row int64) {
	r.releasePage()
	r.row = row
	r.left = 0
	r.parked = false
}

// resume loads a parked page and passes over the entries that were read from it.
func (r *ColumnReader) resume() error {
	if !r.parked {
		return nil
	}
	left := r.left
	r.parked = false
	r.left = r.page.Entries
	if err := r.loadPage(); err != nil {
		return err
	}
	if r.column.MaxRep > 0 {
		if err := r.rep.Skip(r.left - left); err != nil {
			return err
		}
	}
	return r.takeEntries(nil, r.left-left)
}
