package snappy

import (
	"sync"

	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// A greedy encoder waits twice at every match: for a chain of loads (input, hash table, candidate) that says where to
// look next, and for a branch that cannot be predicted. This one has no such branch, and overlaps the chains by
// cutting the input into lanes that are searched in lockstep, each with its own table. A round of searching only
// records what each probe found. The matches are then picked out and encoded, eight at a time.
const (
	laneCount = 4
	tableBits = 14
	round     = 256 // probes per lane

	// Below this, filling the tables and starting each lane with no history cost more than they save.
	minLaneInput = 64 << 10

	// A probe compares 32 bytes, of which lookBehind precede it, so that a match can grow backwards.
	probeSize  = 32
	lookBehind = 4
	margin     = probeSize + maxPeriod + 8 // what a probe, and the jump and load that follow it, can reach

	// A lane that gains less than one part in sparseGain advances by sparseStep after a miss, which must stay below
	// the shortest match. One that finds nothing skips ever further between rounds.
	sparseGain, sparseStep = 8, 3
	minSkip, maxSkip       = 1 << 10, 16 << 10
)

// A lane searches one stretch of the input. Its positions are offsets into the input, except for outStart and out.
//
//nolint:unused // some fields are the assembly's alone
type lane struct {
	table [1 << tableBits]uint16 // by hash: the low bits of the address where it was last seen
	at    [round + 8]uint32      // by probe: the low bits of its address
	until [round + 8]uint32      // by probe: the same for the end of its match
	found [round + 8]uint32      // by probe: minus the offset in 16 bits, then which preceding bytes agree

	next, limit   int // probes go on from next while they are below limit
	missStep      int
	skip          int
	sparse        bool
	pending, end  int // the input that no element stands for yet
	outStart, out int
}

// An encoder is the working memory for one block. The assembly takes its offsets from go_asm.h.
//
//nolint:unused // some fields are the assembly's alone
type encoder struct {
	lanes  [laneCount]lane
	stride stride

	// One lane's matches. The first 8 of ends are padding, of which the last is where the previous round left off.
	ends                                     [8 + round + 8]uint32
	starts, found, literals, lengths, copies [round + 8]uint32
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encode returns a block at the start of room, or all of room if the block would not be worth assembling.
func encode(room, src []byte) []byte {
	if !useEncodeAsm() {
		return encodePortable(room, src)
	}
	if block := encodeWords(room, src); block != nil {
		return block
	}
	return search(room, src)
}

// search is encode for any kind of input.
func search(room, src []byte) []byte {
	if len(src) < minLaneInput {
		return encodePortable(room, src)
	}
	e, _ := encoders.Get().(*encoder)
	defer encoders.Put(e)
	block := appendHeader(room[:0], src)
	e.start(src, len(block))
	// Rounds 0, 1, 4, 16 and so on probe everywhere, for the stride to learn from.
	for n, nextLearning, more := 0, 0, true; more; n++ {
		more = e.runRound(room, src, n == nextLearning)
		if n == nextLearning {
			e.stride.plan()
			nextLearning = max(1, 4*nextLearning)
		}
	}
	size := 0
	for i := range e.lanes {
		l := &e.lanes[i]
		size += l.out - l.outStart + l.end - l.pending
	}
	if size > len(src)-len(src)/minGain {
		return room
	}
	for i := range e.lanes {
		l := &e.lanes[i]
		block = appendLiteral(append(block, room[l.outStart:l.out]...), src[l.pending:l.end])
	}
	return block
}

// start gives each lane its input and a part of the output. A match never takes more room than it stands for, even
// with a short literal's tag, so a lane grows only by the length bytes of long literals: less than one in 32.
func (e *encoder) start(src []byte, out int) {
	e.stride = newStride(src)
	for i := range e.lanes {
		l := &e.lanes[i]
		l.pending = i * len(src) / laneCount
		l.end = (i + 1) * len(src) / laneCount
		oldest := l.pending + lookBehind
		simd.Fill(l.table[:], uint16(-unsafecast.Padding(src[oldest:], 1<<16)))
		l.next = oldest + 1
		l.limit = l.end - margin
		l.skip = 0
		l.outStart = out
		l.out = out
		size := l.end - l.pending
		out += size + size/32 + 2*probeSize
	}
}

// runRound probes every lane and encodes the matches. It reports whether any input is left.
func (e *encoder) runRound(room, src []byte, learning bool) (more bool) {
	e.stride.active = e.stride.active && !learning
	for i := range e.lanes {
		l := &e.lanes[i]
		l.missStep = 1
		if l.sparse && !learning && !e.stride.active {
			l.missStep = sparseStep
		}
	}
	probeAsm(e, &src[0])
	for i := range e.lanes {
		l := &e.lanes[i]
		searched := int(l.at[round] - l.at[0])
		before := l.pending - l.out
		matches := emitAsm(e, l, &room[0], &src[0])
		if learning {
			e.stride.record(e.starts[:matches], l.at[round]-uint32(l.next))
		}
		l.sparse = l.pending-l.out-before < searched/sparseGain
		l.skip = min(4*l.skip+minSkip, maxSkip)
		if matches > 0 {
			l.skip = 0
		}
		l.next = min(l.next+l.skip, l.limit)
		more = more || l.next < l.limit
	}
	return more
}
