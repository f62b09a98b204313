package syntax

import (
	"slices"

	"github.com/chevron/chevron/internal/text/values"
)

// An Error is why text cannot be parsed. Callers show it as a filter.Error.
type Error struct {
	Offset  int // in bytes
	Message string
}

// Parse reads an expression in the grammar that filter.Parse documents. The node is nil for blank text.
func Parse(text string) (*Node, *Error) {
	p := parser{scanner: scanner{source: text}}
	var root *Node
	p.next()
	if p.token.kind != endToken {
		root = p.disjunction()
	}
	if p.token.kind != endToken {
		p.expected("AND, OR or the end")
	}
	if root != nil && root.TooDeep() {
		p.tooDeep(0)
	}
	if p.err != nil {
		return nil, p.err
	}
	return root, nil
}

// A parser descends the grammar, with a method for each level of precedence. The methods return no errors: the scanner
// keeps the first, and the tree is then thrown away.
type parser struct {
	scanner
	depth int // of the brackets, CASEs and NOTs around the current token
}

// hints are for what people bring from other languages.
var hints = map[string]string{
	"&&": "write AND", "&": "write AND", "|": "write OR", "!": "write NOT",
	"`": "names go in double quotes", "[": "the values of IN go in parentheses",
	"‘": "strings go in straight quotes", "“": "names go in straight quotes",
}

// expected fails at the current token, which is not what the grammar wants.
func (p *parser) expected(what string) {
	t := p.token
	found := values.Abridge([]byte(p.source[t.start:t.end]))
	switch hint := hints[found]; {
	case t.kind == endToken:
		found = "the end"
	case hint != "":
		found += "; " + hint
	}
	p.fail(t.start, "expected %s, found %s", what, found)
}

func (p *parser) expect(text string) {
	if !p.take(text) {
		p.expected(text)
	}
}

func (p *parser) tooDeep(offset int) {
	p.fail(offset, "expressions are nested more than %d deep", MaxDepth)
}

// node returns an operation that is written at an offset.
func (p *parser) node(op Op, name string, offset int, operands ...*Node) *Node {
	n := &Node{Op: op, Name: name, Source: p.source, Offset: offset}
	return n.adopt(operands)
}

// nested applies a rule one level further in. All recursion passes through here.
func (p *parser) nested(rule func() *Node) *Node {
	p.depth++
	if p.depth > MaxDepth {
		p.tooDeep(p.token.start)
	}
	n := rule()
	p.depth--
	return n
}

func (p *parser) expression() *Node  { return p.nested(p.disjunction) }
func (p *parser) disjunction() *Node { return p.chain(Or, "OR", p.conjunction) }
func (p *parser) conjunction() *Node { return p.chain(And, "AND", p.negation) }

// chain reads operands with a keyword between them.
func (p *parser) chain(op Op, keyword string, operand func() *Node) *Node {
	operands := []*Node{operand()}
	for p.take(keyword) {
		operands = append(operands, operand())
	}
	return Combine(op, operands...)
}

func (p *parser) negation() *Node {
	if p.take("NOT") {
		return Combine(Not, p.nested(p.negation))
	}
	n := p.comparison()
	for p.token.is("IS") {
		offset := p.next().start
		negated := p.take("NOT")
		n = negateIf(negated, p.afterIs(offset, n))
	}
	return n
}

// afterIs reads what follows IS or IS NOT. The condition that it returns is never null.
func (p *parser) afterIs(offset int, subject *Node) *Node {
	switch {
	case p.take("TRUE"):
		return p.isTrue(offset, subject)
	case p.take("FALSE"):
		return p.isTrue(offset, Combine(Not, subject))
	case p.take("DISTINCT"):
		p.expect("FROM")
		return p.isDistinct(offset, subject, p.comparison())
	case !p.take("NULL"):
		p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	return p.test(IsNull, offset, subject)
}

func (p *parser) isTrue(offset int, condition *Node) *Node {
	yes := p.constant(Literal{Kind: True, Offset: offset})
	no := p.constant(Literal{Kind: False, Offset: offset})
	return p.node(Case, "", offset, condition, yes, no)
}

// isDistinct makes plain tests of a column against a literal, so that statistics can refute them.
func (p *parser) isDistinct(offset int, left, right *Node) *Node {
	if left.isValue() && right.Op == Holds {
		left, right = right, left
	}
	differs := p.test(Ne, offset, left, right)
	if differs.IsGeneral() {
		return p.node(Binary, DistinctFrom, offset, differs.children...)
	}
	isNull := p.test(IsNull, offset, left)
	if differs.Values[0].Kind == Null {
		return Combine(Not, isNull)
	}
	return Combine(Or, differs, isNull)
}

func negateIf(negated bool, n *Node) *Node {
	if negated {
		return Combine(Not, n)
	}
	return n
}

// comparisons has the operation of each symbol, and the one that means the same with the sides swapped.
var comparisons = map[string]struct{ op, mirrored Op }{
	"=": {Eq, Eq}, "==": {Eq, Eq}, "!=": {Ne, Ne}, "<>": {Ne, Ne},
	"<": {Lt, Gt}, "<=": {Le, Ge}, ">": {Gt, Lt}, ">=": {Ge, Le},
}

func (p *parser) comparison() *Node {
	left := p.membership()
	c, ok := comparisons[p.token.text]
	if !ok || p.token.kind != symbolToken {
		return left
	}
	offset := p.next().start
	right := p.membership()
	if left.isValue() && right.Op == Holds {
		return p.test(c.mirrored, offset, right, left)
	}
	return p.test(c.op, offset, left, right)
}

// membership reads BETWEEN, IN and LIKE.
func (p *parser) membership() *Node {
	operands := []*Node{p.concatenation()}
	negated := p.take("NOT")
	offset := p.token.start
	var op Op
	switch {
	case p.take("BETWEEN"):
		op = Between
		operands = append(operands, p.concatenation())
		p.expect("AND")
		operands = append(operands, p.concatenation())
	case p.take("IN"):
		op = In
		p.expect("(")
		if p.token.is(")") {
			p.expected("a value")
		}
		operands = append(operands, p.list(")")...)
	case p.take("LIKE"):
		op = Like
		operands = append(operands, p.concatenation())
		if p.take("ESCAPE") {
			operands = append(operands, p.concatenation())
		}
	default:
		if negated {
			p.expected("BETWEEN, IN or LIKE")
		}
		return operands[0]
	}
	return negateIf(negated, p.test(op, offset, operands...))
}

// test returns a condition, as the test of a column against literals if it is one.
func (p *parser) test(op Op, offset int, operands ...*Node) *Node {
	subject := operands[0]
	others := operands[1:]
	for i, other := range others {
		// NaN and Infinity are not reserved, but they are numbers on this side of a test.
		if number, ok := p.nonFinite("", other); ok {
			others[i] = p.constant(Literal{Kind: Number, Text: number, Offset: other.Offset})
		}
	}
	if subject.Op != Holds || slices.ContainsFunc(others, func(n *Node) bool { return !n.isValue() }) {
		return p.node(op, "", offset, operands...)
	}
	n := &Node{Op: op, Path: subject.Path, Source: p.source, Offset: subject.Offset}
	for _, other := range others {
		value := other.Values[0]
		if value.Kind == Instant {
			value.Kind = Timestamp
		}
		n.Values = append(n.Values, value)
	}
	return n
}

// isValue reports whether the node is a literal that the test of a column can hold.
func (n *Node) isValue() bool { return n.Op == Constant && n.Values[0].Kind != Interval }

// nonFinite returns the number that a name without quotes spells after a sign, if it spells one.
func (p *parser) nonFinite(sign string, n *Node) (string, bool) {
	if p.err != nil || n.Op != Holds || len(n.Path) != 1 || p.source[n.Offset] == '"' {
		return "", false
	}
	return NonFinite(sign + n.Path[0])
}
