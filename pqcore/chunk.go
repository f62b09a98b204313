package pqcore

import (
	"fmt"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// A Chunk is the metadata of one column in one row group. Callers must not change its fields.
type Chunk struct {
	Column   *Column
	RowGroup int
	Rows     int64
	Entries  int64 // pairs of levels: one for each value, null or empty list

	Offset     int64 // of the first page
	StoredSize int64
	Size       int64 // once decompressed
	// DictionarySize is the part of StoredSize before the first data page, or 0 if the metadata does not tell.
	DictionarySize int64
	Codec          Codec
	Encodings      []Encoding
	PageCounts     []PageCount // empty if the writer did not count
	Statistics     Statistics

	file                            *File
	offsetIndex, columnIndex, bloom extent
	sizes                           []byte        // the SizeStatistics, still encoded
	cipher                          *crypt.Cipher // nil unless the chunk is encrypted
}

// A PageCount is how many of a chunk's pages have one type and encoding.
type PageCount struct {
	Type     PageType
	Encoding Encoding
	Count    int
}

// An extent is a range of the file. Its offset is 0 if it is absent.
type extent struct{ offset, length int64 }

// Chunk decodes the metadata of one chunk. For an encrypted column that needs its key.
func (f *File) Chunk(rowGroup, column int) (*Chunk, error) {
	if rowGroup < 0 || rowGroup >= len(f.RowGroups) || column < 0 || column >= len(f.Schema.Columns) {
		return nil, fmt.Errorf("there is no column %d in row group %d", column, rowGroup)
	}
	group := &f.RowGroups[rowGroup]
	c := &Chunk{Column: f.Schema.Columns[column], RowGroup: rowGroup, Rows: group.Rows, Entries: -1, file: f}
	c.Statistics = unknownStatistics
	d := thrift.NewDecoder(f.footer[group.chunks[column]:])
	if err := c.decode(&d); err != nil {
		return nil, c.Wrap(err)
	}
	return c, nil
}

// Wrap returns err as an *Error at this chunk.
func (c *Chunk) Wrap(err error) error { return c.errorAt(-1, err) }

// errorAt is Wrap with a position in the file, or -1 for none.
func (c *Chunk) errorAt(offset int64, err error) error {
	return &Error{File: c.file.name, RowGroup: c.RowGroup, Column: c.Column.name(), Offset: offset, Err: err}
}

// decode reads a ColumnChunk, and checks its claims against the schema and the size of the file.
func (c *Chunk) decode(d *thrift.Decoder) error {
	var physical Type
	isEncrypted := c.file.encryptsUnmarkedChunks()
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldChunkFilePath | thrift.Binary:
			if path := d.Text(); path != "" {
				return fault.Unsupported("the data is in another file, %q; read that file", path)
			}
		case fieldChunkMetaData | thrift.Struct:
			physical = c.decodeMetadata(d)
		case fieldChunkOffsetIndexOffset | thrift.I64:
			c.offsetIndex.offset = d.Int64()
		case fieldChunkOffsetIndexLength | thrift.I32:
			c.offsetIndex.length = d.Int64()
		case fieldChunkColumnIndexOffset | thrift.I64:
			c.columnIndex.offset = d.Int64()
		case fieldChunkColumnIndexLength | thrift.I32:
			c.columnIndex.length = d.Int64()
		case fieldChunkCryptoMetadata | thrift.Struct, fieldChunkEncryptedColumnMetadata | thrift.Binary:
			isEncrypted = true
			d.Skip(f)
		default:
			d.Skip(f)
		}
	}
	if isEncrypted {
		metadata, err := c.unlock()
		if err != nil {
			return err
		}
		if metadata != nil { // It replaces the bare one that a plain footer has for readers with no key.
			*d = thrift.NewDecoder(metadata)
			c.Offset = 0
			c.DictionarySize = 0
			physical = c.decodeMetadata(d)
		}
	}
	mayExceedRows := c.Column.MaxRep > 0 && c.Rows != 0
	switch {
	case d.Err() != nil:
		return fault.Corrupt("the chunk's metadata is damaged: %w", d.Err())
	case physical != c.Column.Type:
		return fault.Corrupt("the chunk is %v, and the schema says %v", physical, c.Column.Type)
	case c.Entries < c.Rows || c.Entries > c.Rows && !mayExceedRows:
		return fault.Corrupt("the chunk claims %d values for %d rows", c.Entries, c.Rows)
	case c.Entries > 0 && (!c.file.holds(c.Offset, c.StoredSize) || c.Size < 0):
		return fault.Corrupt("the chunk claims %d bytes from byte %d, which the file does not have", c.StoredSize, c.Offset)
	}
	return nil
}

// decodeMetadata reads a ColumnMetaData, and returns the physical type that it names.
func (c *Chunk) decodeMetadata(d *thrift.Decoder) (physical Type) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldType | thrift.I32:
			physical = typeOf(d.Int())
		case fieldEncodings | thrift.List:
			c.Encodings = make([]Encoding, d.List(thrift.I32))
			for i := range c.Encodings {
				c.Encodings[i] = Encoding(d.Int())
			}
		case fieldCodec | thrift.I32:
			c.Codec = Codec(d.Int() + 1)
		case fieldNumValues | thrift.I64:
			c.Entries = d.Int64()
		case fieldTotalUncompressedSize | thrift.I64:
			c.Size = d.Int64()
		case fieldTotalCompressedSize | thrift.I64:
			c.StoredSize = d.Int64()
		case fieldDataPageOffset | thrift.I64, fieldDictionaryPageOffset | thrift.I64:
			c.addPageOffset(d.Int64())
		case fieldStatistics | thrift.Struct:
			c.Statistics = c.decodeStatistics(d)
		case fieldEncodingStats | thrift.List:
			c.PageCounts = decodeStructs(d, decodePageCount)
		case fieldGeospatialStatistics | thrift.Struct:
			c.Statistics.Geo = decodeGeoStatistics(d)
		case fieldBloomFilterOffset | thrift.I64:
			c.bloom.offset = d.Int64()
		case fieldBloomFilterLength | thrift.I32:
			c.bloom.length = d.Int64()
		case fieldSizeStatistics | thrift.Struct:
			start := d.Pos()
			d.Skip(f)
			c.sizes = d.Since(start)
		default:
			d.Skip(f)
		}
	}
	return physical
}

// addPageOffset takes in the offset of the first data page or of the dictionary page. Some writers leave either at 0 or
// point it at the other, so the chunk starts at the lesser, whichever field held it.
func (c *Chunk) addPageOffset(offset int64) {
	if offset <= 0 {
		return
	}
	if c.Offset <= 0 {
		c.Offset = offset
		return
	}
	first := min(offset, c.Offset)
	c.DictionarySize = max(offset, c.Offset) - first
	c.Offset = first
}

func decodePageCount(d *thrift.Decoder) (p PageCount) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldEncodingStatsPageType | thrift.I32:
			p.Type = PageType(d.Int())
		case fieldEncodingStatsEncoding | thrift.I32:
			p.Encoding = Encoding(d.Int())
		case fieldEncodingStatsCount | thrift.I32:
			p.Count = d.Int()
		default:
			d.Skip(f)
		}
	}
	return p
}

// DictionaryOnly reports whether the metadata shows that every value is in the chunk's dictionary.
func (c *Chunk) DictionaryOnly() bool {
	if len(c.PageCounts) > 0 {
		indexed := false
		for _, p := range c.PageCounts {
			if p.Type.holdsData() && !p.Encoding.isDictionary() {
				return false
			}
			indexed = indexed || p.Type.holdsData()
		}
		return indexed
	}
	// With RLE_DICTIONARY, PLAIN may be the dictionary page's encoding or a fallback, so only the old name is proof.
	return slices.Contains(c.Encodings, PlainDictionary) && !slices.ContainsFunc(c.Encodings, func(e Encoding) bool {
		return e != PlainDictionary && e != RLE && e != BitPacked
	})
}
