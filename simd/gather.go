package simd

// Gather sets dst[i] to dict[indices[i]]. It returns false if an index is out of range or dst is too short.
func Gather[T uint32 | uint64](dst, dict []T, indices []uint32) bool {
	if len(dst) < len(indices) {
		return false
	}
	return gatherPortable(dst, dict, indices)
}

func gatherPortable[T uint32 | uint64](dst, dict []T, indices []uint32) bool {
	dst = dst[:len(indices)]
	for i, index := range indices {
		if uint(index) >= uint(len(dict)) {
			return false
		}
		dst[i] = dict[index]
	}
	return true
}
