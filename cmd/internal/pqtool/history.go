package pqtool

import (
	"context"
	"fmt"
	"strconv"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/text/render"
)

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
