package pqcore

import (
	"cmp"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

// A key is first tried on a footer or on a chunk's metadata, here. Only there can a failure mean a wrong key.
// The pages and indexes that follow have a proven key, so a failure of theirs is a changed byte.

// A decryptor opens the footer and the chunks' metadata of one file. It does not change once Open has returned.
type decryptor struct {
	fileCrypto
	keys        *keyring
	givenPrefix string
	authentic   bool // the footer has passed its tag or its signature

	// isDuckDB marks the scheme of DuckDB's writer. Its modules have no AAD, its chunks all have the footer's key
	// without saying so, and its page headers give the size of the plaintext.
	isDuckDB bool
}

func newDecryptor(stated fileCrypto, given *Decryption) (*decryptor, error) {
	if stated.algorithm == unknownAlgorithm {
		return nil, fault.Unsupported("the file is encrypted with an algorithm that Chevron does not know")
	}
	given = cmp.Or(given, new(Decryption))
	d := &decryptor{fileCrypto: stated, keys: newKeyring(given.Keys), givenPrefix: given.AADPrefix}
	switch {
	case d.givenPrefix == "" || d.givenPrefix == d.aadPrefix || d.omitsPrefix && d.aadPrefix == "":
		return d, nil
	case d.aadPrefix == "":
		return nil, fault.WrongKey("the file was written with no AAD prefix, and %w is %q", setting.AADPrefix, d.givenPrefix)
	}
	return nil, fault.WrongKey("the file's AAD prefix is %q, and %w is %q", d.aadPrefix, setting.AADPrefix, d.givenPrefix)
}

func (d *decryptor) prefix() string { return cmp.Or(d.aadPrefix, d.givenPrefix) }

// suppliedPrefix returns the AAD prefix unless the file stores it.
func (d *decryptor) suppliedPrefix() string { return strings.TrimPrefix(d.prefix(), d.aadPrefix) }

// keyNameOf returns the name of an encrypted chunk's key.
func (d *decryptor) keyNameOf(c chunkCrypto) string {
	if c.hasOwnKey {
		return c.keyName
	}
	return d.footerKeyName
}

// cipher returns nil if the caller does not hold the key.
func (d *decryptor) cipher(keyName string, rowGroup, column int) (*crypt.Cipher, error) {
	key, err := d.keys.find(keyName)
	if key == nil {
		return nil, err
	}
	if d.omitsPrefix && d.prefix() == "" {
		return nil, fault.NoKey("the file was encrypted with an AAD prefix that it does not store; %w gives it",
			setting.AADPrefix)
	}
	return &crypt.Cipher{
		Key:      key,
		FileAAD:  append([]byte(d.prefix()), d.fileID...),
		RowGroup: rowGroup,
		Column:   column,
		CTRPages: d.algorithm == AESGCMCTR,
		NoAAD:    d.isDuckDB,
	}, nil
}

// decryptFooter replaces an encrypted footer with its FileMetaData.
func (f *File) decryptFooter(given *Decryption) (err error) {
	var stated fileCrypto
	fields := thrift.NewDecoder(f.footer)
	stated.decode(&fields)
	if fields.Err() != nil {
		return fault.Corrupt("the start of the encrypted footer is damaged: %w", fields.Err())
	}
	sealed := f.footer[fields.Pos():]
	if crypt.Size(sealed) != int64(len(sealed)) {
		return fault.Corrupt("the encrypted footer is damaged: it does not have the length that it claims")
	}
	stated.fileID = append([]byte(nil), stated.fileID...) // so that the ciphertext is not kept alive
	d, err := newDecryptor(stated, given)
	if err != nil {
		return err
	}
	cipher, err := d.cipher(d.footerKeyName, 0, 0)
	if err != nil {
		return err
	}
	if cipher == nil {
		return fault.NoKey("the file is encrypted, and %s is missing; %w gives it", describeKey(d.footerKeyName),
			setting.Keys)
	}
	f.footer, err = cipher.Open(sealed, crypt.Module{Kind: crypt.Footer})
	if err != nil && len(cipher.FileAAD) == 0 && !cipher.CTRPages {
		d.isDuckDB = true
		cipher.NoAAD = true
		f.footer, err = cipher.Open(sealed, crypt.Module{Kind: crypt.Footer})
	}
	switch {
	case err == nil && cipher.ContradictsID(d.fileID):
		return fault.Tampered("the file's algorithm or AAD prefix has changed since it was written")
	case err == nil:
		d.authentic = true
		f.decryptor = d
		return nil
	case cipher.Key.MadeFileID(d.fileID, d.suppliedPrefix()):
		return errTampered(d.footerKeyName, "the footer")
	case cipher.Key.Fits(sealed, crypt.Footer):
		return d.changedOrWrongPrefix(d.footerKeyName, "the footer")
	}
	return errWrongKey(d.footerKeyName, "the footer")
}

// checkSignature authenticates a plain footer, if the caller holds its key.
func (f *File) checkSignature(stated fileCrypto, given *Decryption) error {
	d, err := newDecryptor(stated, given)
	if err != nil {
		return err
	}
	f.decryptor = d
	cipher, err := d.cipher(d.footerKeyName, 0, 0)
	if cipher == nil {
		return err
	}
	end := len(f.footer) - crypt.SignatureSize
	if end > 0 && cipher.Verify(f.footer[:end], f.footer[end:]) {
		d.authentic = true
		return nil
	}
	// A signature has no ciphertext to try the key on, so the evidence must come from elsewhere.
	sealed := f.sealedWithFooterKey()
	idHasCheck := len(d.fileID) == crypt.FileIDSize && strings.HasPrefix(f.CreatedBy, "chevron ")
	name := describeKey(d.footerKeyName)
	switch {
	case cipher.Key.MadeFileID(d.fileID, d.suppliedPrefix()):
		return errTampered(d.footerKeyName, "the footer")
	case cipher.Key.Fits(sealed, crypt.ColumnMetadata):
		return d.changedOrWrongPrefix(d.footerKeyName, "the footer")
	case sealed != nil || idHasCheck && !d.omitsPrefix:
		return fault.WrongKey("%s is wrong: it did not sign the footer; check %w", name, setting.Keys)
	case d.omitsPrefix:
		return fault.WrongKey("the footer's signature does not match: %s or the AAD prefix is wrong, "+
			"or the footer has changed; check %w", name, setting.Keys)
	default:
		return fault.WrongKey("the footer's signature does not match: %s is wrong, or the footer has changed; check %w",
			name, setting.Keys)
	}
}

// sealedWithFooterKey returns the metadata of some chunk that has the footer's key, or nil.
func (f *File) sealedWithFooterKey() []byte {
	if len(f.RowGroups) == 0 {
		return nil
	}
	for column := range min(len(f.RowGroups[0].chunks), len(f.Schema.Columns)) {
		if c := f.cryptoOf(0, column); c.encrypted && !c.hasOwnKey {
			return c.metadata
		}
	}
	return nil
}

// encryptsUnmarkedChunks reports whether even chunks that say nothing of encryption have the footer's key.
func (f *File) encryptsUnmarkedChunks() bool { return f.decryptor != nil && f.decryptor.isDuckDB }

// unlock finds the chunk's key, and returns its ColumnMetaData if that is sealed apart.
func (c *Chunk) unlock() (metadata []byte, err error) {
	stated := c.file.cryptoOf(c.RowGroup, c.Column.Index)
	d := c.file.decryptor
	if d == nil || !stated.encrypted {
		return nil, fault.Corrupt("the column is encrypted, and the footer does not say how")
	}
	name := d.keyNameOf(stated)
	if c.cipher, err = d.cipher(name, c.RowGroup, c.Column.Index); err != nil {
		return nil, err
	}
	if c.cipher == nil {
		return nil, fault.NoKey("the column is encrypted, and %s is missing; %w gives it; %w can leave the column out",
			describeKey(name), setting.Keys, setting.Columns)
	}
	if d.isDuckDB {
		c.bloom = extent{} // which DuckDB itself does not use in such a file
	}
	if stated.metadata == nil {
		return nil, nil
	}
	metadata, err = c.cipher.Open(stated.metadata, crypt.Module{Kind: crypt.ColumnMetadata})
	switch {
	case err == nil:
		return metadata, nil
	case !d.authentic && c.cipher.Key.Fits(stated.metadata, crypt.ColumnMetadata):
		return nil, d.changedOrWrongPrefix(name, "the column's metadata")
	}
	return nil, errWrongKey(name, "the column")
}

// changedOrWrongPrefix explains a module that fails under the right key.
func (d *decryptor) changedOrWrongPrefix(name, what string) error {
	if d.omitsPrefix {
		return fault.WrongKey("the AAD prefix %q is wrong, or %s has changed; %s is right; check %w",
			d.prefix(), what, describeKey(name), setting.AADPrefix)
	}
	return errTampered(name, what)
}

func errWrongKey(name, what string) error {
	return fault.WrongKey("%s is wrong: it does not decrypt %s; check %w", describeKey(name), what, setting.Keys)
}

func errTampered(name, what string) error {
	return fault.Tampered("%s has changed since it was written: it fails authentication under %s, which is right; "+
		"the fault is not in %w", what, describeKey(name), setting.Keys)
}

// errTampered explains a module of the chunk that fails.
func (c *Chunk) errTampered(what string) error {
	stated := c.file.cryptoOf(c.RowGroup, c.Column.Index)
	return errTampered(c.file.decryptor.keyNameOf(stated), what)
}
