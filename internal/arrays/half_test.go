package arrays

import (
	"math"
	"testing"
)

func TestHalvesComeBackAndTiesGoToEven(t *testing.T) {
	for bits := range uint16(halfInfinity) {
		f := HalfValue(bits)
		if HalfBits(f) != bits || HalfBits(-f) != bits|0x8000 || HalfValue(bits|0x8000) != -f {
			t.Fatalf("%#x is %v, which gives %#x", bits, f, HalfBits(f))
		}
		if tie := (f + min(HalfValue(bits+1), 1<<16)) / 2; HalfBits(tie) != bits+bits&1 {
			t.Fatalf("%v, after %#x, gives %#x", tie, bits, HalfBits(tie))
		}
	}
	if !math.IsInf(HalfValue(halfInfinity), 1) || !math.IsNaN(HalfValue(0xfe00)) {
		t.Errorf("infinity is %v, and NaN %v", HalfValue(halfInfinity), HalfValue(0xfe00))
	}
	if HalfValue(1) != 0x1p-24 || HalfBits(math.Inf(1)) != halfInfinity {
		t.Errorf("the least is %v, and infinity %#x", HalfValue(1), HalfBits(math.Inf(1)))
	}
}
