//go:build interop

package expr_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	_ "github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/render"
)

var (
	seed        = flag.String("seed", "1", "of the random table and expressions")
	expressions = flag.String("expressions", "3000", "how many random expressions to compare")
)

var (
	// onlyDuckDBRefuses matches its refusals of instants beside timestamps in other units, and of a uint64 as an int64.
	onlyDuckDBRefuses = regexp.MustCompile(`TIME ZONE.*TIMESTAMP_.?S|TIMESTAMP_.?S.*TIME ZONE|epoch_ms\(UBIGINT`)
	// onlyFiltersRefuse matches the refusals that docs/filters.md describes.
	onlyFiltersRefuse = regexp.MustCompile(`needs a column on one side|takes a (number|string) [a-z ]+ quotes, not`)
	// stopsEarly matches the operators that leave out an operand once a row is decided. DuckDB may fail on that operand.
	stopsEarly = regexp.MustCompile(` (AND|OR|IN|DISTINCT FROM) `)
)

// A verdict is what DuckDB made of an expression. See testdata/oracle.py.
type verdict struct {
	Text, Refusal string
	Columns       []byte
}

func (v verdict) batch(t *testing.T) arrow.RecordBatch {
	t.Helper()
	reader, err := ipc.NewReader(bytes.NewReader(v.Columns))
	if err != nil || !reader.Next() {
		t.Fatalf("no batch for %q: %v", v.Text, err)
	}
	return reader.RecordBatch()
}

func askDuckDB(t *testing.T) (table arrow.RecordBatch, verdicts []verdict) {
	t.Helper()
	cmd := exec.Command(cmp.Or(os.Getenv("CHEVRON_PYTHON"), "python3"), "testdata/oracle.py", *seed, *expressions)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(output) {
		var v verdict
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts[0].batch(t), verdicts[1:]
}

func TestRandomExpressionsAgreeWithDuckDB(t *testing.T) {
	table, verdicts := askDuckDB(t)
	refused := 0
	for _, v := range verdicts {
		parsed, err := expr.Parse(v.Text)
		if err != nil {
			t.Errorf("%s: %v", v.Text, err)
			continue
		}
		bound, err := parsed.Bind(table.Schema())
		switch {
		case v.Refusal != "" && err == nil && !onlyDuckDBRefuses.MatchString(v.Refusal):
			t.Errorf("%s: accepted, but DuckDB says %s", v.Text, v.Refusal)
		case v.Refusal != "":
			refused++
		case err != nil:
			t.Errorf("%s: refused: %q", v.Text, err)
		default:
			if err := compareWithDuckDB(t, bound, table, v); err != nil {
				t.Errorf("%s: %v", v.Text, err)
			}
		}
	}
	t.Logf("%d expressions, of which DuckDB refuses %d", len(verdicts), refused)
	if refused > len(verdicts)/10 {
		t.Error("too few expressions were computed")
	}
}

// compareWithDuckDB computes each row alone, then the whole table, and then all the rows that do not fail together.
func compareWithDuckDB(t *testing.T, bound *expr.Bound, table arrow.RecordBatch, v verdict) error {
	t.Helper()
	answer := v.batch(t)
	const failure = "a failure"
	if ours, theirs := kindOf(bound.Type()), kindOf(answer.Column(0).DataType()); ours != theirs {
		return fmt.Errorf("the type is %s, but DuckDB's is %s", ours, theirs)
	}
	want := cells(answer.Column(0))
	var sound []int32
	for row := range want {
		got, err := evaluateCells(t, bound, table.NewSlice(int64(row), int64(row+1)))
		if _, ok := errors.AsType[*fault.RowError](err); ok {
			got = []string{failure}
		} else if err != nil {
			return err
		}
		if answer.Column(1).(*array.Boolean).Value(row) {
			want[row] = failure
		}
		// DuckDB does not compute the other arguments of a function that is given a constant null.
		skippedByDuckDB := got[0] == failure && strings.Contains(v.Text, "NULL::")
		skippedHere := want[row] == failure && stopsEarly.MatchString(v.Text)
		if skippedByDuckDB || skippedHere {
			want[row] = got[0]
		}
		if want[row] != failure {
			sound = append(sound, int32(row))
		}
		if got[0] != want[row] {
			return fmt.Errorf("%s gives %s (%s), but DuckDB gives %s", inputsOf(bound, table, row), got[0], fmt.Sprint(err),
				want[row])
		}
	}
	if len(sound) < len(want) {
		_, err := evaluateCells(t, bound, table)
		if bad, ok := errors.AsType[*fault.RowError](err); !ok || want[bad.Row] != failure {
			return fmt.Errorf("the whole table does not fail in a row that fails alone: %w", err)
		}
	}
	table = takeRows(t, table, sound)
	got, err := evaluateCells(t, bound, table)
	want = slices.DeleteFunc(want, func(cell string) bool { return cell == failure })
	if err != nil || !slices.Equal(got, want) {
		return fmt.Errorf("the rows together give %q (%w), but alone %q", got, err, want)
	}
	if bound.Type().ID() == arrow.BOOL {
		return compareAsFilter(v.Text, table, want)
	}
	return nil
}

// compareAsFilter checks that a filter, which has kernels of its own for simple tests, keeps the rows that are true.
func compareAsFilter(text string, table arrow.RecordBatch, want []string) error {
	condition, err := filter.Parse(text)
	if err != nil {
		return unlessStricter(err)
	}
	bound, err := predicate.Bind(condition, table.Schema())
	if err != nil {
		return unlessStricter(err)
	}
	kept, err := bound.EvaluateBatch(predicate.Context{}, table)
	if err != nil {
		return fmt.Errorf("as a filter: %w", err)
	}
	for row, cell := range want {
		if bitmap.Get(kept, row) != (cell == `"true"`) {
			return fmt.Errorf("a filter disagrees in row %d, for which DuckDB gives %s", row, cell)
		}
	}
	return nil
}

// unlessStricter drops the error of a filter that refuses a likely slip, such as a quoted number or a quoted name.
func unlessStricter(err error) error {
	if onlyFiltersRefuse.MatchString(err.Error()) {
		return nil
	}
	return fmt.Errorf("as a filter: %q", err.Error())
}

// evaluateCells also checks that the result is well formed, and that no memory is left behind.
func evaluateCells(t *testing.T, bound *expr.Bound, batch arrow.RecordBatch) (_ []string, err error) {
	t.Helper()
	defer fault.Recover(&err)
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	data, err := bound.Evaluate(mem, batch, expr.Position{})
	if err != nil {
		return nil, err
	}
	defer data.Release()
	if !arrow.TypeEqual(data.DataType(), bound.Type()) {
		return nil, fmt.Errorf("bound as %s, but computed as %s", bound.Type(), data.DataType())
	}
	result := array.MakeFromData(data)
	defer result.Release()
	return cells(result), array.ValidateFull(result)
}

func takeRows(t *testing.T, table arrow.RecordBatch, rows []int32) arrow.RecordBatch {
	t.Helper()
	if len(rows) == int(table.NumRows()) {
		return table
	}
	var columns []arrow.Array
	for _, column := range table.Columns() {
		data, err := arrays.Take(memory.DefaultAllocator, column.Data(), rows)
		if err != nil {
			t.Fatal(err)
		}
		columns = append(columns, array.MakeFromData(data))
	}
	return array.NewRecordBatch(table.Schema(), columns, int64(len(rows)))
}

func cells(column arrow.Array) []string {
	texts := make([]string, column.Len())
	for row := range texts {
		texts[row] = "null"
		if text, json := render.Value(column, row); string(json) != "null" {
			texts[row] = fmt.Sprintf("%q", strings.ReplaceAll(text, "-nan", "nan")) // A NaN's sign depends on the CPU.
		}
	}
	return texts
}

func inputsOf(bound *expr.Bound, table arrow.RecordBatch, row int) string {
	var inputs []string
	for _, column := range bound.Columns() {
		inputs = append(inputs, column.Path[0]+"="+cells(table.Column(column.Indices[0]))[row])
	}
	return "{" + strings.Join(inputs, " ") + "}"
}

// kindOf names a type without its layout, which DuckDB does not keep.
func kindOf(t arrow.DataType) string {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return kindOf(t.ValueType)
	case *arrow.LargeStringType, *arrow.StringViewType:
		return "utf8"
	case *arrow.NullType:
		return "int32"
	case *arrow.TimestampType:
		return fmt.Sprintf("timestamp[%s], zoned: %t", t.Unit, t.TimeZone != "")
	case arrow.DecimalType:
		return fmt.Sprintf("decimal(%d,%d)", t.GetPrecision(), t.GetScale())
	case arrow.ListLikeType:
		return "list of " + kindOf(t.Elem())
	}
	return t.String()
}
