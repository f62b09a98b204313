package pqtool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/cmd/internal/pqtool/inspect"
	"github.com/chevron/chevron/cmd/internal/pqtool/verify"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/pqcore"
)

func inspectCommand() *cli.Command {
	cmd := &cli.Command{Name: "inspect", Arguments: inputArguments,
		Summary: "shows row groups, chunks and pages with their sizes and statistics.", Example: `
pqtool inspect trips.parquet
pqtool inspect trips.parquet --columns fare --pages
`}
	var opts inspect.Options
	output := cmd.Group("Output")
	job := describeFiles(cmd, output, dataFiles{}, func(ctx context.Context, f file) (description, error) {
		stored, err := f.open()
		if err != nil {
			return nil, err
		}
		opts.Columns = f.opts.Columns
		opts.LineWidth = cli.TerminalWidth(os.Stdout)
		return inspect.NewReport(ctx, f.opts.Name, f.size, stored, opts)
	})
	output.BoolVar(&opts.Pages, "pages", false, "list each chunk's pages too")
	job.AddColumns(output)
	output.Lookup("columns").Usage = "show only these `COLUMNS`, such as id,actor.geo"
	return cmd
}

func verifyCommand() *cli.Command {
	cmd := &cli.Command{Name: "verify", Arguments: inputArguments,
		Summary: "decodes everything, and checks CRCs, statistics, indexes and Bloom filters.", Example: `
pqtool verify trips.parquet
pqtool verify trips/ --json | jq 'select(.ok | not)'
`}
	var failed int64
	describeFiles(cmd, cmd.Group("Output"), dataFiles{}, func(ctx context.Context, f file) (description, error) {
		result, err := verify.File(ctx, f.at, f.size, f.opts)
		if err == nil && !result.OK {
			failed++
		}
		return result, err
	})
	run := cmd.Run
	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		if err := run(ctx, c, inputs); err != nil || failed == 0 {
			return err
		}
		return errors.New(cli.Count(failed, "file") + " failed")
	}
	return cmd
}

// A file is one Parquet input, and how the flags say to read it.
type file struct {
	at   io.ReaderAt
	size int64
	opts arrowbridge.ReadOptions
}

func (f file) open() (*pqcore.File, error) {
	return pqcore.Open(f.at, f.size, pqcore.ReadOptions{
		Name: f.opts.Name, Limits: f.opts.Limits, Decryption: f.opts.Decryption,
	})
}

type describer func(context.Context, file) (description, error)

// describeFiles makes cmd print a description of each file in turn, and adds --json to its output flags.
func describeFiles(cmd *cli.Command, output *pflag.FlagSet, view tableView, describe describer) *cli.JobFlags {
	asJSON := output.Bool("json", false, "print one JSON document for each file")
	choosing := cmd.Group("Choosing data")
	job := addReading(cmd)
	job.AddTableVersion(choosing)
	cmd.Run = func(ctx context.Context, c *cli.Console, inputs []string) error {
		if len(inputs) == 0 {
			return cli.Usage("name an input, or - for standard input")
		}
		job.Prepare(c)
		sources, err := resolveFiles(ctx, inputs, job.Options, view)
		if err != nil {
			return err
		}
		show := func(source *input.Source) error {
			d, err := describeSource(ctx, source, job.Options, describe)
			if err != nil {
				return err
			}
			return printDescription(d, *asJSON)
		}
		// After a failure, the remaining sources are only closed.
		for _, source := range sources {
			if err == nil {
				err = show(source)
			}
			err = errors.Join(err, source.Close())
		}
		return err
	}
	return job
}

func describeSource(ctx context.Context, s *input.Source, o *convert.Options, describe describer) (description, error) {
	stream, err := s.OpenAt()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	at, size, _ := stream.At()
	d, err := describe(ctx, file{at: at, size: size, opts: readOptions(s.Name, o)})
	return d, errors.Join(err, stream.Close())
}

// readOptions is how the flags say to read one file.
func readOptions(name string, o *convert.Options) arrowbridge.ReadOptions {
	return arrowbridge.ReadOptions{
		Name: name, Columns: o.Columns, Strings: o.Strings, Int96Unit: o.Int96Unit, Limits: o.Limits,
		Threads: o.Threads, Memory: o.Memory, TempDir: o.TempDir, Notice: o.Notice, Decryption: o.Decryption,
	}
}
