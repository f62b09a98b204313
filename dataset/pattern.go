package dataset

import (
	"path"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/glob"
)

// A pattern is the ways in which a path may go on, each a list of elements for path.Match or **.
// An empty way, or a nil pattern, has matched and takes all that is below.
type pattern [][]string

// parsePattern separates the folder before the first wildcard.
func parsePattern(name string) (root string, p pattern, err error) {
	elements := strings.Split(name, "/")
	first := slices.IndexFunc(elements, glob.IsPattern)
	if root = strings.Join(elements[:first], "/") + "/"; first == 0 {
		root = "."
	}
	elements = slices.DeleteFunc(elements[first:], func(element string) bool { return element == "" })
	for _, element := range elements {
		if _, err := path.Match(element, ""); err != nil {
			return "", nil, err
		}
	}
	return root, pattern{}.with(elements), nil
}

func (p pattern) with(way []string) pattern {
	if !slices.ContainsFunc(p, func(other []string) bool { return len(other) == len(way) }) {
		p = append(p, way)
	}
	if len(way) > 0 && way[0] == "**" {
		return p.with(way[1:])
	}
	return p
}

func (p pattern) matched() bool {
	return p == nil || slices.ContainsFunc(p, func(way []string) bool { return len(way) == 0 })
}

func (p pattern) failed() bool { return p != nil && len(p) == 0 }

// after returns what is left once the path has gone on by name. No wildcard matches the start of a hidden name, so
// it also reports whether the pattern asks for such a name itself.
func (p pattern) after(name string) (rest pattern, named bool) {
	if p.matched() {
		return nil, false
	}
	rest, hidden := pattern{}, glob.IsHidden(name)
	for _, way := range p {
		if way[0] == "**" {
			if !hidden {
				rest = rest.with(way)
			}
		} else if ok, _ := path.Match(way[0], name); ok && (!hidden || glob.IsHidden(way[0])) {
			rest, named = rest.with(way[1:]), hidden
		}
	}
	return rest, named
}
