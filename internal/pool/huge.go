package pool

import "time"

const (
	hugePage = 2 << 20

	// A huge page faults in within about 0.1 ms, and 512 small ones within 1 ms. But a virtual machine may have returned
	// its large free blocks to the host, and getting one back takes several milliseconds. Small pages are then cheaper.
	slowHugePage = 2 * time.Millisecond
)

// hugePages asks for huge pages until one turns out slow.
type hugePages struct{ slow bool }

// allocate returns size bytes, which are at least a huge page.
func (h *hugePages) allocate(size int) []byte {
	b := allocateAligned(size, hugePage)
	if h.slow {
		return b
	}
	adviseHugePages(b[:hugePage])
	start := time.Now()
	b[0] = 0 // the first write faults the page in
	h.slow = time.Since(start) > slowHugePage
	if !h.slow {
		adviseHugePages(b[:size&^(hugePage-1)])
	}
	return b
}
