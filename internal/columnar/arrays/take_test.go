package arrays

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestTakeEachCopiesValuesOfEveryLength(t *testing.T) {
	const rows = 500
	random := rand.New(rand.NewPCG(1, 2))
	mem := memory.DefaultAllocator
	var columns []arrow.ArrayData
	for _, usual := range []int{2, 20, 70} {
		builder := array.NewStringBuilder(mem)
		for row := range rows {
			value := make([]byte, random.IntN(usual))
			if row%50 == 0 {
				value = make([]byte, 15+row/10)
			}
			for i := range value {
				value[i] = 'a' + byte(random.IntN(26))
			}
			builder.Append(string(value))
		}
		columns = append(columns, builder.NewArray().Data())
	}
	indices := []int32{-1}
	for _, row := range random.Perm(rows) {
		indices = append(indices, int32(row))
	}
	taken, err := TakeEach(mem, columns, indices)
	if err != nil {
		t.Fatal(err)
	}
	for c, column := range columns {
		from, got := array.NewStringData(column), array.NewStringData(taken[c])
		for row, i := range indices {
			if got.IsNull(row) != (i < 0) || i >= 0 && got.Value(row) != from.Value(int(i)) {
				t.Fatalf("column %d, row %d: got %q for index %d", c, row, got.Value(row), i)
			}
		}
	}
	if _, err := TakeEach(mem, columns, []int32{rows}); err == nil {
		t.Error("an index past the end was taken")
	}
}

func TestTakeLeavesNothingUnderNulls(t *testing.T) {
	validity := memory.NewBufferBytes([]byte{0b101})
	indices := []int32{1, 2, 1, 0}
	for _, c := range []struct {
		kind    arrow.DataType
		buffers [][]byte
		want    []byte // the last buffer of the result
	}{
		{arrow.FixedWidthTypes.Boolean, [][]byte{{0b111}}, []byte{0b1010}},
		{arrow.PrimitiveTypes.Int32, [][]byte{[]byte("aaaabbbbcccc")}, []byte("\x00\x00\x00\x00cccc\x00\x00\x00\x00aaaa")},
		{arrow.BinaryTypes.String, [][]byte{arrow.GetBytes([]int32{0, 1, 3, 6}), []byte("abbccc")}, []byte("ccca")},
	} {
		buffers := []*memory.Buffer{validity}
		for _, b := range c.buffers {
			buffers = append(buffers, memory.NewBufferBytes(b))
		}
		taken, err := Take(memory.DefaultAllocator, array.NewData(c.kind, 3, buffers, nil, 1, 0), indices)
		if err != nil {
			t.Fatal(err)
		}
		if got := Bytes(taken, len(c.buffers)); taken.NullN() != 2 || string(got) != string(c.want) {
			t.Errorf("%v: got %q and %d nulls", c.kind, got, taken.NullN())
		}
	}
}
