// Package syntax parses and prints conditions and expressions. Package filter builds the same tree from Go values, and
// packages predicate and expr bind it.
package syntax

import (
	"iter"
	"slices"
)

// MaxDepth bounds nesting, and with it recursion. A chain of AND or of OR is one level, however long.
const MaxDepth = 1000

// A Tree is what a filter.Expr is made of. Each converts to the other, which keeps nodes out of the public API.
type Tree struct{ root *Node }

// NewTree returns the tree under root, which is nil for no filter.
func NewTree(root *Node) Tree { return Tree{root} }

// Root returns the top node, or nil.
func (t Tree) Root() *Node { return t.root }

// An Op is what a node does.
type Op uint8

// The operations. Those from Eq to Like have two forms. A test of one column against literals has Path and Values, and
// is what statistics can refute. Any other has operands instead, of which the first is the one tested.
const (
	Constant Op = iota // the literal in Values
	And
	Or
	Not
	Holds // the column at Path on its own, which as a condition must be a boolean
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Between
	In
	IsNull
	Like // the pattern, then the escape character if there is one

	Binary     // Name is + - * / // % || or DistinctFrom
	Negate     // the minus sign before one operand
	Call       // Name is the function's, in lower case
	Case       // pairs of a condition and a result, then the result of ELSE
	SimpleCase // the same with values for conditions, after the operand that they are compared with
	Cast       // Name is the type
	TryCast
	Index // of a list, a map or a struct
	Field // Name is the field's; a field of a column is part of its Path instead
	List  // [1, 2]
)

// DistinctFrom is the Name of the Binary operation that is != with null as one more value.
const DistinctFrom = "IS DISTINCT FROM"

// Mirrored returns the comparison that means the same with the sides swapped.
func (op Op) Mirrored() Op {
	switch op {
	case Lt:
		return Gt
	case Le:
		return Ge
	case Gt:
		return Lt
	case Ge:
		return Le
	}
	return op
}

// A Node is a condition or an expression. It never changes, so trees share nodes.
type Node struct {
	Op     Op
	Name   string
	Path   []string
	Values []Literal
	Source string // the text that it was parsed from, if any
	Offset int    // in Source, of the column's name or else of the operator

	children []*Node
	depth    int
}

// Combine returns an And, an Or or a Not. It takes over the slice of children.
func Combine(op Op, children ...*Node) *Node {
	if op != Not && len(children) == 1 {
		return children[0]
	}
	n := &Node{Op: op}
	if len(children) > 0 {
		n.Source = children[0].Source
		n.Offset = children[0].Offset
	}
	return n.adopt(children)
}

// adopt gives a new node its children, and returns it.
func (n *Node) adopt(children []*Node) *Node {
	n.children = children
	for _, child := range children {
		if n.continuesIn(child) {
			n.depth = max(n.depth, child.depth)
		} else {
			n.depth = max(n.depth, child.depth+1)
		}
	}
	return n
}

// continuesIn reports whether a child only goes on with the same chain of AND or of OR.
func (n *Node) continuesIn(child *Node) bool { return child.Op == n.Op && (n.Op == And || n.Op == Or) }

// IsGeneral reports whether a condition must be computed: it is no test of a column against literals, no constant, and
// no AND, OR or NOT.
func (n *Node) IsGeneral() bool { return n.Op > Not && len(n.Path) == 0 }

// Walk yields the node and all those below it, level by level.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		pending := []*Node{n}
		for i := 0; i < len(pending) && yield(pending[i]); i++ {
			pending = append(pending, pending[i].children...)
		}
	}
}

// TooDeep reports whether the node nests beyond MaxDepth.
func (n *Node) TooDeep() bool { return n.depth > MaxDepth }

// Operands returns the node's children, with an And inside an And, or an Or inside an Or, spliced in.
func (n *Node) Operands() []*Node {
	var operands []*Node
	for pending := slices.Clone(n.children); len(pending) > 0; {
		last := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if n.continuesIn(last) {
			pending = append(pending, last.children...)
		} else {
			operands = append(operands, last)
		}
	}
	slices.Reverse(operands)
	return operands
}

// A Kind is how a literal is written.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	False
	True
	Number // also NaN, Infinity and -Infinity
	String
	Bytes     // X'00ff'
	Date      // DATE '2024-03-01'
	Time      // TIME '12:30:00'
	Timestamp // TIMESTAMP '2024-03-01 12:30:00'
	Instant   // TIMESTAMPTZ '2024-03-01 12:30:00'; a test of a column has Timestamp instead
	Interval  // INTERVAL '3 days'
)

// IsKeyword reports whether the literal is NULL, FALSE or TRUE, which can also stand as a condition.
func (k Kind) IsKeyword() bool { return k == Null || k == False || k == True }

// The numbers that have no digits.
const (
	NaN              = "NaN"
	Infinity         = "Infinity"
	NegativeInfinity = "-Infinity"
)

// A Literal is a value as it was written. What it stands for depends on the column.
type Literal struct {
	Kind   Kind
	Text   string // without quotes or escapes
	Offset int    // in its node's Source
	IsUUID bool   // a String that a program gave as 16 bytes, which is what a binary column is compared with
}
