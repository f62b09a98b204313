package bench

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/pqcore"
)

// BenchmarkEncryption writes and scans trips with and without encryption.
func BenchmarkEncryption(b *testing.B) {
	w := find(b, "trips.csv")
	batches := load(b, w.parquet)
	rows := scan(b, w.parquet, arrowbridge.ReadOptions{})
	sizes := map[string]int{"128": 16, "256": 32}
	keys := func(name string) ([]byte, error) { return bytes.Repeat([]byte{7}, sizes[name]), nil }
	for _, c := range []struct {
		name       string
		encryption *pqcore.Encryption
	}{
		{"plain", nil},
		{"gcm128", &pqcore.Encryption{Keys: keys, FooterKey: "128"}},
		{"gcm256", &pqcore.Encryption{Keys: keys, FooterKey: "256"}},
		{"ctr128", &pqcore.Encryption{Keys: keys, FooterKey: "128", Algorithm: pqcore.AESGCMCTR}},
	} {
		written := arrowbridge.WriteOptions{Encryption: c.encryption}
		b.Run("write/"+c.name, func(b *testing.B) {
			timeWriting(b, func(out io.Writer) { write(b, out, batches, written) })
		})

		path := filepath.Join(b.TempDir(), "trips.parquet")
		file, err := os.Create(path)
		check(b, err)
		write(b, file, batches, written)
		check(b, file.Close())
		opts := arrowbridge.ReadOptions{Decryption: &pqcore.Decryption{Keys: keys}}
		timeRows(b, "scan/"+c.name, rows, func(b *testing.B) int64 { return scan(b, path, opts) })
		opts.Allocator = arrowbridge.NewRecycler()
		timeRows(b, "scan-recycler/"+c.name, rows, func(b *testing.B) int64 { return scan(b, path, opts) })
	}
}
