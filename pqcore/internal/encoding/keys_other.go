//go:build !amd64 || purego

package encoding

// Without tier.AVX2 these are never called.

func lookUpHomes32AVX2([]uint32, []uint32, []byte, []uint32, uint64, uint) uint64 { return 0 }
func lookUpHomes64AVX2([]uint32, []uint64, []byte, []uint32, uint64, uint) uint64 { return 0 }
func ownKeysAVX2([]uint64, []int32, []byte) bool                                  { return false }
