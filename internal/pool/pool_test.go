package pool

import (
	"bytes"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/unsafecast"
)

func TestBuffersAreAlignedSeparateAndReused(t *testing.T) {
	var p Pool
	var held [][]byte
	for n := 1; n < 6<<20; n += n/2 + 1 {
		b := p.Get(n)
		if len(b) != n || unsafecast.Padding(b, alignment) != 0 || cap(b) > max(2*n, 512) {
			t.Fatalf("Get(%d): length %d, capacity %d, padding %d", n, len(b), cap(b), unsafecast.Padding(b, alignment))
		}
		copy(b[:cap(b)], bytes.Repeat([]byte{byte(len(held))}, cap(b)))
		held = append(held, b)
	}
	for i, b := range held {
		if bytes.Count(b[:cap(b)], []byte{byte(i)}) != cap(b) {
			t.Fatalf("the buffer of %d bytes overlaps another", len(b))
		}
		p.Put(b[:0])
		if again := p.Get(len(b)); &again[0] != &b[0] {
			t.Fatalf("the buffer of %d bytes was not reused", len(b))
		}
	}
}

func TestAllocatorZeroesWhatItHandsOut(t *testing.T) {
	var p Pool
	for _, n := range []int{100, 1000} {
		p.Put(append(p.Get(n)[:0], bytes.Repeat([]byte{0xff}, n)...))
	}
	b := p.Allocate(100)
	b[0] = 7
	b = p.Reallocate(1000, b)
	if !bytes.Equal(b, append([]byte{7}, make([]byte, 999)...)) {
		t.Errorf("got %v", b)
	}
}

func TestReserveKeepsContentsAndFreesAll(t *testing.T) {
	checked := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer checked.AssertSize(t, 0)
	for _, a := range []Allocator{new(Pool), checked} {
		var got, want []int64
		for i := range int64(1000) {
			got, want = append(Reserve(a, got, 1), i), append(want, i)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%T: got %v", a, got)
		}
		Release(a, got)
	}
}

func TestReleasedSlicesAreReused(t *testing.T) {
	for _, a := range []Allocator{new(Pool), Dirty(new(Pool))} {
		const size = 5000 // which is not the size of a class
		first := Make[byte](a, size)
		Release(a, first)
		if again := Make[byte](a, size); &again[0] != &first[0] {
			t.Errorf("%T: the slice did not return to the pool", a)
		}
	}
}
