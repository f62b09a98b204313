package table

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

// A Table is listed files on their way to one schema, which Unify gives them.
type Table struct {
	scan.Table

	// These have an element for each of Files.
	Entries  []Entry
	Recorded []EncodedPartitioning // known once the file's footer is read

	// Unify sets these.
	Keys        []string // of all folders, also those that the files hold as columns
	Guessed     []string // the partition columns whose type no file records
	FooterBytes int64    // how much was read for the footers

	ctx       context.Context
	opts      arrowbridge.ReadOptions
	reshaping Reshaping
	pruned    []*Folder // whose values also tell the types of partition columns

	mu     sync.Mutex      // guards recent and FooterBytes while footers are read
	recent []*arrow.Schema // the latest distinct schemas

	recentEncryption *pqcore.Encryption // which files that are alike share; mu guards it too
}

// New returns a Table of some files, whose footers will be read under the types and limits of opts.
func New(ctx context.Context, store storage.Store, entries []Entry, opts arrowbridge.ReadOptions) *Table {
	files := make([]scan.File, len(entries))
	for i, e := range entries {
		files[i] = scan.File{Name: e.Name(), Size: e.Size}
	}
	return &Table{
		Table:    scan.Table{Storage: store, Files: files},
		Entries:  slices.Clone(entries),
		Recorded: make([]EncodedPartitioning, len(entries)),
		ctx:      ctx,
		opts:     opts,
	}
}

// KeepOneOfEachJob leaves the first file that each job wrote, which has the schema and partitioning of the rest.
// A file whose name tells no job is always kept.
func (t *Table) KeepOneOfEachJob() {
	type write struct{ root, job string }
	seen := map[write]bool{}
	kept := make([]bool, len(t.Entries))
	for i, e := range t.Entries {
		w := write{e.Root, e.Job()}
		kept[i] = w.job == "" || !seen[w]
		seen[w] = true
	}
	t.keep(kept)
}

// keep drops the files that are not marked.
func (t *Table) keep(kept []bool) {
	n := 0
	for i := range t.Files {
		if kept[i] {
			t.Files[n] = t.Files[i]
			t.Entries[n] = t.Entries[i]
			t.Recorded[n] = t.Recorded[i]
			n++
		}
	}
	t.Files = t.Files[:n]
	t.Entries = t.Entries[:n]
	t.Recorded = t.Recorded[:n]
}

// readFooters learns the schema and partitioning of the wanted files, unless it knows them.
func (t *Table) readFooters(wanted func(Entry) bool) error {
	return parallel.Each(scan.Requests, len(t.Files), func(i int) error {
		if t.Files[i].Schema != nil || !wanted(t.Entries[i]) {
			return nil
		}
		footer, err := scan.Describe(t.ctx, t.Storage, t.Files[i], t.opts)
		if err != nil {
			return err
		}
		t.Recorded[i] = partitioningOf(footer, t.Entries[i])
		schema := arrow.NewSchema(footer.Schema.Fields(), WithoutPartitioning(footer.Schema))
		t.mu.Lock()
		defer t.mu.Unlock()
		t.FooterBytes += footer.BytesRead
		t.Files[i].Schema = t.intern(schema)
		if footer.Encryption != nil && !reflect.DeepEqual(footer.Encryption, t.recentEncryption) {
			t.recentEncryption = footer.Encryption
		}
		if footer.Encryption != nil {
			t.Files[i].Encryption = t.recentEncryption
		}
		t.Files[i].IsEmpty = footer.RowGroups == 0
		return nil
	})
}

// intern returns a recent schema that equals this one, if there is one. Thousands of files then share a few schemas,
// which saves memory and lets Unify merge each of them once.
func (t *Table) intern(schema *arrow.Schema) *arrow.Schema {
	const remembered = 8
	for _, other := range t.recent {
		if schema.Equal(other) && schema.Metadata().Equal(other.Metadata()) {
			return other
		}
	}
	t.recent = append(t.recent[max(len(t.recent)-remembered, 0):], schema)
	return schema
}
