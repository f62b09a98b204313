package keys

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/sorter"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/resources"
)

// NoID stands for the row id of a row that has none.
const NoID = -1

const (
	idSize     = 8
	heirsBatch = 4096
)

// Heirs remember, for each new row, the id of the old row that it replaces. A Join finds those in no useful order, so
// they are sorted, and then laid out in a temporary file that has one id for every new row.
type Heirs struct {
	firstRows []int64 // of each file among all new rows, and then their count
	pending   *array.RecordBuilder
	sorter    *sorter.Sorter
	ids       *tempfile.File
}

var heirSchema = arrow.NewSchema([]arrow.Field{
	{Name: "row", Type: arrow.PrimitiveTypes.Int64}, {Name: "id", Type: arrow.PrimitiveTypes.Int64},
}, nil)

// NewHeirs takes the number of rows in each file of new rows. Close the result when done.
func NewHeirs(ctx context.Context, rows []int64, res resources.Resources) (*Heirs, error) {
	h := &Heirs{firstRows: []int64{0}}
	for i, count := range rows {
		h.firstRows = append(h.firstRows, h.firstRows[i]+count)
	}
	var err error
	h.ids, err = res.Temp().Create()
	if err != nil {
		return nil, err
	}
	order := sorter.Options{Keys: []sorter.Key{{Path: "row"}, {Path: "id"}}}
	h.sorter, err = sorter.New(ctx, heirSchema, order, res.WithMemory(resources.RowIDSorter(res.Memory)))
	if err != nil {
		return nil, errors.Join(err, h.ids.Close())
	}
	h.pending = array.NewRecordBuilder(res.Allocator, heirSchema)
	return h, nil
}

// Add gives a new row an id. A row that replaces several keeps the lowest.
func (h *Heirs) Add(fresh Place, id int64) error {
	if id == NoID {
		return nil
	}
	h.pending.Field(0).(*array.Int64Builder).Append(h.firstRows[fresh.File] + fresh.Row)
	h.pending.Field(1).(*array.Int64Builder).Append(id)
	if h.pending.Field(0).Len() < heirsBatch {
		return nil
	}
	return h.flush()
}

func (h *Heirs) flush() error {
	batch := h.pending.NewRecordBatch()
	defer batch.Release()
	return h.sorter.Write(batch)
}

// Finish follows the last Add, and comes before the first Read.
func (h *Heirs) Finish() error {
	if err := h.flush(); err != nil {
		return err
	}
	out := bufio.NewWriterSize(h.ids, heirsBatch*idSize)
	var next int64
	fillUntil := func(end, id int64) {
		for ; next < end; next++ {
			_, _ = out.Write(binary.LittleEndian.AppendUint64(out.AvailableBuffer(), uint64(id))) // Flush has the error
		}
	}
	err := h.sorter.Drain(func(batch arrow.RecordBatch) error {
		ids := batch.Column(1).(*array.Int64).Int64Values()
		for i, row := range batch.Column(0).(*array.Int64).Int64Values() {
			fillUntil(row, NoID)
			fillUntil(row+1, ids[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	fillUntil(h.firstRows[len(h.firstRows)-1], NoID)
	return out.Flush()
}

// Read fills dst with the ids of the new rows from first on. Several goroutines may call it at once.
func (h *Heirs) Read(first Place, dst []int64) error {
	stored := make([]byte, len(dst)*idSize)
	if _, err := h.ids.ReadAt(stored, (h.firstRows[first.File]+first.Row)*idSize); err != nil {
		return err
	}
	for i := range dst {
		dst[i] = int64(binary.LittleEndian.Uint64(stored[i*idSize:]))
	}
	return nil
}

// Close frees the memory and the temporary files.
func (h *Heirs) Close() error {
	h.pending.Release()
	return errors.Join(h.sorter.Close(), h.ids.Close())
}
