package render

import (
	"encoding/binary"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/text/values"
)

const millisPerSecond = 1000

// timeFormatter returns nil unless the array holds dates, times or timestamps. It writes ISO 8601, in UTC.
func timeFormatter(data arrow.ArrayData) formatter {
	switch t := data.DataType().(type) {
	case *arrow.Date32Type:
		days := arrays.Values[int32](data, 1)
		return func(dst []byte, i int) ([]byte, valueKind) { return appendDate(dst, int64(days[i])), kindPlain }
	case *arrow.Date64Type:
		millis := arrays.Values[int64](data, 1)
		return func(dst []byte, i int) ([]byte, valueKind) {
			if days, rest := divide(millis[i], millisPerSecond*values.SecondsPerDay); rest == 0 {
				return appendDate(dst, days), kindPlain
			}
			return appendTimestamp(dst, millis[i], millisPerSecond), kindPlain
		}
	case *arrow.Time32Type:
		return clockFormatter[int32](data, t.Unit)
	case *arrow.Time64Type:
		return clockFormatter[int64](data, t.Unit)
	case *arrow.TimestampType:
		ticks := arrays.Values[int64](data, 1)
		perSecond := ticksPerSecond(t.Unit)
		zone := ""
		if t.TimeZone != "" {
			zone = "Z"
		}
		return func(dst []byte, i int) ([]byte, valueKind) {
			return append(appendTimestamp(dst, ticks[i], perSecond), zone...), kindPlain
		}
	}
	return nil
}

func ticksPerSecond(unit arrow.TimeUnit) int64 { return int64(time.Second / unit.Multiplier()) }

func clockFormatter[T int32 | int64](data arrow.ArrayData, unit arrow.TimeUnit) formatter {
	ticks := arrays.Values[T](data, 1)
	perSecond := ticksPerSecond(unit)
	return func(dst []byte, i int) ([]byte, valueKind) {
		dst, magnitude := appendSign(dst, int64(ticks[i])) // a time outside the day is shown as it is stored
		return appendClock(dst, magnitude, uint64(perSecond)), kindPlain
	}
}

func appendTimestamp(dst []byte, ticks, perSecond int64) []byte {
	dst, c := spareCell(dst)
	return dst[:len(dst)+c.putTimestamp(ticks, perSecond)]
}

func (c *cell) putTimestamp(ticks, perSecond int64) int {
	seconds, nanos := splitSeconds(ticks, perSecond)
	days, seconds := divide(seconds, values.SecondsPerDay)
	clock := timeOfDay(uint32(seconds))
	at := c.putDate(days)
	c[at&31] = 'T'
	c.putWord(at+1, clock)
	at += len("T00:00:00")
	if nanos != 0 {
		return len(appendNanos(c[:at], uint64(nanos)))
	}
	return at
}

// splitSeconds has a case for each unit, because dividing by a constant is only a multiplication.
func splitSeconds(ticks, perSecond int64) (seconds, nanos int64) {
	switch perSecond {
	case 1e3:
		seconds, millis := divide(ticks, 1e3)
		return seconds, millis * 1e6
	case 1e6:
		seconds, micros := divide(ticks, 1e6)
		return seconds, micros * 1e3
	case 1e9:
		return divide(ticks, 1e9)
	}
	return ticks, 0
}

// Years are counted from March, so that a leap day is the last of its year, its century and its cycle.
const (
	cycleDays, cycleYears = 146097, 400
	fourYearsDays         = 1461
	epochDays             = 719468 // since 0000-03-01
	daysBeforeJanuary     = 306
)

func appendDate(dst []byte, days int64) []byte {
	dst, c := spareCell(dst)
	return dst[:len(dst)+c.putDate(days)]
}

func (c *cell) putDate(days int64) int {
	// In the two centuries from 1900-03-01, every fourth year is a leap year.
	const usualStart, usualDays = -25508, 50*fourYearsDays - 1
	firstYear := int64(1900)
	day := days - usualStart
	if day < 0 || day >= usualDays {
		firstYear, day = splitCenturies(days)
	}
	quarterDays := 4*uint32(day) + 3
	dayOfYear := quarterDays % fourYearsDays / 4
	year := firstYear + int64(quarterDays/fourYearsDays)
	if dayOfYear >= daysBeforeJanuary {
		year++
	}
	at := len("2000")
	if year >= 0 && year <= 9999 {
		c.putWord(0, uint64(fourDigits[year])|asciiZeros)
	} else {
		at = len(appendRareYear(c[:0], year))
	}
	c.putWord(at, monthsAndDays[dayOfYear])
	return at + len("-01-01")
}

// splitCenturies returns the year in whose March the century of a date began, and the days since then.
func splitCenturies(days int64) (firstYear, day int64) {
	cycles, dayOfCycle := divide(days+epochDays, cycleDays)
	quarterDays := 4*dayOfCycle + 3
	return cycles*cycleYears + quarterDays/cycleDays*100, quarterDays % cycleDays / 4
}

// monthsAndDays has a text such as "-03-01" for each day of a year that begins in March.
var monthsAndDays = func() (table [366]uint64) {
	for day := range table {
		var text [8]byte
		time.Date(1999, time.March, 1+day, 0, 0, 0, 0, time.UTC).AppendFormat(text[:0], "-01-02")
		table[day] = binary.LittleEndian.Uint64(text[:])
	}
	return table
}()

// appendRareYear writes a sign if there is one, and at least four digits.
func appendRareYear(dst []byte, year int64) []byte {
	dst, magnitude := appendSign(dst, year)
	if magnitude <= 9999 {
		return appendFixed(dst, magnitude, 4)
	}
	return appendUint(dst, magnitude)
}

// appendClock writes a time with any number of hours.
func appendClock(dst []byte, ticks, perSecond uint64) []byte {
	const hundredHours = 100 * 3600
	seconds := ticks / perSecond
	if seconds >= hundredHours {
		dst = appendUint(dst, seconds/hundredHours)
	}
	dst = binary.LittleEndian.AppendUint64(dst, timeOfDay(uint32(seconds%hundredHours)))
	if rest := ticks % perSecond; rest != 0 {
		dst = appendNanos(dst, rest*(1e9/perSecond))
	}
	return dst
}

// timeOfDay returns the eight characters of less than a hundred hours.
func timeOfDay(seconds uint32) uint64 {
	hours := seconds / 3600
	return pair(hours) | minutesAndSeconds[seconds-hours*3600]
}

// minutesAndSeconds has a text such as ":59:59" for each second of an hour, after two bytes of zeros.
var minutesAndSeconds = func() (table [3600]uint64) {
	digits := func(n int) uint64 { return uint64(':' | ('0'+n/10)<<8 | ('0'+n%10)<<16) }
	for second := range table {
		table[second] = digits(second/60)<<16 | digits(second%60)<<40
	}
	return table
}()

// appendNanos writes a fraction of 3, 6 or 9 digits, the fewest that are exact.
func appendNanos(dst []byte, nanos uint64) []byte {
	dst = append(dst, '.', byte('0'+nanos/eightDigits))
	digits := spreadDigits(nanos % eightDigits)
	switch {
	case nanos%1e6 == 0:
		return appendDigits(dst, digits, 2)
	case nanos%1e3 == 0:
		return appendDigits(dst, digits, 5)
	}
	return appendDigits(dst, digits, 8)
}

// pair returns the two characters of a number below 100, with the first in the lower byte.
func pair(n uint32) uint64 { return uint64(fourDigits[uint8(n)]>>16 | '0'<<8 | '0') }

// divide rounds down, so the rest is never negative.
func divide(n, by int64) (quotient, rest int64) {
	quotient = n / by
	rest = n % by
	if rest < 0 {
		return quotient - 1, rest + by
	}
	return quotient, rest
}
