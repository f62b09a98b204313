package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/chevron/chevron/convert/internal/text/csv"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// Options are convert.TextOptions, field for field, and are described there.
type Options struct {
	Delimiter string
	Quote     string
	Escape    string
	Comment   string
	Header    bool
	NoHeader  bool
	SkipRows  int
	Encoding  string

	Null        []string
	DateOrder   string
	DecimalMark string

	PadRows bool
	Rejects string
	Strict  bool
	Records string

	MaxRejects *int64

	Types      map[string]string
	AllText    bool
	Schema     string
	CleanNames bool

	Dialect         string
	NullAnywhere    []string
	SkipAfterHeader int
	SkipFooter      int

	AsVariant string
}

// Validate reports an option that is wrong whatever the input.
func (o Options) Validate() error {
	_, err := o.parse()
	return err
}

// Spelling returns how the options say that values and nulls are written.
func (o Options) Spelling() (values.Notation, values.NullWords, error) {
	c, err := o.parse()
	return c.planner.Notation, c.csv.Nulls, err
}

// A config is Options, checked and parsed.
type config struct {
	csv          csv.Options
	planner      schema.Planner
	encoding     encoding.Encoding // nil for UTF-8
	recordsPath  []string          // of the array of records in a JSON document
	recordColumn string            // that takes each JSON record whole, or empty
	footerLines  int               // of a CSV file
	maxRejects   int64
}

func (o Options) parse() (c config, err error) {
	o, database, err := o.withDialect()
	if err != nil {
		return c, err
	}
	if c.csv, err = o.csv(); err != nil {
		return c, err
	}
	c.csv.Dump = database
	if c.planner, err = o.planner(); err != nil {
		return c, err
	}
	if c.planner.Schema != nil {
		for _, f := range c.planner.Schema.Fields {
			c.csv.Names = append(c.csv.Names, f.Name)
		}
	}
	if o.Records != "" {
		if c.recordsPath, err = colpath.Parse(o.Records); err != nil {
			return c, fmt.Errorf("%w: %w", setting.Records, err)
		}
	}
	c.recordColumn = o.AsVariant
	c.footerLines = o.SkipFooter
	if c.maxRejects, err = o.rejectLimit(); err != nil {
		return c, err
	}
	c.encoding, err = findEncoding(o.Encoding)
	return c, err
}

func (o Options) csv() (c csv.Options, err error) {
	c = csv.Options{
		Dialect:  csv.Dialect{Delimiter: o.Delimiter, Comment: o.Comment, NullAnywhere: o.NullAnywhere},
		Header:   o.Header || o.SkipAfterHeader > 0,
		NoHeader: o.NoHeader,
		SkipRows: o.SkipRows,
		PadRows:  o.PadRows,
		Strict:   o.Strict,
		Nulls:    o.Null,

		SkipAfterHeader: o.SkipAfterHeader,
	}
	if o.Null == nil {
		c.Nulls = values.DefaultNulls()
	}
	c.Delimiter = spelledDelimiter(o.Delimiter)
	if strings.EqualFold(o.Delimiter, csv.Spaces) {
		c.Delimiter = " "
		c.Aligned = true
	}
	c.QuotingGiven = o.Quote != "" || o.Escape != ""
	if c.Quote, err = character(setting.Quote, cmp.Or(o.Quote, `"`)); err != nil {
		return c, err
	}
	if c.Escape, err = character(setting.Escape, cmp.Or(o.Escape, "none")); err != nil {
		return c, err
	}
	if c.Escape == c.Quote {
		c.Escape = csv.None // a doubled quote is always read as one
	}
	switch {
	case utf8.RuneCountInString(c.Delimiter) > 1 || !isInLine(c.Delimiter):
		return c, fmt.Errorf("%w is one character, tab or spaces, not %q", setting.Delimiter, o.Delimiter)
	case c.Delimiter != "" && (c.Delimiter[0] == c.Quote || c.Delimiter[0] == c.Escape):
		return c, fmt.Errorf("%w must differ from %w and %w", setting.Delimiter, setting.Quote, setting.Escape)
	case !isInLine(o.Comment):
		return c, fmt.Errorf("%w is text within a line, not %q", setting.Comment, o.Comment)
	case o.Header && o.NoHeader:
		return c, fmt.Errorf("%w and %w contradict each other", setting.Header, setting.NoHeader)
	case o.SkipRows < 0:
		return c, fmt.Errorf("%w cannot be negative", setting.SkipRows)
	case o.SkipAfterHeader < 0:
		return c, fmt.Errorf("%w cannot be negative", setting.SkipAfterHeader)
	case o.SkipFooter < 0:
		return c, fmt.Errorf("%w cannot be negative", setting.SkipFooter)
	case o.SkipAfterHeader > 0 && o.NoHeader:
		return c, fmt.Errorf("%w and %w contradict each other", setting.SkipAfterHeader, setting.NoHeader)
	}
	return c, nil
}

// spelledDelimiter returns the character that tab or an escape such as \t, \x01, \001 or \u0001 stands for. It returns
// any other text as it is.
func spelledDelimiter(text string) string {
	if strings.EqualFold(text, "tab") {
		return "\t"
	}
	if r, _, rest, err := strconv.UnquoteChar(text, 0); err == nil && rest == "" && text[0] == '\\' {
		return string(r)
	}
	return text
}

func isInLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsAny(text, "\r\n\x00")
}

// character parses an option that is one character, or none.
func character(option setting.Setting, text string) (byte, error) {
	if strings.EqualFold(text, "none") {
		return csv.None, nil
	}
	if len(text) != 1 || text[0] <= ' ' || text[0] >= utf8.RuneSelf {
		return 0, fmt.Errorf("%w is one visible ASCII character or none, not %q", option, text)
	}
	return text[0], nil
}

func (o Options) planner() (p schema.Planner, err error) {
	p = schema.Planner{AllText: o.AllText, Types: map[string]*schema.Column{}}
	if p.Naming, err = conform.NewNaming(o.CleanNames, nil); err != nil {
		return p, err
	}
	if o.Null == nil {
		p.DefaultNulls = values.DefaultNulls()
	}
	var ok bool
	orders := map[string]values.Order{"": values.AnyOrder, "dmy": values.DMY, "mdy": values.MDY}
	if p.Notation.Order, ok = orders[strings.ToLower(o.DateOrder)]; !ok {
		return p, fmt.Errorf("%w is dmy or mdy, not %q", setting.DateOrder, o.DateOrder)
	}
	marks := map[string]byte{"": 0, ".": '.', ",": ','}
	if p.Notation.Mark, ok = marks[o.DecimalMark]; !ok {
		return p, fmt.Errorf("%w is . or , and not %q", setting.DecimalMark, o.DecimalMark)
	}
	for _, path := range slices.Sorted(maps.Keys(o.Types)) {
		if p.Types[path], err = schema.ParseType(o.Types[path]); err != nil {
			return p, fmt.Errorf("%w for %q: %w", setting.Type, path, err)
		}
	}
	if o.AsVariant != "" {
		p.Types[colpath.Format(o.AsVariant)] = &schema.Column{Type: variants.Type(), Form: schema.Raw}
	}
	if o.Schema != "" {
		if p.Schema, err = schema.ParseFile(o.Schema); err != nil {
			return p, fmt.Errorf("%w: %w", setting.Schema, err)
		}
	}
	return p, nil
}
