package encoding

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/chevron/chevron/internal/cast"
	"github.com/chevron/chevron/internal/pool"
)

var dictionaryWidths = []int{0, 1, 2, 4, 8, 12, 16, 24, 25, 40}

// draw returns n of the values of from.
func draw(r *rand.Rand, p *pool.Pool, from *Values, n int) *Values {
	v := &Values{Width: from.Width, Allocator: p}
	for _, i := range someWords(r, n, 32) {
		v.Append(from.At(int(i) % from.Len()))
	}
	return v
}

func TestInternerAgainstMap(t *testing.T) {
	r, p := rand.New(rand.NewPCG(1, 2)), dirtyPool()
	for round := range 300 {
		width := dictionaryWidths[round%len(dictionaryWidths)]
		if round%3 == 0 {
			width = []int{0, 4, 8}[r.IntN(3)]
		}
		interner, known := NewInterner(p, width), map[string]uint32{}
		population := someValues(r, p, width, 1+r.IntN(1<<r.IntN(15)))
		for page := range 4 {
			all := draw(r, p, population, 1+someCount(r))
			v := all.Slice(r.IntN(all.Len()), all.Len())
			if page == 0 && (width == 4 || width == 8) {
				first := v.Slice(0, r.IntN(v.Len()+1))
				interner.Expect(&first)
			}
			interner.Frozen = page == 2
			indices := make([]uint32, v.Len())
			interner.Intern(indices, &v)
			for i, got := range indices {
				want, found := known[string(v.At(i))]
				if !found {
					if want = uint32(len(known)); !interner.Frozen {
						known[string(v.At(i))] = want
					}
				}
				if got != want || int(want) < len(known) && !bytes.Equal(interner.Entries.At(int(got)), v.At(i)) {
					t.Fatalf("width %d: %x has index %d, want %d", width, v.At(i), got, want)
				}
			}
			all.Release()
		}
		if interner.Len() != len(known) || interner.Entries.Len() != len(known) {
			t.Fatalf("width %d: %d entries, want %d", width, interner.Len(), len(known))
		}
		interner.Release()
		population.Release()
	}
}

func TestInternerTellsValuesApartByBits(t *testing.T) {
	floats := []float64{0, math.Copysign(0, -1), math.NaN(), math.NaN(), 0}
	got := make([]uint32, len(floats))
	NewInterner(new(pool.Pool), 8).Intern(got, &Values{Width: 8, Data: cast.Bytes(floats)})
	if want := []uint32{0, 1, 2, 2, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIndexedAgainstParquetGo(t *testing.T) {
	r, p := rand.New(rand.NewPCG(3, 4)), dirtyPool()
	for round := range 300 {
		entries := someValues(r, p, dictionaryWidths[round%len(dictionaryWidths)], 1+r.IntN(1<<r.IntN(12)))
		indices, want := narrow[uint32](someWords(r, 1+someCount(r), 32)), &Values{Width: entries.Width, Allocator: p}
		for i := range indices {
			indices[i] %= uint32(entries.Len())
			want.Append(entries.At(int(indices[i])))
		}
		ours := AppendIndices(p, nil, indices, entries.Len())
		got, err := parquet.RLEDictionary.DecodeInt32(nil, bytes.Clone(ours))
		if err != nil || !slices.Equal(cast.Slice[uint32](got)[:len(indices)], indices) {
			t.Fatalf("parquet-go reads %v, %v; want %v", got, err, indices)
		}
		theirs, err := parquet.RLEDictionary.EncodeInt32(nil, cast.Slice[int32](indices))
		must(t, err)

		for _, d := range []Indexed{{}, {KeepIndices: true}} {
			if d.SetDictionary(entries); d.KeepIndices {
				want = &Values{Width: 4, Data: cast.Bytes(indices)}
			}
			must(t, d.Reset(theirs))
			checkDecoder(t, r, p, &d, want)

			short := entries.Slice(0, int(slices.Max(indices)))
			d.SetDictionary(&short)
			must(t, d.Reset(ours))
			requireCorrupt(t, d.Decode(&Values{Width: want.Width, Allocator: p}, len(indices)))
		}
	}
}

func FuzzIndexed(f *testing.F) {
	p := dirtyPool()
	f.Add([]byte{3, 3, 0x88, 0xc6, 0xfa, 40, 2}, uint8(0), uint16(20))
	f.Add([]byte{}, uint8(3), uint16(1))
	f.Fuzz(func(t *testing.T, page []byte, which uint8, n uint16) {
		width := dictionaryWidths[int(which)%len(dictionaryWidths)]
		entries, got := someValues(rand.New(rand.NewPCG(1, 1)), p, width, 9), Values{Width: width, Allocator: p}
		defer entries.Release()
		defer got.Release()
		var d Indexed
		d.SetDictionary(entries)
		err := d.Reset(page)
		h := d.indices
		if err == nil {
			err = d.Decode(&got, int(n))
		}
		if err != nil {
			requireCorrupt(t, err)
			return
		}
		indices := make([]uint32, n)
		must(t, h.Read(indices))
		for i, index := range indices {
			if !bytes.Equal(got.At(i), entries.At(int(index))) {
				t.Fatalf("value %d is %x, want entry %d", i, got.At(i), index)
			}
		}
	})
}
