package typed_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/google/uuid"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/pqcore"
	"github.com/chevron/chevron/typed"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func failsWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func encode[T any](t *testing.T, rows ...T) *bytes.Reader {
	t.Helper()
	var out bytes.Buffer
	w, err := typed.NewWriter[T](t.Context(), &out, arrowbridge.WriteOptions{})
	check(t, err)
	check(t, w.Write(rows...))
	check(t, w.Close())
	return bytes.NewReader(out.Bytes())
}

func read[T any](t *testing.T, file *bytes.Reader) ([]T, error) {
	return typed.Read[T](t.Context(), file, file.Size(), arrowbridge.ReadOptions{})
}

func decode[T any](t *testing.T, file *bytes.Reader) []T {
	t.Helper()
	rows, err := read[T](t, file)
	check(t, err)
	return rows
}

type (
	celsius float32
	moment  time.Time
	labels  map[string]string

	point struct {
		X, Y int32
		Seen []time.Duration `parquet:",list,optional"`
	}
	audit struct{ By string }
	Extra struct{ A, B *int }
)

// everything has each form. Its slices and maps are optional, so that nil and empty both come back.
type everything struct {
	audit
	*Extra
	Int      int
	Small    uint8
	Narrow   int64 `parquet:",int(16)"`
	Bool     bool
	Named    celsius
	Sparse   float64 `parquet:",optional"`
	Text     string  `parquet:"a.b"`
	Raw      string  `parquet:",bytes"`
	Enum     string  `parquet:",enum"`
	Bytes    []byte  `parquet:",optional"`
	Hash     [3]byte
	UUID     uuid.UUID
	UUIDText string `parquet:",uuid,optional"`
	Time     time.Time
	Moment   moment    `parquet:",timestamp(microsecond)"`
	Day      time.Time `parquet:",date"`
	Took     time.Duration
	Clock    time.Duration `parquet:",time(millisecond)"`
	Millis   int64         `parquet:",timestamp"`
	Null     sql.Null[int16]
	NullTime sql.NullTime
	NullUUID uuid.NullUUID
	Cents    int64          `parquet:",decimal(2:12)"`
	Wide     decimal128.Num `parquet:",decimal(3:38)"`
	Packed   [2]byte        `parquet:",decimal(0:4)"`
	Amount   string         `parquet:",decimal(2:50),optional"`
	Big      *big.Int       `parquet:",decimal(0:30)"`
	Addr     netip.Addr
	Any      any             `parquet:",json"`
	Document json.RawMessage `parquet:",json,optional"`
	Shape    []byte          `parquet:",geometry,optional"`
	Twice    **string
	Point    *point
	Vector   [2]float32
	Grid     [][]*int8          `parquet:",list,optional"`
	Labels   labels             `parquet:",optional"`
	Points   map[celsius]*point `parquet:",optional"`
	Skipped  chan int           `parquet:"-"`
}

func everythingRows() []everything {
	at := time.Date(2024, 2, 29, 1, 2, 3, 456789012, time.UTC)
	id := uuid.MustParse("01234567-89ab-cdef-0123-456789abcdef")
	wkb := append([]byte{1, 1, 0, 0, 0}, make([]byte, 16)...)
	full := everything{
		audit: audit{"me"}, Extra: &Extra{B: new(0)}, Int: math.MinInt32, Small: 255, Narrow: -32768, Bool: true,
		Named: 1.5, Sparse: 2, Text: "é", Raw: "\xff", Enum: "RED", Bytes: []byte{0}, Hash: [3]byte{1, 2, 3}, UUID: id,
		UUIDText: id.String(), Time: at, Moment: moment(time.Date(9999, 1, 1, 0, 0, 0, 1000, time.UTC)),
		Day: time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), Took: -time.Nanosecond, Clock: time.Hour, Millis: 5,
		Null: sql.Null[int16]{Valid: true}, NullTime: sql.NullTime{Time: at, Valid: true},
		NullUUID: uuid.NullUUID{UUID: id, Valid: true}, Cents: -999_999_999_999, Wide: decimal128.New(-5, 7),
		Packed: [2]byte{0xff, 0x01}, Amount: "-1234567890123456789012345678901234567890.10", Big: big.NewInt(-1 << 62),
		Addr: netip.MustParseAddr("192.0.2.1"), Any: map[string]any{"<": []any{1.5}}, Document: json.RawMessage(`{"a":1}`),
		Shape: wkb, Twice: new(new("")), Point: &point{1, 2, []time.Duration{3}}, Vector: [2]float32{1, 2},
		Grid: [][]*int8{{nil, new(int8(1))}, {}}, Labels: labels{"b": "", "a": "1"},
		Points: map[celsius]*point{1: nil, -2: {X: 1}},
	}
	empty := everything{Bytes: []byte{}, Grid: [][]*int8{}, Labels: labels{}, Point: &point{Seen: []time.Duration{}}}
	return []everything{full, {}, empty}
}

func TestEveryFormComesBack(t *testing.T) {
	var rows []everything
	for range 400 { // several chunks, with slots at every offset in a bitmap
		rows = append(rows, everythingRows()...)
	}
	path := filepath.Join(t.TempDir(), "rows.parquet")
	check(t, typed.WriteFile(t.Context(), path, rows, arrowbridge.WriteOptions{RowGroupRows: 1001}))
	for _, layout := range []arrowbridge.StringLayout{
		arrowbridge.StringsAuto, arrowbridge.StringsLarge, arrowbridge.StringsView, arrowbridge.StringsDictionary,
	} {
		got, err := typed.ReadFile[everything](t.Context(), path, arrowbridge.ReadOptions{Strings: layout, BatchRows: 701})
		check(t, err)
		equal(t, len(got), len(rows))
		for i := 0; i < len(got) && !t.Failed(); i++ {
			equal(t, got[i], rows[i])
		}
	}
}

func TestTheSameRowsGiveTheSameBytes(t *testing.T) {
	type row struct{ M map[int]string }
	m := map[int]string{}
	for i := range 100 {
		m[i] = "v"
	}
	if !reflect.DeepEqual(encode(t, row{m}), encode(t, row{m})) {
		t.Error("the files differ")
	}
}

func TestTagsShapeTheFile(t *testing.T) {
	type row struct {
		ID    int64    `parquet:"id,delta,zstd,id(3)"`
		Bare  []string `parquet:"bare,id(4)"`
		List  []string `parquet:"list,list"`
		Proto []*audit `protobuf:"bytes,1,rep,name=proto"`
		Dash  bool     `parquet:"-,"`
	}
	rows := []row{{1, []string{"a"}, []string{"b"}, []*audit{{"c"}}, true}}
	source := encode(t, rows...)
	file, err := pqcore.Open(source, source.Size(), pqcore.ReadOptions{})
	check(t, err)
	var paths []string
	for _, column := range file.Schema.Columns {
		paths = append(paths, strings.Join(column.Path(), "."))
	}
	equal(t, paths, []string{"id", "bare", "list.list.element", "proto.By", "-"})
	equal(t, *file.Schema.Columns[1].FieldID, int32(4))
	chunk, err := file.Chunk(0, 0)
	check(t, err)
	equal(t, chunk.Codec, pqcore.Zstd)
	equal(t, slices.Contains(chunk.Encodings, pqcore.DeltaBinaryPacked), true)
	equal(t, decode[row](t, source), rows)
}

func TestNilSlicesAndMapsAreEmptyUnlessOptional(t *testing.T) {
	type row struct {
		S []int
		M map[string]int
		B []byte
	}
	equal(t, decode[row](t, encode(t, row{})), []row{{[]int{}, map[string]int{}, []byte{}}})
}

func TestTimesLoseOnlyWhatTheTagSays(t *testing.T) {
	type row struct {
		Day   time.Time `parquet:",date"`
		Milli time.Time `parquet:",timestamp"`
		Least time.Time
	}
	least := time.Unix(0, math.MinInt64).UTC()
	midnight := time.Date(2024, 3, 1, 0, 0, 0, 0, time.FixedZone("", 3600))
	got := decode[row](t, encode(t, row{midnight, time.Unix(0, -1), least}))
	equal(t, got, []row{{time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), time.UnixMilli(-1).UTC(), least}})
}

type (
	tree   struct{ Children []tree }
	ring   *ring
	opaque struct{ _ int }
)

func TestAnInheritedTextFormHidesNoField(t *testing.T) {
	type stamp struct {
		time.Time
		By string
	}
	type change struct{ stamp }
	type row struct{ Last change }
	rows := []row{{change{stamp{time.Unix(5, 0).UTC(), "me"}}}}
	equal(t, decode[row](t, encode(t, rows...)), rows)
}

func TestARowOfNoSizeIsRefused(t *testing.T) {
	type row struct {
		Nothing struct{} `parquet:",json"`
	}
	failsWith(t, schemaError[row](), "holds no values")
}

func schemaError[T any]() error {
	_, err := typed.Schema[T]()
	return err
}

func TestTypesWithoutAFormAreRefusedByField(t *testing.T) {
	type inner struct{ C complex64 }
	failsWith(t, schemaError[struct{ In []inner }](), "row.In.C", "complex64")
	failsWith(t, schemaError[tree](), "tree.Children", "contains itself")
	failsWith(t, schemaError[struct{ R ring }](), "row.R")
	failsWith(t, schemaError[struct{ V any }](), "row.V", "json")
	failsWith(t, schemaError[struct{ O opaque }](), "row.O", "no exported fields")
	failsWith(t, schemaError[struct{ M map[*int]int }](), "row.M", "key")
	failsWith(t, schemaError[struct{ Z [0]int }](), "row.Z")
	failsWith(t, schemaError[struct{ D decimal128.Num }](), "row.D", "decimal(2:12)")
	failsWith(t, schemaError[int](), "must be a struct")
	failsWith(t, schemaError[struct {
		audit
		By int
	}](), "row.By", "row.audit.By")
	failsWith(t, schemaError[struct {
		F float64 `parquet:",date"`
	}](), "row.F", "date")
	failsWith(t, schemaError[struct {
		F int `parquet:",omitempty"`
	}](), "row.F", "omitempty")
}

func TestEncryptedRowsComeBackWithTheirKeys(t *testing.T) {
	type person struct{ Name, SSN string }
	people := []person{{"a", "hush-1"}, {"b", "hush-2"}}
	keys := func(string) ([]byte, error) { return []byte("0123456789abcdef"), nil }
	path := filepath.Join(t.TempDir(), "people.parquet")
	e := &pqcore.Encryption{Keys: keys, FooterKey: "k", PlainFooter: true, ColumnKeys: map[string]string{"SSN": "pii"}}
	check(t, typed.WriteFile(t.Context(), path, people, arrowbridge.WriteOptions{Encryption: e}))

	withKeys := arrowbridge.ReadOptions{Decryption: &pqcore.Decryption{Keys: keys}}
	got, err := typed.ReadFile[person](t.Context(), path, withKeys)
	check(t, err)
	equal(t, got, people)
	_, err = typed.ReadFile[person](t.Context(), path, arrowbridge.ReadOptions{})
	failsWith(t, err, `"pii" is missing`)

	type named struct{ Name string }
	names, err := typed.ReadFile[named](t.Context(), path, arrowbridge.ReadOptions{})
	check(t, err)
	equal(t, names, []named{{"a"}, {"b"}})
}
