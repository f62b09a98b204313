package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

const (
	barWidth = 20
	spinner  = -1 // the total that makes a bar show no share
)

// A Console shows messages and progress on standard error. It is safe for concurrent use.
type Console struct {
	name        string
	started     time.Time
	writesFiles atomic.Bool // a signal must wait for the job to remove them
	pipeTarget  string      // the running command, if it has LacksTextFlags

	mu     sync.Mutex               // guards the fields below, and keeps lines whole
	bar    *progressbar.ProgressBar // nil unless one is showing
	advice string                   // what suggestPipe made of an earlier message, to be said at the end
}

func newConsole(name string) *Console { return &Console{name: name, started: time.Now()} }

// AwaitCleanup makes a signal wait for the job, which has files to take back.
func (c *Console) AwaitCleanup() { c.writesFiles.Store(true) }

// TerminalWidth returns the columns of the terminal that file is, or 0.
func TerminalWidth(file *os.File) int {
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}

// IsTerminal reports whether a person may be reading file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (c *Console) say(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear() // there is nowhere to report a failure
	}
	if c.pipeTarget != "" && c.advice == "" {
		c.advice = suggestPipe(c.pipeTarget, message)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", c.name, Escape(message))
}

// Notice tells what a user should know but is no error.
func (c *Console) Notice(message string) { c.say("notice: " + message) }

// flagsOf says which flags a message of cmd may advise. A command that reads text without the flags for it may name
// those too, because suggestPipe then says how to use them.
func (c *Console) flagsOf(cmd *cobra.Command) setting.Flags {
	return func(name string) bool {
		if name == "rejects" && cmd.Flags().Changed("keys") && cmd.Flags().Lookup("encrypt") != nil {
			return false // A job that may encrypt its output refuses it.
		}
		if cmd.Annotations[allFlagsKey] != "" || cmd.Flags().Lookup(name) != nil {
			return true
		}
		return c.pipeTarget != "" && textFlagSet().Lookup(name) != nil
	}
}

// fail says an error. Its line breaks are escaped like any other control character, unless they are our own: those of
// a filter with a mark under the mistake, or of a stack trace.
func (c *Console) fail(err error, flags setting.Flags) {
	message := flags.Spell(err)
	_, hasMark := errors.AsType[*filter.Error](err)
	if !hasMark && !errors.Is(err, fault.ErrInternal) {
		c.say(message)
		return
	}
	for line := range strings.SplitSeq(strings.TrimSpace(message), "\n") {
		c.say(strings.ReplaceAll(line, "\t", "    "))
	}
}

func (c *Console) progress(p convert.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil {
		total := p.TotalBytes + 1 // a full bar would finish, and text may need a second pass
		if p.TotalBytes == 0 {
			total = spinner
		}
		c.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetSpinnerChangeInterval(0))
	}
	c.bar.Describe(Count(p.Rows, "row"))
	_ = c.bar.Set64(p.Bytes)
}

func (c *Console) summarize(r convert.Report) {
	c.say(fmt.Sprintf("%s in %.2f s", outcome(r), time.Since(c.started).Seconds()))
}

// outcome says what a job did.
func outcome(r convert.Report) string {
	output := r.Output
	if output == "-" {
		output = "standard output"
	}
	if r.Commit != nil {
		output = fmt.Sprintf("version %d of %s", r.Commit.Version, output)
	}
	switch {
	case r.Commit != nil && r.FilesWritten == 0 && r.Commit.Committed:
		return "made " + output
	case r.Commit != nil && r.FilesWritten == 0:
		return "made no new version of " + r.Output
	case r.FilesWritten != 1:
		output = Count(int64(r.FilesWritten), "file") + " in " + output
	}
	return fmt.Sprintf("wrote %s to %s (%s)", Count(r.Rows, "row"), output, FormatSize(r.BytesWritten))
}
