package input

import (
	"context"
	"fmt"
	"io/fs"
	"os"
)

type keysFileKey struct{}

// WithKeysFile marks the local file that holds a job's keys. A folder or a pattern could otherwise take it in as text,
// and put the keys in a message or in the output.
func WithKeysFile(ctx context.Context, info fs.FileInfo) context.Context {
	return context.WithValue(ctx, keysFileKey{}, info)
}

// refuseKeysFile fails if a source is the file that WithKeysFile marked.
func (e *expansion) refuseKeysFile() error {
	keys, isMarked := e.ctx.Value(keysFileKey{}).(fs.FileInfo)
	if !isMarked {
		return nil
	}
	for _, s := range e.sources {
		if s.isRemote() || s.size != keys.Size() {
			continue
		}
		if info, err := os.Stat(s.path); err == nil && os.SameFile(info, keys) {
			return fmt.Errorf("%s holds the keys, and is never read as an input; keep it apart from the data", s.Name)
		}
	}
	return nil
}
