package arrowbridge_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/pqcore"
)

// condition draws a test of a field, or of one inside it, often with a value that a row has.
func (g *generator) condition(path string, a arrow.Array) string {
	if s, ok := a.(*array.Struct); ok && g.IntN(5) > 0 {
		i := g.IntN(s.NumField())
		return g.condition(fmt.Sprint(path, ".f", i), s.Field(i))
	}
	id := a.DataType().ID()
	row := g.IntN(a.Len())
	var literal string
	switch value := a.ValueStr(row); {
	case a.IsNull(row):
	case arrow.IsInteger(id) || arrow.IsDecimal(id) || id == arrow.BOOL ||
		arrow.IsFloating(id) && value != "NaN" && value != "-Inf":
		literal = value
	case id == arrow.STRING || id == arrow.LARGE_STRING || id == arrow.STRING_VIEW || id == arrow.DATE32 ||
		id == arrow.DICTIONARY && a.DataType().(*arrow.DictionaryType).ValueType.ID() == arrow.STRING:
		literal = "'" + value + "'"
	}
	if literal == "" {
		return path + pick(g, " IS NULL", " IS NOT NULL")
	}
	return path + pick(g, " = ", " = ", " != ", " < ", " <= ", " > ", " >= ") + literal
}

func (g *generator) where(batch arrow.RecordBatch, depth int) string {
	if depth == 0 || g.IntN(2) == 0 {
		i := g.IntN(int(batch.NumCols()))
		return g.condition(batch.ColumnName(i), batch.Column(i))
	}
	return pick(g, "(", "NOT (") + g.where(batch, depth-1) + pick(g, " AND ", " OR ") + g.where(batch, depth-1) + ")"
}

func TestSkippingLosesNoRow(t *testing.T) {
	var stats arrowbridge.Stats
	eachSeed(t, 80, func(t *testing.T, seed int) {
		g := newGenerator(seed, false)
		batch := g.batch(arrow.NewSchema(g.fields(g.IntN(3)), nil), 400)
		written := g.writeOptions()
		written.PageRows = pick(g, 3, 20, 100)
		written.Codec = 0
		if column := batch.Schema().Field(0); !arrow.IsNested(column.Type.ID()) && column.Type.ID() != arrow.BOOL {
			written.BloomColumns = []string{column.Name}
		}
		file := write(t, written, batch)
		all := spellRows(batch)
		absent := g.batch(batch.Schema(), 50) // for values that the file may lack
		for range 6 {
			opts := g.readOptions()
			opts.Filter = must(filter.Parse(g.where(pick(g, batch, absent), 2)))
			t.Logf("%v\n%v", batch.Schema(), opts.Filter)
			mask := must(must(predicate.Bind(opts.Filter, batch.Schema())).EvaluateBatch(predicate.Context{}, batch))
			from := pick(g, 0, g.IntN(len(all)))
			opts.Rows = []arrowbridge.RowRange{{From: int64(from), To: int64(from + 50)}, {From: int64(from + 53), To: 1000}}
			var want []string
			for row := from; row < len(all); row++ {
				if bitmap.Get(mask, row) && (row < from+50 || row >= from+53) {
					want = append(want, all[row])
				}
			}
			if g.IntN(4) == 0 {
				opts.Limit = new(g.Int64N(50))
				want = want[:min(len(want), int(*opts.Limit))]
			}
			got := read(t, file, opts)
			sameRows(t, got.rows, want)
			stats.Add(got.stats)
		}
	})
	if slices.Contains([]int64{stats.Statistics.Rows, stats.BloomFilter.Rows, stats.Dictionary.Rows,
		stats.PageIndex.Rows}, 0) {
		t.Errorf("a tier was never put to the test: %+v", stats)
	}
}

type countingReader struct {
	*bytes.Reader
	bytes atomic.Int64
}

func (c *countingReader) ReadAt(b []byte, offset int64) (int, error) {
	c.bytes.Add(int64(len(b)))
	return c.Reader.ReadAt(b, offset)
}

// tieredFile has four row groups, and a column that only each tier can make use of.
func tieredFile(t testing.TB) []byte {
	const rows, groupRows = 80_000, 20_000
	number := arrow.PrimitiveTypes.Int64
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "sorted", Type: number}, {Name: "hashed", Type: number}, {Name: "few", Type: number},
		{Name: "sawtooth", Type: number}, {Name: "payload", Type: arrow.ListOf(number)},
	}, nil))
	g := newGenerator(1, true)
	for row := range int64(rows) {
		for i, value := range []int64{row, 2 * g.Int64N(1<<40), 2 * g.Int64N(1000), row % groupRows} {
			b.Field(i).(*array.Int64Builder).Append(value)
		}
		payload := b.Field(4).(*array.ListBuilder)
		payload.Append(true)
		payload.ValueBuilder().(*array.Int64Builder).AppendValues([]int64{g.Int64(), g.Int64(), g.Int64()}, nil)
	}
	return write(t, arrowbridge.WriteOptions{
		RowGroupRows: groupRows, PageRows: 500, BloomColumns: []string{"hashed"},
		Encodings: map[string]pqcore.Encoding{"sorted": pqcore.Plain, "sawtooth": pqcore.Plain},
	}, b.NewRecordBatch())
}

func TestEachTierSavesReadsOnItsOwn(t *testing.T) {
	file := tieredFile(t)
	columnBytes := func(column int) (size int64) {
		for group := range 4 {
			size += must(footer(file).Chunk(group, column)).StoredSize
		}
		return size
	}
	for _, c := range []struct {
		where    string
		rows     int64
		want     arrowbridge.Stats
		maxBytes int64
	}{
		{"sorted < 0", 0, arrowbridge.Stats{Statistics: arrowbridge.Skipped{RowGroups: 4, Rows: 80_000}}, 0},
		{"hashed = 1000000000001", 0, arrowbridge.Stats{BloomFilter: arrowbridge.Skipped{RowGroups: 4, Rows: 80_000}}, 400},
		{"few = 501", 0, arrowbridge.Stats{Dictionary: arrowbridge.Skipped{RowGroups: 4, Rows: 80_000}}, columnBytes(2) / 4},
		{"sawtooth BETWEEN 1000 AND 1499", 2000, arrowbridge.Stats{PageIndex: arrowbridge.Skipped{Rows: 78_000}},
			int64(len(file) / 15)},
	} {
		source := &countingReader{Reader: bytes.NewReader(file)}
		r := must(arrowbridge.NewReader(t.Context(), source, int64(len(file)),
			arrowbridge.ReadOptions{Filter: must(filter.Parse(c.where))}))
		opening := source.bytes.Load()
		rows := int64(0)
		for batch, err := range r.All() {
			rows += must(batch, err).NumRows()
		}
		got := r.Stats()
		r.Release()
		if got.BytesRead != source.bytes.Load() || got.BytesRead-opening > c.maxBytes || rows != c.rows {
			t.Errorf("%s: %d rows from %d bytes, counted as %d; want %d from at most %d",
				c.where, rows, source.bytes.Load()-opening, got.BytesRead-opening, c.rows, c.maxBytes)
		}
		got.Bytes, got.BytesRead, got.RowGroups, got.Rows = 0, 0, 0, 0
		if got != c.want {
			t.Errorf("%s: skipped %+v, want %+v", c.where, got, c.want)
		}
	}
}

func TestLateMaterialisationNeedsNoBounds(t *testing.T) {
	file := tieredFile(t)
	first := read(t, file, arrowbridge.ReadOptions{Columns: []string{"hashed"},
		Rows: []arrowbridge.RowRange{{From: 777, To: 778}}})
	whole := read(t, file, arrowbridge.ReadOptions{Columns: []string{"hashed"}})
	// A range, which the Bloom filter cannot refute, and which lies within the bounds of every page.
	value := must(strconv.ParseInt(strings.TrimSpace(first.rows[0]), 10, 64))
	got := read(t, file, arrowbridge.ReadOptions{Filter: must(filter.Parse(fmt.Sprintf("hashed BETWEEN %d AND %d", value,
		value+1)))})
	if len(got.rows) != 1 || got.stats.BytesRead > whole.stats.BytesRead+int64(len(file)/50) {
		t.Errorf("%d rows from %d bytes; the filter's column has %d", len(got.rows), got.stats.BytesRead,
			whole.stats.BytesRead)
	}
}

func TestProjectionAndLimitReadLittle(t *testing.T) {
	file := tieredFile(t)
	for name, opts := range map[string]arrowbridge.ReadOptions{
		"one column":    {Columns: []string{"few"}},
		"a limit":       {Limit: new(int64(10))},
		"a row range":   {Rows: []arrowbridge.RowRange{{From: 30_000, To: 30_010}}},
		"no row groups": {RowGroups: []int{}},
	} {
		if got := read(t, file, opts).stats.BytesRead; got > int64(len(file)/20) {
			t.Errorf("%s took %d bytes of %d", name, got, len(file))
		}
	}
	got := read(t, file, arrowbridge.ReadOptions{Columns: []string{"sorted"}, RowGroups: []int{3, 1},
		Limit: new(int64(20_001))})
	if got.rows[0] != "20000 " || got.rows[20_000] != "60000 " || len(got.rows) != 20_001 {
		t.Errorf("row groups 3 and 1 gave %d rows from %s", len(got.rows), got.rows[0])
	}
}
