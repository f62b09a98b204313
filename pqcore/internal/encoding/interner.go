package encoding

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"

	"github.com/chevron/chevron/internal/cast"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/simd"
)

// An Interner builds a dictionary. Values are told apart by their bits, so NaN finds itself and -0 is not +0.
// Indices follow the order of first appearance, so the random seed of the hash never shows in a file.
type Interner struct {
	Entries Values
	// Frozen makes Intern add nothing. It gives a new value the index Len.
	Frozen bool

	pool  *pool.Pool
	seed  uint64
	count int

	// Integers in a window chosen from the first values are looked up by position, with no hash.
	window     []uint32 // index + 1, or 0
	windowBase uint64

	// The hash table has linear probing, and slots of slotWords words: the key, then index + 1.
	table     []uint64
	slotWords int
	hashed    int
}

const (
	maxWindow = 1 << 18

	// A collision costs a mispredicted branch, so tables are kept sparse while they fit in the cache.
	firstSlots  = 256
	sparseSlots = 1 << 13
)

// NewInterner returns an empty dictionary of values of the given width, or of byte arrays for 0.
func NewInterner(p *pool.Pool, width int) *Interner {
	t := &Interner{Entries: Values{Width: width, Allocator: p}, pool: p, seed: rand.Uint64(), slotWords: 4}
	if width == 4 || width == 8 {
		t.slotWords = 2
	}
	t.resize(firstSlots)
	return t
}

// Len returns the number of distinct values.
func (t *Interner) Len() int { return t.count }

// TableSize returns the bytes that lookups need.
func (t *Interner) TableSize() int { return 4*len(t.window) + 8*len(t.table) }

// Seal frees all but Entries. Intern must not be called afterwards.
func (t *Interner) Seal() {
	pool.Release(t.pool, t.window)
	pool.Release(t.pool, t.table)
	t.window, t.table = nil, nil
}

// Release frees everything.
func (t *Interner) Release() {
	t.Seal()
	t.Entries.Release()
}

// Expect tells an empty Interner of integers about the values to come, which may let it do without hashing.
func (t *Interner) Expect(v *Values) {
	var lo, hi int64
	if v.Width == 4 {
		lo32, hi32, _ := simd.MinMax(cast.Slice[int32](v.Data))
		lo, hi = int64(lo32), int64(hi32)
	} else {
		lo, hi, _ = simd.MinMax(cast.Slice[int64](v.Data))
	}
	span := uint64(hi - lo)
	if t.count > 0 || span >= uint64(min(maxWindow/2, 4*v.Len())) {
		return
	}
	t.window = pool.Make[uint32](t.pool, 2*int(span)+256)
	t.windowBase = uint64(lo) - span/2 - 128
	clear(t.window)
}

// Intern sets indices[i] to the index of value i, and adds the values that are new. Byte arrays need Slack.
func (t *Interner) Intern(indices []uint32, v *Values) {
	switch v.Width {
	case 4:
		internWords(t, indices, cast.Slice[uint32](v.Data))
	case 8:
		internWords(t, indices, cast.Slice[uint64](v.Data))
	default:
		t.internBytes(indices, v)
	}
}

func internWords[T word](t *Interner, indices []uint32, values []T) {
	for i := 0; i < len(values); i++ {
		if i += findWords(t, indices[i:], values[i:]); i < len(values) {
			indices[i] = addWord(t, values[i])
		}
	}
}

// findWords stops at the first new value. It makes no calls, so its loop stays in registers.
func findWords[T word](t *Interner, indices []uint32, values []T) int {
	indices = indices[:len(values)]
	window, base, table, seed := t.window, T(t.windowBase), t.table, t.seed
	mask := uint64(len(table) - 2)
	for i, v := range values {
		var found uint32
		if at := uint64(v - base); at < uint64(len(window)) {
			found = window[at]
		} else {
			at := mix(uint64(v), seed) & mask
			for table[at] != uint64(v) && table[at+1] != 0 {
				at = (at + 2) & mask
			}
			found = uint32(table[at+1])
		}
		if found == 0 {
			return i
		}
		indices[i] = found - 1
	}
	return len(values)
}

func addWord[T word](t *Interner, v T) uint32 {
	if t.Frozen {
		return uint32(t.count)
	}
	extendWords[T](&t.Entries, 1)[0] = v
	t.count++
	if at := uint64(v - T(t.windowBase)); at < uint64(len(t.window)) {
		t.window[at] = uint32(t.count)
	} else {
		t.insert([]uint64{uint64(v), uint64(t.count)})
	}
	return uint32(t.count - 1)
}

// inlineKey is the length up to which a byte array is its own key. A longer one's key is a hash.
const inlineKey = 24

// keyMasks[n] keeps the first n bytes of a key.
var keyMasks = func() (masks [inlineKey + 1][3]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0xff << (i % 8 * 8)
		}
	}
	return masks
}()

func (t *Interner) internBytes(indices []uint32, v *Values) {
	data := v.Data[:cap(v.Data)]
	for i := range indices[:v.Len()] {
		from, n := i*v.Width, v.Width
		if n == 0 {
			from, n = int(v.Offsets[i]), int(v.Offsets[i+1]-v.Offsets[i])
		}
		var k0, k1, k2 uint64
		if uint(n) <= inlineKey {
			raw, mask := (*[inlineKey]byte)(data[from:]), &keyMasks[n]
			k0 = binary.LittleEndian.Uint64(raw[:]) & mask[0]
			k1 = binary.LittleEndian.Uint64(raw[8:]) & mask[1]
			k2 = binary.LittleEndian.Uint64(raw[16:]) & mask[2]
		} else {
			k0 = xxhash.Sum64(data[from : from+n])
		}
		// The last word of a slot has the length above index + 1.
		mask, length := uint64(len(t.table)-4), uint64(n)<<32
		for at := t.hashKey(k0, k1, k2, length) & mask; ; at = (at + 4) & mask {
			slot := (*[4]uint64)(t.table[at:])
			if slot[3] == 0 {
				if indices[i] = uint32(t.count); !t.Frozen {
					t.Entries.Append(data[from : from+n])
					t.count++
					t.insert([]uint64{k0, k1, k2, length | uint64(t.count)})
				}
				break
			}
			if (slot[0]^k0)|(slot[1]^k1)|(slot[2]^k2)|(slot[3]^length)>>32 != 0 {
				continue
			}
			indices[i] = uint32(slot[3]) - 1
			if n <= inlineKey || string(t.Entries.At(int(indices[i]))) == string(data[from:from+n]) {
				break
			}
		}
	}
}

func (t *Interner) hashKey(k0, k1, k2, length uint64) uint64 {
	return mix(k0+length+k1*0xd6e8feb86659fd93+k2*0xa0761d6478bd642f, t.seed)
}

func mix(key, seed uint64) uint64 {
	hi, lo := bits.Mul64(key^seed, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

func (t *Interner) insert(slot []uint64) {
	t.hashed++
	slots := len(t.table) / t.slotWords
	if 2*t.hashed > slots || 8*t.hashed > slots && slots < sparseSlots {
		t.resize(2 * slots)
	}
	t.place(slot)
}

func (t *Interner) place(slot []uint64) {
	hash := mix(slot[0], t.seed)
	if len(slot) == 4 {
		hash = t.hashKey(slot[0], slot[1], slot[2], slot[3]>>32<<32)
	}
	words := uint64(len(slot))
	mask := uint64(len(t.table)) - words
	at := hash & mask
	for t.table[at+words-1] != 0 {
		at = (at + words) & mask
	}
	copy(t.table[at:], slot)
}

func (t *Interner) resize(slots int) {
	old := t.table
	t.table = pool.Make[uint64](t.pool, slots*t.slotWords)
	clear(t.table)
	for at := 0; at < len(old); at += t.slotWords {
		if old[at+t.slotWords-1] != 0 {
			t.place(old[at : at+t.slotWords])
		}
	}
	pool.Release(t.pool, old)
}
