//go:build !(amd64 || arm64) || purego

package kernel

// These stand in for the assembly so that the package compiles. They are never called, because kernels.go chooses
// the portable twins in this build.

func csvIndexAsm(*csvState, []uint32, []uint64, []byte, uint32, byte, byte)          {}
func csvColumnAsm([]Span, []uint32, int, []byte, byte) int                           { return 0 }
func jsonMarksAsm(_, _ []uint64, _ []byte)                                           {}
func textPresentAsm([]byte, []Span) int                                              { return 0 }
func textCopyAsm([]byte, []int32, int, []byte, []Span) int                           { return 0 }
func textIntsAsm([]int64, []byte, []Span, Span, uint64) int                          { return 0 }
func textFloatsAsm([]float64, []byte, []Span, Span, byte, float64, int, float64) int { return 0 }
func textDatesAsm([]int32, []byte, []Span, Span) int                                 { return 0 }
func textTimestampsAsm([]int64, []byte, []Span, Span, uint64, int, int64) int        { return 0 }
func prefetchCellsAsm([]byte, []uint32, int)                                         {}
func prefetchAsm([]byte)                                                             {}
