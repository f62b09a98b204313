package diff

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/text/values"
)

// A class holds the types whose values can be equal, however they are stored.
type class uint8

const (
	classNull class = iota
	classBool
	classNumber
	classText
	classBinary
	classUUID
	classLocalTime // dates, and timestamps without a zone
	classInstant
	classClock
	classDuration
	classInterval
	classList
	classMap
	classStruct
)

func (c class) isNested() bool { return c >= classList }

// valueType returns t without dictionaries, runs, and the extensions that do not change how values compare.
func valueType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *extensions.UUIDType, *extensions.JSONType, *variants.PrintedType, *geoarrow.Type:
		return t
	case arrow.ExtensionType:
		return valueType(t.StorageType())
	case *arrow.DictionaryType:
		return valueType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return valueType(t.Encoded())
	}
	return t
}

func isJSON(t arrow.DataType) bool {
	_, is := t.(*extensions.JSONType)
	return is || variants.IsPrinted(t)
}

// classOf takes a valueType.
func classOf(t arrow.DataType) class {
	switch t := t.(type) {
	case *arrow.NullType:
		return classNull
	case *arrow.BooleanType:
		return classBool
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType, *extensions.JSONType, *variants.PrintedType:
		return classText
	case *arrow.BinaryType, *arrow.LargeBinaryType, *arrow.BinaryViewType, *arrow.FixedSizeBinaryType, *geoarrow.Type:
		return classBinary
	case *extensions.UUIDType:
		return classUUID
	case *arrow.Date32Type, *arrow.Date64Type:
		return classLocalTime
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return classLocalTime
		}
		return classInstant
	case *arrow.Time32Type, *arrow.Time64Type:
		return classClock
	case *arrow.DurationType:
		return classDuration
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return classInterval
	case *arrow.MapType:
		return classMap
	case arrow.ListLikeType:
		return classList
	case *arrow.StructType:
		return classStruct
	}
	return classNumber
}

// A match is the plan for comparing the values of two types.
type match struct {
	*matcher
	path    []string          // of the column or field. What is inside a list or a map has the path of that
	types   [2]arrow.DataType // each a valueType
	classes [2]class
	// children are the shared fields of two structs, the items of two lists, the keys and then the items of two maps,
	// or each field of a struct against the items of a map.
	children []child
	// hasTwoReadings is set if some string in here stands against binary data, which it may hold as it is or in Base64.
	hasTwoReadings bool
	// The first cell of a column that is equal in just one reading rules out the other for the rest.
	isNotPlain, isNotBase64 bool
}

type child struct {
	*match
	fields [2]int // the index in each side's struct
}

// A matcher makes the matches of two inputs, and notes how their schemas differ.
type matcher struct {
	schemas [2]*arrow.Schema
	isText  [2]bool
	isCSV   [2]bool
	// keepsTokens is set if both sides are JSON whose strings no step reads, so that 1 and "1" can be told apart.
	keepsTokens bool
	text        convert.TextOptions
	changes     []SchemaChange
}

func newMatcher(inputs [2]*source) *matcher {
	opts := inputs[sideA].options
	usesStrings := !opts.Filter.IsZero() || len(opts.Reshape.Set) > 0 || opts.Reshape.PathColumns || opts.Text.AllText
	m := &matcher{keepsTokens: inputs[sideA].isJSON && inputs[sideB].isJSON && !usesStrings}
	for side, in := range inputs {
		m.schemas[side] = in.reader.Schema()
		m.isText[side] = in.isText
		m.isCSV[side] = in.isText && !in.isJSON
		if in.isText {
			m.text = in.options.Text
		}
	}
	return m
}

// matchRows matches the schemas as two structs, so that its children are the shared columns.
func (m *matcher) matchRows() *match {
	rows := &match{matcher: m, classes: [2]class{classStruct, classStruct}}
	for side, schema := range m.schemas {
		rows.types[side] = arrow.StructOf(schema.Fields()...)
	}
	rows.matchFields()
	return rows
}

func (m *matcher) match(path []string, a, b arrow.DataType) *match {
	made := &match{matcher: m, path: path, types: [2]arrow.DataType{valueType(a), valueType(b)}}
	made.classes = [2]class{classOf(made.types[sideA]), classOf(made.types[sideB])}
	if nameA, nameB := render.TypeName(a), render.TypeName(b); nameA != nameB {
		m.changes = append(m.changes, SchemaChange{Path: colpath.Format(path...), Types: [2]string{nameA, nameB}})
	}
	switch {
	case made.isBetween(classStruct, classStruct):
		made.matchFields()
	case made.isBetween(classMap, classMap):
		mapA := made.types[sideA].(*arrow.MapType)
		mapB := made.types[sideB].(*arrow.MapType)
		made.add(m.match(path, mapA.KeyType(), mapB.KeyType()), 0, 0)
		made.add(m.match(path, mapA.ItemType(), mapB.ItemType()), 0, 0)
	case made.isBetween(classList, classList), made.isBetween(classList, classMap):
		itemA := made.types[sideA].(arrow.ListLikeType).Elem()
		itemB := made.types[sideB].(arrow.ListLikeType).Elem()
		made.add(m.match(path, itemA, itemB), 0, 0)
	case made.isObjectsAgainstMap():
		made.matchFieldsWithItems()
	case made.isBetween(classText, classBinary):
		made.hasTwoReadings = m.isText[slices.Index(made.classes[:], classText)]
	}
	return made
}

func (m *match) isBetween(one, other class) bool {
	return m.classes == [2]class{one, other} || m.classes == [2]class{other, one}
}

// isObjectsAgainstMap reports a struct against a map where one of the two is only a guess about JSON objects.
func (m *match) isObjectsAgainstMap() bool {
	return m.isBetween(classStruct, classMap) && (m.isText[sideA] || m.isText[sideB])
}

// isTakenForUTC reports a side whose text gives no offset, against timestamps in UTC. A conversion reads it so too.
func (m *match) isTakenForUTC(side int) bool {
	other, isTimestamp := m.types[opposite(side)].(*arrow.TimestampType)
	return m.isText[side] && m.classes[side] == classLocalTime &&
		isTimestamp && other.TimeZone != "" && values.IsUTC(other.TimeZone)
}

func (m *match) add(inner *match, fieldA, fieldB int) {
	m.children = append(m.children, child{inner, [2]int{fieldA, fieldB}})
	m.hasTwoReadings = m.hasTwoReadings || inner.hasTwoReadings
}

func (m *match) pathTo(field arrow.Field) []string { return append(slices.Clip(m.path), field.Name) }

func (m *match) matchFields() {
	fieldsA := m.types[sideA].(*arrow.StructType).Fields()
	fieldsB := m.types[sideB].(*arrow.StructType).Fields()
	isShared := make([]bool, len(fieldsB))
	for a, b := range conform.ByName(fieldsA, fieldsB) {
		if b == conform.Unmatched {
			m.noteUnmatched(sideA, fieldsA[a])
			continue
		}
		isShared[b] = true
		m.add(m.match(m.pathTo(fieldsA[a]), fieldsA[a].Type, fieldsB[b].Type), a, b)
	}
	for b, field := range fieldsB {
		if !isShared[b] {
			m.noteUnmatched(sideB, field)
		}
	}
}

func (m *match) noteUnmatched(side int, field arrow.Field) {
	change := SchemaChange{Path: colpath.Format(m.pathTo(field)...)}
	change.Types[side] = render.TypeName(field.Type)
	m.changes = append(m.changes, change)
}

func (m *match) matchFieldsWithItems() {
	side := slices.Index(m.classes[:], classStruct)
	var types [2]arrow.DataType
	types[opposite(side)] = m.types[opposite(side)].(*arrow.MapType).ItemType()
	for i, field := range m.types[side].(*arrow.StructType).Fields() {
		types[side] = field.Type
		m.add(m.match(m.pathTo(field), types[sideA], types[sideB]), i, i)
	}
}
