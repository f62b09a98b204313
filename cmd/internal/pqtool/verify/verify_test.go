package verify

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/pqcore"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func verified(t testing.TB, file []byte) *Result {
	t.Helper()
	r, err := File(t.Context(), bytes.NewReader(file), int64(len(file)), arrowbridge.ReadOptions{Name: "f", Threads: 1})
	check(t, err)
	return r
}

// write returns an uncompressed file of one column, with pages of four rows.
func write(t testing.TB, node pqcore.Node, v pqcore.Vector, opts pqcore.WriteOptions) []byte {
	node.Name = "c"
	v.Rows = v.Len
	opts.Codec = pqcore.Uncompressed
	opts.PageRows = 4
	schema, err := pqcore.NewSchema(&node)
	check(t, err)
	var file bytes.Buffer
	w, err := pqcore.NewWriter(&file, schema, opts)
	check(t, err)
	check(t, errors.Join(w.Columns()[0].Write(&v), w.EndRowGroup(int64(v.Rows)), w.Close()))
	return file.Bytes()
}

var plain = map[int]pqcore.Encoding{0: pqcore.Plain}

// numbers has two pages, 1001 to 1003 with a null and 1005 to 1008, and a Bloom filter.
func numbers(t testing.TB, sortedBy ...pqcore.SortingColumn) []byte {
	data := unsafecast.Bytes([]int64{0, 1001, 1002, 1003, 1005, 1006, 1007, 1008})
	return write(t, pqcore.Node{Type: pqcore.Int64, Repetition: pqcore.Optional},
		pqcore.Vector{Len: 8, Data: data, Valid: []byte{0xfe}},
		pqcore.WriteOptions{Encodings: plain, BloomFilters: []int{0}, SortedBy: sortedBy})
}

func number(n uint64) string { return string(binary.LittleEndian.AppendUint64(nil, n)) }

// replace changes occurrence n of old. Bounds come in the data, then the column index, then the footer.
func replace(t *testing.T, file []byte, n int, old, with string) []byte {
	t.Helper()
	parts := strings.SplitAfter(string(file), old)
	if n >= len(parts)-1 {
		t.Fatalf("%x occurs only %d times", old, len(parts)-1)
	}
	parts[n] = strings.TrimSuffix(parts[n], old) + with
	return []byte(strings.Join(parts, ""))
}

func TestFindings(t *testing.T) {
	sound := numbers(t, pqcore.SortingColumn{NullsFirst: true})
	want := "f: ok, 8 rows in 2 pages; checked CRCs: 2, statistics: 1, page indexes: 1, Bloom filters: 1\n"
	if got := verified(t, sound).Text(); got != want {
		t.Fatalf("got %s", got)
	}
	const bloomHeader = "\x1c\x1c\x00\x00\x1c\x1c\x00\x00\x1c\x1c\x00\x00\x00"
	emptyBloom := slices.Clone(sound)
	clear(emptyBloom[bytes.Index(sound, []byte(bloomHeader))+len(bloomHeader):][:32])
	floats := write(t, pqcore.Node{Type: pqcore.Double},
		pqcore.Vector{Len: 2, Data: unsafecast.Bytes([]float64{1, math.NaN()})}, pqcore.WriteOptions{})
	text := func(data string) []byte {
		return write(t, pqcore.Node{Type: pqcore.ByteArray, Logical: pqcore.Logical{Kind: pqcore.String}},
			pqcore.Vector{Len: 2, Data: []byte(data), Offsets: []int32{0, 3, 6}}, pqcore.WriteOptions{Encodings: plain})
	}
	for _, c := range []struct {
		file           []byte
		check, message string
	}{
		{replace(t, sound, 0, number(1002), number(1004)), checkData, "CRC"},
		{sound[:len(sound)-1], checkData, ""},
		{text("abc\xff\xff\xff"), checkData, "UTF-8"},
		{replace(t, sound, 2, number(1001), number(1002)), checkStatistics, "a minimum of 1002, but it is 1001"},
		{replace(t, sound, 2, number(1001), number(1000)), checkStatistics, "a minimum of 1000"}, // flagged as exact
		{replace(t, sound, 2, number(1008), number(1007)), checkStatistics, "a maximum of 1007, but it is 1008"},
		{replace(t, sound, 2, number(1008), number(5)), checkStatistics, "what no data could have"},
		{replace(t, sound, 0, "\x36\x02\x28", "\x36\x00\x28"), checkStatistics, "a null count of 0, but it is 1"},
		{replace(t, floats, 0, "\x11\x11\x16\x02", "\x11\x11\x16\x00"), checkStatistics, "a NaN count of 0, but it is 1"},
		{replace(t, text("abcxyz"), 2, "xyz", "xyy"), checkStatistics, "a maximum of xyy, but it is xyz"},
		{replace(t, sound, 1, number(1005), number(1006)), checkColumnIndex, "page 1, the column index claims a minimum"},
		{replace(t, sound, 1, number(1003), number(1002)), checkColumnIndex, "page 0, the column index claims a maximum"},
		{replace(t, sound, 0, "\x15\x02\x19\x26\x02\x00", "\x15\x02\x19\x26\x00\x00"), checkColumnIndex, "a null count of 0"},
		{replace(t, sound, 0, "\x15\x02\x19\x26", "\x15\x04\x19\x26"), checkColumnIndex, "what no data could have"},
		{replace(t, sound, 0, "\x19\x21\x02\x02", "\x19\x21\x02\x01"), checkColumnIndex, "contradicts itself"},
		{replace(t, sound, 0, "\x16\x08\x00\x00", "\x16\x0a\x00\x00"), checkOffsetIndex, "5 values, but it holds 4"},
		{replace(t, sound, 0, "\x19\x2c\x16\x08", "\x19\x2c\x16\x0a"), checkOffsetIndex, "contradicts itself"},
		{emptyBloom, checkBloomFilter, "lacks the value 1001"},
		{replace(t, sound, 0, bloomHeader, "\xff"+bloomHeader[1:]), checkBloomFilter, "header is damaged"},
		{numbers(t, pqcore.SortingColumn{}), checkSorting, "row 1 is out of order"},
		{numbers(t, pqcore.SortingColumn{Descending: true, NullsFirst: true}), checkSorting, "row 2 is out of order"},
		{replace(t, sound, 0, "\x1c\x15\x00\x15\x00\x15\x04", "\x1c\x15\x00\x15\x10\x15\x04"), checkPages, "dictionary"},
	} {
		r := verified(t, c.file)
		if r.OK || len(r.Problems) != 1 || r.Problems[0].Check != c.check || !strings.Contains(r.Text(), c.message) {
			t.Errorf("want %s: %s, got %+v", c.check, c.message, r.Problems)
		}
	}
}

func TestWrongDistinctCountIsAWarning(t *testing.T) {
	file := write(t, pqcore.Node{Type: pqcore.Int32}, pqcore.Vector{Len: 4, Data: unsafecast.Bytes([]int32{7, 9, 7, 9})},
		pqcore.WriteOptions{Encodings: map[int]pqcore.Encoding{0: pqcore.RLEDictionary}})
	r := verified(t, replace(t, file, 0, "\x36\x00\x16\x04", "\x36\x00\x16\x06"))
	if !r.OK || !strings.Contains(r.Text(), "warning: row group 0, column c: the statistics claim a distinct count of 3") {
		t.Error(r.Text())
	}
}

func TestOurOwnFilesPass(t *testing.T) {
	batch := arraytest.Layouts(t)
	for version := range 2 {
		var file bytes.Buffer
		w, err := arrowbridge.NewWriter(t.Context(), &file, batch.Schema(), arrowbridge.WriteOptions{
			RowGroupRows: 17, PageRows: 3, PageVersion: 1 + version, BloomColumns: []string{"c0", "c6", "c7", "c12", "c20"},
		})
		check(t, err)
		check(t, errors.Join(w.Write(batch), w.Write(batch), w.Close()))
		if r := verified(t, file.Bytes()); !r.OK || len(r.Warnings) > 0 || r.Checked.BloomFilters != 12 {
			t.Error(r.Text())
		}
	}
}

func TestCorpus(t *testing.T) {
	for pattern, sound := range map[string]bool{"parquet/*.parquet": true, "parquet/refuse/*.parquet": false} {
		for _, path := range arraytest.Corpus(t, pattern) {
			file, err := os.ReadFile(path)
			check(t, err)
			if r := verified(t, file); r.OK != sound {
				t.Errorf("%s: %s", filepath.Base(path), r.Text())
			}
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	file := bytes.NewReader(numbers(t))
	if _, err := File(ctx, file, file.Size(), arrowbridge.ReadOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// TestDamageThatPassesLosesNoRow is the promise that verify makes: in a file that passes, skipping is safe.
func TestDamageThatPassesLosesNoRow(t *testing.T) {
	sound := numbers(t)
	passed := 0
	for bit := range 8 * len(sound) {
		file := slices.Clone(sound)
		file[bit/8] ^= 1 << (bit % 8)
		if !verified(t, file).OK {
			continue
		}
		passed++
		for _, where := range []filter.Expr{
			filter.IsNull("c"), filter.Eq("c", 1001), filter.Eq("c", 1003), filter.Eq("c", 1005), filter.Eq("c", 1008),
		} {
			opts := arrowbridge.ReadOptions{Filter: where, Threads: 1}
			r, err := arrowbridge.NewReader(t.Context(), bytes.NewReader(file), int64(len(file)), opts)
			if _, renamed := errors.AsType[*filter.Error](err); renamed {
				break
			}
			check(t, err)
			if !r.Next() && r.Stats().Rows > 0 {
				t.Errorf("with bit %d flipped the file passes, but no row has %s (%v)", bit, where, r.Err())
			}
			r.Release()
		}
	}
	if passed == 0 || passed > 6*len(sound) {
		t.Errorf("%d of %d damaged files pass", passed, 8*len(sound))
	}
}

func TestFalseSizeStatisticsAreWarnings(t *testing.T) {
	sound := write(t, pqcore.Node{Type: pqcore.ByteArray, Repetition: pqcore.Optional},
		pqcore.Vector{Len: 5, Data: []byte("abcdefghijk"), Offsets: []int32{0, 0, 3, 5, 9, 11}, Valid: []byte{0xfe}},
		pqcore.WriteOptions{})
	if r := verified(t, sound); len(r.Problems)+len(r.Warnings) > 0 {
		t.Fatal(r.Text())
	}
	for want, change := range map[string][2]string{
		"page 1 claim 3 bytes in byte arrays, but there are 2":           {"\x19\x26\x12\x04", "\x19\x26\x12\x06"},
		"the chunk claim 12 bytes in byte arrays, but there are 11":      {"\x16\x16\x19\x16", "\x16\x18\x19\x16"},
		"claim repetition levels that count [6], but they count [5]":     {"\x19\x16\x0a\x19", "\x19\x16\x0c\x19"},
		"claim definition levels that count [2 3], but they count [1 4]": {"\x19\x26\x02\x08", "\x19\x26\x04\x06"},
	} {
		r := verified(t, replace(t, sound, 0, change[0], change[1]))
		if !r.OK || len(r.Warnings) != 1 || !strings.Contains(r.Text(), want) {
			t.Errorf("want %s, got %s", want, r.Text())
		}
	}
}
