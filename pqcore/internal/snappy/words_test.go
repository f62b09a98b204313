package snappy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var numberKinds = []kind{
	{"keys", func(b []byte, r *rand.Rand) []byte { return le.AppendUint64(b, uint64(r.Int64N(400_000)-200_000)) }},
	{"ids", func(b []byte, _ *rand.Rand) []byte { return le.AppendUint64(b, uint64(len(b)/8)) }},
	{"prices", func(b []byte, r *rand.Rand) []byte {
		return le.AppendUint64(b, math.Float64bits(float64(r.IntN(1e6))/1000))
	}},
}

func TestPagesOfNumbersAreCutIntoWordsAndStayAsSmall(t *testing.T) {
	if !useEncodeAsm() {
		t.Skip("only the assembly cuts pages into words")
	}
	for _, k := range numberKinds {
		for i, n := range []int{minWordInput, 12_800, 65_536, 65_560, 160_000, 1 << 20} {
			for _, levels := range []int{0, 1 + i, 300} {
				src := slices.Concat(make([]byte, levels), k.page(n))
				size := len(checkEncode(t, src))
				room := make([]byte, Bound(len(src)))
				if levels > wordSize {
					continue // they repeat whole words, which may leave the page to the search
				}
				if encodeWords(room, src) == nil {
					t.Errorf("%d bytes of %s were declined", len(src), k.name)
				}
				if searched := len(search(room, src)); size > searched+searched/50 {
					t.Errorf("%d bytes of %s became %d, and by a search %d", len(src), k.name, size, searched)
				}
			}
		}
	}
}

// The end of each page promises numbers, whatever comes before it.
func TestWordsAmongOtherBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		src := numberKinds[r.IntN(len(numberKinds))].page(minWordInput + 8*r.IntN(1<<r.IntN(15)))
		for range r.IntN(8) {
			stretch := src[r.IntN(len(src)-wordSample*wordSize) : len(src)-wordSample*wordSize]
			copy(stretch, kinds[r.IntN(len(kinds))].page(r.IntN(1<<r.IntN(13))))
		}
		checkEncode(t, src)
	}
}

func TestWordsThatRepeatJustOutOfReach(t *testing.T) {
	const reach = 1 << 16
	for distance := reach - wordSize; distance <= reach+wordSize; distance += wordSize {
		src := numberKinds[1].page(3 * reach)
		for at := 0; at < reach-1000; at += 1000 {
			le.PutUint64(src[at:], uint64(at+1)*0x9e3779b97f4a7c15)
			copy(src[at+distance:], src[at:][:wordSize])
		}
		checkEncode(t, src)
	}
}
