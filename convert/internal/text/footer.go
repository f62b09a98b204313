package text

import (
	"bytes"
	"io"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// A footerCutter reads a stream without its last lines. It holds back whatever would be the footer if the stream ended
// there. More text can only move the footer's start forward, so nothing that it has passed on is ever part of it.
type footerCutter struct {
	source io.Reader // nil at its end
	lines  int
	limit  int // on the bytes that are held back

	buffer []byte
	next   int // in buffer, of the first byte that has not been passed on
	footer int // in buffer, of the first byte that is held back
}

// Read implements io.Reader.
func (c *footerCutter) Read(dst []byte) (int, error) {
	for c.next == c.footer {
		if c.source == nil {
			return 0, io.EOF
		}
		if err := c.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(dst, c.buffer[c.next:c.footer])
	c.next += n
	return n, nil
}

// fill reads at least as much as is held back, which keeps the time for a long footer linear.
func (c *footerCutter) fill() error {
	held := copy(c.buffer, c.buffer[c.footer:])
	c.buffer = c.buffer[:held]
	c.next = 0
	c.footer = 0
	if held > c.limit {
		return fault.Limit("the lines that %w holds back are over the limit of %d bytes, %w",
			setting.SkipFooter, c.limit, fault.Raising(c.limit, block.MaxRowSize, setting.MaxRowSize))
	}
	end := held + max(held, headSize)
	c.buffer = slices.Grow(c.buffer, end-held)
	for c.source != nil && len(c.buffer) < end {
		n, err := c.source.Read(c.buffer[len(c.buffer):end])
		c.buffer = c.buffer[:len(c.buffer)+n]
		if err == io.EOF {
			c.source = nil
		} else if err != nil {
			return err
		}
	}
	c.footer = footerStart(c.buffer, c.lines)
	return nil
}

// footerStart returns where the last lines of text start. Blank lines at its end do not count.
func footerStart(text []byte, lines int) int {
	text = bytes.TrimRight(text, " \r\n")
	for ; lines > 0 && len(text) > 0; lines-- {
		text = bytes.TrimSuffix(text, []byte("\n"))
		text = bytes.TrimSuffix(text, []byte("\r"))
		text = text[:bytes.LastIndexAny(text, "\r\n")+1]
	}
	return len(text)
}
