package pqcore

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// A split-block Bloom filter is an array of blocks. The high half of a value's hash picks a block, and the low half
// one bit in each of that block's eight words.
const (
	bloomBlockSize    = 32
	bloomBitsPerValue = 10.5 // at most 1% false positives, and fewer once the size is rounded up
	maxBloomSize      = 128 << 20
	maxBloomHeader    = 64

	// Up to this many values are probed with a read each, which spares reading a filter of megabytes.
	maxBloomProbes = 8
)

// bloomSalts are the format's multipliers, one for each word of a block.
var bloomSalts = [8]uint32{
	0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
}

func bloomBlockOffset(hash uint64, size int64) int64 {
	return int64(hash>>32*uint64(size/bloomBlockSize)>>32) * bloomBlockSize
}

func bloomBit(hash uint64, word int) uint32 { return 1 << (uint32(hash) * bloomSalts[word] >> 27) }

func bloomBlockHas(block []byte, hash uint64) bool {
	for i, word := range unsafecast.Slice[uint32](block[:bloomBlockSize]) {
		if word&bloomBit(hash, i) == 0 {
			return false
		}
	}
	return true
}

// A BloomFilter tells which values a chunk cannot hold. It reads from the file as needed, and is not safe for
// concurrent use.
type BloomFilter struct {
	chunk  *Chunk
	size   int64  // of the bitset
	bitset extent // which is larger than that if it is encrypted
	loaded []byte // the bitset, after Load
}

// HasBloomFilter reports whether the chunk claims a Bloom filter.
func (c *Chunk) HasBloomFilter() bool { return c.bloom.offset > 0 }

// BloomFilter reads the header of the chunk's filter. It returns nil if there is none of a kind that we know.
func (c *Chunk) BloomFilter() (*BloomFilter, error) {
	at, err := c.bloomHeaderExtent()
	if err != nil {
		return nil, err
	}
	header, err := c.cachedExtent(at, crypt.BloomHeader)
	if header == nil {
		return nil, err
	}
	size, headerSize, known := decodeBloomHeader(header)
	if !known {
		return nil, nil
	}
	bitset := extent{c.bloom.offset + headerSize, size}
	if c.cipher != nil {
		bitset = extent{at.offset + at.length, size + crypt.Overhead}
	}
	validSize := size > 0 && size%bloomBlockSize == 0 && size <= maxBloomSize
	agreesWithFooter := c.bloom.length <= 0 || c.bloom.length == bitset.offset+bitset.length-at.offset
	if !validSize || !agreesWithFooter || !c.file.holds(bitset.offset, bitset.length) {
		return nil, nil
	}
	loaded, _ := c.file.indexes.Load(c.cacheKey(bitset, crypt.BloomBitset))
	return &BloomFilter{chunk: c, size: size, bitset: bitset, loaded: loaded}, nil
}

// bloomHeaderExtent returns a range that starts with the filter's header. If that is encrypted, it ends with it too.
func (c *Chunk) bloomHeaderExtent() (extent, error) {
	offset := c.bloom.offset
	if c.cipher == nil || !c.HasBloomFilter() {
		return extent{offset, min(maxBloomHeader, c.file.footerAt-offset)}, nil
	}
	start := extent{offset, crypt.LengthSize}
	length, isCached := c.file.indexes.Load(cacheKey{extent: start})
	if !isCached {
		var err error
		length, err = c.readExtent(start)
		if length == nil {
			return extent{}, err
		}
		c.file.indexes.Store(cacheKey{extent: start}, length, start.length)
	}
	size := crypt.Size(length)
	const mostPadded = 4 << 10 // parquet-java encrypts the whole buffer that it encoded the header in
	if size < crypt.Overhead || size > mostPadded {
		return extent{}, c.errorAt(offset, c.errTampered("the Bloom filter"))
	}
	return extent{offset, size}, nil
}

// decodeBloomHeader returns the sizes of the bitset and of the header at the start of b. It also reports whether the
// header is valid and describes the only kind of filter that the format has so far.
func decodeBloomHeader(b []byte) (size, headerSize int64, known bool) {
	var splitBlock, xxHash, uncompressed bool
	d := thrift.NewDecoder(b)
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldBloomNumBytes | thrift.I32:
			size = d.Int64()
		case fieldBloomAlgorithm | thrift.Struct:
			splitBlock = decodeUnion(&d) == fieldAlgorithmBlock
		case fieldBloomHash | thrift.Struct:
			xxHash = decodeUnion(&d) == fieldHashXXHash
		case fieldBloomCompression | thrift.Struct:
			uncompressed = decodeUnion(&d) == fieldCompressionUncompressed
		default:
			d.Skip(f)
		}
	}
	return size, int64(d.Pos()), d.Err() == nil && splitBlock && xxHash && uncompressed
}

// Size returns the filter's size in bytes.
func (b *BloomFilter) Size() int64 { return b.size }

// Load reads the whole filter, so that MayContain reads nothing more.
func (b *BloomFilter) Load() (err error) {
	if b.loaded == nil {
		b.loaded, err = b.chunk.cachedExtent(b.bitset, crypt.BloomBitset)
	}
	return err
}

// MayContain returns false only if the chunk holds none of these physical values.
func (b *BloomFilter) MayContain(values ...[]byte) (bool, error) {
	// A filter that can be kept is read whole, provided that it leaves room for page indexes, which are far smaller.
	// An encrypted one has a single tag, so it is always read whole.
	const shareOfRoom = 4
	if len(values) > maxBloomProbes || b.chunk.cipher != nil || b.Size() <= b.chunk.file.indexes.Room()/shareOfRoom {
		if err := b.Load(); err != nil {
			return true, err
		}
	}
	for _, value := range values {
		hash := xxhash.Sum64(value)
		block, err := b.block(bloomBlockOffset(hash, b.size))
		if block == nil {
			return true, err
		}
		if bloomBlockHas(block, hash) {
			return true, nil
		}
	}
	return false, nil
}

// block returns the block at an offset in the bitset, from memory if the filter is loaded.
func (b *BloomFilter) block(offset int64) ([]byte, error) {
	if b.loaded != nil {
		return b.loaded[offset:], nil
	}
	if b.chunk.cipher != nil { // and too large to load
		return nil, nil
	}
	return b.chunk.readExtent(extent{b.bitset.offset + offset, bloomBlockSize})
}

// encodeBloomFilter returns the header and bitset of a filter that is sized for the distinct hashes.
func encodeBloomFilter(hashes []uint64) []byte {
	wanted := int(estimateDistinct(hashes) * bloomBitsPerValue / 8)
	size := min(1<<bits.Len(uint(max(wanted, bloomBlockSize)-1)), maxBloomSize) // Arrow C++ needs a power of two
	bitset := make([]uint32, size/4)
	for _, hash := range hashes {
		block := bitset[bloomBlockOffset(hash, int64(size))/4:][:len(bloomSalts)]
		for i := range block {
			block[i] |= bloomBit(hash, i)
		}
	}
	header := thrift.Encode(func(e *thrift.Encoder) {
		e.Int32(fieldBloomNumBytes, size)
		encodeUnion(e, fieldBloomAlgorithm, fieldAlgorithmBlock)
		encodeUnion(e, fieldBloomHash, fieldHashXXHash)
		encodeUnion(e, fieldBloomCompression, fieldCompressionUncompressed)
	})
	return slices.Concat(header, unsafecast.Bytes(bitset))
}

// estimateDistinct uses linear counting: each hash sets one bit of a bitmap, and the share of bits that stay clear
// tells how many hashes were distinct.
func estimateDistinct(hashes []uint64) float64 {
	seen := make([]uint64, len(hashes)/32+1)
	size := uint64(64 * len(seen))
	for _, hash := range hashes {
		bit, _ := bits.Mul64(hash, size)
		seen[bit/64] |= 1 << (bit % 64)
	}
	set := 0
	for _, word := range seen {
		set += bits.OnesCount64(word)
	}
	return -float64(size) * math.Log1p(-float64(set)/float64(size))
}
