package sorter

import (
	"bytes"
	"math/bits"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

const (
	goldenRatio = 0x9e3779b97f4a7c15 // its fraction, in 64 bits

	rankBits    = 12
	maxSample   = 8 << rankBits
	sampleBytes = 128 // of a long value; ties beyond them share a rank
)

// A curve is a Z-order. It interleaves the bits of ranks, not of values, so each column splits the rows evenly
// whatever its type and skew. Ranks are quantiles of a sample, which depends only on the rows' numbers.
type curve struct {
	columns []keyColumn
	samples []sample
	seen    uint64 // rows
	level   int    // one row in 2^level is sampled

	ranked bool
	axes   []axis
}

type sample struct {
	level int // the highest curve.level at which the row is kept
	keys  [][]byte
}

// An axis has a column's quantiles. So that a search can compare integers, words has the eight bytes of each quantile
// that follow the prefix which they all share.
type axis struct {
	quantiles    [][]byte
	words        []uint64
	prefixLength int
}

func newCurve(schema *arrow.Schema, paths []string) (*curve, error) {
	z := new(curve)
	for _, path := range paths {
		column, err := findKey(schema, Key{Path: path})
		if err != nil {
			return nil, err
		}
		z.columns = append(z.columns, column)
	}
	return z, nil
}

// sample keeps some rows of a batch. When it has too many, it halves the rate and thins those that it has.
func (z *curve) sample(mem memory.Allocator, batch arrow.RecordBatch) error {
	var key []byte
	return eachRow(mem, batch, z.columns, func(encoders []encoder, row int) {
		// Multiples of the golden ratio spread evenly, and fall in step with no pattern in the data.
		level := bits.LeadingZeros64(z.seen * goldenRatio)
		z.seen++
		if level < z.level {
			return
		}
		s := sample{level: level}
		for _, encode := range encoders {
			key = encode(key[:0], row)
			s.keys = append(s.keys, bytes.Clone(key[:min(len(key), sampleBytes)]))
		}
		z.samples = append(z.samples, s)
		if len(z.samples) > maxSample {
			z.level++
			z.samples = slices.DeleteFunc(z.samples, func(s sample) bool { return s.level < z.level })
		}
	})
}

// rank ends the sampling, and takes the quantiles of each column.
func (z *curve) rank() {
	for column := 0; column < len(z.columns) && len(z.samples) > 0; column++ {
		slices.SortFunc(z.samples, func(a, b sample) int { return bytes.Compare(a.keys[column], b.keys[column]) })
		var a axis
		for rank := 1; rank < 1<<rankBits; rank++ {
			a.quantiles = append(a.quantiles, z.samples[rank*len(z.samples)>>rankBits].keys[column])
		}
		first, last := a.quantiles[0], a.quantiles[len(a.quantiles)-1]
		for a.prefixLength < min(len(first), len(last)) && first[a.prefixLength] == last[a.prefixLength] {
			a.prefixLength++
		}
		for _, quantile := range a.quantiles {
			a.words = append(a.words, firstWord(quantile[a.prefixLength:]))
		}
		z.axes = append(z.axes, a)
	}
	z.samples = nil
	z.ranked = true
}

// rank counts the quantiles that are at most key.
func (a *axis) rank(key []byte) int {
	from := 0
	to := len(a.quantiles)
	if bytes.HasPrefix(key, a.quantiles[0][:a.prefixLength]) {
		word := firstWord(key[a.prefixLength:])
		for step := 1 << (rankBits - 1); step > 0; step >>= 1 {
			_, below := bits.Sub64(a.words[from+step-1], word, 0) // no branch to mispredict
			from += step & -int(below)
		}
		if from == to || a.words[from] != word {
			return from
		}
	}
	return from + sort.Search(to-from, func(i int) bool { return bytes.Compare(a.quantiles[from+i], key) > 0 })
}

// positionBytes is the size of a position on the curve.
func (z *curve) positionBytes() int { return (len(z.columns)*rankBits + 7) / 8 }

// addPositionColumn returns schema with a last column for the rows' positions, and the key that sorts by it.
func (z *curve) addPositionColumn(schema *arrow.Schema) (*arrow.Schema, keyColumn, error) {
	field := arrow.Field{Name: "position", Type: &arrow.FixedSizeBinaryType{ByteWidth: z.positionBytes()}}
	key, err := findKey(arrow.NewSchema([]arrow.Field{field}, nil), Key{Path: field.Name})
	key.index = schema.NumFields()
	return arrow.NewSchema(append(schema.Fields(), field), nil), key, err
}

// withPositions returns batch in the schema from addPositionColumn.
func (z *curve) withPositions(
	mem memory.Allocator, schema *arrow.Schema, batch arrow.RecordBatch,
) (arrow.RecordBatch, error) {
	rows := int(batch.NumRows())
	buffer, positions := arrays.NewBuffer[byte](mem, rows*z.positionBytes())
	defer buffer.Release()
	var position []byte
	ranks := make([]int, len(z.columns))
	err := eachRow(mem, batch, z.columns, func(encoders []encoder, row int) {
		position = z.appendPosition(position[:0], ranks, encoders, row)
		copy(positions[row*len(position):], position)
	})
	if err != nil {
		return nil, err
	}
	data := array.NewData(schema.Field(int(batch.NumCols())).Type, rows, []*memory.Buffer{nil, buffer}, nil, 0, 0)
	defer data.Release()
	column := array.MakeFromData(data)
	defer column.Release()
	return array.NewRecordBatch(schema, append(slices.Clip(batch.Columns()), column), batch.NumRows()), nil
}

// appendPosition appends a row's position on the curve, which is its ranks with their bits interleaved.
// ranks is scratch space.
func (z *curve) appendPosition(key []byte, ranks []int, encoders []encoder, row int) []byte {
	end := len(key)
	for column, encode := range encoders {
		key = encode(key, row)
		ranks[column] = z.axes[column].rank(key[end:])
		key = key[:end]
	}
	pending := 1 // the bits of an unfinished byte, after a leading 1 that marks how many they are
	for bit := rankBits - 1; bit >= 0; bit-- {
		for _, rank := range ranks {
			pending = pending<<1 | rank>>bit&1
			if pending >= 1<<8 {
				key = append(key, byte(pending))
				pending = 1
			}
		}
	}
	if pending > 1 {
		key = append(key, byte(pending))
	}
	return key
}
