package pqtool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/cmd/internal/pqtool/inspect"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

func schemaCommand() *cli.Command {
	cmd := &cli.Command{Name: "schema", Arguments: inputArguments,
		Summary: "prints the columns as Parquet stores them and as Arrow gets them.", Example: `
pqtool schema trips.parquet
pqtool schema trips/      a dataset as one table, with its partition columns
pqtool schema trips.parquet --json | jq -r '.arrow[].name'
`}
	view := new(wholeTable)
	describeFiles(cmd, cmd.Group("Output"), view, func(ctx context.Context, f file) (description, error) {
		stored, err := f.open()
		if err != nil {
			return nil, err
		}
		r, err := arrowbridge.NewReader(ctx, f.at, f.size, f.opts)
		if err != nil {
			return nil, err
		}
		defer r.Release()
		schema := inspect.NewSchema(f.opts.Name, stored.Schema, r.Schema())
		schema.PartitionBy = view.partitionBy
		schema.Encryption = inspect.NewEncryption(cmp.Or(stored.Encryption(), view.encryption))
		return schema, nil
	})
	return cmd
}

// A wholeTable shows a table as one file with no rows. That file has all the table's columns under their own names,
// which none of its data files need have.
type wholeTable struct {
	// These are of the table that was last shown.
	partitionBy []string
	encryption  *pqcore.Encryption
}

func (v *wholeTable) ofDelta(
	ctx context.Context, t *delta.Table, folder string, _ input.Options, o *convert.Options,
) (_ []*input.Source, err error) {
	// The log has the schema, so it shows without the keys.
	if v.encryption, err = t.Encryption(ctx, o.Decryption); err != nil && !errors.Is(err, pqcore.ErrNoKey) {
		return nil, err
	}
	v.partitionBy = t.PartitionBy()
	return emptyFile(ctx, folder, t.Schema())
}

func (v *wholeTable) ofFolder(ctx context.Context, in *input.Inputs, opts input.Options, o *convert.Options) (
	[]*input.Source, error,
) {
	folder := in.All[0].Name
	finding, err := table.Search(ctx, in.All, table.SearchOptions{
		Storage: opts.Storage, SkipOtherFormats: true, Notices: opts.Resources.Notices,
	})
	if err != nil {
		return nil, err
	}
	if finding.Files == nil {
		return in.Sources()
	}
	t := finding.Files.Table(ctx, readOptions("", o))
	err = t.Unify()
	if errors.Is(err, pqcore.ErrNoKey) || errors.Is(err, pqcore.ErrWrongKey) {
		return nil, err
	}
	if err != nil {
		// This is when a user most wants to see the files' schemas.
		opts.Resources.Notices.Tellf("the files are shown one by one, since they make no table: %w", err)
		return in.Sources()
	}
	v.partitionBy = t.Keys
	v.encryption = t.Files[0].Encryption
	fields := t.Schema.Fields()
	if slices.ContainsFunc(t.Files, func(f scan.File) bool { return !protect.Alike(f.Encryption, v.encryption, fields) }) {
		opts.Resources.Notices.Tell("the files differ in their encryption, and that of the first is shown")
	}
	return emptyFile(ctx, folder, arrow.NewSchema(t.Schema.Fields(), nil))
}

func emptyFile(ctx context.Context, name string, schema *arrow.Schema) ([]*input.Source, error) {
	var file bytes.Buffer
	w, err := arrowbridge.NewWriter(ctx, &file, schema, arrowbridge.WriteOptions{})
	if err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	source, err := input.FromBytes(location.Redact(name), file.Bytes())
	return []*input.Source{source}, err
}
