package dataset

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/setting"
)

// A comparingStore is the store of a shard whose job has been published. It writes nothing, and fails unless each file
// is there already, byte for byte. So a job may run again, but another with its name cannot replace its rows.
type comparingStore struct {
	keepingStore
	reused error
}

func (p *publication) errReused() error {
	return fmt.Errorf("%s already has a job named %q, with other rows or flags; choose another %w",
		location.Redact(p.folder), p.shared.Job, setting.JobID)
}

// errCannotCompare refuses an encrypted shard of a published job. Its nonces are random, so its bytes never repeat.
func (p *publication) errCannotCompare() error {
	return fmt.Errorf("the job named %q is already published in %s, and encrypted files cannot be compared with it; "+
		"nothing was changed; for new rows choose another %w", p.shared.Job, location.Redact(p.folder), setting.JobID)
}

func (r comparingStore) Create(ctx context.Context, name string, _ bool) (storage.Writer, error) {
	file, err := r.Open(ctx, name, storage.UnknownSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, r.reused
	}
	if err != nil {
		return nil, err
	}
	const requestSize = 1 << 20
	rest := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), int(min(file.Size(), requestSize)))
	return &comparison{file: file, rest: rest, differs: r.reused}, nil
}

// A comparison is a storage.Writer that accepts only the bytes of a file.
type comparison struct {
	file    storage.File // nil once it is closed
	rest    io.Reader
	differs error
}

func (c *comparison) Write(p []byte) (int, error) {
	there, err := io.ReadAll(io.LimitReader(c.rest, int64(len(p))))
	if err != nil {
		return 0, err
	}
	if !bytes.Equal(there, p) {
		return 0, c.differs
	}
	return len(p), nil
}

func (c *comparison) Commit() error {
	defer c.Abort()
	more, err := io.ReadAll(io.LimitReader(c.rest, 1))
	if err != nil {
		return err
	}
	if len(more) > 0 {
		return c.differs
	}
	return nil
}

func (c *comparison) Abort() {
	if c.file != nil {
		_ = c.file.Close() // closing cannot change what was read
		c.file = nil
	}
}
