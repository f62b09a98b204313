//go:build !purego

package simd

// tiers runs f with each set of kernels that this processor has.
func tiers(f func(name string)) {
	if useAVX2 {
		f("avx2")
		defer func() { useAVX2 = true }()
	}
	useAVX2 = false
	f("portable")
}
