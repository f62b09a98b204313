package sorter

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
)

// A cursor has the blocks of a run that are read but not merged.
type cursor struct {
	*run
	blocks     []arrow.RecordBatch
	lastKey    []byte // of the last row that was read; empty before the first block
	lastWeight int64  // of the last block that was read
	ended      bool
}

// mergeCost returns the memory that merging runs takes for their blocks. A merge holds one block of each, and its last
// key. A round may take all but the last row of every such block, and then makes three more copies of those rows.
func (s *Sorter) mergeCost(runs ...*run) (cost int64) {
	for _, r := range runs {
		cost += r.heaviestBlock + 3*s.blockBytes + s.keyBytes(r)
	}
	return cost
}

// keyBytes allows for the key of a long row, which may be most of it if a key is text.
func (s *Sorter) keyBytes(r *run) int64 {
	if slices.ContainsFunc(s.keys, func(key keyColumn) bool { return key.isText }) {
		return max(r.heaviestBlock-s.blockBytes, 0)
	}
	return 0
}

// reduceRuns merges runs until so few are left that a block of each fits in memory. It merges only neighbours, which
// keeps the sort stable, and no more of them than it must.
func (s *Sorter) reduceRuns() error {
	excess := s.mergeCost(s.runs...) - s.mergeBytes
	for at := 0; excess > 0 && len(s.runs) > 2; at++ {
		if at+1 >= len(s.runs) {
			at = 0
		}
		end := at + s.countToMerge(s.runs[at:], excess)
		merged, err := s.spill(s.stored, func(write func(arrow.RecordBatch) error) error {
			return s.merge(s.runs[at:end], write)
		})
		if err != nil {
			return err
		}
		excess -= s.mergeCost(s.runs[at:end]...) - s.mergeCost(merged)
		s.runs = slices.Replace(s.runs, at, end, merged)
	}
	return nil
}

// countToMerge returns how many of the first runs to merge: at least two, and otherwise as many as fit in memory or as
// save the excess cost.
func (s *Sorter) countToMerge(runs []*run, excess int64) int {
	count := 2
	cost := s.mergeCost(runs[:count]...)
	for count < len(runs) && cost-s.mergeCost(runs[0]) < excess && cost+s.mergeCost(runs[count]) <= s.mergeBytes {
		cost += s.mergeCost(runs[count])
		count++
	}
	return count
}

// merge gives emit the rows of runs in order, and closes them. Of equal rows, those of the earlier run come first.
func (s *Sorter) merge(runs []*run, emit func(arrow.RecordBatch) error) error {
	cursors := make([]cursor, len(runs))
	for i, r := range runs {
		cursors[i].run = r
	}
	rounds := s.newQueue(s.roundsBytes, func(batch arrow.RecordBatch) error {
		defer batch.Release()
		return emit(batch)
	})
	defer func() {
		rounds.discard()
		for _, c := range cursors {
			releaseAll(c.blocks)
		}
		closeAll(runs)
	}()
	for more := true; more; {
		var blocks []arrow.RecordBatch
		var err error
		if blocks, more, err = s.nextRound(cursors); err != nil {
			return err
		}
		if len(blocks) == 0 {
			continue
		}
		var weight int64
		for _, block := range blocks {
			weight += weightOf(block)
		}
		if err := rounds.add(blocks, weight, s.order); err != nil {
			return err
		}
	}
	return rounds.finish()
}

// nextRound reads on in whichever run is furthest behind, until that has passed enough blocks. No row to come can then
// precede the last key of the run that is furthest behind, so it returns all the rows up to that key.
func (s *Sorter) nextRound(cursors []cursor) (blocks []arrow.RecordBatch, more bool, err error) {
	// Each run adds a slice to a round, which should have enough rows to be worth that. Two rounds should fit.
	enough := min(max(cachedBytes, int64(len(cursors))*s.blockBytes/2), s.roundsBytes*3/7)
	behind := furthestBehind(cursors)
	for passed := int64(0); behind >= 0; behind = furthestBehind(cursors) {
		passed += cursors[behind].lastWeight
		if passed > enough {
			break
		}
		if err := s.advance(&cursors[behind]); err != nil {
			return nil, false, err
		}
	}
	for i := range cursors {
		blocks, err = s.take(&cursors[i], blocks, func(key []byte) bool {
			// Among equal keys, those of a later run must wait, since the run that is behind may have more of them.
			return behind >= 0 && cmp.Or(bytes.Compare(key, cursors[behind].lastKey), i-behind) > 0
		})
		if err != nil {
			releaseAll(blocks)
			return nil, false, err
		}
	}
	if behind >= 0 {
		cursors[behind].lastWeight = 0 // This round has that block, so the next may read on.
	}
	return blocks, behind >= 0, nil
}

// furthestBehind returns the run whose last key is the least, or -1 if all the runs have ended.
func furthestBehind(cursors []cursor) int {
	behind := -1
	for i := range cursors {
		if !cursors[i].ended && (behind < 0 || bytes.Compare(cursors[i].lastKey, cursors[behind].lastKey) < 0) {
			behind = i
		}
	}
	return behind
}

// rowKeys returns a function that gives the key of a row of block, which is valid until its next call. The caller must
// call release, even after an error.
func (s *Sorter) rowKeys(block arrow.RecordBatch) (keyOf func(row int) []byte, release func(), err error) {
	keys, release, err := openKeys(s.mem, s.keys, block.Columns())
	encoders := encodersOf(keys)
	return func(row int) []byte {
		s.rowKey = s.rowKey[:0]
		for _, encode := range encoders {
			s.rowKey = encode(s.rowKey, row)
		}
		return s.rowKey
	}, release, err
}

// advance reads a run's next block.
func (s *Sorter) advance(c *cursor) error {
	block, err := c.next()
	c.ended = block == nil
	if c.ended {
		return err
	}
	c.blocks = append(c.blocks, block)
	c.lastWeight = weightOf(block)
	keyOf, release, err := s.rowKeys(block)
	defer release()
	if err != nil {
		return err
	}
	c.lastKey = append(c.lastKey[:0], keyOf(int(block.NumRows())-1)...)
	return nil
}

// take appends to taken, and removes from the cursor, the rows before the first key for which beyond is true.
// Only the last block can have such a key, since a run reads on only while it is furthest behind.
func (s *Sorter) take(c *cursor, taken []arrow.RecordBatch, beyond func([]byte) bool) ([]arrow.RecordBatch, error) {
	if len(c.blocks) == 0 {
		return taken, nil
	}
	if !beyond(c.lastKey) {
		taken = append(taken, c.blocks...)
		c.blocks = nil
		return taken, nil
	}
	last := c.blocks[len(c.blocks)-1]
	keyOf, release, err := s.rowKeys(last)
	defer release()
	if err != nil {
		return taken, err
	}
	rows := int64(sort.Search(int(last.NumRows()), func(row int) bool { return beyond(keyOf(row)) }))
	taken = append(taken, c.blocks[:len(c.blocks)-1]...)
	if rows == 0 {
		c.blocks = []arrow.RecordBatch{last}
		return taken, nil
	}
	defer last.Release()
	c.blocks = []arrow.RecordBatch{last.NewSlice(rows, last.NumRows())}
	return append(taken, last.NewSlice(0, rows)), nil
}
