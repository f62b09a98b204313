package pqcore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/chevron/chevron/internal/unsafecast"
)

func TestBoundsFollowTheFormat(t *testing.T) {
	long := strings.Repeat("a", 63)
	nan := math.NaN()
	negativeZero := math.Copysign(0, -1)
	raw := func(v *Vector) string { return string(v.Data) }
	for name, c := range map[string]struct {
		node     Node
		values   *Vector
		min, max string
		exact    bool
	}{
		"signed": {int64Node, numbers[int64](3, -7, 5), raw(numbers[int64](-7)), raw(numbers[int64](5)), true},
		"unsigned": {Node{Type: Int32, Logical: Logical{Kind: Integer, Bits: 32}}, numbers[int32](-1, 2),
			"\x02\x00\x00\x00", "\xff\xff\xff\xff", true},
		"NaN":       {doubleNode, numbers(nan, 2, nan, 1), raw(numbers(1.0)), raw(numbers(2.0)), true},
		"only NaN":  {doubleNode, numbers(nan), "", "", false},
		"zeros":     {doubleNode, numbers(0.0), raw(numbers(negativeZero)), raw(numbers(0.0)), true},
		"bytewise":  {textNode, texts("é", "z", "a"), "a", "é", true},
		"cut":       {textNode, texts(long + "bc"), long + "b", long + "c", false},
		"in a rune": {textNode, texts(long + "é"), long, long[1:] + "b", false},
		"decimal": {Node{Type: FixedLenByteArray, Length: 2, Logical: Logical{Kind: Decimal, Precision: 4}},
			&Vector{Rows: 2, Len: 2, Data: []byte{0x00, 0x01, 0xff, 0xfe}}, "\xff\xfe", "\x00\x01", true},
		"a document": {Node{Type: ByteArray, Logical: Logical{Kind: JSON}}, texts(`"` + long + `"`), "", "", false},
	} {
		s := onlyChunk(writeColumn(t, c.node, WriteOptions{}, c.values)).Statistics
		if string(s.Min) != c.min || string(s.Max) != c.max || s.MinExact != c.exact || s.MaxExact != c.exact {
			t.Errorf("%s: bounds %q and %q, exact %t", name, s.Min, s.Max, s.MaxExact)
		}
	}
	highest := strings.Repeat("\xff", 100)
	if s := onlyChunk(writeColumn(t, Node{Type: ByteArray}, WriteOptions{},
		texts(highest))).Statistics; string(s.Max) != highest {
		t.Errorf("a maximum that cannot be raised was cut to %q", s.Max)
	}
}

func TestArrowGoReadsOurIndexes(t *testing.T) {
	opts := WriteOptions{PageRows: 100, BloomFilters: []int{0}, SortedBy: []SortingColumn{{Descending: true}}}
	written := writeColumn(t, int64Node, opts, sequence(1000, func(i int) int64 { return int64(1000-i) / 2 * 2 }))
	r := must(file.NewParquetReader(bytes.NewReader(written)))
	index := must(r.GetPageIndexReader().RowGroup(0))
	bounds := must(index.GetColumnIndex(0)).(*metadata.TypedColumnIndex[int64])
	if bounds.MinValues()[3] != 600 || bounds.MaxValues()[3] != 700 || bounds.GetBoundaryOrder() != metadata.Descending {
		t.Errorf("the column index has %v to %v in %v order", bounds.MinValues(), bounds.MaxValues(),
			bounds.GetBoundaryOrder())
	}
	var pages []PageLocation
	for page, err := range onlyChunk(written).Pages() {
		if must(page, err).Type == DataPage {
			pages = append(pages, PageLocation{page.Offset, page.HeaderSize + page.StoredSize, int64(100 * len(pages))})
		}
	}
	if !slices.EqualFunc(must(index.GetOffsetIndex(0)).GetPageLocations(), pages,
		func(a *metadata.PageLocation, b PageLocation) bool {
			return PageLocation{a.Offset, int(a.CompressedPageSize), a.FirstRowIndex} == b
		}) || len(pages) != 10 {
		t.Errorf("the offset index does not list the pages %v", pages)
	}
	if keys := r.MetaData().RowGroup(0).SortingColumns(); len(keys) != 1 || !keys[0].Descending {
		t.Errorf("sorted by %v", keys)
	}

	filters := must(r.GetBloomFilterReader().RowGroup(0))
	bloom := metadata.TypedBloomFilter[int64]{BloomFilter: must(filters.GetColumnBloomFilter(0))}
	falsePositives := 0
	for value := range int64(1000) {
		if found := bloom.Check(value); value%2 == 0 && !found {
			t.Fatalf("the Bloom filter lacks %d", value)
		} else if value%2 == 1 && found {
			falsePositives++
		}
	}
	if falsePositives > 10 {
		t.Errorf("%d false positives in 500", falsePositives)
	}
}

func TestADictionaryIsUsedWhereItPays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		value    func(i int) int64
		distinct int64 // -1 without a dictionary for every page
		starts   bool  // whether it starts with one
	}{
		"few values":       {func(int) int64 { return random.Int64N(100) << 40 }, 100, true},
		"unique values":    {func(int) int64 { return random.Int64() }, -1, false},
		"a counter":        {func(i int) int64 { return int64(i) }, -1, false},
		"drifting values":  {func(i int) int64 { return (int64(i) + random.Int64N(3000)) << 20 }, -1, false},
		"a long cycle":     {func(i int) int64 { return int64(i%30_000) * 7919 }, 30_000, true},
		"few and then new": {func(i int) int64 { return int64(max(i, 50_000)) * 7919 }, -1, true},
	} {
		v := sequence(400_000, c.value)
		chunk := onlyChunk(writeColumn(t, int64Node, WriteOptions{}, v))
		if chunk.Statistics.Distinct != c.distinct || chunk.DictionaryOnly() != (c.distinct > 0) ||
			(chunk.DictionarySize > 0) != c.starts {
			t.Errorf("%s: %d distinct values in the pages %v", name, chunk.Statistics.Distinct, chunk.PageCounts)
		}
		if !bytes.Equal(must(readChunk(chunk)).Data, v.Data) {
			t.Errorf("%s: the values changed", name)
		}
	}
}

func TestFloatDictionariesKeepEveryBit(t *testing.T) {
	values := slices.Repeat([]float64{0, math.Copysign(0, -1), math.NaN(), math.Float64frombits(0xfff8_0000_0000_0007)},
		100)
	chunk := onlyChunk(writeColumn(t, doubleNode, WriteOptions{}, numbers(values...)))
	if !chunk.DictionaryOnly() || !bytes.Equal(must(readChunk(chunk)).Data, unsafecast.Bytes(values)) ||
		chunk.Statistics.NaNs != 200 {
		t.Errorf("the values changed, or %d NaNs were counted in %v", chunk.Statistics.NaNs, chunk.PageCounts)
	}
}

func TestWriterRefusesVectorsThatDoNotFit(t *testing.T) {
	list := Node{Name: "c", Type: Int64, Repetition: Repeated}
	for i, c := range []struct {
		node Node
		v    *Vector
	}{
		{int64Node, nil},
		{int64Node, &Vector{Rows: 2, Len: 2, Data: make([]byte, 15)}},
		{int64Node, &Vector{Rows: 1, Len: 1, Data: make([]byte, 8), Valid: []byte{0}}},
		{int64Node, &Vector{Rows: 1, Len: 1, Data: make([]byte, 8), Valid: []byte{1}, ValidOffset: 8}},
		{textNode, &Vector{Rows: 2, Len: 2, Data: []byte("ab"), Offsets: []int32{0, 2, 1}}},
		{textNode, &Vector{Rows: 1, Len: 1, Data: []byte("ab"), Offsets: []int32{0, 3}}},
		{list, &Vector{Rows: 1, Len: 1, Data: make([]byte, 8), Def: []uint16{1}, Rep: []uint16{1}}},
		{list, &Vector{Rows: 1, Len: 1, Data: make([]byte, 8), Def: []uint16{2}, Rep: []uint16{0}}},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			w := must(NewWriter(io.Discard, must(NewSchema(&c.node)), WriteOptions{}))
			defer w.Abort()
			wantError(t, w.Columns()[0].Write(c.v), "cannot write column c")
			wantError(t, w.EndRowGroup(1), "has 0 rows")
		})
	}
}

func TestAWideTableIsTheSameHoweverItArrives(t *testing.T) {
	const columns, rows = 300, 3000
	nodes, words := make([]*Node, columns), make([]string, rows)
	for i := range nodes {
		nodes[i] = []*Node{&int64Node, &textNode}[i%2]
	}
	for i := range words {
		words[i] = fmt.Sprint(i * i)
	}
	write := func(threads, step int) []byte {
		var out bytes.Buffer
		opts := WriteOptions{Threads: threads, BloomFilters: []int{0, columns - 1}}
		w := must(NewWriter(&out, must(NewSchema(nodes...)), opts))
		for from := 0; from < rows; from += step {
			vectors := []*Vector{sequence(step, func(i int) int64 { return int64(from + i) }), texts(words[from:][:step]...)}
			for i, column := range w.Columns() {
				must(0, column.Write(vectors[i%2]))
			}
		}
		must(0, errors.Join(w.EndRowGroup(rows), w.Close()))
		return out.Bytes()
	}
	file := write(1, 30)
	last := must(must(openBytes(file, Limits{})).Chunk(0, columns-1))
	if !bytes.Equal(file, write(4, rows)) || !bytes.Equal(file, write(2, 500)) ||
		string(must(readChunk(last)).Data) != strings.Join(words, "") ||
		!must(must(last.BloomFilter()).MayContain([]byte("49"))) {
		t.Error("the files differ, or the last column does not hold its values")
	}
}

func TestPagesThatReferToTheOneBeforeAreNotCopied(t *testing.T) {
	opts := WriteOptions{Encodings: map[int]Encoding{0: DeltaByteArray}}
	from := must(openBytes(writeColumn(t, textNode, opts, texts("ab", "ac")), Limits{}))
	for writer, want := range map[string]bool{"parquet-mr version 1.7.0": false, "parquet-mr version 1.8.0": true} {
		from.quirks = quirksOf(writer)
		w := must(NewWriter(new(bytes.Buffer), from.Schema, opts))
		if must(w.CopyRowGroup(from, 0)) != want {
			t.Errorf("%s: copied is not %t", writer, want)
		}
		w.Abort()
	}
}

// Only the wide table's numbers go through a stash.
func TestAColumnHasTheSamePagesInAWideTable(t *testing.T) {
	const rows, step = 45_000, 75
	column := Node{Name: "c", Type: Double, Repetition: Optional}
	write := func(columns int) []byte {
		var out bytes.Buffer
		opts := WriteOptions{DictionarySize: 200 << 10}
		w := must(NewWriter(&out, must(NewSchema(slices.Repeat([]*Node{&column}, columns)...)), opts))
		for from := 0; from < rows; from += step {
			prices := make([]float64, step)
			for i := range prices {
				prices[i] = float64((from+i)*7919%100_003) / 100
			}
			v := numbers(prices...)
			if from%7 < 3 {
				v.Valid = bytes.Repeat([]byte{0b0110_1001}, step)
			}
			must(0, w.Columns()[0].Write(v))
		}
		for _, other := range w.Columns()[1:] {
			must(0, other.WriteNulls(rows, 0))
		}
		must(0, errors.Join(w.EndRowGroup(rows), w.Close()))
		chunk := onlyChunk(out.Bytes())
		return out.Bytes()[chunk.Offset:][:chunk.StoredSize]
	}
	if !bytes.Equal(write(1), write(300)) {
		t.Error("the chunks differ")
	}
}
