package variants

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/variant"
)

// The limits of a shredding that is chosen here. Each path is two Parquet columns.
const (
	maxShreddedPaths = 256
	maxShreddedDepth = 8
	maxShreddedKey   = 255     // bytes
	maxSampledPaths  = 1 << 15 // the keys that come later count as rare
)

// A path is frequent if one in rarest of the rows has it, and as many of the objects that could. It is of one type if
// no more than one in strays of its values, nulls aside, has another.
const rarest, strays = 10, 10

// ChooseShredding returns the type that shreds the frequent paths of some arrays of Variants, for Shred. It has no
// typed_value if there are none.
func ChooseShredding(rows []arrow.ArrayData) (*arrow.StructType, error) {
	var s sample
	for _, data := range rows {
		if err := s.add(data); err != nil {
			return nil, err
		}
	}
	return s.shreddedType(), nil
}

// A sample counts the paths in some Variants.
type sample struct {
	root  sampledPath
	rows  int
	paths int
}

// A sampledPath is what a sample has seen at one place in its values.
type sampledPath struct {
	counts       [variant.Array + 1]int // by class
	whole, scale int                    // the most digits of a decimal before and after its point

	fields  map[string]*sampledPath
	element *sampledPath

	isChosen bool
}

// classOf gives one kind for all that a single typed_value holds.
func classOf(kind variant.Kind) variant.Kind {
	switch {
	case kind == variant.False:
		return variant.True
	case kind.IsInteger():
		return variant.Int64
	case kind.IsDecimal():
		return variant.Decimal16
	}
	return kind
}

// add counts the rows of a Variant array. It passes by those that are not valid, which are for Shred to refuse.
func (s *sample) add(data arrow.ArrayData) error {
	a := array.MakeFromData(data)
	defer a.Release()
	reader, err := NewReader(a)
	if err != nil {
		return err
	}
	for slot := range a.Len() {
		if metadata, value, err := reader.ValidRow(slot); err == nil && value != nil {
			s.rows++
			s.count(&s.root, metadata, value, 0)
		}
	}
	return nil
}

// count takes a value that has passed variant.Validate, and so its items cannot fail.
func (s *sample) count(p *sampledPath, metadata *variant.Metadata, value variant.Value, depth int) {
	class := classOf(value.Kind())
	p.counts[class]++
	if class == variant.Decimal16 {
		unscaled, scale := value.Decimal()
		p.whole = max(p.whole, digitsOf(wordsOf(unscaled))-scale)
		p.scale = max(p.scale, scale)
	}
	if class != variant.Object && class != variant.Array || depth == maxShreddedDepth {
		return
	}
	items := value.Items()
	for i := range items.Len() {
		var below *sampledPath
		if class == variant.Object {
			key, _, _ := items.Key(metadata, i)
			below = s.field(p, key)
		} else {
			if p.element == nil {
				p.element = new(sampledPath)
			}
			below = p.element
		}
		if below != nil {
			item, _ := items.Value(i)
			s.count(below, metadata, item, depth+1)
		}
	}
}

// digitsOf returns the digits of a 128-bit integer, or one more.
func digitsOf(high int64, low uint64) int {
	sign := high >> 63
	length := bits.Len64(low ^ uint64(sign))
	if high != sign {
		length = 64 + bits.Len64(uint64(high^sign))
	}
	return int(float64(length)*math.Ln2/math.Ln10) + 1
}

// field returns the path of a key, or nil if it is not counted.
func (s *sample) field(object *sampledPath, key []byte) *sampledPath {
	if p := object.fields[string(key)]; p != nil || s.paths == maxSampledPaths {
		return p
	}
	if len(key) == 0 || len(key) > maxShreddedKey || strings.ContainsFunc(string(key), unicode.IsControl) {
		return nil // It would make a poor name for a column.
	}
	if object.fields == nil {
		object.fields = map[string]*sampledPath{}
	}
	p := new(sampledPath)
	object.fields[string(key)] = p
	s.paths++
	return p
}

// shreddedType chooses the most frequent leaves, as many as the limit allows.
func (s *sample) shreddedType() *arrow.StructType {
	leaves := s.appendLeaves(nil, &s.root, s.rows)
	slices.SortStableFunc(leaves, func(a, b *sampledPath) int {
		return cmp.Compare(b.counts[b.class()], a.counts[a.class()])
	})
	for i, leaf := range leaves {
		leaf.isChosen = i < maxShreddedPaths
	}
	metadata := arrow.Field{Name: MetadataName, Type: arrow.BinaryTypes.Binary}
	group := s.root.group()
	if group == nil {
		return arrow.StructOf(metadata, arrow.Field{Name: ValueName, Type: arrow.BinaryTypes.Binary})
	}
	return arrow.StructOf(append([]arrow.Field{metadata}, group.Fields()...)...)
}

// class returns the commonest class at a path, or Null if it has no one type. Numbers count as one type.
func (p *sampledPath) class() variant.Kind {
	commonest := variant.True
	total := 0
	for class := variant.True; class <= variant.Array; class++ {
		total += p.counts[class]
		if p.counts[class] > p.counts[commonest] {
			commonest = class
		}
	}
	alike := p.counts[commonest]
	if commonest == variant.Int64 || commonest == variant.Decimal16 || commonest == variant.Double {
		alike = p.counts[variant.Int64] + p.counts[variant.Decimal16] + p.counts[variant.Double]
	}
	if total == 0 || (total-alike)*strays > total {
		return variant.Null
	}
	return commonest
}

// appendLeaves lists the primitives at and below a path that are worth shredding. It could have had so many values.
func (s *sample) appendLeaves(leaves []*sampledPath, p *sampledPath, possible int) []*sampledPath {
	class := p.class()
	switch {
	case p.counts[class]*rarest < max(possible, s.rows):
	case class == variant.Array && p.element != nil:
		return s.appendLeaves(leaves, p.element, 0)
	case class == variant.Object:
		// Engines that ignore the case of columns would confuse two keys that differ only in it.
		taken := map[string]bool{}
		for _, key := range slices.Sorted(maps.Keys(p.fields)) {
			if folded := strings.ToLower(key); !taken[folded] {
				before := len(leaves)
				leaves = s.appendLeaves(leaves, p.fields[key], p.counts[class])
				taken[folded] = len(leaves) > before
			}
		}
	case p.primitiveType() != nil:
		return append(leaves, p)
	}
	return leaves
}

// group returns the type of the group at a path, or nil if no chosen leaf is there or below it.
func (p *sampledPath) group() *arrow.StructType {
	var typed arrow.DataType
	switch class := p.class(); {
	case p.isChosen:
		typed = p.primitiveType()
	case class == variant.Array && p.element != nil:
		if element := p.element.group(); element != nil {
			typed = arrow.ListOfField(arrow.Field{Name: "element", Type: element})
		}
	case class == variant.Object:
		var fields []arrow.Field
		for _, key := range slices.Sorted(maps.Keys(p.fields)) {
			if field := p.fields[key].group(); field != nil {
				fields = append(fields, arrow.Field{Name: key, Type: field})
			}
		}
		if fields != nil {
			typed = arrow.StructOf(fields...)
		}
	}
	if typed == nil {
		return nil
	}
	return arrow.StructOf(
		arrow.Field{Name: ValueName, Type: arrow.BinaryTypes.Binary, Nullable: true},
		arrow.Field{Name: TypedName, Type: typed, Nullable: true})
}

// primitiveType returns a type with room for larger values than the sample's. It is nil for times of day, nanoseconds
// and UUIDs, whose columns not every engine opens.
func (p *sampledPath) primitiveType() arrow.DataType {
	switch kind := p.class(); kind {
	case variant.Decimal16:
		const spareDigits = 3
		if p.whole+spareDigits+p.scale <= decimal8Digits {
			return &arrow.Decimal128Type{Precision: decimal8Digits, Scale: int32(p.scale)}
		}
		scale := max(min(p.scale, decimal16Digits-p.whole), 0)
		return &arrow.Decimal128Type{Precision: decimal16Digits, Scale: int32(scale)}
	case variant.True, variant.Int64, variant.Float, variant.Double, variant.Date, variant.Timestamp,
		variant.LocalTimestamp, variant.String, variant.Binary:
		return Class{Kind: kind}.Type()
	}
	return nil
}

const decimal8Digits, decimal16Digits = 18, 38
