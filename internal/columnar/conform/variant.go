package conform

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/internal/text/typespec"
)

// A Variant is one type, though each file stores it as a struct of its own. Those structs are never united or cast
// child by child, unless they have the same shredding: a value would change its type, or end up where no reader looks.
// The values are rebuilt instead. Only a field tells a Variant from a struct, so all of this works on fields.

// Rebuilds reports whether a cast between two fields rebuilds Variants, for which it needs all of the source's
// children. One of the two may lack the mark, as in the files of Spark 4.0. Such a target must have a required value,
// which is then the whole one. An optional value asks for the storage as it is.
func Rebuilds(from, to arrow.Field) bool {
	target, isStruct := arrays.Storage(to.Type).(*arrow.StructType)
	if !isStruct || !variants.Is(from) && !variants.Is(to) || arrow.TypeEqual(arrays.Storage(from.Type), target) {
		return false
	}
	value, hasValue := target.FieldByName(variants.ValueName)
	if !hasValue || variants.IsShredded(target) {
		return false
	}
	if variants.Is(to) {
		return variants.Is(from) || variants.Check(from.Type) == nil
	}
	return !value.Nullable && familyOf(Plain(value.Type)) == binaries
}

// compareVariants returns the field that results from a pair of different types, and whether it has judged them.
// It leaves to the other rules a pair without a Variant, and one that they convert faithfully.
func (c *comparer) compareVariants(target, source arrow.Field) (_ arrow.Field, isJudged bool) {
	rule := c.policy.Types
	if !variants.Is(target) && !variants.Is(source) || rule == SameType || rule == SamePlainType ||
		target.Type.ID() == arrow.NULL || source.Type.ID() == arrow.NULL || arrow.TypeEqual(target.Type, source.Type) {
		return target, false
	}
	result := target
	fits := variants.Check(target.Type) == nil && variants.Check(source.Type) == nil
	switch {
	case rule == CastOrAdopt && fits && variants.Is(target) && variants.Is(source):
		result = variants.Unshredded(target)
		result.Type = arrays.Storage(source.Type)
	case variants.SameShredding(target.Type, source.Type) && target.Type.ID() != arrow.EXTENSION:
		return target, false
	case rule == Widen:
		result = variants.Unshredded(target)
	case !variants.Is(target):
		if !Rebuilds(source, target) {
			return target, false
		}
	default:
		fits = fits && !variants.IsShredded(target.Type) || variants.SameShredding(target.Type, source.Type)
	}
	c.record(OtherType, fits, target, source)
	return result, true
}

// CastField is Cast for the values of a field, which may be Variants.
func (c Caster) CastField(data arrow.ArrayData, from, to arrow.Field) (arrow.ArrayData, error) {
	from.Type = data.DataType()
	switch {
	case c.shreds && arrow.TypeEqual(from.Type, variants.Type()) && !arrow.TypeEqual(from.Type, to.Type):
		return c.shred(data, to.Type)
	case Rebuilds(from, to):
		rebuilt, err := variants.Rebuild(c.Allocator, data, c.hidden)
		if err != nil {
			return nil, err
		}
		defer rebuilt.Release()
		return Caster{Allocator: c.Allocator}.Cast(rebuilt, to.Type)
	case !variants.Is(from):
		return c.Cast(data, to.Type)
	case arrow.TypeEqual(arrays.Storage(from.Type), arrays.Storage(to.Type)):
		return relabel(data, to.Type), nil
	case variants.SameShredding(from.Type, to.Type):
		return Caster{Allocator: c.Allocator}.castShredded(data, to.Type)
	case variants.IsPrinted(to.Type), c.spec != nil && !isPartOf(to.Type, from.Type):
		return c.castThroughJSON(data, to.Type)
	case variants.Is(to):
		return nil, errors.New("a Variant cannot be read with another shredding, only with none")
	}
	return c.Cast(data, to.Type)
}

// castShredded converts Variants to another type with their shredding.
func (c Caster) castShredded(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	cast, err := c.Cast(data, to)
	if err != nil {
		return nil, err
	}
	defer cast.Release()
	return c.fillGroups(cast, false)
}

// fillGroups replaces each null of a required group by a group of nulls, which means the same.
func (c Caster) fillGroups(data arrow.ArrayData, isRequired bool) (arrow.ArrayData, error) {
	nested, isNested := arrays.Storage(data.DataType()).(arrow.NestedType)
	if !isNested {
		data.Retain()
		return data, nil
	}
	fills := isRequired && arrays.Validity(data) != nil
	children := slices.Clone(data.Children())
	for i, field := range nested.Fields() {
		if fills {
			masked, err := fieldAt(c.Allocator, data, []int{i})
			if err != nil {
				return nil, err
			}
			defer masked.Release()
			children[i] = masked
		}
		filled, err := c.fillGroups(children[i], !field.Nullable && field.Type.ID() == arrow.STRUCT)
		if err != nil {
			return nil, err
		}
		defer filled.Release()
		children[i] = filled
	}
	if fills {
		return array.NewData(data.DataType(), data.Len(), []*memory.Buffer{nil}, children, 0, 0), nil
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
}

// isPartOf reports whether a given type is for a Variant's storage, and not for its values.
func isPartOf(given, stored arrow.DataType) bool {
	return given.ID() == arrow.STRUCT && !slices.Contains(ByName(childrenOf(stored), childrenOf(given)), Unmatched)
}

// castThroughJSON converts Variants as it would a column of their JSON.
func (c Caster) castThroughJSON(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	spell := render.AppendVariant
	if c.tagsVariants {
		spell = render.AppendTaggedVariant
	}
	printed, err := variants.Print(c.Allocator, data, c.hidden, spell)
	if err != nil || variants.IsPrinted(to) {
		return printed, err
	}
	defer printed.Release()
	documents := relabel(printed, typespec.JSON())
	defer documents.Release()
	c.NullWords = nil
	return c.Cast(documents, to)
}

// printVariants returns data with JSON in place of the Variants inside it. The caller releases the result.
func (c Caster) printVariants(data arrow.ArrayData) (arrow.ArrayData, error) {
	field := arrow.Field{Type: data.DataType()}
	return Caster{Allocator: c.Allocator, hidden: c.hidden}.CastField(data, field, variants.Replace(field, asPrinted))
}

func asPrinted(field arrow.Field) arrow.Field { return withType(field, variants.Printed()) }

// asExtension keeps a shredding that the extension allows.
func asExtension(field arrow.Field) arrow.Field {
	extension, err := extensions.NewVariantType(arrays.Storage(variants.WithRequiredGroups(field).Type))
	if err != nil || variants.Check(field.Type) != nil {
		extension = extensions.NewDefaultVariantType()
	}
	return withType(field, extension)
}

// WithPrintedVariants returns the schema in which Variants are shown to people, or nil if there are none.
func WithPrintedVariants(schema *arrow.Schema) *arrow.Schema {
	return replaceVariants(schema, asPrinted)
}

// WithVariantExtensions returns a schema whose Variants are Arrow's canonical extension, or nil if there are none.
func WithVariantExtensions(schema *arrow.Schema) *arrow.Schema {
	return replaceVariants(schema, asExtension)
}

// WithRequiredGroups returns a schema whose Variants have the required groups that the specification asks for. It
// returns nil unless some have optional ones, as DuckDB's do.
func WithRequiredGroups(schema *arrow.Schema) *arrow.Schema {
	required := replaceVariants(schema, variants.WithRequiredGroups)
	if required == nil || required.Equal(schema) {
		return nil
	}
	return required
}

// WithUnshreddedVariants returns a schema in which no Variant is shredded, or nil if there are none.
func WithUnshreddedVariants(schema *arrow.Schema) *arrow.Schema {
	return replaceVariants(schema, variants.Unshredded)
}

// WithVariantsToShred is WithRequiredGroups, but it also marks the Variants that have no shredding for a [Shredding].
func WithVariantsToShred(schema *arrow.Schema) *arrow.Schema {
	return replaceVariants(schema, func(field arrow.Field) arrow.Field {
		if variants.IsShredded(field.Type) {
			return variants.WithRequiredGroups(field)
		}
		return variants.Unshredded(field)
	})
}

func replaceVariants(schema *arrow.Schema, change func(arrow.Field) arrow.Field) *arrow.Schema {
	fields := schema.Fields()
	if !slices.ContainsFunc(fields, variants.Within) {
		return nil
	}
	for i, field := range fields {
		fields[i] = variants.Replace(field, change)
	}
	return arrow.NewSchema(fields, new(schema.Metadata()))
}

// PrintVariants returns the rows of in under WithPrintedVariants. It takes over the caller's reference.
func PrintVariants(mem memory.Allocator, in array.RecordReader) *batches.Reader {
	return Caster{Allocator: mem}.printRows(in)
}

// PrintTaggedVariants is PrintVariants in the spelling of render.AppendTaggedVariant.
func PrintTaggedVariants(mem memory.Allocator, in array.RecordReader) *batches.Reader {
	return Caster{Allocator: mem, tagsVariants: true}.printRows(in)
}

func (c Caster) printRows(in array.RecordReader) *batches.Reader {
	schema := WithPrintedVariants(in.Schema())
	if schema == nil {
		return batches.New(in.Schema(), func() (arrow.RecordBatch, error) { return batches.Pull(in) }, in.Release)
	}
	plan := c.Plan(schema, in.Schema())
	var rows int64
	next := func() (arrow.RecordBatch, error) {
		if !in.Next() {
			return nil, in.Err()
		}
		printed, err := plan.Apply(in.RecordBatch())
		if err != nil {
			return nil, fault.Locate(err, "", rows)
		}
		rows += printed.NumRows()
		return printed, nil
	}
	return batches.New(schema, next, in.Release)
}
