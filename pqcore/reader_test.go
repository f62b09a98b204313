package pqcore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

func TestOpenSaysWhatAFileIs(t *testing.T) {
	file := writeColumn(t, int64Node, WriteOptions{}, numbers[int64](1))
	for want, damaged := range map[string][]byte{
		"f.parquet: the file is empty": nil,
		"not a Parquet file":           []byte("a,b\n1,2\n3,4\n5,6\n"),
		"truncated":                    file[:len(file)-1],
		"claims 4294967295 bytes":      slices.Concat(file[:len(file)-8], []byte("\xff\xff\xff\xffPAR1")),
		"encrypted":                    slices.Concat(file[:len(file)-4], []byte("PARE")),
	} {
		_, err := openBytes(damaged, Limits{})
		wantError(t, err, want)
	}
}

func TestLimitsNameTheirFlags(t *testing.T) {
	file := writeColumn(t, textNode, WriteOptions{}, texts(strings.Repeat("x", 5000)))
	var nested bytes.Buffer
	if err := must(NewWriter(&nested, must(NewSchema(&Node{Children: []*Node{&int64Node, &textNode}})),
		WriteOptions{})).Close(); err != nil {
		t.Fatal(err)
	}
	for flag, c := range map[string]struct {
		file   []byte
		limits Limits
	}{
		"--max-footer-size": {file, Limits{FooterSize: 10}},
		"--max-page-size":   {file, Limits{PageSize: 1000}},
		"--max-row-size":    {file, Limits{RowSize: 1000}},
		"--max-columns":     {nested.Bytes(), Limits{Columns: 1}},
		"--max-depth":       {nested.Bytes(), Limits{Depth: 1}},
	} {
		f, err := openBytes(c.file, c.limits)
		if err == nil {
			_, err = must(f.Chunk(0, 0)).NewReader(ColumnOptions{MaxBytes: 1}).Read(new(Vector), 1)
		}
		wantError(t, err, flag)
		if !errors.Is(err, ErrLimit) {
			t.Errorf("%v is not ErrLimit", err)
		}
	}
}

// A handmadePage is stored uncompressed.
type handmadePage struct {
	Page
	body []byte
}

// handmadeChunk gives a column pages that our writer would not.
func handmadeChunk(node Node, rows, entries int64, pages ...handmadePage) *Chunk {
	file := []byte(magic)
	for _, p := range pages {
		p.Size, p.StoredSize, p.crc = max(p.Size, len(p.body)), len(p.body), crc32.ChecksumIEEE(p.body)
		header := thrift.Encode(func(e *thrift.Encoder) {
			if p.defEncoding == 0 {
				p.encode(e)
				return
			}
			e.Int32(fieldPageType, int(p.Type))
			e.Int32(fieldPageUncompressedSize, p.Size)
			e.Int32(fieldPageCompressedSize, p.StoredSize)
			e.Struct(fieldPageDataHeader, func() {
				e.Int32(fieldV1NumValues, p.Entries)
				e.Int32(fieldV1Encoding, int(p.Encoding))
				e.Int32(fieldV1DefinitionLevelEncoding, int(p.defEncoding))
				e.Int32(fieldV1RepetitionLevelEncoding, int(RLE))
			})
		})
		file = slices.Concat(file, header, p.body)
	}
	f := &File{source: bytes.NewReader(file), footerAt: int64(len(file)), limits: Limits{}.withDefaults()}
	f.scratch = new(pool.Pool)
	f.allocator = f.scratch
	return &Chunk{
		Column: must(NewSchema(&node)).Columns[0], Rows: rows, Entries: entries, Codec: Uncompressed,
		Offset: int64(len(magic)), StoredSize: int64(len(file) - len(magic)), file: f,
	}
}

// levels encodes each as a run of one.
func levels(values ...byte) []byte {
	runs := binary.LittleEndian.AppendUint32(nil, uint32(2*len(values)))
	for _, value := range values {
		runs = append(runs, 2, value)
	}
	return runs
}

func TestIndexAndUnknownPagesAreSkipped(t *testing.T) {
	chunk := handmadeChunk(int64Node, 2, 2,
		handmadePage{Page{Entries: 1}, numbers[int64](7).Data}, handmadePage{Page{Type: IndexPage}, []byte("index")},
		handmadePage{Page{Type: 40}, []byte("from the future")}, handmadePage{Page{Entries: 1}, numbers[int64](8).Data})
	if got := unsafecast.Slice[int64](must(readChunk(chunk)).Data); !slices.Equal(got, []int64{7, 8}) {
		t.Errorf("got %v", got)
	}
}

func TestBitPackedLevelsStartAtTheHighBit(t *testing.T) {
	page := handmadePage{Page{Entries: 3, defEncoding: BitPacked},
		append([]byte{0b011_00000}, numbers[int64](7, 8).Data...)}
	v := must(readChunk(handmadeChunk(Node{Type: Int64, Repetition: Optional}, 3, 3, page)))
	if got := unsafecast.Slice[int64](v.Data); !slices.Equal(got, []int64{0, 7, 8}) || v.Valid[0] != 0b110 {
		t.Errorf("got %v with the bitmap %b", got, v.Valid)
	}
}

func TestARowMaySpanPages(t *testing.T) {
	page := func(rep []byte, values ...int64) handmadePage {
		return handmadePage{Page{Entries: len(rep)},
			slices.Concat(levels(rep...), levels(bytes.Repeat([]byte{1}, len(rep))...), unsafecast.Bytes(values))}
	}
	chunk := handmadeChunk(Node{Type: Int64, Repetition: Repeated}, 3, 6,
		page([]byte{0, 0}, 1, 2), page([]byte{1, 1}, 3, 4), page([]byte{1, 0}, 5, 6))
	r := chunk.NewReader(ColumnOptions{})
	v := new(Vector)
	if err := r.Skip(1); err != nil || must(r.Read(v, 1)) != 1 ||
		!slices.Equal(unsafecast.Slice[int64](v.Data), []int64{2, 3, 4, 5}) {
		t.Errorf("the second row is %v (%v)", unsafecast.Slice[int64](v.Data), err)
	}
}

func TestClaimedCountsAndWidthsReserveLittle(t *testing.T) {
	page := handmadePage{Page{Entries: 1}, slices.Concat(levels(0), levels(1), numbers[int64](7).Data)}
	for _, node := range []Node{
		{Type: Int64, Repetition: Repeated}, {Type: FixedLenByteArray, Length: maxFixedLength, Repetition: Repeated},
	} {
		chunk := handmadeChunk(node, 1, 1<<31, page)
		v, err := readChunk(chunk)
		if held := cap(v.Data) + cap(v.Valid) + 2*cap(v.Def) + 2*cap(v.Rep); !errors.Is(err, ErrCorrupt) || held > 8<<20 {
			t.Errorf("%v took %d bytes and gave %v", node.Type, held, err)
		}
		for _, err = range chunk.Pages() {
		}
		wantError(t, err, "2147483647 of its values missing")
	}
}

func TestPagesThatCannotBeReadSayWhy(t *testing.T) {
	one := handmadePage{Page{Entries: 1}, numbers[int64](7).Data}
	lzo := handmadeChunk(int64Node, 1, 1, one)
	lzo.Codec = LZO
	for want, chunk := range map[string]*Chunk{
		"LZO": lzo,
		"encoding unknown (11)": handmadeChunk(doubleNode, 1, 1,
			handmadePage{Page{Entries: 1, Encoding: 11}, one.body}),
		"1 of its values missing": handmadeChunk(int64Node, 2, 2, one),
		"more than the 1 values": handmadeChunk(int64Node, 1, 1,
			handmadePage{Page{Entries: 2}, numbers[int64](7, 8).Data}),
		"that it does not have": handmadeChunk(int64Node, 1, 1,
			handmadePage{Page{Entries: 1, Encoding: RLEDictionary}, []byte{1, 2, 0}}),
		"row group 0, column c, byte 4": handmadeChunk(int64Node, 1<<31-1, 1<<31-1,
			handmadePage{Page{Entries: 1<<31 - 1}, one.body}),
	} {
		_, err := readChunk(chunk)
		wantError(t, err, want)
	}
}

func TestDoubtfulBoundsAreDropped(t *testing.T) {
	const current, deprecated = 5, 1 // the ids of the maximum, which the minimum follows
	one := numbers[int64](1).Data
	two := numbers[int64](2).Data
	for name, c := range map[string]struct {
		node      Node
		createdBy string
		order     columnOrder
		field     int16
		min, max  []byte
		kept      bool
	}{
		"sound":              {int64Node, "x", typeOrder, current, one, two, true},
		"unknown order":      {int64Node, "x", 9, current, one, two, false},
		"reversed":           {int64Node, "x", typeOrder, current, two, one, false},
		"short":              {int64Node, "x", typeOrder, current, one[:4], two, false},
		"deprecated, signed": {int64Node, "x", 0, deprecated, one, two, true},
		"deprecated, text":   {textNode, "x", 0, deprecated, one, two, false},
		"NaN": {doubleNode, "x", typeOrder, current, one, bytes.Repeat([]byte{0x7f, 0xff}, 5)[1:9],
			false},
		"Polars, integers": {int64Node, "Polars", typeOrder, current, one, two, true},
		"Polars, floats":   {doubleNode, "Polars", typeOrder, current, one, two, false},
		"empty floats":     {doubleNode, "x", typeOrder, current, []byte{}, two, false},
		"old parquet-mr":   {textNode, "parquet-mr version 1.6.0 (build x)", typeOrder, current, one, two, false},
		"new parquet-mr":   {textNode, "parquet-mr version 1.10.1 (build x)", typeOrder, current, one, two, true},
		"unrecognised annotation": {Node{Type: Int64, Logical: Logical{Kind: Unrecognized}}, "x", typeOrder, current, one,
			two, false},
	} {
		chunk := handmadeChunk(c.node, 5, 5)
		chunk.file.Schema = must(NewSchema(&c.node))
		chunk.file.orders = []columnOrder{c.order}
		chunk.file.quirks = quirksOf(c.createdBy)
		d := thrift.NewDecoder(thrift.Encode(func(e *thrift.Encoder) {
			e.Bytes(c.field, c.max)
			e.Bytes(c.field+1, c.min)
		}))
		if s := chunk.decodeStatistics(&d); (s.Min != nil) != c.kept || s.Nulls != -1 {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestReadingAllocatesNothingForEachPage(t *testing.T) {
	for _, e := range []Encoding{Plain, RLEDictionary, DeltaBinaryPacked} {
		opts := WriteOptions{PageRows: 10, Encodings: map[int]Encoding{0: e}}
		chunk := onlyChunk(writeColumn(t, Node{Type: Int64, Repetition: Optional}, opts,
			sequence(20_000, func(i int) int64 { return int64(i % 77) })))
		r := chunk.NewReader(ColumnOptions{})
		v := new(Vector)
		if allocations := testing.AllocsPerRun(10, func() {
			must(r.Read(v, 1000))
			chunk.file.Release(v)
		}); allocations > 1 {
			t.Errorf("%v: %v allocations for 100 pages", e, allocations)
		}
	}
}

// FuzzPage reaches the decoders, which a checksum would otherwise shield.
func FuzzPage(f *testing.F) {
	f.Add(byte(Int64), byte(Repeated), byte(Plain), 2,
		slices.Concat(levels(0, 1), levels(1, 1), numbers[int64](1, 2).Data))
	f.Add(byte(ByteArray), byte(Optional), byte(RLEDictionary), 2, append(levels(0, 1), 1, 2, 0))
	f.Fuzz(func(t *testing.T, physical, repetition, encoding byte, entries int, body []byte) {
		node := Node{Type: Boolean + Type((physical-1)%8), Repetition: Repetition(repetition % 3), Length: 3}
		entries &= 0xfff
		rows := max(entries/(1+int(node.Repetition)/2), 1)
		dictionary := handmadePage{Page{Type: DictionaryPage, Entries: 2}, make([]byte, 24)}
		chunk := handmadeChunk(node, int64(rows), int64(entries), dictionary,
			handmadePage{Page{Entries: entries, Encoding: Encoding(encoding % 10)}, body})
		whole, err := readChunk(chunk)
		if err != nil {
			return
		}
		if _, err := whole.check(chunk.Column); err != nil {
			t.Fatal(err)
		}
		r := chunk.NewReader(ColumnOptions{})
		tail := new(Vector)
		if err := r.Skip(int64(rows / 2)); err != nil {
			t.Fatal(err)
		}
		r.Park()
		if _, err := r.Read(tail, rows-rows/2); err != nil || !bytes.HasSuffix(whole.Data, tail.Data) {
			t.Fatalf("skipping gave other values (%v)", err)
		}
	})
}

func TestPlainTextIsReadAsIndicesWhereverItsBufferEnds(t *testing.T) {
	for length := range 400 {
		long := strings.Repeat("x", length)
		opts := WriteOptions{PageRows: 2, Encodings: map[int]Encoding{0: Plain}}
		chunk := onlyChunk(writeColumn(t, textNode, opts, texts("a", "a", long+"y", "b")))
		r := chunk.NewReader(ColumnOptions{Indices: true})
		v := new(Vector)
		must(r.Read(v, 4))
		if err := r.Finish(v); err != nil || string(v.Dictionary.Data) != "a"+long+"yb" {
			t.Fatalf("the dictionary is %+v (%v)", v.Dictionary, err)
		}
	}
}

func TestKnownFaultsOfArrowCppAreLeftOut(t *testing.T) {
	const current, old, oldest = "parquet-cpp-arrow version 21.0.0", "parquet-cpp-arrow version 10.0.1",
		"parquet-cpp version 1.5.1-SNAPSHOT"
	nested := Node{Repetition: Optional, Children: []*Node{&textNode}}
	decimal := Node{Type: FixedLenByteArray, Length: 1, Logical: Logical{Kind: Decimal, Precision: 2}}
	for name, c := range map[string]struct {
		node          Node
		createdBy     string
		encoding      Encoding
		bounds, nulls bool
	}{
		"flat":                    {textNode, current, RLEDictionary, true, true},
		"under a struct":          {nested, current, RLEDictionary, true, false},
		"plain under a struct":    {nested, current, Plain, true, true},
		"another writer":          {nested, "DuckDB version v1.4.0", RLEDictionary, true, true},
		"old dictionary":          {textNode, old, RLEDictionary, false, false},
		"old plain":               {textNode, old, Plain, true, true},
		"decimals":                {decimal, old, Plain, true, true},
		"decimals of parquet-cpp": {decimal, oldest, Plain, false, true},
	} {
		chunk := Chunk{Column: must(NewSchema(&c.node)).Columns[0], Encodings: []Encoding{c.encoding}}
		chunk.file = &File{quirks: quirksOf(c.createdBy)}
		s := Statistics{Min: []byte{1}, Max: []byte{2}}
		chunk.dropDoubtfulBounds(&s)
		if (s.Max != nil) != c.bounds || (s.Nulls == 0) != c.nulls {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestTheRowLimitHoldsForEachRowOfASmallVector(t *testing.T) {
	long := string(make([]byte, 100))
	lists := texts(long[:48], long[:48], "", "")
	lists.Rows = 3
	lists.Rep = []uint16{0, 1, 0, 0, 1}
	lists.Def = []uint16{1, 1, 0, 1, 1}
	for _, file := range [][]byte{
		writeColumn(t, textNode, WriteOptions{}, texts("a", long, long)),
		writeColumn(t, Node{Type: ByteArray, Repetition: Repeated}, WriteOptions{}, lists),
	} {
		must(readChunk(must(must(openBytes(file, Limits{RowSize: 100})).Chunk(0, 0))))
		_, err := readChunk(must(must(openBytes(file, Limits{RowSize: 99})).Chunk(0, 0)))
		wantError(t, err, "--max-row-size")
	}
}

func TestNilArgumentsAreErrors(t *testing.T) {
	_, err := Open(nil, 100, ReadOptions{})
	wantError(t, err, "nil")
	_, err = NewWriter(nil, must(NewSchema(&textNode)), WriteOptions{})
	wantError(t, err, "nil")
}

func TestAHugeFixedLengthIsOverALimit(t *testing.T) {
	must(NewSchema(&Node{Type: FixedLenByteArray, Length: 16 << 20}))
	if _, err := NewSchema(&Node{Type: FixedLenByteArray, Length: 16<<20 + 1}); !errors.Is(err, ErrLimit) {
		t.Errorf("got %v", err)
	}
}
