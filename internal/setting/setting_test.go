package setting

import (
	"errors"
	"fmt"
	"testing"
)

func TestAMessageIsSpelledForItsReader(t *testing.T) {
	short := fmt.Errorf("the row is short; %w fills it; %w sets it aside", PadRows, Rejects.To("bad rows.csv"))
	lacks := func(flag string) Flags { return func(name string) bool { return name != flag } }
	for _, c := range []struct {
		message error
		has     Flags
		want    string
	}{
		{short, nil, `the row is short; TextOptions.PadRows fills it; TextOptions.Rejects = "bad rows.csv" sets it aside`},
		{short, AllFlags, "the row is short; --pad-rows fills it; --rejects 'bad rows.csv' sets it aside"},
		{short, lacks("pad-rows"), "the row is short; --rejects 'bad rows.csv' sets it aside"},
		{short, lacks("rejects"), "the row is short; --pad-rows fills it"},
		{fmt.Errorf("a.csv: %w", errors.Join(short)), lacks("rejects"), "a.csv: the row is short; --pad-rows fills it"},
		{fmt.Errorf("%w needs %w", JobID, Shard), lacks("shard"), "--job-id needs --shard"},
		{fmt.Errorf("use %w or %w", ModeAppend, Mode), AllFlags, "use --mode append or --mode"},
		{fmt.Errorf("use %w", Type.For("it's; $(x)", "date")), AllFlags, `use --type 'it'\''s; $(x)=date'`},
		{fmt.Errorf("bad; use %w", Type.For("a; b", "date")), lacks("type"), "bad"},
		{fmt.Errorf("use %w", Threads.To(1)), nil, "use Options.Threads = 1"},
		{fmt.Errorf("%w would add it", AddColumns), nil, "AddColumns would add it"},
		{errors.New("no column TextOptions.Null"), AllFlags, "no column TextOptions.Null"},
	} {
		if got := c.has.Spell(c.message); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
