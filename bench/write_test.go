package bench

import (
	"errors"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/parquet-go/parquet-go"

	"github.com/chevron/chevron/arrowbridge"
)

const rowGroupRows = 1 << 20

// BenchmarkWrite writes a table that is in memory as Snappy Parquet.
func BenchmarkWrite(b *testing.B) {
	eachWorkload(b, func(b *testing.B, w workload) {
		batches := load(b, w.parquet)
		b.Run("chevron", func(b *testing.B) {
			timeWriting(b, func(out io.Writer) { write(b, out, batches, arrowbridge.WriteOptions{}) })
		})
		b.Run("pqarrow", func(b *testing.B) {
			timeWriting(b, func(out io.Writer) { writePqarrow(b, out, batches) })
		})
		b.Run("parquet-go", func(b *testing.B) {
			schema, rows := loadRows(b, w.parquet)
			timeWriting(b, func(out io.Writer) {
				w := parquet.NewWriter(out, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroupRows))
				_, err := w.WriteRows(rows)
				check(b, errors.Join(err, w.Close()))
			})
		})
	})
}

func timeWriting(b *testing.B, write func(io.Writer)) {
	b.ReportAllocs()
	var out counter
	for b.Loop() {
		out = counter{}
		write(&out)
	}
	b.ReportMetric(float64(out.bytes)/(1<<20), "MiB-out")
}

func load(b *testing.B, path string) (batches []arrow.RecordBatch) {
	r, err := arrowbridge.Open(b.Context(), path, arrowbridge.ReadOptions{})
	check(b, err)
	defer r.Release()
	for batch, err := range r.All() {
		check(b, err)
		batch.Retain()
		batches = append(batches, batch)
	}
	return batches
}

func write(b *testing.B, out io.Writer, batches []arrow.RecordBatch, opts arrowbridge.WriteOptions) {
	w, err := arrowbridge.NewWriter(b.Context(), out, batches[0].Schema(), opts)
	check(b, err)
	for _, batch := range batches {
		check(b, w.Write(batch))
	}
	check(b, w.Close())
}

func writePqarrow(b *testing.B, out io.Writer, batches []arrow.RecordBatch) {
	properties := arrowparquet.NewWriterProperties(
		arrowparquet.WithCompression(compress.Codecs.Snappy), arrowparquet.WithMaxRowGroupLength(rowGroupRows))
	w, err := pqarrow.NewFileWriter(batches[0].Schema(), out, properties, pqarrow.DefaultWriterProps())
	check(b, err)
	for _, batch := range batches {
		check(b, w.WriteBuffered(batch))
	}
	check(b, w.Close())
}

// loadRows gives a table as parquet-go takes one whose schema is known only at run time.
func loadRows(b *testing.B, path string) (*parquet.Schema, []parquet.Row) {
	f, closer := openParquetGo(b, path)
	defer closer.Close()
	r := parquet.NewReader(f)
	defer r.Close()
	var rows []parquet.Row
	_, err := parquet.CopyRows(parquet.RowWriterFunc(func(some []parquet.Row) (int, error) {
		for _, row := range some {
			rows = append(rows, row.Clone())
		}
		return len(some), nil
	}), r)
	check(b, err)
	return f.Schema(), rows
}
