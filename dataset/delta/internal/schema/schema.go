// Package schema reads and writes the schemas of Delta tables, and relates them to Arrow's.
package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// The names of the types that need code of their own.
const (
	Struct       = "struct"
	Array        = "array"
	Map          = "map"
	Void         = "void"
	TimestampNTZ = "timestamp_ntz"
	Variant      = "variant"
)

const maxDepth = 1000

// A Type is a primitive such as long or decimal(12,2), or a struct, an array or a map. A schema is a struct.
type Type struct {
	Name string
	// Fields are those of a struct. An array has one for its element, and a map two, for its key and its value.
	Fields []Field
}

// A Field is a column, or a part of one.
type Field struct {
	Name     string
	Type     Type
	Nullable bool
	Metadata map[string]any
}

// Long returns the type of 64-bit integers.
func Long() Type { return Type{Name: "long"} }

func arrayOf(element Type, nullable bool) Type {
	return Type{Array, []Field{{Name: "element", Type: element, Nullable: nullable}}}
}

func mapOf(key, value Type, nullable bool) Type {
	return Type{Map, []Field{{Name: "key", Type: key}, {Name: "value", Type: value, Nullable: nullable}}}
}

// Parse reads the schemaString of a table.
func Parse(text string) (Type, error) {
	var tree any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // an identity column's metadata holds 64-bit integers
	if err := decoder.Decode(&tree); err != nil {
		return Type{}, fault.Corrupt("the schema is not JSON: %v", err)
	}
	t, err := parseType(tree, nil, 0)
	if err == nil && t.Name != Struct {
		err = fault.Corrupt("the schema is not a struct")
	}
	return t, err
}

func parseType(tree any, path []string, depth int) (Type, error) {
	if depth > maxDepth {
		return Type{}, fault.Limit("the schema nests more than %d deep", maxDepth)
	}
	object, _ := tree.(map[string]any)
	if tree == Variant || object["type"] == Variant { // The protocol's own example has both spellings.
		return Type{Name: Variant}, nil
	}
	if name, ok := tree.(string); ok {
		if t := primitive(name); t != nil {
			return Type{Name: primitiveName(t)}, nil
		}
		return Type{}, fault.Unsupported("column %s has the Delta type %q", colpath.Format(path...), name)
	}
	switch object["type"] {
	case Struct:
		return parseStruct(object["fields"], path, depth)
	case Array:
		element, err := parseType(object["elementType"], path, depth+1)
		return arrayOf(element, object["containsNull"] != false), err
	case Map:
		key, err := parseType(object["keyType"], path, depth+1)
		if err != nil {
			return Type{}, err
		}
		value, err := parseType(object["valueType"], path, depth+1)
		return mapOf(key, value, object["valueContainsNull"] != false), err
	}
	return Type{}, fault.Unsupported("column %s has a type that is not Delta's", colpath.Format(path...))
}

func parseStruct(tree any, path []string, depth int) (t Type, err error) {
	list, ok := tree.([]any)
	if !ok {
		return t, fault.Corrupt("the schema has a struct without fields")
	}
	t = Type{Struct, make([]Field, len(list))}
	for i, item := range list {
		object, _ := item.(map[string]any)
		f := &t.Fields[i]
		if f.Name, ok = object["name"].(string); !ok {
			return t, fault.Corrupt("the schema has a field without a name")
		}
		f.Nullable = object["nullable"] != false
		f.Metadata, _ = object["metadata"].(map[string]any)
		if f.Type, err = parseType(object["type"], append(path, f.Name), depth+1); err != nil {
			return t, err
		}
	}
	return t, checkUnique(t.Fields, path)
}

// checkUnique refuses fields whose names differ only by case.
func checkUnique(fields []Field, path []string) error {
	seen := make(map[string]string, len(fields))
	for _, f := range fields {
		if other, taken := seen[fold(f.Name)]; taken {
			return fault.Unsupported("Delta cannot tell the columns %s and %s apart; %w changes one; %w changes all",
				colpath.Format(append(path, other)...), colpath.Format(append(path, f.Name)...),
				setting.Rename, setting.CleanNames)
		}
		seen[fold(f.Name)] = f.Name
	}
	return nil
}

func fold(name string) string { return strings.ToLower(name) }

// Find returns the index of a struct's field, or -1. As everywhere in Delta, case is ignored.
func (t Type) Find(name string) int {
	return slices.IndexFunc(t.Fields, func(f Field) bool { return fold(f.Name) == fold(name) })
}

// Names returns the names of a struct's fields.
func (t Type) Names() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// JSON returns the schemaString of a table, which Parse reads.
func (t Type) JSON() string {
	text, _ := json.Marshal(t.tree()) // it cannot fail, since the tree holds only JSON values
	return string(text)
}

// tree returns the type as the values that encoding/json writes.
func (t Type) tree() any {
	switch t.Name {
	case Struct:
		fields := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			if f.Metadata == nil {
				f.Metadata = map[string]any{}
			}
			fields[i] = map[string]any{"name": f.Name, "type": f.Type.tree(), "nullable": f.Nullable, "metadata": f.Metadata}
		}
		return map[string]any{"type": Struct, "fields": fields}
	case Array:
		return map[string]any{"type": Array, "elementType": t.Fields[0].Type.tree(), "containsNull": t.Fields[0].Nullable}
	case Map:
		return map[string]any{"type": Map, "keyType": t.Fields[0].Type.tree(), "valueType": t.Fields[1].Type.tree(),
			"valueContainsNull": t.Fields[1].Nullable}
	}
	return t.Name
}

// Uses reports whether a field at any depth has the type of that name.
func (t Type) Uses(name string) bool {
	return t.Search(func(f Field) bool { return f.Type.Name == name }) != nil
}

// Search returns the path of the first field at any depth for which found is true, or nil.
func (t Type) Search(found func(Field) bool) []string {
	for _, f := range t.Fields {
		if found(f) {
			return []string{f.Name}
		}
		if below := f.Type.Search(found); below != nil {
			return append([]string{f.Name}, below...)
		}
	}
	return nil
}
