package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"
)

// The layout of the help, in columns.
const (
	helpWidth     = 80
	commandIndent = 13 // where the summary of a subcommand starts
	flagIndent    = 30 // where the usage of a flag starts
)

// help returns the text of --help. path is how the user calls the command.
func (c *Command) help(path string) string {
	var b strings.Builder
	b.WriteString(wrap(path+" ", c.Summary, 0))
	b.WriteString("\nExamples:\n")
	for line := range strings.SplitSeq(strings.TrimSpace(c.Example), "\n") {
		fmt.Fprintf(&b, "  %s\n", line)
	}
	if c.Run == nil {
		path += " COMMAND"
	}
	fmt.Fprintf(&b, "\nUsage: %s [flags] %s\n", path, c.Arguments)
	if strings.Contains(c.Arguments, "INPUT") {
		b.WriteString("An input is a file, a folder, a pattern or - for standard input.\n")
	}
	var commands []string
	for _, sub := range c.Commands {
		commands = append(commands, helpEntry(sub.Name, sub.Summary, commandIndent))
	}
	b.WriteString(helpSection("Commands", commands))
	flags := c.flagHelp()
	b.WriteString(flags + "\n")
	if strings.Contains(flags, "SIZE") {
		b.WriteString("Sizes are written 128MiB or 64k.\n")
	}
	b.WriteString("Exit status: 0 done, 1 failed, 2 wrong usage.\n")
	return b.String()
}

// flagHelp lists each flag once: the common ones first, and the others in their groups.
func (c *Command) flagHelp() string {
	common := make([]string, len(c.Common))
	var sections []string
	for _, g := range c.groups {
		var entries []string
		g.flags.VisitAll(func(f *pflag.Flag) {
			if i := slices.Index(c.Common, f.Name); i >= 0 {
				common[i] = flagEntry(f)
			} else {
				entries = append(entries, flagEntry(f))
			}
		})
		sections = append(sections, helpSection(g.title, entries))
	}
	return helpSection("Common flags", common) + strings.Join(sections, "")
}

func helpSection(title string, entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	return "\n" + title + ":\n" + strings.Join(entries, "")
}

// flagEntry describes a flag. pflag's own entries are aligned group by group, and spell out [=true|false].
func flagEntry(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	name := "--" + f.Name
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if f.NoOptDefVal == "" {
		name += " " + value
	}
	return helpEntry(name, usage, flagIndent)
}

// helpEntry puts a name in the margin, and its text from column indent on.
func helpEntry(name, text string, indent int) string {
	return wrap(fmt.Sprintf("%-*s", indent, "  "+name+"  "), text, indent)
}

// unbroken matches what stays on one line: a short remark in brackets, such as a default, or else a word.
var unbroken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([^)]{1,30}\)\S*|\S+`) })

// wrap continues the line that start begins with text, and indents the further lines that this takes.
func wrap(start, text string, indent int) string {
	var b strings.Builder
	line := start
	for i, word := range unbroken().FindAllString(text, -1) {
		switch {
		case i == 0:
			line += word
		case len(line)+len(" ")+len(word) <= helpWidth:
			line += " " + word
		default:
			b.WriteString(line + "\n")
			line = strings.Repeat(" ", indent) + word
		}
	}
	return b.String() + line + "\n"
}
