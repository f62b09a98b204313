package predicate

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/predicate/like"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/text/values"
)

// A comparison is a test from the syntax tree whose column has been found.
type comparison struct {
	*syntax.Node
	column   int
	dataType arrow.DataType
	negated  bool
}

func (c comparison) bind() (node, error) {
	storage := arrays.Storage(c.dataType)
	switch id := storage.ID(); {
	case c.Op == syntax.IsNull:
		return nullTest{c.column, !c.negated}, nil
	case id == arrow.NULL:
		return anyOf{}, nil
	case c.Op == syntax.Holds && id != arrow.BOOL:
		return nil, c.refuse(c.Offset, "so it is not a condition on its own")
	case c.Op == syntax.Like:
		return c.bindLike()
	case isBytes(storage):
		return bindTo(c, byteStrings{c.dataType})
	case arrow.IsFloating(id):
		return bindTo(c, newFloats(c.dataType))
	}
	count := converterFor(storage)
	if count == nil {
		return nil, c.refuse(c.Offset, "so only IS NULL and IS NOT NULL apply to it")
	}
	if width := arrays.Width(storage.(arrow.FixedWidthDataType)); width > 8 {
		return bindTo(c, wideDecimals{c.dataType, width, count})
	}
	return bindTo(c, newIntegers(c.dataType, count))
}

// converterFor returns the conversion of literals to a type's unit, or nil if the type is not stored as an integer.
func converterFor(t arrow.DataType) unitConverter {
	switch t := t.(type) {
	case *arrow.BooleanType:
		return countBoolean
	case arrow.DecimalType:
		return countNumber(t.GetScale())
	case *arrow.Date32Type:
		return countInstant(24 * time.Hour)
	case *arrow.Date64Type:
		return countInstant(time.Millisecond)
	case *arrow.TimestampType:
		return countInstant(t.Unit.Multiplier())
	case *arrow.Time32Type:
		return countClock(t.Unit.Multiplier())
	case *arrow.Time64Type:
		return countClock(t.Unit.Multiplier())
	case *arrow.DurationType:
		return countDuration(t.Unit.Multiplier())
	}
	if arrow.IsInteger(t.ID()) {
		return countNumber(0)
	}
	return nil
}

// refuse reports a test that does not suit the column's type.
func (c comparison) refuse(offset int, reason string) error {
	return errorAt(c.Node, offset, "%s is %s, %s", colpath.Format(c.Path...), describe(c.dataType), reason)
}

func (c comparison) refuseLiteral(literal syntax.Literal, want error) error {
	reason := "so it takes " + want.Error() + ", not " + values.Abridge([]byte(literal.String()))
	isText := slices.Contains([]arrow.Type{arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW}, c.dataType.ID())
	if isText && literal.Kind == syntax.Number { // With quotes alone, '20' would be less than '5'.
		reason += "; to compare numbers, write " + colpath.Format(c.Path...) + "::double"
	}
	return c.refuse(literal.Offset, reason)
}

// bindTo turns a comparison into the set of keys for which it is true.
func bindTo[K key](c comparison, d domain[K]) (node, error) {
	op := c.Op
	literals := c.Values
	if op == syntax.Holds {
		op = syntax.Eq
		literals = []syntax.Literal{{Kind: syntax.True}}
	}
	var holds, named []span[K]
	withNull := false
	end := boundary[K]{end: true}
	for i, literal := range literals {
		if literal.Kind == syntax.Null {
			withNull = true
			continue
		}
		equal, err := d.locate(literal)
		if err != nil {
			return nil, c.refuseLiteral(literal, err)
		}
		switch {
		case op == syntax.Lt, op == syntax.Between && i == 0:
			holds = append(holds, span[K]{to: equal.from})
		case op == syntax.Gt, op == syntax.Between:
			holds = append(holds, span[K]{equal.to, end})
		case op == syntax.Le:
			holds = append(holds, span[K]{to: equal.to})
		case op == syntax.Ge:
			holds = append(holds, span[K]{equal.from, end})
		case !equal.empty():
			holds = append(holds, equal)
			named = append(named, equal)
		}
	}
	// The spans are an OR of comparisons, which != and BETWEEN negate. With a NULL in it, that OR is never false.
	m := &setTest[K]{column: c.column, domain: d, set: union(holds), named: named}
	switch wantFalse := c.negated != (op == syntax.Ne || op == syntax.Between); {
	case wantFalse && withNull:
		m.set = nil
	case wantFalse:
		m.set = m.set.complement()
	}
	return m, nil
}

// bindLike tests the pattern's prefix as a range, which bounds can refute, and then the rest of it.
func (c comparison) bindLike() (node, error) {
	if !isBytes(arrays.Storage(c.dataType)) || isUUID(c.dataType) {
		return nil, c.refuse(c.Offset, "and LIKE is for strings")
	}
	const patternText, escapeText = 0, 1 // their order in Values
	var texts [2]string
	withNull := false
	for i, literal := range c.Values {
		switch literal.Kind {
		case syntax.Null:
			withNull = true
		case syntax.String:
			texts[i] = literal.Text
		default:
			return nil, errorAt(c.Node, literal.Offset, "LIKE takes a string in single quotes")
		}
	}
	if utf8.RuneCountInString(texts[escapeText]) > 1 {
		return nil, errorAt(c.Node, c.Values[escapeText].Offset, "ESCAPE takes one character")
	}
	p, err := like.Parse(texts[patternText], texts[escapeText])
	if err != nil {
		return nil, errorAt(c.Node, c.Values[patternText].Offset, "%v", err)
	}
	if withNull {
		return anyOf{}, nil
	}
	m := &setTest[string]{column: c.column, domain: byteStrings{c.dataType}, set: set[string]{startingWith(p.Prefix())}}
	if p.IsText() {
		m.set = set[string]{onlyString(p.Prefix())}
		m.named = []span[string]{onlyString(p.Prefix())}
	}
	if c.negated {
		m.set = m.set.complement()
	}
	if p.IsText() || p.IsPrefix() {
		return m, nil
	}
	rest := patternTest{c.column, stringTester(func(s string) bool { return p.Matches(s) != c.negated })}
	if p.Prefix() == "" {
		return rest, nil
	}
	return join(!c.negated, m, rest), nil
}
