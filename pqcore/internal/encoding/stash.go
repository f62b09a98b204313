package encoding

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// A Stash holds 8-byte numbers in as few bits as they need, until they are taken out again. Its form never reaches a
// file. It is for tables of so many columns that touching the memory for their open pages costs more than packing.
//
// Numbers are packed in blocks, as their distance from the least. Doubles with a few decimal places become integers
// first. A block that would need over 32 bits for each is kept as it is.
type Stash struct {
	Pool    *pool.Pool
	Doubles bool // the numbers are not integers

	segments [][]byte // of whole blocks
	count    int
	places   int // that the latest doubles had
}

// A block starts with its least number, and then has two bytes for the count, one for the width and one for the places.
type stashHeader struct {
	least                uint64
	count, width, places int
}

const (
	stashHeaderSize = 12
	stashBlock      = 512 // numbers at most
	segmentSize     = 4 << 10

	unpacked   = 64            // the width of a block that is kept as it is
	notDecimal = math.MaxUint8 // the places of a block that was not scaled
	maxPlaces  = 9
)

// Len returns how many numbers are held.
func (s *Stash) Len() int { return s.count }

// Append adds numbers, given as their bytes.
func (s *Stash) Append(data []byte) {
	var scaled [stashBlock]uint64
	var distances [stashBlock]uint32
	for rest := unsafecast.Slice[uint64](data); len(rest) > 0; {
		block := rest[:min(len(rest), stashBlock)]
		rest = rest[len(block):]
		s.count += len(block)

		integers := block
		places := notDecimal
		if s.Doubles && s.scale(scaled[:len(block)], block) {
			integers = scaled[:len(block)]
			places = s.places
		}
		least, most, _ := simd.MinMax(unsafecast.Slice[int64](integers))
		width := bits.Len64(uint64(most - least))
		if width > 32 {
			appendBlocks(s, stashHeader{width: unpacked, places: notDecimal}, block)
			continue
		}
		subtract(distances[:], integers, uint64(least))
		appendBlocks(s, stashHeader{least: uint64(least), width: max(width, 1), places: places}, distances[:len(block)])
	}
}

// scale turns doubles into integers with the places of those before them, or more, and reports whether that was exact.
func (s *Stash) scale(dst, doubles []uint64) bool {
	for places := s.places; places <= maxPlaces; places++ {
		if scaleUp(dst, doubles, math.Pow10(places)) {
			s.places = places
			return true
		}
	}
	return false
}

// appendBlocks stores numbers as one block, or as more where a segment ends.
func appendBlocks[T word](s *Stash, h stashHeader, numbers []T) {
	for len(numbers) > 0 {
		segment := s.openSegment()
		room := (*segment)[len(*segment):cap(*segment)]
		body := room[stashHeaderSize:]
		h.count = min(len(numbers), 8*(len(body)-Slack)/h.width)
		binary.LittleEndian.PutUint64(room, h.least)
		binary.LittleEndian.PutUint16(room[8:], uint16(h.count))
		room[10] = byte(h.width)
		room[11] = byte(h.places)
		if h.width == unpacked {
			copy(body, unsafecast.Bytes(numbers[:h.count]))
		} else {
			simd.Pack(body, numbers[:h.count], h.width)
		}
		*segment = (*segment)[:len(*segment)+h.blockSize()]
		numbers = numbers[h.count:]
	}
}

func (h *stashHeader) blockSize() int { return stashHeaderSize + (h.count*h.width+7)/8 }

// openSegment returns a segment with room for a short block and Slack.
func (s *Stash) openSegment() *[]byte {
	const leastRoom = 2 * Slack
	if n := len(s.segments); n == 0 || cap(s.segments[n-1])-len(s.segments[n-1]) < leastRoom {
		s.segments = append(s.segments, s.Pool.Get(segmentSize)[:0])
	}
	return &s.segments[len(s.segments)-1]
}

// MoveTo appends all the numbers to dst, and leaves the Stash empty.
func (s *Stash) MoveTo(dst *Values) {
	numbers := extendWords[uint64](dst, s.count)
	for _, segment := range s.segments {
		for len(segment) > 0 {
			h := stashHeader{
				least:  binary.LittleEndian.Uint64(segment),
				count:  int(binary.LittleEndian.Uint16(segment[8:])),
				width:  int(segment[10]),
				places: int(segment[11]),
			}
			h.restore(numbers[:h.count], segment[stashHeaderSize:cap(segment)])
			numbers = numbers[h.count:]
			segment = segment[h.blockSize():]
		}
	}
	s.Release()
}

// restore fills dst from the body of a block.
func (h *stashHeader) restore(dst []uint64, body []byte) {
	if h.width == unpacked {
		copy(unsafecast.Bytes(dst), body)
		return
	}
	simd.Unpack(dst, body, h.width)
	add(dst, h.least)
	if h.places != notDecimal {
		scaleDown(dst, math.Pow10(h.places))
	}
}

// Release frees the numbers.
func (s *Stash) Release() {
	for _, segment := range s.segments {
		s.Pool.Put(segment)
	}
	clear(s.segments)
	s.segments = s.segments[:0]
	s.count = 0
	s.places = 0
}
