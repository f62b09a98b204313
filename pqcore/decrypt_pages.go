package pqcore

import (
	"hash/crc32"
	"math"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore/internal/crypt"
)

// modules names the header and the body of a page.
func (p *Page) modules() (header, body crypt.Module) {
	if p.Type == DictionaryPage {
		return crypt.Module{Kind: crypt.DictionaryPageHeader}, crypt.Module{Kind: crypt.DictionaryPage}
	}
	return crypt.Module{Kind: crypt.DataPageHeader, Page: p.ordinal}, crypt.Module{Kind: crypt.DataPage, Page: p.ordinal}
}

// encryptedHeader is header for an encrypted chunk.
func (p *pageReader) encryptedHeader(page *Page, offset int64) error {
	chunk := p.chunk
	b, err := p.fetch(offset, crypt.LengthSize, headerGuess)
	if err != nil {
		return err
	}
	size := crypt.Size(b)
	if size > chunk.Offset+chunk.StoredSize-offset || size > int64(chunk.file.limits.PageSize) {
		return chunk.errTampered("the page's header")
	}
	if b, err = p.fetch(offset, int(size), 0); err != nil {
		return err
	}
	header, err := chunk.cipher.Open(b[:size], crypt.Module{Kind: crypt.DataPageHeader, Page: p.ordinal})
	if err != nil && offset == chunk.Offset { // Writers' offsets do not reliably tell whether a dictionary is first.
		header, err = chunk.cipher.Open(b[:size], crypt.Module{Kind: crypt.DictionaryPageHeader})
	}
	if err != nil {
		return chunk.errTampered("the page's header")
	}
	if err := page.decode(header); err != nil {
		return fault.Corrupt("the page header is damaged: %w", err)
	}
	page.HeaderSize = int(size)
	if chunk.file.decryptor.isDuckDB {
		page.StoredSize = min(page.StoredSize, math.MaxInt32-crypt.Overhead) + crypt.Overhead
	}
	page.ordinal = p.ordinal
	if page.Type.holdsData() {
		p.ordinal++
	}
	return nil
}

// decryptBody returns the levels of a v2 page and the rest of its body. It decrypts within the window, which is safe
// because a pageReader only moves forward until it is released.
func (p *pageReader) decryptBody(page *Page, stored []byte) (levels, rest []byte, err error) {
	cipher := p.chunk.cipher
	levelsSize := page.repSize + page.defSize
	// Arrow's writers encrypt a v2 page whole, and parquet-java leaves its levels in front of the module.
	hasPlainLevels := levelsSize > 0 && crypt.Size(stored) != int64(len(stored))
	// A tag makes the CRC needless. In bytes that no tag covers, the CRC in the authenticated header shows accidents.
	needsCRC := cipher.CTRPages || hasPlainLevels
	if needsCRC && page.HasCRC && crc32.ChecksumIEEE(stored) != page.crc {
		return nil, nil, fault.Tampered("the page has changed since it was written: it fails its CRC checksum")
	}
	if hasPlainLevels {
		levels = stored[:levelsSize]
		stored = stored[levelsSize:]
		levelsSize = 0
	}
	_, module := page.modules()
	rest, err = cipher.OpenInPlace(stored, module)
	if err != nil || len(rest) < levelsSize {
		return nil, nil, p.chunk.errPageFails()
	}
	if levelsSize > 0 {
		return rest[:levelsSize], rest[levelsSize:], nil
	}
	return levels, rest, nil
}

// errPageFails explains a page's body that fails after its header has passed.
//
// With a plain footer, Arrow C++ names AES_GCM_V1 even where it wrote CTR pages, and cannot read the file back. Trying
// CTR on a page that fails would let anyone strip the tags of a true GCM file.
func (c *Chunk) errPageFails() error {
	f := c.file
	if d := f.decryptor; d.plainFooter && d.algorithm == AESGCM && strings.HasPrefix(f.CreatedBy, "parquet-cpp") {
		return fault.Tampered("the page fails authentication under the right key: it has changed since it was " +
			"written, or its writer used AES_GCM_CTR_V1 with a plain footer, which Arrow C++ records wrongly")
	}
	return c.errTampered("the page")
}
