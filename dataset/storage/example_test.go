package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/chevron/chevron/dataset/storage"
)

// Of two writers that want one name, only the first gets it.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	var store storage.Schemes // the local files
	claim := func() error {
		w, err := store.Create(context.Background(), filepath.Join(folder, "log", "1.json"), false)
		if err != nil {
			return err
		}
		defer w.Abort()
		return w.Commit()
	}
	fmt.Println(claim())
	fmt.Println(errors.Is(claim(), fs.ErrExist))
	// Output:
	// <nil>
	// true
}
