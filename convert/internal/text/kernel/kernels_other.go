//go:build !amd64 || purego

package kernel

// Without tier.AVX2 these are never called.

func csvIndexAVX2(*csvState, []uint32, []uint64, []byte, uint32, byte, byte)   {}
func csvColumnAVX2([]Span, []uint32, int, []byte, byte) int                    { return 0 }
func jsonMarksAVX2(_, _ []uint64, _ []byte)                                    {}
func textPresentAVX2([]byte, []Span) int                                       { return 0 }
func textCopyAVX2([]byte, []int32, int, []byte, []Span) int                    { return 0 }
func textIntsAVX2([]int64, []byte, []Span, Span, uint64) int                   { return 0 }
func textFloatsAVX2([]float64, []byte, []Span, Span, byte, float64, int) int   { return 0 }
func textDatesAVX2([]int32, []byte, []Span, Span) int                          { return 0 }
func textTimestampsAVX2([]int64, []byte, []Span, Span, uint64, int, int64) int { return 0 }
