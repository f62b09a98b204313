package cli

import (
	"context"
	"io"
	"os"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/fileio/input"
)

// CSVToParquet is the csv2pq command. It returns the exit status.
func CSVToParquet(args []string) int {
	cmd := Command{Name: "csv2pq", Arguments: conversionArguments,
		Summary: "converts CSV, JSON, Arrow IPC or Parquet to Parquet.", Example: `
csv2pq trips.csv                                write trips.parquet
csv2pq 'logs/*.jsonl.gz' -o logs.parquet        many files as one table
csv2pq sales.csv --type 'price=decimal(12,2)'   give one column's type
csv2pq old.parquet -o new.parquet --compression zstd
csv2pq trips.csv -o trips/ --partition-by city --sort-by pickup
csv2pq hour.csv -o events/ --delta --mode append
cat data.json | csv2pq - -o data.parquet --columns id,user.name
`}
	cmd.Common = []string{
		"output", "columns", "where", "type", "print-schema", "delimiter", "no-header", "rejects",
		"compression", "partition-by", "sort-by", "delta", "mode",
	}
	var opts convert.ParquetOptions
	var text TextFlags
	job := JobFlags{Options: &opts.Options}
	job.AddGeneral(cmd.Group("General"))
	job.AddChoosing(cmd.Group("Choosing data"))
	job.AddReshaping(cmd.Group("Reshaping"))
	reading := cmd.Group("Text input")
	job.AddFrom(reading)
	text.AddInput(reading)
	text.AddTypes(cmd.Group("Types"))
	job.AddDecoding(cmd.Group("Parquet input"))
	writing := cmd.Group("Parquet output")
	AddParquetOutput(writing, &opts.Write)
	AddChoice(writing, &opts.Shred, "shred", "`WHEN` to shred Variants: %s (default auto)",
		[]Option[convert.ShredMode]{
			{"auto", convert.ShredAuto}, {"always", convert.ShredAlways}, {"never", convert.ShredNever},
		})
	job.AddEncryption(&cmd, &opts.Write, &opts.Layout)
	folder := cmd.Group("Dataset output")
	AddPartitioning(folder, &opts.Layout)
	AddOrdering(folder, &opts.Layout)
	AddMode(folder, &opts.Mode, allModes)
	addReplaceWhere(folder, &opts.ReplaceWhere)
	var shards shardFlags
	shards.add(cmd.Group("Many machines"), &job, &opts)
	table := cmd.Group("Delta table output")
	addTableOutput(table, &opts)
	job.AddLimits(cmd.Group("Limits"))

	cmd.Run = func(ctx context.Context, c *Console, inputs []string) error {
		var err error
		if opts.Text, err = text.Options(); err != nil {
			return usageError{err}
		}
		if err := shards.loadFindings(ctx, job.Options); err != nil {
			return err
		}
		if shards.printFindings {
			return shards.print(ctx, c, &job, inputs)
		}
		if opts.PartitionBy != nil && len(opts.PartitionBy) == 0 && !opts.ReplaceSchema {
			return Usage("--partition-by names no column")
		}
		if err := checkApp(table); err != nil {
			return err
		}
		if text.PrintSchema {
			return printSchema(ctx, c, &job, inputs)
		}
		if err := CheckOutputName(job.Output, input.Parquet); err != nil {
			return err
		}
		return job.Run(ctx, c, inputs, func() (convert.Report, error) {
			return convert.ToParquet(ctx, inputs, job.Output, opts)
		})
	}
	return cmd.Main(args)
}

func printSchema(ctx context.Context, c *Console, job *JobFlags, inputs []string) error {
	job.Quiet = true
	job.Prepare(c)
	schema, err := convert.InferSchema(ctx, inputs, *job.Options)
	if err != nil {
		return err
	}
	_, err = io.WriteString(os.Stdout, schema)
	return err
}
