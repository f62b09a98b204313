//go:build !purego

package kernel

//go:noescape
func csvIndexAVX2(s *csvState, ends []uint32, doubled []uint64, text []byte, base uint32, delimiter, quote byte)

// csvColumnAVX2 does four cells at a time, and stops before any that start outside the text.
//
//go:noescape
func csvColumnAVX2(cells []Span, ends []uint32, stride int, text []byte, quote byte) int

//go:noescape
func jsonMarksAVX2(stops, nonDigits []uint64, text []byte)

//go:noescape
func textPresentAVX2(bitmap []byte, cells []Span) int

//go:noescape
func textCopyAVX2(dst []byte, ends []int32, used int, text []byte, cells []Span) int

// These convert four cells at a time, and stop before a group that they cannot finish.

//go:noescape
func textIntsAVX2(dst []int64, text []byte, cells []Span, limits Span, largest uint64) int

//go:noescape
func textFloatsAVX2(dst []float64, text []byte, cells []Span, limits Span, mark byte, bound float64, scale int) int

//go:noescape
func textDatesAVX2(dst []int32, text []byte, cells []Span, limits Span) int

//go:noescape
func textTimestampsAVX2(dst []int64, text []byte, cells []Span, limits Span,
	suffix uint64, length int, offset int64) int
