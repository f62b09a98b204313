package pqtool

import (
	"context"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/notice"
)

func compactCommand() *cli.Command {
	cmd := &cli.Command{Name: "compact", Arguments: "INPUT -o FOLDER",
		Summary: "rewrites a dataset in files of a good size.", Example: `
pqtool compact events/ -o compacted/
pqtool compact trips/ -o clustered/ --file-size 256MiB --z-order lon,lat
`}
	cmd.Common = []string{"output", "file-size", "sort-by", "z-order", "compression"}
	var opts dataset.CompactOptions
	job := cli.JobFlags{Options: new(convert.Options)}
	general := cmd.Group("General")
	job.AddGeneral(general)
	general.Lookup("output").Usage = "`FOLDER` to write"
	folder := cmd.Group("Dataset output")
	cli.AddOrdering(folder, &opts.Layout)
	cli.AddMode(folder, &opts.Mode, cli.ModesWithoutAppend)
	cli.AddParquetOutput(cmd.Group("Parquet output"), &opts.Write)
	job.AddEncryption(cmd, &opts.Write, &opts.Layout)
	job.AddLimits(cmd.Group("Limits on input"))

	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		if len(inputs) != 1 || job.Output == "" || job.Output == "-" {
			return cli.Usage("name one dataset to compact, and another folder with -o")
		}
		if err := opts.Validate(); err != nil {
			return cli.Usage("%w", err)
		}
		return job.Run(ctx, c, inputs, func() (convert.Report, error) {
			return compact(ctx, inputs[0], job.Output, opts, job.Options)
		})
	}
	return cmd
}

// compact adds the flags that all jobs have to opts, and reports as a conversion does.
func compact(
	ctx context.Context, from, to string, opts dataset.CompactOptions, o *convert.Options,
) (convert.Report, error) {
	notices := notice.NewBoard(ctx, o.Notice)
	opts.Storage = o.Storage
	opts.TempDir = o.TempDir
	opts.Limits = o.Limits
	opts.Decryption = o.Decryption
	opts.Write.Threads = o.Threads
	opts.Write.Memory = o.Memory
	opts.Notice = notices.Tell
	done, err := dataset.Compact(ctx, from, to, opts)
	if err != nil {
		return convert.Report{}, err
	}
	report := convert.Report{
		Output: to, FilesRead: done.FilesRead, BytesRead: done.BytesRead, FilesWritten: len(done.Files),
		RowGroupsCopied: done.RowGroupsCopied, Notices: noticeList(notices),
	}
	for _, f := range done.Files {
		report.Rows += f.Rows
		report.BytesWritten += f.Size
	}
	return report, nil
}

// noticeList is never nil, so that a report's JSON has a list.
func noticeList(notices *notice.Board) []string { return append([]string{}, notices.Messages()...) }
