//go:build !purego

package simd

// These kernels take one or more whole steps of input: eight values, unless a comment says otherwise.
// Their callers check every length, and leave the rest to the portable twin.

// These need packWindow bytes at the last group, and widths up to 32.

//go:noescape
func unpack16AVX2(dst []uint16, src []byte, width int)

//go:noescape
func unpack32AVX2(dst []uint32, src []byte, width int)

//go:noescape
func unpack64AVX2(dst []uint64, src []byte, width int)

//go:noescape
func pack16AVX2(dst []byte, src []uint16, width int)

//go:noescape
func pack32AVX2(dst []byte, src []uint32, width int)

// These stop before a group with an index over last.

//go:noescape
func gather32AVX2(dst, dict, indices []uint32, last uint32) int

//go:noescape
func gather64AVX2(dst, dict []uint64, indices []uint32, last uint32) int

//go:noescape
func gatherPaddedAVX2(ends []int32, data []byte, at int, dict []byte, size int, indices []uint32, last uint32) int

// These take any number of values, and stop before one that they cannot move in whole vectors.

//go:noescape
func gatherBytesAVX2(ends []int32, data []byte, at int, offsets []int32, dict []byte, indices []uint32) int

//go:noescape
func splitPlainAVX2(ends []int32, data []byte, at int, src []byte) (values, consumed int)

//go:noescape
func joinPlainAVX2(dst []byte, offsets []int32, data []byte) (values, size int)

// These fill the last 8*len(valid) slots from the back, and return how many bytes of valid they did not reach.

//go:noescape
func expand32AVX2(values []uint32, dense int, valid []byte) (left int)

//go:noescape
func expand64AVX2(values []uint64, dense int, valid []byte) (left int)

//go:noescape
func expandEndsAVX2(values []int32, dense int, valid []byte) (left int)

// These take any number of bytes of mask, and stop when dst has no room for eight values.

//go:noescape
func compact32AVX2(dst, src []uint32, mask []byte) (used, kept int)

//go:noescape
func compact64AVX2(dst, src []uint64, mask []byte) (used, kept int)

//go:noescape
func ranksAVX2(dst []int32, members, mask []byte) (used, kept int)

// Steps of 64 bytes.

//go:noescape
func minMaxInt32AVX2(lanes *[64]byte, v []byte) (nans int)

//go:noescape
func minMaxUint32AVX2(lanes *[64]byte, v []byte) (nans int)

//go:noescape
func minMaxInt64AVX2(lanes *[64]byte, v []byte) (nans int)

//go:noescape
func minMaxFloat32AVX2(lanes *[64]byte, v []byte) (nans int)

//go:noescape
func minMaxFloat64AVX2(lanes *[64]byte, v []byte) (nans int)

// Any number of values.

//go:noescape
func findRun16AVX2(v []uint16, groups int) int

//go:noescape
func findRun32AVX2(v []uint32, groups int) int

// 32 bytes or more.

//go:noescape
func runLengthAVX2(b []byte, word uint64) int

//go:noescape
func fillAVX2(b []byte, word uint64)

// Steps of one word of dst, which for extractBitsAVX2 is at least as long as mask.

//go:noescape
func atLeastAVX2(dst []uint64, levels []uint16, threshold uint16) int

//go:noescape
func extractBitsAVX2(dst, src, mask []uint64) int

// Steps of 16 values, of 4 or 8 bytes.

//go:noescape
func interleaveAVX2(values, streams []byte, width, stride int)

//go:noescape
func deinterleaveAVX2(values, streams []byte, width, stride int)

// Steps of 32 bytes, and of 128 for isASCIIAVX2.

//go:noescape
func prefixSum32AVX2(v []byte, start, step uint64)

//go:noescape
func prefixSum64AVX2(v []byte, start, step uint64)

//go:noescape
func countBitsAVX2(b []byte) int

//go:noescape
func validPrefixAVX2(b []byte) bool

//go:noescape
func isASCIIAVX2(b []byte) bool
