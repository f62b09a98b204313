package render

import (
	"io"
	"sync"
)

// A sender writes numbered blocks in order, as goroutines finish them in any order. Whichever finishes the next block
// writes it, so that the text is still in its cache, and none waits for another.
type sender struct {
	w io.Writer

	mu      sync.Mutex     // guards the rest
	waiting map[int][]byte // the finished blocks, by number
	next    int            // the number of the block to write next, or of the one being written
	written int            // in bytes
	idle    [][]byte       // the latest is used first, since it is the likeliest to be cached
}

// buffer returns an empty block.
func (s *sender) buffer() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return nil
	}
	block := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return block[:0]
}

// send takes a block over. If its turn has come, send writes it and the finished blocks that follow it. After a failure
// no turn comes.
func (s *sender) send(number int, block []byte) error {
	for isDue := s.offer(number, block); isDue; block, isDue = s.advance(block) {
		if _, err := s.w.Write(block); err != nil {
			return err
		}
	}
	return nil
}

// offer reports whether a block is due, and otherwise keeps it.
func (s *sender) offer(number int, block []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if number != s.next {
		s.waiting[number] = block
	}
	return number == s.next
}

// advance takes back the block that was written, and returns the next if it is finished.
func (s *sender) advance(written []byte) (next []byte, isFinished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written += len(written)
	s.idle = append(s.idle, written)
	s.next++
	next, isFinished = s.waiting[s.next]
	delete(s.waiting, s.next)
	return next, isFinished
}
