package crypt

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"slices"
)

// The format leaves a file's id to its writer, and every tag covers it. Ours is
//
//	1 if pages have no tags (1 byte)  random (8)  a check on the footer's key (7)
const (
	checkedSize = 1 + 8
	FileIDSize  = 16
)

// NewFileID returns an id for a file whose footer has this key. The check also covers an AAD prefix that readers
// must supply.
func (k *Key) NewFileID(suppliedPrefix string, ctrPages bool) []byte {
	checked := make([]byte, checkedSize)
	if ctrPages {
		checked[0] = 1
	}
	_, _ = rand.Read(checked[1:]) // which never fails
	return k.fileID(checked, suppliedPrefix)
}

// MadeFileID reports whether NewFileID gave an id for this key and prefix.
func (k *Key) MadeFileID(id []byte, suppliedPrefix string) bool {
	return len(id) == FileIDSize && hmac.Equal(id, k.fileID(id[:checkedSize], suppliedPrefix))
}

func (k *Key) fileID(checked []byte, suppliedPrefix string) []byte {
	mac := hmac.New(sha256.New, k.secret)
	_, _ = mac.Write(append([]byte("Parquet file id"+suppliedPrefix), checked...)) // a hash never fails
	return mac.Sum(slices.Clone(checked))[:FileIDSize]
}

// ContradictsID reports whether the cipher of a footer that has passed its tag is not the one that the file was written
// with. Only an id from NewFileID can tell.
//
// No tag covers the algorithm that stands before an encrypted footer, nor where the prefix ends and statedID begins. So
// anyone could turn off the tags of pages, or pass the file "part10" off as "part1".
func (c *Cipher) ContradictsID(statedID []byte) bool {
	prefixSize := len(c.FileAAD) - FileIDSize
	if prefixSize < 0 {
		return false
	}
	prefix := string(c.FileAAD[:prefixSize])
	id := c.FileAAD[prefixSize:]
	if !c.Key.MadeFileID(id, "") && !c.Key.MadeFileID(id, prefix) {
		return false
	}
	hasCTRPages := id[0] == 1
	return hasCTRPages != c.CTRPages || !bytes.Equal(id, statedID)
}
