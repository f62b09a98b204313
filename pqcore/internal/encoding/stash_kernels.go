package encoding

import "math"

// The assembly of each kernel here takes whole vectors of four numbers, and its portable twin the rest.

// vectorPart returns how many of n numbers the assembly takes.
func vectorPart(n int) int {
	if !useStashAsm() {
		return 0
	}
	return n &^ 3
}

// Adding rounder to a double of moderate size rounds it, and leaves the integer in the low bits of the sum.
const rounder = 3 << 51

// scaleUp multiplies doubles and rounds them, and reports whether scaleDown gives back all their bits. The bits of the
// results differ as the rounded products do.
func scaleUp(dst, doubles []uint64, factor float64) bool {
	done := vectorPart(len(doubles))
	if done > 0 && !scaleUpAsm(dst[:done], doubles, factor, rounder) {
		return false
	}
	for i := done; i < len(doubles); i++ {
		rounded := float64(math.Float64frombits(doubles[i])*factor) + rounder
		if math.Float64bits((rounded-rounder)/factor) != doubles[i] {
			return false
		}
		dst[i] = math.Float64bits(rounded)
	}
	return true
}

// scaleDown undoes scaleUp, in place.
func scaleDown(numbers []uint64, factor float64) {
	done := vectorPart(len(numbers))
	if done > 0 {
		scaleDownAsm(numbers[:done], factor, rounder)
	}
	for i := done; i < len(numbers); i++ {
		numbers[i] = math.Float64bits((math.Float64frombits(numbers[i]) - rounder) / factor)
	}
}

// subtract gives the low bits of each number's distance from least.
func subtract(dst []uint32, numbers []uint64, least uint64) {
	done := vectorPart(len(numbers))
	if done > 0 {
		subtractAsm(dst[:done], numbers, least)
	}
	for i := done; i < len(numbers); i++ {
		dst[i] = uint32(numbers[i] - least)
	}
}

// add undoes subtract, in place.
func add(numbers []uint64, least uint64) {
	done := vectorPart(len(numbers))
	if done > 0 {
		addAsm(numbers[:done], least)
	}
	for i := done; i < len(numbers); i++ {
		numbers[i] += least
	}
}
