package pqcore

import (
	"math/bits"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/pqcore/internal/encoding"
)

// pageDecoder is a ColumnReader's state within one data page.
type pageDecoder struct {
	levelBytes, valueBytes []byte // the page's body, from the file's scratch pool

	rep, def encoding.Hybrid
	// Where a row ends shows only in the entry after it, so repetition levels are decoded ahead.
	repAhead, repBuffer []uint16
	inRow               bool // whether an entry may continue a row

	values        encoding.Decoder
	typicalLength float64 // of this page's byte arrays

	// Decoders are kept from page to page, so that a page allocates nothing.
	plain      encoding.Plain
	plainBytes encoding.PlainBytes
	indexed    encoding.Indexed
	others     *otherDecoders
	output     encoding.Values // what a decoder appends to
}

// otherDecoders are for the less common encodings. They are allocated on first use, which keeps the readers of a wide
// table small.
type otherDecoders struct {
	plainBools  encoding.PlainBools
	runBools    encoding.RunBools
	split       encoding.Split
	delta32     encoding.Delta[uint32]
	delta64     encoding.Delta[uint64]
	deltaLength encoding.DeltaLength
	deltaBytes  encoding.DeltaBytes
	alp32       encoding.ALP[uint32]
	alp64       encoding.ALP[uint64]
}

func (r *ColumnReader) releasePage() {
	r.file.scratch.Put(r.levelBytes)
	r.file.scratch.Put(r.valueBytes)
	pool.Release(r.file.scratch, r.repBuffer)
	r.levelBytes = nil
	r.valueBytes = nil
	r.repBuffer = nil
	r.repAhead = nil
	r.values = nil
}

// loadPage decompresses the page whose header was read, and sets up its decoders.
func (r *ColumnReader) loadPage() (err error) {
	page := &r.page
	r.levelBytes, r.valueBytes, err = r.pages.body(page)
	if err != nil || page.Entries == 0 {
		return err
	}
	rep := r.levelBytes[:page.repSize]
	def := r.levelBytes[page.repSize:]
	data := r.valueBytes
	if page.Type == DataPage {
		if rep, data, err = cutLevels(data, r.column.MaxRep, page.repEncoding, page.Entries); err != nil {
			return err
		}
		if def, data, err = cutLevels(data, r.column.MaxDef, page.defEncoding, page.Entries); err != nil {
			return err
		}
	}
	if err := r.rep.Reset(rep, levelWidth(r.column.MaxRep)); err != nil {
		return err
	}
	if err := r.def.Reset(def, levelWidth(r.column.MaxDef)); err != nil {
		return err
	}
	return r.startValues(data)
}

// levelWidth returns the bits that each level takes.
func levelWidth(maxLevel int) int { return bits.Len(uint(maxLevel)) }

// cutLevels splits one kind of level off a v1 page.
func cutLevels(data []byte, maxLevel int, e Encoding, entries int) (runs, rest []byte, err error) {
	switch {
	case maxLevel == 0:
		return nil, data, nil
	case e == RLE:
		return encoding.CutPrefixed(data)
	case e == BitPacked:
		return encoding.FromBitPacked(data, levelWidth(maxLevel), entries)
	}
	return nil, nil, fault.Corrupt("levels cannot have the encoding %v", e)
}

// startValues points r.values at a decoder for the page's encoding.
func (r *ColumnReader) startValues(data []byte) error {
	e := r.page.Encoding
	physical := r.column.Type
	r.typicalLength = float64(len(data)) / float64(r.page.Entries)
	switch {
	case e > ALP:
		return fault.Unsupported("the page has the encoding %v, which Chevron does not read", e)
	case len(data) == 0: // a page of nulls needs no header for its values
		r.plain = encoding.Plain{Width: 1}
		r.values = &r.plain
	case e.isDictionary():
		if err := r.loadDictionary(); err != nil {
			return err
		}
		r.typicalLength = float64(len(r.dictionary.Data)) / float64(max(r.dictionary.Len(), 1))
		r.values = &r.indexed
		return r.indexed.Reset(data)
	case !e.suits(physical):
		return fault.Corrupt("%v values cannot have the encoding %v", physical, e)
	case r.indexed.KeepIndices:
		return fault.Corrupt("the page is %v, but the chunk says that all pages use its dictionary", e)
	case e == Plain && physical == ByteArray:
		r.typicalLength = max(r.typicalLength-4, 0)
		r.plainBytes = encoding.PlainBytes{Data: data}
		r.values = &r.plainBytes
	case e == Plain && physical != Boolean:
		r.plain = encoding.Plain{Data: data, Width: r.column.Width()}
		r.values = &r.plain
	default:
		return r.startOtherValues(e, data)
	}
	if len(data) > 0 && !e.isDictionary() {
		r.releaseDictionary() // writers that fall back do not return to it
	}
	return nil
}

func (r *ColumnReader) startOtherValues(e Encoding, data []byte) error {
	if r.others == nil {
		r.others = new(otherDecoders)
	}
	var decoder interface {
		encoding.Decoder
		Reset(data []byte) error
	}
	d := r.others
	switch {
	case e == Plain:
		d.plainBools = encoding.PlainBools{Data: data}
		r.values = &d.plainBools
		return nil
	case e == ByteStreamSplit:
		r.values = &d.split
		return d.split.Reset(data, r.column.Width())
	case e == RLE:
		decoder = &d.runBools
	case e == DeltaLengthByteArray:
		decoder = &d.deltaLength
	case e == DeltaByteArray:
		if !r.chunk.chainsPages() {
			d.deltaBytes.Forget()
		}
		decoder = &d.deltaBytes
	case e == ALP && r.column.Type == Float:
		decoder = &d.alp32
	case e == ALP:
		decoder = &d.alp64
	case r.column.Type == Int32:
		decoder = &d.delta32
	default:
		decoder = &d.delta64
	}
	r.values = decoder
	return decoder.Reset(data)
}
