package s3store

import (
	"io"

	"github.com/chevron/chevron/internal/fileio/tempfile"
)

// maxCopied bounds the backups of a store together, so that a job that writes to S3 needs little disk.
const maxCopied = 256 << 20

// A backup is a copy on disk of the parts that an upload has sent. S3 can answer the completion of a conditional
// upload with status 409, and then wants every part again.
type backup struct {
	store *store
	file  *tempfile.File // nil until there is a part
	size  int64
}

// add copies a part, and reports whether there was room. Conflicts are rare, so an upload can go on without a backup.
func (b *backup) add(part []byte) bool {
	b.size += int64(len(part))
	if b.store.copied.Add(int64(len(part))) > maxCopied {
		return false
	}
	if b.file == nil {
		file, err := tempfile.Folder{Dir: b.store.tempDir}.Create() // The parts are as the store will have them.
		if err != nil {
			return false
		}
		b.file = file
	}
	_, err := b.file.Write(part)
	return err == nil
}

func (b *backup) reader() io.Reader { return io.NewSectionReader(b.file, 0, b.size) }

func (b *backup) close() {
	b.store.copied.Add(-b.size)
	if b.file != nil {
		_ = b.file.Close() // closing cannot change the object
	}
}
