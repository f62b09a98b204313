package pqcore

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/version"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// createdBy has the form that parquet-java can parse. Otherwise it would discard the bounds of binary columns.
const createdBy = "chevron version " + version.Number + " (build v" + version.Number + ")"

// formatVersion is 1 whatever the pages hold, as the format advises for the sake of old readers.
const formatVersion = 1

// A rowGroupRecord is what the end of the file needs of a row group. It is kept encoded, because a wide table has
// millions of chunks.
type rowGroupRecord struct {
	rows, offset, size, storedSize         int64
	metadata, columnIndexes, offsetIndexes section
	sealedMetadata                         section // only in an encrypted file
	sortedBy                               []SortingColumn
	ordinal                                int
}

// A section holds one encoded Thrift struct, or none, for each column of a row group, side by side.
type section struct {
	bytes  []byte
	ends   []int
	offset int64 // once it is in the file
}

// newSection calls appendStruct for each column. The section has no room to grow.
func (w *Writer) newSection(columns int, appendStruct func(b []byte, column int) []byte) section {
	b := w.scratch.encoded[:0]
	ends := make([]int, columns)
	for column := range columns {
		b = appendStruct(b, column)
		ends[column] = len(b)
	}
	w.scratch.encoded = b
	return section{bytes: slices.Clone(b), ends: ends}
}

// span returns where a column's struct is in bytes.
func (s *section) span(column int) (from, to int) {
	if column > 0 {
		from = s.ends[column-1]
	}
	return from, s.ends[column]
}

// of returns a column's struct.
func (s *section) of(column int) []byte {
	from, to := s.span(column)
	return s.bytes[from:to]
}

// extent returns where a column's struct is in the file.
func (s *section) extent(column int) extent {
	from, to := s.span(column)
	if from == to {
		return extent{}
	}
	return extent{s.offset + int64(from), int64(to - from)}
}

// writeFooter ends the file: all column indexes, all offset indexes, the FileMetaData and the trailer.
func (w *Writer) writeFooter() error {
	for i, group := range w.groups {
		w.groups[i].columnIndexes.offset = w.write(group.columnIndexes.bytes).offset
	}
	for i, group := range w.groups {
		w.groups[i].offsetIndexes.offset = w.write(group.offsetIndexes.bytes).offset
	}
	w.footerAt = w.offset
	const usualFooter = 8 << 10
	scratch := w.pool.Get(usualFooter)
	defer w.pool.Put(scratch)
	if w.encryptor != nil {
		w.writeProtectedFooter(thrift.Encode(w.encodeFileMetadata))
	} else if err := thrift.EncodeTo(appender{w}, scratch, w.encodeFileMetadata); err != nil {
		return err
	}
	length := w.offset - w.footerAt
	if length > math.MaxInt32 {
		return fault.Limit("the footer would be over 2 GiB; larger row groups make it smaller")
	}
	w.write(append(binary.LittleEndian.AppendUint32(scratch[:0], uint32(length)), w.encryptor.magic()...))
	return w.out.Flush()
}

func (w *Writer) encodeFileMetadata(e *thrift.Encoder) {
	var rows int64
	for i := range w.groups {
		rows += w.groups[i].rows
	}
	e.Int32(fieldFileVersion, formatVersion)
	w.schema.encode(e, fieldFileSchema)
	e.Int64(fieldFileNumRows, rows)
	encodeStructs(e, fieldFileRowGroups, w.groups, func(group *rowGroupRecord) { w.encodeRowGroup(e, group) })
	if len(w.metadata) > 0 {
		encodeStructs(e, fieldFileKeyValueMetadata, w.metadata, func(kv *KeyValue) {
			e.Text(fieldKeyValueKey, kv.Key)
			e.Text(fieldKeyValueValue, kv.Value)
		})
	}
	e.Text(fieldFileCreatedBy, createdBy)
	encodeStructs(e, fieldFileColumnOrders, w.schema.Columns, func(**Column) { e.Struct(int16(typeOrder), nil) })
	if w.encryptor != nil && w.encryptor.plainFooter {
		w.encryptor.encode(e, fieldFileAlgorithm, fieldFileSigningKeyMetadata)
	}
}

// Footer returns the metadata that Close wrote, as Open would find it. The File has no bytes to read, so its pages,
// page indexes and Bloom filters give an error.
func (w *Writer) Footer() (*File, error) {
	if !w.finished {
		return nil, errors.New("the Parquet writer has no footer until Close has succeeded")
	}
	f := newFile(footerOnly{}, ReadOptions{})
	f.footer = thrift.Encode(w.encodeFileMetadata)
	f.footerAt = w.footerAt
	if e := w.encryptor; e != nil {
		f.decryptor = &decryptor{fileCrypto: e.fileCrypto, keys: e.keys, givenPrefix: e.prefix, authentic: true}
	}
	if err := f.decodeFooter(nil); err != nil {
		return nil, err
	}
	f.legacy = f.findCalendar()
	return f, nil
}

// footerOnly is the source of a File that a Writer describes.
type footerOnly struct{}

func (footerOnly) ReadAt([]byte, int64) (int, error) {
	return 0, errors.New("only the footer is known; open the file to read more")
}

// An appender is Writer.write as an io.Writer.
type appender struct{ file *Writer }

func (a appender) Write(b []byte) (int, error) { return int(a.file.write(b).length), nil }

func encodeStructs[T any](e *thrift.Encoder, id int16, list []T, encode func(*T)) {
	e.List(id, thrift.Struct, len(list))
	for i := range list {
		e.Struct(thrift.Element, func() { encode(&list[i]) })
	}
}

func (w *Writer) encodeRowGroup(e *thrift.Encoder, g *rowGroupRecord) {
	e.List(fieldRowGroupColumns, thrift.Struct, len(g.metadata.ends))
	for column := range g.metadata.ends {
		e.Struct(thrift.Element, func() {
			e.Int64(fieldChunkFileOffset, 0) // deprecated, but required
			if metadata := g.metadata.of(column); len(metadata) > 0 {
				e.Encoded(fieldChunkMetaData, metadata)
			}
			g.offsetIndexes.extent(column).encode(e, fieldChunkOffsetIndexOffset, fieldChunkOffsetIndexLength)
			g.columnIndexes.extent(column).encode(e, fieldChunkColumnIndexOffset, fieldChunkColumnIndexLength)
			if w.encryptor.encrypts(column) {
				stated := w.encryptor.columns[column].chunkCrypto
				stated.metadata = g.sealedMetadata.of(column)
				stated.encode(e, w.schema.Columns[column])
			}
		})
	}
	e.Int64(fieldRowGroupTotalByteSize, g.size)
	e.Int64(fieldRowGroupNumRows, g.rows)
	if len(g.sortedBy) > 0 {
		encodeStructs(e, fieldRowGroupSortingColumns, g.sortedBy, func(key *SortingColumn) {
			e.Int32(fieldSortingColumnIdx, key.Column)
			e.Bool(fieldSortingDescending, key.Descending)
			e.Bool(fieldSortingNullsFirst, key.NullsFirst)
		})
	}
	e.Int64(fieldRowGroupFileOffset, g.offset)
	e.Int64(fieldRowGroupTotalCompressedSize, g.storedSize)
	if w.encryptor != nil {
		e.Int16(fieldRowGroupOrdinal, g.ordinal)
	}
}

// encodeBareMetadata writes the fields of a ColumnMetaData that may stand in the clear for an encrypted column.
// Nothing that describes its values belongs here.
func (c *chunkRecord) encodeBareMetadata(e *thrift.Encoder) {
	e.Int32(fieldType, c.Column.Type.number())
	e.List(fieldEncodings, thrift.I32, len(c.Encodings))
	for _, used := range c.Encodings {
		e.Int32(thrift.Element, int(used))
	}
	c.Column.encodePath(e, fieldPathInSchema)
	e.Int32(fieldCodec, int(c.Codec.id()))
	e.Int64(fieldNumValues, c.Entries)
	e.Int64(fieldTotalUncompressedSize, c.Size)
	e.Int64(fieldTotalCompressedSize, c.StoredSize)
	e.Int64(fieldDataPageOffset, c.firstDataPage)
	if c.Offset != c.firstDataPage {
		e.Int64(fieldDictionaryPageOffset, c.Offset)
	}
}

func (c *Column) encodePath(e *thrift.Encoder, id int16) {
	path := c.Path()
	e.List(id, thrift.Binary, len(path))
	for _, name := range path {
		e.Text(thrift.Element, name)
	}
}

// encodeMetadata writes a ColumnMetaData.
func (c *chunkRecord) encodeMetadata(e *thrift.Encoder) {
	c.encodeBareMetadata(e)
	e.Struct(fieldStatistics, func() { c.Statistics.encode(e) })
	if len(c.PageCounts) > 0 { // a copied chunk may have none
		encodeStructs(e, fieldEncodingStats, c.PageCounts, func(p *PageCount) {
			e.Int32(fieldEncodingStatsPageType, int(p.Type))
			e.Int32(fieldEncodingStatsEncoding, int(p.Encoding))
			e.Int32(fieldEncodingStatsCount, p.Count)
		})
	}
	c.bloom.encode(e, fieldBloomFilterOffset, fieldBloomFilterLength)
	c.encodeSizes(e)
	if geo := c.Statistics.Geo; geo != nil {
		e.Struct(fieldGeospatialStatistics, func() { geo.encode(e) })
	}
}

// encode writes the extent as two fields, unless it is absent.
func (x extent) encode(e *thrift.Encoder, offsetField, lengthField int16) {
	if x.offset > 0 {
		e.Int64(offsetField, x.offset)
		e.Int32(lengthField, int(x.length))
	}
}
