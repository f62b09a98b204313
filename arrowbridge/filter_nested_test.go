package arrowbridge_test

import (
	"fmt"
	"slices"
	"strings"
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

// leafKinds have values as JSON, and literals. Many of these lie where rounding or the choice of a type matters.
var leafKinds = []struct {
	dataType         arrow.DataType
	values, literals string
}{
	{arrow.PrimitiveTypes.Int8, `-128|-1|0|2|3|127`, `-128|0|1|2|2.5|3|300|'2'|'2.5'|2e0|NaN|TRUE`},
	{arrow.PrimitiveTypes.Int64, `1|5|"9007199254740992"|"9007199254740993"`,
		`1|3|5|9007199254740992|9007199254740993|9007199254740992e0`},
	{arrow.PrimitiveTypes.Uint32, `0|7|4294967295`, `-1|0|7|8|4294967295`},
	{arrow.PrimitiveTypes.Float32, `"-Inf"|-0.0|0|0.1|16777216|"+Inf"|"NaN"`,
		`0|-0.0|0.1|0.1e0|5|16777217|1e300|NaN|'NaN'|Infinity|-Infinity`},
	{arrow.PrimitiveTypes.Float64, `-0.0|0|0.1|0.30000000000000004|7|"NaN"`,
		`0|0.1|0.1e0|0.3|0.30000000000000004|7|8|NaN|Infinity`},
	{&arrow.Decimal128Type{Precision: 20, Scale: 2}, `"-1.00"|"0.10"|"0.11"|"5.00"`, `-1|0.1|0.105|'0.105'|0.1e0|5|6`},
	{arrow.FixedWidthTypes.Boolean, `false|true`, `TRUE|FALSE|1|'true'`},
	{arrow.BinaryTypes.String, `""|"1"|"a"|"ab"|"b"|"é"`, `''|'a'|'aa'|'ab'|'b'|'é'|'a%'|'%b'|'a_'|'z'`},
	{arrow.BinaryTypes.Binary, `""|"QQ=="|"/w=="`, `''|'A'|'\x41'|X'41'|X'42'|X'ff'`},
	{arrow.FixedWidthTypes.Date32, `"2024-02-29"|"2024-03-01"|"2024-03-03"`,
		`'2024-03-01'|DATE '2024-03-02'|'2024-03-01 12:00:00'|TIMESTAMP '2024-03-01 12:00:00'`},
	{arrow.FixedWidthTypes.Timestamp_ms, `"2024-03-01T00:00:00Z"|"2024-03-01T00:00:00.001Z"|"2024-03-01T02:00:00Z"`,
		`DATE '2024-03-01'|'2024-03-01 00:00:00.0006'|TIMESTAMP '2024-03-01 00:00:00.0006'|'2024-03-01 02:00:00+02:00'|` +
			`TIMESTAMPTZ '2024-03-01 02:00:00'`},
}

func nestedSchema(leaf arrow.DataType) *arrow.Schema {
	span := arrow.StructOf(
		arrow.Field{Name: "ok", Type: arrow.FixedWidthTypes.Boolean, Nullable: true},
		arrow.Field{Name: "v", Type: leaf, Nullable: true},
		arrow.Field{Name: "l", Type: arrow.ListOf(leaf), Nullable: true})
	return arrow.NewSchema([]arrow.Field{
		{Name: "l", Type: arrow.ListOf(leaf), Nullable: true},
		{Name: "ll", Type: arrow.LargeListOf(arrow.ListOf(leaf)), Nullable: true},
		{Name: "spans", Type: arrow.ListOf(span), Nullable: true},
		{Name: "s", Type: span, Nullable: true},
		{Name: "m", Type: arrow.MapOf(arrow.BinaryTypes.String, leaf), Nullable: true},
		{Name: "ms", Type: arrow.MapOf(arrow.PrimitiveTypes.Int32, span), Nullable: true},
		{Name: "id", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	}, nil)
}

// nestedJSON draws a value of a type of nestedSchema.
func (g *generator) nestedJSON(t arrow.DataType, values []string) string {
	if g.IntN(7) == 0 {
		return "null"
	}
	var parts []string
	switch t := t.(type) {
	case *arrow.StructType:
		return fmt.Sprintf(`{"ok":true,"v":%s,"l":%s}`, g.nestedJSON(t.Field(1).Type, values),
			g.nestedJSON(t.Field(2).Type, values))
	case *arrow.MapType:
		for range g.IntN(3) {
			key := fmt.Sprint(g.IntN(4))
			if t.KeyType().ID() == arrow.STRING {
				key = `"k` + key + `"`
			}
			parts = append(parts, fmt.Sprintf(`{"key":%s,"value":%s}`, key, g.nestedJSON(t.ItemType(), values)))
		}
	case arrow.ListLikeType:
		for range g.IntN(4) {
			parts = append(parts, g.nestedJSON(t.Elem(), values))
		}
	default:
		return pick(g, values...)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// nestedBatch has runs of rows with few distinct values, so that there is something to skip.
func (g *generator) nestedBatch(schema *arrow.Schema, values []string) arrow.RecordBatch {
	var rows []string
	for range 12 {
		few := []string{pick(g, values...), pick(g, values...), "null"}[g.IntN(3):]
		for range 8 {
			cells := []string{fmt.Sprintf(`"id":%d`, len(rows))}
			for _, field := range schema.Fields()[:schema.NumFields()-1] {
				cells = append(cells, fmt.Sprintf("%q:%s", field.Name, g.nestedJSON(field.Type, few)))
			}
			rows = append(rows, "{"+strings.Join(cells, ",")+"}")
		}
	}
	return batchOfJSON(schema, rows)
}

func batchOfJSON(schema *arrow.Schema, rows []string) arrow.RecordBatch {
	text := strings.NewReader("[" + strings.Join(rows, ",") + "]")
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, text)
	return must(batch, err)
}

func (g *generator) nestedWhere(literals []string, depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		return pick(g, "(", "NOT (") + g.nestedWhere(literals, depth-1) + pick(g, " AND ", " OR ") +
			g.nestedWhere(literals, depth-1) + ")"
	}
	a, b := pick(g, literals...), pick(g, "NULL", pick(g, literals...), pick(g, literals...))
	list := pick(g, "l", "ll[1]", "spans.v", "spans[1].l", "spans.l[2]", "s.l", "ms[1].l")
	item := pick(g, "l[1]", "l[2]", "l[-1]", "l[len(l)]", "ll[1][2]", "spans[1].v", "spans.v[2]", "spans[1]['v']",
		"s.l[1]", "m['k1']", "m.k2", "m['k11']", "ms[2].v", "ms[9].l[1]")
	op := pick(g, " = ", " = ", " != ", " < ", " <= ", " > ", " >= ")
	return pick(g, "", "", "NOT ") + pick(g,
		"list_contains("+list+", "+a+")", "list_contains("+list+", "+b+")", item+op+a, item+op+a, b+op+item,
		item+" IN ("+a+", "+b+")", item+" BETWEEN "+a+" AND "+b, item+" LIKE "+a, item,
		pick(g, item, list, "ms[3]")+" IS NULL")
}

func TestSkippingInsideListsLosesNoRow(t *testing.T) {
	var stats arrowbridge.Stats
	eachSeed(t, 2*len(leafKinds), func(t *testing.T, seed int) {
		g := newGenerator(seed, false)
		kind := leafKinds[seed%len(leafKinds)]
		batch := g.nestedBatch(nestedSchema(kind.dataType), strings.Split(kind.values, "|"))
		written := arrowbridge.WriteOptions{RowGroupRows: pick[int64](g, 8, 24), PageRows: pick(g, 1, 4)}
		if g.IntN(2) == 0 && kind.dataType.ID() != arrow.BOOL {
			written.BloomColumns = []string{"l", "ll", "spans", "s", "m", "ms"}
		}
		file := write(t, written, batch)
		for range 100 {
			where := must(filter.Parse(g.nestedWhere(strings.Split(kind.literals, "|"), 2)))
			bound, err := predicate.Bind(where, batch.Schema())
			if err != nil {
				continue // The test does not suit this type.
			}
			mask := must(bound.EvaluateBatch(predicate.Context{}, batch))
			var want []string
			for row := range int(batch.NumRows()) {
				if bitmap.Get(mask, row) {
					want = append(want, fmt.Sprint(row, " "))
				}
			}
			got := read(t, file, arrowbridge.ReadOptions{Columns: []string{"id"}, Filter: where, Threads: 1})
			if !slices.Equal(got.rows, want) {
				t.Fatalf("%v, with %v: %d rows, want %d", where, kind.dataType, len(got.rows), len(want))
			}
			stats.Add(got.stats)
		}
	})
	if slices.Contains([]int64{stats.Statistics.Rows, stats.BloomFilter.Rows, stats.Dictionary.Rows,
		stats.PageIndex.Rows}, 0) {
		t.Errorf("a tier was never put to the test: %+v", stats)
	}
}

func TestEachTierSkipsInsideLists(t *testing.T) {
	var rows []string
	for row := range 400 {
		rows = append(rows, fmt.Sprintf(`{"l":[%d,null],"spans":[{"v":%d}],"m":[{"key":"k%d","value":%d}],"ll":[[%d]]}`,
			row, row%50*2, row%5*2, row/100, row%10*2))
	}
	file := write(t, arrowbridge.WriteOptions{
		RowGroupRows: 100, PageRows: 10, BloomColumns: []string{"spans.v", "m.key_value.key"},
		Encodings: map[string]pqcore.Encoding{"l": pqcore.Plain},
	}, batchOfJSON(nestedSchema(arrow.PrimitiveTypes.Float64), rows))
	for where, want := range map[string]struct{ rows, statistics, bloom, dictionary, pages int64 }{
		"list_contains(l, 205)": {1, 300, 0, 0, 90},
		"l[1] > 389.5":          {10, 300, 0, 0, 90},
		"NOT 10 <= l[1]":        {10, 300, 0, 0, 90},
		"list_contains(l, 5) OR l[1] IN (395, 1000)":  {2, 200, 0, 0, 180},
		"list_contains(spans.v, 51)":                  {0, 0, 400, 0, 0},
		"list_contains(s.l, 1)":                       {0, 400, 0, 0, 0},
		"ll[1][1] = 5":                                {0, 0, 0, 400, 0},
		"m['k2'] = 3":                                 {20, 300, 0, 0, 0},
		"m.k3 = 3":                                    {0, 300, 100, 0, 0},
		"m['k3'] IS NOT NULL":                         {0, 0, 400, 0, 0},
		"NOT list_contains(l, 1000) AND m.k3 IS NULL": {400, 0, 0, 0, 0},
	} {
		r := read(t, file, arrowbridge.ReadOptions{Filter: must(filter.Parse(where))})
		got := want
		got.rows = int64(len(r.rows))
		got.statistics = r.stats.Statistics.Rows
		got.bloom = r.stats.BloomFilter.Rows
		got.dictionary = r.stats.Dictionary.Rows
		got.pages = r.stats.PageIndex.Rows
		if got != want {
			t.Errorf("%s: got %+v, want %+v", where, got, want)
		}
	}
}
