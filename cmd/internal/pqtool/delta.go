package pqtool

import (
	"context"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/dataset/delta"
)

// onTable makes cmd take one Delta table.
func onTable(cmd *cli.Command, run func(ctx context.Context, c *cli.Console, folder string) error) *cli.Command {
	cmd.Arguments = "TABLE"
	cmd.Run = func(ctx context.Context, c *cli.Console, args []string) error {
		if len(args) != 1 {
			return cli.Usage("name one Delta table")
		}
		return run(ctx, c, args[0])
	}
	return cmd
}

func openTable(ctx context.Context, folder string, o *convert.Options) (*delta.Table, error) {
	if o.TableVersion != nil && !o.AsOf.IsZero() {
		return nil, cli.Usage("give --table-version or --as-of, not both")
	}
	return delta.Open(ctx, folder, delta.OpenOptions{Storage: o.Storage, Version: o.TableVersion, AsOf: o.AsOf})
}
