package diff

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/text/scalar"
	"github.com/chevron/chevron/internal/text/values"
)

// A valueEncoder appends the encoding of a value that is given as Arrow stores it. A boolean takes a byte.
type valueEncoder func(dst, value []byte) []byte

func (m *match) scalarEncoder(a arrow.Array, r reading) encoder {
	if flags, isBool := a.(*array.Boolean); isBool {
		return func(dst []byte, slot int) []byte {
			if flags.Value(slot) {
				return append(dst, markBool, 1)
			}
			return append(dst, markBool, 0)
		}
	}
	value := arrays.ByteValues(a.Data())
	encode := m.valueEncoder(r)
	return func(dst []byte, slot int) []byte { return encode(dst, value(slot)) }
}

func (m *match) valueEncoder(r reading) valueEncoder {
	t := m.types[r.side]
	switch m.classes[r.side] {
	case classBool:
		return func(dst, value []byte) []byte { return append(dst, markBool, value[0]) }
	case classNumber:
		return numberEncoder(t, m.types[opposite(r.side)], m.isText[r.side])
	case classText:
		return m.textEncoder(r)
	case classLocalTime:
		if m.isTakenForUTC(r.side) {
			return timeEncoder(t, markInstant)
		}
		return timeEncoder(t, markLocalTime)
	case classInstant:
		return timeEncoder(t, markInstant)
	case classClock:
		return timeEncoder(t, markClock)
	case classDuration:
		return timeEncoder(t, markDuration)
	case classInterval:
		return intervalEncoder(t)
	}
	if geoarrow.Is(m.types[sideA]) && geoarrow.Is(m.types[sideB]) {
		return m.geometryEncoder(r.side)
	}
	if r.base64 && m.hasTwoReadings {
		return func(dst, value []byte) []byte { return appendBytes(dst, base64.StdEncoding.AppendEncode(nil, value)) }
	}
	return appendBytes
}

func (m *match) textEncoder(r reading) valueEncoder {
	other := m.classes[opposite(r.side)]
	switch {
	case m.hasVariant():
		return m.documentEncoder()
	case other.isNested(), isJSON(m.types[sideA]) && isJSON(m.types[sideB]):
		return compactEncoder()
	case other == classNull, other == classText, other == classBinary, other == classInterval:
		return appendBytes
	}
	return m.parsingEncoder(r)
}

// compactEncoder leaves out the spaces between the tokens of JSON, and the escapes of a lone string.
func compactEncoder() valueEncoder {
	var compact bytes.Buffer
	return func(dst, value []byte) []byte {
		if text, isString := unquote(value); isString {
			return appendBytes(append(dst, markQuoted), text)
		}
		compact.Reset()
		if json.Compact(&compact, value) != nil {
			return appendBytes(dst, value)
		}
		return appendBytes(dst, compact.Bytes())
	}
}

// unquote returns the text of a JSON string, if decoding it loses nothing.
func unquote(value []byte) ([]byte, bool) {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return nil, false
	}
	inner := value[1 : len(value)-1]
	if !bytes.ContainsAny(inner, `\"`) {
		return inner, true
	}
	var text string
	err := json.Unmarshal(value, &text)
	return []byte(text), err == nil && !strings.ContainsRune(text, unicode.ReplacementChar)
}

// parsingEncoder encodes a string as a value of the other side's type, if it is one without loss. So one bad cell in
// a column of numbers, which makes the column text, is one difference.
func (m *match) parsingEncoder(r reading) valueEncoder {
	other := opposite(r.side)
	format := &scalar.Format{Type: m.types[other], Notation: m.notation(), Given: true}
	format.FromTable = m.classes[other] == classNumber // which refuses 007, and what a float would round
	parse := format.Parser()
	if parse == nil {
		return appendBytes
	}
	parsed := make([]byte, format.Width())
	encode := m.valueEncoder(reading{side: other})
	nulls := values.NullWords(m.text.Null)
	if nulls == nil {
		nulls = values.DefaultNulls()
	}
	return func(dst, value []byte) []byte {
		text := value
		if m.isCSV[r.side] {
			text = values.Trim(value)
			if len(text) == 0 || nulls.Has(text) {
				return append(dst, markNull)
			}
		}
		if format.FromTable && m.text.DecimalMark == "" && bytes.IndexByte(text, ',') >= 0 {
			return appendBytes(dst, value) // 1,234 has two readings
		}
		evidence, err := parse(parsed, text)
		if err != nil || format.IsUndecided(evidence) {
			return appendBytes(dst, value)
		}
		return encode(dst, parsed)
	}
}

func (m *matcher) notation() values.Notation {
	notation := values.Notation{Mark: '.'}
	if m.text.DecimalMark == "," {
		notation.Mark = ','
	}
	switch strings.ToLower(m.text.DateOrder) {
	case "dmy":
		notation.Order = values.DMY
	case "mdy":
		notation.Order = values.MDY
	}
	return notation
}

// timeEncoder writes seconds and nanoseconds, because no one unit holds every value.
func timeEncoder(t arrow.DataType, mark byte) valueEncoder {
	secondsPerTick := int64(1)
	tick := time.Millisecond // as in date64
	if t.ID() == arrow.DATE32 {
		secondsPerTick = values.SecondsPerDay
		tick = time.Second
	}
	if t, hasUnit := t.(arrow.TemporalWithUnit); hasUnit {
		tick = t.TimeUnit().Multiplier()
	}
	perSecond := int64(time.Second / tick)
	return func(dst, value []byte) []byte {
		ticks := signed(value) * secondsPerTick
		seconds := ticks / perSecond
		rest := ticks % perSecond
		if rest < 0 {
			seconds--
			rest += perSecond
		}
		dst = appendOrdered(append(dst, mark), seconds)
		return binary.BigEndian.AppendUint32(dst, uint32(rest*int64(tick)))
	}
}

func intervalEncoder(t arrow.DataType) valueEncoder {
	return func(dst, value []byte) []byte {
		var months, days, nanos int64
		switch t.ID() {
		case arrow.INTERVAL_MONTHS:
			months = signed(value)
		case arrow.INTERVAL_DAY_TIME:
			days = signed(value[:4])
			nanos = signed(value[4:]) * int64(time.Millisecond)
		default:
			months = signed(value[:4])
			days = signed(value[4:8])
			nanos = signed(value[8:])
		}
		dst = appendOrdered(append(dst, markInterval), months)
		dst = appendOrdered(dst, days)
		return appendOrdered(dst, nanos)
	}
}
