// Package cli turns flags into the options of package convert, and shows progress, notices and errors.
//
// A [Command] is parsed by cobra, and has its own help. The Add functions put sets of flags into its groups, and each
// flag writes straight into a field of the library's options. [JobFlags.Run] then sets up the process, calls the
// library on a goroutine that a signal cancels, and reports on the [Console].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/version"
)

// Exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

// A Command has flags in titled groups, and either work to do or subcommands.
type Command struct {
	Name      string
	Summary   string // goes on from the name: "converts Parquet to Arrow IPC."
	Example   string // one a line
	Arguments string // such as "INPUT..."
	Commands  []*Command
	// Common names the flags that most people need. The help lists them first, in this order.
	Common []string
	// LacksTextFlags marks a command that reads CSV and JSON, but has no TextFlags. When a message advises one of
	// those, the command adds how to pipe csv2pq into it.
	LacksTextFlags bool
	// AdvisesAllFlags marks a command that completes the runs of another, so that its advice is about their flags.
	AdvisesAllFlags bool
	// Run gets a context that ends on SIGINT or SIGTERM.
	Run func(ctx context.Context, c *Console, args []string) error

	groups []group
	// setUp, unless nil, completes the options before Run, and gives it its context.
	setUp func(ctx context.Context, args []string) (context.Context, error)
}

// allFlagsKey is the annotation by which a cobra command keeps Command.AdvisesAllFlags.
const allFlagsKey = "advises-all-flags"

// A group is a section of the help.
type group struct {
	title string
	flags *pflag.FlagSet
}

// Group adds a section of flags.
func (c *Command) Group(title string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	flags.SortFlags = false
	c.groups = append(c.groups, group{title, flags})
	return flags
}

// A usageError matches convert.ErrUsage, and so leads to exitUsage.
type usageError struct{ error }

func (e usageError) Unwrap() error      { return e.error }
func (usageError) Is(target error) bool { return target == convert.ErrUsage }

// Usage returns an error that the arguments alone cause, for exit status 2.
func Usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// ErrAnswerIsNo ends a command with exit status 1 and no message. The command has worked, and its output says what it
// found.
var ErrAnswerIsNo = errors.New("the answer is no")

// Main runs the command and returns its exit status.
func (c *Command) Main(args []string) int {
	console := newConsole(c.Name)
	root := c.build(console, c.Name)
	root.CompletionOptions.DisableDefaultCmd = true // "completion" may be a file's name
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError{suggestFlag(cmd, err)} })
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, c.help(c.Name))
		return exitUsage
	}
	ran, err := c.execute(root, console, args)
	if err != nil && !errors.Is(err, ErrAnswerIsNo) {
		console.fail(suggestReader(err), console.flagsOf(ran))
	}
	if console.advice != "" {
		console.say(console.advice)
	}
	if err == nil {
		return exitDone
	}
	if errors.Is(err, convert.ErrUsage) {
		fmt.Fprintf(os.Stderr, "See %s --help.\n", ran.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// execute runs the command that the arguments name, and returns which that was.
func (c *Command) execute(root *cobra.Command, console *Console, args []string) (*cobra.Command, error) {
	root.SetArgs(args)
	if strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		// A shell shows each flag's usage, which should not have the backquotes around the name of its value.
		for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
			cmd.Flags().VisitAll(func(f *pflag.Flag) { _, f.Usage = pflag.UnquoteUsage(f) })
		}
		return root.ExecuteC()
	}
	cmd, _, _ := root.Find(args) // which fails only for a command without Args
	isCommandWord := args[0] != "help" && !strings.HasPrefix(args[0], "-")
	if cmd == root && c.Run == nil && isCommandWord {
		return root, c.noSuchCommand(args) // its flags are unknown too, but that is not the mistake
	}
	if slices.ContainsFunc(c.Commands, func(sub *Command) bool { return sub.LacksTextFlags && sub.Name == cmd.Name() }) {
		console.pipeTarget = cmd.CommandPath()
	}
	if err := checkDashes(cmd, args); err != nil {
		return cmd, err
	}
	return root.ExecuteC()
}

// build makes the cobra command of c and its subcommands. path is how the user calls it, such as "pqtool head".
func (c *Command) build(console *Console, path string) *cobra.Command {
	cmd := &cobra.Command{Use: c.Name, Short: c.Summary, Args: cobra.ArbitraryArgs}
	if c.AdvisesAllFlags {
		cmd.Annotations = map[string]string{allFlagsKey: "true"}
	}
	about := c.Group("About")
	about.BoolP("help", "h", false, "print this help")
	printVersion := about.Bool("version", false, "print the version")
	var complete func(io.Writer) error
	if isRoot := path == c.Name; isRoot {
		AddChoice(about, &complete, "completion", "print the completion script for `SHELL`: %s", completions(cmd))
	}
	for _, g := range c.groups {
		cmd.Flags().AddFlagSet(g.flags)
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if words := f.Annotations[choicesKey]; words != nil {
			// It fails only for a flag that is missing or named twice.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	for _, sub := range c.Commands {
		cmd.AddCommand(sub.build(console, path+" "+sub.Name))
	}
	cmd.SetHelpFunc(func(*cobra.Command, []string) { fmt.Print(c.help(path)) })
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case *printVersion:
			_, err := fmt.Println(console.name, version.Describe())
			return err
		case complete != nil:
			return complete(os.Stdout)
		case c.Run == nil:
			return c.noSuchCommand(args)
		}
		return untilSignal(console, func(ctx context.Context) error {
			if c.setUp != nil {
				var err error
				if ctx, err = c.setUp(ctx, args); err != nil {
					return err
				}
			}
			return c.Run(setting.WithFlags(ctx, console.flagsOf(cmd)), console, args)
		})
	}
	return cmd
}

func completions(root *cobra.Command) []Option[func(io.Writer) error] {
	return []Option[func(io.Writer) error]{
		{"bash", func(w io.Writer) error { return root.GenBashCompletionV2(w, true) }},
		{"zsh", root.GenZshCompletion},
		{"fish", func(w io.Writer) error { return root.GenFishCompletion(w, true) }},
		{"powershell", root.GenPowerShellCompletionWithDesc},
	}
}

func (c *Command) noSuchCommand(args []string) error {
	var names []string
	for _, sub := range c.Commands {
		names = append(names, sub.Name)
	}
	if len(args) == 0 {
		return Usage("name a command: %s", alternatives(names))
	}
	return Usage("there is no command %q; use %s", args[0], alternatives(names))
}
