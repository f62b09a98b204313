package arrowbridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/memo"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/pqcore"
)

// A File is a Parquet file whose footer is parsed once for any number of Readers. It keeps the statistics, page
// indexes and Bloom filters that they have used. It is safe for concurrent use, and needs no closing.
type File struct {
	source   io.ReaderAt
	size     int64
	defaults ReadOptions

	// These are nil in the File that NewReader makes for a single Reader.
	core    *pqcore.File
	bounds  *memo.Cache[boundsKey, boundedPages]
	scratch *sync.Pool // of the *pool.Pool that each Reader decompresses pages into

	mappings sync.Map // from a layout to its *mapping
}

// NewFile parses the footer of the size bytes in file, which must stay open and unchanged while Readers use it.
//
// The options are the defaults for those Readers, and may not choose columns or rows. The File's caches take up to an
// eighth of their Memory.
func NewFile(file io.ReaderAt, size int64, opts ReadOptions) (*File, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	choosesRows := !opts.Filter.IsZero() || opts.RowGroups != nil || opts.Rows != nil || opts.Limit != nil
	if choosesRows || opts.Columns != nil || opts.Schema != nil {
		return nil, errors.New("columns and rows are chosen by the options of File.NewReader, not of NewFile")
	}
	cacheSize := resources.FileCache(cmp.Or(opts.Memory, resources.DefaultMemory))
	core, err := pqcore.Open(file, size, pqcore.ReadOptions{
		Name: opts.Name, Limits: opts.Limits, CacheSize: cacheSize, Decryption: opts.Decryption,
	})
	if err != nil {
		return nil, err
	}
	return &File{
		source:   file,
		size:     size,
		defaults: opts,
		core:     core,
		bounds:   memo.New[boundsKey, boundedPages](cacheSize),
		scratch:  &sync.Pool{New: func() any { return new(pool.Pool) }},
	}, nil
}

// NewReader returns a Reader of the file, and reads nothing. Release it when done. An option that is zero has the
// value that NewFile was given.
func (f *File) NewReader(ctx context.Context, opts ReadOptions) (*Reader, error) {
	defaults := &f.defaults
	opts.BatchRows = cmp.Or(opts.BatchRows, defaults.BatchRows)
	opts.Strings = cmp.Or(opts.Strings, defaults.Strings)
	opts.Int96Unit = cmp.Or(opts.Int96Unit, defaults.Int96Unit)
	opts.SparkInstants = opts.SparkInstants || defaults.SparkInstants
	opts.Threads = cmp.Or(opts.Threads, defaults.Threads)
	opts.Memory = cmp.Or(opts.Memory, defaults.Memory)
	opts.Decryption = defaults.Decryption
	opts.TempDir = cmp.Or(opts.TempDir, defaults.TempDir)
	opts.Name = cmp.Or(opts.Name, defaults.Name)
	opts.Limits.FooterSize = cmp.Or(opts.Limits.FooterSize, defaults.Limits.FooterSize)
	opts.Limits.PageSize = cmp.Or(opts.Limits.PageSize, defaults.Limits.PageSize)
	opts.Limits.RowSize = cmp.Or(opts.Limits.RowSize, defaults.Limits.RowSize)
	if opts.Allocator == nil {
		opts.Allocator = defaults.Allocator
	}
	if opts.Notice == nil {
		opts.Notice = defaults.Notice
	}
	return f.newReader(ctx, &opts)
}

// Schema returns the schema of all the file's columns.
func (f *File) Schema() *arrow.Schema {
	return f.mappingFor(context.Background(), f.core, &f.defaults).schema
}

// Footer returns the file's rows, row groups, chunks and metadata as Parquet has them.
func (f *File) Footer() *pqcore.File { return f.core }

// open returns the file as one Reader sees it: through its own source, and into its own memory.
func (f *File) open(
	source io.ReaderAt, opts *ReadOptions, mem memory.Allocator, scratch *pool.Pool,
) (*pqcore.File, error) {
	coreOpts := pqcore.ReadOptions{Name: opts.Name, Limits: opts.Limits, Allocator: mem, Decryption: opts.Decryption}
	if f.core == nil {
		return pqcore.Open(source, f.size, coreOpts)
	}
	if _, isRecycler := mem.(*pool.Pool); !isRecycler {
		coreOpts.Allocator = pool.Paired{Allocator: mem, Scratch: scratch}
	}
	return f.core.View(source, coreOpts), nil
}

// borrowScratch returns the pool for a Reader's own buffers, and where to put it back unless that is nil. A look-up
// would spend more on fresh buffers than on decoding into them.
func (f *File) borrowScratch(mem memory.Allocator) (scratch *pool.Pool, lender *sync.Pool) {
	if _, isRecycler := mem.(*pool.Pool); isRecycler || f.scratch == nil {
		return pool.For(mem), nil
	}
	return f.scratch.Get().(*pool.Pool), f.scratch
}

// A layout is the options that have a say in a file's Arrow types.
type layout struct {
	strings       StringLayout
	hasInt96Unit  bool
	int96Unit     arrow.TimeUnit
	sparkInstants bool
}

// A mapping is a file's columns in one layout. It does not change.
type mapping struct {
	columns []*arrayNode
	schema  *arrow.Schema
	notices []string // which each Reader passes on
}

func (f *File) mappingFor(ctx context.Context, core *pqcore.File, opts *ReadOptions) *mapping {
	key := layout{strings: opts.Strings, sparkInstants: opts.SparkInstants}
	if opts.Int96Unit != nil {
		key.hasInt96Unit = true
		key.int96Unit = *opts.Int96Unit
	}
	if known, ok := f.mappings.Load(key); ok {
		return known.(*mapping)
	}
	mapper := schemaReader{strings: opts.Strings, int96Unit: opts.Int96Unit, notices: notice.NewBoard(ctx, nil)}
	if opts.SparkInstants && slices.ContainsFunc(core.Metadata, isOfSpark) {
		mapper.int96Zone = "UTC"
	}
	m := new(mapping)
	m.columns, m.schema = mapper.read(core.Schema, core.Metadata)
	m.notices = mapper.notices.Messages()
	first, _ := f.mappings.LoadOrStore(key, m)
	return first.(*mapping)
}
