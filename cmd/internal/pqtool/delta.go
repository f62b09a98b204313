package pqtool

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/text/render"
)

// onTable makes cmd take one Delta table.
func onTable(cmd *cli.Command, run func(ctx context.Context, c *cli.Console, folder string) error) *cli.Command {
	cmd.Arguments = "TABLE"
	cmd.Run = func(ctx context.Context, c *cli.Console, args []string) error {
		if len(args) != 1 {
			return cli.Usage("name one Delta table")
		}
		return run(ctx, c, args[0])
	}
	return cmd
}

func openTable(ctx context.Context, folder string, o *convert.Options) (*delta.Table, error) {
	if o.TableVersion != nil && !o.AsOf.IsZero() {
		return nil, cli.Usage("give --table-version or --as-of, not both")
	}
	return delta.Open(ctx, folder, delta.OpenOptions{Storage: o.Storage, Version: o.TableVersion, AsOf: o.AsOf})
}

func historyCommand() *cli.Command {
	cmd := &cli.Command{Name: "history", Summary: "lists the commits of a Delta table, newest first.", Example: `
pqtool history events/
pqtool history events/ -n 1 --json | jq .version
`}
	job := cli.JobFlags{Options: new(convert.Options), Quiet: true}
	var limit int
	output := cmd.Group("Output")
	cli.AddCount(output, &limit, "limit", "show only the last `N` commits")
	output.Lookup("limit").Shorthand = "n"
	asJSON := output.Bool("json", false, "print one JSON document for each commit")
	job.AddTableVersion(cmd.Group("Choosing data"))
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		job.Prepare(c)
		table, err := openTable(ctx, folder, job.Options)
		if err != nil {
			return err
		}
		commits, err := table.History(ctx, limit)
		if err != nil {
			return err
		}
		return printHistory(commits, *asJSON)
	})
}

func printHistory(commits []delta.Commit, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Fprint(stdout(), historyText(commits))
		return err
	}
	for _, commit := range commits {
		if err := printJSON(commit); err != nil {
			return err
		}
	}
	return nil
}

func historyText(commits []delta.Commit) string {
	t := render.NewTable(">version", "time", "operation", ">files added", ">removed", "engine")
	for _, c := range commits {
		if mode, ok := c.Parameters["mode"].(string); ok {
			c.Operation += " (" + mode + ")"
		}
		t.Add(strconv.FormatInt(c.Version, 10), c.Time.Format("2006-01-02T15:04:05.000Z"), c.Operation,
			strconv.Itoa(c.FilesAdded), strconv.Itoa(c.FilesRemoved), c.Engine)
	}
	return t.Text("")
}

func optimizeCommand() *cli.Command {
	cmd := &cli.Command{Name: "optimize",
		Summary: "merges the small files of a Delta table, beside its other users.", Example: `
pqtool optimize events/
pqtool optimize trips/ --where "day >= '2024-03-01'" --z-order lon,lat
pqtool optimize trips/ --file-size 256MiB
`}
	cmd.Common = []string{"where", "file-size", "sort-by", "z-order", "compression"}
	var opts delta.OptimizeOptions
	var layout dataset.Layout
	job := cli.JobFlags{Options: new(convert.Options)}
	general := cmd.Group("General")
	job.AddResources(general)
	job.AddReporting(general)
	files := cmd.Group("Files")
	job.AddFilter(files, "rewrite only the partitions for which `EXPR` holds")
	cli.AddOrdering(files, &layout)
	cli.AddParquetOutput(cmd.Group("Parquet output"), &opts.Write)
	job.AddKeys(cmd)
	job.AddLimits(cmd.Group("Limits on input"))
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		if err := opts.Write.Validate(); err != nil {
			return cli.Usage("%w", err)
		}
		opts.FileSize = layout.FileSize
		opts.SortBy = layout.SortBy
		opts.ZOrder = layout.ZOrder
		return job.Run(ctx, c, []string{folder}, func() (convert.Report, error) {
			return optimize(ctx, folder, opts, &job)
		})
	})
}

// optimize adds the flags that all jobs have to opts, and reports as a conversion does.
func optimize(
	ctx context.Context, folder string, opts delta.OptimizeOptions, job *cli.JobFlags,
) (convert.Report, error) {
	o := job.Options
	table, err := openTable(ctx, folder, o)
	if err != nil {
		return convert.Report{}, err
	}
	notices := notice.NewBoard(ctx, o.Notice)
	opts.Filter = o.Filter
	opts.TempDir = o.TempDir
	opts.Limits = o.Limits
	opts.Decryption = o.Decryption
	opts.Write.Threads = o.Threads
	opts.Write.Memory = o.Memory
	opts.Notice = notices.Tell
	done, err := table.Optimize(ctx, opts)
	if err != nil {
		return convert.Report{}, err
	}
	if !done.Committed && !job.Quiet {
		notices.Tell("there are no files to merge")
	}
	return commitReport(folder, done, notices), nil
}

func vacuumCommand() *cli.Command {
	cmd := &cli.Command{Name: "vacuum", Summary: "deletes the files that a Delta table no longer needs.", Example: `
pqtool vacuum events/ --dry-run     list what would go
pqtool vacuum events/               keep the versions of the last seven days
pqtool vacuum events/ --retain 30d
`}
	var opts delta.VacuumOptions
	job := cli.JobFlags{Options: new(convert.Options), Quiet: true}
	f := cmd.Group("General")
	f.BoolVar(&opts.DryRun, "dry-run", false, "list the files and delete nothing")
	f.Func("retain", "keep what was in use within `TIME`, such as 30d or 12h (default 7d, or the table's setting)",
		func(text string) error {
			retain, err := parseRetention(text)
			opts.Retain = &retain
			return err
		})
	f.BoolVar(&opts.Force, "force", false, "allow a shorter --retain than the table's; stop its other users first")
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		job.Prepare(c)
		opts.Storage = job.Options.Storage
		opts.Notice = c.Notice
		files, err := delta.Vacuum(ctx, folder, opts)
		if err != nil {
			return err
		}
		var size int64
		var names strings.Builder
		for _, f := range files {
			size += f.Size
			names.WriteString(location.Redact(f.Name) + "\n")
		}
		verb := "deleted"
		if opts.DryRun {
			verb = "would delete"
		}
		_, err = fmt.Fprint(stdout(), names.String())
		c.Notice(fmt.Sprintf("%s %s (%s)", verb, cli.Count(int64(len(files)), "file"), cli.FormatSize(size)))
		return err
	})
}

// parseRetention takes whole days, or anything that time.ParseDuration does.
func parseRetention(text string) (time.Duration, error) {
	errSyntax := errors.New("use a time such as 30d, 12h or 90m")
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		const dayBits = 16 // so that the duration cannot overflow
		days, err := strconv.ParseUint(digits, 10, dayBits)
		if err != nil {
			return 0, errSyntax
		}
		return time.Duration(days) * 24 * time.Hour, nil
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errSyntax
	}
	return duration, nil
}
