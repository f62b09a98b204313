package arrowbridge_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/pqcore"
)

func TestPublicFilesReadAsPyarrowReadsThem(t *testing.T) {
	for _, path := range arraytest.Corpus(t, "parquet/*.parquet") {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		t.Run(name, func(t *testing.T) {
			file := must(os.ReadFile(path))
			expected := must(os.ReadFile(filepath.Join(filepath.Dir(path), "expected", name+".arrow")))
			r := must(ipc.NewFileReader(bytes.NewReader(expected)))
			var want []string
			for i := range r.NumRecords() {
				want = append(want, spellRows(must(r.RecordBatchAt(i)))...)
			}
			for _, opts := range []arrowbridge.ReadOptions{{}, {BatchRows: 7 + len(want)/20, Memory: int64(100 * len(want))},
				{Strings: arrowbridge.StringsDictionary}} {
				sameRows(t, read(t, file, opts).rows, want)
			}
			half := int64(len(want) / 2)
			sameRows(t, read(t, file, arrowbridge.ReadOptions{Rows: []arrowbridge.RowRange{{From: half, To: 2 * half}}}).rows,
				want[half:2*half])
		})
	}
}

func TestRewritingKeepsAnnotations(t *testing.T) {
	for _, path := range arraytest.Corpus(t, "parquet/*.parquet") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := must(arrowbridge.Open(t.Context(), path, arrowbridge.ReadOptions{}))
			defer r.Release()
			empty := array.NewRecordBuilder(arraytest.Checked(t), r.Schema())
			defer empty.Release()
			batch := empty.NewRecordBatch()
			defer batch.Release()
			before, after := footer(must(os.ReadFile(path))), footer(write(t, arrowbridge.WriteOptions{}, batch))
			for i, column := range before.Schema.Columns {
				was := column.Logical
				is := after.Schema.Columns[i].Logical
				implied := was.Kind == pqcore.Integer && was.Signed && was.Bits >= 32 || column.Type == pqcore.Int96
				if was.Kind == pqcore.Time { // Arrow's times have no zone
					was.UTC = false
				}
				isCarried := bytes.Equal(column.Uninterpreted(), after.Schema.Columns[i].Uninterpreted())
				if was != is && !implied || !isCarried {
					t.Errorf("%s was %+v and is %+v", column.Name, was, is)
				}
			}
		})
	}
}

func TestPublicFilesThatMustBeRefused(t *testing.T) {
	for _, path := range arraytest.Corpus(t, "parquet/refuse/*") {
		_, err := tryRead(t, must(os.ReadFile(path)), arrowbridge.ReadOptions{})
		kind := pqcore.ErrCorrupt
		cause := "CRC"
		if strings.HasSuffix(path, ".encrypted") {
			kind = pqcore.ErrNoKey
			cause = "encrypted"
		}
		wantError(t, err, cause)
		if !errors.Is(err, kind) {
			t.Errorf("%s: %v is not %v", path, err, kind)
		}
	}
}

func TestInt96Units(t *testing.T) {
	file := must(os.ReadFile(arraytest.Corpus(t, "parquet/int96_from_spark.parquet")[0]))
	_, err := tryRead(t, file, arrowbridge.ReadOptions{Int96Unit: new(arrow.Nanosecond)})
	wantError(t, err, "1677", "--int96-unit us")

	var notices []string
	got := read(t, file, arrowbridge.ReadOptions{
		Int96Unit: new(arrow.Millisecond), BatchRows: 1, Notice: func(message string) { notices = append(notices, message) },
	})
	if got.rows[0] != "1704141296123 " || len(notices) != 1 || !strings.Contains(notices[0], "dropped") {
		t.Errorf("got %q with the notices %q", got.rows[0], notices)
	}
}
