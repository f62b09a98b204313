package json

import (
	"strings"

	"github.com/chevron/chevron/internal/geometry/geotext"
)

// The kinds of bracket that can be open outside any record.
const (
	recordsArray = 'R'
	pathObject   = '{' // on the way to the records
	pathArray    = '['
	otherObject  = 'o'
	otherArray   = 'a'
)

// What may come next there.
const (
	aValue = iota
	aKey
	aComma
)

// An envelopeState is all that must be known to go on from between two tokens outside any record.
type envelopeState struct {
	open     string // the kind of each open bracket, from the outermost
	next     uint8
	mayClose bool // the innermost bracket may close here
	onPath   bool // the latest key is the next name in the path
	found    bool // there has been an array of records
}

// An envelope reads what is around the records a token at a time, so that none of it has to fit in memory.
type envelope struct {
	scanner
	envelopeState
	path          []string
	arraysAreRows bool // an array at the top is a record, not a list of them

	geometries *geotext.Parser // set if the records are the features of GeoJSON, and have a CRS
	wrongCRS   error           // set once the document has named another
}

func (e *envelope) innermost() byte {
	if e.open == "" {
		return 0
	}
	return e.open[len(e.open)-1]
}

func (e *envelope) inObject() bool {
	return e.innermost() == pathObject || e.innermost() == otherObject
}

// passValue notes the end of a value.
func (e *envelope) passValue() {
	e.next = aComma
	e.mayClose = true
	e.onPath = false
	if e.open == "" {
		e.next = aValue
		e.mayClose = false
	}
}

// seek returns the position of the next record. If there is none, it returns that of the first token that it could not
// read, which is the end of the text unless the scanner has failed.
func (e *envelope) seek(pos int) (at int, isRecord bool) {
	for {
		pos = skipSpace(e.text, pos)
		c := e.text[pos]
		closer := byte(']')
		if e.inObject() {
			closer = '}'
		}
		end := pos + 1
		switch {
		case pos >= e.end && e.open == "":
			e.fail(pos, "a value")
			return pos, false
		case c == closer && e.mayClose:
			e.open = e.open[:len(e.open)-1]
			e.passValue()
		case e.next == aComma && c != ',':
			end = e.fail(pos, "a comma or "+string(closer))
		case e.next == aComma:
			e.next = aValue
			e.mayClose = false
			if e.inObject() {
				e.next = aKey
			}
		case e.next == aKey:
			end = e.passKey(pos)
		case pos >= e.end:
			end = e.fail(pos, "a value")
		case e.innermost() == recordsArray, e.open == "" && e.path == nil && (c != '[' || e.arraysAreRows):
			return pos, true
		default:
			end = e.enterValue(pos)
		}
		if end == failed {
			return pos, false
		}
		pos = end
	}
}

func (e *envelope) passKey(pos int) int {
	keyEnd, value, _ := e.key(pos)
	if value == failed {
		return failed
	}
	if e.innermost() == pathObject {
		key, _, _ := e.unescape(nil, pos)
		if e.geometries != nil && string(key) == crsKey && !e.passCRS(value) {
			return failed
		}
		e.onPath = string(key) == e.path[strings.Count(e.open, string(pathObject))-1]
	}
	e.next = aValue
	e.mayClose = false
	return keyEnd + strings.IndexByte(string(e.text[keyEnd:value]), ':') + 1
}

// enterValue opens an object or an array, or passes a scalar.
func (e *envelope) enterValue(pos int) int {
	onPath := e.open == "" || e.onPath || e.innermost() == pathArray
	arrived := onPath && strings.Count(e.open, string(pathObject)) == len(e.path)
	opened := byte(otherArray)
	next := uint8(aValue)
	switch c := e.text[pos]; {
	case c == '[' && arrived:
		opened = recordsArray
	case arrived && c != 'n':
		return e.fail(pos, recordsArrayExpected)
	case c != '[' && c != '{':
		end := e.skip(pos, 0)
		if end == e.end {
			return e.fail(end, "more") // the number may go on
		}
		if end != failed {
			e.passValue()
		}
		return end
	case c == '{' && onPath:
		opened = pathObject
		next = aKey
	case c == '{':
		opened = otherObject
		next = aKey
	case onPath:
		opened = pathArray
	}
	if len(e.open) >= e.maxDepth {
		return e.fail(pos, lessDepthExpected)
	}
	e.envelopeState = envelopeState{open: e.open + string(opened), next: next, mayClose: true, found: e.found || arrived}
	return pos + 1
}
