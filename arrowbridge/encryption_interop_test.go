//go:build interop

package arrowbridge_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/pqcore"
)

// The files' names tell the script how they are encrypted.
func TestPyarrowAndDuckDBShareEncryptedFiles(t *testing.T) {
	folder := t.TempDir()
	batch := accounts(2000)
	save := func(name string, opts arrowbridge.WriteOptions) {
		opts.RowGroupRows = 700
		if err := os.WriteFile(filepath.Join(folder, name+".parquet"), write(t, opts, batch), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("plain", arrowbridge.WriteOptions{})
	save("partly", arrowbridge.WriteOptions{Encryption: protections()["plain footer, column key"]})
	for key := range testKeys { // DuckDB cannot decrypt a chunk with a second page or a Bloom filter, whoever wrote it.
		save("unpaged_"+key, arrowbridge.WriteOptions{Encryption: &pqcore.Encryption{Keys: testKeys.find, FooterKey: key}})
	}
	const cases = 3 * 2 * 2 * 3 * 2
	for i := range cases {
		key := []string{"footer", "middle", "long"}[i%3]
		algorithm := pqcore.EncryptionAlgorithm(i / 3 % 2)
		footer := []string{"encrypted", "plain"}[i/6%2]
		prefix := []string{"none", "stored", "supplied"}[i/12%3]
		version := 1 + i/36
		e := &pqcore.Encryption{Keys: testKeys.find, FooterKey: key, Algorithm: algorithm, PlainFooter: footer == "plain"}
		if prefix != "none" {
			e.AADPrefix = "orders"
			e.OmitAADPrefix = prefix == "supplied"
		}
		save(fmt.Sprintf("chevron-%s-%v-%s-%s-%d", key, algorithm, footer, prefix, version), arrowbridge.WriteOptions{
			PageRows: 100, PageVersion: version, BloomColumns: []string{"secret"}, Encryption: e,
		})
	}

	python := cmp.Or(os.Getenv("CHEVRON_PYTHON"), "python3")
	said, err := exec.CommandContext(t.Context(), python, "testdata/encryption.py", folder).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, said)
	}

	want := spellRows(batch)
	theirs := must(filepath.Glob(filepath.Join(folder, "[pd]*-*")))
	if len(theirs) != cases+1 {
		t.Errorf("the script wrote %d files", len(theirs))
	}
	for _, path := range theirs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			words := strings.Split(filepath.Base(path), "-")
			unnamed := keySet{"": testKeys[words[1]]}
			opts := unnamed.reading(map[string]string{"supplied": "orders"}[words[4]])
			file := must(os.ReadFile(path))
			if strings.Contains(path, "CTR_V1-plain") { // pyarrow 25 cannot read these back either
				if _, err := tryRead(t, file, opts); err != nil {
					wantError(t, err, "Arrow C++ records wrongly")
					return
				}
			}
			sameRows(t, read(t, file, opts).rows, want)
			opts.Rows = []arrowbridge.RowRange{{From: 1234, To: 1500}}
			sameRows(t, read(t, file, opts).rows, want[1234:1500])
		})
	}
}
