package colpath

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][]string{
		`a.b.c`:          {"a", "b", "c"},
		`unit price`:     {"unit price"},
		`"a.b".c`:        {"a.b", "c"},
		`"say ""hi""".x`: {`say "hi"`, "x"},
		`""`:             {""},
		`"open`:          nil,
		`"a"b"`:          nil,
	} {
		if got, err := Parse(text); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestResolvePrefersAWholeName(t *testing.T) {
	if got, _ := Resolve("a.b", []string{"a", "a.b"}); !slices.Equal(got, []string{"a.b"}) {
		t.Errorf("got %q", got)
	}
}

func TestSplitList(t *testing.T) {
	if got := SplitList(`a, "b,c".d ,e`); !slices.Equal(got, []string{"a", `"b,c".d`, "e"}) {
		t.Errorf("got %q", got)
	}
}

func TestMissing(t *testing.T) {
	for _, c := range []struct{ path, siblings, want string }{
		{"user.Namr", "id name", "no column user.Namr; did you mean user.name?"},
		{"total", "id name", "no column total; there are id, name"},
		{"total", "", "no column total"},
		{"xyz", "a b c d e f g h i j", "no column xyz; there are a, b, c, d, e, f, g, h, and 2 more"},
	} {
		if got := Missing(strings.Split(c.path, "."), strings.Fields(c.siblings)).Error(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func FuzzFormatThenParse(f *testing.F) {
	f.Add("a", "b")
	f.Add(`a."b`, "")
	f.Add("1,2", "é")
	f.Fuzz(func(t *testing.T, a, b string) {
		_, _ = Parse(a) // must not panic
		if got, err := Parse(Format(a, b)); err != nil || !slices.Equal(got, []string{a, b}) {
			t.Errorf("%s gave %q, %v", Format(a, b), got, err)
		}
	})
}
