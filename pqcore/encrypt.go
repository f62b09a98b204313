package pqcore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// An encryptor has the keys of a Writer, and the identity of its open file.
type encryptor struct {
	fileCrypto
	prefix    string // whether or not it is stored
	fileAAD   []byte
	keys      *keyring
	footerKey *crypt.Key
	columns   []columnKey
}

// A columnKey says how a column is encrypted. The zero value leaves it plain.
type columnKey struct {
	chunkCrypto
	key *crypt.Key
}

// newEncryptor gets every key that the file needs, so that a missing one is known before anything is written.
func newEncryptor(opts *Encryption, schema *Schema) (_ *encryptor, err error) {
	e := &encryptor{prefix: opts.AADPrefix, keys: newKeyring(opts.Keys), columns: make([]columnKey, len(schema.Columns))}
	e.algorithm = opts.Algorithm
	e.footerKeyName = opts.FooterKey
	e.plainFooter = opts.PlainFooter
	e.omitsPrefix = opts.OmitAADPrefix
	if !e.omitsPrefix {
		e.aadPrefix = opts.AADPrefix
	}
	if e.footerKey, err = e.need(opts.FooterKey); err != nil {
		return nil, err
	}
	names, err := opts.keyNames(schema)
	if err != nil {
		return nil, err
	}
	for i, column := range schema.Columns {
		name, isNamed := names[i]
		switch {
		case !isNamed && opts.PlainFooter && len(opts.ColumnKeys) > 0:
			continue
		case i > crypt.MaxOrdinal:
			return nil, fault.Limit("column %s cannot be encrypted: the format numbers only the first %d columns",
				column.name(), crypt.MaxOrdinal+1)
		case !isNamed:
			name = opts.FooterKey
		}
		key, err := e.need(name)
		if err != nil {
			return nil, err
		}
		e.columns[i] = columnKey{chunkCrypto{encrypted: true, hasOwnKey: name != opts.FooterKey, keyName: name}, key}
	}
	return e, nil
}

func (e *encryptor) need(name string) (*crypt.Key, error) {
	key, err := e.keys.find(name)
	if key == nil && err == nil {
		return nil, fault.NoKey("cannot encrypt: %s is missing; %w gives it", describeKey(name), setting.EncryptionKeys)
	}
	return key, err
}

// keyNames returns the name of the key for each column, by index, that ColumnKeys covers. The longest path wins.
func (e *Encryption) keyNames(schema *Schema) (map[int]string, error) {
	paths := map[string]string{} // from their usual spelling to the given one
	for _, given := range slices.Sorted(maps.Keys(e.ColumnKeys)) {
		parts, err := colpath.Parse(given)
		if err != nil {
			return nil, err
		}
		usual := colpath.Format(parts...)
		if earlier, ok := paths[usual]; ok && e.ColumnKeys[earlier] != e.ColumnKeys[given] {
			return nil, fmt.Errorf("%w gives column %s two keys", setting.EncryptColumn, usual)
		}
		paths[usual] = given
	}
	unused := maps.Clone(paths)
	names := map[int]string{}
	for _, column := range schema.Columns {
		parts := column.Path()
		for depth := range parts {
			path := colpath.Format(parts[:depth+1]...)
			if given, ok := paths[path]; ok {
				names[column.Index] = e.ColumnKeys[given]
				delete(unused, path)
			}
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("there is no column %s to encrypt", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return names, nil
}

// beginFile draws a new id, so that no module of an earlier file fits in this one.
func (e *encryptor) beginFile() {
	e.fileID = e.footerKey.NewFileID(strings.TrimPrefix(e.prefix, e.aadPrefix), e.algorithm == AESGCMCTR)
	e.fileAAD = append([]byte(e.prefix), e.fileID...)
}

// encrypts reports whether a column is encrypted. A nil encryptor encrypts none.
func (e *encryptor) encrypts(column int) bool { return e != nil && e.columns[column].encrypted }

// sealsMetadata reports whether a column's metadata is kept from those who can read only the footer.
func (e *encryptor) sealsMetadata(column int) bool {
	return e.encrypts(column) && (e.plainFooter || e.columns[column].hasOwnKey)
}

func (e *encryptor) cipher(rowGroup, column int) *crypt.Cipher {
	return &crypt.Cipher{
		Key:      e.columns[column].key,
		FileAAD:  e.fileAAD,
		RowGroup: rowGroup,
		Column:   column,
		CTRPages: e.algorithm == AESGCMCTR,
	}
}

// encryptPage completes a page from its compressed body, which it encrypts in place: body starts crypt.Lead bytes into
// the capacity of room.
func (c *ColumnWriter) encryptPage(page *pageDraft, room, body []byte) (header, sealed []byte, err error) {
	if page.ordinal > crypt.MaxOrdinal {
		return nil, nil, fault.Limit("an encrypted chunk cannot have over %d pages; %w can make row groups smaller",
			crypt.MaxOrdinal+1, setting.RowGroupRows)
	}
	cipher := c.writer.encryptor.cipher(c.writer.openGroup, c.column.Index)
	headerModule, bodyModule := page.modules()
	sealed = cipher.Seal(room, body, bodyModule)
	page.describeBody(sealed, cipher.CTRPages) // A tag makes a CRC needless.
	return cipher.Seal(nil, thrift.Encode(page.encode), headerModule), sealed, nil
}

// appendModule appends a part of a chunk, sealed if its column is encrypted. An absent part stays absent.
func (e *encryptor) appendModule(b, plain []byte, rowGroup, column int, kind crypt.Kind) []byte {
	if len(plain) == 0 || !e.encrypts(column) {
		return append(b, plain...)
	}
	return e.cipher(rowGroup, column).Seal(b, plain, crypt.Module{Kind: kind})
}

// sealBloomFilter turns what encodeBloomFilter returned into its two modules.
func (e *encryptor) sealBloomFilter(filter []byte, rowGroup, column int) []byte {
	_, headerSize, _ := decodeBloomHeader(filter)
	sealed := make([]byte, 0, len(filter)+2*crypt.Overhead)
	sealed = e.appendModule(sealed, filter[:headerSize], rowGroup, column, crypt.BloomHeader)
	return e.appendModule(sealed, filter[headerSize:], rowGroup, column, crypt.BloomBitset)
}

// sealMetadata takes out of a row group's metadata what those who can read only the footer must not see. A plain
// footer keeps the places and sizes of such chunks, which readers that cannot decrypt still expect.
func (w *Writer) sealMetadata(group *rowGroupRecord, chunks []chunkRecord) {
	e := w.encryptor
	whole := group.metadata
	group.sealedMetadata = w.newSection(len(chunks), func(b []byte, i int) []byte {
		if !e.sealsMetadata(i) {
			return b
		}
		return e.appendModule(b, whole.of(i), group.ordinal, i, crypt.ColumnMetadata)
	})
	group.metadata = w.newSection(len(chunks), func(b []byte, i int) []byte {
		switch {
		case !e.sealsMetadata(i):
			return append(b, whole.of(i)...)
		case e.plainFooter:
			return thrift.Append(b, chunks[i].encodeBareMetadata)
		}
		return b
	})
}

// visibleOrder cuts sorting columns before the first of which a plain footer would show the order.
func (e *encryptor) visibleOrder(keys []SortingColumn) []SortingColumn {
	first := slices.IndexFunc(keys, func(key SortingColumn) bool { return e.encrypts(key.Column) && e.plainFooter })
	if first < 0 {
		return keys
	}
	return keys[:first]
}

// magic returns the bytes that begin and end the file.
func (e *encryptor) magic() string {
	if e == nil || e.plainFooter {
		return magic
	}
	return encryptedMagic
}

// writeProtectedFooter writes an encoded FileMetaData with its signature, or encrypted.
func (w *Writer) writeProtectedFooter(footer []byte) {
	e := w.encryptor
	cipher := crypt.Cipher{Key: e.footerKey, FileAAD: e.fileAAD}
	if e.plainFooter {
		w.write(footer)
		w.write(cipher.Sign(footer))
		return
	}
	stated := thrift.Encode(func(out *thrift.Encoder) { e.encode(out, fieldCryptoAlgorithm, fieldCryptoKeyMetadata) })
	w.write(cipher.Seal(stated, footer, crypt.Module{Kind: crypt.Footer}))
}
