package arrowbridge_test

import (
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
)

// Threads share one long chunk, each skipping the pages of the others.
func TestOneChunkIsReadInTurns(t *testing.T) {
	for _, kind := range []arrow.DataType{text, arrow.ListOf(number)} {
		g := newGenerator(5, true)
		batch := g.batch(arrow.NewSchema([]arrow.Field{field("c", kind)}, nil), 60_000)
		file := write(t, arrowbridge.WriteOptions{PageRows: 3000, DictionarySize: 100}, batch)
		serial := read(t, file, arrowbridge.ReadOptions{Threads: 1, BatchRows: 700})
		inTurns := read(t, file, arrowbridge.ReadOptions{Threads: 4, BatchRows: 700})
		sameRows(t, inTurns.rows, spellRows(batch))
		if inTurns.batches != serial.batches || inTurns.stats.BytesRead <= serial.stats.BytesRead {
			t.Errorf("%v: %d batches from %d bytes, and with one thread %d from %d",
				kind, inTurns.batches, inTurns.stats.BytesRead, serial.batches, serial.stats.BytesRead)
		}
	}
}

func TestTurnsChangeNeitherRowsNorBatches(t *testing.T) {
	const rows = 1500
	shared := 0
	eachSeed(t, 40, func(t *testing.T, seed int) {
		g := newGenerator(seed, false)
		batch := g.batch(arrow.NewSchema(g.fields(g.IntN(3)), nil), rows)
		file := write(t, arrowbridge.WriteOptions{
			PageRows: pick(g, 7, 30), DictionarySize: 50, RowGroupRows: pick[int64](g, 0, 600), PageVersion: pick(g, 1, 2),
		}, batch)
		opts := arrowbridge.ReadOptions{BatchRows: pick(g, 11, 64), Memory: pick[int64](g, 0, 400_000), Threads: 1}
		want := spellRows(batch)
		if g.IntN(2) == 0 {
			opts.Rows = []arrowbridge.RowRange{{From: 5, To: 500}, {From: 803, To: rows}}
			want = slices.Concat(want[5:500], want[803:])
		}
		serial := read(t, file, opts)
		opts.Threads = pick(g, 8, 64)
		got := read(t, file, opts)
		if sameRows(t, got.rows, want); got.batches != serial.batches {
			t.Errorf("got %d batches, and with one thread %d", got.batches, serial.batches)
		}
		if got.stats.BytesRead > serial.stats.BytesRead {
			shared++
		}
	})
	if t.Logf("%d files were read in turns", shared); shared == 0 {
		t.Fail()
	}
}
