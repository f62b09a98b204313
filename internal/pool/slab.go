package pool

import (
	"cmp"
	"slices"

	"github.com/chevron/chevron/internal/unsafecast"
)

// carve cuts a new buffer from the shortest spare range that holds it.
func (p *Pool) carve(size int) []byte {
	i := p.findSpare(size)
	if i == len(p.spare) && p.idleSmall >= max(slabSize/2, p.allocated/16) {
		p.mergeIdle()
		i = p.findSpare(size)
	}
	if i == len(p.spare) {
		p.spare = append(p.spare, p.huge.allocate(slabSize))
		p.allocated += slabSize
	}
	b := p.spare[i]
	p.spare = slices.Delete(p.spare, i, i+1)
	if len(b) > size {
		p.spare = slices.Insert(p.spare, p.findSpare(len(b)-size), b[size:])
	}
	return b[:size:size]
}

func (p *Pool) findSpare(size int) int {
	i, _ := slices.BinarySearchFunc(p.spare, size, func(b []byte, size int) int { return cmp.Compare(len(b), size) })
	return i
}

// mergeIdle turns the idle buffers back into spare ranges, and joins neighbours. When thousands of columns grow side
// by side, each size class that they have passed through would otherwise hold memory that nothing asks for again.
func (p *Pool) mergeIdle() {
	ranges := p.spare
	for class, list := range p.free {
		if len(list) > 0 && cap(list[0]) <= maxCarved {
			for _, b := range list {
				ranges = append(ranges, b[:cap(b)])
			}
			clear(list)
			p.free[class] = list[:0]
		}
	}
	p.spare = unsafecast.JoinAdjacent(ranges)
	p.idleSmall = 0
	slices.SortFunc(p.spare, func(a, b []byte) int { return cmp.Compare(len(a), len(b)) })
}
