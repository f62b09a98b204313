//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// MASK joins the top bits of low and high in r. It overwrites R14.
#define MASK(low, high, r) \
	VPMOVMSKB low, r; \
	VPMOVMSKB high, R14; \
	SHLQ      $32, R14; \
	ORQ       R14, r

// POSITION writes the position of the lowest bit of AX and clears it. Past the last bit it writes junk.
#define POSITION(offset) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   R8, BX; \
	MOVL   BX, offset(DI)

#define FOUR_POSITIONS(offset) POSITION(offset); POSITION(offset+4); POSITION(offset+8); POSITION(offset+12)

// func csvIndexAVX2(s *csvState, ends []uint32, text []byte, base uint32, delimiter, quote byte)
TEXT ·csvIndexAVX2(SB), NOSPLIT, $8-62
	MOVQ         s+0(FP), R15
	MOVQ         ends_base+8(FP), DI
	MOVQ         text_base+32(FP), SI
	MOVQ         text_len+40(FP), AX
	MOVL         base+56(FP), R8
	TESTQ        AX, AX
	JZ           empty
	ADDQ         SI, AX
	MOVQ         AX, last-8(SP)
	MOVQ         csvState_count(R15), AX
	LEAQ         (DI)(AX*4), DI
	MOVQ         csvState_inside(R15), R9
	MOVQ         csvState_mayOpen(R15), R10
	MOVQ         csvState_closed(R15), R11
	MOVQ         csvState_lineEnds(R15), R12
	MOVBLZX      delimiter+60(FP), AX
	VMOVD        AX, X8
	VPBROADCASTB X8, Y8
	MOVBLZX      quote+61(FP), AX
	VMOVD        AX, X9
	VPBROADCASTB X9, Y9
	MOVL         $'\n', AX
	VMOVD        AX, X10
	VPBROADCASTB X10, Y10
	MOVL         $'\r', AX
	VMOVD        AX, X11
	VPBROADCASTB X11, Y11
	VPCMPEQB     X12, X12, X12

block:
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VPCMPEQB Y10, Y0, Y2
	VPCMPEQB Y10, Y1, Y3
	VPCMPEQB Y11, Y0, Y4
	VPCMPEQB Y11, Y1, Y5
	VPOR     Y4, Y2, Y2
	VPOR     Y5, Y3, Y3
	MASK(Y2, Y3, CX)          // line ends
	VPCMPEQB Y8, Y0, Y2
	VPCMPEQB Y8, Y1, Y3
	MASK(Y2, Y3, AX)
	ORQ      CX, AX           // separators
	VPCMPEQB Y9, Y0, Y2
	VPCMPEQB Y9, Y1, Y3
	MASK(Y2, Y3, DX)          // quotes

	// Multiplying by all ones without carries gives each bit the parity of the quotes up to it.
	VMOVQ      DX, X2
	VPCLMULQDQ $0, X12, X2, X2
	VMOVQ      X2, BX
	XORQ       BX, R9          // inside
	ANDNQ      AX, R9, AX
	ANDNQ      CX, R9, BX
	XORQ       BX, CX
	ORQ        CX, csvState_lines(R15)
	POPCNTQ    BX, BX
	ADDQ       BX, R12
	ANDNQ      DX, R9, CX      // closing
	LEAQ       (R11)(CX*2), BX // after closing
	MOVQ       CX, R11
	SHRQ       $63, R11
	XORQ       CX, DX          // opening
	ORQ        AX, CX          // what a quote may follow
	LEAQ       (R10)(CX*2), R14
	ANDNQ      DX, R14, R14
	MOVQ       CX, R10
	SHRQ       $63, R10
	ORQ        DX, CX
	ANDNQ      BX, CX, CX
	ORQ        CX, R14
	ORQ        R14, csvState_stray(R15)
	ANDQ       BX, DX
	ORQ        DX, csvState_doubled(R15)
	SARQ       $63, R9

	POPCNTQ AX, CX
	LEAQ    (DI)(CX*4), R13
	FOUR_POSITIONS(0)
	FOUR_POSITIONS(16)
	FOUR_POSITIONS(32)
	TESTQ   AX, AX
	JZ      next
	FOUR_POSITIONS(48)

more:
	TESTQ AX, AX
	JZ    next
	FOUR_POSITIONS(64)
	FOUR_POSITIONS(80)
	ADDQ  $32, DI
	JMP   more

next:
	MOVQ R13, DI
	ADDQ $64, SI
	ADDL $64, R8
	CMPQ SI, last-8(SP)
	JB   block

	SUBQ ends_base+8(FP), DI
	SHRQ $2, DI
	MOVQ DI, csvState_count(R15)
	MOVQ R9, csvState_inside(R15)
	MOVQ R10, csvState_mayOpen(R15)
	MOVQ R11, csvState_closed(R15)
	MOVQ R12, csvState_lineEnds(R15)
	VZEROUPPER

empty:
	RET

// func csvColumnAVX2(cells []Span, ends []uint32, stride int, text []byte, quote byte)
TEXT ·csvColumnAVX2(SB), NOSPLIT, $0-81
	MOVQ    cells_base+0(FP), DI
	MOVQ    cells_len+8(FP), CX
	MOVQ    ends_base+24(FP), SI
	MOVQ    stride+48(FP), DX
	MOVQ    text_base+56(FP), R8
	MOVQ    text_len+64(FP), R9
	MOVBLZX quote+80(FP), R10
	SHLQ    $2, DX
	TESTQ   R9, R9
	JNZ     rest
	MOVL    $1, AX
	VMOVQ   AX, X2
	VPBROADCASTQ X2, X2
	LEAQ    (DX)(DX*2), BX

four:
	CMPQ    CX, $4
	JB      rest
	VMOVQ   (SI), X0
	VMOVHPS (SI)(DX*1), X0, X0
	VMOVQ   (SI)(DX*2), X1
	VMOVHPS (SI)(BX*1), X1, X1
	VPADDD  X2, X0, X0
	VPADDD  X2, X1, X1
	VMOVDQU X0, (DI)
	VMOVDQU X1, 16(DI)
	LEAQ    (SI)(DX*4), SI
	ADDQ    $32, DI
	SUBQ    $4, CX
	JMP     four

rest:
	TESTQ CX, CX
	JZ    done

one:
	MOVL  (SI), AX
	MOVL  4(SI), BX
	INCL  AX
	CMPQ  AX, R9
	JAE   store
	XORL  R11, R11
	CMPB  R10, (R8)(AX*1)
	SETEQ R11
	ADDL  R11, AX
	SUBL  R11, BX

store:
	MOVL AX, (DI)
	MOVL BX, 4(DI)
	ADDQ DX, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  one

done:
	RET
