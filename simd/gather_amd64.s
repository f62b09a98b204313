//go:build !purego

#include "textflag.h"

// Indices are checked eight at a time, and then looked up with plain loads. The gather instructions are slower than
// that on AMD processors, and on Intel's that have the Downfall microcode.

#define BEGIN \
	MOVQ         dst_base+0(FP), DI      \
	MOVQ         dict_base+24(FP), R8    \
	MOVQ         indices_base+48(FP), SI \
	MOVQ         indices_len+56(FP), CX  \
	MOVL         last+72(FP), AX         \
	VMOVD        AX, X7                  \
	VPBROADCASTD X7, Y7                  \
	XORL         DX, DX

#define CHECK \
	VPMAXUD   (SI)(DX*4), Y7, Y0 \
	VPCMPEQD  Y7, Y0, Y0         \
	VPMOVMSKB Y0, AX             \
	INCL      AX                 \
	JNZ       done

// TWO loads indices i and i+1 into AX and BX.
#define TWO(i) \
	MOVQ  (4*i)(SI)(DX*4), BX \
	MOVL  BX, AX              \
	SHRQ  $32, BX

#define NEXT \
	ADDQ $8, DX         \
	CMPQ DX, CX         \
	JB   loop           \
done:                       \
	MOVQ DX, ret+80(FP) \
	VZEROUPPER          \
	RET

#define TWO32(i) \
	TWO(i)                    \
	MOVL (R8)(AX*4), AX       \
	MOVL (R8)(BX*4), BX       \
	MOVL AX, (4*i)(DI)(DX*4)  \
	MOVL BX, (4*i+4)(DI)(DX*4)

// func gather32AVX2(dst, dict, indices []uint32, last uint32) int
TEXT ·gather32AVX2(SB), NOSPLIT, $0-88
	BEGIN
	PCALIGN $32

loop:
	CHECK
	TWO32(0)
	TWO32(2)
	TWO32(4)
	TWO32(6)
	NEXT

#define TWO64(i) \
	TWO(i)                     \
	VMOVQ   (R8)(AX*8), X0     \
	VMOVHPS (R8)(BX*8), X0, X0 \
	VMOVDQU X0, (8*i)(DI)(DX*8)

// func gather64AVX2(dst, dict []uint64, indices []uint32, last uint32) int
TEXT ·gather64AVX2(SB), NOSPLIT, $0-88
	BEGIN
	PCALIGN $32

loop:
	CHECK
	PREFETCHT0 1024(DI)(DX*8)
	TWO64(0)
	TWO64(2)
	TWO64(4)
	TWO64(6)
	NEXT
