package tempfile

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"sync"
)

// An encrypted File is one stream of AES in counter mode, under a random key that never leaves the process. The
// counter follows from the offset, so any range can be read alone. Files are only appended to, so no part of the
// stream is used twice.

type encryptingKey struct{}

// Encrypting marks a job whose temporary files must show none of its data.
func Encrypting(ctx context.Context) context.Context {
	return context.WithValue(ctx, encryptingKey{}, true)
}

// In returns the folder dir, for the job of a context.
func In(ctx context.Context, dir string) Folder {
	return Folder{Dir: dir, Encrypts: ctx.Value(encryptingKey{}) != nil}
}

func newCipher() (cipher.Block, error) {
	var key [32]byte
	_, _ = rand.Read(key[:]) // never fails
	return aes.NewCipher(key[:])
}

// streamAt returns the key stream from an offset of the file.
func (f *File) streamAt(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(f.cipher, counter[:])
	skip := skipped[:offset%aes.BlockSize]
	stream.XORKeyStream(skip, skip)
	return stream
}

// A cipherBlock takes ciphertext on its way to the file. It is small enough to stay in the cache.
type cipherBlock [256 << 10]byte

var cipherBlocks = sync.Pool{New: func() any { return new(cipherBlock) }}

// writeEncrypted leaves p as it is.
func (f *File) writeEncrypted(p []byte, offset int64) error {
	block := cipherBlocks.Get().(*cipherBlock)
	defer cipherBlocks.Put(block)
	stream := f.streamAt(offset)
	for len(p) > 0 {
		n := min(len(p), len(block))
		stream.XORKeyStream(block[:n], p[:n])
		if _, err := f.file.WriteAt(block[:n], offset); err != nil {
			return err
		}
		p = p[n:]
		offset += int64(n)
	}
	return nil
}
