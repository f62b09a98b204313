package arrowbridge

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/pqcore"
)

// WriteOptions configure a Writer. The zero value writes files that every engine reads.
type WriteOptions struct {
	// Codec compresses the pages, with Snappy by default.
	Codec pqcore.Codec
	// Level is the compression level of zstd, gzip or brotli. Zero is the codec's default.
	Level int

	// A row group ends at RowGroupSize stored bytes (128 MiB by default) or at RowGroupRows rows (1,048,576).
	RowGroupSize, RowGroupRows int64
	// A page ends at PageSize bytes before encoding (1 MiB by default) or at PageRows rows (20,000).
	PageSize, PageRows int
	// DictionarySize is the size at which a column chunk's dictionary stops growing, 1 MiB by default.
	DictionarySize int
	// PageVersion is 1, the default, or 2.
	PageVersion int
	// Encodings fixes the encoding of the columns that it names, by paths as in ReadOptions.Columns.
	Encodings map[string]pqcore.Encoding
	// OptimizeSize picks each column chunk's encoding by trial, and changes the defaults to zstd at level 3, pages
	// of 131,072 rows and dictionaries of 2 MiB. pyarrow, DuckDB and Polars read the result; older engines may not.
	OptimizeSize bool
	// BloomColumns lists the columns that get Bloom filters. A struct, a list or a map stands for its leaves that are
	// not boolean. One leaf can also be named by its path in the file, such as attrs.key_value.key.
	BloomColumns []string
	// SortedBy is recorded in each row group, for readers to rely on. The caller answers for its truth.
	SortedBy []SortKey
	// Metadata goes into the footer, over the schema's own metadata.
	Metadata map[string]string
	// ReplaceInvalidUTF8 writes U+FFFD for each run of bytes that is not UTF-8, in text values and in Metadata.
	// By default such text is an error. SortedBy must be true of the text as it is written.
	ReplaceInvalidUTF8 bool
	// Encryption, unless nil, encrypts the file. Its paths are as in ReadOptions.Columns.
	Encryption *pqcore.Encryption

	// Threads is the number of encoding goroutines, one for each core by default.
	Threads int
	// Memory bounds the bytes that the Writer holds, 1 GiB by default. A low bound makes row groups smaller.
	Memory int64
	// Allocator may be the recycler that the batches come from. The Writer then shares its idle buffers.
	Allocator memory.Allocator
	// Async lets Write return before its batch is encoded, which is faster on many cores. The Writer retains the
	// batch, whose buffers must not change, and a later call may return the error of a bad value, which then sticks.
	Async bool
}

// A SortKey is one column of the order that rows are in. Nulls come last in both directions.
type SortKey struct {
	Column     string
	Descending bool
}

// Validate checks the options that do not depend on a schema, as NewWriter does.
func (o WriteOptions) Validate() error {
	if o.RowGroupSize < 0 || o.Memory < 0 {
		return errors.New("the size of row groups and the memory must be positive")
	}
	return o.core().Validate()
}

// The defaults that OptimizeSize changes.
const (
	optimizedPageRows       = 1 << 17
	optimizedDictionarySize = 2 << 20
	optimizedZstdLevel      = 3
)

// core returns the options for pqcore that do not depend on a schema.
func (o WriteOptions) core() pqcore.WriteOptions {
	if o.OptimizeSize {
		o.PageRows = cmp.Or(o.PageRows, optimizedPageRows)
		o.DictionarySize = cmp.Or(o.DictionarySize, optimizedDictionarySize)
		o.Codec = cmp.Or(o.Codec, pqcore.Zstd)
		if o.Codec == pqcore.Zstd {
			o.Level = cmp.Or(o.Level, optimizedZstdLevel)
		}
	}
	return pqcore.WriteOptions{
		Codec: o.Codec, Level: o.Level, PageSize: o.PageSize, PageRows: o.PageRows, PageVersion: o.PageVersion,
		DictionarySize: o.DictionarySize, RowGroupRows: o.RowGroupRows, TryEncodings: o.OptimizeSize, Threads: o.Threads,
		Encryption: o.Encryption,
	}
}

// resolveColumns turns the options' paths into core's indices. A path that names a struct stands for all its leaves.
func (o WriteOptions) resolveColumns(core *pqcore.WriteOptions, stored *pqcore.Schema) error {
	if len(o.Encodings)+len(o.BloomColumns)+len(o.SortedBy) == 0 {
		return nil
	}
	encoded := slices.Sorted(maps.Keys(o.Encodings)) // a struct comes before its fields, so that theirs win
	paths := slices.Clone(encoded)
	for _, key := range o.SortedBy {
		paths = append(paths, key.Column)
	}
	leaves, err := findLeaves(stored, paths)
	if err != nil {
		return err
	}

	core.Encodings = map[int]pqcore.Encoding{}
	for _, path := range encoded {
		for _, leaf := range leaves[path] {
			core.Encodings[leaf.column.Index] = o.Encodings[path]
		}
	}
	if core.BloomFilters, err = findBloomLeaves(stored, o.BloomColumns); err != nil {
		return err
	}
	for _, key := range o.SortedBy {
		for _, leaf := range leaves[key.Column] {
			sorting := pqcore.SortingColumn{Column: leaf.column.Index, Descending: key.Descending}
			core.SortedBy = append(core.SortedBy, sorting)
		}
	}
	return nil
}

// findBloomLeaves returns the indices of the columns that get Bloom filters.
func findBloomLeaves(stored *pqcore.Schema, paths []string) (indices []int, err error) {
	// A path that spells out the levels of a list or a map is the only way to name a map's keys alone.
	repeated := map[string]int{}
	for _, column := range stored.Columns {
		if column.MaxRep > 0 {
			repeated[colpath.Format(column.Path()...)] = column.Index
		}
	}
	var named []string
	for _, path := range paths {
		if index, ok := repeated[path]; ok {
			indices = append(indices, index)
		} else {
			named = append(named, path)
		}
	}
	leaves, err := findLeaves(stored, named)
	if err != nil {
		return nil, err
	}
	for _, path := range named {
		hashable := slices.DeleteFunc(slices.Clone(leaves[path]), func(leaf *arrayNode) bool {
			return leaf.column.Type == pqcore.Boolean
		})
		if len(hashable) == 0 {
			hashable = leaves[path] // The writer refuses these, and says why.
		}
		for _, leaf := range hashable {
			indices = append(indices, leaf.column.Index)
		}
	}
	return indices, nil
}

// findLeaves returns the leaves under each path, as a Reader of the file would find them.
func findLeaves(stored *pqcore.Schema, paths []string) (map[string][]*arrayNode, error) {
	columns, schema := new(schemaReader).read(stored, nil)
	routes, err := arrays.Locate(schema, paths)
	if err != nil {
		return nil, err
	}
	leaves := make(map[string][]*arrayNode, len(paths))
	for i, route := range routes {
		leaves[paths[i]] = leavesOf([]*arrayNode{nodeAt(columns, route)})
	}
	return leaves, nil
}
