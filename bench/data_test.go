package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// batchRows is Chevron's default, and what pqarrow is fastest with.
const batchRows = 1 << 16

var workloads = []string{"flights.csv", "lineitem.csv", "trips.csv", "wide.csv", "events.jsonl"}

// A workload is one table, as text and as pyarrow writes it.
type workload struct{ text, parquet string }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func find(b *testing.B, name string) workload {
	folder := os.Getenv("CHEVRON_DATA")
	if folder == "" {
		b.Skip("CHEVRON_DATA is not set")
	}
	text := filepath.Join(folder, name)
	if _, err := os.Stat(text); err != nil {
		b.Skip(err)
	}
	return workload{text, strings.TrimSuffix(text, filepath.Ext(text)) + ".parquet"}
}

func eachWorkload(b *testing.B, run func(b *testing.B, w workload)) {
	for _, name := range workloads {
		b.Run(strings.TrimSuffix(name, filepath.Ext(name)), func(b *testing.B) { run(b, find(b, name)) })
	}
}

// timeRows times a job that must give the wanted number of rows.
func timeRows(b *testing.B, name string, want int64, job func(b *testing.B) int64) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if got := job(b); got != want {
				b.Fatalf("got %d rows, want %d", got, want)
			}
		}
	})
}

// A counter is a writer that keeps nothing.
type counter struct{ bytes int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return len(p), nil
}
