package input

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/lfs"
)

// Format is what a source holds once it is decompressed.
type Format int

// The formats.
const (
	Unknown Format = iota
	CSV
	JSON
	Arrow
	Parquet
)

func (f Format) String() string { return [...]string{"unknown", "CSV", "JSON", "Arrow", "Parquet"}[f] }

// IsText reports whether types have to be inferred.
func (f Format) IsText() bool { return f == CSV || f == JSON }

// extensions lists the names of data files. Unknown leaves it to the first bytes.
var extensions = map[string]Format{
	".csv": CSV, ".tsv": CSV, ".tab": CSV, ".psv": CSV,
	".json": JSON, ".jsonl": JSON, ".ndjson": JSON,
	".geojson": JSON, ".geojsonl": JSON, ".geojsons": JSON, ".geojsonseq": JSON,
	".arrow": Arrow, ".arrows": Arrow, ".feather": Arrow, ".ipc": Arrow,
	".parquet": Parquet, ".parq": Parquet, ".pq": Parquet,
	".txt": Unknown, ".dat": Unknown, ".log": Unknown, "": Unknown,
}

// refused has the magic numbers of files that get a message of their own.
var refused = []struct{ magic, message string }{
	{lfs.PointerStart, lfs.Refusal},
	{"PK\x07\x08", "this is the first part of a split zip archive; join the parts with zip -s 0"},
	{"Rar!\x1a\x07", "this is a RAR archive; unpack it"},
	{"\xd0\xcf\x11\xe0", "this is an xls workbook or another Office file; save the sheet as CSV"},
	{"7z\xbc\xaf\x27\x1c", "this is a 7z archive; unpack it"},
	{"FEA1\x00", "Feather version 1 is not supported; save it as version 2, which is Arrow IPC"},
	{"Obj\x01", "Avro is not supported"},
	{"SQLite format 3\x00", "this is an SQLite database; export a table as CSV"},
}

// SplitName separates "a/b.csv.gz" into "a/b" and ".csv". The extension is in lower case.
func SplitName(name string) (stem, extension string) {
	for {
		extension = filepath.Ext(name)
		if extension == filepath.Base(name) {
			return name, ""
		}
		name = strings.TrimSuffix(name, extension)
		extension = strings.ToLower(extension)
		if !slices.ContainsFunc(codecs, func(c *codec) bool { return slices.Contains(c.extensions, extension) }) {
			return name, extension
		}
	}
}

// headSize is how many bytes it takes to tell a codec, an archive or a format.
const headSize = 512

// identify sets the codec, and then either the kind of archive or the format, which from may give.
func (s *Source) identify(from Format) error {
	if s.Format != Unknown {
		return nil
	}
	_, extension := SplitName(s.Name)
	isPlainParquetName := extensions[extension] == Parquet && strings.HasSuffix(s.Name, extension)
	if s.isRemote() && isPlainParquetName && (from == Unknown || from == Parquet) {
		s.Format = Parquet // To trust the name spares a request, and the reader will say if it was wrong.
		return nil
	}
	head, err := s.head(headSize)
	if err != nil {
		return err
	}
	if err := s.identifyCodec(head); err != nil {
		return err
	}
	if s.codec != nil {
		head, err = s.head(headSize)
		if err != nil {
			return err
		}
	}
	if err := checkSupported(head); err != nil {
		return err
	}
	s.archive = archiveOf(head, extension)
	if s.archive != noArchive {
		return nil
	}
	s.Format = chooseFormat(from, head, extension)
	if s.opts.Delimited && s.Format == JSON && from != JSON && extensions[extension] != JSON {
		s.Format = CSV
	}
	const longestMagic = 8
	s.start = strings.Clone(head[:min(len(head), longestMagic)])
	// What was read so far is no progress of the job.
	s.total.Store(0)
	s.position.Store(0)
	return nil
}

// checkSupported fails for the start of a file that people mistake for one that can be read.
func checkSupported(head string) error {
	for _, kind := range refused {
		if strings.HasPrefix(head, kind.magic) {
			return fault.Unsupported("%s", kind.message)
		}
	}
	return nil
}

// chooseFormat believes the user first, then a magic number, then the name, and last the look of the text.
func chooseFormat(given Format, head, extension string) Format {
	for _, format := range []Format{given, formatOfMagic(head), extensions[extension]} {
		if format != Unknown {
			return format
		}
	}
	return formatOfText(head)
}

// head returns up to n decompressed bytes from the start.
func (s *Source) head(n int64) (string, error) {
	var head []byte
	err := s.readStart(func(r io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(r, n))
		return err
	})
	return string(head), err
}

// readStart lends out the decompressed bytes, without reading ahead.
func (s *Source) readStart(read func(io.Reader) error) error {
	stream, err := s.openStored(true)
	if err != nil {
		return err
	}
	r, err := s.decompress(stream, true, allowance{})
	if err != nil {
		return errors.Join(err, stream.Close())
	}
	err = read(r)
	return errors.Join(err, r.Close(), stream.Close())
}

// formatOfMagic returns the binary format that a file starts as, or Unknown.
func formatOfMagic(head string) Format {
	isBinary := strings.ContainsFunc(head, func(r rune) bool { return r < '\t' || r > '\r' && r < 0x1a })
	switch {
	case (strings.HasPrefix(head, "PAR1") || strings.HasPrefix(head, "PARE")) && isBinary: // CSV may start with PARENT.
		return Parquet
	case strings.HasPrefix(head, "ARROW1\x00\x00"), strings.HasPrefix(head, "\xff\xff\xff\xff"):
		return Arrow
	}
	return Unknown
}

// padding is what to drop to leave the visible ASCII of UTF-8, UTF-16 and UTF-32, without a byte-order mark or the
// separators of a JSON text sequence.
var padding = strings.NewReplacer("\xef\xbb\xbf", "", "\xfe\xff", "", "\xff\xfe", "", "\x00", "",
	" ", "", "\t", "", "\r", "", "\n", "", "\x1e", "")

// formatOfText looks at the first two characters that count, since a CSV header may begin with "[id]".
func formatOfText(head string) Format {
	head = padding.Replace(head)
	if len(head) < 2 {
		return CSV
	}
	second := rune(head[1])
	startsObject := head[0] == '{' && strings.ContainsRune(`"}`, second)
	startsArray := head[0] == '[' && strings.ContainsRune(`{["]-0123456789`, second)
	if startsObject || startsArray {
		return JSON
	}
	return CSV
}
