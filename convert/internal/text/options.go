package text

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

	Types      map[string]string
	AllText    bool
	Schema     string
	CleanNames bool
}

// OnePass reports whether Read never asks for a retry, so that pipes need no spool and Settle does nothing.
func (o Options) OnePass() bool { return o.Schema != "" }

// Validate reports an option that is wrong whatever the input.
func (o Options) Validate() error { return nil }
