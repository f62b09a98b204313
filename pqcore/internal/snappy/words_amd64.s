//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The method is described in words.go. Looking up and emitting are separate loops, and each loads its input a turn
// early, so that no load waits behind a store whose address takes long to compute.

#define TABLE(k) (wordEncoder_tables+(k<<(const_wordTableBits+1)))

// HASH gives the slot for the last 5+k bytes of the word in AX.
#define HASH(k, slot) \
	MOVQ  AX, slot        \
	SHRQ  $(24-8*k), slot \
	IMULQ R13, slot       \
	SHRQ  $(64-const_wordTableBits), slot

// COMPARE turns a table's entry into minus the distance, in 16 bits, and gives the bits in which the word there
// differs. That word is inside the input, because the tables start out naming the first.
#define COMPARE(entry, difference) \
	SUBL    R9, entry                       \
	MOVWLZX entry, entry                    \
	MOVQ    -65536(SI)(entry*1), difference \
	XORQ    AX, difference

// BETTER keeps the candidate with more equal bytes at its end, which is the one with the smaller difference.
#define BETTER(entry) \
	COMPARE(entry, R11) \
	CMPQ    R11, CX     \
	CMOVQCS R11, CX     \
	CMOVLCS entry, BX

// func lookUpWordsAsm(e *wordEncoder, words *byte, from, to int)
TEXT ·lookUpWordsAsm(SB), NOSPLIT, $0-32
	MOVQ e+0(FP), R8
	MOVQ words+8(FP), SI
	MOVQ from+16(FP), R9
	LEAQ wordEncoder_found(R8), DI
	MOVQ $0x9e3779b185ebca87, R13
	ADDQ R9, SI
	MOVQ (SI), R10
	PCALIGN $64

word:
	MOVQ    R10, AX
	MOVQ    8(SI), R10
	HASH(0, CX)
	HASH(1, R11)
	HASH(2, R12)
	MOVWLZX TABLE(0)(R8)(CX*2), BX
	MOVWLZX TABLE(1)(R8)(R11*2), DX
	MOVWLZX TABLE(2)(R8)(R12*2), R14
	MOVW    R9, TABLE(0)(R8)(CX*2)
	MOVW    R9, TABLE(1)(R8)(R11*2)
	MOVW    R9, TABLE(2)(R8)(R12*2)
	COMPARE(BX, CX)
	BETTER(DX)
	BETTER(R14)
	LZCNTQ  CX, CX // which every processor with BMI2 has
	SHRL    $3, CX
	NEGL    BX
	CMOVLEQ BX, CX // two bytes cannot express a distance of 65536
	MOVW    BX, (DI)
	MOVW    CX, 2(DI)
	ADDQ    $4, DI
	ADDQ    $8, SI
	ADDQ    $8, R9
	CMPQ    R9, to+24(FP)
	JB      word
	RET

// func emitWordsAsm(e *wordEncoder, room *byte, words []byte)
//
// DI is the place of the open literal's tag, and R11 that literal's length.
TEXT ·emitWordsAsm(SB), NOSPLIT, $0-40
	MOVQ e+0(FP), R8
	MOVQ room+8(FP), DI
	MOVQ words_base+16(FP), SI
	MOVQ words_len+24(FP), R10
	SHRQ $3, R10
	ADDQ wordEncoder_out(R8), DI
	MOVQ wordEncoder_literal(R8), R11
	XORL R9, R9
	XORL R12, R12
	XORL R14, R14
	MOVQ (SI), R13
	MOVL wordEncoder_found(R8), R15
	PCALIGN $64

word:
	MOVQ    R13, DX
	MOVWLZX R15, AX // the distance
	MOVL    R15, CX
	SHRL    $16, CX // the length
	INCQ    R9
	MOVQ    (SI)(R9*8), R13
	MOVL    wordEncoder_found(R8)(R9*4), R15
	MOVQ    DX, 1(DI)(R11*1)
	ADDQ    $8, R11
	CMPL    CX, $4
	JB      miss

	// An empty literal's tag is written too, and then overwritten.
	SUBQ CX, R11
	LEAL -4(R11*4), DX
	MOVB DX, (DI)
	CMPQ R11, $1
	ADCQ $0, R12
	CMPQ R14, R11
	ADCQ R11, DI
	XORL R11, R11

	// A copy from under 2048 bytes back takes two bytes, with the distance's high bits in its tag. Others take three.
	MOVL    AX, DX
	SHRL    $8, DX
	SHLL    $5, DX
	SUBL    $13, DX
	MOVL    AX, BX
	SHLL    $8, BX
	LEAL    -2(BX)(CX*4), BX
	CMPL    AX, $2048
	CMOVLCC R14, DX
	LEAL    (BX)(DX*1), BX
	MOVL    BX, (DI)
	SBBQ    $-3, DI

next:
	CMPQ R9, R10
	JB   word
	SUBQ room+8(FP), DI
	MOVQ DI, wordEncoder_out(R8)
	MOVQ R11, wordEncoder_literal(R8)
	MOVQ R12, wordEncoder_repeats(R8)
	RET

miss:
	// The literal ends while its tag can still hold its length.
	CMPQ R11, $56
	JB   next
	MOVB $((56-1)<<2), (DI)
	ADDQ $57, DI
	XORL R11, R11
	JMP  next
