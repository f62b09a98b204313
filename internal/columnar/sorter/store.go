package sorter

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/arrowipc"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/resources"
)

// A store keeps runs in memory while they fit, and later ones in one temporary file, each as an Arrow IPC stream.
type store struct {
	ctx  context.Context
	res  resources.Resources
	file *tempfile.File

	maxRunBytes   int64 // the most weight of the rows that are ordered at once
	blockBytes    int64 // the weight of a block, which is what a merge reads of a run at once
	batchOverhead int64 // what the arrays of any batch take, apart from their values
	mergeBytes    int64 // for a block of each run in a merge
	roundsBytes   int64 // the weight of the rounds that a merge orders at once
	room          int64 // the bytes left for runs in memory
}

func newStore(ctx context.Context, schema *arrow.Schema, res resources.Resources) store {
	const arrayBytes = 512
	s := store{ctx: ctx, res: res, room: resources.HeldRuns(res.Memory)}
	s.batchOverhead = arrayBytes * countArrays(schema.Fields())
	s.maxRunBytes = max(resources.SortRun(res.Memory), 4*s.batchOverhead, 1)
	s.blockBytes = max(resources.SortBlock(res.Memory), 8*s.batchOverhead, 1)
	s.mergeBytes = resources.MergeBlocks(res.Memory)
	s.roundsBytes = max(resources.MergeRounds(res.Memory), 2*s.batchOverhead)
	return s
}

func countArrays(fields []arrow.Field) int64 {
	count := int64(len(fields))
	for _, field := range fields {
		if nested, ok := arrays.Storage(field.Type).(arrow.NestedType); ok {
			count += countArrays(nested.Fields())
		}
	}
	return count
}

// A run is rows that are read once, a block at a time.
type run struct {
	next  func() (arrow.RecordBatch, error) // nil at the end; the caller releases the block
	close func()                            // may be called again

	heaviestBlock int64
}

func closeAll(runs []*run) {
	for _, r := range runs {
		r.close()
	}
}

// weightOf returns about the bytes that all the rows of a batch take.
func weightOf(batch arrow.RecordBatch) int64 {
	_, weight := arrays.Cut(batch, 0, int(batch.NumRows()), math.MaxInt64)
	return weight
}

// cutBlocks returns the rows at which the blocks of batch start and end, and the weight of the heaviest block.
func (s *store) cutBlocks(batch arrow.RecordBatch, weight int64) (bounds []int64, heaviest int64) {
	bounds = []int64{0}
	rows := int(batch.NumRows())
	typicalRows := 1 + int(int64(rows)*s.blockBytes/max(weight, 1))
	for from := 0; from < rows; {
		to, blockWeight := arrays.Cut(batch, from, min(from+typicalRows, rows), s.blockBytes*3/2)
		bounds = append(bounds, int64(to))
		heaviest = max(heaviest, blockWeight)
		from = to
	}
	return bounds, heaviest
}

// holdingCost returns what a run in memory counts for. Long rows count for more than they weigh, to leave room for the
// copies that every stage makes of a whole row.
func holdingCost(weight, rows int64) int64 {
	const longRow, factor = 256 << 10, 4
	if weight >= longRow*rows {
		return factor * weight
	}
	return weight
}

// keep makes a run of batch, which it takes over.
func (s *store) keep(batch arrow.RecordBatch) (*run, error) {
	weight := weightOf(batch)
	cost := holdingCost(weight, batch.NumRows())
	if s.room < cost {
		defer batch.Release()
		return s.spill(batch.Schema(), func(write func(arrow.RecordBatch) error) error { return write(batch) })
	}
	s.room -= cost
	bounds, heaviest := s.cutBlocks(batch, weight)
	r := &run{heaviestBlock: heaviest, close: func() {
		if batch != nil {
			s.room += cost
			batch.Release()
			batch = nil
		}
	}}
	r.next = func() (arrow.RecordBatch, error) {
		if len(bounds) == 1 {
			r.close()
			return nil, nil
		}
		block := batch.NewSlice(bounds[0], bounds[1])
		bounds = bounds[1:]
		return block, nil
	}
	return r, nil
}

const spillBufferBytes = 256 << 10

// spill makes a run, in the temporary file, of what fill writes.
func (s *store) spill(schema *arrow.Schema, fill func(write func(arrow.RecordBatch) error) error) (_ *run, err error) {
	if s.file == nil {
		if s.file, err = s.res.Temp().Create(); err != nil {
			return nil, err
		}
	}
	start := s.file.Size()
	out := bufio.NewWriterSize(s.file, spillBufferBytes)
	w, err := arrowipc.NewWriter(s.ctx, out, schema, arrowipc.WriteOptions{Stream: true}, s.res)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	var heaviestBlock int64
	err = fill(func(batch arrow.RecordBatch) error {
		bounds, heaviest := s.cutBlocks(batch, weightOf(batch))
		heaviestBlock = max(heaviestBlock, heaviest)
		for i, end := range bounds[1:] {
			block := batch.NewSlice(bounds[i], end)
			err := w.Write(block)
			block.Release()
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	if err := out.Flush(); err != nil {
		return nil, err
	}
	r := s.readBack(io.NewSectionReader(s.file, start, s.file.Size()-start), schema)
	r.heaviestBlock = heaviestBlock
	return r, nil
}

// readBack returns the run in a stream. It opens the stream at the first read, so a waiting run takes no memory.
func (s *store) readBack(stream io.Reader, schema *arrow.Schema) *run {
	var reader *arrowipc.Reader
	r := &run{close: func() {
		if reader != nil {
			reader.Close()
			reader = nil
		}
	}}
	r.next = func() (block arrow.RecordBatch, err error) {
		if reader == nil {
			reader, err = arrowipc.NewStreamReader(stream, arrowipc.Limits{}, s.res.WithThreads(1))
			if err != nil {
				return nil, err
			}
		}
		block, err = reader.Read()
		if errors.Is(err, io.EOF) {
			r.close()
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return withExtensions(block, schema), nil
	}
	return r
}

func (s *store) closeFile() (err error) {
	if s.file != nil {
		err = s.file.Close()
		s.file = nil
	}
	return err
}
