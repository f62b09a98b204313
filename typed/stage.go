package typed

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
)

// A batch ends at about this many bytes or rows, so that it is still in the cache when it is encoded. It may grow to
// maxBatchBytes within a chunk of long rows, and only a single row passes that.
const (
	batchBytes    = 1 << 20
	batchRows     = 16 << 10
	maxBatchBytes = 8 * batchBytes
)

var (
	errTooLong = fault.Limit("its values in one row take more than 2 GiB")
	errNilRow  = errors.New("the row is nil")
)

// A stage is what the builders of one batch share.
type stage struct {
	mem         memory.Allocator
	scratch     scratch
	bytes       int64 // that the builders hold
	limit       int64 // of bytes, for the rows that are being added
	repairsText bool  // whether text that is not UTF-8 is left for the writer to repair
}

// A batcher makes record batches of rows.
type batcher[T any] struct {
	stage
	plan  *plan
	root  *columnBuilder
	chunk chunk[T]
	given int64 // the rows so far, in all batches or skipped, by which errors number them

	hasBuffers bool // as it may without any rows, after one was refused
}

func newBatcher[T any](p *plan, mem memory.Allocator, repairsText bool) *batcher[T] {
	b := &batcher[T]{plan: p}
	b.mem = mem
	b.repairsText = repairsText
	b.root = newColumnBuilder(&b.stage, p.root)
	return b
}

// add takes rows until the batch is full or one is refused, and returns how many it took.
func (b *batcher[T]) add(rows []T) (int, error) {
	taken := 0
	size := b.plan.chunkRows
	for taken < len(rows) && !b.isFull() {
		some := rows[taken:min(taken+size, len(rows))]
		err := b.addChunk(some)
		switch {
		case err == nil:
			taken += len(some)
		case len(some) > 1:
			size = 1
		case errors.Is(err, fault.ErrInternal):
			return taken, fmt.Errorf("row %d: %w", b.given+1, err)
		default:
			return taken, fault.Input("row %d: %w", b.given+1, err)
		}
	}
	return taken, nil
}

// skip passes over the row that add has refused.
func (b *batcher[T]) skip() { b.given++ }

// addChunk takes all the rows or none. It works on a copy, which lets the caller's slice stay on its stack.
func (b *batcher[T]) addChunk(rows []T) error {
	p := b.chunk.resize(len(rows))
	copy(b.chunk.rows, rows)
	b.limit = maxBatchBytes
	if len(rows) == 1 {
		b.limit = math.MaxInt64
	}
	length := b.root.length
	bytes := b.bytes
	b.hasBuffers = true
	if err := b.appendRows(p); err != nil {
		b.root.truncate(length)
		b.bytes = bytes
		return err
	}
	b.given += int64(len(rows))
	return nil
}

// appendRows turns a panic, as of a value's own MarshalText, into an error, so that the columns are cut back to one
// length.
func (b *batcher[T]) appendRows(p places) (err error) {
	defer fault.Recover(&err)
	defer b.scratch.giveBack(b.scratch.lent)
	from := b.root.length
	if err := b.root.append(p); err != nil {
		return err
	}
	if b.root.isNullable() && slices.Contains(b.root.valid[from:], 0) {
		return errNilRow
	}
	return nil
}

func (b *batcher[T]) isEmpty() bool { return b.root.length == 0 }

func (b *batcher[T]) isFull() bool { return b.bytes >= batchBytes || b.root.length >= batchRows }

// finish returns the batch, which the caller releases, and starts another.
func (b *batcher[T]) finish() arrow.RecordBatch {
	data := b.root.finish()
	defer data.Release()
	b.bytes = 0
	b.hasBuffers = false
	columns := make([]arrow.Array, len(data.Children()))
	for i, child := range data.Children() {
		columns[i] = array.MakeFromData(child)
		defer columns[i].Release()
	}
	return array.NewRecordBatch(b.plan.schema, columns, int64(data.Len()))
}

// discard drops the rows that are in no batch yet, and the copies of earlier ones.
func (b *batcher[T]) discard() {
	clear(b.chunk.rows[:cap(b.chunk.rows)])
	if b.hasBuffers {
		b.finish().Release()
	}
}
