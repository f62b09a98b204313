package simd

// PrefixSum adds step and the preceding result to each value, in place and wrapping on overflow. start precedes v[0].
// It returns the last result, or start if v is empty.
func PrefixSum[T uint32 | uint64](v []T, start, step T) T {
	return prefixSumPortable(v, start, step)
}

func prefixSumPortable[T uint32 | uint64](v []T, sum, step T) T {
	for i, delta := range v {
		sum += delta + step
		v[i] = sum
	}
	return sum
}
