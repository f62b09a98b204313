package sorter

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/pool"
)

// sortBytesPerRow is the scratch space of a radixSort: a row's number and a word of its key, twice over.
const sortBytesPerRow = 2 * (4 + 8)

// sortedRows returns the numbers of n rows in the order of their keys, and of equal keys in their own order.
// The caller releases them to the pool.
func sortedRows(mem memory.Allocator, keys []keyValues, n int) []int32 {
	r := radixSort{keys: keys, spareRows: pool.Make[int32](mem, n), spareWords: pool.Make[uint64](mem, n)}
	defer pool.Release(mem, r.spareRows)
	defer pool.Release(mem, r.spareWords)
	for _, key := range keys {
		r.readers = append(r.readers, newWordReader(key.data))
	}
	words := pool.Make[uint64](mem, n)
	defer pool.Release(mem, words)
	rows := pool.Make[int32](mem, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	r.sortByKey(rows, words, 0)
	return rows
}

// A radixSort orders rows by the first word of their first key, and then those that tie by the next word or key.
// So the later parts of a key are read only for the rows that need them. Each step is stable.
//
// Its methods take words, as long as rows, for scratch space.
type radixSort struct {
	keys       []keyValues
	readers    []wordReader // one for each key
	spareRows  []int32
	spareWords []uint64
	digits     [8]digit
}

// sortByKey orders rows that agree in the keys before the given one.
func (r *radixSort) sortByKey(rows []int32, words []uint64, key int) {
	if len(rows) < 2 || key == len(r.keys) {
		return
	}
	values := r.moveNullsLast(rows, r.keys[key])
	r.sortByKey(rows[values:], words[values:], key+1)
	if values > 1 {
		r.sortByWord(rows[:values], words[:values], key, 0)
	}
}

// moveNullsLast returns how many of the rows are not null.
func (r *radixSort) moveNullsLast(rows []int32, key keyValues) int {
	if key.isAllNull() {
		return 0
	}
	if len(key.nullable) == 0 {
		return len(rows)
	}
	valid := r.spareWords[:len(rows)]
	for i := range valid {
		valid[i] = 1
	}
	for _, data := range key.nullable {
		validity := arrays.Validity(data)
		offset := data.Offset()
		for i, row := range rows {
			if !bitmap.Get(validity, offset+int(row)) {
				valid[i] = 0
			}
		}
	}
	var values, nulls int
	for i, row := range rows { // Both places are written, so there is no branch to mispredict.
		rows[values] = row
		r.spareRows[nulls] = row
		values += int(valid[i])
		nulls += 1 - int(valid[i])
	}
	copy(rows[values:], r.spareRows[:nulls])
	return values
}

// sortByWord orders rows that are not null in a key, and agree in its words before depth.
func (r *radixSort) sortByWord(rows []int32, words []uint64, key, depth int) {
	const maxDepth = 16 // Comparing is quicker for long values, and it bounds the recursion.
	if depth > maxDepth {
		r.sortByComparing(rows, words, key)
		return
	}
	reader := &r.readers[key]
	reader.read(words, rows, depth)
	var inverted uint64
	if r.keys[key].descending {
		inverted = ^inverted
		for i := range words {
			words[i] = ^words[i]
		}
	}
	r.sortWords(rows, words)
	for from, to := nextTie(words, 0, 0); from < to; from, to = nextTie(words, to, 0) {
		if reader.continues(words[from]^inverted, depth) {
			r.sortByWord(rows[from:to], words[from:to], key, depth+1)
		} else {
			r.sortByKey(rows[from:to], words[from:to], key+1)
		}
	}
}

// sortByComparing orders rows that are not null in a key of text or bytes.
func (r *radixSort) sortByComparing(rows []int32, words []uint64, key int) {
	value := arrays.ByteValues(r.keys[key].data)
	compare := func(a, b int32) int {
		if r.keys[key].descending {
			a, b = b, a
		}
		return bytes.Compare(value(int(a)), value(int(b)))
	}
	slices.SortStableFunc(rows, compare)
	for from := 0; from < len(rows); {
		to := from + 1
		for to < len(rows) && compare(rows[from], rows[to]) == 0 {
			to++
		}
		r.sortByKey(rows[from:to], words[from:to], key+1)
		from = to
	}
}

// nextTie returns the first range, from start on, of two or more words that are equal above their low bits. It is
// empty if there is none.
func nextTie(words []uint64, start, lowBits int) (from, to int) {
	for from = start; from+1 < len(words); from++ {
		if (words[from]^words[from+1])>>(lowBits&63) == 0 {
			to = from + 2
			for to < len(words) && (words[from]^words[to])>>(lowBits&63) == 0 {
				to++
			}
			return from, to
		}
	}
	return 0, 0
}

// A digit is eight bits of a word.
type digit struct {
	shift int
	next  [256]int32 // where the next word with each value of the digit goes
}

// sortWords orders words, and rows with them. It makes counting passes over only as many of the highest digits as
// should tell most words apart, and then orders the few that they leave tied.
func (r *radixSort) sortWords(rows []int32, words []uint64) {
	const fewRows = 24
	if len(rows) <= fewRows {
		insertionSort(rows, words)
		return
	}
	var varying uint64
	for _, word := range words {
		varying |= word ^ words[0]
	}
	if varying == 0 || slices.IsSorted(words) {
		return
	}
	lowBits := r.sortByDigits(rows, words, varying, 2*len(rows))
	if varying&(1<<lowBits-1) == 0 {
		return
	}
	for from, to := nextTie(words, 0, lowBits); from < to; from, to = nextTie(words, to, lowBits) {
		r.sortWords(rows[from:to], words[from:to])
	}
}

// sortByDigits orders words by enough of their highest varying digits to make so many combinations. It returns the
// number of bits below those digits.
func (r *radixSort) sortByDigits(rows []int32, words []uint64, varying uint64, combinations int) (lowBits int) {
	digits := &r.digits
	used := 0
	for made := 1; varying != 0 && made < combinations; used++ {
		lowBits = max(bits.Len64(varying)-8, 0)
		varying &= 1<<lowBits - 1
		made *= digits[used].count(words, lowBits)
	}
	fromRows := rows
	toRows := r.spareRows[:len(rows)]
	fromWords := words
	toWords := r.spareWords[:len(rows)]
	for i := used - 1; i >= 0; i-- {
		digits[i].scatter(toRows, toWords, fromRows, fromWords)
		fromRows, toRows = toRows, fromRows
		fromWords, toWords = toWords, fromWords
	}
	if used%2 == 1 {
		copy(rows, fromRows)
		copy(words, fromWords)
	}
	return lowBits
}

// count prepares a pass, and returns how many values of the digit occur.
func (d *digit) count(words []uint64, shift int) (distinct int) {
	d.shift = shift
	clear(d.next[:])
	for _, word := range words {
		d.next[byte(word>>(shift&63))]++
	}
	var total int32
	for value, count := range &d.next {
		d.next[value] = total
		total += count
		distinct += int(uint32(-count) >> 31) // 1 unless the count is zero
	}
	return distinct
}

func (d *digit) scatter(toRows []int32, toWords []uint64, rows []int32, words []uint64) {
	shift := d.shift & 63
	rows = rows[:len(words)]
	toRows = toRows[:len(toWords)]
	for i, word := range words {
		value := byte(word >> shift)
		at := d.next[value]
		d.next[value] = at + 1
		toWords[at] = word
		toRows[at] = rows[i]
	}
}

func insertionSort(rows []int32, words []uint64) {
	rows = rows[:len(words)]
	for i := 1; i < len(words); i++ {
		word := words[i]
		row := rows[i]
		at := i
		for ; at > 0 && words[at-1] > word; at-- {
			words[at] = words[at-1]
			rows[at] = rows[at-1]
		}
		words[at] = word
		rows[at] = row
	}
}
