package expr

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/typespec"
)

// A cast changes a value's type as DuckDB does. Most are left to package conform, with rounding. Those here differ from
// its rules: the spelling of text, the rounding of times, and the arithmetic between decimals and floats.
type cast struct {
	from, to arrow.DataType
	lenient  bool // a value that fails becomes null
}

func bindCast(c *call) (*node, error) {
	t, err := ParseType(c.Name)
	if err != nil {
		return nil, c.errorf("%v", err)
	}
	arg := c.args[0]
	isLenient := c.Op == syntax.TryCast
	if geometries := castGeometry(arg, t, isLenient); geometries != nil {
		return geometries, nil
	}
	working := workingType(t)
	isJSON := arrow.TypeEqual(t, typespec.JSON())
	if isJSON && arg.isVariant() {
		return storedAs(working, apply(t, exactCast, jsonOf(arg))), nil
	}
	if !isJSON {
		if arg, err = (cast{arg.dataType, working, isLenient}).apply(arg); err != nil {
			return nil, c.errorf("%v", err)
		}
		if arrow.TypeEqual(t, working) {
			return plain(arg), nil
		}
	}
	// Kernels do not take this type, so it lasts only if the cast is the whole expression.
	store := cast{arg.dataType, t, isLenient}.byConform()
	if store == nil {
		return nil, c.errorf("there is no cast from %s to %s", typeName(arg.dataType), typeName(t))
	}
	return storedAs(working, apply(t, store, arg)), nil
}

// storedAs returns a node's values in their working type, with the node as their stored form.
func storedAs(working arrow.DataType, stored *node) *node {
	n := apply(working, exactCast, stored)
	n.stored = stored
	return n
}

// plain returns a node's values as those of a computation, which neither adapt as a literal's do nor keep a column's
// stored type.
func plain(n *node) *node {
	if n.literal == nil && n.stored == nil {
		return n
	}
	return &node{dataType: n.dataType, compute: n.compute, reads: n.reads, borrows: n.borrows, value: n.value}
}

// convert returns a node as another type. It fails at once for a literal that does not fit.
func convert(n *node, t arrow.DataType) (*node, error) {
	converted, err := cast{from: n.dataType, to: t}.apply(n)
	if err == nil && n.value != nil && converted.value == nil && (n.literal != nil || n.dataType.ID() == arrow.STRING) {
		_, err = converted.compute(&frame{mem: constantMemory, rows: 1})
	}
	return converted, err
}

func (c cast) apply(n *node) (*node, error) {
	if arrow.TypeEqual(c.from, c.to) {
		return n, nil
	}
	if isVariant(c.from) {
		return c.ofVariant(n), nil
	}
	run := c.kernel()
	if run == nil {
		return nil, fmt.Errorf("there is no cast from %s to %s", typeName(c.from), typeName(c.to))
	}
	return apply(c.to, run, n), nil
}

// kernel returns nil if there is no such cast.
func (c cast) kernel() kernel {
	from := c.from.ID()
	to := c.to.ID()
	switch {
	case from == arrow.NULL, arrow.TypeEqual(c.from, c.to):
		return exactCast
	case isVariant(c.from):
		return asKernel(c.ofVariant(firstColumn(c.from)))
	case to == arrow.STRING:
		return castToText
	case from == arrow.STRING:
		return castFromText(c)
	case isDecimal(c.from) && to == arrow.FLOAT32:
		return decimalToFloat[float32]
	case isDecimal(c.from) && to == arrow.FLOAT64:
		return decimalToFloat[float64]
	case isFloat(c.from) && isDecimal(c.to):
		return floatToDecimal(c)
	case isTemporal(c.from) && isTemporal(c.to):
		return castTime(c)
	case from == arrow.LIST && to == arrow.LIST:
		if items := (cast{itemType(c.from), itemType(c.to), c.lenient}).kernel(); items != nil {
			return mapItems(items)
		}
		return nil
	}
	return c.byConform()
}

// byConform returns nil if package conform has no such cast.
func (c cast) byConform() kernel {
	spec := &typespec.Spec{Type: c.to}
	if conform.CheckConvert(c.from, spec) != nil {
		return nil
	}
	return func(in *operands) (arrow.ArrayData, error) {
		return conform.Caster{Allocator: in.mem, Round: true, NullOnFailure: c.lenient}.Convert(in.args[0], spec)
	}
}

func exactCast(in *operands) (arrow.ArrayData, error) {
	return conform.Caster{Allocator: in.mem}.Cast(in.args[0], in.result)
}

// through chains two kernels of one argument. The first gives the type between them.
func through(between arrow.DataType, first, second kernel) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		middle, err := first(&operands{mem: in.mem, result: between, rows: in.rows, args: in.args})
		if err != nil {
			return nil, err
		}
		defer middle.Release()
		return second(&operands{mem: in.mem, result: in.result, rows: in.rows, args: []arrow.ArrayData{middle}})
	}
}

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// reject deals with a row whose value does not fit.
func (c cast) reject(nulls *validity, row int) error {
	if c.lenient || nulls.isNull(row) {
		nulls.setNull(row)
		return nil
	}
	return fault.AtRow(row, "the value %s does not fit %s", nulls.in.show(0, row), typeName(c.to))
}

// castEach returns the kernel of a cast between fixed-width types. f reports false for a value that does not fit.
func castEach[From, To arrow.FixedWidthType](c cast, f func(From) (To, bool)) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		out := newOutput[To](in)
		defer out.release()
		results := out.values
		for row, v := range vectorOf[From](in.args[0]).values {
			result, ok := f(v)
			results[row] = result
			if ok {
				continue
			}
			if err := c.reject(&out.validity, row); err != nil {
				return nil, err
			}
		}
		return out.finish()
	}
}

// castTime returns nil for a pair such as a date and a time.
func castTime(c cast) kernel {
	from, to := int64(tickOf(c.from)), int64(tickOf(c.to))
	fromID := c.from.ID()
	toID := c.to.ID()
	switch {
	case fromID == arrow.DATE32 && toID == arrow.TIMESTAMP:
		return castEach(c, func(days int32) (int64, bool) { return multiplyAdd(int64(days), from/to, 0) })
	case fromID == arrow.TIMESTAMP && toID == arrow.DATE32:
		return castEach(c, func(ticks int64) (int32, bool) {
			days, _ := divideDown(ticks, to/from)
			return narrow(days)
		})
	case fromID == arrow.TIMESTAMP && toID == arrow.TIME64:
		return mapValues(func(ticks int64) int64 {
			_, clock := divideDown(ticks, int64(oneDay)/from)
			return clock * from / to
		})
	case fromID == arrow.DURATION && toID == arrow.INTERVAL_MONTH_DAY_NANO:
		return castEach(c, func(ticks int64) (interval, bool) {
			perDay := int64(oneDay) / from
			days, ok := narrow(ticks / perDay)
			return interval{Days: days, Nanoseconds: ticks % perDay * from}, ok
		})
	case fromID == arrow.INTERVAL_MONTH_DAY_NANO && toID == arrow.DURATION:
		return castEach(c, func(v interval) (int64, bool) {
			ticks, ok := multiplyAdd(int64(v.Days), int64(oneDay)/to, v.Nanoseconds/to)
			return ticks, ok && v.Months == 0
		})
	case fromID == toID:
		return castEach(c, func(ticks int64) (int64, bool) { return changeUnit(ticks, from, to) })
	}
	return nil
}

// changeUnit drops nanoseconds, but rounds to the nearest millisecond or second, as DuckDB does.
func changeUnit(ticks, from, to int64) (int64, bool) {
	if from >= to {
		return multiplyAdd(ticks, from/to, 0)
	}
	ratio := to / from
	whole := ticks / ratio
	if to > int64(time.Microsecond) {
		whole += ticks % ratio * 2 / ratio
	}
	return whole, true
}

func narrow(v int64) (int32, bool) { return int32(v), v == int64(int32(v)) }
