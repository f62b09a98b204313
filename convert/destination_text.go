package convert

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fileio/compress"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/render"
)

// A textLayout is a format of text, with its delimiter if it has one.
type textLayout struct {
	format    render.Format
	delimiter string
}

// textLayouts says what an extension asks for. Any other name is for CSV.
var textLayouts = map[string]textLayout{
	".csv": {render.CSV, ","}, ".tsv": {render.CSV, "\t"}, ".tab": {render.CSV, "\t"}, ".psv": {render.CSV, "|"},
	".jsonl": {format: render.JSONLines}, ".ndjson": {format: render.JSONLines}, ".json": {format: render.JSONArray},
}

var textExtensions = map[TextFormat]string{
	TextByName: ".csv", TextCSV: ".csv", TextTSV: ".tsv", TextJSONLines: ".jsonl", TextJSONArray: ".json",
}

// foreignFormats are those that a name may ask for, and that nothing here writes.
var foreignFormats = map[string]string{
	".xlsx": "a workbook", ".xls": "a workbook", ".ods": "a workbook", ".avro": "Avro", ".orc": "ORC",
	".geojson": "GeoJSON", ".xml": "XML",
}

func newTextDestination(j *job, path string, opts ExportOptions) (destination, error) {
	extension, isKnown := textExtensions[opts.To]
	if !isKnown {
		return nil, usage("there is no text format %d", opts.To)
	}
	codec, plainName, err := compress.ForName(path)
	if err != nil {
		return nil, usage("%s: %w", location.Redact(path), err)
	}
	if format := otherFormatOfName(plainName); format != "" {
		return nil, usage("%s is a name for %s; end it in .csv, .tsv, .jsonl or .json", location.Redact(path), format)
	}
	layout, isNamed := textLayouts[strings.ToLower(filepath.Ext(plainName))]
	if opts.To != TextByName || !isNamed {
		layout = textLayouts[extension]
	}
	lines, err := opts.lineOptions(layout)
	if err != nil {
		return nil, err
	}

	j.variantForm = conform.WithPrintedVariants
	res := j.reserve(resources.StreamDestination(j.res.Memory))
	lines.Notices = j.res.Notices
	lines.Threads = min(res.Threads, resources.PrintingThreads(res.Memory))
	return newFileDestination(j, path, extension, func(out io.Writer, schema *arrow.Schema) (encoder, error) {
		if codec == nil {
			return render.NewLineWriter(out, schema, lines)
		}
		return newCompressingEncoder(out, schema, lines, codec)
	})
}

// otherFormatOfName returns the format that a name asks for if that cannot be written as text, and else "".
func otherFormatOfName(name string) string {
	if format := input.FormatOfName(name); format == input.Parquet || format == input.Arrow {
		return format.String()
	}
	return foreignFormats[strings.ToLower(filepath.Ext(name))]
}

// lineOptions refuses whatever would not read back as the same rows.
func (o ExportOptions) lineOptions(layout textLayout) (render.LineOptions, error) {
	lines := render.LineOptions{
		Format: layout.format, Delimiter: cmp.Or(o.Delimiter, layout.delimiter), NoHeader: o.NoHeader, Null: o.Null,
		Spreadsheet: o.Spreadsheet,
	}
	if lines.Delimiter == "tab" || lines.Delimiter == `\t` {
		lines.Delimiter = "\t"
	}
	const reserved = "\"\r\n"
	isCSV := lines.Format == render.CSV
	isCharacter := utf8.ValidString(lines.Delimiter) && utf8.RuneCountInString(lines.Delimiter) == 1
	switch {
	case !isCSV && o.Spreadsheet:
		return lines, usage("%w is for CSV and TSV", setting.Spreadsheet)
	case !isCSV && (o.Delimiter != "" || o.NoHeader || o.Null != ""):
		return lines, usage("the output is JSON, which has no delimiter, header or word for null to choose")
	case isCSV && (!isCharacter || strings.ContainsAny(lines.Delimiter, reserved)):
		return lines, usage("the delimiter %q must be tab, or one character but a quote or a line break", o.Delimiter)
	case strings.ContainsAny(o.Null, reserved+lines.Delimiter):
		return lines, usage("the word for null, %q, cannot hold the delimiter, a quote or a line break", o.Null)
	}
	return lines, nil
}

// A compressingEncoder writes text through a codec.
type compressingEncoder struct {
	*render.LineWriter
	compressor *compress.Writer
}

func newCompressingEncoder(
	out io.Writer, schema *arrow.Schema, opts render.LineOptions, codec *compress.Codec,
) (encoder, error) {
	compressor, err := compress.NewWriter(out, codec, opts.Threads)
	if err != nil {
		return nil, err
	}
	lines, err := render.NewLineWriter(compressor, schema, opts)
	if err != nil {
		return nil, err
	}
	return compressingEncoder{LineWriter: lines, compressor: compressor}, nil
}

func (e compressingEncoder) Close() error {
	if err := e.LineWriter.Close(); err != nil {
		return err
	}
	return e.compressor.Close()
}
