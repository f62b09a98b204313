package tempfile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

func TestAnEncryptedFileReadsBackFromAnyOffset(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	want := bytes.Repeat([]byte("a secret value "), 60_000)
	for _, encrypts := range []bool{false, true} {
		ctx := t.Context()
		if encrypts {
			ctx = Encrypting(ctx)
		}
		f, err := In(ctx, t.TempDir()).Create()
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		if _, err := f.Append(want[:7], nil, want[7:600_001], want[600_001:]); err != nil {
			t.Fatal(err)
		}
		stored, err := io.ReadAll(f.file)
		if err != nil || len(stored) != len(want) || bytes.Contains(stored, []byte("secret")) == encrypts {
			t.Errorf("encrypts = %t, and the file starts with %q: %v", encrypts, stored[:20], err)
		}
		for range 200 {
			from := r.IntN(len(want))
			got := make([]byte, r.IntN(1<<r.IntN(20)))
			n, err := f.ReadAt(got, int64(from))
			if err != nil && !errors.Is(err, io.EOF) || !bytes.Equal(got[:n], want[from:min(from+len(got), len(want))]) {
				t.Fatalf("%d bytes from %d differ: %v", len(got), from, err)
			}
		}
	}
}
