// Package protect keeps encrypted columns encrypted as rows move between files. A [Rule] says which key each column
// has, [Inherit] chooses the encryption of files that join others, and a [Ledger] follows a job from its encrypted
// inputs to its output.
//
// Paths here are those of a projection. They pass through lists and the values of maps without naming their levels,
// and end at a Variant, so they are the same for files that different programs wrote.
package protect

import (
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/pqcore"
)

// A Rule is an Encryption with its paths resolved. The zero value encrypts nothing.
type Rule struct {
	encryption *pqcore.Encryption
	keys       map[string]string // by formatted path
}

// NewRule resolves the paths of e, which may be nil, among some fields. A path may also be that of a leaf in a file.
func NewRule(e *pqcore.Encryption, fields []arrow.Field) Rule {
	r := Rule{encryption: e}
	if e == nil || len(e.ColumnKeys) == 0 {
		return r
	}
	byName := make(map[string]arrow.Field, len(fields))
	for _, field := range fields {
		byName[field.Name] = field
	}
	r.keys = map[string]string{}
	for _, text := range slices.Sorted(maps.Keys(e.ColumnKeys)) {
		path, err := colpath.Parse(text)
		if _, isName := byName[text]; isName || err != nil {
			path = []string{text}
		}
		if field, exists := byName[path[0]]; exists {
			if below, isFound := withoutLevels(field, path[1:]); isFound {
				path = append(path[:1:1], below...)
			}
		}
		r.keys[colpath.Format(path...)] = e.ColumnKeys[text]
	}
	return r
}

// withoutLevels follows a path below a field, and leaves out the names of the levels of lists and maps. The keys of
// a map stand for all of it.
func withoutLevels(field arrow.Field, path []string) (_ []string, isFound bool) {
	if len(path) == 0 || variants.Is(field) {
		return nil, true
	}
	var inner arrow.Field
	switch t := arrays.Storage(field.Type).(type) {
	case *arrow.StructType:
		child, exists := t.FieldByName(path[0])
		if !exists {
			return nil, false
		}
		below, isFound := withoutLevels(child, path[1:])
		return append([]string{child.Name}, below...), isFound
	case *arrow.MapType:
		if len(path) > 1 && path[1] == t.KeyField().Name {
			return nil, true
		}
		inner = t.ItemField()
	case arrow.ListLikeType:
		inner = t.ElemField()
	default:
		return nil, false
	}
	// A user names none of the levels, today's files have two, and older ones have one.
	for _, levels := range []int{0, 2, 1} {
		if levels > len(path) {
			continue
		}
		if below, isFound := withoutLevels(inner, path[levels:]); isFound {
			return below, true
		}
	}
	return nil, false
}

// Encryption returns a copy of the rule's Encryption that suits any file of the same columns, or nil.
func (r Rule) Encryption() *pqcore.Encryption {
	if r.encryption == nil {
		return nil
	}
	e := *r.encryption
	e.ColumnKeys = maps.Clone(r.keys)
	return &e
}

// KeyOf returns the name of the key that encrypts a leaf, if one does.
func (r Rule) KeyOf(leaf []string) (name string, isEncrypted bool) {
	if r.encryption == nil {
		return "", false
	}
	for n := len(leaf); n > 0 && len(r.keys) > 0; n-- {
		if name, isNamed := r.keys[colpath.Format(leaf[:n]...)]; isNamed {
			return name, true
		}
	}
	if r.encryption.PlainFooter && len(r.keys) > 0 {
		return "", false
	}
	return r.encryption.FooterKey, true
}

// Encrypts reports whether a leaf has a key.
func (r Rule) Encrypts(leaf []string) bool {
	_, isEncrypted := r.KeyOf(leaf)
	return isEncrypted
}

// Leaves returns the paths of the leaves of some fields.
func Leaves(fields []arrow.Field) (paths [][]string) {
	for _, field := range fields {
		paths = appendLeaves(paths, []string{field.Name}, field)
	}
	return paths
}

func appendLeaves(paths [][]string, path []string, field arrow.Field) [][]string {
	below := fieldsBelow(field)
	if len(below) == 0 {
		return append(paths, path)
	}
	for _, child := range below {
		paths = appendLeaves(paths, append(slices.Clip(path), child.Name), child)
	}
	return paths
}

// fieldsBelow returns the fields that a path reaches next.
func fieldsBelow(field arrow.Field) []arrow.Field {
	if variants.Is(field) {
		return nil
	}
	switch t := arrays.Storage(field.Type).(type) {
	case *arrow.StructType:
		return t.Fields()
	case *arrow.MapType:
		return fieldsBelow(t.ItemField())
	case arrow.ListLikeType:
		return fieldsBelow(t.ElemField())
	}
	return nil
}
