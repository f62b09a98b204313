package cli

import (
	"fmt"
	"os"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/chevron/chevron/convert"
)

// TextFlags are the flags that say how CSV and JSON are read.
type TextFlags struct {
	PrintSchema bool

	options    convert.TextOptions
	schemaFile string
}

// AddInput adds the "Text input" flags.
func (t *TextFlags) AddInput(f *pflag.FlagSet) {
	o := &t.options
	f.StringVar(&o.Dialect, "dialect", "", "read the text that `DATABASE` exports: postgres, mysql or hive")
	completeWith(f, "dialect", "postgres", "mysql", "hive")
	f.StringVar(&o.Delimiter, "delimiter", "", "`CHAR` between fields, tab or spaces (default: found among , ; tab |)")
	f.StringVar(&o.Quote, "quote", "", "`CHAR` around fields, or none (default \")")
	f.StringVar(&o.Escape, "escape", "", "`CHAR` that makes the next one literal, such as \\")
	f.StringVar(&o.Comment, "comment", "", "skip lines that start with `TEXT`")
	f.BoolFunc("header", "the first row holds names, whatever it looks like", func(text string) (err error) {
		o.Header, err = strconv.ParseBool(text)
		o.NoHeader = o.NoHeader || !o.Header // --header=false is no request to guess
		return err
	})
	f.BoolVar(&o.NoHeader, "no-header", false, "the first row is data")
	f.IntVar(&o.SkipRows, "skip-rows", 0, "skip the first `N` lines of each CSV file")
	f.IntVar(&o.SkipAfterHeader, "skip-after-header", 0, "skip `N` rows below the header, such as one of units")
	f.IntVar(&o.SkipFooter, "skip-footer", 0, "skip the last `N` lines of each CSV file")
	f.StringVar(&o.Encoding, "encoding", "", "character set `NAME`, such as windows-1252 (default UTF-8)")
	f.StringArrayVar(&o.Null, "null", nil,
		"`WORD` that is null unless in text, in place of NA N/A #N/A NULL \\N; repeats")
	f.StringArrayVar(&o.NullAnywhere, "null-anywhere", nil, "`WORD` that is null even in text, unless quoted; repeats")
	f.StringVar(&o.DateOrder, "date-order", "", "read 05/06/2024 in this `ORDER`: dmy or mdy")
	completeWith(f, "date-order", "dmy", "mdy")
	f.StringVar(&o.DecimalMark, "decimal-mark", "", "`CHAR` before a fraction: . or ,")
	f.BoolVar(&o.PadRows, "pad-rows", false, "fill short rows with nulls")
	f.StringVar(&o.Rejects, "rejects", "", "keep bad records in `FILE` and go on")
	f.Func("max-rejects", "fail if more than `N` records are rejected", func(text string) error {
		most, err := strconv.ParseInt(text, 10, 64)
		o.MaxRejects = &most
		return err
	})
	f.BoolVar(&o.Strict, "strict", false, "guess nothing about the layout of a CSV file")
	f.StringVar(&o.Records, "records", "", "`PATH` of the array that holds a JSON document's records")
	f.StringVar(&o.AsVariant, "as-variant", "", "make each JSON record one Variant, in a column with this `NAME`")
}

// AddTypes adds the "Types" flags.
func (t *TextFlags) AddTypes(f *pflag.FlagSet) {
	t.AddGivenTypes(f)
	f.BoolVar(&t.PrintSchema, "print-schema", false, "print the schema as --schema takes it, and convert nothing")
}

// AddGivenTypes adds the flags that replace inference.
func (t *TextFlags) AddGivenTypes(f *pflag.FlagSet) {
	f.BoolVar(&t.options.AllText, "all-text", false, "read as text every value whose type is not given")
	f.StringVar(&t.schemaFile, "schema", "", "take every column and type from `FILE`")
}

// Options returns what the flags say. An error is one of usage.
func (t *TextFlags) Options() (convert.TextOptions, error) {
	o := t.options
	if t.schemaFile != "" {
		schema, err := readSchemaFile(t.schemaFile)
		if err != nil {
			return o, fmt.Errorf("--schema: %w", err)
		}
		o.Schema = schema
	}
	return o, o.Validate()
}

func readSchemaFile(path string) (string, error) {
	schema, err := os.ReadFile(path)
	switch {
	case err != nil:
		return "", err
	case len(schema) == 0:
		return "", fmt.Errorf("%s is empty", path)
	case !utf8.Valid(schema):
		return "", fmt.Errorf("%s is not UTF-8 text, such as --print-schema prints", path)
	}
	return string(schema), nil
}
