package encoding

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/cpu"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/unsafecast"
)

func TestAStashGivesBackEveryBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cents := func() uint64 { return math.Float64bits(float64(random.IntN(60_000)-30_000) / 100) }
	odd := []float64{math.Copysign(0, -1), math.NaN(), math.Inf(1), math.MaxFloat64, 5e-324, 1e15, 1.0 / 3, 0.0625}
	kinds := []struct {
		name    string
		doubles bool
		most    float64 // bytes for each number
		next    func() uint64
	}{
		{"constant", false, 1, func() uint64 { return 7 }},
		{"small", false, 2.5, func() uint64 { return uint64(random.Int64N(60_000) - 30_000) }},
		{"32 bits", false, 4.5, func() uint64 { return 1<<60 + uint64(random.Uint32()) }},
		{"33 bits", false, 8.5, func() uint64 { return random.Uint64() >> 31 }},
		{"extremes", false, 8.5, func() uint64 { return math.MaxInt64 + random.Uint64N(2) }},
		{"cents", true, 2.5, cents},
		{"any double", true, 8.5, random.Uint64},
		{"NaNs", true, 8.5, func() uint64 { return 0x7ff<<52 | random.Uint64N(2)<<51 | 1 }},
		{"cents and others", true, 8.5, func() uint64 {
			if random.IntN(300) == 0 {
				return math.Float64bits(odd[random.IntN(len(odd))])
			}
			return cents()
		}},
	}
	cpu.Each(func(name string) {
		for _, kind := range kinds {
			p := new(pool.Pool)
			stash := Stash{Pool: p, Doubles: kind.doubles}
			for range 2 {
				want := make([]uint64, 20_000)
				for i := range want {
					want[i] = kind.next()
				}
				for rest := want; len(rest) > 0; {
					n := min(random.IntN(1<<random.IntN(12)), len(rest))
					stash.Append(unsafecast.Bytes(rest[:n]))
					rest = rest[n:]
				}
				if each := float64(len(stash.segments)*segmentSize) / float64(stash.Len()); each > kind.most {
					t.Errorf("%s, %s: a number takes %.2f bytes", name, kind.name, each)
				}
				got := Values{Width: 8, Allocator: p}
				stash.MoveTo(&got)
				if !slices.Equal(unsafecast.Slice[uint64](got.Data), want) || stash.Len() != 0 {
					t.Fatalf("%s, %s: the numbers have changed", name, kind.name)
				}
			}
		}
	})
}
