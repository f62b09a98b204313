// Package sorter sorts record batches, stably and within a memory budget.
//
//	batches ──▶ [for a Z-order: held or spilled, and sampled] ──▶ sorted runs, held or spilled ──▶ merged batches
//
// One routine puts a few megabytes of rows in order, by a radix sort that reads the key columns where they lie. It
// makes the runs, and it does the merging too: each round of a merge takes from every run the rows up to one key, and
// orders those. Runs hold no keys of their own, except for a row's position in a Z-order.
//
// Several runs, or several rounds of a merge, are ordered at once in the background. The caller alone stores the runs,
// reads them back and emits the rows.
package sorter

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/resources"
)

// A Key is a column, or a field of a struct, to sort by. Nulls come last, and NaN is above every number.
type Key struct {
	Path       string
	Descending bool
}

// Options say in which order a Sorter puts rows.
type Options struct {
	Keys []Key
	// ZOrder breaks the ties of Keys by interleaving the ranks of these columns' values.
	ZOrder []string
}

// A Sorter takes batches and then gives their rows back in order. It is not safe for concurrent use.
type Sorter struct {
	orderer
	store
	schema *arrow.Schema
	stored *arrow.Schema // of sorted runs: schema, and in a Z-order a last column with the rows' positions
	curve  *curve        // nil without a Z-order

	pending  []arrow.RecordBatch // the rows that gather for the next run
	weight   int64               // of pending
	runBytes int64               // the weight at which pending becomes a run
	flushed  int64               // the weight of all the runs
	flushing *queue              // makes the runs before that
	runs     []*run
	rowKey   []byte // the scratch space of rowKeys
}

// New returns a Sorter of batches with the given schema. Close it when done.
func New(ctx context.Context, schema *arrow.Schema, opts Options, res resources.Resources) (*Sorter, error) {
	s := &Sorter{schema: schema, stored: schema}
	s.orderer = orderer{mem: res.Allocator}
	s.store = newStore(ctx, schema, res)
	s.flushing = s.newQueue(s.maxRunBytes, s.addRun)
	s.runBytes = s.nextRunBytes()
	for _, key := range opts.Keys {
		column, err := findKey(schema, key)
		if err != nil {
			return nil, err
		}
		s.keys = append(s.keys, column)
	}
	if len(opts.ZOrder) == 0 {
		return s, nil
	}
	var err error
	if s.curve, err = newCurve(schema, opts.ZOrder); err != nil {
		return nil, err
	}
	var position keyColumn
	if s.stored, position, err = s.curve.addPositionColumn(schema); err != nil {
		return nil, err
	}
	s.keys = append(s.keys, position)
	return s, nil
}

func (s *Sorter) newQueue(maxWeight int64, deliver func(arrow.RecordBatch) error) *queue {
	return &queue{ctx: s.ctx, threads: parallel.Threads(s.res.Threads), maxWeight: maxWeight, deliver: deliver}
}

// cachedBytes is about the weight of rows that can be ordered within the processor's caches.
const cachedBytes = 4 << 20

// nextRunBytes returns the weight of the next run. Small runs are quicker to order, but many are slower to merge, so
// they grow with the input, and faster once it exceeds the memory.
func (s *Sorter) nextRunBytes() int64 {
	const blocksPerRun = 16
	growth := int64(64)
	if s.flushed > s.res.Memory {
		growth = 16
	}
	return min(max(cachedBytes, s.flushed/growth, blocksPerRun*s.blockBytes), s.maxRunBytes)
}

// isSampling reports whether rows cannot get their keys yet, because a Z-order must first see them all.
func (s *Sorter) isSampling() bool { return s.curve != nil && !s.curve.ranked }

// Write adds rows. It retains the batch, whose buffers must not change.
func (s *Sorter) Write(batch arrow.RecordBatch) error {
	if s.isSampling() {
		if err := s.curve.sample(s.mem, batch); err != nil {
			return err
		}
	}
	for from, rows := 0, int(batch.NumRows()); from < rows; {
		room := s.runBytes - s.weight
		to, weight := arrays.Cut(batch, from, min(rows, from+1+int(room/sortBytesPerRow)), room)
		s.pending = append(s.pending, batch.NewSlice(int64(from), int64(to)))
		s.weight += weight + sortBytesPerRow*int64(to-from) + s.batchOverhead
		from = to
		if s.weight >= s.runBytes {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush makes a run of the pending rows, in the background.
func (s *Sorter) flush() error {
	if len(s.pending) == 0 {
		return context.Cause(s.ctx)
	}
	batches := s.pending
	weight := s.weight
	s.pending = nil
	s.weight = 0
	s.flushed += weight
	s.runBytes = s.nextRunBytes()
	return s.flushing.add(batches, weight, s.arrange)
}

// addRun takes batch over.
func (s *Sorter) addRun(batch arrow.RecordBatch) error {
	r, err := s.keep(batch)
	if err != nil {
		return err
	}
	s.runs = append(s.runs, r)
	return nil
}

// arrange joins and releases batches. It sorts them unless their keys must wait for all the rows to be seen.
func (s *Sorter) arrange(batches []arrow.RecordBatch, threads int) (arrow.RecordBatch, error) {
	if s.isSampling() {
		return s.join(batches, threads)
	}
	if s.curve != nil {
		for i, batch := range batches {
			placed, err := s.curve.withPositions(s.mem, s.stored, batch)
			if err != nil {
				releaseAll(batches)
				return nil, err
			}
			batch.Release()
			batches[i] = placed
		}
	}
	return s.order(batches, threads)
}

func (s *Sorter) finishRuns() error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.flushing.finish()
}

// Drain gives emit all the rows in order, and stops at its first error. To keep a batch, emit must retain it.
// Nothing may be written afterwards.
func (s *Sorter) Drain(emit func(arrow.RecordBatch) error) error {
	if err := s.finishRuns(); err != nil {
		return err
	}
	if s.isSampling() {
		if err := s.sortAlongCurve(); err != nil {
			return err
		}
	}
	if err := s.reduceRuns(); err != nil {
		return err
	}
	return s.merge(s.runs, func(stored arrow.RecordBatch) error {
		batch := array.NewRecordBatch(s.schema, stored.Columns()[:s.schema.NumFields()], stored.NumRows())
		defer batch.Release()
		return emit(batch)
	})
}

// sortAlongCurve writes the rows again, now that their ranks are known.
func (s *Sorter) sortAlongCurve() error {
	unsorted := s.runs
	defer closeAll(unsorted)
	s.runs = nil
	s.flushed = 0
	s.runBytes = s.nextRunBytes()
	s.curve.rank()
	for _, r := range unsorted {
		if err := s.rewrite(r); err != nil {
			return err
		}
	}
	return s.finishRuns()
}

func (s *Sorter) rewrite(r *run) error {
	for {
		block, err := r.next()
		if block == nil || err != nil {
			return err
		}
		err = s.Write(block)
		block.Release()
		if err != nil {
			return err
		}
	}
}

// Close frees the Sorter's memory and its temporary file.
func (s *Sorter) Close() error {
	s.flushing.discard()
	releaseAll(s.pending)
	closeAll(s.runs)
	s.pending = nil
	s.runs = nil
	return s.closeFile()
}

func releaseAll[T interface{ Release() }](list []T) {
	for _, item := range list {
		item.Release()
	}
}
