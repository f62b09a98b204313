package codec

import (
	"bytes"
	stdgzip "compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
)

var written = []ID{Uncompressed, Snappy, Gzip, Brotli, Zstd, LZ4Raw}

func text(n int) []byte {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	var b []byte
	for len(b) < n {
		b = fmt.Appendf(b, "row %d, ", r.IntN(500))
	}
	return b[:n]
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func compress(t testing.TB, id ID, level int, src []byte) []byte {
	t.Helper()
	stored, err := Compress(id, level, nil, src)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func expectPage(t *testing.T, id ID, stored, want []byte) {
	t.Helper()
	got, err := Decompress(id, new(pool.Pool), stored, len(want))
	if err != nil || !bytes.Equal(got, want) || cap(got)-len(got) < Slack {
		t.Errorf("%v, %d bytes: got %d with capacity %d, error %v", id, len(want), len(got), cap(got), err)
	}
}

func expectCorrupt(t *testing.T, id ID, stored []byte, size int) {
	t.Helper()
	if _, err := Decompress(id, new(pool.Pool), stored, size); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("%v, %d stored bytes as %d: error %v", id, len(stored), size, err)
	}
}

func TestRoundTripAppendsWithinBound(t *testing.T) {
	for _, id := range written {
		for _, src := range [][]byte{nil, text(1), text(100), text(200_000), noise(200_000), make([]byte, 200_000)} {
			dst := append(make([]byte, 0, 4+Bound(id, len(src))), "head"...)
			out, err := Compress(id, 0, dst, src)
			if err != nil || &out[0] != &dst[0] || string(out[:4]) != "head" {
				t.Fatalf("%v, %d bytes: did not append in place, error %v", id, len(src), err)
			}
			expectPage(t, id, out[4:], src)
		}
	}
}

func TestEveryLevel(t *testing.T) {
	src := text(3000)
	for id, maxLevel := range maxLevels {
		for level := range maxLevel + 1 {
			expectPage(t, id, compress(t, id, level, src), src)
		}
		if Check(id, maxLevel+1) == nil || Check(id, -1) == nil {
			t.Errorf("%v accepts a level out of range", id)
		}
	}
}

func TestReusedCodersRepeatTheirBytes(t *testing.T) {
	for _, id := range written {
		src := text(150_000)
		want := compress(t, id, 0, src)
		var group sync.WaitGroup
		for worker := range 3 {
			group.Go(func() {
				_, _ = Compress(id, 0, nil, src[1000*worker:][:70_000])
				if got, _ := Compress(id, 0, nil, src); !bytes.Equal(got, want) {
					t.Errorf("%v depends on what it compressed before", id)
				}
				expectPage(t, id, want, src)
			})
		}
		group.Wait()
	}
}

func TestWrongSizeOrCutPage(t *testing.T) {
	src := text(5000)
	for _, id := range written {
		stored := compress(t, id, 0, src)
		for _, size := range []int{-1, 0, len(src) - 100, len(src) - 1, len(src) + 1} {
			expectCorrupt(t, id, stored, size)
		}
		for _, n := range []int{0, 1, len(stored) / 2, len(stored) - 1} {
			expectCorrupt(t, id, stored[:n], len(src))
		}
		expectPage(t, id, stored, src)
		expectPage(t, id, nil, nil)
	}
}

func TestHugeClaimTakesLittleMemory(t *testing.T) {
	for _, id := range written {
		stored := compress(t, id, 0, noise(100<<10))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expectCorrupt(t, id, stored, math.MaxInt32)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 32<<20 {
			t.Errorf("%v allocated %d bytes", id, taken)
		}
	}
}

func TestPagesGrowPastTheTrustedSize(t *testing.T) {
	src := bytes.Repeat([]byte("0123456"), trustedSize/7+1000)
	for _, id := range []ID{Gzip, Brotli, Zstd} {
		expectPage(t, id, compress(t, id, 1, src), src)
	}
	var unsized bytes.Buffer
	w, err := zstd.NewWriter(&unsized)
	if err == nil {
		_, err = w.Write(src)
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	expectPage(t, Zstd, unsized.Bytes(), src)
}

func TestGzipMembersAndChecksum(t *testing.T) {
	src := text(1000)
	stored := slices.Concat(compress(t, Gzip, 0, src[:300]), compress(t, Gzip, 0, src[300:]))
	expectPage(t, Gzip, stored, src)
	r, err := stdgzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, src) {
		t.Errorf("compress/gzip read %d bytes, error %v", len(got), err)
	}
	stored[len(stored)-5]++
	expectCorrupt(t, Gzip, stored, len(src))
}

func TestLegacyLZ4(t *testing.T) {
	src := text(3000)
	size := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	block := func(b []byte) []byte {
		stored := compress(t, LZ4Raw, 0, b)
		return append(size(len(stored)), stored...)
	}
	var frame bytes.Buffer
	w := lz4.NewWriter(&frame)
	if _, err := w.Write(src); err != nil || w.Close() != nil {
		t.Fatal("cannot write a frame")
	}
	for _, stored := range [][]byte{
		slices.Concat(size(3000), block(src)),
		slices.Concat(size(1000), block(src[:1000]), size(2000), block(src[1000:])),
		slices.Concat(size(3000), block(src[:1000]), block(src[1000:])),
		frame.Bytes(),
		compress(t, LZ4Raw, 0, src),
	} {
		expectPage(t, LZ4, stored, src)
		expectCorrupt(t, LZ4, stored, len(src)-1)
		expectCorrupt(t, LZ4, stored, len(src)+1)
		expectCorrupt(t, LZ4, stored[:len(stored)/2], len(src))
	}
	expectPage(t, LZ4, size(0), nil)
	expectPage(t, LZ4, append(size(0), block(nil)...), nil)
}

func TestUnsupportedCodecsAreNamed(t *testing.T) {
	for id, name := range map[ID]string{LZO: "LZO", 8: "codec 8", -1: "codec -1"} {
		_, readErr := Decompress(id, new(pool.Pool), []byte{0}, 1)
		_, writeErr := Compress(id, 0, nil, []byte{0})
		for _, err := range []error{readErr, writeErr} {
			if !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s: error %v", name, err)
			}
		}
	}
	if err := Check(LZ4, 0); !errors.Is(err, fault.ErrUnsupported) {
		t.Errorf("writing the old LZ4: error %v", err)
	}
}

func FuzzDecompress(f *testing.F) {
	for _, id := range written {
		f.Add(uint8(id), compress(f, id, 0, text(300)), uint16(300))
	}
	var p pool.Pool
	f.Fuzz(func(t *testing.T, id uint8, stored []byte, size uint16) {
		page, err := Decompress(ID(id%8), &p, stored, int(size))
		if err == nil && len(page) != int(size) {
			t.Errorf("got %d bytes, want %d", len(page), size)
		}
		if err != nil && !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("error of no kind: %v", err)
		}
		p.Put(page)
	})
}
