//go:build !purego

#include "textflag.h"

// A prefetch cannot fault, so its address may lie past the end.

// func prefetchCellsAsm(text []byte, ends []uint32, stride int)
TEXT ·prefetchCellsAsm(SB), NOSPLIT, $0-56
	MOVQ text_base+0(FP), DI
	MOVQ ends_base+24(FP), SI
	MOVQ ends_len+32(FP), CX
	MOVQ stride+48(FP), DX
	XORL AX, AX

cell:
	MOVL       (SI)(AX*4), BX
	PREFETCHT0 96(DI)(BX*1)
	PREFETCHT0 64(SI)(AX*4)
	ADDQ       DX, AX
	CMPQ       AX, CX
	JB         cell
	RET

// func prefetchAsm(b []byte)
TEXT ·prefetchAsm(SB), NOSPLIT, $0-24
	MOVQ b_base+0(FP), DI
	MOVQ b_len+8(FP), CX

line:
	PREFETCHT0 (DI)
	ADDQ       $64, DI
	SUBQ       $64, CX
	JGT        line
	RET
