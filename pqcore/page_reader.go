package pqcore

import (
	"errors"
	"hash/crc32"
	"iter"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore/internal/codec"
	"github.com/chevron/chevron/pqcore/internal/encoding"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

const (
	// headerGuess more bytes are read with each page, so that the next header needs no read of its own.
	headerGuess = 256
	// Small pages are read smallRead bytes at a time.
	smallRead = 16 << 10
)

// A pageReader reads a chunk's pages through a window on the file, which holds about one page.
type pageReader struct {
	chunk    *Chunk
	window   []byte
	windowAt int64
	// readAheadEnd is where reading ahead stops. A page may pass it: early parquet-mr understated the size of chunks.
	readAheadEnd int64
	ordinal      int // of the next data page, which an encrypted one is bound to
}

func newPageReader(c *Chunk) pageReader {
	return pageReader{chunk: c, readAheadEnd: c.Offset + c.StoredSize}
}

// buffered returns what the window holds from offset.
func (p *pageReader) buffered(offset int64) []byte {
	if offset < p.windowAt || offset > p.windowAt+int64(len(p.window)) {
		return nil
	}
	return p.window[offset-p.windowAt:]
}

// fetch returns at least n bytes from offset, and reads up to extra more if it has to read at all.
func (p *pageReader) fetch(offset int64, n, extra int) ([]byte, error) {
	held := p.buffered(offset)
	file := p.chunk.file
	if len(held) >= n {
		return held, nil
	}
	if !file.holds(offset, int64(n)) {
		return nil, fault.Corrupt("the page runs past the end of the file's data")
	}
	size := max(n, int(min(int64(n+extra), p.readAheadEnd-offset)))
	p.moveWindow(offset, size)
	if err := file.readAt(p.window[len(held):], offset+int64(len(held))); err != nil {
		p.release()
		return nil, err
	}
	return p.window, nil
}

// moveWindow makes the window size bytes from offset, and keeps those of them that it has.
func (p *pageReader) moveWindow(offset int64, size int) {
	window := p.chunk.file.scratch.Get(size + encoding.Slack)[:size]
	copy(window, p.buffered(offset))
	p.release()
	p.window = window
	p.windowAt = offset
}

func (p *pageReader) release() {
	p.chunk.file.scratch.Put(p.window)
	p.window = nil
}

// header reads the header at offset into page.
func (p *pageReader) header(page *Page, offset int64) error {
	page.Offset = offset
	if p.chunk.cipher != nil {
		return p.encryptedHeader(page, offset)
	}
	// A header does not state its size, so try what is at hand, and ask for four times as much while it is cut off.
	for want := 1; ; {
		b, err := p.fetch(offset, want, headerGuess)
		if err != nil {
			return err
		}
		if err = page.decode(b); err == nil {
			return nil
		}
		want = int(min(int64(4*len(b)), p.chunk.file.footerAt-offset, int64(p.chunk.file.limits.PageSize)))
		if ahead := p.readAheadEnd - offset; int64(len(b)) < ahead {
			want = int(min(int64(want), ahead))
		}
		if !errors.Is(err, thrift.ErrTruncated) || want <= len(b) {
			return fault.Corrupt("the page header is damaged: %w", err)
		}
	}
}

// nextHeader is header for a walk through the chunk. missing is how many entries the remaining pages should hold.
func (p *pageReader) nextHeader(page *Page, offset, missing int64) error {
	if offset >= p.chunk.Offset+p.chunk.StoredSize {
		return fault.Corrupt("the chunk ends with %d of its values missing", missing)
	}
	return p.header(page, offset)
}

// body checks and decompresses a page. It returns the levels of a v2 page apart from the rest. The caller gives both
// back to the file's scratch pool.
func (p *pageReader) body(page *Page) (levels, data []byte, err error) {
	file := p.chunk.file
	if page.Size > file.limits.PageSize || page.StoredSize > pool.MaxSize {
		return nil, nil, fault.Over("the page's size", file.limits.PageSize, mostPageSize, setting.MaxPageSize)
	}
	stored, err := p.fetch(page.Offset+int64(page.HeaderSize), page.StoredSize,
		max(headerGuess, smallRead-page.StoredSize))
	if err != nil {
		return nil, nil, err
	}
	storedLevels, compressed, err := p.checkBody(page, stored[:page.StoredSize])
	if err != nil {
		return nil, nil, err
	}
	id := p.chunk.Codec.id()
	levelsSize := len(storedLevels)
	if page.uncompressed {
		id = codec.Uncompressed
	}
	if data, err = codec.Decompress(id, file.scratch, compressed, page.Size-levelsSize); err != nil {
		return nil, nil, err
	}
	if levelsSize > 0 {
		levels = append(file.scratch.Get(levelsSize)[:0], storedLevels...)
	}
	// Give a large window back at once, so that another column can use it while it is still in the cache.
	if cap(p.window) > 2*smallRead {
		p.moveWindow(page.end(), len(p.buffered(page.end())))
	}
	return levels, data, nil
}

// checkBody returns the levels of a v2 page and the rest of its body, once they have passed a checksum or a tag.
func (p *pageReader) checkBody(page *Page, stored []byte) (levels, rest []byte, err error) {
	if p.chunk.cipher != nil {
		return p.decryptBody(page, stored)
	}
	if page.HasCRC && crc32.ChecksumIEEE(stored) != page.crc {
		return nil, nil, fault.Corrupt("the page fails its CRC checksum")
	}
	levelsSize := page.repSize + page.defSize
	return stored[:levelsSize], stored[levelsSize:], nil
}

// Pages yields the header of each page in the chunk, and stops after an error.
func (c *Chunk) Pages() iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		p := newPageReader(c)
		defer p.release()
		var page Page
		for offset, left := c.Offset, c.Entries; left > 0; offset = page.end() {
			if err := p.nextHeader(&page, offset, left); err != nil {
				yield(Page{}, c.errorAt(offset, err))
				return
			}
			if page.Type.holdsData() {
				left -= int64(page.Entries)
			}
			if !yield(page, nil) {
				return
			}
		}
	}
}
