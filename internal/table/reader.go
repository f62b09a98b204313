package table

import (
	"context"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/internal/table/scan"
)

// Stats has the fields of dataset.Stats, and converts to it.
type Stats struct {
	arrowbridge.Stats
	FilesRead      int
	TotalBytes     int64
	FoldersSkipped int
	FilesSkipped   int
}

// A Reader is one pass over Files, as an array.RecordReader.
type Reader struct {
	*scan.Reader
	files   []scan.File
	planned Stats // what was known before the first row
	// listedBytes is the size of all the files whose footers may have been read, and so what BytesRead is a part of.
	listedBytes int64
}

// Open reads the footers of the files that the filter leaves, and returns a Reader of a shard's share of their rows.
func (f *Files) Open(ctx context.Context, opts arrowbridge.ReadOptions, share shard.Shard) (*Reader, error) {
	t, err := f.plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	if f.reshaping.ForSteps {
		opts.Columns = conform.Holders(t.Schema, opts.Columns, f.reshaping.Retyping)
	}
	if f.reshaping.ForSteps && opts.Columns == nil {
		// A step will refuse a name. It can suggest a nested field only if the unread columns have their types.
		if whole, err := f.plan(ctx, opts); err == nil {
			t = whole
		}
	}
	if t.Schema != nil && (!opts.Filter.IsZero() || opts.Limit != nil || share.Count > 0) {
		t.Schema = schemameta.Thinned(t.Schema)
	}
	planned := Stats{FoldersSkipped: len(f.pruned), FilesSkipped: len(f.entries) - len(t.Files)}
	var listedBytes int64
	for _, e := range f.entries {
		listedBytes += max(e.Size, 0)
	}
	if drop := f.reshaping.Drop; drop != nil {
		kept, err := conform.Without(t.Schema, drop)
		if err != nil {
			return nil, err
		}
		opts.Columns = kept
	}
	if err := t.KeepShare(ctx, share, &opts); err != nil {
		return nil, err
	}
	rows, err := scan.NewReader(ctx, t.Table, opts)
	if err != nil {
		return nil, err
	}
	planned.BytesRead = t.FooterBytes
	planned.TotalBytes = t.Size()
	return &Reader{Reader: rows, files: t.Files, planned: planned, listedBytes: listedBytes}, nil
}

// plan returns the table of the files that the filter leaves, with its schema.
func (f *Files) plan(ctx context.Context, opts arrowbridge.ReadOptions) (*Table, error) {
	if f.Pruned() {
		return f.planPruned(ctx, opts)
	}
	return f.planWith(ctx, opts, nil)
}

// planWith takes the listings whose pruned folders have a say in the schema.
func (f *Files) planWith(ctx context.Context, opts arrowbridge.ReadOptions, listings []Listing) (*Table, error) {
	t := f.Table(ctx, opts)
	if !opts.Filter.IsZero() {
		if err := t.skipBuckets(); err != nil {
			return nil, err
		}
	}
	switch {
	case listings != nil:
		return t, t.unifyWithSamples(listings)
	case len(t.Files) == 1 && len(t.Entries[0].Keys) == 0 && f.reshaping.isZero():
		// One file outside any partition is read under its own schema, which spares decoding its footer twice.
		return t, nil
	}
	return t, t.Unify()
}

// Files returns the names of the files that the filter left, in the order that they are read.
func (r *Reader) Files() []string {
	names := make([]string, len(r.files))
	for i, f := range r.files {
		names[i] = f.Name
	}
	return names
}

// Stats returns the counts so far. Any goroutine may call it.
func (r *Reader) Stats() Stats {
	stats := r.planned
	read := r.Reader.Stats()
	stats.Add(read.Stats)
	stats.Bytes = max(stats.Bytes, r.listedBytes) // a size may be unknown until its file is opened
	stats.FilesRead = read.Files
	return stats
}
