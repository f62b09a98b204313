package setting

// Choosing data, and resources.
var (
	From         = Setting{flag: "from", field: "Options.From"}
	Columns      = Setting{flag: "columns", field: "Options.Columns"}
	Where        = Setting{flag: "where", field: "Options.Filter"}
	TableVersion = Setting{flag: "table-version", field: "Options.TableVersion"}
	AsOf         = Setting{flag: "as-of", field: "Options.AsOf"}
	BatchRows    = Setting{flag: "batch-rows", field: "Options.BatchRows"}
	Strings      = Setting{flag: "strings", field: "Options.Strings"}
	Int96Unit    = Setting{flag: "int96-unit", field: "Options.Int96Unit"}
	Threads      = Setting{flag: "threads", field: "Options.Threads"}
	Memory       = Setting{flag: "memory", field: "Options.Memory"}
	TempDir      = Setting{flag: "temp-dir", field: "Options.TempDir"}
)

// Reshaping.
var (
	CleanNames  = Setting{flag: "clean-names", field: "Reshape.CleanNames"}
	Rename      = Setting{flag: "rename", field: "Reshape.Rename"}
	PathColumns = Setting{flag: "path-columns", field: "Reshape.PathColumns"}
	Type        = Setting{flag: "type", field: "Reshape.Types"}
	Round       = Setting{flag: "round", field: "Reshape.Round"}
	Explode     = Setting{flag: "explode", field: "Reshape.Explode"}
	Set         = Setting{flag: "set", field: "Reshape.Set"}
	Drop        = Setting{flag: "drop", field: "Reshape.Drop"}
	Flatten     = Setting{flag: "flatten", field: "Reshape.Flatten"}
)

// Encryption.
var (
	Keys            = Setting{flag: "keys", field: "Decryption.Keys"}
	EncryptionKeys  = Setting{flag: "keys", field: "Encryption.Keys"}
	RowGroupRows    = Setting{flag: "row-group-rows", field: "WriteOptions.RowGroupRows"}
	AADPrefix       = Setting{flag: "aad-prefix", field: "Decryption.AADPrefix"}
	Encrypt         = Setting{flag: "encrypt", field: "WriteOptions.Encryption"}
	EncryptColumn   = Setting{flag: "encrypt-column", field: "Encryption.ColumnKeys"}
	PlainPartitions = Setting{flag: "plain-partitions", field: "Layout.PlainPartitions"}
	PlainFooter     = Setting{flag: "plain-footer", field: "Encryption.PlainFooter"}
)

// Limits on input.
var (
	MaxFooterSize = Setting{flag: "max-footer-size", field: "Limits.FooterSize"}
	MaxPageSize   = Setting{flag: "max-page-size", field: "Limits.PageSize"}
	MaxRowSize    = Setting{flag: "max-row-size", field: "Limits.RowSize"}
	MaxColumns    = Setting{flag: "max-columns", field: "Limits.Columns"}
	MaxDepth      = Setting{flag: "max-depth", field: "Limits.Depth"}
)

// Text input.
var (
	Delimiter   = Setting{flag: "delimiter", field: "TextOptions.Delimiter"}
	Quote       = Setting{flag: "quote", field: "TextOptions.Quote"}
	Escape      = Setting{flag: "escape", field: "TextOptions.Escape"}
	Comment     = Setting{flag: "comment", field: "TextOptions.Comment"}
	Header      = Setting{flag: "header", field: "TextOptions.Header"}
	NoHeader    = Setting{flag: "no-header", field: "TextOptions.NoHeader"}
	SkipRows    = Setting{flag: "skip-rows", field: "TextOptions.SkipRows"}
	Encoding    = Setting{flag: "encoding", field: "TextOptions.Encoding"}
	Null        = Setting{flag: "null", field: "TextOptions.Null"}
	DateOrder   = Setting{flag: "date-order", field: "TextOptions.DateOrder"}
	DecimalMark = Setting{flag: "decimal-mark", field: "TextOptions.DecimalMark"}
	PadRows     = Setting{flag: "pad-rows", field: "TextOptions.PadRows"}
	Rejects     = Setting{flag: "rejects", field: "TextOptions.Rejects"}
	MaxRejects  = Setting{flag: "max-rejects", field: "TextOptions.MaxRejects"}
	Strict      = Setting{flag: "strict", field: "TextOptions.Strict"}
	Records     = Setting{flag: "records", field: "TextOptions.Records"}
	Shred       = Setting{flag: "shred", field: "ParquetOptions.Shred"}
	AsVariant   = Setting{flag: "as-variant", field: "TextOptions.AsVariant"}
	AllText     = Setting{flag: "all-text", field: "TextOptions.AllText"}
	Schema      = Setting{flag: "schema", field: "TextOptions.Schema"}
	PrintSchema = Setting{flag: "print-schema", field: "convert.InferSchema"}

	Dialect         = Setting{flag: "dialect", field: "TextOptions.Dialect"}
	NullAnywhere    = Setting{flag: "null-anywhere", field: "TextOptions.NullAnywhere"}
	SkipAfterHeader = Setting{flag: "skip-after-header", field: "TextOptions.SkipAfterHeader"}
	SkipFooter      = Setting{flag: "skip-footer", field: "TextOptions.SkipFooter"}
)

// Outputs.
var (
	Output       = Setting{flag: "output", letter: "o", field: "the output argument"}
	To           = Setting{flag: "to", field: "ArrowOptions.To"}
	Spreadsheet  = Setting{flag: "spreadsheet", field: "ExportOptions.Spreadsheet"}
	Mode         = Setting{flag: "mode", field: "Mode"}
	ReplaceWhere = Setting{flag: "replace-where", field: "ReplaceWhere"}
	PartitionBy  = Setting{flag: "partition-by", field: "Layout.PartitionBy"}
	BucketBy     = Setting{flag: "bucket-by", field: "Layout.BucketBy"}
	Buckets      = Setting{flag: "buckets", field: "Layout.Buckets"}
	SortBy       = Setting{flag: "sort-by", field: "Layout.SortBy"}
	ZOrder       = Setting{flag: "z-order", field: "Layout.ZOrder"}
	FileSize     = Setting{flag: "file-size", field: "Layout.FileSize"}
)

// Delta tables. A field that the options of both convert and delta have stands without its struct, as Mode does.
var (
	Delta         = Setting{flag: "delta", field: "ParquetOptions.Delta"}
	AddColumns    = Setting{flag: "add-columns", field: "AddColumns"}
	Key           = Setting{flag: "key", field: "WriteOptions.Key"}
	ReplaceSchema = Setting{flag: "replace-schema", field: "ReplaceSchema"}
	AppID         = Setting{flag: "app-id", field: "AppID"}
	AppVersion    = Setting{flag: "app-version", field: "AppVersion"}
	AutoCompact   = Setting{flag: "auto-compact", field: "AutoCompact"}
	Force         = Setting{flag: "force", field: "VacuumOptions.Force"}
)

// Shards.
var (
	Shard         = Setting{flag: "shard", field: "Options.Shard"}
	JobID         = Setting{flag: "job-id", field: "ParquetOptions.JobID"}
	Findings      = Setting{flag: "findings", field: "Options.Findings"}
	PrintFindings = Setting{flag: "print-findings", field: "convert.Survey"}
)

// Settings with one of their choices.
var (
	FromJSON          = From.choice("json", "convert.JSON")
	StringsPlain      = Strings.choice("plain", "arrowbridge.StringsPlain")
	StringsBinary     = Strings.choice("binary", "arrowbridge.StringsBinary")
	Int96Microseconds = Int96Unit.choice("us", "new(arrow.Microsecond)")
	Int96Nanoseconds  = Int96Unit.choice("ns", "new(arrow.Nanosecond)")
	ShredAlways       = Shred.choice("always", "convert.ShredAlways")
	ShredNever        = Shred.choice("never", "convert.ShredNever")
	ToStream          = To.choice("stream", "convert.ArrowStream")
	ModeAppend        = Mode.choice("append", "dataset.Append")
	ModeUpsert        = Mode.choice("upsert", "dataset.Upsert")
	ModeOverwrite     = Mode.choice("overwrite", "dataset.Overwrite")
)
