package sqltime

import (
	"math"
	"testing"
	"time"
	_ "time/tzdata"
)

// The expected values in this file are DuckDB's, unless a test says otherwise.

const exact = "2006-01-02 15:04:05.999999"

func TestParse(t *testing.T) {
	for _, c := range []struct{ text, layout, want string }{
		{" 1.5 ", "%S.%f", "1900-01-01 00:00:01.5"},
		{"1.1234560", "%S.%f", ""},
		{"0/2/29", "%Y/%-m/%-d", "0000-02-29 00:00:00"},
		{"2021-02-29", "%x", ""},
		{"2021 366", "%Y %j", "2022-01-01 00:00:00"},
		{"2021 53 7", "%G %V %u", "2022-01-09 00:00:00"},
		{"2024 0 1", "%Y %W %w", "2023-12-25 00:00:00"},
		{"2021 10", "%Y %U", "2021-03-07 00:00:00"},
		{"MAR \t 12am", "%b %I%p", "1900-03-01 00:00:00"},
		{"March", "%b", ""},
		{"13 PM", "%H %p", ""},
		{"+01:30:15", "%z", "1899-12-31 22:29:45"},
		{"Z", "%z", ""},
		{"2020-10-25 02:30:00 Europe/Paris", "%c %Z", "2020-10-25 01:30:00"},
		{"2020 Local", "%Y %Z", ""},
	} {
		p, err := NewParser([]string{c.layout})
		if err != nil {
			t.Fatal(err)
		}
		text := []byte(c.text)
		got := ""
		if micros, ok := p.Parse(text); ok {
			got = time.UnixMicro(micros).UTC().Format(exact)
		}
		if got != c.want {
			t.Errorf("%q by %q is %q, want %q", c.text, c.layout, got, c.want)
		}
		if n := testing.AllocsPerRun(5, func() { p.Parse(text) }); n != 0 {
			t.Errorf("%q allocates %v times", c.layout, n)
		}
	}
}

// DuckDB takes the first layout for all of these, and so gives the year 20.
func TestAListWithBothKindsOfYear(t *testing.T) {
	p, err := NewParser([]string{"%m/%d/%Y", "%m/%d/%y"})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"1/23/20": 2020, "1/23/1920": 1920, "1/23/0020": 20} {
		micros, ok := p.Parse([]byte(text))
		if got := time.UnixMicro(micros).UTC().Year(); !ok || got != want {
			t.Errorf("%s is in the year %d, want %d", text, got, want)
		}
	}
}

func TestFormat(t *testing.T) {
	f, err := NewFormat("%a %B %c %-d %g %n %G %V %U %W %u %w %I%p %j %y %z%Z %%", true)
	if err != nil {
		t.Fatal(err)
	}
	got := string(f.Append(nil, time.Date(2021, 1, 3, 0, 5, 6, 1234567, time.UTC)))
	if want := "Sun January 2021-01-03 00:05:06 3 001 001234567 2020 53 01 00 7 0 12AM 003 21 +00UTC %"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTruncate(t *testing.T) {
	micros := time.Date(1965, 1, 1, 3, 4, 5, 678912000, time.UTC).UnixMicro()
	for name, want := range map[string]string{
		"ms": "1965-01-01 03:04:05.678", "HOUR": "1965-01-01 03:00:00", "week": "1964-12-28 00:00:00",
		"quarter": "1965-01-01 00:00:00", "isoyear": "1963-12-30 00:00:00", "century": "1900-01-01 00:00:00",
	} {
		unit, err := NewUnit(name)
		if err != nil {
			t.Fatal(err)
		}
		start, ok := unit.Truncate(micros)
		if got := time.UnixMicro(start).UTC().Format(exact); !ok || got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
		if _, ok := unit.Truncate(math.MinInt64); ok && name != "century" {
			t.Errorf("%s does not overflow", name)
		}
	}
}

func FuzzLayout(f *testing.F) {
	f.Add("2021 53 7 +01:30", "%G %V %u %z")
	f.Add("1 Mar 12.5 pm", "%-d %b %I.%n %p")
	f.Fuzz(func(t *testing.T, text, layout string) {
		format, formatErr := NewFormat(layout, true)
		if formatErr == nil {
			format.Append(nil, time.Unix(-1e12, 0).UTC())
		}
		p, err := NewParser([]string{layout})
		if err != nil {
			return
		}
		if formatErr != nil {
			t.Fatalf("%q reads but does not print: %v", layout, formatErr)
		}
		p.Parse([]byte(text))
	})
}
