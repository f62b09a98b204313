package schema

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/text/typespec"
)

// jsonKey marks a field that was made of JSON, for which Delta has no type. Without it, a later load could not know
// that the string "a" belongs there with its quotes. In an array or a map, it is about the elements or the values.
const jsonKey = "chevron.json"

// metadataFor returns the metadata of a new field.
func metadataFor(t arrow.DataType) map[string]any {
	switch t := conform.Decoded(t).(type) {
	case *extensions.JSONType:
		return map[string]any{jsonKey: true}
	case *arrow.MapType:
		return metadataFor(t.ItemType())
	case arrow.ListLikeType:
		return metadataFor(t.Elem())
	}
	return nil
}

// ArrowWithJSON is Arrow, but gives the JSON type to the fields that were made of it.
func (t Type) ArrowWithJSON() *arrow.Schema {
	row := t.withJSON(t.arrowType(logicalField), false)
	return arrow.NewSchema(row.(*arrow.StructType).Fields(), nil)
}

// withJSON takes the Arrow type of t, and whether the nearest field above is marked.
func (t Type) withJSON(plain arrow.DataType, isMarked bool) arrow.DataType {
	if t.Name == Variant {
		return plain
	}
	switch plain := plain.(type) {
	case *arrow.StringType:
		if isMarked {
			return typespec.JSON()
		}
	case *arrow.MapType:
		value := plain.ItemField()
		value.Type = t.Fields[1].Type.withJSON(value.Type, isMarked)
		return arrow.MapOfFields(plain.KeyField(), value)
	case arrow.NestedType:
		fields := plain.Fields()
		for i, f := range t.Fields {
			marksField := f.Metadata[jsonKey] == true || t.Name == Array && isMarked
			fields[i].Type = f.Type.withJSON(fields[i].Type, marksField)
		}
		return arrays.WithFields(plain, fields)
	}
	return plain
}
