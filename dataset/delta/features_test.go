package delta_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/pqcore"
)

func wantInCommit(t *testing.T, folder string, version int64, fragment string) {
	t.Helper()
	commit, err := os.ReadFile(logFile(folder, version, ".json"))
	check(t, err)
	if !strings.Contains(string(commit), fragment) {
		t.Errorf("version %d lacks %s:\n%s", version, fragment, commit)
	}
}

func TestFeaturesAreRefusedByName(t *testing.T) {
	id := func(more string) string { return field("id", `"long"`, more) }
	plain := metadata(id(""), "")
	for name, c := range map[string]struct {
		protocol, metadata    string
		readable, rearranging bool
	}{
		"catalogManaged":   {protocol(3, 7, `,"readerFeatures":["catalogManaged"]`), plain, false, false},
		"reader version 4": {protocol(4, 7, ""), plain, false, false},
		"geometry": {protocol(3, 7, `,"readerFeatures":["geospatial"]`),
			metadata(field("g", `"geometry(OGC:CRS84)"`, ""), ""), false, false},
		"icebergCompatV2": {protocol(1, 7, `,"writerFeatures":["icebergCompatV2"]`),
			metadata(id(""), `"delta.enableIcebergCompatV2":"true"`), true, false},
		"materializePartitionColumns": {protocol(1, 7, `,"writerFeatures":["materializePartitionColumns"]`),
			metadata(id("")+","+field("key", `"long"`, ""), "", "key"), true, false},
		"typeWidening": {protocol(3, 7, `,"readerFeatures":["typeWidening"]`),
			metadata(id(`"delta.typeChanges":[{"fromType":"string","toType":"long"}]`), ""), false, false},
		"writer version 8": {protocol(1, 8, ""), plain, true, false},
		"invariants":       {protocol(1, 2, ""), metadata(id(`"delta.invariants":"{}"`), ""), true, true},
		"checkConstraints": {protocol(1, 3, ""), metadata(id(""), `"delta.constraints.positive":"id > 0"`), true, true},
		"generatedColumns": {protocol(1, 4, ""), metadata(id(`"delta.generationExpression":"1"`), ""), true, true},
		"identityColumns":  {protocol(1, 6, ""), metadata(id(`"delta.identity.start":1`), ""), true, true},
	} {
		folder := t.TempDir()
		commitText(t, folder, 0, c.protocol, c.metadata)
		_, readErr := delta.Open(t.Context(), folder, delta.OpenOptions{})
		_, vacuumErr := delta.Vacuum(t.Context(), folder, delta.VacuumOptions{})
		_, err := delta.Begin(t.Context(), folder, appending())
		wantError(t, err, name)
		same(t, name, []bool{errors.Is(err, pqcore.ErrUnsupported), readErr == nil, vacuumErr == nil},
			[]bool{true, c.readable, c.rearranging})
	}
	folder := t.TempDir()
	commitText(t, folder, 0, protocol(1, 2, ""), metadata(id(""), `"delta.appendOnly":"true"`))
	load(t, folder, appending(), numbersOnly(t))
	_, err := write(folder, inMode(dataset.Overwrite), numbersOnly(t))
	wantError(t, err, "delta.appendOnly")
}

func TestColumnMapping(t *testing.T) {
	mapped := func(name, kind string, id int) string {
		return field(name, kind, fmt.Sprintf(`"delta.columnMapping.id":%d,"delta.columnMapping.physicalName":"c%d"`, id, id))
	}
	nested := arrow.StructOf(arrow.Field{Name: "x", Type: int64s, Nullable: true})
	for _, mode := range []string{"name", "id"} {
		folder := t.TempDir()
		schema := func(first, second, inner string, maxID int) string {
			return metadata(mapped(first, `"long"`, 1)+","+mapped(second, `"long"`, 2)+","+mapped("key", `"long"`, 3)+","+
				mapped("s", `{"type":"struct","fields":[`+mapped(inner, `"long"`, 5)+`]}`, 4),
				fmt.Sprintf(`"delta.columnMapping.mode":%q,"delta.columnMapping.maxColumnId":"%d"`, mode, maxID), "key")
		}
		commitText(t, folder, 0, protocol(2, 5, ""), schema("a", "b", "x", 5))
		for _, a := range []string{"[1]", "[2]"} {
			load(t, folder, appending(), batchOf(t, "a", int64s, a, "b", int64s, `[10]`, "key", int64s, `[7]`, "s", nested,
				`[{"x": 3}]`))
		}
		wantInCommit(t, folder, 1, `"partitionValues":{"c3":"7"}`)
		commitText(t, folder, 3, schema("b", "a", "y", 5)) // which swaps two names
		same(t, mode, rows(t, open(t, folder), "b = 2 AND a = 10 AND s.y = 3 AND key = 7"), []string{`2|10|7|{"y":3}|`})
		same(t, "files", []int{countFiles(t, open(t, folder), "b = 2")}, []int{1})

		opts := appending()
		opts.AddColumns = true
		load(t, folder, opts, batchOf(t, "key", int64s, `[7]`, "c1", text, `["new"]`))
		wantInCommit(t, folder, 4, `"delta.columnMapping.maxColumnId":"6"`)
		_, err := open(t, folder).Optimize(t.Context(), delta.OptimizeOptions{ZOrder: []string{"b", "s.y"}})
		check(t, err)
		same(t, mode, rows(t, open(t, folder), ""),
			[]string{`1|10|7|{"y":3}|null|`, `2|10|7|{"y":3}|null|`, `null|null|7|null|"new"|`})
	}
}

func TestIDsOutrankNames(t *testing.T) {
	folder := t.TempDir()
	withID := func(name, id string) arrow.Field {
		return arrow.Field{Name: name, Type: int64s, Metadata: arrow.MetadataFrom(map[string]string{"PARQUET:field_id": id})}
	}
	schema := arrow.NewSchema([]arrow.Field{withID("other", "1"), withID("c1", "2")}, nil)
	size := writeParquet(t, filepath.Join(folder, "f"), array.NewRecordBatch(schema, numbers(5, 1).Columns(), 1))
	commitText(t, folder, 0, protocol(2, 5, ""), fmt.Sprintf(`{"add":{"path":"f","size":%d}}`, size),
		metadata(field("id", `"long"`, `"delta.columnMapping.id":1,"delta.columnMapping.physicalName":"c1"`),
			`"delta.columnMapping.mode":"id"`))
	same(t, "ids", ids(t, open(t, folder)), []int64{5})
}

func TestDeletionVectors(t *testing.T) {
	// Rows 3, 4, 7, 11, 18 and 29.
	const vector = `"deletionVector":{"storageType":"i","sizeInBytes":44,"cardinality":6,` +
		`"pathOrInlineDv":"^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L"}`
	folder := t.TempDir()
	size := writeParquet(t, filepath.Join(folder, "a b"), numbers(0, 32))
	add := fmt.Sprintf(`"path":"a%%20b","size":%d,"stats":"{\"numRecords\":32}"`, size)
	commitText(t, folder, 0, protocol(3, 7, `,"readerFeatures":["deletionVectors"],"writerFeatures":["deletionVectors"]`),
		metadata(field("id", `"long"`, ""), ""), `{"add":{`+add+`}}`)
	commitText(t, folder, 1, `{"add":{`+add+`,`+vector+`}}`, `{"remove":{"path":"a b"}}`, `{"future":{"x":1}}`)
	for version := int64(2); version <= 10; version++ {
		load(t, folder, appending(), batchOf(t, "id", int64s, `[-1]`))
	}
	want := []string{"16|", "17|", "19|", "28|", "30|"}
	const where = "id BETWEEN 16 AND 19 OR id BETWEEN 28 AND 30" // which skips row groups and pages
	table := open(t, folder)
	same(t, "from the checkpoint", rows(t, table, where), want)
	result, err := table.Optimize(t.Context(), delta.OptimizeOptions{})
	check(t, err)
	same(t, "rows", []int64{result.Rows}, []int64{26 + 9})
	same(t, "rewritten", rows(t, open(t, folder), where), want)
	same(t, "before", ids(t, open(t, folder, 0)), upTo(32))
}

func TestALogStaysInItsKindOfStore(t *testing.T) {
	folder := t.TempDir()
	elsewhere := filepath.Join(t.TempDir(), "f")
	writeParquet(t, elsewhere, numbers(0, 2))
	commitText(t, folder, 0, protocol(1, 2, ""), metadata(field("id", `"long"`, ""), ""),
		fmt.Sprintf(`{"add":{"path":%q}}`, "file:///"+strings.TrimPrefix(filepath.ToSlash(elsewhere), "/")))
	same(t, "ids", ids(t, open(t, folder)), upTo(2))
	commitText(t, folder, 1, `{"add":{"path":"s3://bucket/f"}}`)
	_, err := open(t, folder).Files(parse(t, ""))
	wantError(t, err, "another kind of store")
}

func TestUnusedFeaturesBlockNothing(t *testing.T) {
	const forReaders = `"variantType","variantType-preview","variantShredding","variantShredding-preview","geospatial",` +
		`"timestampNanos","typeWidening","typeWidening-preview"`
	const forWriters = `"icebergCompatV1","icebergCompatV2","icebergCompatV3","materializePartitionColumns",` +
		`"collations","checkpointProtection","clustering","identityColumns","allowColumnDefaults"`
	folder := t.TempDir()
	commitText(t, folder, 0, metadata(numberFields, ""),
		protocol(3, 7, `,"readerFeatures":[`+forReaders+`],"writerFeatures":[`+forReaders+`,`+forWriters+`]`))
	load(t, folder, appending(), numbers(0, 1))
	load(t, folder, appending(), numbers(1, 1))
	optimizeTable(t, folder, delta.OptimizeOptions{})
	_, err := delta.Vacuum(t.Context(), folder, delta.VacuumOptions{})
	check(t, err)
	same(t, "ids", ids(t, open(t, folder, 3)), upTo(2))
}
