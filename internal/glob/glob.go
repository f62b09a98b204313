// Package glob finds files by pattern, in any store.
package glob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/parallel"
)

// requests is how many folders are listed side by side.
const requests = 16

// A Match is a file or a folder, with its whole name.
type Match struct {
	Path string
	storage.Info
}

// IsPattern reports whether name has wildcards. In a web address they are none, since nothing could list it.
func IsPattern(name string) bool {
	scheme, _, isURL := strings.Cut(strings.ToLower(name), "://")
	return hasWildcard(name) && (!isURL || scheme != "http" && scheme != "https")
}

func hasWildcard(name string) bool { return strings.ContainsAny(name, "*?[") }

// IsHidden follows Hadoop and Spark, whose folders hold markers such as _SUCCESS and .part-0.crc.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// Find returns what matches a pattern of path.Match, in order. An element ** stands for any number of folders, and
// no wildcard matches something hidden. It is an error if nothing matches.
func Find(ctx context.Context, store storage.Store, pattern string) ([]Match, error) {
	slashed := pattern
	if !storage.IsURL(pattern) {
		slashed = filepath.ToSlash(pattern)
	}
	fixed := strings.LastIndexByte(slashed[:max(strings.IndexAny(slashed, "*?["), 0)], '/') + 1
	matches := []Match{{Path: pattern[:fixed], Info: storage.Info{Folder: true}}}
	if fixed == 0 {
		matches[0].Path = "."
	}
	elements := strings.Split(slashed[fixed:], "/")
	for i, element := range elements {
		_, err := path.Match(element, "")
		switch last := i == len(elements)-1; {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", storage.Redact(pattern), err)
		case element == "**" && !last:
			matches, err = withAllBelow(ctx, store, matches)
		case element == "":
			matches = slices.DeleteFunc(matches, func(m Match) bool { return !m.Folder })
		default:
			matches, err = within(ctx, store, matches, element, true)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: no file matches: %w", storage.Redact(pattern), fs.ErrNotExist)
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return strings.Compare(filepath.ToSlash(a.Path), filepath.ToSlash(b.Path))
	})
	return slices.CompactFunc(matches, func(a, b Match) bool { return a.Path == b.Path }), nil
}

// withAllBelow follows no links, which could loop.
func withAllBelow(ctx context.Context, store storage.Store, level []Match) (all []Match, err error) {
	for len(level) > 0 && err == nil {
		all = append(all, slices.DeleteFunc(slices.Clone(level), func(m Match) bool { return !m.Folder })...)
		level, err = within(ctx, store, level, "*", false)
	}
	return all, err
}

// within returns what matches one element of a pattern in each of the folders.
func within(ctx context.Context, store storage.Store, folders []Match, element string, follow bool) ([]Match, error) {
	found := make([][]Match, len(folders))
	err := parallel.Each(requests, len(folders), func(i int) error {
		if !folders[i].Folder {
			return nil
		}
		add := func(name string, info storage.Info, look bool) (err error) {
			m := Match{storage.Join(folders[i].Path, name), info}
			if look {
				m.Info, err = store.Stat(ctx, m.Path)
			}
			if err == nil {
				found[i] = append(found[i], m)
			} else if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		if !hasWildcard(element) {
			return add(element, storage.Info{}, true)
		}
		// The names that can match start alike, which spares listing the rest of a large folder.
		prefix := element[:strings.IndexAny(element, `*?[\`)]
		for info, err := range store.List(ctx, folders[i].Path, strings.ToValidUTF8(prefix[:max(len(prefix)-1, 0)], "")) {
			if err != nil || info.Name > prefix && !strings.HasPrefix(info.Name, prefix) {
				return err
			}
			if matched, _ := path.Match(element, info.Name); matched && (!IsHidden(info.Name) || IsHidden(element)) {
				if err := add(info.Name, info, follow && info.Size < 0); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return slices.Concat(found...), err
}
