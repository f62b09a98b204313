package convert_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	oracle "github.com/apache/arrow-go/v18/parquet/variant"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/testutil/arraytest"
)

// shreddedByArrowGo returns Variants whose key a is shredded as a type. An empty text is a null.
func shreddedByArrowGo(t *testing.T, a arrow.DataType, texts ...string) arrow.Array {
	kind := extensions.NewShreddedVariantType(arrow.StructOf(arrow.Field{Name: "a", Type: a}))
	builder := extensions.NewVariantBuilder(memory.DefaultAllocator, kind)
	for _, text := range texts {
		if text == "" {
			builder.AppendNull()
			continue
		}
		value, err := oracle.ParseJSON(text, false)
		noError(t, err)
		builder.Append(value)
	}
	return builder.NewArray()
}

// writtenByArrowGo returns a Parquet file with a column v.
func writtenByArrowGo(t *testing.T, v arrow.Array) string {
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: v.DataType(), Nullable: true}}, nil)
	var file bytes.Buffer
	w, err := pqarrow.NewFileWriter(schema, &file, nil, pqarrow.DefaultWriterProps())
	noError(t, err)
	noError(t, w.Write(array.NewRecordBatch(schema, []arrow.Array{v}, int64(v.Len()))))
	noError(t, w.Close())
	return inputFile(t, "v.parquet", file.Bytes())[0]
}

func twoShreddings(t *testing.T) (integers, texts arrow.Array) {
	return shreddedByArrowGo(t, arrow.PrimitiveTypes.Int64, `{"a":1,"z":[true]}`, ``, `7`),
		shreddedByArrowGo(t, arrow.BinaryTypes.String, `{"a":"x"}`, `{"a":2}`)
}

const twoShreddingsAsJSON = `{"a":1,"z":[true]} null 7 {"a":"x"} {"a":2}`

func twoShreddedFiles(t *testing.T) []string {
	integers, texts := twoShreddings(t)
	return []string{writtenByArrowGo(t, integers), writtenByArrowGo(t, texts)}
}

// printedV returns the values of the only column, as JSON with spaces between.
func printedV(t *testing.T, opts convert.Options, inputs ...string) (string, error) {
	var text bytes.Buffer
	opts.Stdout = &text
	opts.Allocator = arraytest.Checked(t)
	_, err := convert.ToText(t.Context(), inputs, "-", convert.ExportOptions{Options: opts, To: convert.TextJSONLines})
	var values []string
	for line := range strings.Lines(text.String()) {
		_, value, _ := strings.Cut(line, ":")
		values = append(values, strings.TrimSuffix(value, "}\n"))
	}
	return strings.Join(values, " "), err
}

func wantPrintedV(t *testing.T, want string, opts convert.Options, inputs ...string) {
	t.Helper()
	if got, err := printedV(t, opts, inputs...); got != want || err != nil {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func printedByArrowGo(t *testing.T, chunks ...arrow.Array) string {
	var texts []string
	for _, chunk := range chunks {
		for i := range chunk.Len() {
			text := []byte("null")
			if !chunk.IsNull(i) {
				value, err := chunk.(*extensions.VariantArray).Value(i)
				noError(t, err)
				text, err = json.Marshal(value)
				noError(t, err)
			}
			texts = append(texts, string(text))
		}
	}
	return strings.Join(texts, " ")
}

func TestArrowGoReadsMergedVariants(t *testing.T) {
	data, err := os.ReadFile(toParquet(t, twoShreddedFiles(t), convert.Options{})[0])
	noError(t, err)
	table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{},
		memory.DefaultAllocator)
	noError(t, err)
	wantText(t, printedByArrowGo(t, table.Column(0).Data().Chunks()...), twoShreddingsAsJSON)
}

func TestVariantsKeepTheirValuesInEveryLayoutOfStrings(t *testing.T) {
	files := twoShreddedFiles(t)
	for layout := arrowbridge.StringsAuto; layout <= arrowbridge.StringsBinary; layout++ {
		opts := convert.Options{Strings: layout}
		wantPrintedV(t, twoShreddingsAsJSON, opts, files...)
		wantPrintedV(t, `{"a":"x"} {"a":2}`, convert.Options{}, toParquet(t, files[1:], opts)...)
	}
}

func TestVariantsInsideOtherTypes(t *testing.T) {
	nest := func(v arrow.Array) (files []string) {
		field := arrow.Field{Name: "x", Type: v.DataType(), Nullable: true}
		offsets := arraytest.Parse(t, arrow.PrimitiveTypes.Int32, "[0,1]").Data().Buffers()
		first := array.NewSliceData(v.Data(), 0, 1)
		keys := arraytest.Parse(t, arrow.BinaryTypes.String, `["k"]`).Data()
		mapType := arrow.MapOf(arrow.BinaryTypes.String, v.DataType())
		entries := array.NewData(mapType.Elem(), 1, offsets[:1], []arrow.ArrayData{keys, first}, 0, 0)
		for _, data := range []*array.Data{
			array.NewData(arrow.StructOf(field), 1, offsets[:1], []arrow.ArrayData{first}, 0, 0),
			array.NewData(arrow.ListOfField(field), 1, offsets, []arrow.ArrayData{first}, 0, 0),
			array.NewData(mapType, 1, offsets, []arrow.ArrayData{entries}, 0, 0),
		} {
			files = append(files, writtenByArrowGo(t, array.MakeFromData(data)))
		}
		return files
	}
	integers, texts := twoShreddings(t)
	ones, others := nest(integers), nest(texts)
	for i, shape := range []string{`{"x":%s}`, `[%s]`, `{"k":%s}`} {
		first := fmt.Sprintf(shape, `{"a":1,"z":[true]}`)
		want := first + " " + fmt.Sprintf(shape, `{"a":"x"}`)
		files := []string{ones[i], others[i]}
		wantPrintedV(t, want, convert.Options{}, files...)
		wantPrintedV(t, want, withTypes("v", "json"), files...)
		wantPrintedV(t, want, convert.Options{}, toParquet(t, files, convert.Options{})...)

		folder := t.TempDir()
		for _, file := range files {
			_, err := convert.ToParquet(t.Context(), []string{file}, folder, convert.ParquetOptions{Mode: dataset.Append})
			noError(t, err)
		}
		got, err := printedV(t, convert.Options{}, folder)
		noError(t, err)
		wantParts(t, got, strings.Fields(want)...)
	}
}

func TestVariantsTakeGivenTypes(t *testing.T) {
	files := twoShreddedFiles(t)
	wantPrintedV(t, twoShreddingsAsJSON, withTypes("v", "json"), files...)
	wantPrintedV(t, `"{\"a\":\"x\"}" "{\"a\":2}"`, withTypes("v", "string"), files[1])
	other := writtenByArrowGo(t, shreddedByArrowGo(t, arrow.PrimitiveTypes.Int8, `{"a":3}`))
	wantPrintedV(t, `{"a":"x"} {"a":"2"} {"a":"3"}`, withTypes("v", "struct<a: string>"), files[1], other)
}

func TestAVariantAndAStructAreNotUnited(t *testing.T) {
	plain := toParquet(t, inputFile(t, "in.jsonl", []byte(`{"v":{"a":1}}`)), convert.Options{})[0]
	_, err := printedV(t, convert.Options{}, twoShreddedFiles(t)[1], plain)
	wantParts(t, fmt.Sprint(err), "v is variant in one and struct<a: int64")
}

func TestPartOfAVariantIsPlain(t *testing.T) {
	file := twoShreddedFiles(t)[1:]
	for _, opts := range []convert.Options{
		{Columns: []string{"v.metadata", "v.value"}},
		{Reshape: convert.Reshape{Drop: []string{"v.typed_value.a.value"}}},
		withTypes("v.typed_value.a.typed_value", "binary"),
	} {
		r, err := convert.Open(t.Context(), toParquet(t, file, opts), convert.Options{})
		noError(t, err)
		if field := r.Schema().Field(0); variants.Is(field) {
			t.Errorf("%v is still marked", field)
		}
		r.Release()
	}
}

func TestVariantExtensionIsOptIn(t *testing.T) {
	files := twoShreddedFiles(t)
	for _, c := range []struct {
		inputs      []string
		isExtension bool
		want        string
	}{{files, true, twoShreddingsAsJSON}, {files[1:], true, `{"a":"x"} {"a":2}`}, {files, false, ""}} {
		var stream bytes.Buffer
		opts := convert.ArrowOptions{Options: convert.Options{Stdout: &stream}, VariantExtension: c.isExtension}
		_, err := convert.ToArrow(t.Context(), c.inputs, "-", opts)
		noError(t, err)
		r, err := ipc.NewReader(&stream)
		noError(t, err)
		if kind := r.Schema().Field(0).Type; (kind.ID() == arrow.EXTENSION) != c.isExtension {
			t.Fatalf("the type is %s", kind)
		}
		var texts []string
		for c.isExtension && r.Next() {
			texts = append(texts, printedByArrowGo(t, r.RecordBatch().Column(0)))
		}
		wantText(t, strings.Join(texts, " "), c.want)
	}
}

func TestAGivenSchemaUnshredsVariants(t *testing.T) {
	plain := arrow.Field{Name: "v", Type: variants.Type(), Nullable: true}
	data, err := os.ReadFile(twoShreddedFiles(t)[1])
	noError(t, err)
	for _, field := range []arrow.Field{plain, {Name: "v", Type: extensions.NewDefaultVariantType(), Nullable: true}} {
		opts := arrowbridge.ReadOptions{Schema: arrow.NewSchema([]arrow.Field{field}, nil)}
		r, err := arrowbridge.NewReader(t.Context(), bytes.NewReader(data), int64(len(data)), opts)
		noError(t, err)
		if !r.Next() {
			t.Fatal(r.Err())
		}
		storage := r.RecordBatch().Column(0)
		if extension, ok := storage.(array.ExtensionArray); ok {
			storage = extension.Storage()
		}
		column := array.NewExtensionArrayWithStorage(extensions.NewDefaultVariantType(), storage)
		wantText(t, printedByArrowGo(t, column), `{"a":"x"} {"a":2}`)
		r.Release()
	}
}

func TestPublicVariantsAreRefusedOnlyIfInvalid(t *testing.T) {
	list := arraytest.Corpus(t, "shredded_variant/cases.json")[0]
	data, err := os.ReadFile(list)
	noError(t, err)
	var cases []struct {
		File  string `json:"parquet_file"`
		Error string `json:"error_message"`
		Notes string
	}
	noError(t, json.Unmarshal(data, &cases))
	for _, c := range cases {
		if c.File == "" || c.Notes != "" { // The notes say that a reader may do either.
			continue
		}
		_, err := printedV(t, convert.Options{}, filepath.Join(filepath.Dir(list), c.File))
		isRefused := errors.Is(err, convert.ErrInput) && strings.Contains(err.Error(), "column var: invalid Variant: ")
		if isRefused != (c.Error != "") || !isRefused && err != nil {
			t.Errorf("%s: got %v, want %q", c.File, err, c.Error)
		}
	}
}
