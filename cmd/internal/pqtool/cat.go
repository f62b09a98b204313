package pqtool

import (
	"context"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/fileio/input"
)

func catCommand() *cli.Command {
	cmd := &cli.Command{Name: "cat", Arguments: inputArguments, Summary: "writes rows as CSV, TSV or JSON.", Example: `
pqtool cat trips.parquet -o trips.csv
pqtool cat trips/ -o trips.tsv.gz --no-header --null NA
pqtool cat events/ --to jsonl --where "actor.login = 'ada'"
pqtool cat orders.parquet --spreadsheet -o orders.csv
`}
	cmd.Common = []string{"output", "to", "columns", "where", "limit"}
	var opts convert.ExportOptions
	f := cmd.Group("Output")
	job, _ := addRowFlags(cmd)
	f.StringVarP(&job.Output, "output", "o", "",
		"`FILE` to write, whose name chooses format and compression (default: standard output)")
	cli.AddChoice(f, &opts.To, "to", "`FORMAT`, if the name does not say it: %s (default csv)",
		[]cli.Option[convert.TextFormat]{
			{Name: "csv", Value: convert.TextCSV}, {Name: "tsv", Value: convert.TextTSV},
			{Name: "jsonl", Value: convert.TextJSONLines}, {Name: "json", Value: convert.TextJSONArray},
		})
	f.StringVar(&opts.Delimiter, "delimiter", "", "write `CHAR` between fields; tab is a tab")
	f.BoolVar(&opts.NoHeader, "no-header", false, "write no row of names")
	f.StringVar(&opts.Null, "null", "", "write `WORD` for null, and quote a value that is spelled the same")
	f.BoolVar(&opts.Spreadsheet, "spreadsheet", false, "put ' before CSV cells that could be read as formulas")
	f.BoolVarP(&job.Quiet, "quiet", "q", false, "show no progress bar or summary; notices still print")

	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		export := func() (convert.Report, error) {
			opts.Options = *job.Options
			return convert.ToText(ctx, inputs, job.Output, opts)
		}
		if job.Output != "" && job.Output != "-" {
			if err := cli.CheckOutputName(job.Output, input.CSV, input.JSON); err != nil {
				return err
			}
			return job.Run(ctx, c, inputs, export)
		}
		job.Output = "-"
		job.Quiet = true
		job.Options.Stdout = stdout()
		job.Prepare(c)
		report, err := export()
		if err != nil {
			return err
		}
		job.Explain(c, report)
		return nil
	}
	return cmd
}
