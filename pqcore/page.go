package pqcore

import (
	"errors"

	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// PageType says what a page holds.
type PageType int

// The page types, with the format's numbers.
const (
	DataPage PageType = iota
	IndexPage
	DictionaryPage
	DataPageV2
)

// String returns the format's name.
func (t PageType) String() string {
	return nameOf(t, "DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2")
}

func (t PageType) holdsData() bool { return t == DataPage || t == DataPageV2 }

// A Page is the header of a page.
type Page struct {
	Type     PageType
	Encoding Encoding
	Entries  int // pairs of levels, or a dictionary's values
	HasCRC   bool

	Offset     int64 // of the header
	HeaderSize int
	StoredSize int // of the body
	Size       int // of the body, once decompressed

	ordinal                  int // among the data pages of an encrypted chunk
	crc                      uint32
	repEncoding, defEncoding Encoding // only a v1 page names them

	// In v2 the levels come first and are never compressed.
	repSize, defSize int
	nulls, rows      int
	uncompressed     bool
}

// end returns the offset after the page.
func (p *Page) end() int64 { return p.Offset + int64(p.HeaderSize) + int64(p.StoredSize) }

var errPageHeader = errors.New("its sizes or counts are missing or negative")

// decode reads the PageHeader at the start of b, and keeps only the Offset of p. Required fields start as -1, so that a
// missing one is noticed.
func (p *Page) decode(b []byte) error {
	*p = Page{Type: -1, Entries: -1, Size: -1, StoredSize: -1, Offset: p.Offset}
	d := thrift.NewDecoder(b)
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch {
		case f == fieldPageType|thrift.I32:
			p.Type = PageType(d.Int())
		case f == fieldPageUncompressedSize|thrift.I32:
			p.Size = d.Int()
		case f == fieldPageCompressedSize|thrift.I32:
			p.StoredSize = d.Int()
		case f == fieldPageCRC|thrift.I32:
			p.crc = uint32(d.Int32())
			p.HasCRC = true
		case f == fieldPageDataHeader|thrift.Struct && p.Type == DataPage:
			p.decodeV1(&d)
		case f == fieldPageDictionaryHeader|thrift.Struct && p.Type == DictionaryPage:
			p.decodeDictionary(&d)
		case f == fieldPageDataHeaderV2|thrift.Struct && p.Type == DataPageV2:
			p.decodeV2(&d)
		default:
			d.Skip(f)
		}
	}
	p.HeaderSize = d.Pos()
	if !p.hasValidSizes() {
		d.Fail(errPageHeader)
	}
	return d.Err()
}

// hasValidSizes reports whether the header had its required fields, and whether the levels fit in the body.
func (p *Page) hasValidSizes() bool {
	if p.Type < 0 || p.Size < 0 || p.StoredSize < 0 {
		return false
	}
	needsCount := p.Type.holdsData() || p.Type == DictionaryPage
	if needsCount && p.Entries < 0 {
		return false
	}
	return p.repSize >= 0 && p.defSize >= 0 && p.repSize+p.defSize <= min(p.Size, p.StoredSize)
}

func (p *Page) decodeV1(d *thrift.Decoder) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldV1NumValues | thrift.I32:
			p.Entries = d.Int()
		case fieldV1Encoding | thrift.I32:
			p.Encoding = Encoding(d.Int())
		case fieldV1DefinitionLevelEncoding | thrift.I32:
			p.defEncoding = Encoding(d.Int())
		case fieldV1RepetitionLevelEncoding | thrift.I32:
			p.repEncoding = Encoding(d.Int())
		default:
			d.Skip(f)
		}
	}
}

func (p *Page) decodeDictionary(d *thrift.Decoder) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldDictionaryNumValues | thrift.I32:
			p.Entries = d.Int()
		case fieldDictionaryEncoding | thrift.I32:
			p.Encoding = Encoding(d.Int())
		default:
			d.Skip(f)
		}
	}
}

func (p *Page) decodeV2(d *thrift.Decoder) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldV2NumValues | thrift.I32:
			p.Entries = d.Int()
		case fieldV2Encoding | thrift.I32:
			p.Encoding = Encoding(d.Int())
		case fieldV2DefinitionLevelsByteLength | thrift.I32:
			p.defSize = d.Int()
		case fieldV2RepetitionLevelsByteLength | thrift.I32:
			p.repSize = d.Int()
		case fieldV2IsCompressed | thrift.Bool:
			p.uncompressed = !d.Bool()
		default:
			d.Skip(f)
		}
	}
}

func (p *Page) encode(e *thrift.Encoder) {
	e.Int32(fieldPageType, int(p.Type))
	e.Int32(fieldPageUncompressedSize, p.Size)
	e.Int32(fieldPageCompressedSize, p.StoredSize)
	if p.HasCRC {
		e.Int32(fieldPageCRC, int(int32(p.crc)))
	}
	switch p.Type {
	case DictionaryPage:
		e.Struct(fieldPageDictionaryHeader, func() {
			e.Int32(fieldDictionaryNumValues, p.Entries)
			e.Int32(fieldDictionaryEncoding, int(p.Encoding))
		})
	case DataPageV2:
		e.Struct(fieldPageDataHeaderV2, func() {
			e.Int32(fieldV2NumValues, p.Entries)
			e.Int32(fieldV2NumNulls, p.nulls)
			e.Int32(fieldV2NumRows, p.rows)
			e.Int32(fieldV2Encoding, int(p.Encoding))
			e.Int32(fieldV2DefinitionLevelsByteLength, p.defSize)
			e.Int32(fieldV2RepetitionLevelsByteLength, p.repSize)
			e.Bool(fieldV2IsCompressed, !p.uncompressed)
		})
	default:
		e.Struct(fieldPageDataHeader, func() {
			e.Int32(fieldV1NumValues, p.Entries)
			e.Int32(fieldV1Encoding, int(p.Encoding))
			e.Int32(fieldV1DefinitionLevelEncoding, int(RLE))
			e.Int32(fieldV1RepetitionLevelEncoding, int(RLE))
		})
	}
}
