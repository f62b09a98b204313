package convert_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/pqcore"
)

// typedFile writes a file as Parquet or IPC, by its name. Each column is "name: type = values in JSON".
func typedFile(t *testing.T, path string, columns ...string) string {
	t.Helper()
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, column := range columns {
		name, rest, _ := strings.Cut(column, ": ")
		typeName, values, _ := strings.Cut(rest, " = ")
		spec, err := typespec.Parse(typeName)
		noError(t, err)
		fields = append(fields, arrow.Field{Name: name, Type: spec.Type, Nullable: true})
		arrays = append(arrays, arraytest.Parse(t, spec.Type, "["+values+"]"))
	}
	stream := arrowStream(t, array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(arrays[0].Len())))
	noError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	if filepath.Ext(path) != ".parquet" {
		noError(t, os.WriteFile(path, stream, 0o666))
		return path
	}
	_, err := convert.ToParquet(t.Context(), inputFile(t, "in.arrows", stream), path, convert.ParquetOptions{})
	noError(t, err)
	return path
}

// readAsJSON returns the rows as JSON, or else the error.
func readAsJSON(t *testing.T, opts convert.Options, inputs ...string) string {
	t.Helper()
	opts.Allocator = arraytest.Checked(t)
	r, err := convert.Open(t.Context(), inputs, opts)
	if err != nil {
		return spelled(err)
	}
	defer r.Release()
	var text []byte
	for r.Next() {
		rows := array.RecordToStructArray(r.RecordBatch())
		for i := range rows.Len() {
			text = render.SpellJSON(rows)(text, i)
		}
		rows.Release()
	}
	if r.Err() != nil {
		return spelled(r.Err())
	}
	return string(text)
}

func withTypes(pairs ...string) (opts convert.Options) {
	opts.Reshape.Types = map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		opts.Reshape.Types[pair[0]] = pair[1]
	}
	return opts
}

func filtered(t *testing.T, opts convert.Options, condition string) convert.Options {
	var err error
	opts.Filter, err = filter.Parse(condition)
	noError(t, err)
	return opts
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func forEachBinaryFormat(t *testing.T, test func(t *testing.T, file func(name string, columns ...string) string)) {
	for _, extension := range []string{".parquet", ".arrows"} {
		t.Run(extension, func(t *testing.T) {
			folder := t.TempDir()
			test(t, func(name string, columns ...string) string {
				return typedFile(t, filepath.Join(folder, name+extension), columns...)
			})
		})
	}
}

func TestGivenTypesSettleConflicts(t *testing.T) {
	forEachBinaryFormat(t, func(t *testing.T, file func(string, ...string) string) {
		a := file("a", `Qty: string = "4","NA"`, `s: list<struct<p: double>> = [{"p":0.1}],null`)
		b := file("b", `s: list<struct<p: string>> = [{"p":"2"}],[]`, `qty: double = 10.5,1.25`)
		opts := withTypes("qty", "decimal(6,1)", "s.p", "decimal(4,2)")
		opts.Reshape.CleanNames = true
		wantParts(t, readAsJSON(t, opts, a, b),
			b+": row 2: column qty: the value 1.25 does not fit decimal(6,1); --round")
		opts.Reshape.Round = true
		var notices []string
		opts.Notice = func(message string) { notices = append(notices, message) }
		wantText(t, readAsJSON(t, opts, a, b),
			`{"qty":4.0,"s":[{"p":0.10}]}{"qty":null,"s":null}{"qty":10.5,"s":[{"p":2.00}]}{"qty":1.3,"s":[]}`)
		wantParts(t, strings.Join(notices, "\n"), "changed 1 value")
		wantText(t, readAsJSON(t, filtered(t, opts, "qty = 1.3"), a, b), `{"qty":1.3,"s":[]}`)

		wantParts(t, readAsJSON(t, convert.Options{}, a, b), a, b, "s.p is float64 in one and utf8", "--type")
		wantParts(t, readAsJSON(t, withTypes("qty", "int8"), b), b+": row 1: column qty: the value 10.5")
		wantParts(t, readAsJSON(t, withTypes("qty", "date"), b), b+": row 1", "10.5", "double cannot become date")
		wantParts(t, readAsJSON(t, withTypes("s", "list<struct<q: string>>"), b), b+": row 1", "lacks the field p")
		wantParts(t, readAsJSON(t, withTypes("qyt", "int8"), b), "--type", "qyt")
	})
}

func TestInputsUniteWhereNoValueChanges(t *testing.T) {
	forEachBinaryFormat(t, func(t *testing.T, file func(string, ...string) string) {
		a := file("a", `n: int64 = 1`, `d: string = null`)
		b := file("b", `d: date = 1`, `n: double = 0.5`, `more: bool = true`)
		c := file("c", `n: int64 = 3,"9007199254740993"`, `d: double = null,null`)
		wantText(t, readAsJSON(t, convert.Options{}, a, b),
			`{"n":1.0,"d":null,"more":null}{"n":0.5,"d":"1970-01-02","more":true}`)
		onlyN := convert.Options{Columns: []string{"n"}}
		wantText(t, readAsJSON(t, filtered(t, onlyN, "d > '1970-01-01'"), a, b), `{"n":0.5}`)
		wantParts(t, readAsJSON(t, convert.Options{}, a, b, c),
			c+": row 2: column n: the value 9007199254740993", "--type")
		empty := file("empty", `n: double = null`)
		wantText(t, readAsJSON(t, onlyN, empty, c), `{"n":null}{"n":3}{"n":9007199254740993}`)
		opts := withTypes("n", "string")
		opts.Columns = []string{"n"}
		wantText(t, readAsJSON(t, opts, b, c), `{"n":"0.5"}{"n":"3"}{"n":"9007199254740993"}`)
		wantText(t, readAsJSON(t, withTypes("d", "date"), c), `{"n":3,"d":null}{"n":9007199254740993,"d":null}`)
	})
}

func TestPartitionColumnsTakeGivenTypes(t *testing.T) {
	folder := t.TempDir()
	typedFile(t, filepath.Join(folder, "day=20240301", "a.parquet"), `id: int8 = 1`)
	typedFile(t, filepath.Join(folder, "day=20240302", "a.parquet"), `id: int8 = 2`)
	opts := filtered(t, withTypes("day", "%Y%m%d"), "day > '2024-03-01'")
	wantText(t, readAsJSON(t, opts, folder), `{"id":2,"day":"2024-03-02"}`)
}

func TestAPartitionFilterKeepsTheSchema(t *testing.T) {
	folder := t.TempDir()
	typedFile(t, filepath.Join(folder, "day=1", "a.parquet"), `note: string = "x"`, `v: double = 0.5`)
	typedFile(t, filepath.Join(folder, "day=2", "a.parquet"), `v: int32 = 2`)
	want := `{"note":null,"v":2.0,"day":2}`
	wantText(t, readAsJSON(t, filtered(t, convert.Options{}, "day = 2 AND note IS NULL"), folder), want)
	wantText(t, readAsJSON(t, filtered(t, convert.Options{}, "day = 2"), folder), want)

	// A count looks into the other folders only for a name that it would not know otherwise.
	opts := filtered(t, convert.Options{}, "day = 2 AND note IS NULL")
	count, err := convert.Count(t.Context(), []string{folder}, opts)
	noError(t, err)
	if count.Rows != 1 {
		t.Errorf("counted %d rows, want 1", count.Rows)
	}

	// A damaged file that the filter rules out does not stand in the way.
	noError(t, os.WriteFile(filepath.Join(folder, "day=1", "a.parquet"), []byte("damaged"), 0o666))
	wantText(t, readAsJSON(t, filtered(t, convert.Options{}, "day = 2"), folder), `{"v":2,"day":2}`)
}

// load adds inputs to a Delta table or a dataset, and returns the notices or else the error.
func load(t *testing.T, folder string, isDelta bool, opts convert.Options, inputs ...string) string {
	write := convert.ParquetOptions{Options: opts, Delta: isDelta, Mode: dataset.Append}
	report, err := convert.ToParquet(t.Context(), inputs, folder+"/", write)
	if err != nil {
		return spelled(err)
	}
	return strings.Join(report.Notices, "\n")
}

func sortedRows(t *testing.T, folder string) string {
	rows := strings.Split(strings.ReplaceAll(readAsJSON(t, convert.Options{}, folder), "}{", "}\n{"), "\n")
	slices.Sort(rows)
	return strings.Join(rows, "")
}

func TestAppendsRoundAndLackColumns(t *testing.T) {
	for _, isDelta := range []bool{true, false} {
		folder := filepath.Join(t.TempDir(), "table")
		csv := func(text string) string { return inputFile(t, "a.csv", []byte(text))[0] }
		opts := withTypes("price", "decimal(5,1)")
		wantText(t, load(t, folder, isDelta, opts, csv("at,price\n2024-03-01 00:00:00,1.5\n")), "")

		fine := csv("at,price\n2024-03-02 00:00:00.0000019,2.25\n")
		nanos := typedFile(t, filepath.Join(t.TempDir(), "a.parquet"), `at: timestamp[ns] = 1999`)
		wantParts(t, load(t, folder, isDelta, opts, fine), "line 2", "--round")
		wantParts(t, load(t, folder, isDelta, opts, nanos), nanos+": row 1", ".000001999", "--round")
		opts.Reshape.Round = true
		wantParts(t, load(t, folder, isDelta, opts, fine), "changed 2 values")
		wantParts(t, load(t, folder, isDelta, opts, nanos), "changed 1 value", "lacks price")
		opts.Columns = []string{"at", "price"}
		wantParts(t, load(t, filepath.Join(t.TempDir(), "new"), isDelta, opts, nanos), "--type", "price")
		wantParts(t, load(t, folder, isDelta, opts, csv("at\n2024-03-03 00:00:00\n")), "lacks price")
		wantText(t, sortedRows(t, folder), `{"at":"1970-01-01T00:00:00.000001","price":null}`+
			`{"at":"2024-03-01T00:00:00","price":1.5}{"at":"2024-03-02T00:00:00.000001","price":2.3}`+
			`{"at":"2024-03-03T00:00:00","price":null}`)

		wantParts(t, load(t, folder, isDelta, withTypes("prize", "int8"), nanos), "--type", "prize")
		wantParts(t, load(t, folder, isDelta, withTypes("prize", "int8"), csv("price\n1\n")), "--type", "prize")
		wantParts(t, readAsJSON(t, withTypes("price", "string"), folder), `"price":"1.5"`)
	}
}

func TestARenamedColumnWithAGivenTypeMayBeAbsentFromAnAppend(t *testing.T) {
	opts := withTypes("qty", "int32")
	opts.Reshape.Rename = map[string]string{"Quantity": "qty"}
	for kind, inputs := range everyKind(t, `{"ID":2,"Part":1}`) {
		t.Run(kind, func(t *testing.T) {
			folder := filepath.Join(t.TempDir(), "table")
			wantParts(t, load(t, folder, true, opts, inputs...), "--rename: no column Quantity")
			wantText(t, load(t, folder, true, opts, inputFile(t, "a.csv", []byte("ID,Part,Quantity\n1,1,5\n"))...), "")
			wantParts(t, load(t, folder, true, opts, inputs...), "lacks qty")
			wantText(t, sortedRows(t, folder), `{"ID":1,"Part":1,"qty":5}{"ID":2,"Part":1,"qty":null}`)

			untyped := convert.Options{Reshape: convert.Reshape{Rename: opts.Reshape.Rename}}
			wantParts(t, load(t, folder, true, untyped, inputs...), "--rename: no column Quantity", "a --type for qty")
		})
	}
}

func TestAnAppendMayHaveTheNewNameOfARenamedColumn(t *testing.T) {
	opts := convert.Options{Reshape: convert.Reshape{Rename: map[string]string{"Quantity": "ID"}}}
	for kind, inputs := range everyKind(t, `{"ID":2,"Part":1}`) {
		t.Run(kind, func(t *testing.T) {
			folder := filepath.Join(t.TempDir(), "table")
			wantParts(t, load(t, folder, true, opts, inputs...), "--rename: no column Quantity")
			wantText(t, load(t, folder, true, opts, inputFile(t, "a.csv", []byte("Quantity,Part\n1,1\n"))...), "")
			wantText(t, load(t, folder, true, opts, inputs...), "")
			wantText(t, sortedRows(t, folder), `{"ID":1,"Part":1}{"ID":2,"Part":1}`)
		})
	}
}

func TestFlattenedFieldsJoinATableAsColumnsDo(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "table")
	opts := withTypes("u.age", "int16", "l", "list<struct<a:int64>>")
	opts.Reshape.Explode = []string{"l"}
	opts.Reshape.Flatten = true
	day := func(text string) string { return load(t, folder, true, opts, inputFile(t, "a.jsonl", []byte(text))...) }
	day(`{"id":1,"u":{"age":30,"home":{"note":"x","lat":0.5}},"l":[{"a":5}]}`)
	day(`{"id":2,"u":{"home":{"note":"2024-01-01T00:00:00+02:00","lat":null}},"l":[]}`)
	day(`{"id":3}`)
	wantText(t, sortedRows(t, folder), `{"id":1,"u_age":30,"u_home_note":"x","u_home_lat":0.5,"l_a":5}`+
		`{"id":2,"u_age":null,"u_home_note":"2024-01-01T00:00:00+02:00","u_home_lat":null,"l_a":null}`+
		`{"id":3,"u_age":null,"u_home_note":null,"u_home_lat":null,"l_a":null}`)

	opts.Reshape.Types["u.aeg"] = "int16"
	wantParts(t, day(`{"id":4,"u":{"age":1}}`), "--type: no column u.aeg")
}

func TestAStepThatTodaysTypesDoNotSuitAsksForGivenOnes(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "table")
	opts := convert.Options{Reshape: convert.Reshape{Set: []string{"zip=trim(zip)"}, Explode: []string{"tags"}}}
	day := func(text string) string { return load(t, folder, true, opts, inputFile(t, "a.jsonl", []byte(text))...) }
	wantText(t, day(`{"zip":"01234","tags":["a"]}`), "")
	wantParts(t, day(`{"zip":99999,"tags":["a"]}`), "--set zip", "--type gives")
	wantParts(t, day(`{"zip":"01234","tags":null}`), "--explode", "--type gives")
	opts.Reshape.Types = map[string]string{"zip": "string", "tags": "list<string>"}
	wantText(t, day(`{"zip":99999,"tags":null}`), "")
	wantText(t, sortedRows(t, folder), `{"zip":"01234","tags":"a"}{"zip":"99999","tags":null}`)
}

func TestJSONKeepsItsTextInATable(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "table")
	first := inputFile(t, "1.jsonl", []byte(`{"v":"a","l":["a",[]]}`+"\n"+`{"v":[1]}`))
	load(t, folder, true, convert.Options{}, first...)
	wantText(t, load(t, folder, true, convert.Options{}, inputFile(t, "2.jsonl", []byte(`{"v":"b","l":["b"]}`))...), "")
	wantText(t, sortedRows(t, folder),
		`{"v":"[1]","l":null}{"v":"\"a\"","l":["\"a\"","[]"]}{"v":"\"b\"","l":["\"b\""]}`)
}

func TestRoundingCountsEachValueOfTextOnce(t *testing.T) {
	for name, text := range map[string]string{
		"a.csv": "p,q\n1.25,1\n2.5,bad\n0.35,3\n1.0,4\n",
		"a.jsonl": `{"p":1.25,"q":1}` + "\n" + `{"p":2.55,"q":"bad"}` + "\n" +
			`{"p":0.35,"q":3}` + "\n" + `{"p":1,"q":4}`,
	} {
		opts := withTypes("p", "decimal(3,1)", "q", "int8")
		opts.Reshape.Round = true
		opts.Text.Rejects = filepath.Join(t.TempDir(), "rejects.csv")
		var notices []string
		opts.Notice = func(message string) { notices = append(notices, message) }
		got := readAsJSON(t, opts, inputFile(t, name, []byte(text))...)
		wantText(t, got, `{"p":1.3,"q":1}{"p":0.4,"q":3}{"p":1.0,"q":4}`)
		wantParts(t, strings.Join(notices, "\n"), "changed 2 values")

		readAsJSON(t, filtered(t, opts, "q = 1"), inputFile(t, name, []byte(text))...)
		wantParts(t, strings.Join(notices, "\n"), "changed 2 values to fit the columns' types, counted before")
	}
}

// int96File has one row, whose column "at" is midnight on 1970-01-02.
func int96File(t *testing.T, footer ...pqcore.KeyValue) string {
	const julianDay = 2_440_589
	schema, err := pqcore.NewSchema(&pqcore.Node{Name: "at", Type: pqcore.Int96})
	noError(t, err)
	var file bytes.Buffer
	w, err := pqcore.NewWriter(&file, schema, pqcore.WriteOptions{})
	noError(t, err)
	value := binary.LittleEndian.AppendUint32(make([]byte, 8), julianDay)
	noError(t, w.Columns()[0].Write(&pqcore.Vector{Rows: 1, Len: 1, Data: value}))
	noError(t, w.EndRowGroup(1))
	noError(t, w.Close(footer...))
	return inputFile(t, "int96.parquet", file.Bytes())[0]
}

func TestInt96OfSparkIsAnInstantInATable(t *testing.T) {
	spark := int96File(t, pqcore.KeyValue{Key: "org.apache.spark.version", Value: "3.5.0"})
	for _, c := range []struct{ first, want string }{
		{spark, `{"at":"1970-01-02T00:00:00Z"}`},
		{inputFile(t, "a.csv", []byte("at\n1970-01-02T00:00:00Z\n"))[0], `{"at":"1970-01-02T00:00:00Z"}`},
		{int96File(t), `{"at":"1970-01-02T00:00:00"}`},
	} {
		folder := filepath.Join(t.TempDir(), "table")
		load(t, folder, true, convert.Options{}, c.first)
		wantText(t, load(t, folder, true, convert.Options{}, spark), "")
		wantText(t, sortedRows(t, folder), c.want+c.want)
	}
}
