package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/float16"
)

const halfFractionBits, halfLeastExponent, halfInfinity = 10, -14, 0x7c00

// HalfBits returns the nearest 16-bit float to f, which is not NaN. arrow-go truncates instead.
func HalfBits(f float64) uint16 {
	sign, magnitude := uint16(math.Float64bits(f)>>63<<15), min(math.Abs(f), 1<<16)
	exponent := max(math.Ilogb(magnitude), halfLeastExponent)
	steps := math.RoundToEven(math.Ldexp(magnitude, halfFractionBits-exponent))
	return sign | uint16(min((exponent-halfLeastExponent)<<halfFractionBits+int(steps), halfInfinity))
}

// HalfValue returns the value of a 16-bit float.
func HalfValue(bits uint16) float64 {
	f := float64(float16.FromBits(bits).Float32())
	if bits&halfInfinity == 0 { // subnormal, which arrow-go misreads
		return math.Copysign(math.Ldexp(float64(bits%(1<<halfFractionBits)), halfLeastExponent-halfFractionBits), f)
	}
	return f
}
