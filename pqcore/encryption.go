package pqcore

import (
	"errors"
	"fmt"

	"github.com/chevron/chevron/internal/setting"
)

// A KeyFunc returns the AES key, of 16, 24 or 32 bytes, that has a name. It returns nil and no error for a key that the
// caller does not hold.
//
// A key's name is the key metadata that a file stores for it, which may be any bytes. Where a file stores none, the
// name is empty for the footer's key and the column's path for a column's. A File or a Writer asks at most once for
// each key that it gets, and only if it needs it. Several of them may ask at the same time.
type KeyFunc func(name string) ([]byte, error)

// Decryption opens encrypted files. Files that are not encrypted are read as they are without it.
type Decryption struct {
	// Keys provides the keys. A plain footer's signature is checked if it gives the footer's key.
	Keys KeyFunc
	// AADPrefix is the identity that an encrypted file must have been written with. It is needed for a file that does
	// not store its prefix.
	AADPrefix string
}

// Encryption says how a file is encrypted. It holds the names of keys, and never a key.
type Encryption struct {
	// Keys provides the keys that are named below.
	Keys KeyFunc
	// FooterKey names the key that encrypts or signs the footer. It also encrypts the columns that ColumnKeys leaves
	// out, except that PlainFooter together with ColumnKeys leaves those columns plain.
	FooterKey string
	// ColumnKeys gives columns keys of their own, from a column's path to its key's name. A group stands for all its
	// leaves. Put a name that holds a dot in double quotes.
	ColumnKeys map[string]string
	// PlainFooter signs the footer and does not encrypt it. Anyone can then read the schema, the sizes, the key-value
	// metadata and the plain columns.
	PlainFooter bool
	// AADPrefix is the file's identity, by which a reader can tell that it was not swapped for another.
	AADPrefix string
	// OmitAADPrefix keeps AADPrefix out of the file, so that readers must supply it.
	OmitAADPrefix bool
	// Algorithm is AESGCM by default.
	Algorithm EncryptionAlgorithm
}

// An EncryptionAlgorithm is one of the format's ways to encrypt.
type EncryptionAlgorithm int

// The algorithms.
const (
	AESGCM    EncryptionAlgorithm = iota // notices any changed byte
	AESGCMCTR                            // leaves the bodies of pages without authentication
)

// String returns the format's name.
func (a EncryptionAlgorithm) String() string { return nameOf(a, "AES_GCM_V1", "AES_GCM_CTR_V1") }

// validate checks what depends neither on a schema nor on the keys.
func (e *Encryption) validate() error {
	switch {
	case e == nil:
		return nil
	case e.Algorithm != AESGCM && e.Algorithm != AESGCMCTR:
		return fmt.Errorf("unknown encryption algorithm %d", e.Algorithm)
	case e.OmitAADPrefix && e.AADPrefix == "":
		return errors.New("there is no AAD prefix to keep out of the file")
	}
	for _, name := range e.ColumnKeys {
		if name == "" && e.FooterKey != "" {
			return fmt.Errorf("each key in %w needs a name", setting.EncryptColumn)
		}
	}
	return nil
}

// Encryption describes how the file is encrypted, or returns nil if it is not. The result is the caller's, and has no
// Keys. Its ColumnKeys has every encrypted leaf, unless all leaves have the footer's key.
func (f *File) Encryption() *Encryption {
	d := f.decryptor
	if d == nil {
		return nil
	}
	e := &Encryption{
		FooterKey:     d.footerKeyName,
		PlainFooter:   d.plainFooter,
		AADPrefix:     d.prefix(),
		OmitAADPrefix: d.omitsPrefix,
		Algorithm:     d.algorithm,
	}
	if len(f.RowGroups) == 0 {
		return e
	}
	names := map[string]string{}
	isUniform := true
	for i, column := range f.Schema.Columns {
		c := f.cryptoOf(0, i)
		isUniform = isUniform && c.encrypted && !c.hasOwnKey
		if c.encrypted {
			names[column.name()] = d.keyNameOf(c)
		}
	}
	if !isUniform {
		e.ColumnKeys = names
	}
	return e
}

// HasUncheckedSignature reports whether the footer is signed with a key that Open was not given.
func (f *File) HasUncheckedSignature() bool { return f.decryptor != nil && !f.decryptor.authentic }
