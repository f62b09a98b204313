package text

import (
	stdjson "encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/chevron/chevron/pqcore"
)

// numbered fills a format with 0 to n-1.
func numbered(format, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func TestJSONArrangements(t *testing.T) {
	const a = "a: int64"
	at := func(path string) Options { return Options{Records: path} }
	checkCases(t, "json", []textCase{
		{name: "lines", text: "\ufeff{\"a\":1}\r\n\r\n{\"a\":2}", schema: a, rows: "1|2"},
		{name: "concatenated", text: repeat(`{"a":1}`) + `  {"a":2}`, schema: a, rows: "1*|2"},
		{name: "pretty", text: repeat("{\n  \"a\" : 1\n}\n"), schema: a, rows: "1*"},
		{name: "array", text: "[" + repeat(`{"a":1},`) + "\n{\"a\":2}\n]\n", schema: a, rows: "1*|2"},
		{name: "arrays", text: "[{\"a\":1}]\n[]\n[{\"a\":2}]", schema: a, rows: "1|2"},
		{
			name: "records", text: `{"data":[{"b":1}],"result":{"n":12,"data":[` + repeat(`{"a":1},`) + `{"a":2}],"z":[{}]}}`,
			opts: at("result.data"), schema: a, rows: "1*|2",
		},
		{
			name: "pages", text: "{\"d\":[{\"a\":1}]}\n{\"d\":null}\n{\"d\":[{\"a\":2}]}", opts: at("d"),
			schema: a, rows: "1|2",
		},
		{name: "no records", text: `{"data":[{"a":1}]}`, opts: at("date"), fails: true, says: "--records|date"},
		{name: "records are no array", text: `{"data":5}`, opts: at("data"), fails: true, says: "--records"},
		{name: "bad envelope", text: "{\"d\":[{\"a\":1}],\n\"n\":01}", opts: at("d"), fails: true, says: "line 2"},
		{
			name: "lone object", text: `{"r":{"d":[{"a":1}]}}`,
			schema: "r: struct<d: list<struct<a: int64>>>", rows: `{"d":[{"a":1}]}`, says: "--records r.d",
		},
		{
			name: "the longest array", text: `{"l":[{"a":1}],"d":[{"a":1},{"a":2}]}`, says: "--records d",
			schema: "l: list<struct<a: int64>>, d: list<struct<a: int64>>", rows: `[{"a":1}] [{"a":1},{"a":2}]`,
		},
		{name: "scalars", text: "[" + repeat("1234,") + "null]", schema: "value: int64", rows: "1234*|null", says: "value"},
		{name: "lines of arrays", text: "[1,2]\n[3]\n", schema: "value: list<int64>", rows: "[1,2]|[3]", says: "value"},
		{
			name: "files", text: "{\"a\":1}\f \f[{\"b\":true}]",
			schema: a + ", b: bool", rows: "1 null|null true", says: "empty",
		},
		{name: "no keys", text: "[]", fails: true, says: "no columns"},
	})
}

func TestJSONTypes(t *testing.T) {
	checkCases(t, "jsonl", []textCase{
		{
			name: "late key", text: repeat(`{"u":{"id":1}}`+"\n") + `{"note":"hi","u":{"vip":true,"id":2}}`,
			schema: "u: struct<id: int64, vip: bool>, note: string", rows: `{"id":1,"vip":null} null*|{"id":2,"vip":true} "hi"`,
		},
		{
			name: "empties", text: `{"l":[[1,null],[],null]} {"l":[]} {"l":null} {}`,
			schema: "l: list<list<int64>>", rows: "[[1,null],[],null]|[]|null|null",
		},
		{name: "only null", text: `{"a":null,"l":[]}`, schema: "a: string, l: list<string>", rows: "null []"},
		{name: "only {}", text: `{"o":{ }} {"o":null}`, schema: "o: json", rows: "{ }|null"},
		{
			name: "late field", text: repeat(`{"o":{}}`) + `{"o":{"a":1}}`,
			schema: "o: struct<a: int64>", rows: `{"a":null}*|{"a":1}`,
		},
		{
			name: "mixed", text: repeat(`{"v":3}`+"\n") + `{"v":"3"}` + "\n" + `{"v":{"a": true}}`,
			schema: "v: json", rows: `3*|"3"|{"a": true}`, says: "line 6001",
		},
		{
			name: "a number among strings", text: repeat(`{"t":"Dune"}`+"\n") + `{"t":1917.0}`,
			schema: "t: string", rows: `"Dune"*|"1917.0"`, says: "line 6001|1917.0",
		},
		{
			name: "strings", text: `{"n":"12","d":"2024-03-01","e":"1/13/2024","s":"\ud83d\ude00\u00e9\n","z":""}`,
			schema: "n: string, d: date, e: string, s: string, z: string", rows: `"12" 2024-03-01 "1/13/2024" "😀é\n" ""`,
		},
		{
			name: "empty string among dates", text: repeat(`{"d":"2024-03-01"}`+"\n") + `{"d":""}`,
			schema: "d: string", rows: `"2024-03-01"*|""`, says: "line 6001",
		},
		{
			name: "only escapes", text: `{"l":[` + repeat(`"\n",`) + `"a"]}`,
			schema: "l: list<string>", rows: "[" + repeat(`"\n",`) + `"a"]`,
		},
		{name: "half a pair", text: `{"s":"a\ud83d"}`, schema: "s: string", rows: "\"a\ufffd\"", says: "surrogate"},
		{
			name: "big numbers", text: `{"n":1700000000123456789,"m":9007199254740995} {"n":1,"m":0.5}`,
			schema: "n: int64, m: decimal(38,1)", rows: "1700000000123456789 9007199254740995.0|1 0.5",
		},
		{name: "python", text: `{"x":NaN} {"x":-Infinity} {"x":1E2}`, schema: "x: double", rows: "NaN|-Inf|100"},
		{name: "escaped keys", text: `{"\u0061":1,"q\"":2} {"a":3}`, schema: `a: int64, "q\"": int64`, rows: "1 2|3 null"},
		{
			name: "long keys", text: `{"a_key_of_many_words_1":1} {"a_key_of_many_words_2":2}`,
			schema: "a_key_of_many_words_1: int64, a_key_of_many_words_2: int64", rows: "1 null|null 2",
		},
		{
			name: "repeated key", text: `{"l":[1]}` + "\n" + `{"l":[2,3],"s":{"a":1},"l":[4],"s":{"b":2}}`,
			schema: "l: list<int64>, s: struct<a: int64, b: int64>", rows: `[1] null|[4] {"a":null,"b":2}`, says: `line 2|"l"`,
		},
		{
			name: "all text", text: `{"a":1,"b":[true]}`, opts: Options{AllText: true},
			schema: "a: string, b: list<string>", rows: `"1" ["true"]`,
		},
		{
			name: "clean names", text: `{"userId":{"First Name":"a"},"user_id":1}`, opts: Options{CleanNames: true},
			schema: "user_id: struct<first_name: string>, user_id_2: int64", rows: `{"first_name":"a"} 1`,
		},
	})
}

func TestKeysThatAreData(t *testing.T) {
	checkCases(t, "jsonl", []textCase{
		{
			name: "ids", text: numbered(`{"m":{"u%[1]d":%[1]d}}`, "\n", 300),
			schema: "m: map<string, int64>", rows: numbered(`{"u%[1]d":%[1]d}`, "|", 300), says: "m=variant",
		},
		{
			name: "always past 10,000", text: `{"m":{` + numbered(`"u%d":1`, ",", 10_001) + "}}",
			schema: "m: map<string, int64>", rows: "{" + numbered(`"u%d":1`, ",", 10_001) + "}", says: "m=variant",
		},
		{
			name: "many fields in every row", text: strings.Repeat(`{"m":{`+numbered(`"u%d":null`, ",", 300)+"}}", 40),
			schema: "m: struct<" + numbered("u%d: string", ", ", 300) + ">",
			rows:   strings.Repeat("|{"+numbered(`"u%d":null`, ",", 300)+"}", 40)[1:],
		},
		{
			name: "repeated in a map", text: `{"m":{"a":[1],"b":[2],"\u0061":[3]}}`, opts: typed("m", "map<string, list<int8>>"),
			schema: "m: map<string, list<int8>>", rows: `{"b":[2],"a":[3]}`, says: `"a" is repeated`,
		},
		{
			name: "never at the root", text: numbered(`{"u%d":1}`, "\n", 300), limits: pqcore.Limits{Columns: 299},
			fails: true, says: "299|--max-columns",
		},
	})
}

func TestGivenJSONTypes(t *testing.T) {
	checkCases(t, "jsonl", []textCase{
		{
			name: "path", text: `{"l":[{"q":1},{"q":"2"}]} {}`, opts: typed("l.q", "int8"),
			schema: "l: list<struct<q: int8>>", rows: `[{"q":1},{"q":2}]|null`,
		},
		{
			name: "any scalar", text: `{"v":1.0} {"v":true}`, opts: typed("v", "string"),
			schema: "v: string", rows: `"1.0"|"true"`,
		},
		{
			name: "no scalar", text: "{\"v\":1}\n{\"v\":[]}", opts: typed("v", "string"),
			fails: true, says: "line 2: column v|[]",
		},
		{
			name: "late", text: repeat("{\"v\":1}\n") + "{\"v\":1.5}\n{", opts: typed("v", "int8"),
			fails: true, says: "line 6001|1.5",
		},
		{
			name: "late key", text: repeat(`{"a":1}`) + `{"v":1}`, opts: typed("v", "int8"),
			schema: "a: int64, v: int8", rows: "1 null*|null 1",
		},
		{name: "no such key", text: `{"a":1}`, opts: typed("b", "int8"), fails: true, says: "no column b"},
		{
			name: "large list", text: `{"v":[1]} {}`, opts: typed("v", "large_list<int8>"),
			schema: "v: large_list<int8>", rows: "[1]|null",
		},
		{
			name: "fixed list", text: `{} {"v":[1,2]}`, opts: typed("v", "fixed_size_list<int8, 2>"),
			schema: "v: fixed_size_list<int8, 2>", rows: "null|[1,2]",
		},
		{name: "wrong length", text: `{"v":[1]}`, opts: typed("v", "fixed_size_list<int8, 2>"), fails: true, says: "not 2"},
		{name: "not JSON", text: `{"v":[NaN]}`, opts: typed("v", "json"), fails: true, says: "NaN"},
		{name: "unlisted", text: `{"a":1,"b":2}`, opts: Options{Schema: "a: int8"}, fails: true, says: "column b|--schema"},
	})
}

func TestBadJSON(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	checkCases(t, "jsonl", []textCase{
		{
			name: "malformed", text: "{\"v\":[1]}\n{\"v\":[1 2]}\n", opts: typed("v", "json"),
			fails: true, says: "line 2|--rejects",
		},
		{name: "cut short", text: "{\"a\":1}\n{\"a\":2}\n{\"a\":", fails: true, says: "line 3"},
		{
			name: "cut line", text: repeat("{\"a\":1}\r\n") + "{\"a\":\n{\"a\":2}\n{\"a\":3}",
			fails: true, says: "a.jsonl: line 6001",
		},
		{name: "pretty", text: "{\n\"a\":1\n}\n{\n\"a\":1,\n}\n", fails: true, says: "a.jsonl: line 6"},
		{name: "open array", text: "[{\"a\":1},\n{\"a\":2}", fails: true, says: "line 2"},
		{name: "last comma", text: `[{"a":1},]`, fails: true, says: "line 1"},
		{name: "no object", text: "{\"a\":1}\n5", fails: true, says: "line 2|not an object"},
		{name: "not utf-8", text: "{\"a\":\"b\"}\n{\"a\":\"\xf6\"}", fails: true, says: "line 2|--encoding"},
		{name: "deep", text: nested(201), fails: true, says: "200|--max-depth raises"},
		{
			name: "deeper than the limit goes", text: nested(2001), limits: pqcore.Limits{Depth: 5000},
			fails: true, says: "2000|the most that --max-depth allows",
		},
		{
			name: "long", text: "{\"a\":1}\n{\"a\":\"" + repeat("x") + `"}`, limits: pqcore.Limits{RowSize: 999},
			fails: true, says: "line 2|--max-row-size",
		},
		{
			name: "deep enough", text: nested(200),
			schema: "a: " + strings.Repeat("list<", 199) + "string" + strings.Repeat(">", 199),
			rows:   strings.Repeat("[", 199) + strings.Repeat("]", 199),
		},
		{
			name: "rejects",
			text: "{\"a\":1}\n{\"b\":[1],\"a\":\n{\"a\":2}\n7\n{\"a\":\"\xff\"}\n{\"a\":\"x\",\"c\":1}\n{\"a\":3}\n{\"a",
			opts: rejecting(Options{Schema: "a: int8"}), schema: "a: int8", rows: "1|2|3",
			bad: `a.jsonl,2,|"{""b"":[1],""a"":"|a.jsonl,4,|a.jsonl,5,|a.jsonl,6,|a.jsonl,8,`,
		},
		{
			name: "rejected records decide nothing", text: repeat("{\"l\":[1]}\n") + "{\"l\":[2,\"x\"],\"b\":1\n{\"l\":[3]}",
			opts: rejecting(Options{}), schema: "l: list<int64>", rows: "[1]*|[3]", bad: "a.jsonl,6001,",
		},
		{
			name: "rejects in an array", text: "[{\"a\":1},\n{\"a\":2 3},\nnull,{\"a\":4}]", opts: rejecting(Options{}),
			schema: "a: int64", rows: "1|4", bad: "a.jsonl,2,|2 3}\"\n|a.jsonl,3,",
		},
		{
			name: "pretty rejects", text: "{\n\"a\":1\n}\n{\n\"a\":x\n}\n{\n\"a\":2\n}\n", opts: rejecting(Options{}),
			schema: "a: int64", rows: "1|2", bad: "a.jsonl,5,",
		},
	})
}

func TestArraysOfNumbersAgreeWithEncodingJSON(t *testing.T) {
	long := strings.Repeat("0", 70)
	for _, item := range []string{
		"0", "-0.5", "10.25", "-12", "1.5e-07", "null", "1." + long, "1 ", "\n 1",
		"01", "-01", "00.5", "-", "--1", "1.", ".5", "-.5", "1.2.3", "1-2", "+1", "",
	} {
		list := "[" + strings.Repeat("0.5,", 20) + item + ", -7.5,8]"
		var want []*float64
		invalid := stdjson.Unmarshal([]byte(list), &want)
		sources := sourcesOf(t, "json", repeat(`{"v":[0.5]}`)+`{"v":`+list+"}")
		o := convertAll(t, sources, typed("v", "list<double>"), Env{Resources: onThreads(1)})
		if (o.err != nil) != (invalid != nil) {
			t.Fatalf("%q: got %v, want %v", item, o.err, invalid)
		}
		if invalid != nil {
			continue
		}
		var got []*float64
		if err := stdjson.Unmarshal([]byte(o.rows[many]), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %s", item, o.rows[many])
		}
	}
}
