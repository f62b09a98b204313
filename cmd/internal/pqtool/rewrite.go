package pqtool

import (
	"context"
	"fmt"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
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
	job := newRewriteJob()
	general := cmd.Group("General")
	job.AddFilter(general, "delete the rows for which `EXPR` holds; old files keep them until a vacuum")
	dryRun := general.Bool("dry-run", false, "count the rows and delete nothing")
	job.AddResources(general)
	job.AddReporting(general)
	job.addFileFlags(cmd)
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		if job.Options.Filter.IsZero() {
			return cli.Usage("say which rows to delete with --where; --where true deletes them all")
		}
		return job.run(ctx, c, folder, func(table *delta.Table, notices *notice.Board) (delta.Result, error) {
			return job.deleteRows(ctx, table, *dryRun, notices)
		})
	})
}

func (r *rewriteJob) deleteRows(
	ctx context.Context, table *delta.Table, dryRun bool, notices *notice.Board,
) (delta.Result, error) {
	o := r.Options
	done, err := table.Delete(ctx, o.Filter, delta.DeleteOptions{
		DryRun: dryRun,
		Write:  r.write, Limits: o.Limits, TempDir: o.TempDir, Decryption: o.Decryption, Notice: notices.Tell,
	})
	if err != nil {
		return done, err
	}
	rows := fmt.Sprintf("%s in %s", cli.Count(done.RowsDeleted, "row"), cli.Count(int64(done.FilesRemoved), "file"))
	switch {
	case dryRun:
		notices.Tell("would delete " + rows)
	case !r.Quiet:
		notices.Tell("deleted " + rows)
	}
	return done, nil
}

func optimizeCommand() *cli.Command {
	cmd := &cli.Command{Name: "optimize",
		Summary: "merges the small files of a Delta table, beside its other users.", Example: `
pqtool optimize events/
pqtool optimize trips/ --where "day >= '2024-03-01'" --z-order lon,lat
pqtool optimize trips/ --file-size 256MiB
`}
	cmd.Common = []string{"where", "file-size", "sort-by", "z-order", "compression"}
	var layout dataset.Layout
	job := newRewriteJob()
	general := cmd.Group("General")
	job.AddResources(general)
	job.AddReporting(general)
	job.AddFilter(general, "rewrite only the partitions for which `EXPR` holds")
	cli.AddOrdering(general, &layout)
	job.addFileFlags(cmd)
	return onTable(cmd, func(ctx context.Context, c *cli.Console, folder string) error {
		return job.run(ctx, c, folder, func(table *delta.Table, notices *notice.Board) (delta.Result, error) {
			return job.optimize(ctx, table, layout, notices)
		})
	})
}

func (r *rewriteJob) optimize(
	ctx context.Context, table *delta.Table, layout dataset.Layout, notices *notice.Board,
) (delta.Result, error) {
	o := r.Options
	done, err := table.Optimize(ctx, delta.OptimizeOptions{
		Filter: o.Filter, FileSize: layout.FileSize, SortBy: layout.SortBy, ZOrder: layout.ZOrder,
		Write: r.write, Limits: o.Limits, TempDir: o.TempDir, Decryption: o.Decryption, Notice: notices.Tell,
	})
	if err == nil && !done.Committed && !r.Quiet {
		notices.Tell("there are no files to merge")
	}
	return done, err
}

// A rewriteJob is what the commands that replace files of a Delta table have in common.
type rewriteJob struct {
	cli.JobFlags
	write arrowbridge.WriteOptions
}

func newRewriteJob() *rewriteJob {
	return &rewriteJob{JobFlags: cli.JobFlags{Options: new(convert.Options)}}
}

// addFileFlags adds the groups that say how the old files are read and the new ones written.
func (r *rewriteJob) addFileFlags(cmd *cli.Command) {
	cli.AddParquetOutput(cmd.Group("Parquet output"), &r.write)
	r.AddKeys(cmd)
	r.AddLimits(cmd.Group("Limits on input"))
}

// run opens the table for commit, and reports on the result as a conversion does.
func (r *rewriteJob) run(
	ctx context.Context, c *cli.Console, folder string, commit func(*delta.Table, *notice.Board) (delta.Result, error),
) error {
	if err := r.write.Validate(); err != nil {
		return cli.Usage("%w", err)
	}
	return r.Run(ctx, c, []string{folder}, func() (convert.Report, error) {
		table, err := openTable(ctx, folder, r.Options)
		if err != nil {
			return convert.Report{}, err
		}
		r.write.Threads = r.Options.Threads
		r.write.Memory = r.Options.Memory
		notices := notice.NewBoard(ctx, r.Options.Notice)
		done, err := commit(table, notices)
		if err != nil {
			return convert.Report{}, err
		}
		return convert.Report{
			Output: location.Redact(folder), Rows: done.Rows, Commit: &done, Notices: noticeList(notices),
			FilesRead: done.FilesRemoved, BytesRead: done.BytesRemoved,
			FilesWritten: done.FilesAdded, BytesWritten: done.Bytes,
		}, nil
	})
}
