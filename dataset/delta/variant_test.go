package delta_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/testutil/varianttest"
	"github.com/chevron/chevron/internal/text/render"
)

// documents returns "id=JSON" for each row of a table with the columns id and v.
func documents(t *testing.T, folder, where string) (all []string) {
	t.Helper()
	for _, batch := range batches(t, open(t, folder), arrowbridge.ReadOptions{Filter: parse(t, where)}) {
		reader, err := variants.NewReader(batch.Column(1))
		check(t, err)
		for row, id := range batch.Column(0).(*array.Int64).Values() {
			metadata, value, err := reader.ValidRow(row)
			check(t, err)
			text := fmt.Appendf(nil, "%d=", id)
			if value != nil {
				text = render.AppendVariant(text, metadata, value)
			}
			all = append(all, string(text))
		}
	}
	return slices.Sorted(slices.Values(all))
}

// shreddedFiles counts the table's files whose Variant is shredded. All must have its annotation.
func shreddedFiles(t *testing.T, folder string) (count int) {
	t.Helper()
	files, err := open(t, folder).Files(parse(t, ""))
	check(t, err)
	for _, file := range files {
		r, err := arrowbridge.Open(t.Context(), file.Name, arrowbridge.ReadOptions{})
		check(t, err)
		field := r.Schema().Field(1)
		r.Release()
		if !variants.Is(field) {
			t.Fatalf("%s has %v", file.Name, field)
		}
		if variants.IsShredded(field.Type) {
			count++
		}
	}
	return count
}

func variantTable(t *testing.T, features, properties string) string {
	folder := t.TempDir()
	column := func(name, kind string, id int) string {
		return field(name, kind, fmt.Sprintf(`"delta.columnMapping.id":%d,"delta.columnMapping.physicalName":"c%[1]d"`, id))
	}
	listed := fmt.Sprintf(`,"readerFeatures":[%s,"columnMapping"],"writerFeatures":[%[1]s,"columnMapping"]`, features)
	commitText(t, folder, 0, protocol(3, 7, listed),
		metadata(column("id", `"long"`, 1)+","+column("v", `"variant"`, 2), properties))
	return folder
}

func TestVariantColumnAddsItsFeature(t *testing.T) {
	folder := t.TempDir()
	load(t, folder, appending(), varianttest.Batch(t, `{"a": "int64"}`, 0, `{"a": 1}`, `null`, ``))
	wantInCommit(t, folder, 0, `"readerFeatures":["variantType"]`)
	wantInCommit(t, folder, 0, `"writerFeatures":["appendOnly","invariants","variantType"]`)
	wantInCommit(t, folder, 0, `\"name\":\"v\",\"nullable\":true,\"type\":\"variant\"`)
	wantInCommit(t, folder, 0, `\"minValues\":{\"id\":0},\"maxValues\":{\"id\":2},\"nullCount\":{\"id\":0,\"v\":1}`)
	same(t, "shredded files", []int{shreddedFiles(t, folder)}, []int{0})

	grown := t.TempDir()
	load(t, grown, appending(), numbers(0, 1))
	adding := appending()
	adding.AddColumns = true
	load(t, grown, adding, varianttest.Batch(t, "null", 1, `{"a": 1}`))
	wantInCommit(t, grown, 1, `"readerFeatures":["variantType"]`)
	table := open(t, grown)
	same(t, "rows", []int{len(rows(t, table, "v.a = 1")), len(rows(t, table, "v.a IS NULL"))}, []int{1, 1})

	_, err := write(t.TempDir(), appending("v"), varianttest.Batch(t, "null", 0, "1"))
	wantError(t, err, "partition")
	_, err = write(folder, upserting("v"), varianttest.Batch(t, "null", 0, "1"))
	wantError(t, err, "cannot be part of a key")
}

func TestVariantsLastThroughEveryChange(t *testing.T) {
	const checkpoints = `"delta.checkpointInterval":"2","delta.checkpoint.writeStatsAsStruct":"true"`
	const shredding = `"variantType","variantShredding"`
	const enabled = `,"delta.enableVariantShredding":"true"`
	for name, c := range map[string]struct {
		features, properties string
		shredded             int
	}{
		"preview":   {`"variantType-preview"`, "", 0},
		"supported": {shredding, "", 0},
		"unlisted":  {`"variantType"`, enabled, 0},
		"enabled":   {`"variantType-preview","variantShredding-preview"`, enabled, 2},
		"by name":   {shredding, enabled + `,"delta.columnMapping.mode":"name"`, 2},
		"by id":     {shredding, enabled + `,"delta.columnMapping.mode":"id"`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			folder := variantTable(t, c.features, checkpoints+c.properties)
			load(t, folder, appending(), varianttest.Batch(t, `{"a": "int64"}`, 0, `{"a": 1}`, `{"a": "x", "b": 2}`, ``))
			load(t, folder, appending(), varianttest.Batch(t, `{"a": "double"}`, 3, `{"a": 1e-1}`, `null`, `{"a": 5}`))
			same(t, "shredded files", []int{shreddedFiles(t, folder)}, []int{c.shredded})
			same(t, "filtered", documents(t, folder, "v.a <= 1"), []string{`0={"a":1}`, `3={"a":0.1}`})
			load(t, folder, upserting("id"), varianttest.Batch(t, "null", 4, `[1]`))
			_, err := deleteWhere(t, open(t, folder), "v.a = 5")
			check(t, err)
			want := []string{`0={"a":1}`, `1={"a":"x","b":2}`, `2=`, `3={"a":0.1}`, `4=[1]`}
			same(t, "changed", documents(t, folder, ""), want)
			optimizeTable(t, folder, delta.OptimizeOptions{})
			same(t, "optimized", documents(t, folder, ""), want)
			if c.shredded == 0 && shreddedFiles(t, folder) > 0 {
				t.Error("a rewrite has shredded")
			}
			commits, err := filepath.Glob(filepath.Join(folder, "_delta_log", "*[1-9].json"))
			check(t, err)
			for _, commit := range commits {
				text, err := os.ReadFile(commit)
				check(t, err)
				if strings.Contains(string(text), `"protocol"`) || strings.Contains(string(text), "typed_value") {
					t.Errorf("%s has %s", commit, text)
				}
			}
		})
	}
}
