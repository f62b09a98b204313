package arrays

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/bitmap"
)

// Join is array.Concatenate for chunks of one type. It does flat arrays itself, where the library would clear each
// buffer before filling it, and allocate for each chunk.
func Join(mem memory.Allocator, chunks []arrow.Array) (arrow.Array, error) {
	rows := 0
	for _, chunk := range chunks {
		rows += chunk.Len()
	}
	out := &output{mem: mem}
	defer out.release()
	switch t := chunks[0].DataType().(type) {
	case *arrow.DictionaryType, arrow.ExtensionType:
		return array.Concatenate(chunks, mem)
	case *arrow.BooleanType:
		joinValidity(out, chunks, rows)
		joinBits(out, chunks, rows, func(data arrow.ArrayData) []byte { return Bytes(data, 1) })
	case *arrow.StringType, *arrow.BinaryType:
		joinValidity(out, chunks, rows)
		if err := joinStrings(out, chunks, rows); err != nil {
			return nil, err
		}
	case arrow.FixedWidthDataType:
		joinValidity(out, chunks, rows)
		joinValues(out, chunks, rows, Width(t))
	default:
		return array.Concatenate(chunks, mem)
	}
	data := array.NewData(chunks[0].DataType(), rows, out.buffers, nil, out.nulls, 0)
	defer data.Release()
	return array.MakeFromData(data), nil
}

func joinValidity(out *output, chunks []arrow.Array, rows int) {
	for _, chunk := range chunks {
		if Validity(chunk.Data()) != nil {
			joinBits(out, chunks, rows, Validity)
			out.nulls = array.UnknownNullCount
			return
		}
	}
	out.buffers = append(out.buffers, nil)
}

// joinBits adds a bitmap. A chunk for which bitsOf gives nil has all its bits set.
func joinBits(out *output, chunks []arrow.Array, rows int, bitsOf func(arrow.ArrayData) []byte) {
	joined := addBuffer[byte](out, bitmap.Size(rows)+bitmap.Slack)
	clear(joined[bitmap.Size(rows):])
	w := bitmap.NewWriter(joined, 0)
	for _, chunk := range chunks {
		if source := bitsOf(chunk.Data()); source != nil {
			w.Copy(source, chunk.Data().Offset(), chunk.Len())
		} else {
			w.Fill(true, chunk.Len())
		}
	}
}

func joinValues(out *output, chunks []arrow.Array, rows, width int) {
	room := addBuffer[byte](out, rows*width)
	for _, chunk := range chunks {
		if size := chunk.Len() * width; size > 0 {
			copyIntoCache(room[:size], Bytes(chunk.Data(), 1)[chunk.Data().Offset()*width:][:size])
			room = room[size:]
		}
	}
}

func joinStrings(out *output, chunks []arrow.Array, rows int) error {
	var size int64
	for _, chunk := range chunks {
		offsets := Offsets[int32](chunk.Data())
		size += int64(offsets[chunk.Len()] - offsets[0])
	}
	if size > math.MaxInt32 {
		return tooLong(size)
	}
	joined := addBuffer[int32](out, rows+1)
	joined[0] = 0
	text := addBuffer[byte](out, int(size))
	for _, chunk := range chunks {
		offsets := Offsets[int32](chunk.Data())
		copyIntoCache(text[joined[0]:], Bytes(chunk.Data(), 2)[offsets[0]:offsets[chunk.Len()]])
		shiftOffsets(joined, offsets, joined[0]-offsets[0])
		joined = joined[chunk.Len():]
	}
	return nil
}

// copyIntoCache is copy in short steps. A long one uses instructions that may write past the cache, where the joined
// values are about to be read at random.
func copyIntoCache(dst, src []byte) {
	const step = 1024
	for at := 0; at < len(src); at += step {
		copy(dst[at:], src[at:min(at+step, len(src))])
	}
}

func shiftOffsets(dst, src []int32, by int32) {
	dst = dst[:len(src)]
	for i, offset := range src {
		dst[i] = offset + by
	}
}
