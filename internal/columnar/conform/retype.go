package conform

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/typespec"
)

// A Retyping gives the types that a user has asked for to the columns and nested fields of each input. A path passes
// through lists and the values of maps. It is safe for concurrent use, and the nil Retyping changes nothing.
type Retyping struct {
	caster Caster
	given  []*givenType
}

// A givenType is one COLUMN=TYPE.
type givenType struct {
	text  string   // the column as it was typed, which needs no quotes if it is exactly a column's name
	path  []string // parsed from text
	spec  *typespec.Spec
	found atomic.Bool // an input has had the field
}

// NewRetyping takes types by the paths of their fields. It returns nil if there are none.
func NewRetyping(types map[string]string, caster Caster) (*Retyping, error) {
	if len(types) == 0 {
		return nil, nil
	}
	r := &Retyping{caster: caster}
	for text := range types {
		r.given = append(r.given, &givenType{text: text})
	}
	// A struct sorts before its fields, so that their own types have the last word.
	slices.SortFunc(r.given, func(a, b *givenType) int { return strings.Compare(a.text, b.text) })
	for _, g := range r.given {
		var err error
		g.spec, err = typespec.Parse(types[g.text])
		if err != nil {
			return nil, fmt.Errorf("%w for %q: %w", setting.Type, g.text, err)
		}
		if g.path, err = colpath.Parse(g.text); err != nil {
			g.path = []string{g.text}
		}
	}
	return r, nil
}

// Touches reports whether a type is given for a column, or for a field in it.
func (r *Retyping) Touches(column string) bool {
	return r != nil && slices.ContainsFunc(r.given, func(g *givenType) bool { return g.pathIn(column) != nil })
}

// pathIn returns the given path if it starts at a column, and otherwise nil.
func (g *givenType) pathIn(column string) []string {
	switch column {
	case g.text:
		return []string{column}
	case g.path[0]:
		return g.path
	}
	return nil
}

// A Retyped converts the batches of one input.
type Retyped struct {
	Schema *arrow.Schema

	caster     Caster
	specs      []*typespec.Spec       // for each column, or nil if it stays as it is
	geometries map[int]*geoarrow.Type // what the columns of WKB among those are to begin with
}

// Apply plans the conversion of an input, which may lack any of the fields.
func (r *Retyping) Apply(schema *arrow.Schema) *Retyped {
	retyped := &Retyped{Schema: schema}
	if r == nil {
		return retyped
	}
	fields := schema.Fields()
	specs := make([]*typespec.Spec, len(fields))
	described := schemameta.GeometryFields(schema)
	retyped.geometries = map[int]*geoarrow.Type{}
	var changed []string
	for i := range fields {
		spec := &typespec.Spec{Type: fields[i].Type}
		for _, g := range r.given {
			if path := g.pathIn(fields[i].Name); path != nil {
				spec = g.applyTo(spec, path[1:])
			}
		}
		if keepsGeometries(spec, described[i]) && schemameta.IsInGeoParquet(schema, fields[i].Name) {
			continue // The entry may say more than a type can, such as an epoch.
		}
		spec = keepMeaning(spec, described[i])
		if isUnchanged(fields[i].Type, spec.Type) {
			continue
		}
		retyped.geometries[i] = GeometryTypeOf(described[i])
		fields[i] = withType(fields[i], spec.Type)
		specs[i] = spec
		changed = append(changed, fields[i].Name)
	}
	if len(changed) > 0 {
		retyped.Schema = schemameta.Changed(arrow.NewSchema(fields, new(schema.Metadata())), changed...)
		retyped.caster = r.caster
		retyped.specs = specs
	}
	return retyped
}

// applyTo returns a copy of spec with the given type at a path below it, or spec itself if it has no such path.
func (g *givenType) applyTo(spec *typespec.Spec, path []string) *typespec.Spec {
	if len(path) == 0 {
		g.found.Store(true)
		return g.spec
	}
	if t := spec.Type; t.ID() == arrow.EXTENSION || !familyOf(Plain(t)).isNested() {
		return spec
	}
	plain := Plain(spec.Type)
	items := itemsOf(plain)
	// descend applies the rest of the path to one of the items, and reports whether that has it.
	descend := func(item int, known *typespec.Spec, rest []string) (*typespec.Spec, bool) {
		before := *known
		before.Type = items[item].Type
		after := g.applyTo(&before, rest)
		if after != &before {
			after = keepMeaning(after, items[item])
		}
		if !isUnchanged(before.Type, after.Type) {
			items[item] = withType(items[item], after.Type)
		}
		return after, after != &before
	}
	if plain.ID() != arrow.STRUCT {
		item, found := descend(len(items)-1, itemSpec(spec), path)
		if !found {
			return spec
		}
		return &typespec.Spec{Type: withItems(plain, items), Item: item}
	}
	index := slices.IndexFunc(items, func(f arrow.Field) bool { return f.Name == path[0] })
	if index < 0 {
		return spec
	}
	fields := make([]*typespec.Spec, len(items))
	for i := range fields {
		fields[i] = fieldSpec(spec, i)
	}
	var found bool
	fields[index], found = descend(index, fields[index], path[1:])
	if !found {
		return spec
	}
	return &typespec.Spec{Type: arrow.StructOf(items...), Fields: fields}
}

// withType returns a field with another type, and without what its metadata said of the old one. Text may spell a null,
// so a field that was text becomes nullable.
func withType(field arrow.Field, t arrow.DataType) arrow.Field {
	field.Nullable = field.Nullable || familyOf(Plain(field.Type)) == texts || t.ID() == arrow.NULL
	field.Type = t
	field.Metadata = arrays.WithoutMeaning(field.Metadata)
	return variants.Marked(field)
}

// isUnchanged is false for a stored Variant that is given its own type, since that asks for a new shredding.
func isUnchanged(before, after arrow.DataType) bool {
	return arrow.TypeEqual(before, after) && variants.HasBuilt(before) == variants.HasBuilt(after)
}

// Changes reports whether any column gets another type.
func (r *Retyped) Changes() bool { return r.specs != nil }

// Convert returns a batch of the input under the new types. The caller releases the result.
func (r *Retyped) Convert(batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	if !r.Changes() {
		batch.Retain()
		return batch, nil
	}
	return Assemble(r.Schema, batch.NumRows(), func(i int, _ arrow.DataType) (arrow.ArrayData, error) {
		data := batch.Column(i).Data()
		if r.specs[i] == nil {
			data.Retain()
			return data, nil
		}
		if from := r.geometries[i]; from != nil {
			return r.caster.convertGeometries(data, from, r.specs[i])
		}
		caster := r.caster
		caster.spec = r.specs[i]
		return caster.CastField(data, batch.Schema().Field(i), r.Schema.Field(i))
	})
}

// Unused fails if a type has found its field in no input. fields are those of the united inputs, to suggest a name.
func (r *Retyping) Unused(fields []arrow.Field) error {
	if r == nil {
		return nil
	}
	for _, g := range r.given {
		if !g.found.Load() {
			_, err := arrays.Locate(arrow.NewSchema(fields, nil), []string{g.text})
			if err == nil { // The path leads into an extension, whose fields belong to its definition.
				err = fmt.Errorf("%s cannot have a type of its own", g.text)
			}
			return fmt.Errorf("%w: %w", setting.Type, err)
		}
	}
	return nil
}

// Excuse lets the inputs lack the fields that a table has, to which their rows are appended.
func (r *Retyping) Excuse(table *arrow.Schema) {
	for _, field := range table.Fields() {
		for _, g := range r.given {
			if path := g.pathIn(field.Name); path != nil {
				g.applyTo(&typespec.Spec{Type: field.Type}, path[1:])
			}
		}
	}
}
