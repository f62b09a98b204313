package dataset_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/filter"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "trips")
	check(err)
	defer os.RemoveAll(folder)
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "fare", Type: arrow.PrimitiveTypes.Float64}, {Name: "city", Type: arrow.BinaryTypes.String},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"fare": 12.5, "city": "Oslo"}, {"fare": 8, "city": "Rome"}, {"fare": 30, "city": "Oslo"}]`))
	check(err)
	defer batch.Release()

	w, err := dataset.NewWriter(ctx, folder, schema,
		dataset.WriteOptions{Layout: dataset.Layout{PartitionBy: []string{"city"}}})
	check(err)
	defer w.Abort()
	check(w.Write(batch))
	check(w.Close())

	var opts dataset.ReadOptions
	opts.Filter = filter.Eq("city", "Oslo")
	r, err := dataset.Open(ctx, []string{folder}, opts)
	check(err)
	defer r.Release()
	for batch, err := range r.All() {
		check(err)
		fmt.Println(batch.Columns())
	}
	fmt.Println("folders skipped:", r.Stats().FoldersSkipped)
	// Output:
	// [[12.5 30] ["Oslo" "Oslo"]]
	// folders skipped: 1
}
