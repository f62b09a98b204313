package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/uuid"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
)

const (
	physicalNameKey = "delta.columnMapping.physicalName"
	idKey           = "delta.columnMapping.id"
	fieldIDKey      = "PARQUET:field_id"
)

// A Mapping says how a table's columns are found in its data files.
type Mapping uint8

// The modes of column mapping.
const (
	Unmapped Mapping = iota
	ByName
	ByID
)

// Name returns what a field is called in data files, statistics and partition values.
func (m Mapping) Name(f Field) string {
	if name, ok := f.Metadata[physicalNameKey].(string); ok && m != Unmapped {
		return name
	}
	return f.Name
}

func (m Mapping) id(f Field) (id int64, ok bool) {
	text, _ := f.Metadata[idKey].(json.Number)
	id, err := strconv.ParseInt(string(text), 10, 32)
	return id, err == nil && m != Unmapped
}

// Check makes sure that every field of a struct has what the mapping finds it by.
func (m Mapping) Check(t Type) error {
	for _, f := range t.Fields {
		_, hasID := m.id(f)
		_, hasName := f.Metadata[physicalNameKey].(string)
		isFindable := m == Unmapped || hasName && (m != ByID || hasID)
		if t.Name == Struct && !isFindable {
			return fault.Corrupt("the table has column mapping, but %s has no physical name or id", colpath.Format(f.Name))
		}
		if err := m.Check(f.Type); err != nil {
			return err
		}
	}
	return nil
}

func (m Mapping) metadata(f Field, name string) arrow.Metadata {
	keys := []string{physicalNameKey}
	values := []string{name}
	if id, ok := m.id(f); ok {
		keys = append(keys, fieldIDKey)
		values = append(values, strconv.FormatInt(id, 10))
	}
	return arrow.NewMetadata(keys, values)
}

// Wanted is Type.Arrow with the metadata that Match needs.
func (m Mapping) Wanted(t Type) *arrow.Schema {
	if m == Unmapped {
		return t.Arrow()
	}
	return arrow.NewSchema(t.arrowFields(func(f Field) (arrow.Field, bool) {
		return arrow.Field{Name: f.Name, Metadata: m.metadata(f, m.Name(f))}, true
	}), nil)
}

// Stored returns the schema of data files, partition columns included. Void fields are never stored.
func (m Mapping) Stored(t Type) *arrow.Schema {
	return arrow.NewSchema(t.arrowFields(func(f Field) (arrow.Field, bool) {
		named := arrow.Field{Name: m.Name(f)}
		if id, ok := m.id(f); ok {
			named.Metadata = arrow.NewMetadata([]string{fieldIDKey}, []string{strconv.FormatInt(id, 10)})
		}
		return named, f.Type.Name != Void
	}), nil)
}

// Match is the conform.Matcher that finds the fields of Wanted among those of a data file.
func (m Mapping) Match(wanted, stored []arrow.Field) []int {
	value := func(key string) func(arrow.Field) string {
		return func(f arrow.Field) string {
			v, _ := f.Metadata.GetValue(key)
			return v
		}
	}
	name := func(f arrow.Field) string { return f.Name }
	switch m {
	case ByID:
		id := value(fieldIDKey)
		indices := match(wanted, stored, id, id)
		for i, f := range wanted {
			if id(f) == "" { // only the hidden columns of row tracking and the parts of a Variant have none
				indices[i] = match(wanted[i:i+1], stored, name, name)[0]
			}
		}
		return indices
	case ByName:
		physical := value(physicalNameKey)
		return match(wanted, stored, func(f arrow.Field) string { return cmp.Or(physical(f), f.Name) }, name)
	}
	indices := match(wanted, stored, name, name)
	if slices.Contains(indices, conform.Unmatched) {
		// An exact name wins over one that differs by case.
		folded := func(f arrow.Field) string { return fold(f.Name) }
		for i, index := range match(wanted, stored, folded, folded) {
			if indices[i] == conform.Unmatched {
				indices[i] = index
			}
		}
	}
	return indices
}

// MatchStored is Match for the fields of Stored, which have their physical names already.
func (m Mapping) MatchStored(wanted, stored []arrow.Field) []int {
	if m == ByName {
		m = Unmapped
	}
	return m.Match(wanted, stored)
}

// match pairs each wanted field with the first stored one that has the same key.
func match(wanted, stored []arrow.Field, wantedKey, storedKey func(arrow.Field) string) []int {
	indexOf := make(map[string]int, len(stored))
	for i, f := range slices.Backward(stored) {
		indexOf[storedKey(f)] = i
	}
	indices := make([]int, len(wanted))
	for i, f := range wanted {
		index, found := indexOf[wantedKey(f)]
		if !found {
			index = conform.Unmatched
		}
		indices[i] = index
	}
	return indices
}

// Number gives an id above last, and a physical name, to each field that has none, and returns the last id used.
// The names follow from the table's id, so that writers which add the same columns agree on them.
func Number(t Type, tableID string, last int64) int64 {
	for i := range t.Fields {
		f := &t.Fields[i]
		if t.Name == Struct && f.Metadata[idKey] == nil {
			last++
			id := strconv.FormatInt(last, 10)
			name := "col-" + uuid.NewSHA1(uuid.Nil, []byte(tableID+"/"+id)).String()
			metadata := map[string]any{idKey: json.Number(id), physicalNameKey: name}
			maps.Copy(metadata, f.Metadata)
			f.Metadata = metadata
		}
		last = Number(f.Type, tableID, last)
	}
	return last
}

// StoresLeaf reports whether a path of physical names leads through structs to a primitive.
func (m Mapping) StoresLeaf(t Type, path []string) bool {
	for _, name := range path {
		i := slices.IndexFunc(t.Fields, func(f Field) bool { return fold(m.Name(f)) == fold(name) })
		if i < 0 || t.Name != Struct {
			return false
		}
		t = t.Fields[i].Type
	}
	return t.Fields == nil
}

// Path returns what data files call a column that a user names. A name that is not in the table comes back as it is.
func (m Mapping) Path(t Type, column string) string {
	path, err := colpath.Resolve(column, t.Names())
	if err != nil {
		return column
	}
	for depth, name := range path {
		for t.Name == Array || t.Name == Map {
			t = t.Fields[len(t.Fields)-1].Type
		}
		i := t.Find(name)
		if i < 0 {
			return column
		}
		path[depth] = m.Name(t.Fields[i])
		t = t.Fields[i].Type
	}
	return colpath.Format(path...)
}
