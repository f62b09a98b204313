package schema

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
)

// A Fit is how an input's columns differ from a table's, in Delta's terms.
type Fit struct {
	OK      bool     // whether the table takes the input
	Merged  Type     // the table's schema with the new columns, of which it shares no part that may change
	New     []string // columns that only the input has
	Absent  []string // nullable columns that only the table has
	Retyped bool     // a column has another type in the input
	Misfits []string // differences that adding columns would not settle, in words
}

// FitInput matches an input's columns to a table's by name, at any depth. A column fits if its values mean the same in
// the table's type. Whether each of them is in range, or is null where none may be, shows only when it is written.
func FitInput(table Type, input *arrow.Schema, extra conform.ExtraRule) (Fit, error) {
	comparison := conform.Compare(table.Arrow().Fields(), input.Fields(), conform.Policy{
		Match:   Unmapped.Match,
		Names:   conform.KeepTargetName,
		Missing: conform.NullIfNullable,
		Extra:   extra,
		Types:   conform.CastToTarget,
		Nulls:   conform.KeepRequired,
	})
	fit := Fit{OK: comparison.Fits(), Merged: table.clone()}
	for _, d := range comparison.Differences {
		if err := fit.add(d); err != nil {
			return Fit{}, err
		}
	}
	return fit, checkUniqueAtAnyDepth(fit.Merged, nil)
}

// add puts one difference in Delta's terms.
func (fit *Fit) add(d conform.Difference) error {
	name := colpath.Format(d.Path...)
	switch {
	case d.Kind == conform.Extra:
		t, err := fromArrow(d.Source, d.Path)
		if err != nil {
			return err
		}
		parent := fit.Merged.at(d.Indices)
		added := Field{Name: d.Source.Name, Type: t, Nullable: true, Metadata: metadataFor(d.Source.Type)}
		parent.Fields = append(parent.Fields, added)
		fit.New = append(fit.New, name)
	case d.Kind == conform.Missing && d.Allowed:
		fit.Absent = append(fit.Absent, name)
	case d.Kind == conform.Missing:
		fit.Misfits = append(fit.Misfits, name+" is missing and may not be null")
	case !d.Allowed:
		fit.Retyped = true
		fit.Misfits = append(fit.Misfits, fmt.Sprintf("%s is %s in the input and %s in the table",
			name, typeName(d.Source), fit.Merged.at(d.Indices).Name))
	}
	return nil
}

// typeName returns Delta's name for a field's type, or Arrow's if Delta has no such type.
func typeName(f arrow.Field) string {
	if inDelta, err := fromArrow(f, nil); err == nil {
		return inDelta.Name
	}
	return conform.Plain(f.Type).String()
}

// clone returns a copy that shares only the metadata of its fields.
func (t Type) clone() Type {
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = t.Fields[i].Type.clone()
	}
	return t
}

// at returns the type that the indices of a conform.Difference lead to.
func (t *Type) at(indices []int) *Type {
	for _, i := range indices {
		t = &t.Fields[i].Type
	}
	return t
}

func checkUniqueAtAnyDepth(t Type, path []string) error {
	for _, f := range t.Fields {
		below := path
		if t.Name == Struct {
			below = append(slices.Clip(path), f.Name)
		}
		if err := checkUniqueAtAnyDepth(f.Type, below); err != nil {
			return err
		}
	}
	return checkUnique(t.Fields, path)
}

// Holds reports whether files that were written for one schema of a table are valid under another.
func (m Mapping) Holds(table, written Type) bool {
	if table.Name != written.Name {
		return false
	}
	found := 0
	byName := make(map[string]Field, len(written.Fields))
	for _, w := range written.Fields {
		byName[fold(w.Name)] = w
	}
	for _, f := range table.Fields {
		w, ok := byName[fold(f.Name)]
		if !ok {
			if !f.Nullable {
				return false
			}
			continue
		}
		id, _ := m.id(f)
		writtenID, _ := m.id(w)
		isSameColumn := m.Name(f) == m.Name(w) && id == writtenID
		if !isSameColumn || w.Nullable && !f.Nullable || !m.Holds(f.Type, w.Type) {
			return false
		}
		found++
	}
	return found == len(written.Fields)
}

// Unstorable returns the path of a void that cannot be left out of data files, or nil.
func Unstorable(t Type) []string {
	isVoid := func(f Field) bool { return f.Type.Name == Void }
	return t.Search(func(f Field) bool {
		if f.Type.Name == Struct {
			return !slices.ContainsFunc(f.Type.Fields, func(f Field) bool { return !isVoid(f) })
		}
		return f.Type.Search(isVoid) != nil
	})
}
