package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/chevron/chevron/dataset/storage"
)

// Of two writers that want one name, only the first gets it.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	ctx, store, name := context.Background(), storage.Schemes{}, storage.Join(folder, "log", "1.json")
	fmt.Println(storage.WriteFile(ctx, store, name, []byte("first"), false))
	fmt.Println(errors.Is(storage.WriteFile(ctx, store, name, []byte("second"), false), fs.ErrExist))
	// Output:
	// <nil>
	// true
}
