//go:build !purego

#include "textflag.h"

// func scaleUpAsm(dst, doubles []uint64, factor, rounder float64) bool
TEXT ·scaleUpAsm(SB), NOSPLIT, $0-65
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         doubles_base+24(FP), SI
	VBROADCASTSD factor+48(FP), Y0
	VBROADCASTSD rounder+56(FP), Y1
	XORL         AX, AX

loop:
	VMOVDQU (SI)(AX*8), Y2
	VMULPD  Y0, Y2, Y3
	VADDPD  Y1, Y3, Y3
	VMOVDQU Y3, (DI)(AX*8)
	VSUBPD  Y1, Y3, Y3
	VDIVPD  Y0, Y3, Y3
	VPXOR   Y2, Y3, Y3
	VPTEST  Y3, Y3
	JNE     done
	ADDQ    $4, AX
	CMPQ    AX, CX
	JNE     loop

done:
	SETEQ ret+64(FP)
	VZEROUPPER
	RET

// func scaleDownAsm(numbers []uint64, factor, rounder float64)
TEXT ·scaleDownAsm(SB), NOSPLIT, $0-40
	MOVQ         numbers_base+0(FP), DI
	MOVQ         numbers_len+8(FP), CX
	VBROADCASTSD factor+24(FP), Y0
	VBROADCASTSD rounder+32(FP), Y1

loop:
	VMOVDQU (DI), Y2
	VSUBPD  Y1, Y2, Y2
	VDIVPD  Y0, Y2, Y2
	VMOVDQU Y2, (DI)
	ADDQ    $32, DI
	SUBQ    $4, CX
	JNE     loop
	VZEROUPPER
	RET

// func subtractAsm(dst []uint32, numbers []uint64, least uint64)
TEXT ·subtractAsm(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         numbers_base+24(FP), SI
	VPBROADCASTQ least+48(FP), X0
	VPBROADCASTD X0, X0

loop:
	VMOVDQU (SI), X1
	VSHUFPS $0x88, 16(SI), X1, X1 // the low halves
	VPSUBD  X0, X1, X1
	VMOVDQU X1, (DI)
	ADDQ    $32, SI
	ADDQ    $16, DI
	SUBQ    $4, CX
	JNE     loop
	RET

// func addAsm(numbers []uint64, least uint64)
TEXT ·addAsm(SB), NOSPLIT, $0-32
	MOVQ         numbers_base+0(FP), DI
	MOVQ         numbers_len+8(FP), CX
	VPBROADCASTQ least+24(FP), Y0

loop:
	VPADDQ  (DI), Y0, Y1
	VMOVDQU Y1, (DI)
	ADDQ    $32, DI
	SUBQ    $4, CX
	JNE     loop
	VZEROUPPER
	RET
