package bench

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/parquet-go/parquet-go"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/parallel"
)

func BenchmarkScan(b *testing.B) {
	eachWorkload(b, func(b *testing.B, w workload) {
		rows := scan(b, w.parquet, arrowbridge.ReadOptions{})
		recycling := arrowbridge.ReadOptions{Allocator: arrowbridge.NewRecycler()}
		timeRows(b, "chevron-recycler", rows, func(b *testing.B) int64 { return scan(b, w.parquet, recycling) })
		timeRows(b, "chevron", rows, func(b *testing.B) int64 { return scan(b, w.parquet, arrowbridge.ReadOptions{}) })
		timeRows(b, "pqarrow", rows, func(b *testing.B) int64 { return scanPqarrow(b, w.parquet, nil) })
		timeRows(b, "parquet-go", rows, func(b *testing.B) int64 { return scanParquetGo(b, w.parquet) })
	})
}

func drain(b *testing.B, r array.RecordReader) (rows int64) {
	defer r.Release()
	for r.Next() {
		rows += r.RecordBatch().NumRows()
	}
	check(b, r.Err())
	return rows
}

func scan(b *testing.B, path string, opts arrowbridge.ReadOptions) int64 {
	r, err := arrowbridge.Open(b.Context(), path, opts)
	check(b, err)
	return drain(b, r)
}

func scanPqarrow(b *testing.B, path string, columns []int) int64 {
	f, err := file.OpenParquetFile(path, false)
	check(b, err)
	defer f.Close()
	properties := pqarrow.ArrowReadProperties{Parallel: true, BatchSize: batchRows}
	arrowFile, err := pqarrow.NewFileReader(f, properties, memory.DefaultAllocator)
	check(b, err)
	r, err := arrowFile.GetRecordReader(b.Context(), columns, nil)
	check(b, err)
	return drain(b, r)
}

func openParquetGo(b *testing.B, path string) (*parquet.File, io.Closer) {
	f, err := os.Open(path)
	check(b, err)
	info, err := f.Stat()
	check(b, err)
	opened, err := parquet.OpenFile(f, info.Size(), parquet.ReadBufferSize(1<<20))
	check(b, err)
	return opened, f
}

// scanParquetGo decodes every page on all cores, which is the fastest that parquet-go reads. It is less work than the
// others do: there are no Arrow arrays, so dictionary indices and levels stay as they are.
func scanParquetGo(b *testing.B, path string) (rows int64) {
	f, closer := openParquetGo(b, path)
	defer closer.Close()
	for _, group := range f.RowGroups() {
		chunks := group.ColumnChunks()
		check(b, parallel.Each(parallel.Threads(0), len(chunks), func(i int) error {
			pages := chunks[i].Pages()
			defer pages.Close()
			for {
				page, err := pages.ReadPage()
				if errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				if i == 0 {
					rows += page.NumRows()
				}
				parquet.Release(page)
			}
		}))
	}
	return rows
}
