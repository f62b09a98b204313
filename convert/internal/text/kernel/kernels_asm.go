//go:build (amd64 || arm64) && !purego

package kernel

//go:noescape
func csvIndexAsm(s *csvState, ends []uint32, doubled []uint64, text []byte, base uint32, delimiter, quote byte)

// csvColumnAsm does four cells at a time, and stops before any that start outside the text.
//
//go:noescape
func csvColumnAsm(cells []Span, ends []uint32, stride int, text []byte, quote byte) int

//go:noescape
func jsonMarksAsm(stops, nonDigits []uint64, text []byte)

//go:noescape
func textPresentAsm(bitmap []byte, cells []Span) int

//go:noescape
func textCopyAsm(dst []byte, ends []int32, used int, text []byte, cells []Span) int

// These convert up to four cells at a time, and stop before a group that they cannot finish.

//go:noescape
func textIntsAsm(dst []int64, text []byte, cells []Span, limits Span, largest uint64) int

//go:noescape
func textFloatsAsm(
	dst []float64, text []byte, cells []Span, limits Span, mark byte, bound float64, scale int, slack float64,
) int

//go:noescape
func textDatesAsm(dst []int32, text []byte, cells []Span, limits Span) int

//go:noescape
func textTimestampsAsm(dst []int64, text []byte, cells []Span, limits Span,
	suffix uint64, length int, offset int64) int

//go:noescape
func prefetchCellsAsm(text []byte, ends []uint32, stride int)

//go:noescape
func prefetchAsm(b []byte)
