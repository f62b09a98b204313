package scan

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// columns returns the paths in a file of what a view needs, or nil if that is all of it.
func (q *query) columns(v view, stored *arrow.Schema) []string {
	var wanted []arrow.Field
	for i, field := range v.schema.Fields() {
		if v.keys[i] < 0 {
			wanted = append(wanted, field)
		}
	}
	paths, whole := q.paths([]string{}, nil, wanted, stored.Fields())
	if whole {
		return nil
	}
	return paths
}

// paths appends the paths of the wanted fields below parent, and reports whether they cover all of stored. A field
// that is wanted whole gets one path, and not one for each of its leaves.
func (q *query) paths(paths, parent []string, wanted, stored []arrow.Field) (_ []string, whole bool) {
	wholeFields := 0
	for i, place := range q.match(wanted, stored) {
		if place < 0 {
			continue
		}
		path := append(slices.Clip(parent), stored[place].Name)
		before := len(paths)
		innerWanted := innerField(wanted[i])
		innerStored := innerField(stored[place])
		want := structFields(innerWanted.Type)
		have := structFields(innerStored.Type)
		isRetyped := variants.Is(innerStored) && q.table.Retyping.Touches(path[0])
		whole = len(want) == 0 || len(have) == 0 || isRetyped || conform.Rebuilds(innerStored, innerWanted)
		if !whole {
			paths, whole = q.paths(paths, path, want, have)
		}
		if whole {
			paths = append(paths[:before], colpath.Format(path...))
			wholeFields++
		} else if len(paths) == before { // The file has no wanted field, but any tells where the struct is null.
			paths = append(paths, colpath.Format(append(path, have[0].Name)...))
		}
	}
	return paths, wholeFields == len(stored)
}

// innerField looks through lists and the values of maps, as a path does.
func innerField(field arrow.Field) arrow.Field {
	switch t := conform.Plain(field.Type).(type) {
	case *arrow.MapType:
		return innerField(t.ItemField())
	case arrow.ListLikeType:
		return innerField(t.ElemField())
	}
	return field
}
