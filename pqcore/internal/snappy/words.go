package snappy

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

// A page of 8-byte numbers is mostly one short literal and one copy for each. Such a page is cut into words that end
// where the copies tend to, and each word is looked up once, by its last five, six and seven bytes. No look-up waits
// for the one before, which makes this about twice as fast as a search. Where it does badly the search takes over.
const (
	wordSize      = 8
	wordTableBits = 12
	minWordInput  = 8 << 10

	wordRound  = 8 << 10 // the input between two checks of how well it goes
	wordSample = 32      // numbers, from which the kind of page is guessed
)

// A wordEncoder is the working memory for one block. The assembly takes its offsets from go_asm.h.
//
//nolint:unused // some fields are the assembly's alone
type wordEncoder struct {
	tables  [3][1 << wordTableBits]uint16  // by the hash of each key: the low bits of the offset where it was last seen
	found   [wordRound/wordSize + 1]uint32 // by word of a round: how far back its match is in 16 bits, then its length
	out     int                            // where the next element goes
	literal int                            // the bytes of that element so far, whose tag is not yet written
	repeats int                            // words of the latest round that matched whole
}

var wordEncoders = sync.Pool{New: func() any { return new(wordEncoder) }}

// encodeWords returns a block at the start of room, or nil if the input is better searched.
func encodeWords(room, src []byte) []byte {
	if len(src) < minWordInput {
		return nil
	}
	phase, suits := guessPhase(src[len(src)-wordSample*wordSize:])
	if !suits {
		return nil
	}
	e, _ := wordEncoders.Get().(*wordEncoder)
	defer wordEncoders.Put(e)
	// Levels of any length come first in a page, so only its end tells where the numbers are.
	start := (len(src) + phase) % wordSize
	count := (len(src)-start)/wordSize - 1 // since the assembly loads one word ahead
	words := src[start:][:count*wordSize]
	e.out = len(appendLiteral(appendHeader(room[:0], src), src[:start+wordSize]))
	if !e.encode(room, words) {
		return nil
	}
	return appendLiteral(room[:e.out], src[start+len(words)-e.literal:])
}

// encode encodes all but the first of the words. It gives up where many have no match, or match whole: a search may
// find other places for the former, and longer copies for the latter.
func (e *wordEncoder) encode(room, words []byte) bool {
	const (
		mostBytes, mostAtFirst = 6, 7 // for each word
		roundWords             = wordRound / wordSize
		mostRepeats            = roundWords / 32
	)
	clear(e.tables[:])
	e.literal = 0
	for from, most := wordSize, mostAtFirst; from < len(words); from, most = from+wordRound, mostBytes {
		before := e.out + e.literal
		to := min(from+wordRound, len(words))
		lookUpWordsAsm(e, &words[0], from, to)
		emitWordsAsm(e, &room[0], words[from:to])
		if e.out+e.literal-before > most*roundWords || e.repeats > mostRepeats {
			return false
		}
	}
	return true
}

// guessPhase returns after how many bytes of each number in the sample a word should end. It reports false if they do
// not look like numbers, or are from so narrow a range that they will come back whole.
func guessPhase(sample []byte) (phase int, suits bool) {
	const bias, mantissaBits, narrowRange = 1023, 52, 1 << 15
	first := binary.LittleEndian.Uint64(sample)
	var differences uint64
	var doubles, small, tiny, exponents int
	ascending := true
	for at, previous := 0, first; at < len(sample); at += wordSize {
		number := binary.LittleEndian.Uint64(sample[at:])
		if exponent := int(number<<1>>(mantissaBits+1)) - bias; exponent >= -16 && exponent < 40 {
			doubles++
			exponents += exponent
		}
		if number+1<<32 < 1<<33 {
			small++
		}
		if number+narrowRange < 2*narrowRange {
			tiny++
		}
		differences |= number ^ first
		ascending = ascending && number > previous || at == 0
		previous = number
	}
	switch {
	case doubles >= wordSample*3/4:
		// The fraction of a decimal number is one of a few repeating patterns, which fills the bits below its whole part.
		// A search does better on a steady progression.
		const spread = 2 // of the exponents, above their mean
		return min((mantissaBits-spread-exponents/doubles)/8, 6), !ascending
	case differences < narrowRange || tiny >= wordSample/2:
		return 0, ascending
	case small == wordSample || differences < 1<<32:
		// A low byte that hardly varies, as in times that are finer than their clock, joins the copy before it.
		return min((bits.TrailingZeros64(differences)+5)/8, 3), true
	}
	return 0, false
}
