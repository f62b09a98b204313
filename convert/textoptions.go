package convert

import "github.com/chevron/chevron/convert/internal/text"

// TextOptions say how CSV and JSON are read. The zero value finds the layout and the types by itself.
type TextOptions struct {
	Delimiter string // one character, "tab", or "spaces" for any run of them; found by default
	Quote     string // one ASCII character, or "none"; " by default
	Escape    string // one ASCII character that makes the next one literal; none by default
	Comment   string // lines that start with this are skipped
	Header    bool   // the first row of the table holds names, whatever it looks like
	NoHeader  bool   // the first row of the table is data
	SkipRows  int    // lines to skip at the start of each CSV file
	Encoding  string // a character set such as "windows-1252"; UTF-8 or what a byte-order mark says by default

	// Null replaces NA, N/A, #N/A, NULL and \N: words that are null, in any case, in a CSV column that is not text.
	Null        []string
	DateOrder   string // "dmy" or "mdy", for dates such as 05/06/2024
	DecimalMark string // "." or ","

	PadRows bool   // fill short CSV rows with nulls
	Rejects string // a CSV file for bad records, which are otherwise an error
	Strict  bool   // guess nothing about the layout of a CSV file
	Records string // the path of the array that holds a JSON document's records, such as "result.data"

	// MaxRejects fails the job once more records than this are rejected. Nil is no limit. It needs Rejects.
	MaxRejects *int64

	// Types gives the types of columns or nested paths, such as "price": "decimal(12,2)".
	Types      map[string]string
	AllText    bool   // read as text every value whose type is not given
	Schema     string // the text of a schema file, which gives every column and its type
	CleanNames bool   // make names unique and lower_snake_case

	// Dialect is "postgres", "mysql" or "hive", for a database's own text format. It gives the delimiter, escapes, nulls
	// and booleans, and there is no header unless Header is set.
	Dialect string
	// NullAnywhere are words that are null in every CSV column, even of text, if they are exactly so and not quoted.
	NullAnywhere    []string
	SkipAfterHeader int // rows to skip below the header of each CSV file, such as one of units
	SkipFooter      int // lines to skip at the end of each CSV file, not counting blank ones that end it

	// AsVariant, unless empty, names the only column. It holds each JSON record, whole, as a Variant.
	AsVariant string
}

// Validate reports an option that is wrong whatever the input.
func (o TextOptions) Validate() error { return text.Options(o).Validate() }

// A TextError is trouble at a place in CSV or JSON input. Its fields are File; Line, the physical line counted from 1;
// Column, which is empty unless one value is at fault; and Err.
type TextError = text.Error
