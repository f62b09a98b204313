package schemameta

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

var (
	id       = arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64}
	code     = arrow.Field{Name: "code", Type: arrow.BinaryTypes.String, Nullable: true}
	wkbField = arrow.Field{Name: "g", Type: arrow.BinaryTypes.Binary}
)

const sparkEntry = `{"type":"struct","fields":[
	{"name":"id","type":"interval day to second","nullable":false,"metadata":{"comment":"key"}},
	{"name":"code","type":"string","nullable":true,"metadata":{"__CHAR_VARCHAR_TYPE_STRING":"varchar(2)"}}]}`

func schemaWith(key, value string, fields ...arrow.Field) *arrow.Schema {
	return arrow.NewSchema(fields, new(arrow.NewMetadata([]string{key}, []string{value})))
}

func geoSchema(members string) *arrow.Schema {
	entry := `{"version":"1.1.0","primary_column":"g","columns":{"g":{"encoding":"WKB",` + members + `}}}`
	return schemaWith(geoKey, entry, wkbField)
}

func unite(schemas ...*arrow.Schema) (*arrow.Schema, *Conflict) {
	marks, conflict := Compare(len(schemas), func(i int) Input { return InputOf(schemas[i]) })
	return Fit(marks.Unite(schemas[0].Fields())), conflict
}

// wantEntry checks that an entry has each part, or lacks it if the part starts with "!".
func wantEntry(t *testing.T, schema *arrow.Schema, key string, parts ...string) {
	t.Helper()
	value, _ := schema.Metadata().GetValue(key)
	for _, part := range parts {
		text, isUnwanted := strings.CutPrefix(part, "!")
		if strings.Contains(value, text) == isUnwanted {
			t.Errorf("%s is %q, want %s", key, value, part)
		}
	}
}

func TestSparksSchemaFollowsTheColumns(t *testing.T) {
	schema := schemaWith(sparkKey, sparkEntry, id, code)
	if Fit(schema) != schema {
		t.Error("a true entry was rewritten")
	}
	fit := func(fields ...arrow.Field) *arrow.Schema { return Fit(schemaWith(sparkKey, sparkEntry, fields...)) }
	list := arrow.Field{Name: "l", Type: arrow.ListOf(arrow.StructOf(code))}
	wantEntry(t, fit(list, id), sparkKey, "interval day", `"key"`, `"elementType":{"fields"`, "!varchar")
	wantEntry(t, fit(arrow.Field{Name: "code", Type: id.Type}), sparkKey, `"long"`, "!varchar")
	wantEntry(t, fit(id, arrow.Field{Name: "t", Type: arrow.FixedWidthTypes.Timestamp_ns}), sparkKey, "!struct")
	wantEntry(t, Fit(Changed(schema, "id")), sparkKey, `"long"`, `"key"`, "varchar")

	swapped := []arrow.Field{{Name: "code", Type: id.Type}, {Name: "id", Type: code.Type}}
	wantEntry(t, Fit(Renamed(schema, swapped)), sparkKey, `"name":"code","nullable":false,"type":"interval day`)

	united, _ := unite(schema, schemaWith(sparkKey, strings.Replace(sparkEntry, "(2)", "(9)", 1), id, code))
	wantEntry(t, united, sparkKey, "interval day", "!varchar")
	united, _ = unite(schema, schemaWith("owner", "sales", id, code))
	wantEntry(t, united, sparkKey, `"key"`, "!varchar")
	wantEntry(t, united, "owner", "sales")
}

func TestUsersEntriesAreKept(t *testing.T) {
	for _, key := range []string{geoKey, pandasKey, "avro.schema", "owner"} {
		united, _ := unite(schemaWith(key, "europe", id), schemaWith(key, "asia", id))
		wantEntry(t, Thinned(Changed(united, "id")), key, "europe")
	}
}

func TestARecordSchemaIsKeptWholeOrDropped(t *testing.T) {
	const key, entry = "parquet.avro.schema", `{"type":"record","fields":[{"name":"id","type":"long"}]}`
	wantEntry(t, Fit(schemaWith(key, entry, id)), key, entry)
	wantEntry(t, Fit(schemaWith(key, entry, id, code)), key, "!record")

	const nested = `{"fields":[{"name":"l","type":["null",{"type":"array","items":` + entry + `}]}]}`
	listOf := func(field arrow.Field) arrow.Field {
		return arrow.Field{Name: "l", Type: arrow.ListOf(arrow.StructOf(field))}
	}
	wantEntry(t, Fit(schemaWith(key, nested, listOf(id))), key, nested)
	wantEntry(t, Fit(schemaWith(key, nested, listOf(code))), key, "!record")
}

func TestANewNameInheritsNothingFromADroppedColumn(t *testing.T) {
	order := []SortKey{{Path: []string{"id"}}}
	inner := arrow.Field{Name: "s", Type: arrow.StructOf(arrow.Field{Name: "n", Type: id.Type})}
	m := WithOrder(schemaWith(sparkKey, sparkEntry).Metadata(), order)
	withoutID := arrow.NewSchema([]arrow.Field{inner}, &m)
	for _, schema := range []*arrow.Schema{
		Flattened(withoutID, []arrow.Field{id}, [][]string{{"s", "n"}}),
		Renamed(withoutID, []arrow.Field{{Name: "id", Type: inner.Type}}),
	} {
		wantEntry(t, Fit(schema), sparkKey, `"id"`, `"long"`, "!interval", `!"key"`)
		wantEntry(t, schema, orderKey, "!id")
	}
}

func TestFlattenedFieldsKeepWhatIsKnownOfThem(t *testing.T) {
	entry := `{"type":"struct","fields":[{"name":"s","type":` + sparkEntry + `}]}`
	m := WithOrder(schemaWith(sparkKey, entry).Metadata(), []SortKey{{Path: []string{"s", "id"}}})
	nested := arrow.NewSchema([]arrow.Field{{Name: "s", Type: arrow.StructOf(id)}}, &m)
	flat := Fit(Flattened(nested, []arrow.Field{{Name: "s_id", Type: id.Type, Nullable: true}}, [][]string{{"s", "id"}}))
	wantEntry(t, flat, sparkKey, `"key"},"name":"s_id","nullable":true,"type":"interval day`)
	wantEntry(t, flat, orderKey, `["s_id"]`)
}

func TestGeometriesUnite(t *testing.T) {
	first := geoSchema(`"geometry_types":["Point"],"bbox":[1,2,3,4],"orientation":"counterclockwise"`)
	native := wkbField
	native.Metadata = arrow.NewMetadata(arrays.MeaningKeys[:2], []string{"geoarrow.wkb", `{"crs":"OGC:CRS84"}`})
	for other, want := range map[*arrow.Schema][]string{
		geoSchema(`"geometry_types":["Polygon"],"bbox":[0,3,2,5.50]`): {"[0,2,3,5.50]", `["Point","Polygon"]`, "!clock"},
		geoSchema(`"geometry_types":[],"bbox":[170,0,-170,1]`):        {"!bbox", `"geometry_types":[]`},
		geoSchema(`"crs":{"id":{"authority":"EPSG","code":4326}}`):    {"WKB", "!bbox"},
		arrow.NewSchema([]arrow.Field{native}, nil):                   {"WKB", "!bbox", "!Point"},
		arrow.NewSchema([]arrow.Field{wkbField}, nil):                 {"!WKB"},
		arrow.NewSchema([]arrow.Field{id}, nil):                       {"[1,2,3,4]", "Point"},
	} {
		united, conflict := unite(first, other)
		if conflict != nil {
			t.Fatal(conflict)
		}
		wantEntry(t, united, geoKey, want...)
	}
	for _, members := range []string{`"crs":null`, `"crs":{"name":"local"}`, `"edges":"spherical"`, `"epoch":2021.5`} {
		if _, conflict := unite(first, first, geoSchema(members)); conflict == nil || conflict.Second != 2 {
			t.Errorf("with %s the conflict is %v", members, conflict)
		}
	}
}

func TestAnAnnotationStaysOnlyIfAllInputsHaveIt(t *testing.T) {
	with := func(annotation string) *arrow.Schema {
		field := wkbField
		field.Metadata = arrow.NewMetadata([]string{arrays.AnnotationKey}, []string{annotation})
		return arrow.NewSchema([]arrow.Field{{Name: "l", Type: arrow.ListOfField(field)}}, nil)
	}
	for other, want := range map[string]string{"BSON": "BSON", "ENUM": "", "": ""} {
		united, _ := unite(with("BSON"), with(other))
		if got := markOf(childrenOf(united.Field(0).Type)[0]).name; got != want {
			t.Errorf("with %q the annotation is %q", other, got)
		}
	}
	if _, conflict := unite(with(""), with(arrays.UninterpretedPrefix+"x")); conflict == nil {
		t.Error("an uninterpreted annotation was mixed with plain values")
	}
}

// FuzzEntries checks that fitting an entry a second time changes nothing, whatever was done before.
func FuzzEntries(f *testing.F) {
	f.Add(sparkEntry, sparkEntry)
	f.Add(`{"columns":{"g":{"encoding":"WKB","bbox":[1,2,3,4],"covering":{"bbox":{"xmin":["id"]}}}}}`, `{"columns":{}}`)
	f.Add(`{"index_columns":["id",{"kind":"range"}],"columns":[{"name":"id","pandas_type":"int8"}]}`, `{"columns":[]}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, key := range []string{sparkKey, pandasKey, geoKey, recordKeys[0], orderKey} {
			schema, _ := unite(schemaWith(key, first, id, code, wkbField), schemaWith(key, second, id, wkbField))
			schema = Renamed(Continued(Thinned(Changed(schema, "code"))), []arrow.Field{code, id, wkbField})
			if fitted := Fit(schema); Fit(fitted) != fitted {
				t.Errorf("%v became %v", fitted, Fit(fitted))
			}
		}
	})
}
