//go:build !amd64 || purego

package simd

// Without tier.AVX2 these are never called.

func unpack16AVX2([]uint16, []byte, int)                                       {}
func unpack32AVX2([]uint32, []byte, int)                                       {}
func unpack64AVX2([]uint64, []byte, int)                                       {}
func pack16AVX2([]byte, []uint16, int)                                         {}
func pack32AVX2([]byte, []uint32, int)                                         {}
func gather32AVX2([]uint32, []uint32, []uint32, uint32) int                    { return 0 }
func gather64AVX2([]uint64, []uint64, []uint32, uint32) int                    { return 0 }
func gatherPaddedAVX2([]int32, []byte, int, []byte, int, []uint32, uint32) int { return 0 }
func gatherBytesAVX2([]int32, []byte, int, []int32, []byte, []uint32) int      { return 0 }
func splitPlainAVX2([]int32, []byte, int, []byte) (int, int)                   { return 0, 0 }
func joinPlainAVX2([]byte, []int32, []byte) (int, int)                         { return 0, 0 }
func expand32AVX2([]uint32, int, []byte) int                                   { return 0 }
func expand64AVX2([]uint64, int, []byte) int                                   { return 0 }
func expandEndsAVX2([]int32, int, []byte) int                                  { return 0 }
func compact32AVX2([]uint32, []uint32, []byte) (int, int)                      { return 0, 0 }
func compact64AVX2([]uint64, []uint64, []byte) (int, int)                      { return 0, 0 }
func ranksAVX2([]int32, []byte, []byte) (int, int)                             { return 0, 0 }
func minMaxInt32AVX2(*[64]byte, []byte) int                                    { return 0 }
func minMaxUint32AVX2(*[64]byte, []byte) int                                   { return 0 }
func minMaxInt64AVX2(*[64]byte, []byte) int                                    { return 0 }
func minMaxFloat32AVX2(*[64]byte, []byte) int                                  { return 0 }
func minMaxFloat64AVX2(*[64]byte, []byte) int                                  { return 0 }
func findRun16AVX2([]uint16, int) int                                          { return 0 }
func findRun32AVX2([]uint32, int) int                                          { return 0 }
func runLengthAVX2([]byte, uint64) int                                         { return 0 }
func fillAVX2([]byte, uint64)                                                  {}
func atLeastAVX2([]uint64, []uint16, uint16) int                               { return 0 }
func extractBitsAVX2([]uint64, []uint64, []uint64) int                         { return 0 }
func interleaveAVX2([]byte, []byte, int, int)                                  {}
func deinterleaveAVX2([]byte, []byte, int, int)                                {}
func prefixSum32AVX2([]byte, uint64, uint64)                                   {}
func prefixSum64AVX2([]byte, uint64, uint64)                                   {}
func countBitsAVX2([]byte) int                                                 { return 0 }
func validPrefixAVX2([]byte) bool                                              { return false }
func isASCIIAVX2([]byte) bool                                                  { return false }
