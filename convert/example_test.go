package convert_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/filter"
)

func ExampleToParquet() {
	opts := convert.ParquetOptions{Options: convert.Options{Stdout: io.Discard}}
	report, err := convert.ToParquet(context.Background(), []string{"../testdata/trips.csv"}, "-", opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Rows, "rows")
	// Output: 200 rows
}

func ExampleOpen() {
	r, err := convert.Open(context.Background(), []string{"../testdata/trips.csv"}, convert.Options{
		Columns: []string{"id"},
		Filter:  filter.Between("id", 7, 9),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Release()
	for r.Next() {
		fmt.Println(r.RecordBatch().Column(0))
	}
	fmt.Println(r.Err())
	// Output:
	// [7 8 9]
	// <nil>
}
