package verify

import (
	"fmt"
	"slices"

	"github.com/chevron/chevron/pqcore"
)

// sizes are the true size statistics of some rows.
type sizes pqcore.SizeStatistics

func newSizes(column *pqcore.Column) *sizes {
	return &sizes{Rep: make([]int64, column.MaxRep+1), Def: make([]int64, column.MaxDef+1)}
}

func (s *sizes) add(v *pqcore.Vector) {
	if len(v.Offsets) > 0 {
		s.Bytes += int64(v.Offsets[v.Len] - v.Offsets[0])
	}
	for _, level := range v.Rep {
		s.Rep[level]++
	}
	if len(v.Rep) == 0 {
		s.Rep[0] += int64(v.Rows)
	}
	for _, level := range v.Def {
		s.Def[level]++
	}
	if len(v.Def) == 0 { // a flat column has its levels as a bitmap
		s.Def[0] += int64(v.Nulls)
		s.Def[len(s.Def)-1] += int64(v.Len - v.Nulls)
	}
}

func (s *sizes) merge(other *sizes) {
	s.Bytes += other.Bytes
	for level, count := range other.Rep {
		s.Rep[level] += count
	}
	for level, count := range other.Def {
		s.Def[level] += count
	}
}

// refute returns the first claim that is false, and why, or nothing.
func (s *sizes) refute(claim pqcore.SizeStatistics) string {
	switch {
	case claim.Bytes >= 0 && claim.Bytes != s.Bytes:
		return fmt.Sprintf("%d bytes in byte arrays, but there are %d", claim.Bytes, s.Bytes)
	case claim.Rep != nil && !slices.Equal(claim.Rep, s.Rep):
		return fmt.Sprintf("repetition levels that count %s, but they count %v", brief(claim.Rep, len(s.Rep)), s.Rep)
	case claim.Def != nil && !slices.Equal(claim.Def, s.Def):
		return fmt.Sprintf("definition levels that count %s, but they count %v", brief(claim.Def, len(s.Def)), s.Def)
	}
	return ""
}

// brief prints a claimed histogram, which in a damaged file may have any length.
func brief(histogram []int64, levels int) string {
	if len(histogram) > levels+1 {
		return fmt.Sprintf("%v and more", histogram[:levels])
	}
	return fmt.Sprint(histogram)
}

// checkSizes warns of the first false claim in a chunk. Such a claim misleads a reader only about memory.
func (c *checker) checkSizes(truth *sizes, claim pqcore.SizeStatistics, whose string) {
	if wrong := truth.refute(claim); wrong != "" && !c.sizesRefuted {
		c.warn(checkSizeStatistics, "the size statistics of %s claim %s", whose, wrong)
		c.sizesRefuted = true
	}
}
