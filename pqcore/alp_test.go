package pqcore

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/chevron/chevron/internal/unsafecast"
)

// someDecimals has stretches of each scale and magnitude, with values that ALP must keep as exceptions.
func someDecimals[F float32 | float64](r *rand.Rand, n int) []F {
	odd := []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), math.Pi, 1e30, 5e-324}
	values := make([]F, n)
	var limit int64
	var divisor float64
	for i := range values {
		if i%1500 == 0 {
			limit = 1 << r.IntN(6*unsafecast.Size[F]())
			divisor = math.Pow10(r.IntN(2 * unsafecast.Size[F]()))
		}
		values[i] = F(float64(r.Int64N(limit)-limit/2) / divisor)
		if r.IntN(100) == 0 {
			values[i] = F(odd[r.IntN(len(odd))])
		}
	}
	return values
}

func checkALP[F float32 | float64](t *testing.T, physical parquet.Type, vectorSize int, pages parquet.DataPageVersion) {
	r := rand.New(rand.NewPCG(uint64(vectorSize), 1))
	const rows = 30_000
	values := someDecimals[F](r, rows)
	levels := make([]int16, rows)
	var present []F
	for i := range values {
		if r.IntN(10) == 0 {
			values[i] = 0
			continue
		}
		levels[i] = 1
		present = append(present, values[i])
	}
	leaf := must(schema.NewPrimitiveNode("c", parquet.Repetitions.Optional, physical, -1, -1))
	root := must(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{leaf}, -1))
	var written bytes.Buffer
	w := file.NewParquetWriter(&written, root, file.WithWriterProps(parquet.NewWriterProperties(
		parquet.WithDictionaryDefault(false), parquet.WithALPEncoding(true), parquet.WithEncoding(parquet.Encodings.ALP),
		parquet.WithALPVectorSize(vectorSize), parquet.WithDataPageSize(20_000), parquet.WithDataPageVersion(pages))))
	column := must(must(w.AppendRowGroupChecked()).NextColumn())
	must(column.(interface {
		WriteBatch([]F, []int16, []int16) (int64, error)
	}).WriteBatch(present, levels, nil))
	must(0, w.Close())

	chunk := onlyChunk(written.Bytes())
	if !slices.Contains(chunk.Encodings, ALP) {
		t.Fatalf("arrow-go wrote %v", chunk.Encodings)
	}
	if !bytes.Equal(must(readChunk(chunk)).Data, unsafecast.Bytes(values)) {
		t.Fatalf("%v in vectors of %d: the values differ", physical, vectorSize)
	}
	reader := chunk.NewReader(ColumnOptions{})
	defer reader.Close()
	for row := r.IntN(100); row < rows; row += r.IntN(1 << r.IntN(13)) {
		must(0, reader.Skip(int64(row)-reader.Row()))
		var v Vector
		n := must(reader.Read(&v, min(1+r.IntN(1<<r.IntN(12)), rows-row)))
		if !bytes.Equal(v.Data, unsafecast.Bytes(values[row:row+n])) {
			t.Fatalf("%v in vectors of %d: %d values from row %d differ", physical, vectorSize, n, row)
		}
		row += n
	}
}

func TestALPOfArrowGoKeepsEveryBit(t *testing.T) {
	for i, vectorSize := range []int{8, 64, 1024, 32768} {
		pages := []parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2}[i%2]
		checkALP[float32](t, parquet.Types.Float, vectorSize, pages)
		checkALP[float64](t, parquet.Types.Double, vectorSize, pages)
	}
}

func TestALPIsNotWritten(t *testing.T) {
	node := doubleNode
	err := WriteOptions{Encodings: map[int]Encoding{0: ALP}}.validateFor(must(NewSchema(&node)))
	wantError(t, err, "cannot have the encoding ALP")
}
