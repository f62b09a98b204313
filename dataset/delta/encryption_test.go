package delta_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/dataset/delta"
	"github.com/chevron/chevron/pqcore"
)

func anyKey(string) ([]byte, error) { return []byte("0123456789abcdef"), nil }

// secretsIn counts the files of a table, its log and its change data that show a secret.
func secretsIn(t *testing.T, folder string) (count int) {
	for _, pattern := range []string{"*.parquet", "_delta_log/*", "_change_data/*"} {
		paths, err := filepath.Glob(filepath.Join(folder, pattern))
		check(t, err)
		if len(paths) == 0 {
			t.Fatalf("the table has no %s", pattern)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			check(t, err)
			if bytes.Contains(content, []byte("hush")) {
				count++
			}
		}
	}
	return count
}

func TestAMappedColumnKeepsItsKeyInChangeDataAndUnderANewName(t *testing.T) {
	columns := func(secret, other string) string {
		const mapping = `"delta.columnMapping.id":%[1]d,"delta.columnMapping.physicalName":"c%[1]d"`
		return field("id", `"long"`, fmt.Sprintf(mapping, 1)) + "," +
			field(secret, `"string"`, fmt.Sprintf(mapping, 2)) + "," +
			field(other, `"string"`, fmt.Sprintf(mapping, 3))
	}
	keys := &pqcore.Decryption{Keys: anyKey}
	for _, mode := range []string{"name", "id"} {
		folder := t.TempDir()
		put := func(opts delta.WriteOptions, secret, other string) {
			opts.Decryption = keys
			opts.Write.Codec = pqcore.Uncompressed
			load(t, folder, opts,
				batchOf(t, "id", int64s, `[1, 2]`, secret, text, `["hush-1", "hush-2"]`, other, text, `["a", "b"]`))
		}
		properties := `"delta.columnMapping.mode":"` + mode + `","delta.columnMapping.maxColumnId":"3",` +
			`"delta.enableChangeDataFeed":"true"`
		commitText(t, folder, 0, protocol(2, 5, ""), metadata(columns("ssn", "note"), properties))
		first := inMode(dataset.Overwrite)
		first.Write.Encryption = &pqcore.Encryption{
			Keys: anyKey, FooterKey: "k", PlainFooter: true, ColumnKeys: map[string]string{"ssn": "pii"},
		}
		put(first, "ssn", "note")
		put(upserting("id"), "ssn", "note")

		// Another engine swaps the names of two columns, and keeps the table's properties.
		const recorded = `{"footerKey":"k","columnKeys":{"c2":"pii"},"plainFooter":true}`
		commit, err := os.ReadFile(logFile(folder, 1, ".json"))
		check(t, err)
		property := fmt.Sprintf(`"chevron.encryption":%q`, recorded)
		if !bytes.Contains(commit, []byte(property)) {
			t.Fatalf("the log lacks %s: %s", property, commit)
		}
		commitText(t, folder, 3, metadata(columns("note", "ssn"), properties+","+property))
		put(appending(), "note", "ssn")
		deletion := delta.DeleteOptions{Decryption: keys}
		deletion.Write.Codec = pqcore.Uncompressed
		_, err = open(t, folder).Delete(t.Context(), parse(t, "note = 'hush-2'"), deletion)
		check(t, err)

		got := batches(t, open(t, folder), arrowbridge.ReadOptions{Decryption: keys, Columns: []string{"note"}})
		same(t, mode, sorted(got...), sorted(batchOf(t, "note", text, `["hush-1", "hush-1"]`)))
		if count := secretsIn(t, folder); count > 0 {
			t.Errorf("by %s, %d files show a secret", mode, count)
		}
		put(appending(), "ssn", "note")
		if secretsIn(t, folder) == 0 {
			t.Errorf("by %s, the search misses a secret in the plain column", mode)
		}
	}
}
