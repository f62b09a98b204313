//go:build !amd64 || purego

package simd

func tiers(f func(name string)) { f("portable") }
