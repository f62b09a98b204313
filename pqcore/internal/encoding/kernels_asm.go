//go:build (amd64 || arm64) && !purego

package encoding

// These are lookUpHomes for up to 64 keys. known is the bytes of the keys in the table.

//go:noescape
func lookUpHomes32Asm(dst, keys []uint32, known []byte, slots []uint32, multiplier uint64, shift uint) uint64

//go:noescape
func lookUpHomes64Asm(dst []uint32, keys []uint64, known []byte, slots []uint32, multiplier uint64, shift uint) uint64

// ownKeysAsm takes a positive multiple of four keys.
//
//go:noescape
func ownKeysAsm(keys []uint64, offsets []int32, data []byte) bool

// These take a positive multiple of four numbers, which is the length of their first argument.

//go:noescape
func scaleUpAsm(dst, doubles []uint64, factor, rounder float64) bool

//go:noescape
func scaleDownAsm(numbers []uint64, factor, rounder float64)

//go:noescape
func subtractAsm(dst []uint32, numbers []uint64, least uint64)

//go:noescape
func addAsm(numbers []uint64, least uint64)
