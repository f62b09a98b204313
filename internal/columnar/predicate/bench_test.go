package predicate

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/testutil/arraytest"
)

func randomList(n int, format, separator string) string {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, r.IntN(1_000_000))
	}
	return strings.Join(items, separator)
}

func BenchmarkEvaluate(b *testing.B) {
	const rows = 1 << 16
	numbers := "[" + randomList(rows, "%d", ",") + "]"
	strs := "[" + randomList(rows, `"id-%d"`, ",") + "]"
	batch := arraytest.Batch(
		arraytest.Parse(b, arrow.PrimitiveTypes.Int64, numbers), arraytest.Parse(b, arrow.PrimitiveTypes.Float64, numbers),
		arraytest.Parse(b, &arrow.Decimal128Type{Precision: 15, Scale: 2}, numbers),
		arraytest.Parse(b, arrow.BinaryTypes.String, strs),
		arraytest.Parse(b, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String},
			"["+strings.Repeat(`"a","b",`, rows/2-1)+`"c","d"]`))
	for _, c := range [][2]string{
		{"integer", "c0 >= 250000 AND c0 < 750000"}, {"float", "c1 > 500000"}, {"decimal", "c2 > 500000"},
		{"string", "c3 = 'id-5'"}, {"like", "c3 LIKE '%55%'"}, {"dictionary", "c4 = 'a'"},
		{"in", "c0 IN (" + randomList(100_000, "%d", ",") + ")"}, {"or", randomList(100_000, "c3 = 'id-%d'", " OR ")},
	} {
		bound := bind(b, c[1], batch.Schema())
		bound.MayMatch(func(int) Bounds { return Bounds{} }) // builds its tables
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if _, err := bound.EvaluateBatch(Context{}, batch); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}

func BenchmarkBindChain(b *testing.B) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}}, nil)
	for _, terms := range []int{1000, 100_000} {
		text := randomList(terms, "id = %d", " OR ")
		b.Run(strconv.Itoa(terms), func(b *testing.B) {
			for b.Loop() {
				bind(b, text, schema).MayMatch(func(int) Bounds { return Bounds{} })
			}
		})
	}
}
