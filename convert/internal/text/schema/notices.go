package schema

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// Notices explains each type that may surprise the user, such as text in a column that began with numbers. They are
// errors so that they can carry settings. placeName spells a place for the user.
func (p *Planner) Notices(plan *Column, placeName func(values.Place) string) []error {
	var notices []error
	if p.JSON && !plan.Given && len(plan.Fields) > manyColumns && plan.shape.hasRareKeys() {
		notices = append(notices, fmt.Errorf("the records have over %d keys, most of them rare, and each is a column; %w",
			manyColumns, AdviseOnWidth(plan.shape)))
	}
	plan.Walk(func(c *Column) {
		if c.Dropped {
			notices = append(notices, fmt.Errorf("left out %s, a last column with no name and no values", c.Path))
			return
		}
		if example, message := p.notice(plan, c); message != nil {
			notices = append(notices, fmt.Errorf("%s: column %s %w", placeName(example.Place), c.Path, message))
		}
	})
	return notices
}

// manyColumns is how many rare keys of the records themselves are worth a notice.
const manyColumns = 1000

// AdviseOnWidth says how JSON with too many keys becomes one column, in place of the field that has most of them.
func AdviseOnWidth(root *Shape) error {
	all := root.keys()
	for _, f := range root.Fields {
		if f.keys() > all/2 {
			return fmt.Errorf("%w makes one column of that field", setting.Type.For(DisplayPath([]string{f.Key}), "variant"))
		}
	}
	return fmt.Errorf("%w makes one column of whole records", setting.AsVariant.To("NAME"))
}

// notice returns what to say about a column, or nil, and the value that it is about.
func (p *Planner) notice(root, c *Column) (values.Example, error) {
	facts := &c.shape.Facts
	about := func(some values.Traits, format string, settings ...any) (values.Example, error) {
		example, _ := facts.First(some)
		return example, fmt.Errorf(format, append([]any{example.Text}, settings...)...)
	}
	timestamp, isTimestamp := c.Type.(*arrow.TimestampType)
	if c.FromTable && isTimestamp && values.IsUTC(timestamp.TimeZone) && facts.Has(values.Unzoned) {
		return about(values.Unzoned, "is in UTC in the table, so times without an offset, such as %q, were taken as UTC")
	}
	if c.Form == Map && !c.Given {
		example, _ := facts.First(values.IsObject)
		return example, fmt.Errorf("is a map because it has many rare keys; %w lets each key have its own type",
			setting.Type.For(c.Path, "variant"))
	}
	if c.Given || c.AnyScalar || c.Form != Scalar && c.Form != Raw {
		return values.Example{}, nil
	}
	t := facts.Resolve(root.rules)
	asText := setting.Type.For(c.Path, "string")
	switch {
	case t.Nanos:
		return about(values.Nanos, "is in nanoseconds because of %q, and some engines cannot read those")
	case t.Kind == values.Text:
		return p.noticeOfText(root, c, t.Doubt)
	case t.Kind == values.Float && facts.Has(values.Unprintable):
		return about(values.Unprintable, "is double, which rounds %q, since no decimal holds all its values; "+
			"%w keeps every digit", asText)
	case p.JSON:
	case facts.Has(values.BareExponent) && p.areWhole(facts):
		return about(values.BareExponent, "has %q among whole numbers, and it was read as one with an exponent; "+
			"%w keeps codes as they are written", asText)
	case facts.Has(values.WeakGroups) && !facts.Has(values.SureGroups) && p.Notation.Mark == 0:
		return about(values.WeakGroups, "has %q, which was read as one number with thousands separators; "+
			"%w keeps lists and codes as they are written", asText)
	}
	return values.Example{}, nil
}

// areWhole reports whether no number of a column has a fraction. A mark with only zeros after it counts as one, unless
// the user stated the mark, since the kernels then do not look for it.
func (p *Planner) areWhole(facts *values.Facts) bool {
	hasMark := p.Notation.Mark == 0 && facts.Has(values.MarkPoint|values.MarkComma)
	return facts.Scale == 0 && facts.EitherScale == 0 && !hasMark
}

// noticeOfText says why a column is text, if the user may have expected another type.
func (p *Planner) noticeOfText(root, c *Column, doubt values.Doubt) (values.Example, error) {
	facts := &c.shape.Facts
	staysText := func(some values.Traits, why string, advice error) (values.Example, error) {
		example, _ := facts.First(some)
		return example, withAdvice(fmt.Errorf("stays text: %q %s", example.Text, why), advice)
	}
	settles := func(one, other setting.Setting) error { return fmt.Errorf("%w or %w settles it", one, other) }
	switch {
	case doubt == values.WhichMark:
		return staysText(values.EitherDot|values.EitherComma, "may be a fraction or thousands",
			settles(setting.DecimalMark.To("."), setting.DecimalMark.To(",")))
	case doubt == values.WhichOrder:
		return staysText(values.EitherOrder, "may have the day or the month first",
			settles(setting.DateOrder.To("dmy"), setting.DateOrder.To("mdy")))
	case doubt == values.WhichCentury:
		return staysText(values.ShortYear, "has a two-digit year", p.advise(root, c))
	case doubt == values.WhetherNumbers && facts.Has(values.Spaced):
		return staysText(values.Spaced, "may be a code or a number", p.advise(root, c))
	case doubt == values.OtherMark && root.rules.FileMark == '.':
		return staysText(values.MarkComma, "is a number only with a decimal comma, which is not this file's mark",
			p.advise(root, c))
	case doubt == values.OtherMark:
		return staysText(values.MarkPoint, "is a number only with a decimal point, which is not this file's mark",
			p.advise(root, c))
	case p.JSON:
		return p.noticeOfMixedJSON(c, root.rules)
	case doubt == values.WhetherSigned && beganTyped(facts):
		return staysText(values.Plus, "may be a phone number, as no value is negative", p.advise(root, c))
	case doubt != values.NoDoubt || !beganTyped(facts) && (c.shape.isProse || !isNearlyAllValues(facts)):
		return values.Example{}, nil
	case facts.Census.Others == 0 && facts.Has(values.IsAmount) && !c.shape.isProse:
		return staysText(values.IsAmount, "is an amount, which only a given type reads", p.advise(root, c))
	case facts.Census.Others == 0 && facts.Has(values.IsClock) && !c.shape.isProse:
		return staysText(values.IsClock, "is a time of day, which only a given type reads", p.advise(root, c))
	}
	example, _ := facts.FirstWhere(isTextUnder(root.rules))
	return example, withAdvice(fmt.Errorf("is text because of %q", example.Text), p.advise(root, c))
}

func isTextUnder(rules values.Rules) func(values.TypeEvidence) bool {
	return func(sum values.TypeEvidence) bool { return sum.Resolve(rules) == values.Type{} }
}

// beganTyped reports whether a column's first value was a number or a date. The census of such a column is incomplete.
func beganTyped(facts *values.Facts) bool {
	first, _ := facts.First(^values.IsNullWord)
	isPhone := first.Has(values.Plus) && !facts.Has(values.Negative)
	return first.Has(values.IsNumber|values.IsTime) && !isPhone && !first.Has(values.MustStayText|values.Address)
}

// isNearlyAllValues reports whether a column that began with text is worth a notice. One of codes is not.
func isNearlyAllValues(facts *values.Facts) bool {
	hasCodes := facts.Has(values.Address) || facts.Has(values.Plus) && !facts.Has(values.Negative)
	return facts.Census.IsNearlyAllValues() && !hasCodes
}

// noticeOfMixedJSON names the value that made text of a JSON column whose earlier values had another type.
func (p *Planner) noticeOfMixedJSON(c *Column, rules values.Rules) (values.Example, error) {
	facts := &c.shape.Facts
	mixesStringsAndNumbers := func(sum values.TypeEvidence) bool {
		return sum.Has(values.IsNumber) && sum.Has(values.IsText|values.IsTime)
	}
	var becameText func(values.TypeEvidence) bool
	switch {
	case beganTyped(facts):
		becameText = isTextUnder(rules)
	case c.Form == Scalar:
		becameText = mixesStringsAndNumbers
	default:
		becameText = func(sum values.TypeEvidence) bool { return p.isMixed(sum.Traits) }
	}
	example, found := facts.FirstWhere(becameText)
	asVariant := fmt.Errorf("%w keeps the kind of each value", setting.Type.For(c.Path, "variant"))
	switch {
	case !found:
		return example, nil
	case c.Form == Raw:
		return example, fmt.Errorf("is JSON text because it mixes kinds of value, first at %q; %w",
			example.Text, asVariant)
	case mixesStringsAndNumbers(facts.TypeEvidence):
		message := fmt.Errorf("is text because it mixes strings and numbers, first at %q; %w", example.Text, asVariant)
		return example, withAdvice(message, adviseForJSON(c, example, rules))
	}
	return example, withAdvice(fmt.Errorf("is text because of %q", example.Text), adviseForJSON(c, example, rules))
}

// RecordsPath returns the path of the longest list of structs that is reached through structs alone, and its count.
func (c *Column) RecordsPath() (path []string, records int64) {
	if c.Form == List && c.Item.Form == Struct {
		return nil, max(c.Item.shape.Objects, 1) // those of a given type are not counted
	}
	for _, f := range c.Fields {
		if below, n := f.RecordsPath(); n > records {
			path = append([]string{f.Key}, below...)
			records = n
		}
	}
	return path, records
}
