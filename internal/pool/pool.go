// Package pool recycles byte buffers. Fresh memory costs a page fault or a clear, which is more than decoding into it.
package pool

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/chevron/chevron/internal/unsafecast"
)

const (
	alignment = 64 // what Arrow recommends

	// Buffers up to maxCarved are cut from slabs that are backed by huge pages. A small job never needs a slab.
	maxCarved       = 2 << 20
	slabSize        = 8 << 20
	bytesBeforeSlab = 2 << 20

	// Larger buffers go back to the garbage collector once this many of their bytes lie idle.
	maxIdleLarge = 64 << 20

	classesPerDoubling = 4
)

// Allocator has the methods of arrow-go's memory.Allocator, for packages that do not import it.
type Allocator interface {
	Allocate(size int) []byte
	Reallocate(size int, b []byte) []byte
	Free(b []byte)
}

// A Pool is a free list for each size class. The zero value is ready, and safe for concurrent use.
// It is an Allocator too. Its memory is the garbage collector's, so a buffer need not come back.
type Pool struct {
	mu        sync.Mutex                        // guards all the other fields
	free      [64 * classesPerDoubling][][]byte // by size class
	spare     [][]byte                          // the ranges of slabs that are in no buffer, shortest first
	allocated int                               // the bytes taken from the runtime for buffers up to maxCarved
	// The bytes in the free lists.
	idleSmall, idleLarge int

	huge hugePages
}

// classOf returns the smallest class that holds n bytes, and that class's size.
func classOf(n int) (class, size int) {
	n = max(n, alignment*classesPerDoubling+1)
	shift := bits.Len(uint(n-1)) - 3
	eighths := (n-1)>>shift + 1 // of the next power of two; 5 to 8
	return shift*classesPerDoubling + eighths - 5, eighths << shift
}

// Get returns n aligned bytes that hold whatever was there before. The caller may use the whole capacity.
func (p *Pool) Get(n int) []byte {
	class, size := classOf(n)
	p.mu.Lock()
	defer p.mu.Unlock()
	// A somewhat larger buffer will do. Small ones are so many that the excess adds up, and idle ones can be merged.
	last := class + 1
	if size > maxCarved/8 {
		last = class + classesPerDoubling - 1
	}
	for c := class; c <= last; c++ {
		if list := p.free[c]; len(list) > 0 {
			b := list[len(list)-1]
			list[len(list)-1] = nil
			p.free[c] = list[:len(list)-1]
			if cap(b) > maxCarved {
				p.idleLarge -= cap(b)
			} else {
				p.idleSmall -= cap(b)
			}
			return b[:n]
		}
	}
	switch {
	case size > maxCarved:
		p.dropIdleLarge(maxIdleLarge / 4)
		return p.huge.allocate(size)[:n]
	case p.allocated+size <= bytesBeforeSlab:
		p.allocated += size
		return allocateAligned(size, alignment)[:n]
	}
	return p.carve(size)[:n]
}

// dropIdleLarge makes way for a large buffer that none of the idle ones suited.
func (p *Pool) dropIdleLarge(keep int) {
	for class := len(p.free) - 1; p.idleLarge > keep; {
		if list := p.free[class]; len(list) == 0 {
			class--
		} else {
			p.idleLarge -= cap(list[0])
			p.free[class] = slices.Delete(list, 0, 1)
		}
	}
}

// Put takes back a buffer that Get returned, at any length. It ignores nil.
func (p *Pool) Put(b []byte) {
	class, size := classOf(cap(b))
	if size != cap(b) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if size > maxCarved {
		if p.idleLarge+size > maxIdleLarge {
			return
		}
		p.idleLarge += size
	} else {
		p.idleSmall += size
	}
	p.free[class] = append(p.free[class], b)
}

// Grow returns b, with its length and contents, and with capacity for n more bytes. b is nil or from Get.
func (p *Pool) Grow(b []byte, n int) []byte {
	if n <= cap(b)-len(b) {
		return b
	}
	grown := p.Get(max(len(b)+n, cap(b)+cap(b)/2))[:len(b)]
	copy(grown, b)
	p.Put(b)
	return grown
}

// Allocate returns zeroed bytes, which arrow-go's builders expect.
func (p *Pool) Allocate(size int) []byte {
	b := p.Get(size)
	clear(b)
	return b
}

// Reallocate resizes b and zeroes the bytes that it gains.
func (p *Pool) Reallocate(size int, b []byte) []byte {
	kept := min(len(b), size)
	b = p.Grow(b, size-len(b))[:size]
	clear(b[kept:])
	return b
}

// Free is Put.
func (p *Pool) Free(b []byte) { p.Put(b) }

// Dirty returns an allocator for callers that write every byte they keep: a Pool skips its zeroing.
func Dirty(a Allocator) Allocator {
	if p, ok := a.(*Pool); ok {
		return dirty{p}
	}
	return a
}

type dirty struct{ *Pool }

func (d dirty) Allocate(size int) []byte             { return d.Get(size) }
func (d dirty) Reallocate(size int, b []byte) []byte { return d.Grow(b, size-len(b))[:size] }

// allocateAligned always leaves a byte unused at the end, so memory from two calls is never adjacent.
func allocateAligned(size, to int) []byte {
	b := make([]byte, size+to)
	return b[unsafecast.Padding(b, to):][:size:size]
}
