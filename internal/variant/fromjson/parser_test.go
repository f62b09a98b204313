package fromjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/variant"
)

func parse(t testing.TB, p *Parser, text string) (*variant.Metadata, variant.Value, error) {
	t.Helper()
	p.Reset()
	if err := p.Append([]byte(text), 0); err != nil {
		return nil, nil, err
	}
	metadata, err := variant.ParseMetadata(p.AppendMetadata(nil))
	if err == nil {
		err = variant.Validate(&metadata, p.Value)
	}
	if err != nil {
		t.Fatalf("%q gave an invalid Variant: %v", text, err)
	}
	return &metadata, p.Value, nil
}

// exactValue returns an integer or a decimal.
func exactValue(v variant.Value) *big.Rat {
	if v.Kind().IsInteger() {
		return big.NewRat(v.Int(), 1)
	}
	unscaled, scale := v.Decimal()
	digits := slices.Clone(unscaled)
	slices.Reverse(digits)
	n := new(big.Int).SetBytes(digits)
	if digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
}

func isNumber(v variant.Value, text string) bool {
	if v.Kind() == variant.Double {
		want, err := strconv.ParseFloat(text, 64)
		return err == nil && math.Float64bits(want) == math.Float64bits(v.Float())
	}
	want, ok := new(big.Rat).SetString(text)
	return ok && (v.Kind().IsInteger() || v.Kind().IsDecimal()) && want.Cmp(exactValue(v)) == 0
}

// isSame compares a Variant with what encoding/json has decoded.
func isSame(m *variant.Metadata, v variant.Value, want any) bool {
	switch want := want.(type) {
	case bool:
		return v.Kind() == map[bool]variant.Kind{true: variant.True, false: variant.False}[want]
	case string:
		return v.Kind() == variant.String && string(v.Bytes()) == want
	case json.Number:
		return isNumber(v, string(want))
	case []any:
		return v.Kind() == variant.Array && hasItems(m, v, len(want), func(i int, _ []byte) (any, bool) {
			return want[i], true
		})
	case map[string]any:
		return v.Kind() == variant.Object && hasItems(m, v, len(want), func(_ int, key []byte) (any, bool) {
			item, found := want[string(key)]
			return item, found
		})
	}
	return v.Kind() == variant.Null
}

func hasItems(m *variant.Metadata, v variant.Value, count int, wanted func(i int, key []byte) (any, bool)) bool {
	items := v.Items()
	var previous []byte
	for i := range min(items.Len(), count) {
		var key []byte
		if v.Kind() == variant.Object {
			key, _, _ = items.Key(m, i)
			if i > 0 && bytes.Compare(previous, key) >= 0 {
				return false
			}
			previous = key
		}
		item, _ := items.Value(i)
		if want, found := wanted(i, key); !found || !isSame(m, item, want) {
			return false
		}
	}
	return items.Len() == count
}

func FuzzParser(f *testing.F) {
	var wide strings.Builder
	for i := range 300 {
		fmt.Fprintf(&wide, `"key number %d":[%d],`, 299-i, i)
	}
	for _, seed := range []string{
		`{"b":1,"a":{"b":[true,false,null]},"":"","a\u0000":2}`, ` [ ] `, `{"a":1,"b":2,"a":{"a":[3],"a":4}}`,
		`"plain and longer than a word \" \\ \/ \n é \u00e9 \ud83d\ude00 \ud83d \ude00\u0041"`, `"\u+123"`, "\"\x1f\"",
		`[-0,-0.0,0.5,1e3,1E-7,-12.50,9223372036854775808,0.1234567890123456789012345e+2]`, "\"\xff\"", "1\x00",
		`[1,]`, `{"a":1,}`, `{"a"}`, `01`, `1.`, `-`, `1e`, `tru`, `1 2`, `"open`, `"\`, ``, "{" + wide.String() + `"z":0}`,
	} {
		f.Add(seed)
	}
	p := &Parser{Round: true}
	f.Fuzz(func(t *testing.T, text string) {
		metadata, value, err := parse(t, p, text)
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) {
			if err == nil && !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
				t.Fatalf("took %q", text)
			}
			return
		}
		if errors.Is(err, ErrSyntax) {
			t.Fatalf("refused %q", text)
		}
		if err != nil { // a limit
			return
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil || !isSame(metadata, value, want) {
			t.Fatalf("%q became %x (%v)", text, []byte(value), err)
		}
	})
}

func TestANumberGetsTheNarrowestExactType(t *testing.T) {
	nines := strings.Repeat("9", 38)
	zeros := strings.Repeat("0", 40)
	for kind, numbers := range map[variant.Kind][]string{
		variant.Int8:      {"0", "-0", "127", "-128"},
		variant.Int16:     {"128", "-32768"},
		variant.Int32:     {"32768", "-2147483648"},
		variant.Int64:     {"2147483648", "9007199254740993", "9223372036854775807", "-9223372036854775808"},
		variant.Decimal8:  {"9007199254740993.0", "0.123456789012345678"},
		variant.Decimal16: {"9223372036854775808", "-" + nines, "0." + nines, "1.2345678901234567890123e5"},
		variant.Double: {
			"0.1", "1.0", "-0.30000000000000004", "0.00012345678901234567", "1e3", "6.02e23", "5e-324", "-0.0", "1.5" + zeros,
		},
	} {
		for _, text := range numbers {
			_, value, err := parse(t, new(Parser), text)
			if err != nil || value.Kind() != kind || !isNumber(value, text) {
				t.Errorf("%s became %x (%v), not of kind %d", text, []byte(value), err, kind)
			}
		}
	}
}

func TestANumberThatNoTypeHoldsIsRefusedOrRounded(t *testing.T) {
	for text, rounds := range map[string]bool{
		strings.Repeat("7", 39): true, "0." + strings.Repeat("7", 39): true, "1.2345678901234567890123e60": true,
		"1e400": false, "1e-400": false,
	} {
		if _, _, err := parse(t, new(Parser), text); err == nil || errors.Is(err, ErrSyntax) {
			t.Errorf("%s: %v", text, err)
		}
		p := &Parser{Round: true}
		_, value, err := parse(t, p, text)
		if (err == nil) != rounds || rounds && (p.Rounded != 1 || !isNumber(value, text)) {
			t.Errorf("rounding %s: %x, %v", text, []byte(value), err)
		}
	}
}

func TestAValueDoesNotDependOnThoseBeforeIt(t *testing.T) {
	const text = `{"z":1,"key 7":{"a":2}}`
	used := new(Parser)
	for i := range 30_000 { // enough for the remembered keys to be dropped
		if _, _, err := parse(t, used, fmt.Sprintf(`{"a":0,"key %d":1}`, i)); err != nil {
			t.Fatal(err)
		}
	}
	wantKeys, want, _ := parse(t, new(Parser), text)
	keys, value, err := parse(t, used, text)
	if err != nil || !bytes.Equal(value, want) || !bytes.Equal(keys.Bytes(), wantKeys.Bytes()) || keys.Len() != 3 {
		t.Errorf("got %x with %q: %v", []byte(value), keys.Bytes(), err)
	}
}

func TestDepthIsLimited(t *testing.T) {
	for depth, fits := range map[int]bool{variant.MaxDepth: true, variant.MaxDepth + 1: false} {
		_, _, err := parse(t, new(Parser), strings.Repeat("[", depth)+strings.Repeat("]", depth))
		if (err == nil) != fits {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}
