package schema

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// WithShreddingOf returns the stored schema of a table, in which each Variant column has the shredding that it has in
// an input. logical is the same schema under the table's own names.
func WithShreddingOf(input, stored, logical *arrow.Schema) *arrow.Schema {
	fields := stored.Fields()
	for i, index := range Unmapped.Match(logical.Fields(), input.Fields()) {
		if index == conform.Unmatched || !variants.Is(fields[i]) || !variants.Is(input.Field(index)) {
			continue
		}
		t := arrays.Storage(input.Field(index).Type).(*arrow.StructType)
		if variants.Check(t) == nil && variants.IsShredded(t) && !slices.ContainsFunc(t.Fields(), isIrregular) {
			fields[i].Type = t
		}
	}
	return arrow.NewSchema(fields, nil)
}

// isIrregular reports a part of a Variant that a table's readers need not accept: one that is optional where the
// specification requires it, or has an id, which under column mapping may be a column's.
func isIrregular(f arrow.Field) bool {
	mayBeNull := f.Name == variants.ValueName || f.Name == variants.TypedName
	if f.Nullable != mayBeNull || f.Metadata.FindKey(fieldIDKey) >= 0 {
		return true
	}
	typed, isNested := f.Type.(arrow.NestedType)
	return isNested && slices.ContainsFunc(typed.Fields(), func(group arrow.Field) bool {
		return group.Nullable || group.Metadata.FindKey(fieldIDKey) >= 0 ||
			slices.ContainsFunc(group.Type.(*arrow.StructType).Fields(), isIrregular)
	})
}
