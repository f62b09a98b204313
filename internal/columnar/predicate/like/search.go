package like

import (
	"strings"
	"unicode/utf8"
)

// A finder looks for a segment with many underscores, reading each character of the text once.
//
// Underscores at either end are only counted off. What lies between them is found by the shift-and method: bit i of the
// state says that the text so far ends with the first i+1 characters, so one word tries 64 positions at a time.
type finder struct {
	before, after int // underscores
	length        int // characters between those

	wild   []uint64            // a bit for each underscore
	places map[rune][]wordBits // of each other character, in ascending order
}

// wordBits are the bits that a character has in one word of the state.
type wordBits struct {
	word int
	bits uint64
}

const underscore rune = -1

// nextChar returns the first character of a text. Each byte that is not UTF-8 counts as a character of its own.
func nextChar(text string) (char rune, size int) {
	char, size = utf8.DecodeRuneInString(text)
	if char == utf8.RuneError && size == 1 {
		char = utf8.MaxRune + rune(text[0])
	}
	return char, size
}

func newFinder(literals []string) *finder {
	f := &finder{places: map[rune][]wordBits{}}
	for len(literals) > 1 && literals[0] == "" {
		f.before++
		literals = literals[1:]
	}
	for len(literals) > 1 && literals[len(literals)-1] == "" {
		f.after++
		literals = literals[:len(literals)-1]
	}
	for i, literal := range literals {
		if i > 0 {
			f.add(underscore)
		}
		for literal != "" {
			char, size := nextChar(literal)
			f.add(char)
			literal = literal[size:]
		}
	}
	return f
}

func (f *finder) add(char rune) {
	word := f.length / 64
	bit := uint64(1) << (f.length % 64)
	f.length++
	if word == len(f.wild) {
		f.wild = append(f.wild, 0)
	}
	switch places := f.places[char]; {
	case char == underscore:
		f.wild[word] |= bit
	case len(places) > 0 && places[len(places)-1].word == word:
		places[len(places)-1].bits |= bit
	default:
		f.places[char] = append(places, wordBits{word, bit})
	}
}

// cutThrough returns what follows the first occurrence, and how many words of the state it updated to find that.
func (f *finder) cutThrough(text string) (rest string, ok bool, work int) {
	text, ok = skipChars(text, f.before)
	if ok && f.length > 0 {
		text, ok, work = f.scan(text)
	}
	if !ok {
		return "", false, work
	}
	rest, ok = skipChars(text, f.after)
	return rest, ok, work
}

func (f *finder) scan(text string) (rest string, ok bool, work int) {
	if len(text) < f.length {
		return "", false, 0
	}
	state := make([]uint64, len(f.wild))
	last := len(state) - 1
	whole := uint64(1) << ((f.length - 1) % 64)
	active := 0 // the words after this one are zero, and stay so for the next character
	for text != "" {
		char, size := nextChar(text)
		text = text[size:]
		places := f.places[char]
		carry := uint64(1)
		highest := 0
		for word, old := range state[:active+1] {
			allowed := f.wild[word]
			if len(places) > 0 && places[0].word == word {
				allowed |= places[0].bits
				places = places[1:]
			}
			state[word] = (old<<1 | carry) & allowed
			carry = old >> 63
			if state[word] != 0 {
				highest = word
			}
		}
		work += active + 1
		if state[last]&whole != 0 {
			return text, true, work
		}
		active = min(highest+1, last)
	}
	return "", false, work
}

func skipChars(text string, n int) (rest string, ok bool) {
	for ; n > 0 && text != ""; n-- {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return text, n == 0
}

// hasInOrder reports whether the text has the literals one after the other, which any match needs.
func hasInOrder(text string, literals []string) bool {
	ok := true
	for i := 0; ok && i < len(literals); i++ {
		_, text, ok = strings.Cut(text, literals[i])
	}
	return ok
}
