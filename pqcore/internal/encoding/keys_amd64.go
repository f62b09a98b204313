//go:build !purego

package encoding

//go:noescape
func lookUpHomes32AVX2(dst, keys []uint32, known []byte, slots []uint32, times uint64, shift uint) uint64

//go:noescape
func lookUpHomes64AVX2(dst []uint32, keys []uint64, known []byte, slots []uint32, times uint64, shift uint) uint64

// ownKeysAVX2 takes a positive multiple of four keys.
//
//go:noescape
func ownKeysAVX2(keys []uint64, offsets []int32, data []byte) bool
