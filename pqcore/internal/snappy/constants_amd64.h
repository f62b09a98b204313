// 32-byte constants: the same 16 bytes in both lanes, one byte throughout, or one 32-bit value throughout.

#define LANES(name, low, high) \
	DATA  name<>+0(SB)/8, $(low)   \
	DATA  name<>+8(SB)/8, $(high)  \
	DATA  name<>+16(SB)/8, $(low)  \
	DATA  name<>+24(SB)/8, $(high) \
	GLOBL name<>(SB), RODATA|NOPTR, $32

#define BYTES(name, value) LANES(name, (value)*0x0101010101010101, (value)*0x0101010101010101)

#define DWORDS(name, value) LANES(name, (value)*0x100000001, (value)*0x100000001)
