package simd

// MinMax returns the least and greatest of the values that are not NaN, and the number of NaNs. Both bounds are zero
// if there is no such value. A bound of zero may have either sign.
func MinMax[T int32 | int64 | uint32 | uint64 | float32 | float64](v []T) (lo, hi T, nans int) {
	return minMaxPortable(v)
}

type number interface {
	int32 | int64 | uint32 | uint64 | float32 | float64
}

func minMaxPortable[T number](v []T) (lo, hi T, nans int) {
	for nans < len(v) && isNaN(v[nans]) {
		nans++
	}
	if nans == len(v) {
		return 0, 0, nans
	}
	lo, hi = v[nans], v[nans]
	for _, x := range v[nans:] {
		if x < lo {
			lo = x
		}
		if x > hi {
			hi = x
		}
		if isNaN(x) {
			nans++
		}
	}
	return lo, hi, nans
}

func isNaN[T number](x T) bool { return x != x } //nolint:gocritic,staticcheck // only NaN differs from itself
