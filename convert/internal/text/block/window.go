package block

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/pool"
)

const (
	// Margin is the number of zero bytes on each side of a window's text, which lets loads run past a value.
	Margin = 2 * kernel.TextMargin

	// sourceSize is the bytes of the position that comes before a rewritten value.
	sourceSize = 4

	// Null is the cell of a missing value.
	Null = kernel.Span(kernel.TextMargin | kernel.TextMargin<<32)
)

// ErrTooLong says that a window cannot show a whole record.
var ErrTooLong = errors.New("the record is too long")

// ReadError explains an error from reading a range that a file should have.
func ReadError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return storage.ErrChanged
	}
	return err
}

// A Window shows a block a little at a time, so that the text stays in the processor's cache. Its Bytes are:
//
//	| margin | used | unread | margin | rewritten values | margin |
//	              Pos^     End^
//
// A cell is a span of Bytes, and lasts until the next Fill. A value with escapes is rewritten after the text, so that
// it is a span like any other. The four bytes before it hold its position in the text, which gives its line.
type Window struct {
	Bytes     []byte
	Pos, End  int
	Rewritten int // where the next rewritten value goes
	File      int
	Limit     int   // on the bytes in a record
	Err       error // from reading, or ErrTooLong

	pool    *pool.Pool
	retired [][]byte // earlier buffers, which a parser may still read
	source  io.Reader
	left    int64 // bytes still in source
	last    bool  // the block ends the file
	size    int   // room for text
	offset  int64 // of Bytes[0] in the file
	lines   int64 // line ends before counted
	counted int   // the position that LineAt last counted up to
}

// Open points the window at a block of the given length and offset in its file. It shows up to size bytes at a time.
func (w *Window) Open(p *pool.Pool, source io.Reader, offset, length int64, last bool, size int) {
	*w = Window{
		Bytes: w.Bytes, retired: w.retired, Pos: Margin, End: Margin, File: w.File, Limit: w.Limit,
		pool: p, source: source, left: length, last: last, offset: offset - Margin, counted: Margin,
	}
	w.resize(int(min(int64(size), int64(w.Limit)+2, length)))
}

// Close frees the window's buffer.
func (w *Window) Close() {
	if w.Bytes != nil {
		w.retired = append(w.retired, w.Bytes)
		w.Bytes = nil
	}
	w.freeRetired()
}

func (w *Window) freeRetired() {
	for _, b := range w.retired {
		w.pool.Put(b)
	}
	w.retired = nil
}

// resize moves the unread text to the front of a buffer that holds size bytes.
func (w *Window) resize(size int) {
	w.freeRetired()
	old := w.Bytes
	need := size + size/8 + 4*Margin
	if cap(old) < need {
		w.Bytes = w.pool.Get(need)
		clear(w.Bytes[:Margin])
		defer w.pool.Put(old)
	}
	w.Bytes = w.Bytes[:cap(w.Bytes)]
	w.size = size
	if w.End > w.Pos {
		copy(w.Bytes[Margin:], old[w.Pos:w.End])
	}
	w.offset += int64(w.Pos - Margin)
	w.End = Margin + w.End - w.Pos
	w.Pos = Margin
	w.counted = Margin
}

// Fill shows more of the block after what is unread, and reports whether there was any.
// The last line of a file always has a line end.
func (w *Window) Fill() bool {
	if w.source == nil {
		return false
	}
	unread := w.End - w.Pos
	if unread > w.Limit+1 {
		w.Err = ErrTooLong
		return false
	}
	w.LineAt(w.Pos) // counts the lines of the used text before it goes
	// A record that fills over half of the window makes it grow, up to the limit and a line end.
	needed := min(2*int64(unread), int64(unread)+w.left, int64(w.Limit)+2)
	w.resize(int(max(int64(w.size), needed)))
	n, err := io.ReadFull(w.source, w.Bytes[w.End:][:min(int64(w.size-unread), w.left)])
	if err != nil {
		w.Err = ReadError(err)
		w.source = nil
		return false
	}
	w.End += n
	w.left -= int64(n)
	if w.left == 0 {
		w.source = nil
		if w.last && w.End > w.Pos && w.Bytes[w.End-1] != '\n' && w.Bytes[w.End-1] != '\r' {
			w.Bytes[w.End] = '\n'
			w.End++
		}
	}
	clear(w.Bytes[w.End:][:Margin])
	w.ForgetRewritten()
	return true
}

// Drained reports whether the window reaches the end of the block.
func (w *Window) Drained() bool { return w.left == 0 }

// Left returns how many bytes of the block are not yet used.
func (w *Window) Left() int64 { return int64(w.End-w.Pos) + w.left }

// AtEOF reports whether the window reaches the end of the file.
func (w *Window) AtEOF() bool { return w.left == 0 && w.last && w.Err == nil }

// Offset returns the place of a position in the file.
func (w *Window) Offset(pos int) int64 { return w.offset + int64(pos) }

// LineAt returns the line of a position, or of the value that was rewritten there.
func (w *Window) LineAt(pos int) int64 {
	if pos > w.End {
		pos = w.Source(pos)
	}
	pos = max(pos, Margin)
	if pos >= w.counted {
		w.lines += countLines(w.Bytes, w.counted, pos)
	} else {
		w.lines -= countLines(w.Bytes, pos, w.counted)
	}
	w.counted = pos
	return w.lines + 1
}

// SkipLines moves Pos over text whose number of lines is known.
func (w *Window) SkipLines(to, lines int) {
	w.lines = w.LineAt(w.Pos) - 1 + int64(lines)
	w.Pos = to
	w.counted = to
}

// countLines counts \n, \r\n and \r in b[from:to]. A \r\n counts where its \n is.
func countLines(b []byte, from, to int) int64 {
	lines := bytes.Count(b[from:to], []byte{'\n'})
	for from < to {
		i := bytes.IndexByte(b[from:to], '\r')
		if i < 0 {
			break
		}
		from += i + 1
		if from == len(b) || b[from] != '\n' {
			lines++
		}
	}
	return int64(lines)
}

// CountLines counts the line ends in text.
func CountLines(text []byte) int64 { return countLines(text, 0, len(text)) }

// LineEnd returns the position after the line end that follows pos, or -1.
func LineEnd(text []byte, pos int) int {
	i := bytes.IndexAny(text[pos:], "\r\n")
	if i < 0 {
		return -1
	}
	pos += i + 1
	if text[pos-1] == '\r' && pos < len(text) && text[pos] == '\n' {
		pos++
	}
	return pos
}

// Rewrite returns room for the plain form of the escaped value from pos to end. The caller appends the value to it, and
// passes that to Keep. Bytes may move; an earlier slice of it still has the text, but not the rewritten values.
func (w *Window) Rewrite(pos, end int) []byte {
	if need := w.Rewritten + sourceSize + end - pos + Margin; need > len(w.Bytes) {
		grown := w.pool.Get(need + w.size/2)
		copy(grown, w.Bytes[:w.Rewritten])
		w.retired = append(w.retired, w.Bytes)
		w.Bytes = grown[:cap(grown)]
	}
	binary.LittleEndian.PutUint32(w.Bytes[w.Rewritten:], uint32(pos))
	return w.Bytes[w.Rewritten+sourceSize:][:0]
}

// Source returns the position that was given to Rewrite for the value that starts at pos.
func (w *Window) Source(pos int) int {
	return int(binary.LittleEndian.Uint32(w.Bytes[pos-sourceSize:]))
}

// Keep returns the cell of a rewritten value, which is not empty.
func (w *Window) Keep(value []byte) kernel.Span {
	start := w.Rewritten + sourceSize
	w.Rewritten = start + len(value)
	return kernel.NewSpan(start, w.Rewritten)
}

// ForgetRewritten frees the room of all rewritten values.
func (w *Window) ForgetRewritten() { w.Rewritten = w.End + Margin }
