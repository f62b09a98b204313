package kernel

import "github.com/chevron/chevron/internal/cpu"

// Each line chooses between the assembly of one kernel and its portable twin, by naming the instruction sets that
// the kernel is written for. These are functions so that tests can switch, and the compiler inlines them.

func useCSVColumnAsm() bool      { return cpu.AVX2 || cpu.NEON }
func useCSVIndexAsm() bool       { return cpu.AVX2 || cpu.NEON }
func useJSONMarksAsm() bool      { return cpu.AVX2 || cpu.NEON }
func usePrefetchAsm() bool       { return cpu.AVX2 }
func useTextCopyAsm() bool       { return cpu.AVX2 || cpu.NEON }
func useTextDatesAsm() bool      { return cpu.AVX2 || cpu.NEON }
func useTextFloatsAsm() bool     { return cpu.AVX2 || cpu.NEON }
func useTextIntsAsm() bool       { return cpu.AVX2 || cpu.NEON }
func useTextPresentAsm() bool    { return cpu.AVX2 || cpu.NEON }
func useTextTimestampsAsm() bool { return cpu.AVX2 || cpu.NEON }
