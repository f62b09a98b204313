//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// useAVX2 selects the one assembly tier. It names every extension that any kernel uses.
var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ
