package render

import (
	"math"
	"math/bits"
	"strconv"
)

// Floats outside this range get an exponent.
const (
	leastPlainFloat = 1e-4
	plainFloatLimit = 1e15
)

// appendFloat writes the fewest digits that read back as f, and in a way that reads back as a float. The width is 32
// or 64 bits.
func appendFloat(dst []byte, f float64, width int) ([]byte, valueKind) {
	dst, c := spareCell(dst)
	kind := kindLiteral
	if f-f != 0 { // NaN or infinite
		kind = kindPlain
	}
	if width == 64 {
		return dst[:len(dst)+c.putDouble(f)], kind
	}
	return dst[:len(dst)+c.putFloat(f, width)], kind
}

// putDouble has a short way for prices and measurements, which have up to four decimals. No two numbers of at most 15
// digits read back as the same double, so one that reads back as f is the shortest.
func (c *cell) putDouble(f float64) int {
	const limit = 1e11
	magnitude := math.Abs(f)
	scaled, isExact := inTenThousandths(magnitude)
	if !isExact || magnitude >= limit {
		return c.putFloat(f, 64)
	}
	at := c.putSign(math.Float64bits(f))
	whole := uint64(int64(magnitude))
	decimals := fourDigits[scaled-whole*tenThousand]
	if whole < uint64(len(fourDigits)) {
		at = c.putSmallUint(at, whole)
	} else {
		at = c.putUint(at, whole)
	}
	c.putWord(at, (uint64(decimals)|asciiZeros)<<8|'.')
	return at + 1 + (bits.Len32(decimals|1)+7)>>3
}

const tenThousand = 10000

// inTenThousandths rounds a magnitude to four decimals, and reports whether those read back as it.
func inTenThousandths(magnitude float64) (scaled uint64, isExact bool) {
	n := int64(magnitude*tenThousand + 0.5)
	return uint64(n), float64(n)/tenThousand == magnitude
}

// putFloat does the plain range itself, where 64-bit products are exact, and leaves the rest to strconv.
//
// The magnitude is mantissa / 2^shift. It is scaled by the power of ten that puts its neighbours from 1 to 10 away.
// The numbers that read back as f lie within half that distance, so they include the nearest integer and at most one
// multiple of ten. That multiple has the fewest digits, if there is one. The two bounds are never integers, so it
// does not matter how they would round.
func (c *cell) putFloat(f float64, width int) int {
	const fractionBits, bias, narrowing = 52, 1023, 52 - 23
	raw := math.Float64bits(f)
	mantissa := raw&(1<<fractionBits-1) | 1<<fractionBits
	shift := bias + fractionBits - int(raw>>fractionBits&0x7ff)
	magnitude := raw &^ (1 << 63) // whose bits compare as its value does
	isPlain := magnitude >= math.Float64bits(leastPlainFloat) && magnitude < math.Float64bits(plainFloatLimit)
	if width == 32 {
		// A power of two has a nearer neighbour below. That only matters if its exact digits are too many to print.
		isPlain = isPlain && (mantissa != 1<<fractionBits || magnitude >= math.Float64bits(1))
		mantissa >>= narrowing
		shift -= narrowing
	}
	if !isPlain || shift < 1 {
		return len(appendRareFloat(c[:0], f, width))
	}

	scale := &floatScales[shift]
	const halfStep = 1 << (scaleSpareBits - 1)
	middle := mantissa << scaleSpareBits
	below, _ := bits.Mul64(middle-halfStep, scale.factor)
	above, _ := bits.Mul64(middle+halfStep, scale.factor)
	scaled, rest := bits.Mul64(middle, scale.factor)
	_, roundsUp := bits.Add64(rest, 1<<63-1, scaled&1) // a tie goes to the even digit
	scaled += roundsUp
	if tens := above / 10 * 10; tens > below {
		scaled = tens
	}

	at := c.putSign(raw)
	if scale.decimals > 16 {
		return c.putSmallFloat(at, scaled, scale.decimals)
	}
	whole := mantissa >> (shift & 63)
	fraction := scaled*powersOfTen[16-scale.decimals] - whole*sixteenDigits // overflows cancel
	if whole < uint64(len(fourDigits)) {
		at = c.putSmallUint(at, whole)
	} else {
		at = c.putUint(at, whole)
	}
	c[at&31] = '.'
	return c.putFraction(at+1, fraction)
}

// putFraction stores 16 decimals without their trailing zeros, but at least one, and returns their end.
func (c *cell) putFraction(at int, fraction uint64) int {
	high := fraction / eightDigits
	digits := spreadDigits(high)
	if low := fraction - high*eightDigits; low != 0 {
		c.putWord(at, digits|asciiZeros)
		at += 8
		digits = spreadDigits(low)
	}
	c.putWord(at, digits|asciiZeros)
	return at + (bits.Len64(digits|1)+7)>>3
}

// putSmallFloat stores a number below one, which has from 17 to 20 decimals, and returns its end.
func (c *cell) putSmallFloat(at int, scaled uint64, decimals int) int {
	at = len(appendFixed(append(c[:at], '0', '.'), scaled/sixteenDigits, decimals-16))
	if rest := scaled % sixteenDigits; rest != 0 {
		return c.putFraction(at, rest)
	}
	for c[at-1] == '0' {
		at--
	}
	return at
}

// A floatScale multiplies by ten to the decimals, and divides by a power of two.
type floatScale struct {
	factor   uint64 // from 1 to 10, with scaleSpareBits before the binary point
	decimals int
}

const (
	scaleSpareBits = 4
	maxPlainShift  = 66 // that of leastPlainFloat
)

// floatScales has the scale for each shift.
var floatScales = func() (scales [maxPlainShift + 1]floatScale) {
	const one = 1 << (64 - scaleSpareBits)
	scale := floatScale{factor: one}
	for shift := range scales {
		scales[shift] = scale
		scale.factor /= 2 // exactly, since each factor of ten brings a two
		if scale.factor < one {
			scale.factor *= 10
			scale.decimals++
		}
	}
	return scales
}()

// appendRareFloat serves any float.
func appendRareFloat(dst []byte, f float64, width int) []byte {
	switch magnitude := math.Abs(f); {
	case f == 0:
		dst, _ = appendSign(dst, int64(math.Float64bits(f)))
		return append(dst, "0.0"...)
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case magnitude >= plainFloatLimit || magnitude < leastPlainFloat:
		return strconv.AppendFloat(dst, f, 'e', -1, width)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, width)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}
