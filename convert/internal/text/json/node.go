package json

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/column"
	"github.com/chevron/chevron/convert/internal/text/kernel"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/text/values"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/simd"
)

// A scalar's cell is the span of its text, and a missing value's is block.Null. A null that is written has another
// empty span, so that a repeat of its key is noticed. An object's cell is present. That of an array or a map has
// present added again for each item, so that its length is one more than their number.
const (
	writtenNull = block.Null + 1 + 1<<32
	present     = kernel.Span(1 << 32)
)

func lengthOf(cell kernel.Span) int { return max(cell.End()-cell.Start()-1, 0) }

// A level is the nodes that have the same rows: the records, or the items of one list or map, with their structs'
// fields. Cells start as null, so a missing key or a null struct costs nothing until the cells are converted.
type level struct {
	rows, room int
	flushed    int // earlier rows of the batch
	nodes      []*node

	// A row costs a cell for each node, and more for one of a fixed size. Most of that is free in a batch as long as
	// the node has had no value, since such nodes share their nulls.
	cost, paid int
	batchCells *int // what all levels have paid for their rows
}

// dropRow takes back the latest row.
func (l *level) dropRow() {
	l.rows--
	*l.batchCells -= l.paid
}

func (l *level) grow() {
	l.room = max(2*l.room, 15) | 1 // a power of two would put all the nodes' cells for a row in one cache set
	all := make([]kernel.Span, l.room*len(l.nodes))
	fillNull(all)
	for i, n := range l.nodes {
		cells := all[i*l.room:][:l.room]
		copy(cells, n.cells)
		n.cells = cells
	}
}

func fillNull(cells []kernel.Span) { simd.Fill(unsafecast.Slice[uint64](cells), uint64(block.Null)) }

// A node collects the values of one column of the plan.
type node struct {
	cells     []kernel.Span
	pattern   pattern
	next      *node // the field that came after this one last time
	fastKinds kind  // what is stored without a closer look
	accepted  kind  // what the column can hold
	used      bool  // it is in parser.used
	isPaid    bool  // it has been used in this batch
	flushed   int   // rows that were converted; it has had no value in any more that its level has flushed

	first            *node // of a struct, as next
	fields           []*node
	byKey            map[string]*node
	byName           map[string]*node // only if the struct is given and its keys are renamed
	recent           []*node          // fields by a hash that may collide
	objects, members int64

	items      *level // of a list or a map
	item, keys *node
	length     int // of every list, if that is fixed

	plan    *schema.Column
	parent  *node
	level   *level
	depth   int
	padding int             // cells that even a null takes, beyond one
	builder *column.Builder // if it holds no others
	valid   column.Validity // if it does
	ends    column.Offsets

	nullType arrow.DataType // see nullTypeOf
}

func (p *parser) newLevel() *level { return &level{batchCells: &p.batchCells} }

// newNode builds the tree of nodes for a column of the plan, whose rows are those of a level.
func (p *parser) newNode(plan *schema.Column, parent *node, l *level) *node {
	n := &node{plan: plan, parent: parent, level: l, depth: 1, pattern: newPattern(plan.Key)}
	if parent != nil {
		n.depth = parent.depth + 1
	}
	p.nodes = append(p.nodes, n)
	l.nodes = append(l.nodes, n)
	n.padding = plan.Padding() / block.CellSize
	l.cost += 1 + n.padding
	l.paid += n.padding
	switch plan.Form {
	case schema.Struct:
		n.accepted = objectKind
		n.byKey = make(map[string]*node, len(plan.Fields))
		none := &node{pattern: newPattern(`"`)} // matches no key, which saves a test for nil
		link := &n.first
		for _, field := range plan.Fields {
			f := p.newNode(field, n, l)
			n.fields = append(n.fields, f)
			n.addKeys(f)
			*link = f
			link = &f.next
		}
		*link = none
		n.recent = make([]*node, 4<<bits.Len(uint(len(n.fields))))
		for i := range n.recent {
			n.recent[i] = none
		}
	case schema.List:
		n.accepted = arrayKind
		n.items = p.newLevel()
		n.item = p.newNode(plan.Item, n, n.items)
		if fixed, ok := plan.Type.(*arrow.FixedSizeListType); ok {
			n.length = int(fixed.Len())
		}
	case schema.Map:
		n.accepted = objectKind
		n.items = p.newLevel()
		n.keys = p.newNode(&schema.Column{Type: arrow.BinaryTypes.String, Given: true}, n, n.items)
		n.item = p.newNode(plan.Item, n, n.items)
	default:
		n.accepted = acceptedKinds(plan)
		n.builder = column.NewBuilder(plan, p.pass)
	}
	if n.builder == nil && n.depth > p.maxDepth {
		n.accepted = 0
	}
	return n
}

// addKeys lets a struct find a field.
func (n *node) addKeys(f *node) {
	n.byKey[f.plan.Key] = f
	for _, key := range f.plan.OtherKeys {
		n.byKey[key] = f
	}
	if n.plan.Given && n.plan.Naming != nil {
		if n.byName == nil {
			n.byName = map[string]*node{}
		}
		n.byName[f.plan.Name] = f
	}
}

// acceptedKinds returns the kinds of value that a column without children can hold.
func acceptedKinds(plan *schema.Column) kind {
	switch id := plan.Type.ID(); {
	case plan.Form == schema.Raw && plan.Doubt != values.NoDoubt:
		return objectKind
	case plan.IsVariant():
		return scalarKinds | objectKind | arrayKind | nullKind
	case plan.Form == schema.Raw:
		return scalarKinds | objectKind | arrayKind
	case plan.FromTable && id == arrow.BOOL:
		return boolKind
	case plan.FromTable && (arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id)):
		return numberKind | wordKind
	case plan.Given || plan.AnyScalar:
		return scalarKinds
	case id == arrow.BOOL:
		return boolKind
	case id == arrow.DATE32 || id == arrow.TIMESTAMP || plan.Doubt != values.NoDoubt:
		return stringKind
	case id == arrow.STRING:
		return stringKind | numberKind | wordKind
	}
	return numberKind | wordKind
}

// isNewKind reports whether a value of this kind is the first string or the first number of a text column. It is then
// described, since a column that mixes the two gets a notice.
func (n *node) isNewKind(k kind) bool {
	plan := n.plan
	isInferredText := !plan.Given && !plan.AnyScalar && plan.Doubt == values.NoDoubt && plan.Type.ID() == arrow.STRING
	if !isInferredText {
		return false
	}
	if k == stringKind {
		return !n.plan.Known.Has(values.IsText | values.IsTime)
	}
	return !n.plan.Known.Has(values.IsNumber)
}

// mustProbe reports whether each value is tried at once, because its record is left out if it does not fit.
func (p *parser) mustProbe(n *node) bool {
	return p.pass.SkipBad && n.plan.Given && n.builder != nil && n.builder.CanFail()
}

// reset prepares for another block.
func (p *parser) reset(n *node) {
	n.fastKinds = n.accepted
	n.objects = 0
	n.members = 0
	if n.isPaid {
		n.isPaid = false
		n.level.paid--
	}
	n.flushed = 0
	n.level.flushed = 0
	n.valid.Reset()
	n.ends.Values = n.ends.Values[:0]
	if n.builder == nil {
		return
	}
	n.builder.Reset()
	if n.plan.Form == schema.Raw || p.mustProbe(n) {
		n.fastKinds = 0
	}
	for _, k := range []kind{stringKind, numberKind | wordKind} {
		if n.isNewKind(k) {
			n.fastKinds &^= k
		}
	}
}

// erase takes back the latest value.
func (n *node) erase(row int) {
	cell := n.cells[row]
	n.cells[row] = block.Null
	if cell == block.Null {
		return
	}
	for _, f := range n.fields {
		f.erase(row)
	}
	if n.items != nil {
		for range lengthOf(cell) {
			n.items.dropRow()
			n.item.erase(n.items.rows)
			if n.keys != nil {
				n.keys.erase(n.items.rows)
			}
		}
	}
}
