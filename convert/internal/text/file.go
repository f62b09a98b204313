package text

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/csv"
	"github.com/chevron/chevron/convert/internal/text/json"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/pool"
)

const (
	headSize = 64 << 10 // in which a file's structure is sought first
	mostPeek = 1 << 20  // in which the start of a record is sought
)

// A file is one pass over a source, as UTF-8, which is taken from the front one block at a time.
//
// The blocks of a plain file are only ranges, which the workers read themselves. Those of a stream hold their bytes.
type file struct {
	index     int
	structure block.Structure // nil if the file is empty
	close     func()
	pool      *pool.Pool
	offset    int64 // of what has not been taken

	at   io.ReaderAt // nil for a stream
	size int64

	stream io.Reader // nil at its end
	buffer []byte    // a stream's bytes from offset on, or the latest peek into a plain file
}

// openFile opens the next source until the file is closed or the context ends, and takes all before its records.
func (t *Table) openFile(ctx context.Context, sources *input.Sequence, index int) (*file, error) {
	source := t.sources[index]
	stream, err := sources.Next()
	if err != nil {
		return nil, err
	}
	closeStream := sync.OnceFunc(func() { _ = stream.Close() }) // it was only read
	forget := context.AfterFunc(ctx, closeStream)
	f := &file{index: index, pool: t.pool, stream: stream, close: func() {
		forget()
		closeStream()
	}}
	if e := encodingOf(source, t.encoding); e != nil {
		f.stream = decode(stream, e)
	} else {
		f.at, f.size, _ = stream.At()
	}
	if t.planner.JSON && source.Begins(recordSeparator) {
		f.at = nil
		f.stream = separatorBlanker{f.stream}
	}
	if t.footerLines > 0 && !t.planner.JSON {
		f.at = nil
		f.stream = &footerCutter{source: f.stream, lines: t.footerLines, limit: t.limits.RowSize + headSize}
	}
	if err := t.readHead(f); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// readHead finds the structure of a file, and moves to its first record.
func (t *Table) readHead(f *file) error {
	if t.sources[f.index].Begins(byteOrderMark) {
		if err := f.skip(len(byteOrderMark)); err != nil {
			return err
		}
	}
	structure, err := t.structureOf(f)
	if err != nil || structure == nil {
		return err
	}
	f.structure = structure
	t.latest = structure
	return f.skip(int(structure.Start().Offset))
}

// structureOf looks at more and more of a file's head until that shows its structure. An empty file has none.
func (t *Table) structureOf(f *file) (block.Structure, error) {
	if f.index == 0 {
		t.latest = nil // How far an earlier pass got is a matter of timing.
	}
	if f.index == 0 && t.firstStructure != nil {
		return t.firstStructure, nil
	}
	for size := headSize; ; size = min(4*size, t.limits.RowSize+headSize) {
		head, err := f.peek(0, size)
		if err != nil {
			return nil, err
		}
		structure, err := t.sniff(t.sources[f.index], head, len(head) < size)
		switch {
		case errors.Is(err, block.ErrEmpty):
			return nil, nil
		case !errors.Is(err, block.ErrShortHead):
			if f.index == 0 && err == nil {
				t.firstStructure = structure
			}
			return structure, err
		case size == t.limits.RowSize+headSize:
			return nil, &block.Problem{Line: 1, Err: t.tooLong(), Final: true}
		}
	}
}

func (t *Table) sniff(source *input.Source, head []byte, eof bool) (block.Structure, error) {
	if t.planner.JSON {
		structure, err := json.Sniff(head, eof, t.recordsPath, t.recordColumn, t.limits)
		if err != nil {
			return nil, err
		}
		structure.AdviseGeoJSON(head, t.planner.HasGeometry(json.GeometryKey))
		if latest, ok := t.latest.(*json.Structure); ok && latest.Serves(structure) {
			return latest, nil
		}
		return structure, nil
	}
	if latest, ok := t.latest.(*csv.Structure); ok && latest.Fits(head) {
		return latest, nil
	}
	opts := t.csv
	_, extension := input.SplitName(source.Name)
	opts.Tabs = extension == ".tsv" || extension == ".tab"
	opts.Limits = t.limits
	if opts.Dump != nil {
		return csv.ReadDumpHead(head, eof, opts)
	}
	return csv.Sniff(head, eof, opts)
}

// peek returns n bytes from a position in what has not been taken, or fewer at the end. They last until the next call.
func (f *file) peek(from, n int) ([]byte, error) {
	if f.at != nil {
		n = int(max(0, min(int64(n), f.size-f.offset-int64(from))))
		f.buffer = f.pool.Grow(f.buffer[:0], n)[:n]
		_, err := io.ReadFull(io.NewSectionReader(f.at, f.offset+int64(from), int64(n)), f.buffer)
		return f.buffer, block.ReadError(err)
	}
	for end := from + n; f.stream != nil && len(f.buffer) < end; {
		f.buffer = f.pool.Grow(f.buffer, end-len(f.buffer))
		read, err := f.stream.Read(f.buffer[len(f.buffer):end])
		f.buffer = f.buffer[:len(f.buffer)+read]
		if err == io.EOF {
			f.stream = nil
		} else if err != nil {
			return nil, err
		}
	}
	return f.buffer[min(from, len(f.buffer)):min(from+n, len(f.buffer))], nil
}

// left returns how many bytes have not been taken, once a peek has met the end.
func (f *file) left() int {
	if f.at != nil {
		return int(f.size - f.offset)
	}
	return len(f.buffer)
}

// take removes the next n bytes, which a stream must have peeked at, and returns them as a block.
func (f *file) take(n int) *inputBlock {
	b := &inputBlock{file: f, offset: f.offset, end: f.offset + int64(n)}
	f.offset = b.end
	if f.at == nil {
		rest := f.buffer[n:]
		b.data = f.buffer[:n]
		f.buffer = append(f.pool.Get(len(rest))[:0], rest...)
	}
	return b
}

func (f *file) skip(n int) error {
	_, err := f.peek(n, 0)
	f.take(min(n, f.left())).release()
	return err
}

// cut takes about size bytes, up to where a record probably starts. It reports whether it found such a place.
func (f *file) cut(size int) (b *inputBlock, found bool, err error) {
	for n := min(leastBlock, size); ; n *= 4 {
		text, err := f.peek(size, n)
		if err != nil {
			return nil, false, err
		}
		if len(text) < n {
			b = f.take(f.left())
			b.last = true
			return b, false, nil
		}
		if at := f.structure.Cut(text); at >= 0 {
			return f.take(size + at), true, nil
		}
		if n >= min(mostPeek, 64*size) {
			if text[n-1] == '\n' {
				n++ // not between \r and \n
			}
			return f.take(size + n - 1), false, nil
		}
	}
}
