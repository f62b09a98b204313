package arrowbridge_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
)

func TestSizeAndStatisticsOutlastClose(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}}, nil)
	var out bytes.Buffer
	w := must(arrowbridge.NewWriter(t.Context(), &out, schema, arrowbridge.WriteOptions{}))
	for _, rows := range []string{`[{"n": 7}, {"n": null}]`, `[{"n": 3}]`} {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		if err := errors.Join(err, w.EndRowGroup(), w.Write(batch)); err != nil {
			t.Fatal(err)
		}
	}
	if size := w.Size(); size.Written <= 4 || size.Pending == 0 || size.Held == 0 {
		t.Errorf("with one row group ended and one open, the size is %+v", size)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if size := w.Size(); size != (arrowbridge.Size{Written: int64(out.Len())}) {
		t.Errorf("the size is %+v for a file of %d bytes", size, out.Len())
	}
	got := w.Statistics()[0]
	if value := binary.LittleEndian.Uint64; got.Column.Name != "n" || value(got.Min) != 3 || value(got.Max) != 7 ||
		got.Nulls != 1 {
		t.Errorf("the statistics are %+v", got)
	}
}
