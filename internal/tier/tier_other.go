//go:build !amd64 || purego

package tier

// AVX2 is false where there is no assembly.
const AVX2 = false

// Each runs a test with the only tier.
func Each(test func(name string)) { test("portable") }
