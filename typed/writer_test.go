package typed_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/typed"
)

type strict struct {
	ID     int
	Tags   []string
	ByName map[string]int
	Audits []*audit
	Small  int           `parquet:",uint(8)"`
	Cents  int64         `parquet:",decimal(2:4)"`
	Amount string        `parquet:",decimal(2:4),optional"`
	At     *time.Time    `parquet:",timestamp(nanosecond)"`
	Clock  time.Duration `parquet:",time"`

	ByDay   map[time.Time]int `parquet:",optional" parquet-key:",date"`
	ByPrice map[string]int    `parquet:",optional" parquet-key:",decimal(2:4)"`
}

func goodRow(id int) *strict {
	return &strict{
		ID: id, Tags: []string{"a"}, ByName: map[string]int{"k": id}, Audits: []*audit{},
		ByPrice: map[string]int{"1.50": 1, "2.50": 2},
	}
}

func TestARefusedRowCostsNoOther(t *testing.T) {
	oneDay := map[time.Time]int{time.Unix(1, 0).UTC(): 1, time.Unix(2, 0).UTC(): 2}
	for want, spoil := range map[string]func(*strict){
		`strict.Tags: "\xff" is not valid UTF-8`: func(r *strict) { r.Tags = []string{"a", "\xff"} },
		"strict.ByName":                          func(r *strict) { r.ByName["\xc3"] = 1 },
		"strict.Audits: an element is nil":       func(r *strict) { r.Audits = []*audit{nil} },
		"strict.Small: -1 is out of range":       func(r *strict) { r.Small = -1 },
		"strict.Small: 256 is out of range":      func(r *strict) { r.Small = 256 },
		"strict.Cents: the unscaled value 10000": func(r *strict) { r.Cents = 10_000 },
		"1.234":                                  func(r *strict) { r.Amount = "1.234" },
		"timestamp(microsecond)":                 func(r *strict) { r.At = new(time.Unix(1<<34, 0)) },
		"not a time of day":                      func(r *strict) { r.Clock = 25 * time.Hour },
		"ByDay: two keys":                        func(r *strict) { r.ByDay = oneDay },
		"ByPrice: two keys":                      func(r *strict) { r.ByPrice = map[string]int{"1.5": 1, "1.50": 2} },
		"the row is nil":                         nil,
	} {
		var out bytes.Buffer
		w, err := typed.NewWriter[*strict](t.Context(), &out, arrowbridge.WriteOptions{})
		check(t, err)
		var bad *strict
		if spoil != nil {
			bad = goodRow(3)
			spoil(bad)
		}
		check(t, w.Write(goodRow(1)))
		err = w.Write(goodRow(2), bad, goodRow(4))
		failsWith(t, err, "row 3: ", want)
		equal(t, errors.Is(err, arrowbridge.ErrBatchRefused), true)
		equal(t, errors.Is(err, fault.ErrInput), true)
		failsWith(t, w.Write(bad, goodRow(6), bad, bad), "row 5: ", "3 rows of this call")
		check(t, w.Write(goodRow(9)))
		check(t, w.Close())
		kept := []*strict{goodRow(1), goodRow(2), goodRow(4), goodRow(6), goodRow(9)}
		equal(t, decode[*strict](t, bytes.NewReader(out.Bytes())), kept)
	}
}

// A touchy value panics when it is printed, unless it is zero.
type touchy int

func (v touchy) MarshalJSON() ([]byte, error) {
	if v != 0 {
		panic("touched")
	}
	return []byte("0"), nil
}

func TestAPanicInAValueCostsNoOtherRow(t *testing.T) {
	type row struct {
		ID    int
		Value *touchy `parquet:",json"`
	}
	var out bytes.Buffer
	w, err := typed.NewWriter[row](t.Context(), &out, arrowbridge.WriteOptions{})
	check(t, err)
	failsWith(t, w.Write(row{ID: 1}, row{2, new(touchy(1))}), "row 2: ", "touched")
	check(t, w.Write(row{ID: 3}))
	check(t, w.Close())
	equal(t, decode[row](t, bytes.NewReader(out.Bytes())), []row{{ID: 1}, {ID: 3}})
}

func TestAWriterGivesBackAllThatItAllocates(t *testing.T) {
	opts := arrowbridge.WriteOptions{Allocator: arraytest.Checked(t)}
	w, err := typed.NewWriter[everything](t.Context(), io.Discard, opts)
	check(t, err)
	check(t, w.Write(everythingRows()...))
	check(t, w.Reset(t.Context(), io.Discard))
	check(t, w.Write(everythingRows()...))
	check(t, w.Close())
}

func TestARefusedFirstRowLeavesNoBuffer(t *testing.T) {
	opts := arrowbridge.WriteOptions{Allocator: arraytest.Checked(t)}
	w, err := typed.NewWriter[audit](t.Context(), io.Discard, opts)
	check(t, err)
	failsWith(t, w.Write(audit{"\xff"}), "row 1: ")
	check(t, w.Close())
}

func TestWriteCopiesAndDoesNotAllocate(t *testing.T) {
	type row struct {
		N int
		P *float64
		S []int32
		B []byte
	}
	var out bytes.Buffer
	w, err := typed.NewWriter[row](t.Context(), &out, arrowbridge.WriteOptions{})
	check(t, err)
	r := row{0, new(0.5), []int32{0}, []byte{0}}
	equal(t, testing.AllocsPerRun(1000, func() {
		r.S[0]++
		check(t, w.Write(r))
	}), 0.0)
	check(t, w.Close())
	equal(t, decode[row](t, bytes.NewReader(out.Bytes()))[9].S, []int32{10})
}

func TestLongRowsMakeShortBatches(t *testing.T) {
	type row struct{ S string }
	rows := slices.Repeat([]row{{strings.Repeat("x", 600<<10)}}, 30)
	r, err := typed.FromSlice(rows)
	check(t, err)
	defer r.Release()
	total := 0
	for r.Next() {
		total += int(r.RecordBatch().NumRows())
		equal(t, r.RecordBatch().NumRows() <= 14, true)
	}
	check(t, r.Err())
	equal(t, total, len(rows))
}

type brokenOutput struct{}

func (brokenOutput) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestResetForgetsRowsAndErrors(t *testing.T) {
	w, err := typed.NewWriter[audit](t.Context(), io.Discard, arrowbridge.WriteOptions{ReplaceInvalidUTF8: true})
	check(t, err)
	check(t, w.Reset(t.Context(), brokenOutput{}))
	check(t, w.Write(audit{"lost"}))
	for range 2 {
		equal(t, errors.Is(w.Close(), io.ErrClosedPipe), true)
	}
	for _, by := range []string{"a", "b"} {
		check(t, w.Reset(t.Context(), io.Discard))
		check(t, w.Write(audit{"dropped"}))
		var out bytes.Buffer
		check(t, w.Reset(t.Context(), &out))
		check(t, w.Write(audit{by + "\xff"}))
		check(t, w.SetMetadata("by", by))
		check(t, w.Close())
		check(t, w.Close())
		footer, err := w.Footer()
		check(t, err)
		equal(t, footer.Rows, int64(1))
		equal(t, footer.Metadata[0].Value, by)
		equal(t, decode[audit](t, bytes.NewReader(out.Bytes())), []audit{{by + "\uFFFD"}})
		failsWith(t, w.Write(audit{}), "closed")
	}
	check(t, w.Reset(t.Context(), io.Discard))
	w.Abort()
	failsWith(t, w.Close(), "aborted")
}

func TestAFailedWriteFileLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := typed.WriteFile(t.Context(), filepath.Join(dir, "a.parquet"), []audit{{"\xff"}}, arrowbridge.WriteOptions{})
	failsWith(t, err, "row 1", "audit.By")
	entries, err := os.ReadDir(dir)
	check(t, err)
	equal(t, len(entries), 0)
}

func TestFromSeqGivesRowsThenItsError(t *testing.T) {
	const n = 40_000
	for _, last := range []error{nil, io.ErrUnexpectedEOF} {
		r, err := typed.FromSeq(func(yield func(point, error) bool) {
			for i := range int32(n) {
				if !yield(point{X: i}, nil) {
					return
				}
			}
			yield(point{X: n}, last)
		})
		check(t, err)
		var next int32
		for p, rowErr := range typed.All[point](r) {
			if err = rowErr; err == nil && p.X == next {
				next++
			}
		}
		r.Release()
		equal(t, errors.Is(err, last), true)
		equal(t, next == n+1, last == nil)
	}
}

func TestEndRowGroupAndSizeCountBufferedRows(t *testing.T) {
	type row struct{ ID int64 }
	var file bytes.Buffer
	w, err := typed.NewWriter[row](t.Context(), &file, arrowbridge.WriteOptions{})
	check(t, err)
	check(t, w.Write(row{1}, row{2}))
	check(t, w.EndRowGroup())
	check(t, w.EndRowGroup()) // which has no rows to end
	check(t, w.Write(row{3}))
	if size := w.Size(); size.Written == 0 || size.Pending == 0 {
		t.Errorf("with one row group ended and one open, the size is %+v", size)
	}
	check(t, w.Close())
	if size := w.Size(); size.Written != int64(file.Len()) {
		t.Errorf("the size is %+v, and the file has %d bytes", size, file.Len())
	}
	footer, err := w.Footer()
	check(t, err)
	if groups := footer.RowGroups; len(groups) != 2 || groups[0].Rows != 2 || groups[1].Rows != 1 {
		t.Errorf("the row groups are %+v, want one of 2 rows and one of 1", groups)
	}
}
