package dataset

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/pqcore"
)

// A publication runs in this order. inspect.go says which folders may be written to, markers.go what the markers mean
// to a reader, claim.go how rival writers take turns, and shard.go what differs when several machines write.
//
//	inspect ─▶ begin ─▶ (the sink writes) ─▶ commit: acquire ─▶ takeEffect ─▶ delete the old files
//	             │              │                       │            │
//	             └──────────────┴───── on an error ─────┴────────────┴─▶ abort: hide ─▶ withdraw ─▶ delete the new files
//
// Invariants:
//
//   - Wherever the process dies, Open sees all of a job's files or none. The job's marker is there before its first
//     file, and deleting it is the one action that makes them count.
//   - A file that does not count is hidden by a marker for as long as it exists. So files are deleted first, and
//     their marker last.
//   - A job takes effect only while it holds a claim, and after it has looked at the folder again under that claim.
//   - Once done is set nothing is taken back. A later error says that the new data is complete.
//   - Undoing and tidying up go on after the context has ended.

// A publication makes one job's files part of a folder, or leaves the folder as it was. It is for one goroutine.
type publication struct {
	ctx    context.Context
	store  storage.Store
	folder string
	job    string // in the names of its files and markers
	mode   Mode
	scope  *partitionScope // nil unless the job appends in place of some partitions (replace.go)

	// What the folder held.
	before      table.Listing
	isNewFolder bool
	hadSuccess  bool // _SUCCESS was there, so an abort leaves it

	// fitting is the data that goes with the job's files, and those files, as its last review found them.
	fitting []table.Entry

	// How far the job has come, which is what an abort must undo.
	begun     bool   // its marker may be in the folder
	claim     string // the name of its claim, if that may be in the folder
	ending    bool   // it may have written _SUCCESS or _replacing_, or deleted its marker
	overtaken bool   // its claim was gone when it took effect
	done      bool   // it has taken effect, or has been aborted

	decryption *pqcore.Decryption // for the footers that it compares

	// In a write by shards.
	shared        SharedWrite
	own           []table.Entry // the job's files so far, which are not in before
	attempt       string        // the marker of this run of the shard, while it has one (attempt.go)
	shardFinished bool          // an earlier run of this shard, which is not staged, has made its files count
	published     bool          // the job was staged, and its files count already
}

func (p *publication) isShared() bool { return p.shared.Count > 0 }

// sinkOptions returns the options of the job's files: their shape as the caller gave it, and their place and names.
func (p *publication) sinkOptions(given *WriteOptions, res resources.Resources) sink.Options {
	opts := given.sinkOptions()
	opts.Storage = p.store
	opts.Folder = p.folder
	opts.Name = p.job
	opts.Resources = res
	if p.mode == Overwrite {
		for _, e := range p.before.Data {
			opts.Supersedes = append(opts.Supersedes, e.Name())
		}
	}
	p.applyShard(&opts)
	return opts
}

// begin marks the folder before the job's first file.
func (p *publication) begin() error {
	if err := p.finishOverwrite(); err != nil {
		return err
	}
	p.begun = true
	if p.published {
		return nil
	}
	if p.shared.Staged || p.shardFinished {
		if err := p.beginAttempt(); err != nil {
			return err
		}
	}
	if p.shardFinished {
		return nil
	}
	return p.mark(p.ctx, p.marker())
}

// finishOverwrite completes an earlier overwrite that was cut short, whose marker would hide this job's files.
func (p *publication) finishOverwrite() error {
	job := replacingJob(&p.before)
	if job == "" {
		return p.finishPartitions()
	}
	return p.delete(p.before.Replaced, replacingMark+job)
}

// marker returns the name of the file that hides what is being written.
func (p *publication) marker() string {
	if p.isShared() && !p.shared.Staged {
		return fmt.Sprintf("%s%s_%05d", writingMark, p.job, p.shared.Index)
	}
	return writingMark + p.job
}

func (p *publication) mark(ctx context.Context, name string) error {
	return stores.WriteFile(ctx, p.store, location.Join(p.folder, name), nil, true)
}

func (p *publication) unmark(ctx context.Context, name string) error {
	return p.store.Delete(ctx, location.Join(p.folder, name))
}

// delete removes files, and then the marker that hid them.
func (p *publication) delete(entries []table.Entry, marker string) error {
	// The marker that a dead job left in a partition would come to count if its _writing_ marker went first.
	inner := slices.DeleteFunc(slices.Clone(entries), func(e table.Entry) bool { return !isPartitionMarker(e) })
	if err := p.deleteEntries(inner); err != nil {
		return err
	}
	if err := p.deleteEntries(entries); err != nil {
		return err
	}
	if err := p.sweep(entries); err != nil {
		return err
	}
	return p.unmark(context.WithoutCancel(p.ctx), marker)
}

func (p *publication) deleteEntries(entries []table.Entry) error {
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.Relative()
	}
	return sink.Delete(context.WithoutCancel(p.ctx), p.store, p.folder, paths)
}

// commit publishes the job's files. Unless it sets done, abort must follow.
func (p *publication) commit(files []File) error {
	if !p.published {
		if err := p.acquire(files); err != nil {
			return err
		}
	}
	p.ending = true
	old := p.replaced()
	if err := p.mark(p.ctx, successMark); err != nil {
		return err
	}
	if p.scope != nil {
		return p.replacePartitions()
	}
	if len(old) == 0 {
		return p.takeEffect()
	}
	if err := p.mark(p.ctx, replacingMark+p.job); err != nil {
		return err
	}
	if err := p.takeEffect(); err != nil {
		return err
	}
	if err := p.delete(old, replacingMark+p.job); err != nil {
		return p.errOldFilesLeft(err)
	}
	return nil
}

func (p *publication) errOldFilesLeft(cause error) error {
	return fmt.Errorf("the new data is complete, but other engines will also see old files in %s until the next "+
		"append or overwrite deletes them: %w", location.Redact(p.folder), cause)
}

// replaced lists what an overwrite deletes: the data, and the hidden files that describe it.
func (p *publication) replaced() []table.Entry {
	if p.mode != Overwrite {
		return nil
	}
	old := slices.Concat(p.before.Data, p.before.Unready)
	for _, e := range p.before.Hidden {
		isChecksum := path.Ext(e.Base) == ".crc"
		isMark := isJobMarker(e.Base) && !strings.Contains(e.Base, p.job)
		isSummary := e.Base == "_metadata" || e.Base == "_common_metadata"
		isInnerSuccess := e.Base == successMark && e.Path != ""
		if isChecksum || isMark || isSummary || isInnerSuccess {
			old = append(old, e)
		}
	}
	return old
}

// abort takes back the job, whose files deleteFiles removes. Wherever it fails, Open sees all of the job or none.
func (p *publication) abort(deleteFiles func() error) error {
	if p.done || !p.begun {
		return nil
	}
	p.done = true
	ctx := context.WithoutCancel(p.ctx)
	if p.ending {
		if err := p.hide(); err != nil {
			return err
		}
	}
	if err := p.withdraw(); err != nil {
		return err
	}
	if err := deleteFiles(); err != nil {
		return err
	}
	if _, err := p.endAttempt(); err != nil {
		return err
	}
	if p.shared.Staged { // the marker is the other shards' too
		return nil
	}
	if p.isShared() && !p.shardFinished { // the marker also hides what a killed run of the shard has left
		if err := p.keepOnly(ctx, hive.ShardPrefix(p.shared.Index), nil); err != nil {
			return err
		}
	}
	if err := p.unmark(ctx, p.marker()); err != nil {
		return err
	}
	if !p.isNewFolder {
		return nil
	}
	return p.store.Delete(ctx, p.folder)
}

// hide puts the markers back as they were before the job began to take effect.
func (p *publication) hide() error {
	ctx := context.WithoutCancel(p.ctx)
	if err := p.mark(ctx, p.marker()); err != nil {
		return err
	}
	if err := p.unmark(ctx, replacingMark+p.job); err != nil {
		return err
	}
	if err := p.unmarkPartitions(); err != nil {
		return err
	}
	if p.hadSuccess || p.overtaken { // _SUCCESS is another write's
		return nil
	}
	return p.unmark(ctx, successMark)
}
