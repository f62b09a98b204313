package render

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testutil/arraytest"
)

// randomColumn has stretches of usual values and of any, and a few strings that need quotes. Its nulls hide values.
func randomColumn(random *rand.Rand, kind arrow.DataType, rows int) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, kind)
	for row := range rows {
		n := int64(random.Uint64()) >> random.IntN(70)
		f := []float64{float64(n) / 100, math.Float64frombits(random.Uint64()), math.Inf(-1)}[random.IntN(3)]
		ticks := n
		if row/300%2 == 0 {
			n %= 10100
			f = math.Copysign(float64(n)/math.Pow10(random.IntN(5)), f)
			ticks = int64(row-1500) * 300
			if t, isTimestamp := kind.(*arrow.TimestampType); isTimestamp {
				ticks *= ticksPerSecond(t.Unit)
			}
		}
		switch b := builder.(type) {
		case *array.BooleanBuilder:
			b.Append(n < 0)
		case *array.Int16Builder:
			b.Append(int16(n))
		case *array.Int32Builder:
			b.Append(int32(n))
		case *array.Int64Builder:
			b.Append(n)
		case *array.Float32Builder:
			b.Append(float32(f))
		case *array.Float64Builder:
			b.Append(f)
		case *array.Date32Builder:
			b.Append(arrow.Date32(n))
		case *array.TimestampBuilder:
			b.Append(arrow.Timestamp(ticks))
		case *array.StringBuilder:
			text := strings.Repeat("é", 1+random.IntN(20))
			if random.IntN(150) == 0 {
				text = []string{"", "NA", text + `"`, "\n" + text, text + ",;\t"}[random.IntN(5)]
			}
			b.Append(text)
		}
	}
	buffers := builder.NewArray().Data().Buffers()
	for i, validity := 0, buffers[0].Bytes(); i < len(validity); i += 3 {
		validity[i] = byte(random.Uint32())
	}
	return array.MakeFromData(array.NewData(kind, rows, buffers, nil, array.UnknownNullCount, 0))
}

func TestTilesPrintWhatRowsDo(t *testing.T) {
	const rows = 3000
	random := rand.New(rand.NewPCG(7, 8))
	numbers := arrow.PrimitiveTypes
	var values []arrow.Array
	for _, kind := range []arrow.DataType{
		arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean, numbers.Int16, numbers.Int32, numbers.Int64,
		numbers.Float32, numbers.Float64, numbers.Date32, arrow.FixedWidthTypes.Timestamp_s,
		&arrow.TimestampType{Unit: arrow.Millisecond}, arrow.FixedWidthTypes.Timestamp_ns, arrow.BinaryTypes.String,
	} {
		values = append(values, randomColumn(random, kind, 5+rows))
	}
	batch := arraytest.Batch(values...).NewSlice(5, 5+rows)
	fields := batch.Schema().Fields()
	for _, delimiter := range []string{",", ";", "\t"} {
		d := newCSVDialect(LineOptions{Delimiter: delimiter})
		columns := newColumns(fields, batch.Column, d)
		text, end := new(tile).appendRows(nil, d.tileColumns(fields, batch, columns), 0, rows)
		if end != rows {
			t.Fatalf("stopped at row %d", end)
		}
		got := string(text)
		for row := range rows {
			want := string(d.appendRow(nil, columns, row)) + "\n"
			var found bool
			if got, found = strings.CutPrefix(got, want); !found {
				t.Fatalf("row %d: got %.300q, want %q", row, got, want)
			}
		}
		if got != "" {
			t.Errorf("%.300q follows the last row", got)
		}
	}
}
