package arrowbridge

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrays"
	"github.com/chevron/chevron/pqcore"
)

const defaultMemory = 1 << 30

// A budget divides a scan's memory. Nothing that decides where batches end depends on the number of threads.
type budget struct {
	memory    int64
	threads   int
	batchRows int
}

// batchBytes is what a batch aims for when its rows are wide.
func (b budget) batchBytes() int64 { return min(32<<20, b.memory/16) }

// A groupBudget is how one row group is read.
type groupBudget struct {
	stepRows  int
	laneRows  int64 // after which other strands take over, so that they can run beside these
	window    int64 // the decoded bytes that may wait for the consumer
	retain    int64 // the bytes of pages and dictionaries that readers may keep between steps
	overflows bool  // whether they would need more
}

// divide sets the size of a row group's steps, and each strand's share of them.
func (b budget) divide(strands []*strand) groupBudget {
	var rowBytes float64
	var retention int64
	unbounded := 0
	for _, s := range strands {
		s.rowBytes = expectedRowBytes(s.leaf, s.chunk)
		rowBytes += s.rowBytes
		retention += int64(heldBytes(s.chunk))
		if s.leaf.column.Width() == 0 || s.leaf.column.MaxRep > 0 {
			unbounded++
		}
	}
	g, target := groupBudget{retain: b.memory / 4}, b.batchBytes()
	// With thousands of columns, pages and dictionaries outweigh a batch. Those that are not kept are decoded again
	// at each step, so steps must be few.
	if retention > g.retain/2 {
		target = b.memory / 9
	}
	if g.overflows = retention > 2*g.retain; g.overflows {
		g.retain = 0
	}
	g.stepRows = int(max(min(float64(target)/max(rowBytes, 1), float64(b.batchRows)), 1))
	if len(strands) == 0 { // only rows are counted
		g.stepRows = math.MaxInt
	}
	b.spread(&g, strands, rowBytes)
	for _, s := range strands {
		// Metadata does not tell how long dictionary values are. A piece that passes this cuts its batch short.
		s.opts.MaxBytes = int(min(max(2*s.rowBytes*float64(g.stepRows), float64(2*target)/float64(max(unbounded, 1))), 1<<30))
	}
	return g
}

// spread finds work for every thread. A strand is serial, so a row group keeps only as many busy as its heaviest
// column allows. The others need later rows: further row groups, or lanes of this one where it is cheap to start in
// the middle.
func (b budget) spread(g *groupBudget, strands []*strand, rowBytes float64) {
	const workPerStart = 8
	var heaviest, start, rows float64
	for _, s := range strands {
		heaviest, start, rows = max(heaviest, s.rowBytes), start+startCost(s.chunk), float64(s.chunk.Rows)
	}
	threads, stepRows := float64(b.threads), min(float64(g.stepRows), rows)
	window := max(2*min(rowBytes*stepRows, float64(b.batchBytes())), threads*(2<<20))
	g.laneRows = math.MaxInt64
	if lanes := math.Ceil(threads * heaviest / max(rowBytes, 1)); lanes > 1 {
		laneRows, most := min(max(workPerStart*start/rowBytes, stepRows), rows), threads*threads*(4<<20)
		if laneRows < rows/2 && laneRows*rowBytes < most {
			g.laneRows = int64(laneRows)
		}
		window = max(window, min(lanes*(laneRows+stepRows)*rowBytes, most))
	}
	g.window = int64(max(min(window, float64(b.memory/4)), 1))
}

func countDataPages(chunk *pqcore.Chunk) (pages float64) {
	for _, count := range chunk.PageCounts {
		if count.Type != pqcore.DictionaryPage {
			pages += float64(max(count.Count, 0))
		}
	}
	return pages
}

// heldBytes estimates a chunk's dictionary and one of its pages, decompressed.
func heldBytes(chunk *pqcore.Chunk) float64 {
	size, pages := float64(chunk.Size), countDataPages(chunk)
	if pages == 0 {
		return min(size, 2<<20)
	}
	dictionary := min(2*float64(chunk.DictionarySize), size)
	return dictionary + (size-dictionary)/pages
}

// startCost estimates the work of starting in the middle of a chunk, in bytes that could be decoded instead.
func startCost(chunk *pqcore.Chunk) float64 {
	const perIndexEntry, perHeader = 100, 2000
	pages := countDataPages(chunk)
	switch indexed, _ := chunk.HasPageIndex(); {
	case pages == 0, !indexed && chunk.Column.MaxRep > 0: // only the levels tell where rows are
		return float64(chunk.Size)
	case indexed:
		return heldBytes(chunk) + pages*perIndexEntry
	}
	return heldBytes(chunk) + pages*perHeader
}

func expectedRowBytes(leaf *shape, chunk *pqcore.Chunk) float64 {
	const offsetBytes, shortString, levelBytes = 4, 12, 4
	rows := float64(max(chunk.Rows, 1))
	each := float64(leaf.column.Width())
	if t, ok := arrays.Storage(leaf.field.Type).(arrow.FixedWidthDataType); ok {
		each = max(each, float64(arrays.Width(t)))
	}
	if leaf.column.Width() == 0 {
		each = max(each, offsetBytes+max(float64(chunk.Size)/float64(max(chunk.Entries, 1)), shortString))
	}
	if leaf.column.MaxDef > 1 || leaf.column.MaxRep > 0 {
		each += levelBytes
	}
	return (each + 1.0/8) * max(float64(chunk.Entries)/rows, leaf.fixedSlots)
}
