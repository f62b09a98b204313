package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/setting"
)

// Reshape says how the rows of any input change on their way to the output. The zero value changes nothing.
//
// The steps run in the order of the fields. Options.Filter comes after Set, and Options.Columns after that and before
// Drop. Each step sees the names that the one before it left.
type Reshape struct {
	// CleanNames makes the names in each input unique and lower_snake_case, before the inputs are united.
	CleanNames bool
	// Rename maps the path of a column or nested field to its new name, in each input. All entries apply at once, so
	// two names can be swapped. A path that no input has is an error.
	Rename map[string]string
	// PathColumns makes columns of the key=value folders above CSV, JSON and IPC files, as a dataset has them.
	PathColumns bool
	// Types gives the types of columns or nested paths, such as "price": "decimal(12,2)". No value may change.
	Types map[string]string
	// Round lets Types, and the types of a table that is appended to, drop digits.
	Round bool
	// Explode names lists that give a row for each element. An empty or null list gives one row with a null.
	Explode []string
	// Set adds or replaces columns, in order. Each entry is NAME=EXPR.
	Set []string
	// Drop names the columns and nested fields to leave out.
	Drop []string
	// Flatten turns the fields of structs into columns, so that a.b becomes a_b.
	Flatten bool
}

// shareWithText makes the options that Reshape and TextOptions both have mean the same in either.
func (o *Options) shareWithText() {
	o.Reshape.CleanNames = o.Reshape.CleanNames || o.Text.CleanNames
	o.Text.CleanNames = o.Reshape.CleanNames
	types := map[string]string{}
	maps.Copy(types, o.Text.Types)
	maps.Copy(types, o.Reshape.Types)
	o.Reshape.Types = types
	o.Text.Types = types
}

// A parsedReshape is the parts of Reshape that need parsing.
type parsedReshape struct {
	naming *conform.Naming // nil if no name changes
	sets   []assignment
}

// makes reports whether a path starts at a column of Reshape.Set.
func (r parsedReshape) makes(path string) bool {
	return slices.ContainsFunc(r.sets, func(set assignment) bool { return slices.Contains(rootsOf(path), set.name) })
}

// An assignment is one entry of Reshape.Set.
type assignment struct {
	name  string
	value expr.Expr
}

func (r Reshape) parse() (parsed parsedReshape, err error) {
	parsed.naming, err = conform.NewNaming(r.CleanNames, r.Rename)
	if err != nil {
		return parsed, err
	}
	for _, text := range r.Set {
		set, err := parseAssignment(text)
		if err != nil {
			return parsed, err
		}
		parsed.sets = append(parsed.sets, set)
	}
	for _, path := range slices.Concat(r.Explode, r.Drop) {
		if _, err := colpath.Parse(path); err != nil {
			return parsed, err
		}
	}
	return parsed, nil
}

func parseAssignment(text string) (assignment, error) {
	name, source, found := colpath.CutAssignment(text)
	path, err := colpath.Parse(strings.TrimSpace(name))
	switch {
	case !found || strings.TrimSpace(name) == "":
		return assignment{}, fmt.Errorf("%w %q is not NAME=EXPR", setting.Set, text)
	case err != nil:
		return assignment{}, fmt.Errorf("%w: %w", setting.Set, err)
	case len(path) > 1:
		return assignment{}, fmt.Errorf("%w makes a column, not a field of one; a name with a dot is written %s",
			setting.Set, colpath.Format(strings.Join(path, ".")))
	}
	set := assignment{name: path[0]}
	set.value, err = expr.Parse(source)
	return set, set.named(err)
}

// named says which assignment an error is about.
func (a assignment) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w %s: %w", setting.Set, colpath.Format(a.name), err)
}
