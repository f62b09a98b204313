package arrowbridge_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/pqcore"
)

// decryptWithPqarrow returns the rows of some leaf columns.
func decryptWithPqarrow(t *testing.T, stored []byte, keys keySet, prefix string, leaves []int) (rows []string) {
	t.Helper()
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.FileDecryptProps = parquet.NewFileDecryptionProperties(
		parquet.WithKeyRetriever(keys), parquet.WithDecryptAadPrefix(prefix))
	f := must(file.NewParquetReader(bytes.NewReader(stored), file.WithReadProps(properties)))
	groups := make([]int, f.NumRowGroups())
	for i := range groups {
		groups[i] = i
	}
	reader := must(pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	for r := array.NewTableReader(must(reader.ReadRowGroups(t.Context(), leaves, groups)), 0); r.Next(); {
		rows = append(rows, spellRows(r.RecordBatch())...)
	}
	return rows
}

func TestPqarrowDecryptsOurFiles(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, seed int) {
		g := newGenerator(seed, true)
		batch, opts := g.table(t)
		opts.Encryption = g.encryption(batch.Schema())
		t.Logf("%+v", opts.Encryption)
		var leaves []int
		for _, column := range footer(write(t, arrowbridge.WriteOptions{}, batch)).Schema.Columns {
			leaves = append(leaves, column.Index)
		}
		got := decryptWithPqarrow(t, write(t, opts, batch), testKeys, opts.Encryption.AADPrefix, leaves)
		sameRows(t, got, spellRows(batch))
	})
}

// forPqarrow turns our options into arrow-go's, and gives every third leaf a key of its own if ours have any.
func forPqarrow(e *pqcore.Encryption, stored *pqcore.Schema) *parquet.FileEncryptionProperties {
	opts := []parquet.EncryptOption{
		parquet.WithFooterKeyID(e.FooterKey), parquet.WithAlg(parquet.Cipher(e.Algorithm)),
		parquet.WithAadPrefix(e.AADPrefix),
	}
	if e.PlainFooter {
		opts = append(opts, parquet.WithPlaintextFooter())
	}
	if e.OmitAADPrefix {
		opts = append(opts, parquet.DisableAadPrefixStorage())
	}
	if len(e.ColumnKeys) > 0 {
		columns := parquet.ColumnPathToEncryptionPropsMap{}
		for i := 0; i < len(stored.Columns); i += 3 {
			path := parquet.ColumnPath(stored.Columns[i].Path()).String()
			columns[path] = parquet.NewColumnEncryptionProperties(path,
				parquet.WithKey(testKeys["middle"]), parquet.WithKeyID("middle"))
		}
		opts = append(opts, parquet.WithEncryptedColumns(columns))
	}
	return parquet.NewFileEncryptionProperties(testKeys[e.FooterKey], opts...)
}

func TestWeDecryptPqarrowsFiles(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, seed int) {
		g := newGenerator(seed, true)
		batch := g.batch(arrow.NewSchema(g.fields(g.IntN(3)), nil), 300)
		e := g.encryption(batch.Schema())
		t.Logf("%+v", e)
		stored := footer(write(t, arrowbridge.WriteOptions{}, batch)).Schema
		properties := parquet.NewWriterProperties(
			parquet.WithEncryptionProperties(forPqarrow(e, stored)), parquet.WithPageIndexEnabled(g.IntN(2) == 0),
			parquet.WithDataPageVersion(pick(g, parquet.DataPageV1, parquet.DataPageV2)), parquet.WithMaxRowGroupLength(120),
			parquet.WithDictionaryDefault(g.IntN(2) == 0), parquet.WithDataPageSize(50), parquet.WithBatchSize(9))
		var out bytes.Buffer
		w := must(pqarrow.NewFileWriter(batch.Schema(), &out, properties, pqarrow.DefaultWriterProps()))
		if err := errors.Join(w.Write(batch), w.Close()); err != nil {
			t.Fatal(err)
		}
		want := spellRows(batch)
		opts := testKeys.reading(e.AADPrefix)
		sameRows(t, read(t, out.Bytes(), opts).rows, want)
		opts.Rows = []arrowbridge.RowRange{{From: 170, To: 300}}
		sameRows(t, read(t, out.Bytes(), opts).rows, want[170:])
	})
}
