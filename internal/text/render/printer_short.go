package render

import (
	"math"
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/text/values"
)

// The printers here have a loop without calls for the commonest values. From the first other value on, they leave the
// column's part of the tile to the methods of a cell, which print the same text.

// A shortTexts has words of up to seven characters for each number below 10,000, with their count in the last byte.
type shortTexts struct {
	whole    [10000]uint64 // 120 is "120"
	decimals [10000]uint64 // 120 is ".012"
}

var loadShortTexts = sync.OnceValue(func() *shortTexts {
	texts := new(shortTexts)
	for n, digits := range &fourDigits {
		text := uint64(digits | asciiZeros>>32)
		zeros := bits.TrailingZeros32(digits|1<<24) / 8
		texts.whole[n] = text>>(8*zeros) | uint64(4-zeros)<<56
		texts.decimals[n] = '.' | text<<8 | uint64(1+(bits.Len32(digits|1)+7)/8)<<56
	}
	return texts
})

// putShort stores a word of shortTexts, and returns its end.
func (c *cell) putShort(at int, word uint64) int {
	c.putWord(at, word)
	return at + int(word>>56)
}

func intPrinter[T int32 | int64](data arrow.ArrayData, put func(*cell, T) int) printer {
	all := arrays.Values[T](data, 1)
	texts := loadShortTexts()
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		numbers := all[from:][:len(ends)]
		text, done := appendSmallInts(roomForCells(text, len(ends)), ends, numbers, separator, texts)
		return appendCells(text, ends[done:], numbers[done:], separator, put)
	}
}

// appendSmallInts stops before a number of five digits, and returns how many it appended.
func appendSmallInts[T int32 | int64](
	text []byte, ends []int32, numbers []T, separator byte, texts *shortTexts,
) ([]byte, int) {
	at := len(text)
	ends = ends[:len(numbers)]
	for i, number := range numbers {
		n := int64(number)
		magnitude := uint64((n ^ n>>63) - n>>63)
		if magnitude >= uint64(len(texts.whole)) {
			return text[:at], i
		}
		c := cellAt(text, at)
		size := c.putShort(c.putSign(uint64(n)), texts.whole[magnitude])
		c[size&31] = separator
		at += size + 1
		ends[i] = int32(at)
	}
	return text[:at], len(numbers)
}

func doublePrinter(data arrow.ArrayData) printer {
	all := arrays.Values[float64](data, 1)
	texts := loadShortTexts()
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		numbers := all[from:][:len(ends)]
		text, done := appendShortDoubles(roomForCells(text, len(ends)), ends, numbers, separator, texts)
		if done == len(numbers) {
			return text
		}
		put := (*cell).putDouble
		if _, isExact := inTenThousandths(math.Abs(numbers[done])); !isExact {
			put = (*cell).putLongDouble
		}
		return appendCells(text, ends[done:], numbers[done:], separator, put)
	}
}

func (c *cell) putLongDouble(f float64) int { return c.putFloat(f, 64) }

// appendShortDoubles stops before a number with more than four digits on either side of its point, and returns how
// many it appended.
func appendShortDoubles(text []byte, ends []int32, numbers []float64, separator byte, texts *shortTexts) ([]byte, int) {
	at := len(text)
	ends = ends[:len(numbers)]
	for i, f := range numbers {
		scaled, isExact := inTenThousandths(math.Abs(f))
		if !isExact || scaled >= eightDigits {
			return text[:at], i
		}
		whole := uint32(scaled) / tenThousand
		c := cellAt(text, at)
		size := c.putShort(c.putSign(math.Float64bits(f)), texts.whole[whole])
		size = c.putShort(size, texts.decimals[uint32(scaled)-whole*tenThousand])
		c[size&31] = separator
		at += size + 1
		ends[i] = int32(at)
	}
	return text[:at], len(numbers)
}

func timestampPrinter(data arrow.ArrayData, t *arrow.TimestampType) printer {
	all := arrays.Values[int64](data, 1)
	perSecond := ticksPerSecond(t.Unit)
	zoneSize := min(len(t.TimeZone), len("Z"))
	put := func(c *cell, ticks int64) int {
		size := c.putTimestamp(ticks, perSecond)
		c[size] = 'Z'
		return size + zoneSize
	}
	return func(text []byte, ends []int32, from int, separator byte) []byte {
		ticks := all[from:][:len(ends)]
		text, done := appendSecondsOfDay(roomForCells(text, len(ends)), ends, ticks, separator, perSecond, zoneSize)
		return appendCells(text, ends[done:], ticks[done:], separator, put)
	}
}

// appendSecondsOfDay prints the date only once, since neighbouring rows mostly share it. It stops before a timestamp
// that is not a whole second in the day of the first, and returns how many it appended.
func appendSecondsOfDay(
	text []byte, ends []int32, ticks []int64, separator byte, perSecond int64, zoneSize int,
) ([]byte, int) {
	const dateSize, size = len("2000-01-01"), len("2000-01-01T00:00:00")
	perDay := perSecond * values.SecondsPerDay
	days, sinceMidnight := divide(ticks[0], perDay)
	midnight := ticks[0] - sinceMidnight
	var date cell
	// Near either end of the range, the difference of two timestamps could wrap around.
	if date.putDate(days) != dateSize || midnight > ticks[0] || midnight+perDay < midnight {
		return text, 0
	}
	date[dateSize] = 'T'
	start := [16]byte(date[:])
	at := len(text)
	ends = ends[:len(ticks)]
	for i, tick := range ticks {
		elapsed := uint64(tick - midnight)
		seconds := elapsed / uint64(perSecond)
		if seconds >= values.SecondsPerDay || seconds*uint64(perSecond) != elapsed {
			return text[:at], i
		}
		c := cellAt(text, at)
		*(*[16]byte)(c[:]) = start
		c.putWord(dateSize+1, timeOfDay(uint32(seconds)))
		c[size] = 'Z'
		c[size+zoneSize&1] = separator
		at += size + zoneSize + 1
		ends[i] = int32(at)
	}
	return text[:at], len(ticks)
}
