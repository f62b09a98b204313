package conform

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
)

// A Renamed is the schema of one input under its new names. No field has moved, so it can translate either way.
type Renamed struct{ Old, New *arrow.Schema }

// Apply renames the fields of an input. It fails if that gives two of them one name.
func (n *Naming) Apply(schema *arrow.Schema) (*Renamed, error) {
	if n == nil {
		return &Renamed{Old: schema, New: schema}, nil
	}
	fields, err := n.renameFields(schema.Fields())
	if err != nil {
		return nil, err
	}
	return &Renamed{Old: schema, New: schemameta.Renamed(schema, fields)}, nil
}

// renameFields changes the fields in place.
func (n *Naming) renameFields(fields []arrow.Field) ([]arrow.Field, error) {
	if n == nil {
		return fields, nil
	}
	old := namesOf(fields)
	names, below := n.Names(old)
	oldByNew := make(map[string]string, len(fields))
	for i, name := range names {
		if other, taken := oldByNew[name]; taken && other != old[i] {
			return nil, NameClash(other, old[i], name)
		}
		oldByNew[name] = old[i]
		fields[i].Name = name
		if definesNames(fields[i]) {
			continue
		}
		inner, err := below[i].renameFields(fieldsBelow(fields[i].Type))
		if err != nil {
			return nil, err
		}
		fields[i].Type = withFieldsBelow(fields[i].Type, inner)
	}
	return fields, nil
}

// definesNames reports whether the names below a field belong to an extension or annotation, as a Variant's do.
func definesNames(field arrow.Field) bool {
	if arrays.HasMeaning(field) {
		return true
	}
	switch t := field.Type.(type) {
	case *arrow.MapType:
		return definesNames(t.ItemField())
	case arrow.ListLikeType:
		return definesNames(t.ElemField())
	}
	return false
}

func namesOf(fields []arrow.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// fieldsBelow returns a copy of the fields that a path reaches next, through lists and the values of maps. The names
// inside an extension belong to its definition, so it has none.
func fieldsBelow(t arrow.DataType) []arrow.Field {
	switch t := t.(type) {
	case *arrow.StructType:
		return t.Fields()
	case *arrow.MapType:
		return fieldsBelow(t.ItemType())
	case arrow.ListLikeType:
		return fieldsBelow(t.Elem())
	}
	return nil
}

// withFieldsBelow returns the type that is like t, but for what fieldsBelow gives.
func withFieldsBelow(t arrow.DataType, fields []arrow.Field) arrow.DataType {
	if len(fields) == 0 {
		return t
	}
	switch t := t.(type) {
	case *arrow.MapType:
		item := t.ItemField()
		item.Type = withFieldsBelow(item.Type, fields)
		return arrays.WithFields(t, []arrow.Field{{Type: arrow.StructOf(t.KeyField(), item)}})
	case arrow.ListLikeType:
		element := t.ElemField()
		element.Type = withFieldsBelow(element.Type, fields)
		return arrays.WithFields(t, []arrow.Field{element})
	}
	return arrow.StructOf(fields...)
}

// NewPath is the inverse of OldPath.
func (r *Renamed) NewPath(path []string) []string {
	return (&Renamed{Old: r.New, New: r.Old}).OldPath(path)
}

// OldPath returns the path in the input of a field of New. What it does not find, it leaves as it is.
func (r *Renamed) OldPath(path []string) []string {
	old := slices.Clone(path)
	indices := r.New.FieldIndices(path[0])
	if len(indices) == 0 {
		return old
	}
	oldField := r.Old.Field(indices[0])
	newField := r.New.Field(indices[0])
	old[0] = oldField.Name
	for depth := 1; depth < len(path); depth++ {
		inner := fieldsBelow(newField.Type)
		i := slices.IndexFunc(inner, func(f arrow.Field) bool { return f.Name == path[depth] })
		if i < 0 {
			break
		}
		oldField = fieldsBelow(oldField.Type)[i]
		newField = inner[i]
		old[depth] = oldField.Name
	}
	return old
}

// OldColumns is OldPath for columns as users write them. It fails unless New has them all, and keeps nil as it is.
func (r *Renamed) OldColumns(columns []string) ([]string, error) {
	if _, err := arrays.Locate(r.New, columns); err != nil {
		return nil, err
	}
	old := slices.Clone(columns)
	for i, text := range columns {
		path, err := pathIn(r.New, text)
		if err != nil {
			return nil, err
		}
		old[i] = colpath.Format(r.OldPath(path)...)
	}
	return old, nil
}

// pathIn parses a path. Text that is exactly the name of a column needs no quotes.
func pathIn(schema *arrow.Schema, text string) ([]string, error) {
	if schema.HasField(text) {
		return []string{text}, nil
	}
	return colpath.Parse(text)
}

// Part gives the new names to a projection of Old.
func (r *Renamed) Part(part *arrow.Schema) *arrow.Schema {
	return arrow.NewSchema(renamePart(part.Fields(), r.Old.Fields(), r.New.Fields()), new(r.New.Metadata()))
}

func renamePart(part, old, renamed []arrow.Field) []arrow.Field {
	for i, index := range ByName(part, old) {
		if index == Unmatched {
			continue
		}
		part[i].Name = renamed[index].Name
		inner := renamePart(fieldsBelow(part[i].Type), fieldsBelow(old[index].Type), fieldsBelow(renamed[index].Type))
		part[i].Type = withFieldsBelow(part[i].Type, inner)
	}
	return part
}

// Relabel returns the buffers of a batch under a schema that differs only in its names. The caller releases the result.
func Relabel(batch arrow.RecordBatch, schema *arrow.Schema) (arrow.RecordBatch, error) {
	return Assemble(schema, batch.NumRows(), func(i int, t arrow.DataType) (arrow.ArrayData, error) {
		return arrays.Relabel(batch.Column(i).Data(), t), nil
	})
}

// CaseTwins returns the paths of two fields of one struct or schema whose names differ only by case, if there are any.
func CaseTwins(fields []arrow.Field) (first, second []string) {
	byFolded := make(map[string]string, len(fields))
	for _, field := range fields {
		folded := strings.ToLower(field.Name)
		if other, taken := byFolded[folded]; taken && other != field.Name {
			return []string{other}, []string{field.Name}
		}
		byFolded[folded] = field.Name
		if first, second := CaseTwins(fieldsBelow(field.Type)); first != nil {
			return slices.Insert(first, 0, field.Name), slices.Insert(second, 0, field.Name)
		}
	}
	return nil, nil
}
