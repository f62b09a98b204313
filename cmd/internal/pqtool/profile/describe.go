package profile

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/unsafecast"
)

// describe fills in what is known of the values.
func (s *summary) describe(c *Column) {
	distinct := int64(len(s.counter.entries))
	if s.counter.sketch != nil {
		c.Estimated = true
		distinct = min(max(s.counter.sketch.estimate(), int64(s.counter.capacity)+1), s.total)
	}
	c.Distinct = &distinct
	c.NaNs = s.nans
	for _, e := range s.counter.commonest(topValues) {
		c.Top = append(c.Top, Frequency{s.spell(e.value), e.count})
	}
	if s.total == s.nans || s.layout == layoutOpaque {
		return
	}
	c.Min = s.spell(s.min)
	c.Max = s.spell(s.max)
	c.Histogram = s.bins()
	c.OfLengths = s.layout == layoutBytes
}

func (s *summary) bins() []Bin {
	h := &s.integers
	if s.layout == layoutFloat || s.layout == layoutWideDecimal {
		h = &s.floats.histogram
	}
	var made []Bin
	for i, count := range h.counts[:h.used] {
		made = append(made, Bin{s.spellEdge(h.first+int64(i), h.exponent), count})
	}
	return made
}

// spellEdge spells the lower edge of a bin, or the least value if that is greater.
func (s *summary) spellEdge(bin int64, exponent int) json.RawMessage {
	switch s.layout {
	case layoutBytes:
		return strconv.AppendInt(nil, bin<<exponent, 10)
	case layoutWideDecimal:
		scale := arrays.Storage(s.kind).(arrow.DecimalType).GetScale()
		return spellDouble(math.Ldexp(float64(bin), exponent) / math.Pow10(int(scale)))
	case layoutFloat:
		return spellDouble(max(math.Ldexp(float64(bin), exponent), floatOf(s.min), -math.MaxFloat64))
	}
	return s.spell(value{word: max(bin<<exponent, s.min.word)})
}

func floatOf(v value) float64 { return math.Float64frombits(uint64(orderedBits(v.word))) }

// spell returns a value as JSON.
func (s *summary) spell(v value) json.RawMessage {
	switch s.layout {
	case layoutFloat:
		if s.kind.ID() == arrow.FLOAT64 {
			return spellDouble(floatOf(v))
		}
		return spellStored(arrow.PrimitiveTypes.Float32, unsafecast.Bytes([]float32{float32(floatOf(v))}))
	case layoutUnsigned64:
		return strconv.AppendUint(nil, uint64(v.word)^signBit, 10)
	case layoutInteger:
		// The leading bytes of these four words are the integer at any width.
		var stored []byte
		for _, word := range []int64{v.word, v.word >> 63, v.word >> 63, v.word >> 63} {
			stored = binary.LittleEndian.AppendUint64(stored, uint64(word))
		}
		return spellStored(s.kind, stored)
	case layoutWideDecimal:
		stored := []byte(v.text)
		stored[0] ^= 0x80
		slices.Reverse(stored)
		return spellStored(s.kind, stored)
	}
	return s.spellBytes(v.text)
}

// spellBytes ends a value that was cut with an ellipsis.
func (s *summary) spellBytes(text string) json.RawMessage {
	isCut := len(text) > keptBytes
	storage := arrays.Storage(s.kind)
	if _, isFixed := storage.(arrow.FixedWidthDataType); isFixed && !isCut {
		return spellStored(s.kind, []byte(text))
	}
	if variants.IsPrinted(s.kind) && !isCut {
		return json.RawMessage(text)
	}
	var t arrow.DataType = arrow.BinaryTypes.Binary
	if storage, is := storage.(arrow.BinaryDataType); is && storage.IsUtf8() {
		t = arrow.BinaryTypes.String
	}
	if isCut {
		end := keptBytes
		for end > 0 && t.ID() == arrow.STRING && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	spelled := spellStored(t, unsafecast.Bytes([]int32{0, int32(len(text))}), []byte(text))
	if isCut {
		return append(spelled[:len(spelled)-1], `…"`...)
	}
	return spelled
}

func spellDouble(f float64) json.RawMessage {
	return spellStored(arrow.PrimitiveTypes.Float64, unsafecast.Bytes([]float64{f}))
}

// spellStored spells the one value of an array that has these buffers after its validity bitmap.
func spellStored(t arrow.DataType, stored ...[]byte) json.RawMessage {
	buffers := []*memory.Buffer{nil}
	for _, bytes := range stored {
		buffers = append(buffers, memory.NewBufferBytes(bytes))
	}
	_, spelled := render.Value(array.MakeFromData(array.NewData(t, 1, buffers, nil, 0, 0)), 0)
	return spelled
}
