//go:build !(amd64 || arm64) || purego

package snappy

// These stand in for the assembly so that the package compiles. They are never called, because kernels.go chooses
// the portable twins in this build.

func decodeAsm([]byte, []byte, *[17][64]byte) bool { return false }
func probeAsm(*encoder, *byte)                     {}
func emitAsm(*encoder, *lane, *byte, *byte) int    { return 0 }
func lookUpWordsAsm(*wordEncoder, *byte, int, int) {}
func emitWordsAsm(*wordEncoder, *byte, []byte)     {}
