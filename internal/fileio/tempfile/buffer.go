package tempfile

import "bytes"

// bufferedInMemory is the most bytes that a Buffer holds without a file.
const bufferedInMemory = 1 << 20

// A Buffer holds bytes in memory while they are few, and then in a File. The zero value is empty. It is not safe for
// concurrent use.
type Buffer struct {
	Folder Folder

	memory []byte
	file   *File // once it is set it has all the bytes
}

// Write appends to the buffer.
func (b *Buffer) Write(p []byte) (int, error) {
	if b.file == nil && len(p) <= bufferedInMemory-len(b.memory) {
		b.memory = append(b.memory, p...)
		return len(p), nil
	}
	if b.file == nil {
		file, err := b.Folder.Create()
		if err != nil {
			return 0, err
		}
		b.file = file
	}
	if _, err := b.file.Append(b.memory, p); err != nil {
		return 0, err
	}
	b.memory = nil
	return len(p), nil
}

// Size counts the bytes written.
func (b *Buffer) Size() int64 {
	if b.file != nil {
		return b.file.Size()
	}
	return int64(len(b.memory))
}

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, offset int64) (int, error) {
	if b.file != nil {
		return b.file.ReadAt(p, offset)
	}
	return bytes.NewReader(b.memory).ReadAt(p, offset)
}

// Close discards the bytes, which leaves the buffer ready for others.
func (b *Buffer) Close() error {
	file := b.file
	b.file = nil
	b.memory = nil
	if file == nil {
		return nil
	}
	return file.Close()
}
