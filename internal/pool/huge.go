package pool

import "time"

const (
	hugePage = 2 << 20

	// A huge page faults in within about 0.1 ms, and 512 small ones within 1 ms. But a virtual machine may have returned
	// its large free blocks to the host, and getting one back takes several milliseconds. Small pages are then cheaper.
	slowHugePage = 2 * time.Millisecond

	// After a slow huge page, this many bytes get small ones. It may only have been that the thread was interrupted, so
	// the pause is short at first, and doubles while the huge pages stay slow.
	firstPause = 16 << 20
	lastPause  = 256 << 20
)

// hugePages asks for huge pages while they are quick to arrive.
type hugePages struct {
	pause     int // in bytes; zero if the last huge page was quick
	pauseLeft int
}

// allocate returns size bytes, which are at least a huge page.
func (h *hugePages) allocate(size int) []byte {
	b := allocateAligned(size, hugePage)
	if h.pauseLeft > 0 {
		h.pauseLeft -= size
		return b
	}
	adviseHugePages(b[:hugePage])
	start := time.Now()
	b[0] = 0 // the first write faults the page in
	if time.Since(start) > slowHugePage {
		h.pause = min(max(2*h.pause, firstPause), lastPause)
		h.pauseLeft = h.pause
		return b
	}
	h.pause = 0
	adviseHugePages(b[:size&^(hugePage-1)])
	return b
}
