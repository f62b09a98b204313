package e2e

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	flagLine = regexp.MustCompile(`(?m)^  (?:(-\w), )?(--\S+)(?: (\S+))?  +(.*)`)
	// Help gives a default as "(default 1GiB)", "(default: all)" or "snappy (default)".
	statedDefault = regexp.MustCompile(`\(default:? ([^)]+)\)|(\S+) \(default\)`)
	// An entry that is too long for a line goes on below, indented further.
	continuation = regexp.MustCompile(`\n {3,}`)
)

// unwrap puts each entry of a help on one line.
func unwrap(help string) string { return continuation.ReplaceAllString(help, " ") }

// subcommandsIn returns the names that a help lists as commands.
func subcommandsIn(help string) (names []string) {
	_, listed, _ := strings.Cut(unwrap(help), "\nCommands:\n")
	listed, _, _ = strings.Cut(listed, "\n\n")
	for line := range strings.Lines(listed) {
		names = append(names, strings.Fields(line)[0])
	}
	return names
}

func TestTheFlagsAreAsRecorded(t *testing.T) {
	var entries []string
	for name := range commands {
		entries = append(entries, describeCommand(t, name)...)
	}
	checkRecord(t, "testdata/flags.txt", entries)
}

// describeCommand reads the help and the completions, which are what a user is told, of a command and those below it.
func describeCommand(t *testing.T, words ...string) (entries []string) {
	run := func(args ...string) string { return must(t, words[0], args...) }
	command := strings.Join(words, " ")
	help := run(slices.Concat(words[1:], []string{"--help"})...)
	for line := range strings.SplitSeq(help, "\n") {
		if len(line) > 80 {
			t.Errorf("the help of %s has a line of over 80 columns: %s", command, line)
		}
	}
	flags := flagLine.FindAllStringSubmatch(unwrap(help), -1)
	if len(flags) == 0 {
		t.Fatalf("found no flags in the help of %s", command)
	}
	for _, f := range flags {
		shorthand := f[1]
		name := f[2]
		value := f[3]
		usage := f[4]
		add := func(fact string) { entries = append(entries, command+" "+name+": "+fact) }
		add("takes " + cmp.Or(value, "no value"))
		if shorthand != "" {
			add("is also " + shorthand)
		}
		if stated := statedDefault.FindStringSubmatch(usage); stated != nil {
			add("default " + stated[1] + stated[2])
		}
		if value != "" && strings.Contains(usage, " or ") {
			choices := strings.Fields(run(slices.Concat([]string{"__completeNoDesc"}, words[1:], []string{name, ""})...))
			for _, choice := range choices[:len(choices)-1] { // the last line is for the shell
				add("accepts " + choice)
			}
		}
	}
	for _, sub := range subcommandsIn(help) {
		entries = append(entries, describeCommand(t, slices.Concat(words, []string{sub})...)...)
	}
	return entries
}
