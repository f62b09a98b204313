package encoding

import (
	"encoding/binary"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// ALP decodes adaptive lossless floating-point pages, which store decimal fractions as small integers. W holds the
// bits of a value.
//
//	page    mode, integer encoding, log2 of the vector size, count, an offset for each vector, the vectors
//	vector  exponent, factor, count of exceptions, least integer, bit width, the integers less the least, packed,
//	        the exceptions' positions, and their bits
type ALP[W word] struct {
	body       []byte // from the offsets, which count from there
	vectorSize int
	vectors    int
	count      int
	done       int

	// A vector that is read in parts is decoded once, into partial.
	partial      []W
	partialIndex int
}

const (
	alpHeaderSize       = 7
	alpMinLogVectorSize = 3
	alpMaxLogVectorSize = 15
)

var errALP = fault.Corrupt("the page is not valid ALP data")

// The format fixes these as literals. Each precision has its own, since rounding twice may give another number.
var (
	powers64 = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
	}
	inversePowers64 = [...]float64{
		1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16,
		1e-17, 1e-18,
	}
	powers32        = [...]float32{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}
	inversePowers32 = [...]float32{1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10}
)

// Reset starts on a page's values.
func (d *ALP[W]) Reset(data []byte) error {
	if len(data) < alpHeaderSize {
		return errALP
	}
	mode := data[0]
	integerEncoding := data[1]
	logVectorSize := data[2]
	if mode != 0 || integerEncoding != 0 {
		return fault.Unsupported("the page is ALP in mode %d with integer encoding %d, and Chevron reads only 0 and 0",
			mode, integerEncoding)
	}
	count := int64(int32(binary.LittleEndian.Uint32(data[3:])))
	if logVectorSize < alpMinLogVectorSize || logVectorSize > alpMaxLogVectorSize || count < 0 {
		return errALP
	}
	*d = ALP[W]{
		body:         data[alpHeaderSize:],
		vectorSize:   1 << logVectorSize,
		count:        int(count),
		partial:      d.partial,
		partialIndex: -1,
	}
	d.vectors = int((count + int64(d.vectorSize) - 1) >> logVectorSize)
	if d.vectors > len(d.body)/(4+alpVectorHeaderSize[W]()) {
		return errShort
	}
	return nil
}

func alpVectorHeaderSize[W word]() int { return 5 + unsafecast.Size[W]() }

// Skip implements Decoder. The offsets let it pass over vectors unread.
func (d *ALP[W]) Skip(n int) error {
	if n > d.count-d.done {
		return errShort
	}
	d.done += n
	return nil
}

// Decode implements Decoder.
func (d *ALP[W]) Decode(dst *Values, n int) error {
	if n > d.count-d.done {
		return errShort
	}
	for out := extendWords[W](dst, n); len(out) > 0; {
		index := d.done / d.vectorSize
		from := d.done % d.vectorSize
		size := min(d.vectorSize, d.count-index*d.vectorSize)
		taken := min(size-from, len(out))
		var err error
		if taken == size {
			err = d.decodeVector(out[:size], index)
		} else {
			err = d.decodePart(out[:taken], index, from, size)
		}
		if err != nil {
			return err
		}
		d.done += taken
		out = out[taken:]
	}
	return nil
}

// decodePart fills out from a position in a vector of size values.
func (d *ALP[W]) decodePart(out []W, index, from, size int) error {
	if d.partialIndex != index {
		d.partialIndex = -1
		d.partial = slices.Grow(d.partial[:0], size)[:size]
		if err := d.decodeVector(d.partial, index); err != nil {
			return err
		}
		d.partialIndex = index
	}
	copy(out, d.partial[from:])
	return nil
}

// vectorBytes returns what lies between a vector's offset and the next.
func (d *ALP[W]) vectorBytes(index int) ([]byte, error) {
	start := int64(binary.LittleEndian.Uint32(d.body[4*index:]))
	end := int64(len(d.body))
	if index+1 < d.vectors {
		end = int64(binary.LittleEndian.Uint32(d.body[4*index+4:]))
	}
	if start < 4*int64(d.vectors) || end-start < int64(alpVectorHeaderSize[W]()) || end > int64(len(d.body)) {
		return nil, errALP
	}
	return d.body[start:end], nil
}

// decodeVector fills out, which has the vector's length.
func (d *ALP[W]) decodeVector(out []W, index int) error {
	vector, err := d.vectorBytes(index)
	if err != nil {
		return err
	}
	wordSize := unsafecast.Size[W]()
	exponent, factor := int(vector[0]), int(vector[1])
	exceptions := int(binary.LittleEndian.Uint16(vector[2:]))
	least := loadWord[W](vector[4:])
	width := int(vector[4+wordSize])
	packed := vector[alpVectorHeaderSize[W]():]
	packedSize := (len(out)*width + 7) / 8

	exponents := len(powers64)
	if wordSize == 4 {
		exponents = len(powers32)
	}
	if exponent >= exponents || factor > exponent || width > 8*wordSize || exceptions > len(out) {
		return errALP
	}
	if packedSize+exceptions*(2+wordSize) > len(packed) {
		return errShort
	}
	simd.Unpack(out, packed, width)
	if wordSize == 4 {
		scale[int32](out, least, powers32[factor], inversePowers32[exponent])
	} else {
		scale[int64](out, least, powers64[factor], inversePowers64[exponent])
	}

	positions := packed[packedSize:]
	originals := positions[2*exceptions:]
	for i := range exceptions {
		position := int(binary.LittleEndian.Uint16(positions[2*i:]))
		if position >= len(out) {
			return errALP
		}
		out[position] = loadWord[W](originals[i*wordSize:])
	}
	return nil
}

// scale turns unpacked integers into the bits of their floats, in place. The format fixes the order of the two
// multiplications, and the conversion between them keeps the first one's rounding.
func scale[I int32 | int64, F float32 | float64, W word](words []W, least W, up, down F) {
	floats := unsafecast.Slice[F](unsafecast.Bytes(words))[:len(words)]
	for i, delta := range words {
		floats[i] = F(F(I(delta+least))*up) * down //nolint:unconvert // see above
	}
}

func loadWord[W word](b []byte) W {
	if unsafecast.Size[W]() == 4 {
		return W(binary.LittleEndian.Uint32(b))
	}
	return W(binary.LittleEndian.Uint64(b))
}
