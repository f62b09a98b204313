//go:build !purego

#include "textflag.h"

// A placeholder lets the package link while a kernel has no NEON version, and traps if kernels.go chooses it.
// Delete its line when the kernel is ported.
#define PLACEHOLDER(name) TEXT name(SB), NOSPLIT, $0; UNDEF

PLACEHOLDER(·prefetchCellsAsm)
PLACEHOLDER(·prefetchAsm)
