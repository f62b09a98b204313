package arrowbridge_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/filter"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "city", Type: arrow.BinaryTypes.String},
		{Name: "fare", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema,
		strings.NewReader(`[{"city": "Oslo", "fare": 41.5}, {"city": "Lima", "fare": 7}, {"city": "Pune"}]`))
	check(err)
	defer batch.Release()

	var file bytes.Buffer
	w, err := arrowbridge.NewWriter(ctx, &file, schema, arrowbridge.WriteOptions{})
	check(err)
	check(w.Write(batch))
	check(w.Close())

	dear, err := filter.Parse("fare > 10")
	check(err)
	r, err := arrowbridge.NewReader(ctx, bytes.NewReader(file.Bytes()), int64(file.Len()), arrowbridge.ReadOptions{
		Columns: []string{"city"}, Filter: dear, Allocator: arrowbridge.NewRecycler(),
	})
	check(err)
	defer r.Release()
	for batch, err := range r.All() {
		check(err)
		fmt.Println(batch.Column(0))
	}
	// Output: ["Oslo"]
}
