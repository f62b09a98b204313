package bucket

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/remote"
)

// ErrOutOfOrder is a listing that cannot be relied on.
var ErrOutOfOrder = fault.Unsupported(
	"the store lists keys out of order, as S3 directory buckets do, so files could be missed")

// A Query asks for one page of the keys that start with Prefix, each cut after its next slash.
type Query struct {
	Prefix string
	From   string // keys before this one are not needed, though the page may hold them
	Token  string // the Next of the page before
	Limit  int    // on the entries; 0 leaves it to the service
}

// A Page is a part of a listing. Any page may be empty, so only Next tells whether there is more.
type Page struct {
	Entries []storage.Info // in any order, named by whole keys; that of a folder ends in a slash
	Next    string
}

// prefix is what the keys in the folder start with.
func (o object) prefix() string {
	if o.isFolder() {
		return o.key
	}
	return o.key + "/"
}

// pages yields the entries of each page. The query's limit is for the first page only.
func (o object) pages(ctx context.Context, query Query) iter.Seq2[[]storage.Info, error] {
	return func(yield func([]storage.Info, error) bool) {
		for {
			var page Page
			err := remote.Retry(ctx, func() (err error) {
				page, err = o.bucket.List(ctx, query)
				return err
			})
			if !yield(page.Entries, err) || err != nil || page.Next == "" {
				return
			}
			if page.Next == query.Token {
				yield(nil, errors.New("the server gives the same page of the listing again and again"))
				return
			}
			query.Token = page.Next
			query.Limit = 0
		}
	}
}

// hasKeys reports whether anything is in the folder, be it only its marker.
func (o object) hasKeys(ctx context.Context) (bool, error) {
	for entries, err := range o.pages(ctx, Query{Prefix: o.prefix(), Limit: 1}) {
		if err != nil || len(entries) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// List implements storage.Store.
func (f Folders) List(ctx context.Context, folder, after string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		o, err := f.object(folder)
		if err != nil {
			yield(storage.Info{}, err)
			return
		}
		query := Query{Prefix: o.prefix()}
		if after != "" {
			query.From = o.prefix() + after
		}
		var last string
		for entries, err := range o.pages(ctx, query) {
			entries = arrange(entries, o.prefix(), after)
			if err == nil && len(entries) > 0 && precedes(entries[0].Name, last) {
				err = ErrOutOfOrder
			}
			if err != nil {
				yield(storage.Info{}, o.named(err))
				return
			}
			for _, entry := range entries {
				if entry.Name == last { // a folder whose keys straddle two pages
					continue
				}
				last = entry.Name
				entry.Name = strings.TrimSuffix(entry.Name, "/")
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

// arrange takes a folder's prefix off the entries of a page, and returns in order those that sort after the name after.
// The names of folders keep their slash.
func arrange(entries []storage.Info, prefix, after string) []storage.Info {
	for i := range entries {
		entries[i].Name = strings.TrimPrefix(entries[i].Name, prefix)
	}
	// A folder's own marker has no name, Hadoop's is named for it, and a doubled slash makes a folder without one.
	entries = slices.DeleteFunc(entries, func(entry storage.Info) bool {
		return entry.Name <= after || entry.Name == "/" || strings.HasSuffix(entry.Name, "_$folder$")
	})
	slices.SortFunc(entries, func(a, b storage.Info) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// precedes reports whether a name belongs before another however folders are sorted. Stores that are backed by a
// file system sort them without their slash.
func precedes(name, other string) bool {
	return name < other && strings.TrimSuffix(name, "/") < strings.TrimSuffix(other, "/")
}
