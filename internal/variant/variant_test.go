package variant_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	oracle "github.com/apache/arrow-go/v18/parquet/variant"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/variant"
)

// decode returns the JSON of a Variant, and the Variant in normal form.
func decode(metadata, value []byte) (text string, _ variant.Value, _ error) {
	m, err := variant.ParseMetadata(metadata)
	if err != nil {
		return "", nil, err
	}
	v, err := variant.Parse(value)
	if err != nil {
		return "", nil, err
	}
	if v, err = variant.Normalize(&m, v); err != nil {
		return "", nil, err
	}
	return string(render.AppendVariant(nil, &m, v)), v, nil
}

var keysAB = variant.AppendMetadata(nil, []string{"a", "b"}, true)

func TestPrimitivesPrintExactly(t *testing.T) {
	long := strings.Repeat("é", 32)
	for want, value := range map[string][]byte{
		`null`:                 variant.AppendNull(nil),
		`false`:                variant.AppendBool(nil, false),
		`-128`:                 variant.AppendInt(nil, variant.IntKind(-128), -128),
		`128`:                  variant.AppendInt(nil, variant.IntKind(128), 128),
		`-32769`:               variant.AppendInt(nil, variant.IntKind(-32769), -32769),
		`-9223372036854775808`: variant.AppendInt(nil, variant.Int64, math.MinInt64),
		`1.0`:                  variant.AppendDouble(nil, 1),
		`0.1`:                  variant.AppendFloat(nil, 0.1),
		`"NaN"`:                variant.AppendDouble(nil, math.NaN()),
		`-0.050`:               variant.AppendDecimal(nil, variant.Decimal4, -1, 1<<64-50, 3),
		`"1969-12-31"`:         variant.AppendInt(nil, variant.Date, -1),
		`"00:00:01.500"`:       variant.AppendInt(nil, variant.Time, 1500000),
		`"a\"\n"`:              variant.AppendString(nil, "a\"\n"),
		`"` + long + `"`:       variant.AppendString(nil, long),
		`"/w=="`:               variant.AppendBinary(nil, []byte{255}),

		`184467440737095516.17`:                  variant.AppendDecimal(nil, variant.Decimal16, 1, 1, 2),
		`"1969-12-31T23:59:59.999999Z"`:          variant.AppendInt(nil, variant.Timestamp, -1),
		`"1970-01-01T00:00:00.000000001"`:        variant.AppendInt(nil, variant.LocalTimestampNanos, 1),
		`"30313233-3435-3637-3839-616263646566"`: variant.AppendUUID(nil, []byte("0123456789abcdef")),
	} {
		if got, _, err := decode([]byte(variant.EmptyMetadata), value); got != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

// The sizes lie on both sides of each width of counts, ids and offsets.
func TestArrowGoReadsOurContainers(t *testing.T) {
	for _, count := range []int{1, 255, 256, 257, 66000} {
		var keys []string
		var fields []variant.Field
		var offsets []int
		value := []byte("before")
		start := len(value)
		for i := range count {
			keys = append(keys, fmt.Sprintf("k%06d", i))
			fields = append(fields, variant.Field{ID: i, Offset: len(value) - start})
			offsets = append(offsets, len(value)-start)
			value = variant.AppendInt(value, variant.IntKind(int64(i)), int64(i))
		}
		metadata := variant.AppendMetadata(nil, keys, true)
		object := variant.FinishObject(bytes.Clone(value), start, fields)[start:]
		for _, value := range [][]byte{object, variant.FinishArray(value, start, offsets)[start:]} {
			theirs, err := oracle.New(metadata, value)
			if err != nil {
				t.Fatal(err)
			}
			want, _ := json.Marshal(theirs)
			if got, _, err := decode(metadata, value); got != string(want) || strings.Count(got, ",") != max(count-1, 0) {
				t.Errorf("%d items: got %.60s, %v, want %.60s", count, got, err, want)
			}
		}
	}
}

func TestUnsortedFieldsAreFoundAndSorted(t *testing.T) {
	m, _ := variant.ParseMetadata(keysAB)
	unsorted := variant.Value("\x02\x02\x01\x00\x00\x01\x02\x04\x08") // {"b":true,"a":false}
	for key, want := range map[string]string{"a": "\x08", "b": "\x04", "c": ""} {
		if got, err := unsorted.Field(&m, key); string(got) != want || err != nil {
			t.Errorf("field %s is %q, %v", key, got, err)
		}
	}
	inArray := variant.FinishArray(bytes.Clone(unsorted), 0, []int{0})
	if got, _, err := decode(keysAB, inArray); got != `[{"a":false,"b":true}]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMendKeepsOnlyATrueClaimOfOrder(t *testing.T) {
	for stored, want := range map[string]string{
		"\x11\x02\x00\x01\x02ab": "\x11\x02\x00\x01\x02ab",
		"\x11\x02\x00\x01\x02ba": "\x01\x02\x00\x01\x02ba",
		"\x01\x00":               variant.EmptyMetadata,
	} {
		m, err := variant.ParseMetadata([]byte(stored))
		m.Mend()
		if string(m.Bytes()) != want {
			t.Errorf("%q became %q, %v", stored, m.Bytes(), err)
		}
	}
}

var damaged = []struct{ metadata, value, want string }{
	{"", "\x00", "metadata is empty"},
	{"\x02\x00\x00", "\x00", "version 2"},
	{"\xc1\xff\xff\xff\xff\x00", "\x00", "too short for 4294967295 keys"},
	{"\x01\x01\x00\x05a", "\x00", "key 0 lies outside"},
	{"\x01\x02\x00\x01\x02é", "\x00", "not UTF-8"},
	{string(keysAB), "", "no bytes"},
	{string(keysAB), "\x54", "type 21"},
	{string(keysAB), "\x18\x01", "needs 9 bytes and has 2"},
	{string(keysAB), "\x40\xff\xff\xff\xff", "needs 4294967300 bytes"},
	{string(keysAB), "\x13\xff\xff\xff\xff", "needs"},
	{string(keysAB), "\x20\x27\x00\x00\x00\x00", "scale of 39"},
	{string(keysAB), "\x05\xff", "not UTF-8"},
	{string(keysAB), "\x03\x01\x01\x01\x00", "outside its object or array"},
	{string(keysAB), "\x03\x02\x00\x00\x01\x00", "overlap"},
	{string(keysAB), "\x02\x01\x02\x00\x01\x00", "refers to key 2"},
	{string(keysAB), "\x02\x02\x00\x00\x00\x01\x02\x00\x00", `the key "a" twice`},
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range damaged {
		_, _, err := decode([]byte(c.metadata), []byte(c.value))
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, %q: got %v, want %s", c.metadata, c.value, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	value := variant.AppendNull(nil)
	for range variant.MaxDepth {
		value = variant.FinishArray(value, 0, []int{0})
	}
	if _, _, err := decode(keysAB, value); err != nil {
		t.Error(err)
	}
	if _, _, err := decode(keysAB, variant.FinishArray(value, 0, []int{0})); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("one level too deep: %v", err)
	}

	object := variant.FinishObject(variant.AppendNull(nil), 0, []variant.Field{{}})
	var offsets []int
	for i := range 257 {
		offsets = append(offsets, i*len(object))
	}
	longKey := variant.AppendMetadata(nil, []string{strings.Repeat("k", 1<<20)}, true)
	_, _, err := decode(longKey, variant.FinishArray(bytes.Repeat(object, len(offsets)), 0, offsets))
	if !errors.Is(err, fault.ErrLimit) {
		t.Errorf("257 MiB of keys: %v", err)
	}
}

// The folder's data_dictionary.json spells these in other ways, or has rounded them.
var publicSpellings = map[string]string{
	"primitive_decimal8":        `12345678.90`,
	"primitive_decimal16":       `12345678912345678.90`,
	"primitive_float":           `1234568000.0`,
	"primitive_time":            `"12:33:54.123456"`,
	"primitive_timestamp":       `"2025-04-16T16:34:56.780Z"`,
	"primitive_timestampntz":    `"2025-04-16T12:34:56.780"`,
	"primitive_timestamp_nanos": `"2024-11-07T12:33:54.123456789Z"`,
}

func TestPublicValues(t *testing.T) {
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	listed := read(arraytest.Corpus(t, "variant/data_dictionary.json")[0])
	listed = append(bytes.TrimRight(listed, ", \n}"), '}') // it has a comma after its last entry
	var expected map[string]json.RawMessage
	if err := json.Unmarshal(listed, &expected); err != nil {
		t.Fatal(err)
	}
	for _, path := range arraytest.Corpus(t, "variant/*.value") {
		stem := strings.TrimSuffix(path, ".value")
		name := filepath.Base(stem)
		value := read(path)
		got, _, err := decode(read(stem+".metadata"), value)
		want := publicSpellings[name]
		switch {
		case name == "long_string":
			want = `"` + string(value[5:]) + `"`
		case want == "":
			want = string(expected[name])
			got = respell(got)
			want = respell(want)
		}
		if got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", name, got, err, want)
		}
	}
}

// respell gives JSON one choice of spaces and escapes, and keeps the digits of its numbers.
func respell(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return err.Error() + ": " + text
	}
	respelled, _ := json.Marshal(value)
	return string(respelled)
}

func FuzzDecode(f *testing.F) {
	for _, c := range damaged {
		f.Add([]byte(c.metadata), []byte(c.value))
	}
	f.Add(keysAB, []byte("\x02\x02\x01\x00\x00\x01\x08\x04\x03\x01\x00\x03\x09hi"))
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		text, normal, err := decode(metadata, value)
		if err != nil {
			return
		}
		if again, _, err := decode(metadata, normal); again != text || !json.Valid([]byte(text)) {
			t.Errorf("printed %s, and then %s, %v", text, again, err)
		}
	})
}
