package convert

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/sorter"
	"github.com/chevron/chevron/internal/resources"
)

const parquetExtension = ".parquet"

// newParquetDestination returns the destination of one Parquet file. Of the layout, only the order applies.
func newParquetDestination(
	j *job, path string, opts dataset.WriteOptions, res resources.Resources,
) (destination, error) {
	opts.Write.Async = true // a destination may retain its batches
	return newFileDestination(j, path, parquetExtension, func(out io.Writer, schema *arrow.Schema) (encoder, error) {
		j.tellOfCaseTwins(schema)
		j.tellUnstatedCRS(schema)
		opts.Write.Memory = res.Memory - j.shreddingMemory
		if len(opts.SortBy)+len(opts.ZOrder) > 0 {
			return newSortingEncoder(j.ctx, out, schema, opts, res.WithMemory(opts.Write.Memory))
		}
		return arrowbridge.NewWriter(j.ctx, out, schema, opts.Write)
	})
}

// A sortingEncoder holds rows back until it is closed, and then writes them to one file in order.
type sortingEncoder struct {
	sorter *sorter.Sorter
	file   *arrowbridge.Writer
}

func newSortingEncoder(
	ctx context.Context, out io.Writer, schema *arrow.Schema, opts dataset.WriteOptions, res resources.Resources,
) (encoder, error) {
	fileMemory := resources.FilesAfterSorter(res.Memory)
	order := sorter.Options{ZOrder: opts.ZOrder}
	for _, key := range opts.SortBy {
		order.Keys = append(order.Keys, sorter.Key{Path: key.Column, Descending: key.Descending})
	}
	rows, err := sorter.New(ctx, schema, order, res.WithMemory(res.Memory-fileMemory))
	if err != nil {
		return nil, err
	}
	write := opts.Write
	write.SortedBy = opts.SortBy
	write.Memory = max(fileMemory, 1)
	file, err := arrowbridge.NewWriter(ctx, out, schemameta.Reordered(schema), write)
	if err != nil {
		_ = rows.Close() // it holds no row yet
		return nil, err
	}
	return sortingEncoder{sorter: rows, file: file}, nil
}

func (e sortingEncoder) Write(batch arrow.RecordBatch) error { return e.sorter.Write(batch) }

func (e sortingEncoder) Close() error {
	if err := e.sorter.Drain(e.file.Write); err != nil {
		return err
	}
	return e.file.Close()
}

func (e sortingEncoder) Abort() {
	_ = e.sorter.Close() // its temporary files are no longer wanted
	e.file.Abort()
}
