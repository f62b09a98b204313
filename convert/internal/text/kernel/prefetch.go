package kernel

// PrefetchCells asks the cache for what follows some cells of a CSV window: their text, and their positions in ends.
// The cells end at ends[0], ends[stride] and so on. It is only a hint, so its portable twin is to do nothing.
func PrefetchCells(text []byte, ends []uint32, stride int) {
	if usePrefetchAsm() && len(ends) > 0 && stride > 0 {
		prefetchCellsAsm(text, ends, stride)
	}
}

// Prefetch asks the cache for all of b.
func Prefetch(b []byte) {
	if usePrefetchAsm() && len(b) > 0 {
		prefetchAsm(b)
	}
}
