package conform

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/setting"
)

// A Naming gives new names to the fields at one level of an input: it cleans them, and then renames them all at once.
// The levels are those of a path, which passes through lists and the values of maps without naming them.
//
// It remembers which of its renamings some input has had a field for. It is safe for concurrent use, and the nil Naming
// changes nothing.
type Naming struct {
	clean     bool
	cleanOnly *Naming            // for the levels below which nothing is renamed
	below     map[string]*Naming // by the old name of a field at this level
	target    *renaming          // of the field that leads to this level, or nil
	all       []*renaming        // at the top level only

	mu       sync.Mutex
	siblings []string // the latest names at this level, to suggest one
}

// A renaming is one OLD=NEW.
type renaming struct {
	path []string
	name string
	used atomic.Bool // an input has had the field
	moot atomic.Bool // an input has had a column with the new name already

	inTable bool // the table that the rows join has a column with the new name
}

// NewNaming takes the new names by the paths of the old ones. It returns nil if there is nothing to do.
func NewNaming(clean bool, rename map[string]string) (*Naming, error) {
	if !clean && len(rename) == 0 {
		return nil, nil
	}
	root := &Naming{clean: clean}
	if clean {
		root.cleanOnly = &Naming{clean: true}
		root.cleanOnly.cleanOnly = root.cleanOnly
	}
	var olds []string
	for old := range rename {
		olds = append(olds, old)
	}
	slices.Sort(olds)
	for _, old := range olds {
		path, err := colpath.Parse(old)
		if err != nil {
			path = []string{old}
		}
		name := newName(rename[old], path)
		if name == "" {
			return nil, fmt.Errorf("%w: the new name of %s is empty", setting.Rename, old)
		}
		r := &renaming{path: path, name: name}
		root.all = append(root.all, r)
		root.descend(path).target = r
		// Text that is exactly the name of a column needs no quotes.
		if whole := root.descend([]string{old}); whole.target == nil {
			whole.target = r
		}
	}
	return root, nil
}

// newName reads the right side of OLD=NEW. It may be quoted, and may repeat the path to the field's struct.
func newName(text string, old []string) string {
	path, err := colpath.Parse(text)
	if err != nil || len(path) > 1 && !slices.Equal(path[:len(path)-1], old[:len(old)-1]) {
		return text
	}
	return path[len(path)-1]
}

func (n *Naming) descend(path []string) *Naming {
	for _, name := range path {
		if n.below == nil {
			n.below = map[string]*Naming{}
		}
		if n.below[name] == nil {
			n.below[name] = &Naming{clean: n.clean, cleanOnly: n.cleanOnly}
		}
		n = n.below[name]
	}
	return n
}

// Cleans reports whether names are made lower_snake_case.
func (n *Naming) Cleans() bool { return n != nil && n.clean }

// Name returns the new name of a field whose neighbours are unknown.
func (n *Naming) Name(old string) string {
	if n == nil {
		return old
	}
	cleaned := old
	if snake := colpath.SnakeCase(old); n.clean && snake != "" {
		cleaned = snake
	}
	name, _ := n.rename(cleaned, old)
	return name
}

// Below returns the Naming below a field that no input has shown yet.
func (n *Naming) Below(name string) *Naming {
	if n == nil {
		return nil
	}
	return cmp.Or(n.below[name], n.cleanOnly)
}

// Names returns the new names of all the fields at this level of one input, and the Naming below each.
func (n *Naming) Names(old []string) (names []string, below []*Naming) {
	if n.Cleans() {
		return n.Rename(colpath.CleanNames(old), old)
	}
	return n.Rename(old, old)
}

// Rename is Names for a caller that has done the cleaning. A field is found by its clean name, or else by its old one.
func (n *Naming) Rename(cleaned, old []string) (names []string, below []*Naming) {
	names = slices.Clone(cleaned)
	below = make([]*Naming, len(cleaned))
	if n == nil {
		return names, below
	}
	for i := range cleaned {
		alias := old[i]
		if n.below[alias] != nil && slices.Contains(cleaned, alias) {
			alias = cleaned[i] // the old name now stands for another field
		}
		names[i], below[i] = n.rename(cleaned[i], alias)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.siblings = cleaned
	return names, below
}

func (n *Naming) rename(cleaned, old string) (name string, below *Naming) {
	below = n.below[cleaned]
	if below == nil {
		below = n.below[old]
	}
	if below != nil && below.target != nil {
		below.target.used.Store(true)
		return below.target.name, below
	}
	for _, r := range n.all {
		if r.name == cleaned {
			r.moot.Store(true)
		}
	}
	return cleaned, cmp.Or(below, n.cleanOnly)
}

// Unused fails if a renaming has found no field in any input so far.
func (n *Naming) Unused() error {
	if n == nil {
		return nil
	}
	for _, r := range n.all {
		switch {
		case r.used.Load(), r.inTable && r.moot.Load():
		case r.inTable:
			return fmt.Errorf("%w: %w; a %w for %s lets an input lack that column", setting.Rename, n.missing(r.path),
				setting.Type, colpath.Format(r.name))
		default:
			return fmt.Errorf("%w: %w", setting.Rename, n.missing(r.path))
		}
	}
	return nil
}

// Join lets an input have a column under its new name already, if that is one of a table's.
func (n *Naming) Join(table *arrow.Schema) {
	for _, r := range n.all {
		r.inTable = len(r.path) == 1 && table.HasField(r.name)
	}
}

// Excuse lets the inputs lack the columns that would be renamed to one of some names.
func (n *Naming) Excuse(names []string) {
	for _, r := range n.all {
		if len(r.path) == 1 && slices.Contains(names, r.name) {
			r.used.Store(true)
		}
	}
}

// missing names the first part of a path that the latest input lacks.
func (n *Naming) missing(path []string) error {
	depth := 0
	for depth < len(path)-1 && n.below[path[depth]].latestNames() != nil {
		n = n.below[path[depth]]
		depth++
	}
	if depth < len(path)-1 && slices.Contains(n.latestNames(), path[depth]) {
		return colpath.Missing(path, nil) // it has no fields
	}
	return colpath.Missing(path[:depth+1], n.latestNames())
}

func (n *Naming) latestNames() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.siblings
}

// NameClash reports that two fields of one input would get the same name.
func NameClash(first, second, name string) error {
	return fmt.Errorf("%s and %s would both be named %s; %w can give one of them another name",
		colpath.Format(first), colpath.Format(second), colpath.Format(name), setting.Rename)
}
