package simd_test

import (
	"fmt"

	"github.com/chevron/chevron/simd"
)

// A dictionary-encoded column with nulls is decoded in three steps.
func Example() {
	dictionary := []uint64{100, 200, 300}
	packed := []byte{0b01_10_00_10} // the indices 2, 0, 2 and 1, in two bits each
	valid := []byte{0b101101}       // of six rows, the second and the fifth are null

	column := make([]uint64, 6)
	indices := make([]uint32, simd.CountBits(valid, 0, len(column)))
	if simd.Unpack(indices, packed, 2) < len(indices) || !simd.Gather(column, dictionary, indices) {
		fmt.Println("the page is damaged")
		return
	}
	simd.Expand(column, valid, 0)
	fmt.Println(column)
	// Output: [300 0 100 300 0 200]
}
