// Package compact rewrites the files of partitions and buckets into files of a good size. A plain dataset's Compact
// and Delta's Optimize both run it, and each publishes the result in its own way.
//
// A group that is to be sorted is decoded whole, through a sorter. Any other is merged: a row group of a good size is
// copied as it is stored, and what lies between those is decoded and written anew. Rows keep their order, because all
// that waits to be decoded is written before the next row group is copied.
package compact

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/rowgroup"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/table/scan"
	"github.com/chevron/chevron/pqcore"
)

// A Group is the files of one partition and bucket.
type Group struct {
	Partition []hive.Value
	Bucket    int // or hive.NoBucket
	Files     []scan.File
}

// A Run is one compaction.
type Run struct {
	Job   *sink.Job       // the files are read as its Plan.Stored
	Match conform.Matcher // finds those columns in a file; nil matches them by name
	// Source is for reading. Its memory is in addition to the job's.
	Source     resources.Resources
	Limits     pqcore.Limits
	Strings    arrowbridge.StringLayout
	Decryption *pqcore.Decryption

	BytesRead, CopiedRowGroups atomic.Int64
}

// readOptions are those of every file that a compaction reads. They choose neither columns nor rows.
func (r *Run) readOptions(res resources.Resources) arrowbridge.ReadOptions {
	opts := scan.ReadOptions(res, r.Limits, r.Decryption)
	opts.Strings = r.Strings
	return opts
}

// Do rewrites each group, in the order of its rows unless the job sorts them. The caller closes or aborts the job.
func (r *Run) Do(ctx context.Context, groups []Group) error {
	// A large group keeps the threads busy alone. Small ones mostly wait for the store, so a few run together, each
	// with up to scan.Requests files open.
	const smallGroup, together = 4 << 20, 4
	var small []Group
	for _, g := range groups {
		var size int64
		for _, f := range g.Files {
			size += f.Size
		}
		if size < smallGroup {
			small = append(small, g)
			continue
		}
		if err := r.rewrite(ctx, g, 1); err != nil {
			return err
		}
	}
	return parallel.Each(together, len(small), func(i int) error {
		return r.rewrite(ctx, small[i], min(together, len(small)))
	})
}

// A rewrite is the work on one group.
type rewrite struct {
	*Run
	ctx     context.Context
	opts    sink.Options
	read    arrowbridge.ReadOptions
	series  *sink.Series
	pending []scan.File // the files, or row groups of files, that wait to be decoded
}

// rewrite writes one group, and shares the memory equally with the others that run at the same time.
func (r *Run) rewrite(ctx context.Context, g Group, concurrent int) error {
	opts := r.Job.Options()
	source := r.Source.WithMemory(resources.CompactedGroup(r.Source.Memory, concurrent))
	forFiles := opts.Resources.WithMemory(resources.CompactedGroup(opts.Resources.Memory, concurrent))
	var forSorter resources.Resources
	if r.Job.Sorts() {
		forSorter, forFiles = r.Job.DivideMemory(forFiles)
	}
	w := rewrite{
		Run: r, ctx: ctx, opts: opts, read: r.readOptions(source), series: r.Job.Series(g.Partition, g.Bucket, forFiles),
	}
	defer w.series.Abort()
	var err error
	if r.Job.Sorts() {
		err = w.sort(g.Files, forSorter)
	} else {
		err = w.merge(g.Files)
	}
	if err != nil {
		return err
	}
	return w.series.Close()
}

// sort decodes all the files into a sorter, and drains that into the series.
func (w *rewrite) sort(files []scan.File, res resources.Resources) (err error) {
	sorter, err := w.Job.NewSorter(res)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sorter.Close()) }()
	w.pending = files
	if err := w.decodePending(sorter.Write); err != nil {
		return err
	}
	return sorter.Drain(w.series.Write)
}

// merge writes the files one after another, and copies what it can.
func (w *rewrite) merge(files []scan.File) error {
	for _, f := range files {
		if !w.mayCopyFrom(f) {
			w.pending = append(w.pending, f)
			continue
		}
		if err := w.copyFrom(f); err != nil {
			return err
		}
	}
	return w.decodePending(w.series.Write)
}

// mayCopyFrom reports whether it is worth reading a file's footer to look for row groups to copy.
func (w *rewrite) mayCopyFrom(f scan.File) bool {
	write := &w.opts.Write
	changesPages := write.OptimizeSize || write.Encryption != nil || len(write.Encodings) > 0 ||
		cmp.Or(write.Level, write.PageSize, write.PageRows, write.PageVersion, write.DictionarySize) != 0
	choosesRowGroups := f.RowGroups != nil
	if changesPages || choosesRowGroups || f.Fallbacks != nil {
		return false
	}
	// A small file is decoded as fast as it is looked at, unless the row groups are meant to be small.
	const smallFile = 1 << 20
	least := min(smallFile, w.fullSize()/4)
	if write.RowGroupRows > 0 {
		least = 0
	}
	return f.Size >= least
}

// decodePending reads all that is pending in one scan, and passes its batches to write.
func (w *rewrite) decodePending(write func(arrow.RecordBatch) error) error {
	table := scan.Table{Storage: w.opts.Storage, Schema: w.Job.Stored, Match: w.Match, Files: w.pending}
	w.pending = nil
	if len(table.Files) == 0 {
		return nil
	}
	reader, err := scan.NewReader(w.ctx, table, w.read)
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
		if err := write(reader.RecordBatch()); err != nil {
			return err
		}
	}
	w.BytesRead.Add(reader.Stats().BytesRead)
	return reader.Err()
}

// copyFrom copies the row groups that are of a good size and keep all their rows, and leaves the others pending.
func (w *rewrite) copyFrom(f scan.File) (err error) {
	if f.Schema == nil {
		footer, err := scan.Describe(w.ctx, w.opts.Storage, f, w.read)
		if err != nil {
			return err
		}
		f.Schema = footer.Schema
	}
	if !w.readsAsItIs(w.Job.Stored.Fields(), f.Schema.Fields()) {
		w.pending = append(w.pending, f)
		return nil
	}
	file, err := w.opts.Storage.Open(w.ctx, f.Name, f.Size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	source, err := pqcore.Open(file, file.Size(), scan.CoreOptions(&w.read, &f))
	if err != nil {
		return err
	}
	kept, err := keptRows(w.ctx, f, source)
	if err != nil {
		return err
	}
	continues := false // the last pending entry is of this call
	for index, group := range source.RowGroups {
		copied := false
		if kept[index] == group.Rows {
			if copied, err = w.copyRowGroup(source, index); err != nil {
				return err
			}
		}
		switch {
		case copied:
			continues = false
		case kept[index] > 0:
			w.leavePending(f, index, continues)
			continues = true
		}
	}
	return nil
}

// keptRows returns how many rows of each row group are to be read.
func keptRows(ctx context.Context, f scan.File, source *pqcore.File) (kept []int64, err error) {
	ranges := []arrowbridge.RowRange{{To: math.MaxInt64}}
	if f.Rows != nil {
		if ranges, err = f.Rows(ctx); err != nil {
			return nil, err
		}
	}
	kept = make([]int64, len(source.RowGroups))
	var first int64
	for index, group := range source.RowGroups {
		end := first + group.Rows
		for len(ranges) > 0 && ranges[0].From < end {
			kept[index] += min(ranges[0].To, end) - max(ranges[0].From, first)
			if ranges[0].To > end {
				break
			}
			ranges = ranges[1:]
		}
		first = end
	}
	return kept, nil
}

// leavePending adds a row group to what waits to be decoded. Neighbours in one file share an entry.
func (w *rewrite) leavePending(f scan.File, rowGroup int, continues bool) {
	if !continues {
		w.pending = append(w.pending, f)
	}
	last := &w.pending[len(w.pending)-1]
	last.RowGroups = append(last.RowGroups, rowGroup)
}

// readsAsItIs reports whether each wanted field is the stored one in its place, with no cast.
func (w *rewrite) readsAsItIs(wanted, stored []arrow.Field) bool {
	if w.Match != nil {
		for i, place := range w.Match(wanted, stored) {
			if place != i {
				return false
			}
		}
	}
	return slices.EqualFunc(wanted, stored, func(a, b arrow.Field) bool {
		x, nested := a.Type.(arrow.NestedType)
		y, both := b.Type.(arrow.NestedType)
		if nested && both && a.Type.ID() == b.Type.ID() {
			return w.readsAsItIs(x.Fields(), y.Fields())
		}
		return arrow.TypeEqual(a.Type, b.Type)
	})
}

// fullSize is the stored size at which the writer would end a row group.
func (w *rewrite) fullSize() int64 {
	return min(cmp.Or(w.opts.Write.RowGroupSize, rowgroup.DefaultSize), w.opts.FileSize)
}

// isGoodSize reports whether a row group has from a quarter of what the writer would put in one, by bytes or by rows,
// to a quarter more bytes than that. A stated limit on rows is exact.
func (w *rewrite) isGoodSize(size, rows int64) bool {
	fullRows := cmp.Or(w.opts.Write.RowGroupRows, rowgroup.DefaultRows)
	tooSmall := size < w.fullSize()/4 && rows < fullRows/4
	tooLarge := size-size/5 > w.fullSize()
	tooManyRows := w.opts.Write.RowGroupRows > 0 && rows > fullRows
	return !tooSmall && !tooLarge && !tooManyRows
}

// copyRowGroup copies a row group that has a good size and the wanted codec, and reports whether it did.
func (w *rewrite) copyRowGroup(source *pqcore.File, index int) (bool, error) {
	codec := w.opts.Write.Codec
	var size int64
	for column := range source.Schema.Columns {
		chunk, err := source.Chunk(index, column)
		if err != nil {
			return false, err
		}
		if codec != 0 && chunk.Codec != codec {
			return false, nil
		}
		size += chunk.StoredSize
	}
	if !w.isGoodSize(size, source.RowGroups[index].Rows) {
		return false, nil
	}
	if err := w.decodePending(w.series.Write); err != nil {
		return false, err
	}
	copied, err := w.series.Copy(source, index, size)
	if copied {
		w.BytesRead.Add(size)
		w.CopiedRowGroups.Add(1)
	}
	return copied, err
}
