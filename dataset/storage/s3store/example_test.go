package s3store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/dataset/storage/s3store"
)

// A store of local paths and s3:// names. It sets up no client until such a name is used.
func ExampleNew() {
	store := storage.Schemes{"s3": s3store.New(s3store.Options{})}
	info, err := store.Stat(context.Background(), "example_test.go") // or "s3://bucket/trips.parquet"
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(info.Name, info.Folder)
	// Output: example_test.go false
}
