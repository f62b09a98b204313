// Package kernel holds the inner loops of reading CSV and JSON. They follow the rules of package simd: assembly with a
// portable twin, safe for any arguments.
package kernel
