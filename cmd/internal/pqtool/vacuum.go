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
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/fileio/location"
)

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
