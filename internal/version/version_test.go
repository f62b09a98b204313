package version

import "testing"

func TestOnlyTheTagIsTheRelease(t *testing.T) {
	for source, want := range map[string]string{
		"v" + Number:                         "",
		"v" + Number + "+dirty":              " (development build v" + Number + "+dirty)",
		"v0.0.0-20260102030405-0123456789ab": " (development build v0.0.0-20260102030405-0123456789ab)",
		"(devel)":                            " (development build)",
		"":                                   " (development build)",
	} {
		if got := describe(source); got != Number+want {
			t.Errorf("%q: got %q, want %q", source, got, Number+want)
		}
	}
}
