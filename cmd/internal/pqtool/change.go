package pqtool

import (
	"context"
	"fmt"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/notice"
)

func deleteCommand() *cli.Command {
	cmd := &cli.Command{Name: "delete", Summary: "deletes the rows of a Delta table that match a condition.", Example: `
pqtool delete events/ --where 'user_id = 17' --dry-run   only count the rows
pqtool delete events/ --where "day < '2020-01-01'"
`}
	cmd.Common = []string{"where", "dry-run"}
	var opts delta.DeleteOptions
	job := cli.JobFlags{Options: new(convert.Options)}
	general := cmd.Group("General")
	job.AddFilter(general, "delete the rows for which `EXPR` holds; old files keep them until a vacuum")
	general.BoolVar(&opts.DryRun, "dry-run", false, "count the rows and delete nothing")
	job.AddResources(general)
	job.AddReporting(general)
	cli.AddParquetOutput(cmd.Group("Parquet output"), &opts.Write)
	job.AddKeys(cmd)
	job.AddLimits(cmd.Group("Limits on input"))
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		if job.Options.Filter.IsZero() {
			return cli.Usage("say which rows to delete with --where; --where true deletes them all")
		}
		if err := opts.Write.Validate(); err != nil {
			return cli.Usage("%w", err)
		}
		return job.Run(ctx, c, []string{folder}, func() (convert.Report, error) {
			return deleteRows(ctx, folder, opts, &job)
		})
	})
}

func deleteRows(
	ctx context.Context, folder string, opts delta.DeleteOptions, job *cli.JobFlags,
) (convert.Report, error) {
	o := job.Options
	table, err := openTable(ctx, folder, o)
	if err != nil {
		return convert.Report{}, err
	}
	notices := notice.NewBoard(ctx, o.Notice)
	opts.TempDir = o.TempDir
	opts.Limits = o.Limits
	opts.Decryption = o.Decryption
	opts.Write.Threads = o.Threads
	opts.Write.Memory = o.Memory
	opts.Notice = notices.Tell
	done, err := table.Delete(ctx, o.Filter, opts)
	if err != nil {
		return convert.Report{}, err
	}
	rows := fmt.Sprintf("%s in %s", cli.Count(done.RowsDeleted, "row"), cli.Count(int64(done.FilesRemoved), "file"))
	switch {
	case opts.DryRun:
		notices.Tell("would delete " + rows)
	case !job.Quiet:
		notices.Tell("deleted " + rows)
	}
	return commitReport(folder, done, notices), nil
}

func restoreCommand() *cli.Command {
	cmd := &cli.Command{Name: "restore", Summary: "makes a Delta table as it was before, in a new version.", Example: `
pqtool restore events/ --table-version 41
pqtool restore events/ --as-of '2024-03-01 12:00'
`}
	job := cli.JobFlags{Options: new(convert.Options)}
	general := cmd.Group("General")
	job.AddTableVersion(general)
	general.Lookup("table-version").Usage = "go back to version `N`"
	general.Lookup("as-of").Usage = "go back to the table as it was at `TIME`, in UTC unless it has an offset"
	job.AddReporting(general)
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		if job.Options.TableVersion == nil && job.Options.AsOf.IsZero() {
			return cli.Usage("say what to go back to with --table-version or --as-of")
		}
		return job.Run(ctx, c, []string{folder}, func() (convert.Report, error) { return restore(ctx, folder, &job) })
	})
}

func restore(ctx context.Context, folder string, job *cli.JobFlags) (convert.Report, error) {
	o := job.Options
	past, err := openTable(ctx, folder, o)
	if err != nil {
		return convert.Report{}, err
	}
	table, err := delta.Open(ctx, folder, delta.OpenOptions{Storage: o.Storage})
	if err != nil {
		return convert.Report{}, err
	}
	notices := notice.NewBoard(ctx, o.Notice)
	done, err := table.Restore(ctx, past.Version(), delta.RestoreOptions{Notice: notices.Tell})
	if err != nil {
		return convert.Report{}, err
	}
	if !done.Committed && !job.Quiet {
		notices.Tellf("the table is as it was in version %d already", past.Version())
	}
	return convert.Report{
		Output: location.Redact(folder), Rows: done.Rows, Commit: &done, Notices: noticeList(notices),
	}, nil
}

// commitReport reports on a commit that has rewritten files, as a conversion does.
func commitReport(folder string, done delta.Result, notices *notice.Board) convert.Report {
	return convert.Report{
		Output: location.Redact(folder), Rows: done.Rows, Commit: &done, Notices: noticeList(notices),
		FilesRead: done.FilesRemoved, BytesRead: done.BytesRemoved,
		FilesWritten: done.FilesAdded, BytesWritten: done.Bytes,
	}
}
