package text

import (
	"bytes"
	"io"
)

// recordSeparator comes before each value of a JSON text sequence (RFC 7464), such as a .geojsons file.
const recordSeparator = "\x1e"

// A separatorBlanker makes a space of each recordSeparator. No valid JSON value holds one.
type separatorBlanker struct{ source io.Reader }

func (s separatorBlanker) Read(p []byte) (int, error) {
	n, err := s.source.Read(p)
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, recordSeparator[0])
		if i < 0 {
			return n, err
		}
		rest[i] = ' '
		rest = rest[i+1:]
	}
}
