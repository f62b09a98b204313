package arrowbridge_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/subset"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/testutil/varianttest"
)

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// variantLeaves are the types that a test shreds as, with the JSON and the SQL for a number as each.
var variantLeaves = []struct{ name, json, sql string }{
	{"int8", "%d", "%d"}, {"int64", "%d", "%d.5"}, {"int64", "%d", "%d"}, {"double", "%de0", "%de0"},
	{"string", `"k%03d"`, "'k%03d'"}, {"date", `"day %d"`, "'1970-01-1%.1d'"}, {"int64", "%d.25", "%d.25"},
}

// randomVariants returns documents whose values rise, so that bounds can skip, but for a few of any other kind.
func randomVariants(r *rand.Rand, leaf string, count int) (documents []string) {
	orOdd := func(usual string) string {
		if r.IntN(60) > 0 {
			return usual
		}
		return oneOf(r, "null", "true", `"k010"`, "10", "10.0", "1e1", "300", `{"b": 10}`, "[10]", "[]", "{}")
	}
	for row := range count {
		value := func() string { return orOdd(fmt.Sprintf(leaf, row/2+r.IntN(3))) }
		document := fmt.Sprintf(`{"a": %s, "o": %s, "l": %s, "value": %s}`, value(),
			orOdd(`{"b": `+value()+`, "c": 1}`), orOdd("["+value()+strings.Repeat(","+value(), r.IntN(3))+"]"), value())
		if r.IntN(80) == 0 {
			document = ""
		}
		documents = append(documents, orOdd(document))
	}
	return documents
}

func randomVariantTest(r *rand.Rand, leaf string, rows int) string {
	literal := func() string {
		if r.IntN(8) == 0 {
			return oneOf(r, "10", "'k010'", "TRUE", "NULL", "DATE '1970-01-11'")
		}
		if strings.HasPrefix(leaf, "'1970") {
			return fmt.Sprintf(leaf, r.IntN(10))
		}
		return fmt.Sprintf(leaf, r.IntN(rows/2))
	}
	path := oneOf(r, "v.a", "v.a", "v.o.b", "v['o'].b", "v.l[1]", "v.l[-1]", "v.l[3]", "v['value']", "v.a.b", "v.o", "v.z")
	return oneOf(r, "", "", "NOT ") + oneOf(r,
		path+oneOf(r, " = ", " != ", " < ", " >= ")+literal(), literal()+" < "+path, path+" = "+literal(),
		path+" BETWEEN "+literal()+" AND "+literal(), path+" IN ("+literal()+", "+literal()+")",
		path+" IS NULL", path+" LIKE 'k01%'", path, "list_contains(v.l, "+literal()+")",
		fmt.Sprint("TRY_CAST(", path, " AS ", oneOf(r, "tinyint", "bigint", "double"), oneOf(r, ")=", ")>"), r.IntN(140)),
		"TRY_CAST("+path+" AS varchar) = 'k010'")
}

func TestVariantPathsGiveTheRebuiltAnswer(t *testing.T) {
	var skipped int64
	for seed := range uint64(len(variantLeaves)) {
		r := rand.New(rand.NewPCG(seed, 21))
		const rows = 300
		leaf := variantLeaves[int(seed)%len(variantLeaves)]
		shape := func() string { return `"` + oneOf(r, leaf.name, leaf.name, leaf.name, leaf.name, "bool") + `"` }
		shredding := fmt.Sprintf(`{"a": %s, "o": %s, "l": [%s]%s}`,
			shape(), oneOf(r, `{"b": `+shape()+"}", `{"b": `+shape()+"}", `{"c": "int8"}`, "null"), shape(),
			oneOf(r, "", `, "value": `+shape()))
		batch := varianttest.Batch(t, shredding, 0, randomVariants(r, leaf.json, rows)...)
		file := write(t, arrowbridge.WriteOptions{RowGroupRows: 40, PageRows: 8, BloomColumns: []string{"v"}}, batch)

		schema := arrow.NewSchema([]arrow.Field{batch.Schema().Field(0), variants.Unshredded(batch.Schema().Field(1))}, nil)
		values := array.MakeFromData(must(variants.Rebuild(memory.DefaultAllocator, batch.Column(1).Data(), nil)))
		rebuilt := array.NewRecordBatch(schema, []arrow.Array{batch.Column(0), values}, rows)
		plainly := func(where string) []string {
			kept := must(subset.New(schema, []string{"id"}, must(filter.Parse(where))))
			return spellRows(must(kept.Apply(memory.DefaultAllocator, rebuilt)))
		}
		for range 40 {
			where := randomVariantTest(r, leaf.sql, rows)
			if r.IntN(3) == 0 {
				where += oneOf(r, " AND ", " OR ") + randomVariantTest(r, leaf.sql, rows)
			}
			want := fmt.Sprint(plainly(where))
			if computed := fmt.Sprint(plainly("CASE WHEN " + where + " THEN TRUE END")); computed != want {
				t.Fatalf("seed %d: %s keeps %s, and as an expression %s", seed, where, want, computed)
			}
			opts := arrowbridge.ReadOptions{Columns: []string{"id"}, Filter: must(filter.Parse(where))}
			if r.IntN(5) == 0 {
				opts.Schema = schema
			}
			got := read(t, file, opts)
			if fmt.Sprint(got.rows) != want {
				t.Fatalf("seed %d, shredded as %s: %s keeps %s, want %s", seed, shredding, where, got.rows, want)
			}
			skipped += got.stats.Statistics.Rows + got.stats.PageIndex.Rows
		}
	}
	if skipped == 0 {
		t.Error("no filter skipped a row")
	}
}

func TestVariantPathsSkipAndReadLittle(t *testing.T) {
	var documents []string
	r := rand.New(rand.NewPCG(1, 2))
	for row := range 1000 {
		mixed := fmt.Sprint(row)
		if row == 950 {
			mixed = `"odd"`
		}
		documents = append(documents, fmt.Sprintf(`{"a": %d, "m": %s, "l": [%[1]d], "s": "%[3]x", "rest": "%[4]x"}`,
			row, mixed, r.Perm(30), r.Perm(30)))
	}
	batch := varianttest.Batch(t, `{"a": "int64", "m": "int64", "l": ["int64"], "s": "string"}`, 0, documents...)
	file := write(t, arrowbridge.WriteOptions{RowGroupRows: 100, PageRows: 20}, batch)
	for where, want := range map[string]struct{ rows, byStatistics, byPages int }{
		"v.a = 5":                           {1, 900, 80},
		"v.a::int = 5":                      {1, 900, 80},
		"v['l'][1] = 5":                     {1, 900, 0},
		"list_contains(v.l, 5)":             {1, 900, 0},
		"v.a IS NULL":                       {0, 1000, 0},
		"v.m = 5":                           {1, 800, 160}, // A value that is not shredded could be anything.
		"v.m = 'odd'":                       {1, 0, 0},     // Bounds say nothing of other types.
		"TRY_CAST(v.a AS tinyint) = 5":      {1, 0, 100},
		"v.typed_value.a.typed_value = 5":   {1, 900, 80},
		"v.typed_value.m.value IS NOT NULL": {1, 900, 80},
	} {
		got := read(t, file, arrowbridge.ReadOptions{Columns: []string{"id"}, Filter: must(filter.Parse(where))})
		stats := got.stats
		if len(got.rows) != want.rows || int(stats.Statistics.Rows) != want.byStatistics ||
			int(stats.PageIndex.Rows) != want.byPages || stats.BytesRead > stats.Bytes/2 {
			t.Errorf("%s keeps %d rows with %+v, want %+v", where, len(got.rows), stats, want)
		}
	}
	_, err := tryRead(t, file, arrowbridge.ReadOptions{Filter: must(filter.Parse("v.a::tinyint = 5"))})
	wantError(t, err, "row 129", "128")
	_, err = tryRead(t, file, arrowbridge.ReadOptions{Filter: must(filter.Parse("v.value = 5"))})
	wantError(t, err, "v['value']")
}

// The public files have every type, shredded and not, and groups that lack one of their children.
func TestVariantPathsInPublicFiles(t *testing.T) {
	wheres := []string{
		"var = 34", "var < 0", "var > 10.11", "var = 'iceberg'", "var", "var > '2000-01-01'", "var < '1970-01-01'",
		"var > '12:00:00'", "var = 'f24f9b64-81fa-49d1-b74e-8c09a6e31c56'", "var = X'0a0b0c0d'", "var::varchar LIKE '%1%'",
		"var.a IS NULL", "var.b = 'iceberg'", "var.c.a > 0", "var.d IS NOT NULL", "var[1] = 'comedy'", "var[2] IS NULL",
		"var[1].b LIKE '%'", "var[1][1] = 'comedy'", "var.a::json = 'null'", "var[-1]::json = 'null'",
	}
	matches := map[string]int{}
	for _, name := range arraytest.Corpus(t, "shredded_variant/*.parquet") {
		file := must(os.ReadFile(name))
		id := read(t, file, arrowbridge.ReadOptions{Columns: []string{"id"}}).schema.Field(0)
		schema := arrow.NewSchema([]arrow.Field{id, variants.Unshredded(arrow.Field{Name: "var", Nullable: true})}, nil)
		r, err := arrowbridge.Open(t.Context(), name, arrowbridge.ReadOptions{Schema: schema})
		if err != nil {
			continue // One of the files that are meant to be refused.
		}
		defer r.Release()
		if !r.Next() {
			continue // Likewise.
		}
		for _, where := range wheres {
			f := must(filter.Parse(where))
			want := spellRows(must(must(subset.New(schema, []string{"id"}, f)).Apply(memory.DefaultAllocator, r.RecordBatch())))
			got := read(t, file, arrowbridge.ReadOptions{Columns: []string{"id"}, Filter: f}).rows
			if !slices.Equal(got, want) {
				t.Errorf("%s: %s keeps %v, want %v", name, where, got, want)
			}
			matches[where] += len(got)
		}
	}
	for where, count := range matches {
		if count == 0 {
			t.Errorf("%s is true in no file", where)
		}
	}
}
