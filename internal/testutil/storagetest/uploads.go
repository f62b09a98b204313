package storagetest

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
)

// A Connector gives a link an empty server, and returns a store that uses the link.
type Connector func(*testing.T, *Link) storage.Store

// CheckBadLinks checks the Contract over a link that fails now and then, and that no lost answer harms an upload.
func CheckBadLinks(t *testing.T, folder string, connect Connector) {
	t.Run("contract", func(t *testing.T) {
		link := &Link{Choose: OneIn(6)}
		Contract(t, connect(t, link), folder)
		if traffic := link.Take(); traffic.Faults < 10 {
			t.Errorf("the link was too good: %+v", traffic)
		}
	})
	t.Run("lost answers", func(t *testing.T) { checkLostAnswers(t, location.Join(folder, "file"), connect) })
}

// checkLostAnswers loses the answer to each request of an exclusive upload in turn. The writer must know that the
// object is its own.
func checkLostAnswers(t *testing.T, name string, connect Connector) {
	for _, size := range []int{10, 8<<20 + 1} {
		want := Noise(1, size)
		for victim := 1; ; victim++ {
			requests := 0
			link := &Link{Choose: func(*http.Request) Fault {
				requests++
				if requests == victim {
					return LostAnswer
				}
				return NoFault
			}}
			store := connect(t, link)
			check(t, stores.WriteFile(t.Context(), store, name, want, false))
			if link.Take().Faults == 0 {
				break
			}
			got, err := stores.ReadFile(t.Context(), store, name, storage.UnknownSize)
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("%d bytes, request %d: got %d bytes, and %v", size, victim, len(got), err)
			}
		}
	}
}

// CheckMissingBucket checks that a bucket which does not exist is not taken for an empty one.
func CheckMissingBucket(t *testing.T, store storage.Store, name, want string) {
	_, errStat := store.Stat(t.Context(), name)
	var errList error
	for _, err := range store.List(t.Context(), name, "") {
		errList = err
	}
	for _, err := range []error{errStat, errList} {
		if err == nil || errors.Is(err, fs.ErrNotExist) || !strings.HasSuffix(err.Error(), name+": "+want) {
			t.Errorf("got %v", err)
		}
	}
}
