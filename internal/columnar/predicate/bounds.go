package predicate

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// Bounds are what is known about a column in some rows: a partition, a file, a row group or a page.
// The zero value knows nothing. Arrays stay the caller's, and one of the wrong type is ignored.
type Bounds struct {
	// Element At of Min and of Max enclose every value other than NaN. They need not occur in the data.
	// A nil array or a null element is unknown.
	Min, Max arrow.ArrayData
	At       int

	NoNulls, AllNull, NoNaNs bool

	// Dictionary returns every value that is not null, or nil if it cannot.
	Dictionary func() arrow.ArrayData

	// MayHold returns false only if no row has the bits of value, an array of one element of the column's Type.
	// It is asked about each zero in turn, and never about NaN.
	MayHold func(value arrow.ArrayData) bool
}

// A tier is how much work may go into refuting a filter. Each includes those before it.
type tier uint8

const (
	byBounds tier = iota // minimum, maximum and null counts
	byProbes             // Bounds.MayHold, which is usually a Bloom filter
	byDictionary
)

// MayMatch returns false only if the filter is true for none of the rows that bounds describes. It asks for each
// column, an index into Columns, at most once. It calls MayHold only if the bounds of all columns leave a doubt, and
// Dictionary only if the probes do too.
func (b *Bound) MayMatch(bounds func(column int) Bounds) bool {
	return newBoundsCheck(b.columns, bounds).mayMatch(b.root)
}

// A Checker is MayMatch for a caller that asks many times, and allocates nothing for most filters. It also takes bounds
// for Leaves, which describe all the values that a leaf has in the rows. It is not safe for concurrent use.
type Checker struct {
	root   node
	check  *boundsCheck
	bounds []Bounds
}

// NewChecker returns a Checker of the filter.
func (b *Bound) NewChecker() *Checker {
	c := &Checker{root: b.root}
	c.check = newBoundsCheck(b.columns, func(column int) Bounds { return c.bounds[column] })
	if len(b.leaves) > 0 {
		c.check.leaves = newBoundsCheck(b.leaves, func(leaf int) Bounds { return c.bounds[len(b.columns)+leaf] })
	}
	return c
}

// MayMatch takes the bounds of each of the filter's Columns, and then those of its Leaves.
func (c *Checker) MayMatch(bounds []Bounds) bool {
	c.bounds = bounds
	for e := c.check; e != nil; e = e.leaves {
		clear(e.known)
		e.probed = nil
		e.tier = byBounds
		e.deepest = byBounds
	}
	return c.check.mayMatch(c.root)
}

// mayMatch tries each tier in turn.
func (e *boundsCheck) mayMatch(root node) bool {
	for ; e.tier <= e.deepest; e.tier++ {
		if !root.mayMatch(e) {
			return false
		}
	}
	return true
}

// A boundsCheck is the state of one call of MayMatch. It keeps every answer of the caller, since each may cost a read.
type boundsCheck struct {
	columns  []Column
	boundsOf func(column int) Bounds
	known    []knownColumn
	tier     tier          // of the current pass over the tree
	deepest  tier          // that any column offers
	probed   map[node]bool // the results of probes so far
	leaves   *boundsCheck  // the same for the filter's leaves; nil if nothing is known of them
}

func newBoundsCheck(columns []Column, boundsOf func(column int) Bounds) *boundsCheck {
	return &boundsCheck{columns: columns, boundsOf: boundsOf, known: make([]knownColumn, len(columns))}
}

// inLeaves returns false if one of the tests is true for no value of its leaf.
func (e *boundsCheck) inLeaves(tests allOf) bool {
	if e.leaves == nil {
		return true
	}
	e.leaves.tier = e.tier
	mayMatch := tests.mayMatch(e.leaves)
	e.deepest = max(e.deepest, e.leaves.deepest)
	return mayMatch
}

// A knownColumn is what the caller has said about a column so far.
type knownColumn struct {
	Bounds
	asked      bool
	dictionary arrow.ArrayData
}

// bounds returns a column's Bounds, for which it asks only the first time.
func (e *boundsCheck) bounds(column int) *Bounds {
	k := &e.known[column]
	if k.asked {
		return &k.Bounds
	}
	k.Bounds = e.boundsOf(column)
	k.asked = true
	if k.NoNulls && k.AllNull { // no rows, or counts that cannot be trusted
		k.NoNulls = false
		k.AllNull = false
	}
	if k.MayHold != nil {
		e.deepest = max(e.deepest, byProbes)
	}
	if k.Dictionary != nil {
		e.deepest = byDictionary
	}
	return &k.Bounds
}

// element finds element At of a column's Min or Max, in an array with no encoding. The array is nil if it is unknown.
func (e *boundsCheck) element(column int, data arrow.ArrayData) (arrow.ArrayData, int) {
	at := e.bounds(column).At
	if !e.columns[column].accepts(input{data: data}) || at < 0 || at >= data.Len() {
		return nil, 0
	}
	for !arrays.IsNull(data, at) {
		switch arrays.Storage(data.DataType()).ID() {
		case arrow.DICTIONARY:
			at = integerAt(data, at)
			data = data.Dictionary()
		case arrow.RUN_END_ENCODED:
			at = runAt(data, at)
			data = data.Children()[1]
		default:
			return data, at
		}
	}
	return nil, 0
}

// probeOnce keeps a later tier from repeating a test's probes, each of which may be a read.
func (e *boundsCheck) probeOnce(test node, probe func() bool) bool {
	if e.probed == nil {
		e.probed = map[node]bool{}
	}
	if _, done := e.probed[test]; !done {
		e.probed[test] = probe()
	}
	return e.probed[test]
}

// dictionary returns all the column's values other than null, or nil if they are unknown or it is too early to ask.
func (e *boundsCheck) dictionary(column int) arrow.ArrayData {
	if e.tier < byDictionary {
		return nil
	}
	k := &e.known[column]
	if k.Dictionary != nil {
		k.dictionary = k.Dictionary()
		k.Dictionary = nil
	}
	if !e.columns[column].accepts(input{data: k.dictionary}) {
		return nil
	}
	return k.dictionary
}

// inDictionary returns false if the column's values are all listed and none passes the test.
func (e *boundsCheck) inDictionary(column int, test valueTest) bool {
	listed := e.dictionary(column)
	if listed == nil {
		return true
	}
	entries := allRows(listed.Len())
	input{data: listed}.narrow(entries, test)
	return entries.any()
}
