package pqtool

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/cmd/internal/pqtool/diff"
	"github.com/chevron/chevron/cmd/internal/pqtool/profile"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/table/protect"
)

const (
	defaultShown = 10
	// pipedWidth is the width of a report that does not go to a terminal.
	pipedWidth = 160
)

func reportWidth() int { return cmp.Or(cli.TerminalWidth(os.Stdout), pipedWidth) }

func diffCommand() *cli.Command {
	cmd := &cli.Command{Name: "diff", Arguments: "INPUT INPUT", Summary: "compares the values of two inputs.", Example: `
pqtool diff trips.csv trips.parquet              row by row
pqtool diff trips.csv trips/ --key id            in any order
pqtool diff old.parquet new.parquet --drop loaded_at
`}
	cmd.Common = []string{"key", "columns", "drop", "where", "show"}
	opts := diff.Options{Show: defaultShown}
	f := cmd.Group("Comparing")
	f.Func("key", "pair rows by these `COLUMNS` (default: by position)", func(list string) error {
		opts.Key = append(opts.Key, colpath.SplitList(list)...)
		return nil
	})
	cli.AddCount(f, &opts.Show, "show", "list the first `N` differences of each kind (default 10)")
	job, prepare := addChecking(cmd)
	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		if len(inputs) != 2 {
			return cli.Usage("name two inputs; each may be a folder, or a pattern in quotes")
		}
		if inputs[0] == "-" && inputs[1] == "-" {
			return cli.Usage("only one of the inputs can be standard input")
		}
		if err := prepare(c); err != nil {
			return err
		}
		opts.Read = *job.Options
		report, err := diff.Compare(protect.Printing(ctx), [2]string(inputs), opts)
		if err != nil {
			return err
		}
		// A reader that has seen enough must not change the verdict.
		if _, err := io.WriteString(os.Stdout, report.Text(reportWidth())); err != nil && !isClosedPipe(err) {
			return err
		}
		if report.Differs() {
			return cli.ErrAnswerIsNo
		}
		return nil
	}
	return cmd
}

func profileCommand() *cli.Command {
	cmd := &cli.Command{Name: "profile", Arguments: inputArguments, Summary: "describes each column's values.", Example: `
pqtool profile trips.parquet
pqtool profile events/ --columns actor --json
`}
	cmd.Common = []string{"columns", "where", "limit", "json"}
	asJSON := cmd.Group("Output").Bool("json", false, "print JSON")
	job, prepare := addChecking(cmd)
	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		if err := prepare(c); err != nil {
			return err
		}
		opts := *job.Options
		res := resources.New(ctx, resources.Options{Threads: opts.Threads, Memory: opts.Memory})
		opts.Memory = resources.ProfileSource(res.Memory)
		r, err := convert.Open(protect.Printing(ctx), inputs, opts)
		if err != nil {
			return err
		}
		rows := conform.TypeGeometries(res.Allocator, conform.PrintVariants(opts.Allocator, r))
		defer rows.Release()
		report, err := profile.Read(rows, res.WithMemory(res.Memory-opts.Memory))
		if err != nil {
			return err
		}
		job.Explain(c, r.Report())
		if *asJSON {
			return printJSON(report)
		}
		_, err = io.WriteString(os.Stdout, report.Text(reportWidth()))
		return err
	}
	return cmd
}

// addChecking adds the flags that read any input as a conversion does. The command calls prepare before it uses them.
func addChecking(cmd *cli.Command) (_ *cli.JobFlags, prepare func(*cli.Console) error) {
	choosing := cmd.Group("Choosing data")
	input := cmd.Group("Text input")
	job := addRowReading(cmd)
	job.AddChoosing(choosing)
	var text cli.TextFlags
	job.AddFrom(input)
	text.AddInput(input)
	text.AddGivenTypes(input)
	return job, func(c *cli.Console) error {
		options, err := text.Options()
		if err != nil {
			return cli.Usage("%w", err)
		}
		job.Options.Text = options
		job.Prepare(c)
		return nil
	}
}
