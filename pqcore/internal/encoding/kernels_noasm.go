//go:build !(amd64 || arm64) || purego

package encoding

// These stand in for the assembly so that the package compiles. They are never called, because kernels.go chooses
// the portable twins in this build.

func lookUpHomes32Asm([]uint32, []uint32, []byte, []uint32, uint64, uint) uint64 { return 0 }
func lookUpHomes64Asm([]uint32, []uint64, []byte, []uint32, uint64, uint) uint64 { return 0 }
func ownKeysAsm([]uint64, []int32, []byte) bool                                  { return false }
func scaleUpAsm([]uint64, []uint64, float64, float64) bool                       { return false }
func scaleDownAsm([]uint64, float64, float64)                                    {}
func subtractAsm([]uint32, []uint64, uint64)                                     {}
func addAsm([]uint64, uint64)                                                    {}
