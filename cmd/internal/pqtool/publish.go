package pqtool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/fileio/input"
)

func publishCommand() *cli.Command {
	cmd := &cli.Command{Name: "publish", Arguments: "OUTPUT REPORT...", AdvisesAllFlags: true,
		Summary: "completes a dataset or a Delta table that shards have written.", Example: `
pqtool publish trips/ reports/*.json
cat reports/*.json | pqtool publish s3://lake/trips -
`}
	job := cli.JobFlags{Options: new(convert.Options), Quiet: true}
	job.AddResources(cmd.Group("General"))
	job.AddKeys(cmd)
	cmd.Run = func(ctx context.Context, c *cli.Console, args []string) error {
		if len(args) < 2 {
			return cli.Usage("name the output, and the --report of each shard")
		}
		job.Prepare(c)
		reports, err := readReports(ctx, args[1:], job.Options)
		if err != nil {
			return err
		}
		c.AwaitCleanup()
		return convert.Publish(ctx, args[0], reports, *job.Options)
	}
	return cmd
}

// readReports returns the reports in all the named files.
func readReports(ctx context.Context, names []string, o *convert.Options) (_ []convert.Report, err error) {
	sources, err := input.Resolve(ctx, names, input.Options{From: input.JSON, Storage: o.Storage})
	if err != nil {
		return nil, err
	}
	defer func() {
		for _, source := range sources {
			err = errors.Join(err, source.Close())
		}
	}()
	var reports []convert.Report
	for _, source := range sources {
		more, err := decodeReports(source)
		if err != nil {
			return nil, err
		}
		reports = append(reports, more...)
	}
	return reports, nil
}

// decodeReports reads JSON documents that follow each other, as when files are joined with cat.
func decodeReports(source *input.Source) (_ []convert.Report, err error) {
	stream, err := source.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	defer func() { err = errors.Join(err, stream.Close()) }()
	var reports []convert.Report
	decoder := json.NewDecoder(stream)
	for decoder.More() {
		var report convert.Report
		if err := decoder.Decode(&report); err != nil {
			return nil, fmt.Errorf("%s is no --report: %w", source.Name, err)
		}
		reports = append(reports, report)
	}
	return reports, nil
}
