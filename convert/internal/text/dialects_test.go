package text

import (
	"strings"
	"testing"
)

func dumped(dialect string, types ...string) Options {
	o := typed(types...)
	o.Dialect = dialect
	return o
}

func with(o Options, change func(*Options)) Options {
	change(&o)
	return o
}

// columns is the schema of a file without a header.
func columns(types ...string) string {
	for i := range types {
		types[i] = "column_" + string(rune('1'+i)) + ": " + types[i]
	}
	return strings.Join(types, ", ")
}

func TestSkippingRowsAndNullWords(t *testing.T) {
	const kv = "k: int64, v: int64"
	checkCases(t, "csv", []textCase{
		{name: "footer", text: "k,v\n1,2\nEND", opts: Options{SkipFooter: 1}, schema: kv, rows: "1 2"},
		{
			name: "footer in each file", text: "k,v\r\n1,2\r\n\r\n\"\xff\r\n\r\n \r\n\fk,v\n" + repeat("3,4\n") + "5,6\nx\n",
			opts: Options{SkipFooter: 2}, schema: kv, rows: "1 2|3 4*",
		},
		{name: "all footer", text: "k,v\n1,2\n", opts: Options{SkipFooter: 3}, fails: true, says: "after --skip-footer 3"},
		{name: "cut", text: "k,v\n1,2\n3,4\n5\n\n", fails: true, says: "line 4|the last line|--skip-footer 1 "},
		{name: "long footer", text: "k,v\n" + repeat("1,2\n") + "a\n\nb,c,d\n,\n", fails: true, says: "--skip-footer 4 "},
		{
			name: "labels", text: "k,v\n\"two\nlines\",m\n{x},y,z\n1,2\n", opts: Options{SkipAfterHeader: 2},
			schema: kv, rows: "1 2",
		},
		{
			name: "many labels", text: "k,v\n" + repeat("some long,label here\n") + "1,2\n",
			opts: Options{SkipAfterHeader: many}, schema: kv, rows: "1 2",
		},
		{
			name: "null anywhere", text: "k,s\n-,-\n2,\"-\"\n3,NA\n4, -\n", opts: Options{NullAnywhere: []string{"-", "na"}},
			schema: "k: int64, s: string", rows: `null null|2 "-"|3 "NA"|4 " -"`,
		},
		{
			name: "null beside its escaped twin", text: "k,s\n1,\\N\n2,\\\\N\n",
			opts:   Options{NullAnywhere: []string{`\N`}, Escape: `\`},
			schema: "k: int64, s: string", rows: `1 null|2 "\\N"`,
		},
		{name: "spelled delimiter", text: "k\x01v\n1\x012\n", opts: Options{Delimiter: `\x01`}, schema: kv, rows: "1 2"},
	})
}

func TestPostgres(t *testing.T) {
	pg := dumped("postgres")
	checkCases(t, "txt", []textCase{
		{
			name: "copy", text: "1\t\\N\tt\n2\t\tf\n3\ta\\nb\\\\c\\t\"\t\\N\n4\t\\\\N\tt\n", opts: pg,
			schema: columns("int64", "string", "bool"), rows: `1 null true|2 "" false|3 "a\nb\\c\t\"" null|4 "\\N" true`,
		},
		{name: "numbered bytes", text: "\\101\\x42\\303\\251\\xg\n", opts: pg, schema: columns("string"), rows: `"ABéxg"`},
		{name: "escape to no text", text: "a\n\\377\n", opts: pg, fails: true, says: "line 2|column_1=binary"},
		{name: "one column", text: "\na\n\\N\n\n", opts: pg, schema: columns("string"), rows: `""|"a"|null|""`},
		{name: "end marker", text: "a\n\\\\.\n\\.\n\n\n", opts: pg, schema: columns("string"), rows: `"a"|"\\."`},
		{name: "two tables", text: "a\n\\.\nb\n", opts: pg, fails: true, says: "line 2|one table at a time"},
		{name: "cut in an escape", text: "a\nb\\", opts: pg, fails: true, says: "line 2|cut short"},
		{
			name: "text that looks typed", text: "true\tNA\t1,234\t 5\t\\N\n", opts: pg,
			schema: columns("string", "string", "string", "string", "string"), rows: `"true" "NA" "1,234" " 5" null`,
		},
		{
			name: "late empty string", text: repeat("1\tt\n") + "\ttrue\n", opts: pg, says: "column_1",
			schema: columns("string", "string"), rows: `"1" "t"*|"" "true"`,
		},
		{
			name: "empty under a type", text: "1\t\n\t\n", opts: dumped("postgres", "column_1", "int32", "column_2", "json"),
			schema: columns("int32", "json"), rows: "1 null|null null",
		},
		{
			name: "header", text: "k\ta\\tb\r\n1\t2\r\n", opts: with(pg, func(o *Options) { o.Header = true }),
			schema: `k: int64, "a\tb": int64`, rows: "1 2",
		},
		{
			name: "unasked header", text: "k\n1\n", opts: pg, says: "--header",
			schema: columns("string"), rows: `"k"|"1"`,
		},
		{
			name: "bytea", text: "\\\\x00ff\n\\\\x\n\\N\na\\\\000\\\\\\\\\n", opts: dumped("postgres", "column_1", "binary"),
			schema: columns("binary"), rows: "AP8=||null|YQBc",
		},
		{
			name: "bad bytea", text: "\\\\x0\n\\\\x00\n", opts: rejecting(dumped("postgres", "column_1", "binary")),
			schema: columns("binary"), rows: "AA==", bad: "pairs of hexadecimal", says: "",
		},
		{
			name: "a row of bad text decides no type", text: "a\t1\nK\xf6ln\tx\nb\t2\n", opts: rejecting(pg),
			schema: columns("string", "int64"), rows: `"a" 1|"b" 2`, bad: "not valid in its encoding",
		},
		{
			name: "bad text beside a binary column", text: "\xff\ta\t1\n\xff\t\\366\tx\n",
			opts:   rejecting(dumped("postgres", "column_1", "binary")),
			schema: columns("binary", "string", "int64"), rows: `/w== "a" 1`, bad: "column_2=binary",
		},
		{
			name: "local mean time", text: "1883-01-01 00:00:00-04:56:02\n",
			opts:   dumped("postgres", "column_1", "timestamp[us, tz=UTC]"),
			schema: columns("timestamp[us, tz=UTC]"), rows: "1883-01-01T04:56:02",
		},
		{
			name: "MySQL's NULL among quotes", text: "NULL\t\"NULL\"\t\\N\n",
			opts:   Options{Dialect: "mysql", Quote: `"`},
			schema: columns("string", "string", "string"), rows: `null "NULL" null`,
		},
		{
			name: "MySQL's NULL without escapes", text: "7\nNULL\n", opts: Options{Dialect: "mysql", Escape: "none"},
			schema: columns("int64"), rows: "7|null",
		},
		{
			name: "csv format", text: "t,,\"a\\n\"\"\"\nf,\"\",\\N\n", opts: with(pg, func(o *Options) { o.Quote = `"` }),
			schema: columns("bool", "string", "string"), rows: `true null "a\\n\""|false "" "\\N"`,
		},
	})
}

func TestMySQLAndHive(t *testing.T) {
	mysql := dumped("mysql")
	checkCases(t, "txt", []textCase{
		{
			name: "outfile", text: "1\ta\\\tb\\\nc\\0\n2\tx\ry\r\\\n\n3\t\\N\n4\t\r\n5\t\r", opts: mysql,
			schema: columns("int64", "string"), rows: `1 "a\tb\nc\u0000"|2 "x\ry\r\n"|3 null|4 "\r"|5 ""`,
		},
		{
			name: "windows lines", text: "1\ta\r\n2\tb\nc\\\r\r\n3\td", opts: mysql,
			schema: columns("int64", "string"), rows: `1 "a"|2 "b\nc\r"|3 "d"`,
		},
		{
			name: "enclosed", text: "1,\"a\\\",b\"\n2,\\N\n3,\"\"\n4,\"\\\\N\"\n",
			opts:   with(with(mysql, func(o *Options) { o.Quote = `"` }), func(o *Options) { o.Delimiter = "," }),
			schema: columns("int64", "string"), rows: `1 "a\",b"|2 null|3 ""|4 "\\N"`,
		},
		{
			name: "blob", text: "\xff\\0\t1\n\t0\n", opts: dumped("mysql", "column_1", "binary", "column_2", "bool"),
			schema: columns("binary", "bool"), rows: "/wA= true| false",
		},
		{
			name: "hive", text: "1\x01a\\n,\"\x01true\n\\N\x01\x01false\n", opts: dumped("hive"),
			schema: columns("int64", "string", "bool"), rows: `1 "a\\n,\"" true|null "" false`,
		},
		{
			name: "collections", text: "1\x02\\N\x01a\x031\x042\x02b\x03\x01x\x02AP8=\n\x01\x01\\N\n",
			opts: dumped("hive", "column_1", "list<int32>", "column_2", "map<string, list<int32>>",
				"column_3", "struct<s: string, b: binary>"),
			schema: columns("list<int32>", "map<string, list<int32>>", "struct<s: string, b: binary>"),
			rows:   `[1,null] {"a":[1,2],"b":[]} {"s":"x","b":AP8=}|[] {} null`,
		},
	})
}

// cellsOf returns a CSV file whose column v has the cells.
func cellsOf(cells ...string) string {
	text := "v\n"
	for _, cell := range cells {
		text += `"` + strings.ReplaceAll(cell, `"`, `""`) + "\"\n"
	}
	return text
}

func TestListsAndObjectsInCells(t *testing.T) {
	var cases []textCase
	reads := func(name, rows string, cells ...string) {
		cases = append(cases, textCase{
			name: name, text: cellsOf(cells...), opts: typed("v", name), schema: "v: " + name, rows: rows,
		})
	}
	reads("list<double>", "[0.5,1.234]|[2,null]|[1,2,3]|[7]|[]|null|null|[4,5]",
		"[0.5, 1.234]", "{2,NULL}", "[ 1.0  2.0\n 3.0]", "(7,)", "[]", "", "NA", "[0:1]={4,5}")
	reads("list<string>", `["a,b","é😀",null,""]|["it's","NA",null]|["a b","\"n","'x","None","NULL",null]|["a","b"]`,
		`["a,b", "\u00e9\ud83d\ude00", null, ""]`, `['it\'s', NA, None]`, `{a b,"\"\n",'x,None,"NULL",NULL}`, `['a' 'b']`)
	reads("list<string>", `["a"]|["a,b","it's"]|["it's","c"]|[]|["'x","y"]`,
		`{'a'}`, `{'a,b', "it's"}`, `{"it's", 'c'}`, "set()", `{'x,y}`)
	cases = append(cases, textCase{
		name: "no sets in a dump", text: "{'a'}\n", opts: dumped("postgres", "column_1", "list<string>"),
		schema: "column_1: list<string>", rows: `["'a'"]`,
	})
	reads("list<list<int32>>", "[[1],[],null]|[[1,2],[3,4]]", "[[1], [], null]", "{{1,2},{3,4}}")
	reads("list<json>", `[{"a": [1]},"x",null]|[{"a": 1},2]`, `[{"a": [1]}, "x", null]`, `{"{\"a\": 1}",2}`)
	reads("struct<a: int32, b: string>",
		`{"a":1,"b":"x"}|{"a":null,"b":"y"}|{"a":null,"b":"q\"r"}|{"a":2,"b":"z"}|null`,
		`{"b": "x", "a": 1, "c": null}`, `{'b': 'y'}`, `(,"q""r")`, `(2, 'z')`, "null")
	reads("list<struct<a: bool, d: date>>", `[{"a":true,"d":2024-01-02},null]|[{"a":false,"d":null}]`,
		`[{"a": True, "d": "2024-01-02"}, null]`, `{"(f,)"}`)
	reads("map<string, int32>", `{"a":1,"":null}|{"k":2}|{"a":3,"b":null}|{}`,
		`{"a": 1, "": null}`, `{k=2}`, `"a"=>"3", "b"=>NULL`, "{}")
	refuses := func(name, cell, says string) {
		cases = append(cases,
			textCase{
				name: cell, text: cellsOf("", cell), opts: typed("v", name),
				fails: true, says: "line 3: column v|" + says,
			},
			textCase{
				name: cell + " rejected", text: cellsOf("", cell, ""), opts: rejecting(typed("v", name)),
				schema: "v: " + name, rows: "null|null", bad: "a.csv,3",
			})
	}
	refuses("list<int8>", "[1, 300]", `"300" does not fit the type int8`)
	refuses("list<int32>", "[1, 2", "it ends where")
	refuses("list<int32>", "[1 234, 5]", "a separator")
	refuses("list<int32>", "[1,,2]", "a value")
	refuses("list<int32>", "[1] 2", "its end")
	refuses("list<int32>", "7", "opening bracket")
	refuses("list<string>", "[[a]]", "a string should be")
	refuses("list<string>", `["\ud800"]`, "no character")
	refuses("struct<a: int32>", `{"b": 1}`, `the key "b" is not among`)
	refuses("struct<a: int32>", `{"a": 1, "a": 2}`, "repeated")
	refuses("struct<a: int32>", "(1,2)", "more than the 1 fields")
	refuses("map<string, int32>", "{a=1, a=2}", "repeated")
	cases = append(cases, textCase{
		name: "missing in a file", text: "k,v\n" + repeat("1,[2]\n") + "\fk\n3\n", opts: typed("v", "list<int32>"),
		schema: "k: int64, v: list<int32>", rows: "1 [2]*|3 null",
	})
	checkCases(t, "csv", cases)
}

func FuzzDumpsAndCells(f *testing.F) {
	dialects := []string{"", "postgres", "mysql", "hive"}
	types := []string{
		"string", "binary", "list<binary>", "list<list<double>>", "map<string, json>", "struct<a: bool, b: list<string>>",
	}
	seeds := []string{"a\\\n\r", "\\\\x00\t\\N\n\\.\n", "{\"\\\\\\\\x\"}", "[[1 2]]", "{a=[]}", "(t,\"{a}\")"}
	for i, seed := range seeds {
		for dialect := range dialects {
			f.Add(seed, uint8(dialect), uint8(i))
		}
	}
	f.Add("\xb6\t0\n\n\xdf\tx\n", uint8(3), uint8(0))
	f.Fuzz(func(t *testing.T, text string, dialect, kind uint8) {
		opts := rejecting(dumped(dialects[int(dialect)%len(dialects)], "column_1", types[int(kind)%len(types)]))
		opts.NoHeader = true
		opts.Delimiter = "tab"
		whole := convertAll(t, sourcesOf(t, "txt", text), opts, Env{Resources: onThreads(1)})
		tiny := &sizes{block: 3, window: 2, maxCells: 5}
		cut := convertAll(t, sourcesOf(t, "txt", text), opts, Env{Resources: onThreads(2), fixed: tiny})
		if (whole.err == nil) != (cut.err == nil) || whole.err == nil && whole.String() != cut.String() {
			t.Fatalf("whole: %s\nin blocks: %s", whole, cut)
		}
	})
}

func TestWhatADatabaseWroteIsNamed(t *testing.T) {
	const script = "--\n-- PostgreSQL database dump\n--\nCOPY t (a, b) FROM stdin;\n1\t2\n\\.\n"
	checkCases(t, "csv", []textCase{
		{name: "script", text: script, fails: true, says: "script of pg_dump"},
		{name: "script with a dialect", text: script, opts: dumped("postgres"), fails: true, says: "script of pg_dump"},
		{
			name: "skipped statements", text: script, opts: with(dumped("postgres"), func(o *Options) { o.SkipRows = 4 }),
			schema: columns("int64", "int64"), rows: "1 2",
		},
		{name: "archive", text: "PGDMP\x01\x10\x00\x04", fails: true, says: "pg_restore"},
		{name: "binary", text: "PGCOPY\n\xff\r\n\x00", fails: true, says: "binary format"},
		{name: "mysql", text: "-- MySQL dump 10.13\n--\n", fails: true, says: "script of mysqldump"},
		{name: "end marker", text: "a\tb\n1\t2\n3\t4\n\\.\n\n\n", fails: true, says: "line 4|PostgreSQL"},
	})
}

func TestAMisfitNamesItsLayout(t *testing.T) {
	checkCases(t, "csv", []textCase{
		{name: "year", text: "a\n1/23/20\n", opts: typed("a", "%m/%d/%Y"), fails: true, says: "in the layout %m/%d/%Y"},
	})
}
