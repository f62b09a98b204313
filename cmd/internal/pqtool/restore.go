package pqtool

import (
	"context"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/notice"
)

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
