package scan

import (
	"context"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/pqcore"
)

// KeepShare leaves the files and row groups that fall to a shard. It opens the two files at the share's ends.
func (t *Table) KeepShare(ctx context.Context, s shard.Shard, opts *arrowbridge.ReadOptions) error {
	if err := s.Validate(); err != nil {
		return err
	}
	if s.Count == 0 || len(t.Files) == 0 {
		return nil
	}
	sizes := make([]int64, len(t.Files))
	for i, f := range t.Files {
		sizes[i] = f.Size
	}
	var kept []File
	for i, assigned := range s.Ranges(sizes) {
		f := t.Files[i]
		if assigned.Empty() {
			continue
		}
		if !assigned.Whole() {
			groups, err := t.rowGroupsIn(ctx, f, assigned, CoreOptions(opts, &f))
			if err != nil {
				return err
			}
			f.RowGroups = groups
		}
		kept = append(kept, f)
	}
	if kept == nil { // A file must still tell the schema.
		kept = []File{t.Files[0]}
		kept[0].RowGroups = []int{}
	}
	t.Files = kept
	return nil
}

// rowGroupsIn returns the row groups whose middle lies in the assigned bytes. It is never nil, which would be all.
func (t *Table) rowGroupsIn(ctx context.Context, f File, assigned shard.Range, opts pqcore.ReadOptions) ([]int, error) {
	stored, err := f.open(ctx, t.Storage)
	if err != nil {
		return nil, err
	}
	defer stored.Close() //nolint:errcheck // it is only read
	file, err := pqcore.Open(stored, stored.Size(), opts)
	if err != nil {
		return nil, err
	}
	// Rows stand for bytes: unlike offsets they are always in order, and need no chunk's metadata.
	groups := []int{}
	before := int64(0)
	for i, group := range file.RowGroups {
		middle := int64(float64(before+group.Rows/2) / float64(max(file.Rows, 1)) * float64(assigned.Size))
		before += group.Rows
		if assigned.Holds(middle, middle) {
			groups = append(groups, i)
		}
	}
	return groups, nil
}
