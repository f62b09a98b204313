package pqcore

import (
	"errors"

	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// A fileCrypto is what a file says, in the clear, of its encryption. An encrypted footer has it in front, as a
// FileCryptoMetaData, and a plain footer in two of its own fields.
type fileCrypto struct {
	algorithm     EncryptionAlgorithm
	aadPrefix     string // empty if there is none or it is not stored
	omitsPrefix   bool
	fileID        []byte
	footerKeyName string
	plainFooter   bool
}

const unknownAlgorithm EncryptionAlgorithm = -1

// decode reads a FileCryptoMetaData.
func (c *fileCrypto) decode(d *thrift.Decoder) {
	hasAlgorithm := false
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldCryptoAlgorithm | thrift.Struct:
			c.decodeAlgorithm(d)
			hasAlgorithm = true
		case fieldCryptoKeyMetadata | thrift.Binary:
			c.footerKeyName = d.Text()
		default:
			d.Skip(f)
		}
	}
	if !hasAlgorithm {
		d.Fail(errors.New("it names no algorithm"))
	}
}

// decodeAlgorithm reads an EncryptionAlgorithm, whose members have the same fields.
func (c *fileCrypto) decodeAlgorithm(d *thrift.Decoder) {
	c.algorithm = unknownAlgorithm
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldAlgorithmGCM | thrift.Struct:
			c.algorithm = AESGCM
			c.decodeAAD(d)
		case fieldAlgorithmGCMCTR | thrift.Struct:
			c.algorithm = AESGCMCTR
			c.decodeAAD(d)
		default:
			d.Skip(f)
		}
	}
}

func (c *fileCrypto) decodeAAD(d *thrift.Decoder) {
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldAADPrefix | thrift.Binary:
			c.aadPrefix = d.Text()
		case fieldAADFileUnique | thrift.Binary:
			c.fileID = d.Bytes()
		case fieldAADSupplyPrefix | thrift.Bool:
			c.omitsPrefix = d.Bool()
		default:
			d.Skip(f)
		}
	}
}

// encode writes the algorithm and the name of the footer's key as two fields.
func (c *fileCrypto) encode(e *thrift.Encoder, algorithmField, keyField int16) {
	member := int16(fieldAlgorithmGCM)
	if c.algorithm == AESGCMCTR {
		member = fieldAlgorithmGCMCTR
	}
	e.Struct(algorithmField, func() {
		e.Struct(member, func() {
			if c.aadPrefix != "" {
				e.Text(fieldAADPrefix, c.aadPrefix)
			}
			e.Bytes(fieldAADFileUnique, c.fileID)
			e.Bool(fieldAADSupplyPrefix, c.omitsPrefix)
		})
	})
	if c.footerKeyName != "" {
		e.Text(keyField, c.footerKeyName)
	}
}

// A chunkCrypto is what a ColumnChunk says of its encryption. The zero value is a plain chunk.
type chunkCrypto struct {
	encrypted bool
	hasOwnKey bool   // and not the footer's
	keyName   string // of its own key
	metadata  []byte // a sealed ColumnMetaData, unless an encrypted footer with the same key holds that
}

// decodeKey reads a ColumnCryptoMetaData.
func (c *chunkCrypto) decodeKey(d *thrift.Decoder, column *Column) {
	c.encrypted = true
	for f := d.Next(0); f != 0; f = d.Next(f) {
		if f != fieldWithColumnKey|thrift.Struct {
			d.Skip(f)
			continue
		}
		c.hasOwnKey = true
		for inner := d.Next(0); inner != 0; inner = d.Next(inner) {
			if inner == fieldColumnKeyMetadata|thrift.Binary {
				c.keyName = d.Text()
			} else {
				d.Skip(inner)
			}
		}
		if c.keyName == "" {
			c.keyName = column.name()
		}
	}
}

// encode writes the last fields of a ColumnChunk.
func (c *chunkCrypto) encode(e *thrift.Encoder, column *Column) {
	e.Struct(fieldChunkCryptoMetadata, func() {
		if !c.hasOwnKey {
			e.Struct(fieldWithFooterKey, nil)
			return
		}
		e.Struct(fieldWithColumnKey, func() {
			column.encodePath(e, fieldColumnKeyPath)
			e.Text(fieldColumnKeyMetadata, c.keyName)
		})
	})
	if len(c.metadata) > 0 {
		e.Bytes(fieldChunkEncryptedColumnMetadata, c.metadata)
	}
}

// cryptoOf reads only what a chunk says of its encryption. Open has checked that the struct is well formed.
func (f *File) cryptoOf(rowGroup, column int) (c chunkCrypto) {
	c.encrypted = f.encryptsUnmarkedChunks()
	d := thrift.NewDecoder(f.footer[f.RowGroups[rowGroup].chunks[column]:])
	for field := d.Next(0); field != 0; field = d.Next(field) {
		switch field {
		case fieldChunkCryptoMetadata | thrift.Struct:
			c.decodeKey(&d, f.Schema.Columns[column])
		case fieldChunkEncryptedColumnMetadata | thrift.Binary:
			c.metadata = d.Bytes()
		default:
			d.Skip(field)
		}
	}
	return c
}
