package schemameta

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
)

// An Input is the schema of one of several inputs. A column of the null type says nothing about the others.
type Input struct {
	Fields   []arrow.Field
	Metadata arrow.Metadata
}

// InputOf returns the Input that has a schema.
func InputOf(schema *arrow.Schema) Input { return Input{schema.Fields(), schema.Metadata()} }

// A Conflict is a field whose values mean one thing in one input and something else in another.
type Conflict struct {
	First, Second int // the inputs
	column        string
	first, second mark
}

// String describes the conflict without naming the inputs.
func (c *Conflict) String() string {
	return fmt.Sprintf("%s is %s in one and %s in the other", c.column, c.first, c.second)
}

// Marks are what several inputs say about their fields. They are checked before the types are united, because two
// extensions may well have the same storage.
type Marks struct {
	inputs  int
	inputAt func(int) Input
	byPath  map[string]*marked
}

// marked is a field that has a mark in some input.
type marked struct {
	mark     mark
	input    int            // the first that has it
	metadata arrow.Metadata // of the first field that spells the mark out, as GeoParquet's need not
	isMixed  bool           // whether another input has the field without this mark
}

// Compare returns the marks of some inputs, or else the first conflict. It calls inputAt more than once for each.
func Compare(inputs int, inputAt func(int) Input) (*Marks, *Conflict) {
	marks := &Marks{inputs: inputs, inputAt: inputAt, byPath: map[string]*marked{}}
	if inputs == 1 {
		return marks, nil
	}
	for i := range inputs {
		walk(inputAt(i), func(path []string, field arrow.Field, m mark) {
			if m.name == "" {
				return
			}
			known := marks.byPath[pathKey(path)]
			if known == nil {
				known = &marked{mark: m, input: i}
				marks.byPath[pathKey(path)] = known
			}
			if known.metadata.Len() == 0 {
				known.metadata = field.Metadata
			}
		})
	}
	var conflict *Conflict
	for i := 0; i < inputs && len(marks.byPath) > 0 && conflict == nil; i++ {
		walk(inputAt(i), func(path []string, _ arrow.Field, m mark) {
			known := marks.byPath[pathKey(path)]
			if known == nil || known.mark == m || conflict != nil {
				return
			}
			known.isMixed = true
			isUninterpreted := known.mark.name == uninterpretedName || m.name == uninterpretedName
			if known.mark.isStrict && m.isStrict || isUninterpreted {
				conflict = &Conflict{known.input, i, userPath(path), known.mark, m}
			}
		})
	}
	return marks, conflict
}

// itemStep stands in a path for the element of a list or the entry of a map, whose names depend on the writer.
const itemStep = "\x00"

func pathKey(path []string) string { return strings.Join(path, "\x01") }

func userPath(path []string) string {
	isItem := func(step string) bool { return strings.HasPrefix(step, itemStep) }
	return colpath.Format(slices.DeleteFunc(slices.Clone(path), isItem)...)
}

// step returns the name of a child of parent in a path.
func step(parent arrow.DataType, child arrow.Field) string {
	if parent.ID() == arrow.STRUCT {
		return child.Name
	}
	return itemStep
}

func childrenOf(t arrow.DataType) []arrow.Field {
	if nested, isNested := t.(arrow.NestedType); isNested {
		return nested.Fields()
	}
	return nil
}

// walk visits the fields of an input at every depth, but for those of the null type.
func walk(in Input, visit func(path []string, field arrow.Field, m mark)) {
	geometries := geoColumns(lookUp(in.Metadata, geoKey))
	var descend func(path []string, field arrow.Field)
	descend = func(path []string, field arrow.Field) {
		t := plain(field.Type)
		if t.ID() == arrow.NULL {
			return
		}
		if column := geometries[field.Name]; column != nil && len(path) == 1 && !knowsMore(field, column) {
			visit(path, field, geoParquetMark(column, in.Metadata))
		} else {
			visit(path, field, markIn(field, in.Metadata))
		}
		for _, child := range childrenOf(t) {
			descend(append(path, step(t, child)), child)
		}
	}
	path := make([]string, 1, 8)
	for _, field := range in.Fields {
		path[0] = field.Name
		descend(path, field)
	}
}

// Unite returns the schema of all the inputs' rows, given the fields that hold them. A field keeps its mark if every
// input that has the field agrees. A user's entry has the value that comes first.
// The caller tells Reordered if there are several files, which may share one input's schema.
func (m *Marks) Unite(fields []arrow.Field) *arrow.Schema {
	if len(m.byPath) > 0 {
		fields = slices.Clone(fields)
		for i, field := range fields {
			fields[i] = m.settle([]string{field.Name}, field)
		}
	}
	return arrow.NewSchema(fields, new(m.uniteEntries()))
}

// settle gives a field and those below it the marks that are true of all inputs.
func (m *Marks) settle(path []string, field arrow.Field) arrow.Field {
	if children := childrenOf(field.Type); len(children) > 0 && hasPlainChildren(field.Type) {
		for i, child := range children {
			children[i] = m.settle(append(path, step(field.Type, child)), child)
		}
		field.Type = arrays.WithFields(field.Type, children)
	}
	switch known := m.byPath[pathKey(path)]; {
	case known == nil:
	case known.isMixed:
		field.Metadata = arrays.WithoutMeaning(field.Metadata)
	case markOf(field).name == "" && field.Type.ID() != arrow.NULL:
		for _, key := range arrays.MeaningKeys {
			if value, found := known.metadata.GetValue(key); found {
				field.Metadata = arrays.WithEntry(field.Metadata, key, value)
			}
		}
	}
	return field
}

func hasPlainChildren(t arrow.DataType) bool {
	_, isList := t.(arrow.ListLikeType)
	return isList || t.ID() == arrow.STRUCT
}

// uniters join a known entry of another input to that of the inputs before.
var uniters = map[string]func(united, other object){sparkKey: uniteSpark, pandasKey: unitePandas, geoKey: uniteGeo}

func (m *Marks) uniteEntries() arrow.Metadata {
	var keys, values []string
	counts := map[string]int{}
	isDisputed := map[string]bool{}
	latest := map[string]string{}
	docs := map[string]object{}
	for i := range m.inputs {
		metadata := m.inputAt(i).Metadata
		for k, key := range metadata.Keys() {
			value := metadata.Values()[k]
			counts[key]++
			isFirst := counts[key] == 1
			if isFirst {
				keys = append(keys, key)
				values = append(values, value)
			}
			if key == pandasKey {
				value = value[len(leadingRangeIndex.FindString(value)):]
			}
			if !isFirst && value == latest[key] {
				continue
			}
			latest[key] = value
			isDisputed[key] = !isFirst
			if unite := uniters[key]; unite != nil {
				doc := lookUp(metadata, key)
				if docs[key] == nil {
					docs[key] = doc
				} else if doc != nil {
					unite(docs[key], doc)
				}
			}
		}
	}

	united := arrow.NewMetadata(keys, values)
	for key, doc := range docs {
		if doc != nil && isDisputed[key] {
			united = arrays.WithEntry(united, key, encode(doc))
		}
	}
	for _, key := range recordKeys {
		united = edit(united, key, func(object) bool { return counts[key] == m.inputs && !isDisputed[key] })
	}
	if counts[sparkKey] < m.inputs {
		united = update(united, sparkKey, dropSparkLengths)
	}
	if counts[pandasKey] < m.inputs {
		united = update(united, pandasKey, m.dropPartialIndex)
	}
	return update(united, geoKey, m.settleGeo)
}

// dropPartialIndex drops an index whose columns some input lacks.
func (m *Marks) dropPartialIndex(doc object) {
	for i := range m.inputs {
		fields := m.inputAt(i).Fields
		for _, level := range asList(doc["index_columns"]) {
			name, isColumn := level.(string)
			if isColumn && !slices.ContainsFunc(fields, func(field arrow.Field) bool { return field.Name == name }) {
				dropIndex(doc)
				return
			}
		}
	}
}

// settleGeo allows for the inputs that have a geometry column and do not describe it in their entry.
func (m *Marks) settleGeo(doc object) {
	changeGeo(doc, func(name string) bool { return m.byPath[name] != nil && m.byPath[name].isMixed })
	united := geoColumns(doc)
	for i := range m.inputs {
		in := m.inputAt(i)
		described := geoColumns(lookUp(in.Metadata, geoKey))
		for _, field := range in.Fields {
			if united[field.Name] != nil && described[field.Name] == nil && field.Type.ID() != arrow.NULL {
				uniteGeoColumn(united[field.Name], nil)
			}
		}
	}
}

// Follows says why the rows of next cannot be written under the marks of first, or returns "".
func Follows(first, next *arrow.Schema) string {
	inputs := []Input{InputOf(first), InputOf(next)}
	marks, conflict := Compare(len(inputs), func(i int) Input { return inputs[i] })
	walk(inputs[1], func(path []string, _ arrow.Field, m mark) {
		known := marks.byPath[pathKey(path)]
		if conflict == nil && known != nil && known.input == 0 && known.mark != m {
			conflict = &Conflict{0, 1, userPath(path), known.mark, m}
		}
	})
	if conflict == nil {
		return ""
	}
	return conflict.String()
}

// Appended returns the metadata of new files, whose rows have the given schema and join a dataset, or else why they
// cannot. Geometries that the new rows do not describe are described as the dataset's are.
func Appended(existing, given *arrow.Schema) (arrow.Metadata, *Conflict) {
	inputs := []Input{InputOf(existing), InputOf(given)}
	// New rows take the dataset's marks, so only those that have their own can be in conflict.
	_, conflict := Compare(len(inputs), func(i int) Input { return inputs[i] })
	var cast []string
	for _, field := range given.Fields() {
		theirs, found := existing.FieldsByName(field.Name)
		if found && !arrow.TypeEqual(plain(theirs[0].Type), plain(field.Type)) {
			cast = append(cast, field.Name)
		}
	}
	m := Changed(given, cast...).Metadata()
	if doc := lookUp(existing.Metadata(), geoKey); doc != nil && m.FindKey(geoKey) < 0 {
		for _, column := range geoColumns(doc) {
			uniteGeoColumn(column, nil)
		}
		m = arrays.WithEntry(m, geoKey, encode(doc))
	}
	return m, conflict
}
