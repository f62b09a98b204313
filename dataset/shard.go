package dataset

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/internal/sink"
	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/shard"
	"github.com/chevron/chevron/internal/table"
	"github.com/chevron/chevron/internal/table/hive"
)

// A Shard is share Index of Count of a job that many machines do, counted from 1. The zero value is the whole job.
//
// The shares are runs of about equal size in the input's order, and a Parquet file is divided between its row groups.
type Shard struct{ Index, Count int }

// A SharedWrite is one shard's part in a write. The shards put their files in one folder, and one that runs again
// replaces its own.
type SharedWrite struct {
	Shard
	// Job is the same for all shards, and sets them apart from those of any other write. Once a staged job has been
	// published, its shards fail unless they would write the same files again.
	Job string
	// Staged keeps the files from Open until Publish. Otherwise a shard's files count once it has finished, and
	// only Create works.
	Staged bool
}

func (s SharedWrite) validate(mode Mode) error {
	switch {
	case s == SharedWrite{}:
		return nil
	case s.Count == 0 || s.Job == "":
		return errors.New("a shared write needs a shard and a job")
	case mode != Create && !s.Staged:
		return fmt.Errorf("shards can append or overwrite only together; give them a %w, and run pqtool publish",
			setting.JobID)
	}
	return shard.Shard(s.Shard).Validate()
}

// jobName returns the name that the files of all shards carry. It has the form of a random one.
func (s SharedWrite) jobName() string {
	sum := sha256.Sum256(fmt.Append(nil, s.Count, " ", s.Job))
	return fmt.Sprintf("%x", sum[:8])
}

// inspectShared is inspect for a job that may have files in the folder already. It sets those apart.
func inspectShared(
	ctx context.Context, store storage.Store, folder string, mode Mode, s SharedWrite,
) (*publication, error) {
	// Other shards may have begun, so a Create is checked below, once their files are set apart.
	inspectAs := mode
	if mode == Create {
		inspectAs = Append
	}
	p, err := inspect(ctx, store, folder, inspectAs)
	if err != nil {
		return nil, err
	}
	p.hadSuccess = hasMarker(&p.before, successMark)
	p.mode = mode
	p.shared = s
	p.job = s.jobName()
	before := &p.before
	for _, e := range before.Data {
		switch {
		case e.Job() != p.job:
		case s.Staged:
			p.published = true
		case strings.HasPrefix(e.Base, hive.ShardPrefix(s.Index)):
			p.shardFinished = true
		}
	}
	p.own = takeJob(before, p.job)
	finished := p.published
	before.Hidden = slices.DeleteFunc(before.Hidden, func(e table.Entry) bool {
		if e.Base == replacingMark+p.job { // its Publish was cut short
			before.Data = append(before.Data, before.Replaced...)
			before.Replaced = nil
			finished = false
		}
		return e.Base == writingMark+p.job || e.Base == replacingMark+p.job
	})
	if finished { // whatever else is there came later, and is not this job's to replace
		p.mode = Append
	}
	if p.mode != Create {
		return p, nil
	}
	for _, e := range before.Hidden {
		if job := markedJob(e.Base); job != "" && job != p.job {
			return nil, p.errUnfinished(e.Base)
		}
	}
	if len(before.Data)+len(before.Others)+len(before.Unready)+len(before.Replaced) > 0 {
		return nil, errNotEmpty(folder)
	}
	return p, nil
}

// takeJob removes a job's files from the listing, and returns them.
func takeJob(l *table.Listing, job string) (taken []table.Entry) {
	for _, entries := range []*[]table.Entry{&l.Data, &l.Unready, &l.Replaced} {
		*entries = slices.DeleteFunc(*entries, func(e table.Entry) bool {
			if e.Job() != job {
				return false
			}
			taken = append(taken, e)
			return true
		})
	}
	return taken
}

// applyShard makes opts those of the publication's shard, if it has one.
func (p *publication) applyShard(opts *sink.Options) {
	opts.Shard = p.shared.Index
	opts.Replace = p.isShared()
	if p.published {
		opts.Storage = comparingStore{keepingStore{opts.Storage}, p.errReused()}
	} else if p.shared.Staged {
		opts.Storage = keepingStore{opts.Storage}
	}
}

// A keepingStore deletes nothing. A staged shard that fails must leave the files that another attempt has reported.
type keepingStore struct{ storage.Store }

func (keepingStore) Delete(context.Context, string) error { return nil }

// keepOnly deletes what earlier attempts left: the job's files that start with prefix and are not among files.
func (p *publication) keepOnly(ctx context.Context, prefix string, files []File) error {
	wanted := map[string]bool{}
	for _, f := range files {
		wanted[f.Path] = true
	}
	var stale []string
	for _, e := range p.own {
		if strings.HasPrefix(e.Base, prefix) && !wanted[e.Relative()] {
			stale = append(stale, e.Relative())
		}
	}
	if p.published && len(stale) > 0 {
		return p.errReused()
	}
	return sink.Delete(ctx, p.store, p.folder, stale)
}

// finishShard takes the place of commit, which is left to Publish.
func (p *publication) finishShard(files []File) error {
	if err := p.keepOnly(p.ctx, hive.ShardPrefix(p.shared.Index), files); err != nil {
		return err
	}
	if p.shared.Staged || p.shardFinished {
		overwritten, err := p.endAttempt()
		if overwritten {
			p.done = err == nil // nothing is left to take back
			return withCleanup(p.errOvertaken(), err)
		}
		if err != nil {
			return err
		}
		p.done = true
		return nil
	}
	if err := p.acquire(files); err != nil {
		return err
	}
	p.ending = true
	return p.takeEffect()
}

// Publish completes a write by shards, given the files of them all, and opts as one of them had it. It checks that
// the files are there, makes them count if they were staged, and writes _SUCCESS. After an error it can be run again.
func Publish(ctx context.Context, folder string, files []File, opts WriteOptions) error {
	if err := opts.Validate(); err != nil {
		return err
	}
	if opts.Shared.Count == 0 {
		return errors.New("only a write by shards is published")
	}
	if !opts.ReplaceWhere.IsZero() {
		return errSharedScope
	}
	p, err := inspectShared(ctx, stores.OrLocal(opts.Storage), folder, opts.Mode, opts.Shared)
	if err != nil {
		return err
	}
	p.decryption = opts.decryption()
	sizes := map[string]int64{}
	for _, e := range p.own {
		sizes[e.Relative()] = e.Size
	}
	for _, f := range files {
		if size, found := sizes[f.Path]; !found || size != f.Size {
			return fmt.Errorf("%s is missing, or is not what its shard wrote", location.Redact(location.Join(folder, f.Path)))
		}
	}
	if err := p.keepOnly(ctx, "", files); err != nil {
		return err
	}
	if err := p.finishOverwrite(); err != nil {
		return err
	}
	err = p.commit(files)
	if p.overtaken && p.shared.Staged {
		return withCleanup(err, p.hide())
	}
	if err != nil {
		return withCleanup(err, p.withdraw())
	}
	return p.clearShardMarkers()
}

// clearShardMarkers deletes the markers of shards that were killed after another run of theirs had finished.
func (p *publication) clearShardMarkers() error {
	for _, e := range p.before.Hidden {
		if e.Path == "" && strings.HasPrefix(e.Base, writingMark+p.job+"_") {
			if err := p.unmark(p.ctx, e.Base); err != nil {
				return err
			}
		}
	}
	return nil
}
