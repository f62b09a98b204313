package variants

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/variant"
)

// Check returns an error unless t is laid out as the specification asks of a Variant. It lets pass what is optional
// and should be required, as DuckDB's groups are.
func Check(t arrow.DataType) error {
	group, ok := arrays.Storage(t).(*arrow.StructType)
	if !ok {
		return invalid("it is not a struct")
	}
	if metadata, _ := group.FieldByName(MetadataName); !isBinary(metadata.Type) {
		return invalid("it has no binary %s", MetadataName)
	}
	return checkGroup(group, 1)
}

// checkGroup checks a group that has some children besides its value and typed_value.
func checkGroup(t arrow.DataType, others int) error {
	group, ok := t.(*arrow.StructType)
	if !ok {
		return invalid("a shredded field or element is not a struct")
	}
	value, hasValue := group.FieldByName(ValueName)
	typed, hasTyped := group.FieldByName(TypedName)
	known := others + len(group.FieldIndices(ValueName)) + len(group.FieldIndices(TypedName))
	switch {
	case !hasValue && !hasTyped:
		return invalid("it has neither %s nor %s", ValueName, TypedName)
	case group.NumFields() > min(known, others+2):
		return invalid("it has children besides %s and %s", ValueName, TypedName)
	case hasValue && !isBinary(value.Type):
		return invalid("its %s is not binary", ValueName)
	case !hasTyped:
		return nil
	}
	if _, ok := KindOf(typed); !ok {
		return invalid("values cannot be shredded as %s", typed.Type)
	}
	if nested, ok := arrays.Storage(typed.Type).(arrow.NestedType); ok {
		for _, child := range nested.Fields() {
			if err := checkGroup(child.Type, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func isBinary(t arrow.DataType) bool {
	kind, ok := KindOf(arrow.Field{Type: t})
	return ok && kind == variant.Binary
}

// A group is bound to the arrays of a value and its typed_value.
type group struct {
	isValid, hasValue, hasTyped presence

	value func(slot int) []byte

	typed arrow.Array // nil if there is none
	// One of these serves the typed_value, by its kind.
	kind      variant.Kind
	primitive Encoder
	fields    []shreddedField // in the order of their keys
	list      array.ListLike
	element   *group
}

type shreddedField struct {
	*group
	key    string
	number int // that of the key in the reader's dictionary
}

// bindGroup takes an array whose type has passed Check.
func bindGroup(a *array.Struct, keys *dictionary) *group {
	t := a.DataType().(*arrow.StructType)
	g := &group{isValid: presenceOf(a), hasValue: never, hasTyped: never}
	if at, found := t.FieldIdx(ValueName); found {
		g.hasValue = presenceOf(a.Field(at))
		g.value = bytesOf(a.Field(at))
	}
	at, found := t.FieldIdx(TypedName)
	if !found {
		return g
	}
	typed := storageOf(a.Field(at))
	g.typed = typed
	g.hasTyped = presenceOf(typed)
	g.kind, _ = KindOf(t.Field(at))
	switch typed := typed.(type) {
	case *array.Struct:
		for i, field := range typed.DataType().(*arrow.StructType).Fields() {
			child := bindGroup(typed.Field(i).(*array.Struct), keys)
			g.fields = append(g.fields, shreddedField{child, field.Name, keys.number(field.Name)})
		}
		slices.SortFunc(g.fields, func(a, b shreddedField) int { return strings.Compare(a.key, b.key) })
	case array.ListLike:
		g.list = typed
		g.element = bindGroup(typed.ListValues().(*array.Struct), keys)
	default:
		g.primitive = NewEncoder(typed, g.kind)
	}
	return g
}

// A presence reports whether a slot is not null.
type presence func(slot int) bool

func never(int) bool { return false }

func presenceOf(a arrow.Array) presence {
	switch a := storageOf(a).(type) {
	case *array.Null:
		return never
	case *array.Dictionary:
		hasEntry := presenceOf(a.Dictionary())
		return func(slot int) bool { return a.IsValid(slot) && hasEntry(a.GetValueIndex(slot)) }
	}
	validity := arrays.Validity(a.Data())
	offset := a.Data().Offset()
	return func(slot int) bool { return validity == nil || bitmap.Get(validity, offset+slot) }
}

func bytesOf(a arrow.Array) func(slot int) []byte {
	if a, ok := storageOf(a).(*array.Dictionary); ok {
		entries := bytesOf(a.Dictionary())
		return func(slot int) []byte { return entries(a.GetValueIndex(slot)) }
	}
	return arrays.ByteValues(a.Data())
}

func invalid(format string, args ...any) error {
	return fault.Corrupt("invalid Variant: "+format, args...)
}
