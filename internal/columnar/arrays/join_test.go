package arrays

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestJoinAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	for _, kind := range []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String,
	} {
		var chunks []arrow.Array
		for chunk := range 30 {
			builder := array.NewBuilder(memory.DefaultAllocator, kind)
			for range 150 {
				if chunk%3 == 1 && random.IntN(4) == 0 {
					builder.AppendNull()
				} else if err := builder.AppendValueFromString([]string{"0", "1"}[random.IntN(2)]); err != nil {
					t.Fatal(err)
				}
			}
			from := random.Int64N(20)
			chunks = append(chunks, array.NewSlice(builder.NewArray(), from, from+random.Int64N(4)*41))
			want, err := array.Concatenate(chunks, memory.DefaultAllocator)
			if err != nil {
				t.Fatal(err)
			}
			got, err := Join(mem, chunks)
			if err != nil {
				t.Fatal(err)
			}
			if !array.Equal(got, want) {
				t.Errorf("%d chunks of %v: got %v, want %v", len(chunks), kind, got, want)
			}
			got.Release()
		}
	}
}
