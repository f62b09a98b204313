package pqtool

import (
	"context"
	"errors"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/resources"
)

// A tableView gives the files that stand for a table, in a command that describes files.
type tableView interface {
	ofDelta(
		ctx context.Context, t *delta.Table, folder string, opts input.Options, o *convert.Options,
	) ([]*input.Source, error)
	// ofFolder is given one folder, which has no Delta log.
	ofFolder(ctx context.Context, in *input.Inputs, opts input.Options, o *convert.Options) ([]*input.Source, error)
}

// resolveFiles returns the files that the names stand for, or what view makes of the one table that they name.
func resolveFiles(ctx context.Context, names []string, o *convert.Options, view tableView) ([]*input.Source, error) {
	opts := input.Options{
		From:      input.Parquet,
		Storage:   o.Storage,
		Delta:     input.DeltaFirst,
		Resources: resources.New(ctx, resources.Options{TempDir: o.TempDir, Notice: o.Notice}),
	}
	inputs, err := input.Locate(ctx, names, opts)
	if err != nil {
		return nil, err
	}
	folder, isTable := inputs.First(input.DeltaTable)
	if !isTable {
		if o.TableVersion != nil || !o.AsOf.IsZero() {
			mistake := cli.Usage("--table-version and --as-of are for a Delta table, and the input is none")
			return nil, errors.Join(mistake, inputs.Close())
		}
		if first := inputs.All[0]; len(names) == 1 && first.Kind == input.Folder && first.Tree.Pattern == nil {
			return view.ofFolder(ctx, inputs, opts, o)
		}
		return inputs.Sources()
	}
	if len(names) > 1 {
		mistake := cli.Usage("%s is a Delta table, which is read on its own", location.Redact(folder.Name))
		return nil, errors.Join(mistake, inputs.Close())
	}
	table, err := openTable(ctx, folder.Name, o)
	if err != nil {
		return nil, err
	}
	opts.Delta = input.DeltaNever // The table's files are known to be files.
	return view.ofDelta(ctx, table, folder.Name, opts, o)
}

// dataFiles shows a table as the files that hold its rows.
type dataFiles struct{}

func (dataFiles) ofFolder(_ context.Context, in *input.Inputs, _ input.Options, _ *convert.Options) (
	[]*input.Source, error,
) {
	return in.Sources()
}

func (dataFiles) ofDelta(
	ctx context.Context, t *delta.Table, _ string, opts input.Options, _ *convert.Options,
) ([]*input.Source, error) {
	files, err := t.Files(filter.Expr{})
	if err != nil || len(files) == 0 {
		return nil, err
	}
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	return input.Resolve(ctx, names, opts)
}
