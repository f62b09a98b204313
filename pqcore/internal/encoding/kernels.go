package encoding

import "github.com/chevron/chevron/internal/cpu"

// Each line chooses between the assembly of one kernel and its portable twin, by naming the instruction sets that
// the kernel is written for. These are functions so that tests can switch, and the compiler inlines them.

func useLookUpHomesAsm() bool { return cpu.AVX2 }
func useOwnKeysAsm() bool     { return cpu.AVX2 }
func useStashAsm() bool       { return cpu.AVX2 }
