package scan

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/pqcore"
)

// NullLeaves reports, for each leaf column of a file, whether its statistics say that it holds no value.
func NullLeaves(ctx context.Context, store storage.Store, f File, opts arrowbridge.ReadOptions) ([]bool, error) {
	file, err := f.open(ctx, store)
	if err != nil {
		return nil, err
	}
	isNull, err := nullLeaves(file, file.Size(), CoreOptions(&opts, &f))
	return isNull, errors.Join(err, file.Close())
}

func nullLeaves(file io.ReaderAt, size int64, opts pqcore.ReadOptions) ([]bool, error) {
	core, err := pqcore.Open(file, size, opts)
	if err != nil {
		return nil, err
	}
	isNull := slices.Repeat([]bool{true}, len(core.Schema.Columns))
	for group := range core.RowGroups {
		for leaf := range isNull {
			chunk, err := core.Chunk(group, leaf)
			if errors.Is(err, pqcore.ErrNoKey) { // which matters only if the column is read
				isNull[leaf] = false
				continue
			}
			if err != nil {
				return nil, err
			}
			isNull[leaf] = isNull[leaf] && (chunk.Rows == 0 || chunk.Statistics.AllNull)
		}
	}
	return isNull, nil
}
