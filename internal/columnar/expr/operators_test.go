package expr

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// An answer is what DuckDB made of an expression. testdata/operators.py writes them.
type answer struct {
	Expr, Type     string
	Values         []*string
	Refused, Fails bool
}

type answers struct{ Columns, Answers []answer }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readAnswers(text []byte) (arrow.RecordBatch, []answer) {
	var file answers
	if err := json.Unmarshal(text, &file); err != nil {
		panic(err)
	}
	var fields []arrow.Field
	var columns []arrow.Array
	for _, column := range file.Columns {
		texts := batchOf(`[{"v": `+strings.Join(quoteEach(column.Values), `}, {"v": `)+`}]`, field("v", stringType))
		data := must(compute(memory.DefaultAllocator, "v::"+column.Type, texts))
		fields = append(fields, field(column.Expr, data.DataType()))
		columns = append(columns, array.MakeFromData(data))
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len())), file.Answers
}

func quoteEach(texts []*string) (quoted []string) {
	for _, text := range texts {
		quoted = append(quoted, string(must(json.Marshal(text))))
	}
	return quoted
}

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func batchOf(rows string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	return must(batch, err)
}

func compute(mem memory.Allocator, text string, batch arrow.RecordBatch) (arrow.ArrayData, error) {
	e, err := Parse(text)
	if err != nil {
		return nil, err
	}
	bound, err := e.Bind(batch.Schema())
	if err != nil {
		return nil, err
	}
	return bound.Evaluate(mem, batch, Position{File: "a.csv", FirstRow: 10})
}

// spelled returns an expression's values as text, and checks that the array is sound and that nothing leaks.
func spelled(t *testing.T, text string, batch arrow.RecordBatch) (arrow.DataType, string, error) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	data, err := compute(mem, text, batch)
	if err != nil {
		return nil, "", err
	}
	defer data.Release()
	if err := arrays.Validate(data); err != nil || data.Len() != int(batch.NumRows()) {
		t.Errorf("%s gave %d rows: %v", text, data.Len(), err)
	}
	a := array.MakeFromData(data)
	defer a.Release()
	spell := spellerOf(a)
	texts := make([]*string, a.Len())
	for i := range texts {
		if !isNullAt(data, i) {
			texts[i] = new(string(spell(nil, i)))
		}
	}
	return data.DataType(), strings.Join(quoteEach(texts), " "), nil
}

// differenceFrom returns how our result differs from an answer, or nothing.
func differenceFrom(t *testing.T, want answer, batch arrow.RecordBatch) string {
	t.Helper()
	gotType, got, err := spelled(t, want.Expr, batch)
	values := strings.ReplaceAll(strings.Join(quoteEach(want.Values), " "), "-nan", "nan")
	switch {
	case err != nil && (want.Refused || want.Fails):
		return ""
	case err != nil:
		return fmt.Sprintf("we fail: %v; want %s", strings.SplitN(err.Error(), "\n", 2)[0], values)
	case want.Refused || want.Fails:
		return fmt.Sprintf("DuckDB fails (refused: %v); got %s", want.Refused, got)
	case got != values:
		return fmt.Sprintf("got %s, want %s", got, values)
	case want.Type != `"NULL"` && !arrow.TypeEqual(gotType, must(ParseType(strings.ToLower(want.Type)))):
		return fmt.Sprintf("the type is %s, want %s", gotType, want.Type)
	}
	return ""
}

func TestOperators(t *testing.T) {
	batch, wants := readAnswers(must(os.ReadFile("testdata/operators.json")))
	for _, want := range wants {
		if difference := differenceFrom(t, want, batch); difference != "" {
			t.Errorf("%s: %s", want.Expr, difference)
		}
	}
}
