//go:build !purego

package tier

import "golang.org/x/sys/cpu"

// AVX2 selects the one assembly tier. It names every extension that any kernel uses. Only Each changes it.
var AVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ &&
	cpu.X86.HasFMA

// Each runs a test with each tier that this processor has. Nothing may run beside it.
func Each(test func(name string)) {
	if AVX2 {
		test("avx2")
		defer func() { AVX2 = true }()
	}
	AVX2 = false
	test("portable")
}
