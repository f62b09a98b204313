package text

import (
	"math"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/resources"
)

const (
	usualBlock, leastBlock, mostBlock = 1 << 20, 16 << 10, 4 << 20
	usualWindow, mostWindow           = 128 << 10, 2 << 20

	// Each column costs something for each window and each batch, which these many rows make up for.
	windowRows, blockRows = 96, 512
)

// sizes shape a run. Those that decide where batches end do not depend on the number of threads.
type sizes struct {
	block    int   // bytes in a block
	window   int   // bytes that are parsed at a time
	maxCells int   // in a batch
	rowBytes int64 // on average
	workers  int   // none leaves all parsing to the caller
	ahead    int   // blocks that are cut before the caller asks for them
}

// sizesFor suits the sizes to the rows so far and to the memory. A block has at most the given size.
func (t *Table) sizesFor(most int) sizes {
	memory := t.env.Resources.Memory
	rowBytes := int(min(t.bytes/max(t.rows, 1), mostBlock)) + 1
	width := t.plan.Width()

	// Most of what a sparse table takes is its nulls.
	rowCost := max(rowBytes, width*block.CellSize/2)
	cost := min(max(usualBlock, blockRows*rowCost), mostBlock, int(min(resources.TextBlock(memory), math.MaxInt32)))
	s := sizes{
		block:    min(max(int(int64(cost)*int64(rowBytes)/int64(rowCost)), leastBlock), most),
		maxCells: max(cost/2, leastBlock),
		rowBytes: t.bytes / max(t.rows, 1),
	}
	if item := t.plan.WidestItem(); item > 0 && !t.planner.JSON {
		// CSV batches are counted in rows, so the block must bound the items, which may be as short as "{},".
		const leastItem, leastText = 3, 1 << 10
		s.block = min(s.block, max(s.maxCells*block.CellSize/item*leastItem, leastText))
	}
	s.window = min(max(usualWindow, windowRows*rowBytes), mostWindow, s.block)
	if s.window > usualWindow {
		// A block has only a few such windows, so a short last one would be much of the cost.
		const leftRows = 8 // that a window may leave to the next
		s.window = min(s.block/(s.block/s.window)+leftRows*rowBytes, mostWindow, s.block+leftRows*rowBytes)
	}

	// A block may hold its text and two batches, and its worker a window with the positions of the cells.
	const perColumn = 2 << 10
	blockMemory := int64(8*cost + 8*s.window + width*perColumn)
	blocks := int(min(memory/blockMemory, math.MaxInt32))
	s.workers = max(1, min(t.env.Resources.Threads, blocks-1))
	spare := max(2*usualBlock/max(cost, usualBlock), (s.workers-1)/2) // so that no worker waits for the caller
	s.ahead = max(1, min(s.workers+spare, blocks-1))
	if t.env.fixed != nil {
		s.block = t.env.fixed.block
		s.window = t.env.fixed.window
		s.maxCells = t.env.fixed.maxCells
	}
	return s
}

// sizesForSample are for a scan of so many bytes. Short blocks share it among the workers, unless there are so many
// columns that making parsers and merging what they find would be most of the work.
func (t *Table) sizesForSample(bytes int) sizes {
	const manyColumns = 512
	if t.plan.Width() < manyColumns {
		return t.sizesFor(sampleBlock)
	}
	s := t.sizesFor(bytes)
	if s.block == bytes {
		s.workers = 0
		s.ahead = 0
	}
	return s
}

// sizesForFirstRows are for a run that is stopped after a block or so. It has no workers, and reads nothing ahead.
func (t *Table) sizesForFirstRows() sizes {
	s := t.sizesFor(describedBytes)
	s.workers = 0
	s.ahead = 0
	return s
}
