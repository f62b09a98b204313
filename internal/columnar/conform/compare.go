package conform

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/variants"
)

// Compare finds every difference between the fields of a source and those of a target, and judges it by the policy.
func Compare(target, source []arrow.Field, policy Policy) Comparison {
	c := comparer{policy: policy}
	fields, sources := c.compareStruct(target, source)
	return Comparison{Fields: fields, Sources: sources, Differences: c.differences}
}

// Suits reports whether values of one type mean the same in another, so that only a single value can fail a Cast.
// Structs must have the same fields, in any order.
func Suits(from, to arrow.DataType) bool {
	policy := Policy{Types: CastToTarget, Nulls: KeepRequired}
	return Compare([]arrow.Field{{Type: to}}, []arrow.Field{{Type: from}}, policy).Fits()
}

// A comparer walks a target and a source together.
type comparer struct {
	policy      Policy
	differences []Difference

	// Where the walk is, as in a Difference.
	path    []string
	indices []int
}

func (c *comparer) record(kind Kind, allowed bool, target, source arrow.Field) {
	c.differences = append(c.differences, Difference{
		Kind: kind, Allowed: allowed, Path: slices.Clone(c.path), Indices: slices.Clone(c.indices),
		Target: target, Source: source,
	})
}

// compareStruct compares the fields of two schemas or structs. It returns the fields that result, and the Matcher's
// indices.
func (c *comparer) compareStruct(target, source []arrow.Field) (fields []arrow.Field, sources []int) {
	fields = slices.Clone(target)
	sources = c.policy.Match.orByName()(target, source)
	isPaired := make([]bool, len(source))
	for i, j := range sources {
		c.path = append(c.path, target[i].Name)
		c.indices = append(c.indices, i)
		if j == Unmatched {
			fields[i] = c.missing(target[i])
		} else {
			isPaired[j] = true
			c.compareNames(target[i], source[j])
			fields[i] = c.compareField(target[i], source[j])
		}
		c.path = c.path[:len(c.path)-1]
		c.indices = c.indices[:len(c.indices)-1]
	}
	for j, field := range source {
		if !isPaired[j] {
			fields = c.extra(fields, field)
		}
	}
	return fields, sources
}

// compareItems compares the elements of two lists, or the keys and the values of two maps. Their names are ignored,
// since writers disagree on them.
func (c *comparer) compareItems(target, source arrow.DataType) []arrow.Field {
	items := itemsOf(target)
	for i, item := range itemsOf(source) {
		c.indices = append(c.indices, i)
		items[i] = c.compareField(items[i], item)
		c.indices = c.indices[:len(c.indices)-1]
	}
	return items
}

func (c *comparer) compareNames(target, source arrow.Field) {
	if target.Name != source.Name {
		c.record(OtherName, c.policy.Names == KeepTargetName, target, source)
	}
}

// missing returns what becomes of a field that only the target has.
func (c *comparer) missing(target arrow.Field) arrow.Field {
	rule := c.policy.Missing
	c.record(Missing, rule == NullIfMissing || rule == NullIfNullable && target.Nullable, target, arrow.Field{})
	target.Nullable = true
	return target
}

// extra returns the fields of a struct, with one that only the source has if the policy adds it.
func (c *comparer) extra(fields []arrow.Field, source arrow.Field) []arrow.Field {
	c.path = append(c.path, source.Name)
	c.record(Extra, c.policy.Extra != RefuseExtra, arrow.Field{}, source)
	c.path = c.path[:len(c.path)-1]
	if c.policy.Extra != AddExtra {
		return fields
	}
	source.Nullable = true
	return append(fields, source)
}

// compareField returns the field that results from a pair. It has the target's name and metadata.
func (c *comparer) compareField(target, source arrow.Field) arrow.Field {
	result, isJudged := c.compareVariants(target, source)
	if !isJudged {
		result.Type = c.compareTypes(target, source)
	}
	if source.Nullable && !target.Nullable {
		c.record(Nullable, c.policy.Nulls != RefuseNullable, target, source)
		result.Nullable = c.policy.Nulls == MakeNullable
	}
	return result
}

func (c *comparer) compareTypes(target, source arrow.Field) arrow.DataType {
	if arrow.TypeEqual(target.Type, source.Type) {
		return target.Type
	}
	switch c.policy.Types {
	case Widen:
		return c.widen(target, source)
	case CastToTarget, CastOrAdopt:
		return c.castToTarget(target, source)
	}
	allowed := c.policy.Types == SamePlainType && arrow.TypeEqual(Plain(target.Type), Plain(source.Type))
	c.record(OtherType, allowed, target, source)
	return target.Type
}

// castToTarget applies CastToTarget or CastOrAdopt to two types that differ.
func (c *comparer) castToTarget(target, source arrow.Field) arrow.DataType {
	isColumn := len(c.indices) == 1
	if c.policy.Types == CastOrAdopt && isColumn && target.Type.ID() == arrow.NULL {
		c.record(OtherType, true, target, source)
		return source.Type
	}
	from, to := Plain(source.Type), Plain(target.Type)
	result := to // a Caster makes no dictionaries, runs or views
	changes := c.policy.changesFields() || c.policy.Types == CastOrAdopt && variants.Within(target)
	switch family := familyOf(to); {
	case family != familyOf(from) || !family.isNested() || !keepsListLength(from, to):
		c.record(OtherType, meansTheSame(from, to), target, source)
	case family == structs:
		fields, _ := c.compareStruct(childrenOf(to), childrenOf(from))
		if changes {
			result = arrow.StructOf(fields...)
		}
	default:
		items := c.compareItems(to, from)
		if changes {
			result = withItems(to, items)
		}
	}
	if target.Type.ID() == arrow.EXTENSION && arrow.TypeEqual(result, to) {
		return target.Type
	}
	return result
}

// changesFields reports whether the policy may add a field to the target, or make one nullable.
func (p Policy) changesFields() bool {
	return p.Extra == AddExtra || p.Missing == NullIfMissing || p.Nulls == MakeNullable
}

// widen applies Widen to two types that differ.
func (c *comparer) widen(target, source arrow.Field) arrow.DataType {
	a, b := Plain(target.Type), Plain(source.Type)
	bothExtensions := target.Type.ID() == arrow.EXTENSION && source.Type.ID() == arrow.EXTENSION
	var wider arrow.DataType
	switch family := familyOf(a); {
	case source.Type.ID() == arrow.NULL:
		wider = target.Type
	case target.Type.ID() == arrow.NULL:
		wider = source.Type
	case family != familyOf(b): // no type holds both
	case arrow.TypeEqual(a, b) && !bothExtensions:
		wider = a
	case family == structs:
		fields, _ := c.compareStruct(childrenOf(a), childrenOf(b))
		return arrow.StructOf(fields...)
	case family.isNested():
		return widerContainer(a, b, c.compareItems(a, b))
	default:
		wider = widerLeaf(a, b)
	}
	c.record(OtherType, wider != nil, target, source)
	if wider == nil {
		return target.Type
	}
	return wider
}
