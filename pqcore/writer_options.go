package pqcore

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/rowgroup"
	"github.com/chevron/chevron/pqcore/internal/codec"
)

// WriteOptions configure a Writer. The zero value writes files that every engine reads.
type WriteOptions struct {
	Codec Codec // Snappy by default
	Level int   // of zstd, gzip or brotli; 0 is the codec's default

	// A page ends at PageSize bytes before encoding (1 MiB by default) or at PageRows rows (20,000).
	PageSize, PageRows int
	PageVersion        int // 1, the default, or 2
	// DictionarySize is the size at which a chunk's dictionary stops growing, 1 MiB by default.
	DictionarySize int
	// RowGroupRows is the most rows that the caller will put in a row group, 1,048,576 by default.
	// It only helps to tell early whether a dictionary will pay.
	RowGroupRows int64

	// Encodings fixes the encoding of some columns, by index. The others use a dictionary or PLAIN.
	Encodings map[int]Encoding
	// TryEncodings makes each chunk use whichever encoding compresses its first page best.
	TryEncodings bool
	// BloomFilters lists the columns, by index, that get one.
	BloomFilters []int
	// Geometries lists the columns, by index, that hold planar WKB without an annotation, as GeoParquet 1 has it.
	// They get GeoStatistics as annotated ones do.
	Geometries []int
	// SortedBy is recorded in each row group. The caller answers for its truth.
	SortedBy []SortingColumn
	// Encryption, unless nil, encrypts the file. Its paths are those of the schema, with the levels of lists and maps.
	Encryption *Encryption

	Threads   int       // one for each core by default
	Allocator Allocator // shares its idle buffers, if it is arrowbridge's recycler
}

const (
	defaultPageSize       = 1 << 20
	defaultPageRows       = 20_000
	defaultDictionarySize = 1 << 20
	maxPageOption         = 1 << 30
)

// Validate checks the options that do not depend on a schema.
func (o WriteOptions) Validate() error {
	switch {
	case o.PageSize < 0 || o.PageSize > maxPageOption || o.DictionarySize < 0 || o.DictionarySize > maxPageOption:
		return errors.New("the sizes of pages and dictionaries must be positive and at most 1 GiB")
	case o.PageRows < 0 || o.RowGroupRows < 0:
		return errors.New("the rows in pages and row groups must be positive")
	case o.PageVersion < 0 || o.PageVersion > 2:
		return fmt.Errorf("the page version must be 1 or 2, not %d", o.PageVersion)
	}
	if err := o.Encryption.validate(); err != nil {
		return err
	}
	return codec.Check(cmp.Or(o.Codec, Snappy).id(), o.Level)
}

func (o WriteOptions) validateFor(s *Schema) error {
	for _, column := range s.Columns {
		e, fixed := o.Encodings[column.Index]
		isReadOnly := e == PlainDictionary || e == ALP
		if fixed && (!e.suits(column.Type) || isReadOnly) {
			return fmt.Errorf("column %s is %v, which cannot have the encoding %v", column.name(), column.Type, e)
		}
	}
	for _, index := range o.BloomFilters {
		if index < 0 || index >= len(s.Columns) {
			return fmt.Errorf("there is no column %d for a Bloom filter", index)
		}
		if column := s.Columns[index]; column.Type == Boolean {
			return fmt.Errorf("column %s is boolean, which cannot have a Bloom filter", column.name())
		}
	}
	for _, index := range o.Geometries {
		if index < 0 || index >= len(s.Columns) || s.Columns[index].Type != ByteArray {
			return fmt.Errorf("there is no column %d of byte arrays for geometries", index)
		}
	}
	for _, key := range o.SortedBy {
		if key.Column < 0 || key.Column >= len(s.Columns) {
			return fmt.Errorf("there is no column %d to be sorted by", key.Column)
		}
	}
	return o.Validate()
}

func (o WriteOptions) withDefaults() WriteOptions {
	o.Codec = cmp.Or(o.Codec, Snappy)
	o.PageSize = cmp.Or(o.PageSize, defaultPageSize)
	o.PageRows = cmp.Or(o.PageRows, defaultPageRows)
	o.DictionarySize = cmp.Or(o.DictionarySize, defaultDictionarySize)
	o.RowGroupRows = cmp.Or(o.RowGroupRows, rowgroup.DefaultRows)
	o.Threads = parallel.Threads(o.Threads)
	return o
}
