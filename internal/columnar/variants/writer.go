package variants

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/variant"
)

// A Writer collects the Variants that a variant.Builder makes, as arrays of [Type].
type Writer struct {
	length               int
	rows, metadata, data sparseColumn
	scratch              []byte
}

// NewWriter returns an empty Writer, which the caller releases.
func NewWriter(mem memory.Allocator) *Writer {
	empty := sparseColumn{mem: mem}
	return &Writer{rows: empty, metadata: empty, data: empty}
}

// Append adds the Variant that a builder has.
func (w *Writer) Append(b *variant.Builder) {
	w.scratch = b.AppendMetadata(w.scratch[:0])
	w.rows.setValid(w.length)
	w.append(w.scratch, b.Value)
}

// AppendNulls adds rows that have no Variant. The children are required, so they get a value all the same.
func (w *Writer) AppendNulls(n int) {
	w.scratch = variant.AppendNull(w.scratch[:0])
	for range n {
		w.append([]byte(variant.EmptyMetadata), w.scratch)
	}
}

func (w *Writer) append(metadata, value []byte) {
	w.metadata.setBytes(w.length, metadata)
	w.data.setBytes(w.length, value)
	w.length++
}

// Finish hands over the rows so far, and leaves the Writer empty.
func (w *Writer) Finish() (arrow.ArrayData, error) {
	defer w.Release()
	if w.metadata.isTooLarge() || w.data.isTooLarge() {
		return nil, errTooLong
	}
	metadata := w.metadata.finish(arrow.BinaryTypes.Binary, w.length)
	data := w.data.finish(arrow.BinaryTypes.Binary, w.length)
	return w.rows.finish(Type(), w.length, metadata, data), nil
}

// Release drops the rows so far. The Writer can take others.
func (w *Writer) Release() {
	w.length = 0
	w.rows.release()
	w.metadata.release()
	w.data.release()
}
