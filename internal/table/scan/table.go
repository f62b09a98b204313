package scan

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// Requests is how many calls of a store run side by side, which hides the latency of a remote one.
const Requests = 32

// A Table is files, and the schema under which they are read.
type Table struct {
	Storage storage.Store
	// Schema has every column, those of partitions too. A column or a field that a file lacks is null in it, and one
	// of another type goes through conform.Caster. With a single file, nil stands for that file's schema.
	Schema *arrow.Schema
	// Partitions has the indices in Schema of the columns whose values are in File.Partition.
	Partitions []int
	// Match finds Schema's fields in a file, at every level. Stored fields have their id in the metadata
	// PARQUET:field_id. It is by name if nil.
	Match conform.Matcher
	Files []File
	// IsUnited is set if Schema was made of several that differ, so that a value may fail to fit it.
	IsUnited bool
	// Retyping, unless nil, casts the columns of each file before they get the types of Schema.
	// No filter may test those columns.
	Retyping *conform.Retyping
}

// Size returns the bytes of the files whose size is known.
func (t *Table) Size() (size int64) {
	for _, f := range t.Files {
		size += max(f.Size, 0)
	}
	return size
}

// A File is one file of a Table.
type File struct {
	Name      string // in the store
	Size      int64  // or storage.UnknownSize
	Partition []hive.Value
	// Open, unless nil, is called in place of the store's Open. Name is then only for messages.
	Open func(context.Context) (storage.File, error)
	// Rows, unless nil, gives the rows to keep, counted from the start of the file. It is called when the file is
	// opened, beside the calls for other files.
	Rows func(context.Context) ([]arrowbridge.RowRange, error)
	// RowGroups, unless nil, are the only ones to read.
	RowGroups []int
	// Fallbacks fill in columns by the places of the rows. They need RowGroups to be nil, and Rows in order.
	Fallbacks []Fallback
	// Schema is what Describe gave with the same options, or nil. It spares decoding the footer twice.
	Schema *arrow.Schema
	// Renamed, unless nil, gives the file's fields the names by which the table knows them. Schema is then its New.
	Renamed *conform.Renamed
	// Encryption and IsEmpty are what Describe gave, if a table's planning has asked. Reading needs neither.
	Encryption *pqcore.Encryption
	IsEmpty    bool // it has no row group
}

func (f *File) open(ctx context.Context, store storage.Store) (storage.File, error) {
	if f.Open != nil {
		return f.Open(ctx)
	}
	return store.Open(ctx, f.Name, f.Size)
}

// A Footer is what a file says of itself.
type Footer struct {
	Schema    *arrow.Schema
	CreatedBy string
	// Encryption, unless nil, names its columns as package protect does.
	Encryption *pqcore.Encryption
	// Stats count the reading of the footer.
	arrowbridge.Stats
}

// Describe reads the footer of a file, under opts' types and limits.
func Describe(ctx context.Context, store storage.Store, f File, opts arrowbridge.ReadOptions) (Footer, error) {
	file, err := f.open(ctx, store)
	if err != nil {
		return Footer{}, err
	}
	footer, err := readFooter(ctx, file, footerOptions(&opts, &f))
	return footer, errors.Join(err, file.Close())
}

func readFooter(ctx context.Context, file storage.File, opts arrowbridge.ReadOptions) (Footer, error) {
	r, err := arrowbridge.NewReader(ctx, file, file.Size(), opts)
	if err != nil {
		return Footer{}, err
	}
	defer r.Release()
	footer := Footer{Schema: r.Schema(), CreatedBy: r.Footer().CreatedBy, Stats: r.Stats()}
	if e := r.Footer().Encryption(); e != nil {
		footer.Encryption = protect.NewRule(e, footer.Schema.Fields()).Encryption()
	}
	return footer, nil
}
