package pqtool

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/text/render"
)

const (
	defaultHeadRows  = 10
	defaultHeadWidth = 40
)

func headCommand() *cli.Command {
	cmd := &cli.Command{Name: "head", Arguments: inputArguments, Summary: "shows the first rows as a table.", Example: `
pqtool head trips.parquet
pqtool head trips.parquet -n 3 --columns pickup,fare --where 'fare > 100'
`}
	cmd.Common = []string{"limit", "columns", "where", "width"}
	width := defaultHeadWidth
	cli.AddCount(cmd.Group("Output"), &width, "width", "cut cells to `N` characters (default 40)")
	job, choosing := addRowFlags(cmd)
	job.Options.Limit = new(int64(defaultHeadRows))
	limit := choosing.Lookup("limit")
	limit.Shorthand = "n"
	limit.Usage += " (default 10)"
	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		job.Prepare(c)
		r, err := convert.Open(protect.Printing(ctx), inputs, *job.Options)
		if err != nil {
			return err
		}
		rows := conform.PrintVariants(job.Options.Allocator, r)
		defer rows.Release()
		if err := render.Rows(stdout(), rows, width, cli.TerminalWidth(os.Stdout)); err != nil {
			return err
		}
		job.Explain(c, r.Report())
		return nil
	}
	return cmd
}

// addRowFlags adds the flags of a command that shows rows of any format. It also returns the group that chooses them.
func addRowFlags(cmd *cli.Command) (*cli.JobFlags, *pflag.FlagSet) {
	cmd.LacksTextFlags = true
	choosing := cmd.Group("Choosing data")
	job := addRowReading(cmd)
	job.AddChoosing(choosing)
	return job, choosing
}

func countCommand() *cli.Command {
	cmd := &cli.Command{Name: "count", Arguments: inputArguments, Summary: "prints the number of rows.", Example: `
pqtool count trips/                                  from the footers alone
pqtool count trips/ --where 'fare > 100' --explain   reads only fare
`, LacksTextFlags: true}
	choosing := cmd.Group("Choosing data")
	job := addRowReading(cmd)
	job.AddWhere(choosing)
	job.AddTableVersion(choosing)
	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		job.Prepare(c)
		report, err := convert.Count(ctx, inputs, *job.Options)
		if err != nil {
			return err
		}
		job.Explain(c, report)
		_, err = fmt.Fprintln(stdout(), report.Rows)
		return err
	}
	return cmd
}

// addRowReading is addReading for a command that reads rows, which it can therefore reshape.
func addRowReading(cmd *cli.Command) *cli.JobFlags {
	reshaping := cmd.Group("Reshaping")
	job := addReading(cmd)
	job.AddReshaping(reshaping)
	return job
}

// addReading adds the flags of every command that prints what it reads. No progress bar shows, because it would run
// into the output.
func addReading(cmd *cli.Command) *cli.JobFlags {
	job := &cli.JobFlags{Options: &convert.Options{Allocator: arrowbridge.NewRecycler()}, Quiet: true}
	job.AddDecoding(cmd.Group("Parquet input"))
	job.AddKeys(cmd)
	job.AddResources(cmd.Group("Resources"))
	job.AddLimits(cmd.Group("Limits on input"))
	return job
}
