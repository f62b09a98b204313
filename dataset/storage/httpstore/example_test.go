package httpstore_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/dataset/storage/httpstore"
)

func ExampleNew() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a,b") }))
	defer server.Close()

	web := httpstore.New(httpstore.Options{})
	store := storage.Schemes{"http": web, "https": web}
	file, err := store.Open(context.Background(), server.URL+"/table.csv", storage.UnknownSize)
	if err != nil {
		log.Panic(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	fmt.Println(string(data), err)
	// Output: a,b <nil>
}
