// Package crypt seals and opens the modules of an encrypted Parquet file. A module is a footer, a chunk's metadata, a
// page's header or body, an index or a part of a Bloom filter:
//
//	length (4 bytes)  nonce (12)  ciphertext  GCM tag (16)
//
// The tag also covers the module's kind and its place in its file, so that no module can stand in for another.
// Under AES_GCM_CTR_V1 the body of a page has no tag.
package crypt

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// The sizes of a module's parts.
const (
	LengthSize = 4
	nonceSize  = 12
	tagSize    = 16

	Lead          = LengthSize + nonceSize // before the ciphertext
	Overhead      = Lead + tagSize         // the most that a module adds to its plaintext
	SignatureSize = nonceSize + tagSize    // after a plain footer
)

// MaxOrdinal is the highest number of a row group, a column or a page. They are signed and have 16 bits.
const MaxOrdinal = math.MaxInt16

// A Kind says what a module holds.
type Kind byte

// The kinds, with the format's numbers.
const (
	Footer Kind = iota
	ColumnMetadata
	DataPage
	DictionaryPage
	DataPageHeader
	DictionaryPageHeader
	ColumnIndex
	OffsetIndex
	BloomHeader
	BloomBitset
)

// A Module names one module of a chunk, or the footer.
type Module struct {
	Kind Kind
	Page int // counts the chunk's data pages; only they and their headers have a number
}

// A Key is an AES key. It is safe for concurrent use.
type Key struct {
	secret []byte
	block  cipher.Block
	gcm    cipher.AEAD
}

// NewKey takes 16, 24 or 32 bytes, and keeps no reference to them.
func NewKey(secret []byte) (*Key, error) {
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	return &Key{secret: slices.Clone(secret), block: block, gcm: gcm}, nil
}

// A Cipher seals and opens the modules of one chunk, or a footer. It is safe for concurrent use.
type Cipher struct {
	Key              *Key
	FileAAD          []byte // the AAD prefix and then the file's id
	RowGroup, Column int
	CTRPages         bool
	NoAAD            bool // leaves modules unbound to their places, as DuckDB does against the format
}

// aad returns the additional authenticated data of a module.
func (c *Cipher) aad(m Module) []byte {
	if c.NoAAD {
		return nil
	}
	const longestSuffix = 7
	aad := append(make([]byte, 0, len(c.FileAAD)+longestSuffix), c.FileAAD...)
	aad = append(aad, byte(m.Kind))
	if m.Kind == Footer {
		return aad
	}
	aad = binary.LittleEndian.AppendUint16(aad, uint16(c.RowGroup))
	aad = binary.LittleEndian.AppendUint16(aad, uint16(c.Column))
	if m.Kind == DataPage || m.Kind == DataPageHeader {
		aad = binary.LittleEndian.AppendUint16(aad, uint16(m.Page))
	}
	return aad
}

func (c *Cipher) hasTag(m Module) bool {
	return !c.CTRPages || m.Kind != DataPage && m.Kind != DictionaryPage
}

// Seal appends a module to dst. It works in place if plain starts Lead bytes after the end of dst, within its capacity.
// The two must not overlap in any other way.
func (c *Cipher) Seal(dst, plain []byte, m Module) []byte {
	length := nonceSize + len(plain)
	if c.hasTag(m) {
		length += tagSize
	}
	dst = slices.Grow(dst, LengthSize+length)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(length))
	nonce := dst[len(dst):][:nonceSize]
	_, _ = rand.Read(nonce) // which never fails
	dst = dst[:len(dst)+nonceSize]
	if c.hasTag(m) {
		return c.Key.gcm.Seal(dst, nonce, plain, c.aad(m))
	}
	return c.Key.appendCTR(dst, nonce, firstCTRBlock, plain)
}

// ErrFails reports a module whose length or tag does not match its bytes.
var ErrFails = errors.New("the module fails authentication")

// Size returns how long the module at the start of b claims to be, or -1 if b is too short to say.
func Size(b []byte) int64 {
	if len(b) < LengthSize {
		return -1
	}
	return LengthSize + int64(binary.LittleEndian.Uint32(b))
}

// isWhole reports whether b is exactly one module.
func isWhole(b []byte) bool { return len(b) >= Lead && Size(b) == int64(len(b)) }

// Open returns the plaintext of a module in new memory.
func (c *Cipher) Open(sealed []byte, m Module) ([]byte, error) {
	return c.open(make([]byte, 0, len(sealed)), sealed, m)
}

// OpenInPlace is Open within sealed, whose ciphertext is lost even after an error.
func (c *Cipher) OpenInPlace(sealed []byte, m Module) ([]byte, error) {
	return c.open(sealed[min(Lead, len(sealed)):][:0], sealed, m)
}

func (c *Cipher) open(dst, sealed []byte, m Module) ([]byte, error) {
	if !isWhole(sealed) {
		return nil, ErrFails
	}
	nonce := sealed[LengthSize:Lead]
	if !c.hasTag(m) {
		return c.Key.appendCTR(dst, nonce, firstCTRBlock, sealed[Lead:]), nil
	}
	plain, err := c.Key.gcm.Open(dst, nonce, sealed[Lead:], c.aad(m))
	if err != nil {
		return nil, ErrFails
	}
	return plain, nil
}

// Both modes encrypt with a counter that follows the nonce. GCM keeps the count 1 for its tag.
const (
	firstCTRBlock = 1
	firstGCMBlock = 2
)

// appendCTR appends src, encrypted or decrypted, to a dst that has room for it.
func (k *Key) appendCTR(dst, nonce []byte, counter uint32, src []byte) []byte {
	iv := append(make([]byte, 0, aes.BlockSize), nonce...)
	iv = binary.BigEndian.AppendUint32(iv, counter)
	cipher.NewCTR(k.block, iv).XORKeyStream(dst[len(dst):][:len(src)], src)
	return dst[:len(dst)+len(src)]
}

// Sign returns the signature of a plain footer, which is its module without the length and the ciphertext.
func (c *Cipher) Sign(footer []byte) []byte {
	sealed := c.Seal(nil, footer, Module{Kind: Footer})
	return slices.Concat(sealed[LengthSize:Lead], sealed[len(sealed)-tagSize:])
}

// Verify reports whether a signature, of SignatureSize bytes, is that of a footer.
func (c *Cipher) Verify(footer, signature []byte) bool {
	sealed := c.Key.gcm.Seal(nil, signature[:nonceSize], footer, c.aad(Module{Kind: Footer}))
	return subtle.ConstantTimeCompare(sealed[len(footer):], signature[nonceSize:]) == 1
}
