package pqcore

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
)

// listsOfText has the rows ["ab", null, "c"], [] and ["defg"], ["ab"], in two pages.
func listsOfText(t *testing.T) []byte {
	element := textNode
	element.Repetition = Optional
	v := texts("ab", "c", "defg", "ab")
	v.Rows = 4
	v.Rep = []uint16{0, 1, 1, 0, 0, 0}
	v.Def = []uint16{2, 1, 2, 0, 2, 2}
	list := Node{Name: "list", Repetition: Repeated, Children: []*Node{&element}}
	return writeColumn(t, list, WriteOptions{PageRows: 2}, v)
}

func TestSizeStatisticsAreWrittenAndCopied(t *testing.T) {
	written := listsOfText(t)
	source := must(openBytes(written, Limits{}))
	var copied bytes.Buffer
	w := must(NewWriter(&copied, source.Schema, WriteOptions{}))
	if !must(w.CopyRowGroup(source, 0)) || w.Close() != nil {
		t.Fatal("the row group was not copied")
	}
	for _, b := range [][]byte{written, copied.Bytes()} {
		chunk := onlyChunk(b)
		whole, _, err := chunk.SizeStatistics(nil)
		if err != nil || !reflect.DeepEqual(whole, SizeStatistics{9, []int64{4, 2}, []int64{1, 1, 4}}) {
			t.Errorf("the chunk has %v, %v", whole, err)
		}
		index := must(must(file.NewParquetReader(bytes.NewReader(b))).GetPageIndexReader().RowGroup(0))
		levels := must(index.GetColumnIndex(0))
		got := slices.Concat(must(index.GetOffsetIndex(0)).GetUnencodedByteArrayDataBytes(),
			levels.GetRepetitionLevelHistograms(), levels.GetDefinitionLevelHistograms())
		if want := []int64{3, 6, 2, 2, 2, 0, 1, 1, 2, 0, 0, 2}; !slices.Equal(got, want) {
			t.Errorf("arrow-go finds %v in the page index, want %v", got, want)
		}
	}
}

func TestACopyLeavesOutHistogramsThatCannotBeTrue(t *testing.T) {
	wrong := bytes.Replace(listsOfText(t), []byte("\x19\x26\x08\x04"), []byte("\x19\x26\x0a\x02"), 1)
	chunk := onlyChunk(wrong)
	whole, pages, err := chunk.copiedSizes(must(chunk.PageLocations()))
	if err != nil || whole.Rep != nil || pages != nil {
		t.Errorf("the copy has %v and %v, %v", whole, pages, err)
	}
}
