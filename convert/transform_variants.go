package convert

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// planVariantForm gives Variants the form that the destination has asked for.
func planVariantForm(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	if j.variantForm == nil {
		return nil, nil
	}
	wanted := j.variantForm(schema)
	if wanted == nil {
		return nil, nil
	}
	plan := conform.Caster{Allocator: j.res.Allocator}.Plan(wanted, schema)
	cast := oneToOne(wanted, func(batch arrow.RecordBatch, _ *cursor) (arrow.RecordBatch, error) {
		return plan.Apply(batch)
	})
	return j.inSlices(plan.Growth(schema), cast), nil
}

// planVariantParts changes nothing. It gives notice of a struct that looks like a whole Variant, and so can be appended
// to one, although the job has left out some or all of its typed_value.
func planVariantParts(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	var partial [][]string
	for _, path := range parsePaths(j.Reshape.Drop) {
		if i := slices.Index(path, variants.TypedName); i > 0 {
			partial = append(partial, path[:i])
		}
	}
	kept := parsePaths(j.want.columns)
	for _, path := range kept {
		parent := path[:len(path)-1]
		if len(parent) == 0 || path[len(parent)] != variants.ValueName {
			continue
		}
		typed := append(slices.Clip(parent), variants.TypedName)
		holdsTyped := func(p []string) bool { return len(p) <= len(typed) && slices.Equal(p, typed[:len(p)]) }
		if !slices.ContainsFunc(kept, holdsTyped) {
			partial = append(partial, parent)
		}
	}
	for _, path := range partial {
		if hasBytes(schema, path, variants.MetadataName) && hasBytes(schema, path, variants.ValueName) {
			j.res.Notices.Tellf("%[1]s has a Variant's value without all of its typed_value, so it lacks any values "+
				"that were shredded there; keep %[1]s whole to have them", colpath.Format(path...))
		}
	}
	return nil, nil
}

// parsePaths leaves out the texts that are no paths, and so can only be the names of columns.
func parsePaths(texts []string) (paths [][]string) {
	for _, text := range texts {
		if path, err := colpath.Parse(text); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// hasBytes reports whether the struct at a path has a binary field with a name.
func hasBytes(schema *arrow.Schema, path []string, name string) bool {
	routes, err := arrays.Locate(schema, []string{colpath.Format(append(slices.Clip(path), name)...)})
	if err != nil {
		return false
	}
	t := schema.Field(routes[0][0]).Type
	for _, index := range routes[0][1:] {
		t = arrays.Storage(t).(arrow.NestedType).Fields()[index].Type
	}
	id := conform.Plain(t).ID()
	return id == arrow.BINARY || id == arrow.LARGE_BINARY || id == arrow.BINARY_VIEW
}
