package expr

import (
	"math"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/sqltime"
)

func isInstant(t arrow.DataType) bool {
	timestamp, ok := t.(*arrow.TimestampType)
	return ok && timestamp.TimeZone != ""
}

// wantMicros converts a date or a timestamp to a timestamp in microseconds. An instant stays one.
func (c *call) wantMicros(i int) error {
	t := c.args[i].dataType
	if !isMoment(t) && t.ID() != arrow.NULL {
		return c.refuse(i, "a date or a timestamp")
	}
	return c.convert(i, microsecondType(t))
}

// bindDatePart returns the binder of a function that gives a number for a day, counted from 1970.
func bindDatePart(part func(day int64) int64) func(*call) (*node, error) {
	return func(c *call) (*node, error) {
		if c.args[0].dataType.ID() == arrow.DATE32 {
			return c.result(int64Type, mapDays(part, func(day int32) int64 { return int64(day) }))
		}
		if err := c.wantMicros(0); err != nil {
			return nil, err
		}
		return c.result(int64Type, mapDays(part, func(micros int64) int64 {
			return sqltime.FloorDivide(micros, sqltime.Day)
		}))
	}
}

// mapDays returns the kernel of a date part. The rows of a batch share few days, so it remembers the recent answers.
func mapDays[T int32 | int64](part func(day int64) int64, dayOf func(T) int64) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		out := newOutput[int64](in)
		defer out.release()
		// An unused entry claims to be day 0, which is only ever looked for in the first.
		var known [1 << 12]struct{ day, part int64 }
		known[0].part = part(0)
		for row, value := range vectorOf[T](in.args[0]).values {
			day := dayOf(value)
			entry := &known[uint64(day)%uint64(len(known))]
			if entry.day != day {
				entry.day = day
				entry.part = part(day)
			}
			out.values[row] = entry.part
		}
		return out.finish()
	}
}

func yearOf(day int64) int64     { return int64(sqltime.OfDay(day).Year()) }
func monthOf(day int64) int64    { return int64(sqltime.OfDay(day).Month()) }
func dayOfMonth(day int64) int64 { return int64(sqltime.OfDay(day).Day()) }

func bindHour(c *call) (*node, error) {
	switch t := c.args[0].dataType; {
	case t.ID() == arrow.DATE32:
		return c.result(int64Type, mapValues(func(int32) int64 { return 0 }))
	case t.ID() == arrow.TIME64:
		return c.countInClock(sqltime.Hour)
	}
	if err := c.wantMicros(0); err != nil {
		return nil, err
	}
	return c.result(int64Type, mapValues(func(micros int64) int64 {
		return sqltime.FloorDivide(micros, sqltime.Hour) - 24*sqltime.FloorDivide(micros, sqltime.Day)
	}))
}

// countInClock counts the whole units, of so many microseconds, in a time of day.
func (c *call) countInClock(unit int64) (*node, error) {
	if err := c.convert(0, timeType); err != nil {
		return nil, err
	}
	return c.result(int64Type, mapValues(func(micros int64) int64 { return micros / unit }))
}

// bindEpochMillis binds epoch_ms, which turns an integer into a timestamp, and a time into an integer.
func bindEpochMillis(c *call) (*node, error) {
	switch t := c.args[0].dataType; {
	case t.ID() == arrow.DATE32:
		return c.result(int64Type, mapValues(func(day int32) int64 { return int64(day) * (sqltime.Day / 1000) }))
	case t.ID() == arrow.TIME64:
		return c.countInClock(1000)
	case isMoment(t):
		if err := c.wantMicros(0); err != nil {
			return nil, err
		}
		return c.result(int64Type, mapValues(func(micros int64) int64 { return micros / 1000 }))
	}
	if err := c.want(0, int64Type); err != nil {
		return nil, c.refuse(0, "an int64, a date or a time")
	}
	toMicros := func(millis int64) (int64, bool) { return sqltime.Scale(millis, 1000) }
	return c.result(timestampType, mapChecked(c.Name, toMicros))
}

func bindToTimestamp(c *call) (*node, error) {
	if err := c.want(0, doubleType); err != nil {
		return nil, c.refuse(0, "a number of seconds")
	}
	return c.result(instantType, mapChecked(c.Name, func(seconds float64) (int64, bool) {
		micros := math.RoundToEven(seconds * sqltime.Second)
		return int64(micros), math.Abs(micros) < 1<<63
	}))
}

func bindDateTrunc(c *call) (*node, error) {
	name, err := c.constantText(0, "a unit such as 'day'")
	if err != nil {
		return nil, err
	}
	if err := c.wantMicros(1); err != nil {
		return nil, err
	}
	moment := c.args[1]
	if c.args[0].isNull() {
		return null(moment.dataType), nil
	}
	unit, err := sqltime.NewUnit(name)
	if err != nil {
		return nil, c.argumentErrorf(0, "%v", err)
	}
	return apply(moment.dataType, mapChecked(c.Name, unit.Truncate), moment), nil
}

func bindStrftime(c *call) (*node, error) {
	momentAt := 0
	if isMoment(c.args[1].dataType) { // DuckDB takes the two in either order.
		momentAt = 1
	}
	layoutAt := 1 - momentAt
	if t := c.args[momentAt].dataType; !isMoment(t) && t.ID() != arrow.NULL {
		return nil, c.refuse(momentAt, "a date or a timestamp")
	}
	layout, err := c.constantText(layoutAt, "a layout")
	if err != nil {
		return nil, err
	}
	moment := c.args[momentAt]
	if c.args[layoutAt].isNull() || moment.isNull() {
		return null(stringType), nil
	}
	format, err := sqltime.NewFormat(layout, isInstant(moment.dataType))
	if err != nil {
		return nil, c.argumentErrorf(layoutAt, "%v", err)
	}
	return apply(stringType, func(in *operands) (arrow.ArrayData, error) {
		timeAt := momentsOf(in.args[0])
		return buildText(in, func(dst []byte, row int) ([]byte, error) { return format.Append(dst, timeAt(row)), nil })
	}, moment), nil
}

// momentsOf reads dates, or timestamps in any unit.
func momentsOf(data arrow.ArrayData) func(row int) time.Time {
	t, ok := data.DataType().(*arrow.TimestampType)
	if !ok {
		days := vectorOf[int32](data)
		return func(row int) time.Time { return sqltime.OfDay(int64(days.at(row))) }
	}
	ticks := vectorOf[arrow.Timestamp](data)
	return func(row int) time.Time { return ticks.at(row).ToTime(t.Unit) }
}

// bindStrptime binds strptime and try_strptime, which gives null for text that fits no layout.
func bindStrptime(c *call) (*node, error) {
	// Text that was inferred as a time is gone, so a CAST back to text would not match the layout.
	if t := c.args[0].dataType; t.ID() == arrow.TIMESTAMP || t.ID() == arrow.DATE32 {
		return nil, c.argumentErrorf(0, "this is a %s already; leave %s out, or give the column the type string",
			typeName(t), c.Name)
	}
	if err := c.want(0, stringType); err != nil {
		return nil, err
	}
	layouts, err := c.constantTexts(1, "a layout or a list of layouts")
	if err != nil {
		return nil, err
	}
	if c.args[1].isNull() {
		return null(timestampType), nil
	}
	parser, err := sqltime.NewParser(layouts)
	if err != nil {
		return nil, c.argumentErrorf(1, "%v", err)
	}
	result := timestampType
	switch {
	case parser.Instants:
		result = instantType
	case parser.Nanos:
		result = &arrow.TimestampType{Unit: arrow.Nanosecond}
	}
	return apply(result, parseTimes(parser, layouts, c.Name == "try_strptime"), c.args[0]), nil
}

func parseTimes(parser *sqltime.Parser, layouts []string, try bool) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		texts := textsOf(in.args[0])
		out := newOutput[int64](in)
		defer out.release()
		for row := range out.values {
			if out.isNull(row) {
				continue
			}
			ticks, ok := parser.Parse(texts.at(row))
			switch {
			case ok:
				out.values[row] = ticks
			case try:
				out.setNull(row)
			default:
				return nil, fault.AtRow(row, "%s is not a time in the layout '%s'; try_strptime gives null instead",
					in.show(0, row), strings.Join(layouts, "' or '"))
			}
		}
		return out.finish()
	}
}
