package table

import (
	"context"
	"slices"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/table/scan"
)

// A sample is a file that a filter has ruled out, and whose footer is read so that the filter does not change the
// schema. The files of one job are alike, so the first stands for all.

// planPruned is plan for files of which the filter has pruned folders. Samples are read if a name is otherwise
// unknown, or if the whole schema is wanted and costs no requests. A count has no schema, and so needs none.
func (f *Files) planPruned(ctx context.Context, opts arrowbridge.ReadOptions) (*Table, error) {
	t, err := f.planWith(ctx, opts, nil)
	if err != nil {
		return nil, err
	}
	countsOnly := opts.Columns != nil && len(opts.Columns) == 0
	wantsWhole := f.reshaping.WholeSchema && f.isLocal() && !countsOnly
	if !wantsWhole && t.hasAllNames() {
		return t, nil
	}
	whole, err := f.planWith(ctx, opts, f.listings)
	if err != nil {
		// A file that is ruled out must not stand in the way, though it is damaged or disagrees with the others.
		return t, context.Cause(ctx)
	}
	return whole, nil
}

// hasAllNames reports whether the schema has every column that is read, dropped, tested or given a type.
func (t *Table) hasAllNames() bool {
	tested := colpath.FormatEach(scan.TestedColumns(t.opts.Filter))
	_, err := arrays.Locate(t.Schema, slices.Concat(t.opts.Columns, t.reshaping.Drop, tested))
	t.reshaping.Retyping.Apply(t.Schema) // which marks the types that find their columns
	return err == nil && t.reshaping.Retyping.Unused(nil) == nil
}

// isLocal reports whether the pruned folders can be listed without a request.
func (f *Files) isLocal() bool {
	return !slices.ContainsFunc(f.pruned, func(folder *Folder) bool { return location.IsURL(folder.Root) })
}

// unifyWithSamples is Unify under the schema that the table would have if the listings had pruned no folder.
func (t *Table) unifyWithSamples(listings []Listing) error {
	var all []Entry
	for _, l := range listings {
		entries, err := t.listUnpruned(l)
		if err != nil {
			return err
		}
		all = append(all, entries...)
	}
	kept := t.addSamples(all)
	if err := t.Unify(); err != nil {
		return err
	}
	t.keep(kept)
	return nil
}

// listUnpruned returns the data files of a listing and of the folders that it pruned, in the order of their paths.
func (t *Table) listUnpruned(l Listing) ([]Entry, error) {
	below := make([][]Entry, len(l.pruned))
	err := parallel.Each(scan.Requests, len(l.pruned), func(i int) error {
		listing, err := list(t.ctx, t.Storage, l.pruned[i], nil)
		below[i] = listing.Data
		return err
	})
	entries := slices.Concat(append(below, l.Data)...)
	slices.SortFunc(entries, comparePaths)
	// A listing whose filter left nothing has one file of a pruned folder.
	return slices.CompactFunc(entries, func(a, b Entry) bool { return comparePaths(a, b) == 0 }), err
}

// addSamples takes all the files of the dataset, among which the table's come in their order. It puts the samples
// between those, and reports for each file whether it was there before.
func (t *Table) addSamples(all []Entry) (kept []bool) {
	type write struct{ root, job string }
	seen := map[write]bool{}
	entries := t.Entries
	files := t.Files
	recorded := t.Recorded
	t.Entries = nil
	t.Files = nil
	t.Recorded = nil
	t.pruned = slices.Clone(t.pruned)
	next := 0
	for _, e := range all {
		w := write{e.Root, e.Job()}
		isKept := next < len(entries) && entries[next].Name() == e.Name()
		switch {
		case isKept:
			t.add(e, files[next], recorded[next])
			kept = append(kept, true)
			next++
		case w.job == "" || !seen[w]:
			t.add(e, scan.File{Name: e.Name(), Size: e.Size}, EncodedPartitioning{})
			kept = append(kept, false)
		default:
			t.pruned = append(t.pruned, e.Folder)
		}
		seen[w] = true
	}
	return kept
}

func (t *Table) add(e Entry, f scan.File, recorded EncodedPartitioning) {
	t.Entries = append(t.Entries, e)
	t.Files = append(t.Files, f)
	t.Recorded = append(t.Recorded, recorded)
}
