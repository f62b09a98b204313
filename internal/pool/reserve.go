package pool

import "github.com/chevron/chevron/internal/unsafecast"

// Reserve returns s, with its length and contents, and with capacity for n more elements, which are not zeroed.
// s is nil or from an earlier call with the same allocator. Its capacity is always the whole allocation.
func Reserve[T unsafecast.Plain](a Allocator, s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	capacity := max(len(s)+n, cap(s)+cap(s)/2)
	size := (capacity*unsafecast.Size[T]() + alignment - 1) &^ (alignment - 1)
	var b []byte
	// A Pool knows its buffers by their capacity, and would not take back one that was cut to size.
	switch a := a.(type) {
	case *Pool:
		b = a.Get(size)
	case dirty:
		b = a.Get(size)
	default:
		b = a.Allocate(size)[:size:size]
	}
	grown := append(unsafecast.Slice[T](b)[:0], s...)
	Release(a, s)
	return grown
}

// Make returns n elements that are not zeroed.
func Make[T unsafecast.Plain](a Allocator, n int) []T { return Reserve[T](a, nil, n)[:n] }

// Release frees a slice from Reserve or Make. It ignores nil.
func Release[T unsafecast.Plain](a Allocator, s []T) {
	if cap(s) > 0 {
		a.Free(unsafecast.Bytes(s[:cap(s)]))
	}
}

// For returns the Pool for buffers that a's owner never sees: a itself if it is one, that of a Paired, or a new one.
func For(a Allocator) *Pool {
	switch a := a.(type) {
	case *Pool:
		return a
	case Paired:
		return a.Scratch
	}
	return new(Pool)
}

// Paired is an Allocator that brings the Pool which For gives for it.
type Paired struct {
	Allocator
	Scratch *Pool
}
