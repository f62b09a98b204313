package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/internal/text/values"
)

// Planner holds the user's options about columns and their types.
type Planner struct {
	JSON      bool
	AllText   bool
	Naming    *conform.Naming
	Notation  values.Notation
	Types     map[string]*Column // by path, as the user typed it
	Optional  []string           // the keys of Types that need not be found
	Schema    *Column            // every column, if given
	Expected  *Column            // see Expect
	Flattened bool               // Expected has the fields of structs as columns

	DefaultNulls values.NullWords // that are in force, and that a null word of the user's would replace
}

// HasGeometry reports whether the user or a table has chosen the type of a column that holds geometries.
func (p *Planner) HasGeometry(name string) bool {
	isGeometry := func(c *Column) bool { return geoarrow.Is(c.Type) } // perhaps under a new name
	return p.Types[name] != nil || p.Schema != nil || p.Expected.expectedField(name) != nil ||
		slices.ContainsFunc(slices.Collect(maps.Values(p.Types)), isGeometry)
}

// A typeOverride is an entry of Planner.Types: a type for the column at a path.
type typeOverride struct {
	path     []string
	optional bool
	column   *Column
	missing  func() error // nil once the path is found
}

// planning is one run of a Planner.
type planning struct {
	*Planner
	rules values.Rules
}

// Plan returns the columns for what is known. It returns them even with an error, which says that a path in Types or
// Naming was not found, or not yet.
func (p *Planner) Plan(shape *Shape) (*Column, error) {
	rules := p.rules(shape, nil)
	root, err := p.planWith(shape, rules)
	// Only a plan shows which columns the user made text of. Those have no say in the decimal mark.
	if final := p.rules(shape, root.textKeys()); final != rules {
		return p.planWith(shape, final)
	}
	return root, err
}

func (p *Planner) planWith(shape *Shape, rules values.Rules) (*Column, error) {
	run := planning{p, rules}
	names := namesOf(membersOf(shape, p.Naming))
	for _, f := range shape.Fields {
		names = append(names, f.Key)
	}
	if p.Schema != nil {
		for _, f := range p.Schema.Fields {
			names = append(names, f.Name)
		}
	}
	var overrides []*typeOverride
	for _, text := range slices.Sorted(maps.Keys(p.Types)) {
		path, err := colpath.Resolve(text, names)
		if err != nil {
			path = []string{text}
		}
		missing := func() error { return fmt.Errorf("no column %q", text) }
		overrides = append(overrides, &typeOverride{
			path: path, optional: slices.Contains(p.Optional, text), column: p.Types[text], missing: missing,
		})
	}
	root := &Column{Form: Struct, Given: p.Schema != nil, Naming: p.Naming, shape: shape, rules: rules}
	run.fields(root, cmp.Or(p.Schema, p.Expected), nil, overrides)
	// Under a schema only the first rows are seen here, and a column that was not renamed is refused later.
	if err := p.Naming.Unused(); err != nil && p.Schema == nil {
		return root, err
	}
	for _, w := range overrides {
		if w.missing != nil && !w.optional {
			return root, fault.Input("%w: %w", setting.Type, w.missing())
		}
	}
	return root, nil
}

// fields plans the fields of a struct, which are those of given if the struct is Given.
func (p *planning) fields(c, given *Column, path []string, overrides []*typeOverride) {
	members := membersOf(c.shape, c.Naming)
	if c.Given {
		members = membersOfGiven(given.Fields, members, c.Naming)
	}
	names := namesOf(members)
	matched := map[*typeOverride]bool{}
	byName := map[string][]*typeOverride{}
	isName := map[string]bool{}
	for _, w := range overrides {
		byName[w.path[len(path)]] = append(byName[w.path[len(path)]], w)
	}
	if len(overrides) > 0 {
		for _, name := range names {
			isName[name] = true
		}
	}
	for i, m := range members {
		shape := m.shape()
		var below []*typeOverride
		var fieldType *Column
		if c.Given {
			fieldType = given.Fields[i]
		} else {
			fieldType = given.expectedField(names[i])
		}
		if fieldType == nil && p.Flattened && p.form(shape) == Struct {
			fieldType = given.flattenedStruct(names[i])
		}
		own := byName[names[i]]
		for _, s := range m.shapes {
			if !isName[s.Key] { // an override may use the name that the input has
				own = slices.Concat(own, byName[s.Key])
			}
		}
		for _, w := range own {
			matched[w] = true
			if len(w.path) > len(path)+1 {
				below = append(below, w)
			} else {
				fieldType = w.column
				w.missing = nil
			}
		}
		f := p.column(shape, fieldType, m.naming, append(slices.Clip(path), names[i]), below)
		f.Key = shape.Key
		for _, s := range m.shapes[1:] {
			f.OtherKeys = append(f.OtherKeys, s.Key)
		}
		f.Name = names[i]
		f.Origin = shape.Origin
		f.Unseen = c.shape.find([]byte(shape.Key)) == nil
		f.Dropped = !p.JSON && !shape.Needed && shape.Traits == 0 && !f.Given
		for item := f; item != nil; item = item.Item {
			item.field = f
		}
		c.Fields = append(c.Fields, f)
	}
	for _, w := range overrides {
		if !matched[w] {
			w.missing = func() error { return colpath.Missing(w.path[:len(path)+1], names) }
		}
	}
	c.Type = arrow.StructOf(c.ArrowFields()...)
}

// column plans one path. The items of a list or a map have the path of the list or the map.
func (p *planning) column(
	shape *Shape, given *Column, naming *conform.Naming, path []string, overrides []*typeOverride,
) *Column {
	if shape == nil {
		shape = new(Shape)
	}
	c := new(Column)
	asText := p.AllText
	switch {
	case given != nil && p.leavesOpen(given, shape):
		c.Form = p.form(shape)
		asText = true
		if given.Form == Scalar && c.Form != Scalar {
			*c = Column{Type: typespec.JSON(), Form: Raw, Given: true}
		}
	case given != nil:
		*c = Column{Type: given.Type, Form: given.Form, Layout: given.Layout, Epoch: given.Epoch, Given: true}
		c.FromTable = given.expected
		rules := p.rules
		if given.Mark != 0 {
			rules.Mark = given.Mark
		}
		if given.Order != values.AnyOrder {
			rules.Order = given.Order
		}
		c.Notation = shape.Notation(rules)
	default:
		c.Form = p.form(shape)
		given = new(Column)
	}
	c.Naming = naming
	c.Path = DisplayPath(path)
	c.Known = shape.TypeEvidence
	c.shape = shape
	c.needsMark = given.Mark != 0 || shape.Has(values.EitherComma|values.GroupMark) ||
		p.rules.CommaLikely && shape.Has(values.EitherDot|values.MarkPoint)
	switch {
	case c.Form == Struct:
		p.fields(c, given, path, overrides)
	case c.Form == List:
		c.Item = p.column(shape.Item, given.Item, naming, path, overrides)
		c.Type = listOf(c.Item.Type, c.Type)
	case c.Form == Map:
		// It stays a map, since a reader that follows this plan counts no keys.
		c.Item = p.column(shape.AsMap(), given.Item, naming, path, overrides)
		c.Type = typespec.MapOf(c.Item.Type)
	case c.Given:
	case c.Form == Raw:
		c.Type = typespec.JSON()
		if !p.isMixed(shape.Traits) {
			c.Doubt = values.NoValues
		}
	case asText:
		c.Type = arrow.BinaryTypes.String
		c.AnyScalar = true
		if shape.Traits == 0 {
			c.Doubt = values.NoValues
		}
	default:
		t := shape.Resolve(p.rules)
		c.Type = arrowType(t)
		c.Notation = t.Notation
		c.Doubt = t.Doubt
		c.Counted = t.Kind == values.Text && !p.JSON && !shape.isProse
	}
	return c
}

// listOf returns a list type of the same kind as like, which may be nil.
func listOf(item, like arrow.DataType) arrow.DataType {
	element := typespec.ListElement(item)
	switch like := like.(type) {
	case *arrow.LargeListType:
		return arrow.LargeListOfField(element)
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(like.Len(), element)
	}
	return arrow.ListOfField(element)
}

const stringsAndNumbers = values.IsText | values.IsTime | values.IsNumber

// isMixed reports whether only JSON can hold values of these kinds.
func (p *Planner) isMixed(t values.Traits) bool {
	kinds := t & (values.IsBool | values.IsObject | values.IsArray)
	if t.Has(stringsAndNumbers) {
		kinds |= values.IsText
		if p.AllText {
			kinds &^= values.IsBool
		}
	}
	return p.JSON && kinds&(kinds-1) != 0
}

// form infers how the values of a shape are built.
func (p *Planner) form(s *Shape) Form {
	switch {
	case p.isMixed(s.Traits):
		return Raw
	case s.Has(values.IsArray):
		return List
	case !s.Has(values.IsObject):
		return Scalar
	case s.keysAreData():
		return Map
	case len(s.Fields) == 0:
		return Raw
	}
	return Struct
}

// DisplayPath spells a path as the user would write it, unless it has characters that a terminal would act on.
func DisplayPath(path []string) string {
	text := colpath.Format(path...)
	if strings.ContainsFunc(text, isUnprintable) {
		return fmt.Sprintf("%q", strings.Join(path, "."))
	}
	return text
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) }
