package fromjson

import (
	"fmt"
	"math"

	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
	"github.com/chevron/chevron/internal/variant"
)

// shortDigits is how many digits always fit an int64.
const shortDigits = 18

// number follows the rule for a column of JSON: a fraction is a double if that gives back all its digits, and else a
// decimal. Decimals for all would need one scale when they are shredded, and DuckDB 1.5 prints 0.5 as .5 in JSON.
func (p *Parser) number() error {
	start := p.pos
	sign := 1
	if p.takeByte('-') {
		sign = -1
	}
	first := p.pos
	unscaled, whole := p.digits(0)
	if whole == 0 {
		return p.notFinite(sign)
	}
	if whole > 1 && p.text[first] == '0' {
		return ErrSyntax
	}
	scale := 0
	if p.takeByte('.') {
		unscaled, scale = p.digits(unscaled)
		if scale == 0 {
			return ErrSyntax
		}
	}
	hasExponent := p.takeByte('e') || p.takeByte('E')
	if hasExponent && !p.exponent() {
		return ErrSyntax
	}
	switch isInteger := scale == 0 && !hasExponent; {
	case isInteger && whole <= shortDigits:
		n := int64(sign) * unscaled
		p.Value = variant.AppendInt(p.Value, variant.IntKind(n), n)
	case !hasExponent && whole+scale <= values.ExactDigits:
		// Both operands are exact, so the one division rounds correctly.
		p.Value = variant.AppendDouble(p.Value, math.Copysign(float64(unscaled)/math.Pow10(scale), float64(sign)))
	default:
		return p.longNumber(p.text[start:p.pos], isInteger)
	}
	return nil
}

// digits passes a run of digits, and returns n followed by them, which wraps if they are many.
func (p *Parser) digits(n int64) (_ int64, count int) {
	for _, c := range p.text[p.pos:] {
		if c-'0' > 9 {
			break
		}
		n = n*10 + int64(c-'0')
		count++
	}
	p.pos += count
	return n, count
}

// exponent passes what follows the letter of an exponent, and reports whether it is valid.
func (p *Parser) exponent() bool {
	if !p.takeByte('-') {
		p.takeByte('+')
	}
	_, count := p.digits(0)
	return count > 0
}

func (p *Parser) notFinite(sign int) error {
	switch {
	case p.takeWord("Infinity"):
		p.Value = variant.AppendDouble(p.Value, math.Inf(sign))
	case sign > 0 && p.takeWord("NaN"):
		p.Value = variant.AppendDouble(p.Value, math.Float64frombits(0x7ff8<<48))
	default:
		return ErrSyntax
	}
	return nil
}

// longNumber appends a number that has many digits or an exponent.
func (p *Parser) longNumber(text []byte, isInteger bool) error {
	n, _ := values.ParseNumber(text, '.') // it takes every number of JSON
	if isInteger {
		if integer, fits := n.Int64(); fits {
			p.Value = variant.AppendInt(p.Value, variant.Int64, integer)
			return nil
		}
	}
	nearest, isInRange := n.Float64()
	if !isInRange {
		return fmt.Errorf("the number %s is beyond the range of a double; the type json keeps it", values.Abridge(text))
	}
	if evidence := n.Evidence(); evidence.Has(values.Long | values.Unprintable) {
		precision := int(evidence.WholeDigits + evidence.Scale)
		if precision <= values.MaxDigits {
			scale := int(evidence.Scale)
			unscaled, _ := n.Decimal(precision, scale) // which is what it needs
			p.Value = variant.AppendDecimal(p.Value, variant.DecimalKind(precision), int64(unscaled[1]), unscaled[0], scale)
			return nil
		}
		if !p.Round {
			return fmt.Errorf("no decimal or double holds the number %s; %w takes the nearest double, "+
				"and the type json keeps it", values.Abridge(text), setting.Round)
		}
		p.Rounded++
	}
	p.Value = variant.AppendDouble(p.Value, nearest)
	return nil
}
