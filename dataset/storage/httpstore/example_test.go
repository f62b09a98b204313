package httpstore_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/dataset/storage/httpstore"
	"github.com/chevron/chevron/internal/stores"
)

func ExampleNew() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a,b") }))
	defer server.Close()

	web := httpstore.New(httpstore.Options{})
	store := storage.Schemes{"http": web, "https": web}
	data, err := stores.ReadFile(context.Background(), store, server.URL+"/table.csv", storage.UnknownSize)
	fmt.Println(string(data), err)
	// Output: a,b <nil>
}
