// The kernels that parse text hold one cell in each 64-bit lane, eight bytes of it at a time.
//
//	DI   destination     AX   cells done         R8 to R11  the four cells' starts or ends
//	SI   text            CX   cells to do        Y13        not zero where a cell is refused
//	BX   spans           Y15  limits of a span   Y14        zero

#define LANES(name, v) \
	DATA  name<>+0(SB)/8, $v; \
	DATA  name<>+8(SB)/8, $v; \
	DATA  name<>+16(SB)/8, $v; \
	DATA  name<>+24(SB)/8, $v; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

// HALVES makes a constant whose 128-bit halves are equal, as byte shuffles need.
#define HALVES(name, low, high) \
	DATA  name<>+0(SB)/8, $low; \
	DATA  name<>+8(SB)/8, $high; \
	DATA  name<>+16(SB)/8, $low; \
	DATA  name<>+24(SB)/8, $high; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

LANES(one, 1)
LANES(ten, 10)
LANES(margin, 32)
LANES(laneBits, 64)
LANES(allOnes, -1)
LANES(tenThousand, 10000)
LANES(byTen, 0x010a010a010a010a)
LANES(byHundred, 0x0001006400010064)

// BEGIN loads the arguments that all these kernels share.
#define BEGIN \
	MOVQ         dst_base+0(FP), DI; \
	MOVQ         text_base+24(FP), SI; \
	MOVQ         cells_base+48(FP), BX; \
	MOVQ         cells_len+56(FP), CX; \
	VPBROADCASTQ limits+72(FP), Y15; \
	VPXOR        Y14, Y14, Y14; \
	ANDQ         $~3, CX; \
	XORL         AX, AX

// PLACES loads the starts (0) or the ends (4) of the next four cells.
#define PLACES(half) \
	MOVL half(BX)(AX*8), R8; \
	MOVL half+8(BX)(AX*8), R9; \
	MOVL half+16(BX)(AX*8), R10; \
	MOVL half+24(BX)(AX*8), R11

// GROUP jumps to done unless four more cells are within the limits. It leaves their starts loaded, their lengths in
// Y0, and all ones in Y2 for the empty ones.
#define GROUP \
	CMPQ     AX, CX; \
	JAE      done; \
	VMOVDQU  (BX)(AX*8), Y0; \
	VPSLLQ   $32, Y0, Y1; \
	VPSUBD   Y1, Y0, Y0; \
	VPSUBD   margin<>(SB), Y0, Y1; \
	VPMAXUD  Y15, Y1, Y1; \
	VPXOR    Y15, Y1, Y1; \
	VPTEST   Y1, Y1; \
	JNZ      done; \
	VPSRLQ   $32, Y0, Y0; \
	VPCMPEQQ Y14, Y0, Y2; \
	PLACES(0)

// WORDS loads eight bytes of each cell, at an offset from its place. It overwrites Y12.
#define WORDS(offset, y) \
	VPBROADCASTQ offset(SI)(R8*1), y; \
	VPBROADCASTQ offset(SI)(R9*1), Y12; \
	VPBLENDD     $0x0c, Y12, y, y; \
	VPBROADCASTQ offset(SI)(R10*1), Y12; \
	VPBLENDD     $0x30, Y12, y, y; \
	VPBROADCASTQ offset(SI)(R11*1), Y12; \
	VPBLENDD     $0xc0, Y12, y, y

// AT_MOST refuses a cell if a byte of y is above the same byte of limits. It overwrites Y12.
#define AT_MOST(limits, y) \
	VPSUBUSB limits<>(SB), y, Y12; \
	VPOR     Y12, Y13, Y13

// VALUE turns eight digits, the most significant first in memory, into their value. It overwrites Y12.
#define VALUE(y) \
	VPMADDUBSW byTen<>(SB), y, y; \
	VPMADDWD   byHundred<>(SB), y, y; \
	VPSRLQ     $32, y, Y12; \
	VPMULUDQ   tenThousand<>(SB), y, y; \
	VPADDQ     Y12, y, y

// ACCEPT jumps to done if a cell that is not empty was refused.
#define ACCEPT \
	VPTEST Y13, Y2; \
	JCC    done
