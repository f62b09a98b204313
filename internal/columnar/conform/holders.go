package conform

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// Holders returns what to read of an input so that later steps find some paths in it. The steps decide what a path
// means, so it is cut at a map, whose entries they may name, and before a field that a cast may yet make.
//
// If the input lacks a column, the result is nil, for all columns: the step that fails can then suggest any of them.
// But a column with a given type is only left out, since a table may excuse it.
func Holders(input *arrow.Schema, paths []string, given *Retyping) []string {
	holders := []string{}
	columns := input.Fields()
	for _, text := range paths {
		path, err := colpath.Parse(text)
		if err != nil {
			path = []string{text}
		}
		switch depth, holder := depthIn(columns, path); {
		case input.HasField(text) && depth > 0 && path[0] != text:
			// The text is a column's name, and also a path into another.
			holders = append(holders, colpath.Format(text), colpath.Format(path[0]))
		case input.HasField(text):
			holders = append(holders, colpath.Format(text))
		case depth > 0:
			holders = appendHolders(holders, path[:depth], holder, path[depth:])
		case !given.Touches(text) && !given.Touches(path[0]):
			return nil
		}
	}
	return holders
}

// depthIn returns how many names at the start of a path are among the fields, and then those of structs below them.
// It also returns the type of the last of these.
func depthIn(fields []arrow.Field, path []string) (int, arrow.DataType) {
	index := slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == path[0] })
	if index < 0 {
		return 0, nil
	}
	t := fields[index].Type
	if len(path) == 1 || variants.AreKeys(t, path[1:]) {
		return 1, t
	}
	depth, inner := depthIn(structFields(t), path[1:])
	if depth == 0 {
		return 1, t
	}
	return 1 + depth, inner
}

// appendHolders appends the path of a field of type t. If keys follow it into a Variant, that may take fewer leaves.
func appendHolders(holders, path []string, t arrow.DataType, keys []string) []string {
	if variants.AreKeys(t, keys) {
		needed := variants.Narrow(t, []variants.Use{{Path: variants.Keys(keys...)}})
		if !arrow.TypeEqual(needed, arrays.Storage(t)) {
			return appendLeaves(holders, path, needed)
		}
	}
	return append(holders, colpath.Format(path...))
}

func appendLeaves(paths, path []string, t arrow.DataType) []string {
	fields := fieldsBelow(t)
	if len(fields) == 0 {
		return append(paths, colpath.Format(path...))
	}
	for _, field := range fields {
		paths = appendLeaves(paths, append(slices.Clip(path), field.Name), field.Type)
	}
	return paths
}

// structFields returns the fields of a struct, which may be in lists. Any other type has none.
func structFields(t arrow.DataType) []arrow.Field {
	switch t := t.(type) {
	case *arrow.StructType:
		return t.Fields()
	case *arrow.MapType:
		return nil
	case arrow.ListLikeType:
		if variants.IsStorage(t.Elem()) { // The names after it are keys.
			return nil
		}
		return structFields(t.Elem())
	}
	return nil
}
