package convert_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/testutil/arraytest"
)

func givenTypes(t *testing.T, pairs ...string) convert.Options {
	opts := convert.Options{Allocator: arraytest.Checked(t), Reshape: convert.Reshape{Types: map[string]string{}}}
	for pair := range slices.Chunk(pairs, 2) {
		opts.Reshape.Types[pair[0]] = pair[1]
	}
	return opts
}

func wholeRecords(t *testing.T) convert.Options {
	return convert.Options{Allocator: arraytest.Checked(t), Text: convert.TextOptions{AsVariant: "v"}}
}

func asJSONLines(t *testing.T, inputs []string) string {
	t.Helper()
	var out strings.Builder
	opts := convert.ExportOptions{Options: convert.Options{Stdout: &out}, To: convert.TextJSONLines}
	_, err := convert.ToText(t.Context(), inputs, "-", opts)
	noError(t, err)
	return strings.TrimSpace(out.String())
}

// shreddedLeaves lists the typed columns below the first column, as PATH:TYPE.
func shreddedLeaves(t *testing.T, inputs []string) (leaves []string) {
	t.Helper()
	r, err := convert.Open(t.Context(), inputs, convert.Options{})
	noError(t, err)
	defer r.Release()
	var walk func(path string, field arrow.Field)
	walk = func(path string, field arrow.Field) {
		nested, isNested := field.Type.(arrow.NestedType)
		switch {
		case field.Name != "typed_value":
			path += "." + field.Name
		case !isNested:
			leaves = append(leaves, fmt.Sprintf("%s:%s", path[1:], field.Type))
		}
		if isNested {
			for _, child := range nested.Fields() {
				walk(path, child)
			}
		}
	}
	walk("", r.Schema().Field(0))
	return leaves
}

func linesOf(count int, line func(i int) string) []byte {
	var text []byte
	for i := range count {
		text = append(append(text, line(i)...), '\n')
	}
	return text
}

func TestVariantsAreBuiltFromEveryKindOfInput(t *testing.T) {
	for _, c := range []struct {
		name, text string
		opts       convert.Options
		want       string
	}{
		{"a.jsonl", `{"v":{"b":1.25,"a":[1,"x",null]}} {"v":"text"} {"v":9007199254740993}`, givenTypes(t, "v", "variant"),
			`{"v":{"a":[1,"x",null],"b":1.25}} {"v":"text"} {"v":9007199254740993}`},
		{"a.jsonl", `{"s":{"v":1,"l":[2,"x"],"m":{"k":[3]}}} {"s":null}`,
			givenTypes(t, "s.v", "variant", "s.l", "list<variant>", "s.m", "map<string,variant>"),
			`{"s":{"v":1,"l":[2,"x"],"m":{"k":[3]}}} {"s":null}`},
		{"a.jsonl", `{"v":{"a":1,"a":2}}`, convert.Options{Text: convert.TextOptions{Schema: "v: variant"}}, `{"v":{"a":2}}`},
		{"a.csv", "i,v\n1,\"{\"\"a\"\": true}\"\n2,\n3,NA\n4,7\n", givenTypes(t, "v", "variant"),
			`{"i":1,"v":{"a":true}} {"i":2,"v":null} {"i":3,"v":null} {"i":4,"v":7}`},
		{"a.csv", "i,l\n1,\"[1,{\"\"a\"\":2}]\"\n", givenTypes(t, "l", "list<variant>"), `{"i":1,"l":[1,{"a":2}]}`},
		{"a.jsonl", "{\"a\":1}\n[1,2]\n\"x\"\nnull\n", wholeRecords(t), `{"v":{"a":1}} {"v":[1,2]} {"v":"x"} {"v":null}`},
		{"a.json", `[{"a":1},[2]]`, wholeRecords(t), `{"v":{"a":1}} {"v":[2]}`},
	} {
		got := asJSONLines(t, toParquet(t, inputFile(t, c.name, []byte(c.text)), c.opts))
		if got = strings.ReplaceAll(got, "\n", " "); got != c.want {
			t.Errorf("%s became %s", c.text, got)
		}
	}
}

func TestTypedColumnsBecomeVariantsOfTheirTypes(t *testing.T) {
	const row = `{"j":"{\"a\":1}","s":{"d":"2024-01-02","j":{"k":[1]},"l":[1,null],"m":{"k":"x"},"n":null,` +
		`"u":18446744073709551615,"v":{"z":0}}}`
	typed := toParquet(t, inputFile(t, "a.jsonl", []byte(row+`{"j":"2"}`)),
		givenTypes(t, "s.j", "json", "s.m", "map<string,string>", "s.u", "uint64", "s.v", "variant"))
	output := toParquet(t, typed, givenTypes(t, "j", "variant", "s", "variant"))
	want := strings.Replace(row, `"{\"a\":1}"`, `{"a":1}`, 1) + "\n" + `{"j":2,"s":null}`
	if got := asJSONLines(t, output); got != want {
		t.Errorf("got %s", got)
	}
}

func TestWhatNoVariantHoldsIsAnErrorWithItsPlace(t *testing.T) {
	texts := func(value string) []string {
		return toParquet(t, inputFile(t, "a.jsonl", fmt.Appendf(nil, `{"v":"1"} {"v":%q}`, value)), convert.Options{})
	}
	for want, input := range map[string][]string{
		"line 2: column v: .*1e999 is beyond": inputFile(t, "a.jsonl", []byte("{\"v\":1}\n{\"v\":[1e999]}")),
		"line 3: column v: .*not JSON":        inputFile(t, "a.csv", []byte("i,v\n1,2\n2,word\n")),
		"row 2.*not JSON":                     texts("word"),
		`row 2.*the key "a" twice`:            texts(`{"a":1,"a":2}`),
	} {
		opts := convert.ParquetOptions{Options: givenTypes(t, "v", "variant")}
		_, err := convert.ToParquet(t.Context(), input, filepath.Join(t.TempDir(), "o.parquet"), opts)
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// event has frequent paths, rare ones and one of mixed kinds. After the sample come values that fit no typed column.
func event(i int) string {
	switch i {
	case 4500:
		return `{"id":"late","items":[7,null,{"price":3},{"price":"0.125"}],"ok":null,"user":[1]}`
	case 4501:
		return `"no object"`
	}
	mixed := []string{"1", `"x"`}[i%2]
	return fmt.Sprintf(`{"id":%d,"items":[{"price":%d.25}],"mixed":%s,"ok":%t,"rare%d":1,"user":{"name":"n%d"}}`,
		i, i, mixed, i%3 == 0, i, i)
}

func TestFrequentPathsOfOneTypeAreShredded(t *testing.T) {
	const rows = 5000
	input := inputFile(t, "a.jsonl", linesOf(rows, event))
	output := toParquet(t, input, wholeRecords(t))
	want := []string{"v.id:int64", "v.items.element.price:float64", "v.ok:bool", "v.user.name:utf8"}
	if got := shreddedLeaves(t, output); !slices.Equal(got, want) {
		t.Errorf("shredded %q", got)
	}
	wrapped := linesOf(rows, func(i int) string { return `{"v":` + event(i) + "}" })
	if asJSONLines(t, output)+"\n" != string(wrapped) {
		t.Error("the values changed")
	}

	file, err := os.ReadFile(output[0])
	noError(t, err)
	table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(file), nil, pqarrow.ArrowReadProperties{},
		memory.DefaultAllocator)
	noError(t, err)
	defer table.Release()
	column, err := array.Concatenate(table.Column(0).Data().Chunks(), memory.DefaultAllocator)
	noError(t, err)
	for i := range rows {
		value, err := column.(*extensions.VariantArray).Value(i)
		noError(t, err)
		text, err := value.MarshalJSON()
		if err != nil || string(text) != event(i) {
			t.Fatalf("arrow-go reads %s for %s: %v", text, event(i), err)
		}
	}

	opts := wholeRecords(t)
	opts.Threads = 1
	opts.BatchRows = 77
	again, err := os.ReadFile(toParquet(t, input, opts)[0])
	if err != nil || !bytes.Equal(again, file) {
		t.Errorf("the bytes depend on threads or batches: %v", err)
	}
}

func TestShreddedDecimalsShareAScale(t *testing.T) {
	const late = "12345678901234567890.125"
	input := inputFile(t, "a.jsonl", linesOf(5000, func(i int) string {
		return []string{"12345678901234567890.25", "-12345678901234567890.5", late, "1"}[i%2+i/4998*2]
	}))
	output := toParquet(t, input, wholeRecords(t))
	if got := shreddedLeaves(t, output); !slices.Equal(got, []string{"v:decimal(38, 2)"}) {
		t.Errorf("shredded %q", got)
	}
	want := []string{`{"v":12345678901234567890.25}`, `{"v":-12345678901234567890.50}`, `{"v":` + late + "}", `{"v":1}`}
	if got := strings.Fields(asJSONLines(t, output))[4996:]; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestShreddingHasLimits(t *testing.T) {
	var keys []string
	for i := range 300 {
		keys = append(keys, fmt.Sprintf(`"k%03d":1`, i))
	}
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for record, want := range map[string]int{
		"{" + strings.Join(keys, ",") + "}": 256, nested(8): 1, nested(9): 0, `{"":1,"A":2,"a":3}`: 1,
	} {
		output := toParquet(t, inputFile(t, "a.jsonl", []byte(record)), wholeRecords(t))
		if got := shreddedLeaves(t, output); len(got) != want || asJSONLines(t, output) != `{"v":`+record+"}" {
			t.Errorf("%.40s has %d leaves, and became %.60s", record, len(got), asJSONLines(t, output))
		}
	}
}

func TestAColumnWithMissingRowsIsNotShredded(t *testing.T) {
	for _, missing := range []int{1, 4999} {
		input := inputFile(t, "a.jsonl", linesOf(5000, func(i int) string {
			return map[bool]string{true: `{}`, false: `{"v":1}`}[i == missing]
		}))
		output := []string{filepath.Join(t.TempDir(), "o.parquet")}
		opts := convert.ParquetOptions{Options: givenTypes(t, "v", "variant")}
		report, err := convert.ToParquet(t.Context(), input, output[0], opts)
		noError(t, err)
		if leaves := shreddedLeaves(t, output); leaves != nil || len(report.Notices) != 1 || report.Rows != 5000 {
			t.Errorf("row %d is missing: shredded %q, with %+v", missing, leaves, report)
		}
	}
}

func TestShredModeOverrulesMissingRows(t *testing.T) {
	for mode, missing := range map[convert.ShredMode][]int{convert.ShredAlways: {0, 9, 4999}, convert.ShredNever: nil} {
		line := func(absent string) func(int) string {
			return func(i int) string {
				if slices.Contains(missing, i) {
					return absent
				}
				return fmt.Sprintf(`{"v":{"a":%d,"l":["x"]}}`, i)
			}
		}
		input := inputFile(t, "a.jsonl", linesOf(5000, line(`{}`)))
		output := []string{filepath.Join(t.TempDir(), "o.parquet")}
		opts := convert.ParquetOptions{Options: givenTypes(t, "v", "variant"), Shred: mode}
		report, err := convert.ToParquet(t.Context(), input, output[0], opts)
		noError(t, err)
		if leaves := shreddedLeaves(t, output); (leaves != nil) != (mode == convert.ShredAlways) || len(report.Notices) > 0 {
			t.Errorf("mode %d shredded %q, with %q", mode, leaves, report.Notices)
		}
		if asJSONLines(t, output)+"\n" != string(linesOf(5000, line(`{"v":null}`))) {
			t.Errorf("mode %d changed the values", mode)
		}

		rewritten := []string{filepath.Join(t.TempDir(), "o.parquet")}
		opts = convert.ParquetOptions{Options: givenTypes(t), Shred: convert.ShredAlways + convert.ShredNever - mode}
		_, err = convert.ToParquet(t.Context(), output, rewritten[0], opts)
		noError(t, err)
		leaves := shreddedLeaves(t, rewritten)
		if (leaves != nil) != (opts.Shred == convert.ShredAlways) || asJSONLines(t, rewritten) != asJSONLines(t, output) {
			t.Errorf("a rewrite in mode %d shredded %q, or changed the values", opts.Shred, leaves)
		}
	}
}

func TestEmptyElementsCountAsTheColumnsThatTheyFill(t *testing.T) {
	var keys []string
	for i := range 100 {
		keys = append(keys, fmt.Sprintf(`"k%d":1`, i))
	}
	usual := `{"l":[{` + strings.Join(keys, ",") + `}]}`
	input := inputFile(t, "a.jsonl", linesOf(4097, func(i int) string {
		if i < 4096 {
			return usual
		}
		return `{"l":[{}` + strings.Repeat(",{}", 20_000) + "]}"
	}))
	opts := convert.ParquetOptions{Options: wholeRecords(t)}
	opts.Memory = 64 << 20
	_, err := convert.ToParquet(t.Context(), input, filepath.Join(t.TempDir(), "o.parquet"), opts)
	if err == nil || !strings.Contains(err.Error(), "Memory") {
		t.Errorf("a row that grows to 24 MB gave %v", err)
	}
}

func TestAVariantIsNoKey(t *testing.T) {
	input := inputFile(t, "a.jsonl", []byte(`{"i":1,"v":{"a":1}}`))
	for _, column := range []string{"v", "v.a"} {
		for _, layout := range []dataset.Layout{{PartitionBy: []string{column}}, {ZOrder: []string{"i", column}}} {
			opts := convert.ParquetOptions{Options: givenTypes(t, "v", "variant"), Layout: layout}
			_, err := convert.ToParquet(t.Context(), input, t.TempDir()+"/", opts)
			if err == nil || !regexp.MustCompile("is a Variant.*Reshape.Set").MatchString(err.Error()) {
				t.Errorf("%+v gave %v", layout, err)
			}
		}
	}
}

func TestRebuiltVariantsAreShreddedAgainAndStoredOnesAreKept(t *testing.T) {
	build := func(text string) []string {
		return toParquet(t, inputFile(t, "a.jsonl", []byte(text)), wholeRecords(t))
	}
	both := slices.Concat(build(`{"a":1}`), build(`{"a":2,"b":"x"}`))
	folder := []string{t.TempDir() + "/"}
	for _, input := range [][]string{both, inputFile(t, "a.jsonl", []byte(`{"v":{"c":true}}`))} {
		_, err := convert.ToParquet(t.Context(), input, folder[0], convert.ParquetOptions{Mode: dataset.Append})
		noError(t, err)
	}
	want := []string{"v.a:int64", "v.b:utf8", "v.c:bool"}
	if got := shreddedLeaves(t, toParquet(t, folder, convert.Options{})); !slices.Equal(got, want) {
		t.Errorf("the dataset became %q", got)
	}
	files, err := filepath.Glob(folder[0] + "*.parquet")
	noError(t, err)
	for _, file := range files {
		if shreddedLeaves(t, []string{file}) == nil {
			t.Errorf("%s is not shredded", file)
		}
	}

	opts := givenTypes(t, "v", "variant")
	plain := toParquet(t, inputFile(t, "a.jsonl", []byte(`{"v":1} {}`)), opts)
	first := convert.Options{Limit: new(int64(1))}
	if got := shreddedLeaves(t, toParquet(t, plain, first)); got != nil {
		t.Errorf("a rewrite shredded %q", got)
	}
	opts.Limit = first.Limit
	if got := shreddedLeaves(t, toParquet(t, plain, opts)); len(got) != 1 {
		t.Errorf("the given type shredded %q", got)
	}
}

func TestNoticesAboutIrregularJSONNameVariant(t *testing.T) {
	for want, line := range map[string]func(int) string{
		`kinds of value.*"v". = "variant"`:      func(i int) string { return []string{`{"v":1}`, `{"v":[]}`}[i%2] },
		`strings and numbers.*"v". = "variant"`: func(i int) string { return []string{`{"v":1}`, `{"v":"x"}`}[i%2] },
		`many rare keys.*"v". = "variant"`:      func(i int) string { return fmt.Sprintf(`{"v":{"k%d":1}}`, i) },
		`most of them rare.*AsVariant`:          func(i int) string { return fmt.Sprintf(`{"k%d":1}`, i) },
	} {
		input := inputFile(t, "a.jsonl", linesOf(1100, line))
		output := filepath.Join(t.TempDir(), "o.parquet")
		report, err := convert.ToParquet(t.Context(), input, output, convert.ParquetOptions{})
		if err != nil || len(report.Notices) != 1 || !regexp.MustCompile(want).MatchString(report.Notices[0]) {
			t.Errorf("got %q and %v, want %s", report.Notices, err, want)
		}
	}
}
