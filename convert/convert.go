package convert

import (
	"context"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/columnar/arrowipc"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/table/protect"
)

// ParquetOptions configure ToParquet.
type ParquetOptions struct {
	Options
	// Write shapes the file. Its Threads, Memory and Allocator follow Options unless they are set.
	Write arrowbridge.WriteOptions
	// Layout and Mode are those of a dataset. SortBy and ZOrder apply to a single file too.
	dataset.Layout
	Mode dataset.Mode
	// ReplaceWhere limits an Overwrite to some rows, as in dataset.WriteOptions.
	ReplaceWhere filter.Expr
	// Key names the columns by which an Upsert finds the rows to replace, as in delta.WriteOptions.
	Key []string
	// Delta makes the output a Delta table, as it is in any case if it has a log. TxnOptions are for a table only.
	Delta bool
	delta.TxnOptions
	// Shred says which Variants are shredded.
	Shred ShredMode
	// JobID, if all shards have the same, keeps their rows from readers until Publish. Shards need one for any Mode
	// but Create.
	JobID string
}

// ToParquet converts the inputs to one Parquet file, a dataset or a Delta table.
//
// A file at output is replaced, unless it is an input. "-" is Options.Stdout. With a single input file output may be
// empty, for that file's name with a new extension, and then no file is replaced.
//
// The output is a dataset if it ends in a slash or is a local folder, or if PartitionBy, BucketBy, FileSize or Shard
// is set.
func ToParquet(ctx context.Context, inputs []string, output string, opts ParquetOptions) (Report, error) {
	opts.Decryption = protect.Decryption(opts.Decryption, opts.Write.Encryption)
	j := newJob(schemameta.TrackOrder(ctx), inputs, opts.withRecycler())
	defer j.close()
	dest, err := chooseParquetDestination(j, output, opts)
	if err != nil {
		return Report{}, err
	}
	return j.run(dest)
}

// ArrowFormat is one of the two Arrow IPC formats.
type ArrowFormat int

// The IPC formats.
const (
	ArrowByName ArrowFormat = iota // the stream format for "-" and names that end in .arrows, else the file format
	ArrowFile
	ArrowStream
)

// ArrowCompression is a codec for the buffers of Arrow IPC output.
type ArrowCompression int

// The IPC codecs.
const (
	ArrowUncompressed = ArrowCompression(arrowipc.Uncompressed)
	ArrowLZ4          = ArrowCompression(arrowipc.LZ4)
	ArrowZstd         = ArrowCompression(arrowipc.Zstd)
)

// ArrowOptions configure ToArrow.
type ArrowOptions struct {
	Options
	To          ArrowFormat
	Compression ArrowCompression
	// VariantExtension writes Variants as the canonical extension arrow.parquet.variant, and not as plain structs.
	VariantExtension bool
}

// ToArrow converts the inputs to Arrow IPC. The output is named as for ToParquet.
//
// The file format allows a column one dictionary, so differing ones are unified, in memory that Options.Memory does
// not bound.
func ToArrow(ctx context.Context, inputs []string, output string, opts ArrowOptions) (Report, error) {
	j := newJob(ctx, inputs, opts.withRecycler())
	defer j.close()
	dest, err := newIPCDestination(j, output, opts)
	if err != nil {
		return Report{}, err
	}
	return j.run(dest)
}

// TextFormat is a way to write rows as text.
type TextFormat int

// The formats of text output.
const (
	TextByName    TextFormat = iota // .tsv, .tab, .psv, .jsonl, .ndjson and .json say which; any other name is for CSV
	TextCSV                         // with a header, and quotes around the fields that need them
	TextTSV                         // the same with tabs
	TextJSONLines                   // an object for each row
	TextJSONArray                   // one array of those objects
)

// ExportOptions configure ToText. How text is read is in Options.Text.
type ExportOptions struct {
	Options
	To TextFormat

	// The rest is for CSV and TSV, and an error with JSON.

	// Delimiter is one character, or "tab". By default it is the format's own.
	Delimiter string
	// NoHeader leaves out the row of names.
	NoHeader bool
	// Null is written for a null. A value that is spelled the same gets quotes, and so does the empty string.
	Null string
	// Spreadsheet puts an apostrophe before each cell that could be read as a formula.
	Spreadsheet bool
}

// ToText converts the inputs to CSV, TSV, JSON Lines or a JSON array. The output is named as for ToParquet.
//
// It is compressed if its name ends in .gz, .zst, .lz4, or .sz for framed Snappy.
func ToText(ctx context.Context, inputs []string, output string, opts ExportOptions) (Report, error) {
	j := newJob(ctx, inputs, opts.withRecycler())
	defer j.close()
	dest, err := newTextDestination(j, output, opts)
	if err != nil {
		return Report{}, err
	}
	return j.run(dest)
}
