package cli

import (
	"context"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/fileio/input"
)

// ParquetToArrow is the pq2arrow command. It returns the exit status.
func ParquetToArrow(args []string) int {
	cmd := Command{Name: "pq2arrow", Arguments: conversionArguments,
		Summary: "converts Parquet to Arrow IPC.", Example: `
pq2arrow trips.parquet                            write trips.arrow
pq2arrow parts/ -o all.arrow --compression zstd   a folder as one table
pq2arrow trips.parquet -o - | python consume.py   a stream on standard output
pq2arrow trips.parquet --columns fare,tip --limit 1000
`}
	cmd.Common = []string{"output", "columns", "where", "limit", "compression"}
	opts := convert.ArrowOptions{Options: convert.Options{From: convert.Parquet}}
	job := JobFlags{Options: &opts.Options}
	job.AddGeneral(cmd.Group("General"))
	choosing := cmd.Group("Choosing data")
	job.AddChoosing(choosing)
	job.AddShard(choosing)
	job.AddReshaping(cmd.Group("Reshaping"))
	f := cmd.Group("Arrow output")
	AddChoice(f, &opts.To, "to", "IPC `FORMAT`: %s (default: stream for standard output and .arrows, else file)",
		[]Option[convert.ArrowFormat]{{"file", convert.ArrowFile}, {"stream", convert.ArrowStream}})
	AddChoice(f, &opts.Compression, "compression", "`NAME` of the codec: %s (default none)",
		[]Option[convert.ArrowCompression]{
			{"none", convert.ArrowUncompressed}, {"lz4", convert.ArrowLZ4}, {"zstd", convert.ArrowZstd},
		})
	AddCount(f, &opts.BatchRows, "batch-rows", "put at most `N` rows in a batch (default 65536)")
	f.BoolVar(&opts.VariantExtension, "variant-extension", false, "write Variants as arrow.parquet.variant")
	job.AddDecoding(f)
	job.AddKeys(&cmd)
	job.AddLimits(cmd.Group("Limits"))

	cmd.Run = func(ctx context.Context, c *Console, inputs []string) error {
		if err := CheckOutputName(job.Output, input.Arrow); err != nil {
			return err
		}
		return job.Run(ctx, c, inputs, func() (convert.Report, error) {
			return convert.ToArrow(ctx, inputs, job.Output, opts)
		})
	}
	return cmd.Main(args)
}
