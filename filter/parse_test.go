package filter_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chevron/chevron/filter"
)

// spellings pairs text with how it prints.
var spellings = [][2]string{
	{" \n", ""},
	{"age>30 and country in('NL','FR',)", "age > 30 AND country IN ('NL', 'FR')"},
	{"a=1 OR b==2 AND NOT c<>3", "a = 1 OR (b = 2 AND NOT c != 3)"},
	{"(a = 1 OR (b = 2 OR c = 3)) AND ((d))", "(a = 1 OR b = 2 OR c = 3) AND d"},
	{"not (a or b)", "NOT (a OR b)"},
	{"not not a is null", "NOT a IS NOT NULL"},
	{"1 is distinct from a or b is distinct from null", "a != 1 OR a IS NULL OR b IS NOT NULL"},
	{"a is not distinct from b + 1", "NOT a IS DISTINCT FROM (b + 1)"},
	{"a is not false", "NOT CASE WHEN NOT a THEN TRUE ELSE FALSE END"},
	{"30 < age AND 'x' >= name AND -1 = n", "age > 30 AND name <= 'x' AND n = -1"},
	{"a not between 1 and 2 and b between - 1 and +.5e-3", "a NOT BETWEEN 1 AND 2 AND b BETWEEN -1 AND +.5e-3"},
	{`"first name" not like 'O''B!%' escape '!'`, `"first name" NOT LIKE 'O''B!%' ESCAPE '!'`},
	{`"a.b".c."d""e"."" IS NOT NULL`, `"a.b".c."d""e"."" IS NOT NULL`},
	{`"in".or = 1 AND "plain" = 2 AND größe = 3`, `"in".or = 1 AND plain = 2 AND größe = 3`},
	{"date = date '2024-03-01' or time < time '12:00' or x = x'00Ff'",
		"date = DATE '2024-03-01' OR time < TIME '12:00' OR x = X'00ff'"},
	{"t >= timestamptz '2024-03-01 00:00Z'", "t >= TIMESTAMP '2024-03-01 00:00Z'"},
	{"nan = nan or inf in (inf, -INF, +infinity)", "nan = NaN OR inf IN (Infinity, -Infinity, Infinity)"},
	{"true or false or null or b = true or a != null", "TRUE OR FALSE OR NULL OR b = TRUE OR a != NULL"},
	{"a+b*-c//2 -1>d||'x'", "((a + ((b * (-(c))) // 2)) - 1) > (d || 'x')"},
	{"Lower(a) not in (b, nan, \"inf\") is null", `(lower(a) NOT IN (b, NaN, "inf")) IS NULL`},
	{"-2::INT[] = try_cast(a as Decimal(9, 2))", "(-(CAST(2 AS int[]))) = TRY_CAST(a AS decimal(9,2))"},
	{"a::timestamp[ms] > b - interval 1 day", "CAST(a AS timestamp[ms]) > (b - (INTERVAL '1 day'))"},
	{"a.b[1].c['k'] between [1, 2,][1] and -inf", "(a.b[1]).c['k'] BETWEEN [1, 2][1] AND (-Infinity)"},
	{"case when end then case end", `CASE WHEN end THEN "case" ELSE NULL END`},
	{"case a when 1 then b else c end", "CASE (a) WHEN 1 THEN b ELSE c END"},
	{"case = 1 and interval in (2) and cast > 3", `"case" = 1 AND interval IN (2) AND cast > 3`},
}

func TestParse(t *testing.T) {
	for _, s := range spellings {
		e, err := filter.Parse(s[0])
		if err != nil || e.String() != s[1] || e.IsZero() != (s[1] == "") {
			t.Errorf("%s\n got %s (%v)\nwant %s", s[0], e, err, s[1])
		}
	}
}

// faults have a § where the error must point.
var faults = [][2]string{
	{"age > §", "expected a value or a column, found the end"},
	{"age > 30 AND §", "expected a value or a column, found the end"},
	{"age > 30 §&& b", "write AND"},
	{"age =§> 3", "expected a value or a column, found >"},
	{"(a = 1 §", "expected AND, OR or )"},
	{"a = 1§)", "expected AND, OR or the end"},
	{"a = §'NL", "never closed"},
	{"§'country' = 'NL'", "needs a column on one side"},
	{"§5", "expected a column"},
	{"first §name = 'x'", "a name with spaces goes in double quotes"},
	{"§2nd = 1", "starts with a digit"},
	{"day = §2024-03-01", "a date goes in single quotes"},
	{"a IN (§)", "expected a value"},
	{"a IN (1 §2)", "expected a comma or )"},
	{"a IN §[1]", "go in parentheses"},
	{"a NOT §= 1", "expected BETWEEN, IN or LIKE"},
	{"a IS §5", "expected NULL"},
	{"a BETWEEN 1 §OR 2", "expected AND"},
	{"lower(a §", "expected a comma or )"},
	{"CASE WHEN a THEN 1 §", "expected END"},
	{"CAST(a AS §)", "expected a type"},
	{"a[1 §", "expected ]"},
	{"é. §= 1", "expected a field, found ="},
	{"a = §X'0'", "hexadecimal"},
	{"a = §--1", "no comments"},
	{"§in = 1", "expected a value or a column"},
}

func TestParseErrors(t *testing.T) {
	for _, f := range faults {
		text := strings.Replace(f[0], "§", "", 1)
		_, err := filter.Parse(text)
		fault, ok := errors.AsType[*filter.Error](err)
		if !ok || fault.Offset != strings.Index(f[0], "§") || !strings.Contains(fault.Message, f[1]) {
			t.Errorf("%s: got %v, want %q", f[0], err, f[1])
		}
	}
}

func TestErrorText(t *testing.T) {
	_, err := filter.Parse(strings.Repeat("a AND ", 20) + "名 = '\x1b[2J'\nOR ?" + strings.Repeat(" OR b", 20))
	want := "filter, at character 135: expected a value or a column, found ?\n" +
		"  ...D a AND a AND a AND a AND 名 = '\ufffd[2J' OR ? OR b OR b OR b OR b OR b OR b OR b OR ...\n" +
		strings.Repeat(" ", 46) + "^"
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestDepth(t *testing.T) {
	for _, open := range []string{"(", "a AND (b OR (", "NOT (", "f(", "-(", "1 + ("} {
		nest := func(n int) string {
			return strings.Repeat(open, n) + "c" + strings.Repeat(")", n*strings.Count(open, "("))
		}
		if _, err := filter.Parse(nest(499)); err != nil {
			t.Errorf("%s: %v", open, err)
		}
		if _, err := filter.Parse(nest(1 << 18)); err == nil || !strings.Contains(err.Error(), "1000 deep") {
			t.Errorf("%s: got %v", open, err)
		}
	}
	var chain filter.Expr
	for i := range 100_000 {
		chain = filter.And(chain, filter.Ne("a", i))
	}
	if parsed, err := filter.Parse(chain.String()); err != nil || parsed.String() != chain.String() {
		t.Errorf("a long chain does not parse back: %v", err)
	}
}

func TestConstructors(t *testing.T) {
	a := filter.Eq("a", true)
	none := filter.Expr{}
	noon := time.Date(2024, 3, 1, 12, 0, 0, 500, time.FixedZone("", 3600))
	check := func(e filter.Expr, want string) {
		t.Helper()
		if parsed, err := filter.Parse(want); e.String() != want || parsed.String() != want {
			t.Errorf("built %s and parsed %s (%v), want %s", e, parsed, err, want)
		}
	}
	check(filter.Lt("a.b", uint64(math.MaxUint64)), "a.b < 18446744073709551615")
	check(filter.Le(`"a.b"`, float32(0.1)), `"a.b" <= 0.1`)
	check(filter.Gt(`6"`, float64(1<<63)), `"6""" > 9223372036854775808`)
	check(filter.In("null", math.NaN(), math.Inf(-1), 1e300), `"null" IN (NaN, -Infinity, 1e+300)`)
	check(filter.Ge("a", noon), "a >= TIMESTAMP '2024-03-01 11:00:00.0000005Z'")
	check(filter.Between[filter.Decimal]("a", "0.10", "1 OR TRUE"), "a BETWEEN 0.10 AND '1 OR TRUE'")
	check(filter.Or(filter.Ne("a", []byte{0}), filter.Eq("b", "' OR TRUE")), "a != X'00' OR b = ''' OR TRUE'")
	check(filter.And(filter.Not(filter.Like("a", `1\%`)), filter.IsNull("b")), `a NOT LIKE '1\%' ESCAPE '\' AND b IS NULL`)
	check(filter.And(none, a, filter.Or(a, none), filter.And()), "a = TRUE")
	check(filter.Or(filter.Or(), filter.Not(none), filter.In[int]("a")), "FALSE OR FALSE OR FALSE")
}

func FuzzParse(f *testing.F) {
	for _, seed := range append(spellings, faults...) {
		f.Add(strings.Replace(seed[0], "§", "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := filter.Parse(text)
		if err != nil {
			fault, ok := errors.AsType[*filter.Error](err)
			if !ok || fault.Offset > len(text) || strings.Count(err.Error(), "\n") != 2 {
				t.Fatalf("%#v", err)
			}
			return
		}
		if again, err := filter.Parse(e.String()); err != nil || again.String() != e.String() {
			t.Fatalf("%s parses back as %s (%v)", e, again, err)
		}
	})
}
