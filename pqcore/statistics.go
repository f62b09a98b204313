package pqcore

import "github.com/chevron/chevron/pqcore/internal/thrift"

// Statistics describe a chunk or a page. Whatever is absent or cannot be trusted is left out.
type Statistics struct {
	// Min and Max are physical values that bound all but nulls and NaNs, or both nil.
	// Unless they are exact they need not occur in the data.
	Min, Max           []byte
	MinExact, MaxExact bool

	Nulls, NaNs, Distinct int64 // -1 if unknown. Nulls counts empty lists too.
	AllNull               bool  // false if unknown

	// Contradictory says that something was left out because no data could have it, such as a minimum above the maximum.
	Contradictory bool

	Geo *GeoStatistics // nil unless the values are geometries that their writer measured
}

var unknownStatistics = Statistics{Nulls: -1, NaNs: -1, Distinct: -1}

// decodeStatistics reads a chunk's Statistics, and leaves out what cannot be trusted.
func (c *Chunk) decodeStatistics(d *thrift.Decoder) Statistics {
	s := unknownStatistics
	s.Geo = c.Statistics.Geo // whichever field came first
	var deprecatedMin, deprecatedMax []byte
	for f := d.Next(0); f != 0; f = d.Next(f) {
		switch f {
		case fieldStatsMax | thrift.Binary:
			deprecatedMax = d.Bytes()
		case fieldStatsMin | thrift.Binary:
			deprecatedMin = d.Bytes()
		case fieldStatsNullCount | thrift.I64:
			s.Nulls = max(d.Int64(), -1)
		case fieldStatsDistinctCount | thrift.I64:
			s.Distinct = max(d.Int64(), -1)
		case fieldStatsMaxValue | thrift.Binary:
			s.Max = d.Bytes()
		case fieldStatsMinValue | thrift.Binary:
			s.Min = d.Bytes()
		case fieldStatsIsMaxValueExact | thrift.Bool:
			s.MaxExact = d.Bool()
		case fieldStatsIsMinValueExact | thrift.Bool:
			s.MinExact = d.Bool()
		case fieldStatsNaNCount | thrift.I64:
			s.NaNs = max(d.Int64(), -1)
		default:
			d.Skip(f)
		}
	}
	if s.Nulls > c.Entries || s.Nulls > 0 && c.Column.MaxDef == 0 {
		s.Nulls = -1
		s.Contradictory = true
	}
	// A writer that gives bounds has seen a value, whatever it counted.
	s.AllNull = s.Nulls == c.Entries && len(s.Min)+len(s.Max)+len(deprecatedMin)+len(deprecatedMax) == 0

	if s.Min == nil || s.Max == nil || !c.declaresOrder() {
		s.dropBounds()
		// The deprecated fields hold bounds in signed order, even for bytes, so they are true only of some types.
		column := c.Column
		if column.order() == signedOrder || column.Type == Float || column.Type == Double || column.Type == Boolean {
			s.Min = deprecatedMin
			s.Max = deprecatedMax
		}
	}
	if c.file.quirks.badChunkBounds && c.Column.order() != signedOrder {
		s.Min = nil
	}
	c.dropDoubtfulBounds(&s)
	return s
}

// declaresOrder reports whether the footer says that the column's bounds follow an order that we know.
func (c *Chunk) declaresOrder() bool {
	orders := c.file.orders
	if len(orders) != len(c.file.Schema.Columns) {
		return false
	}
	return orders[c.Column.Index] == typeOrder || orders[c.Column.Index] == totalOrder && c.Column.order() == floatOrder
}

// dropDoubtfulBounds removes bounds that a filter must not rely on. A caller that sets only Min to nil gets both
// removed.
func (c *Chunk) dropDoubtfulBounds(s *Statistics) {
	c.dropKnownFaults(s)
	column := c.Column
	order := column.order()
	absent := s.Min == nil || s.Max == nil
	hasNaN := order == floatOrder && (isNaN(s.Min) || isNaN(s.Max))
	emptyDecimal := order == decimalOrder && (len(s.Min) == 0 || len(s.Max) == 0)
	if absent || order == unordered || hasNaN || emptyDecimal {
		s.dropBounds()
		return
	}
	if !column.fits(s.Min) || !column.fits(s.Max) || column.Compare(s.Min, s.Max) > 0 {
		s.Contradictory = true
		s.dropBounds()
	}
}

func (s *Statistics) dropBounds() {
	s.Min = nil
	s.Max = nil
	s.MinExact = false
	s.MaxExact = false
}

func (s *Statistics) encode(e *thrift.Encoder) {
	e.Int64(fieldStatsNullCount, s.Nulls)
	if s.Distinct >= 0 {
		e.Int64(fieldStatsDistinctCount, s.Distinct)
	}
	if s.Min != nil {
		e.Bytes(fieldStatsMaxValue, s.Max)
		e.Bytes(fieldStatsMinValue, s.Min)
		e.Bool(fieldStatsIsMaxValueExact, s.MaxExact)
		e.Bool(fieldStatsIsMinValueExact, s.MinExact)
	}
	if s.NaNs >= 0 {
		e.Int64(fieldStatsNaNCount, s.NaNs)
	}
}
