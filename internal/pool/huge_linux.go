package pool

import "golang.org/x/sys/unix"

// adviseHugePages saves 511 of every 512 page faults. Go's runtime does not ask for huge pages itself.
func adviseHugePages(b []byte) {
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // only advice
}
