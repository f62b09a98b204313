package schemameta

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/columnar/variants"
)

const geoArrowPrefix = "geoarrow."

// A mark is what a field says of its values beyond their type: an extension, a Parquet annotation or a CRS.
// Two marks are equal if the values mean the same. The zero mark is that of a plain field.
type mark struct {
	name, parameters string
	// isStrict is set if the values are useless without the mark, so that they cannot be mixed with those of another.
	isStrict bool
}

const uninterpretedName = "an annotation that is not supported"

func (m mark) String() string {
	if m.name == "" {
		return "plain"
	}
	return strings.TrimSpace(m.name + " " + m.parameters)
}

// markOf is markIn for a field whose schema does not matter.
func markOf(field arrow.Field) mark { return markIn(field, arrow.Metadata{}) }

// markIn returns a field's mark. A CRS may refer to an entry of the footer.
func markIn(field arrow.Field, footer arrow.Metadata) mark {
	annotation, _ := field.Metadata.GetValue(arrays.AnnotationKey)
	name, parameters := arrays.ExtensionOf(field)
	if encoded, found := strings.CutPrefix(annotation, arrays.UninterpretedPrefix); found {
		return mark{name: uninterpretedName, parameters: "(" + encoded + ")", isStrict: true}
	}
	switch name {
	case "":
		return mark{name: annotation}
	case variants.Extension:
		return mark{name: variants.Annotation}
	case "arrow.json", "arrow.uuid":
		return mark{name: name}
	}
	doc := decode(parameters)
	switch {
	case strings.HasPrefix(name, geoArrowPrefix):
		meaning, _ := geoarrow.Decode(parameters)
		return geometryMark(name, meaning.CRS, meaning.Edges, footer)
	case len(doc) > 0:
		parameters = encode(doc)
	case doc != nil:
		parameters = ""
	}
	return mark{name: name, parameters: parameters, isStrict: true}
}

// plain looks through extensions, dictionaries and run ends.
func plain(t arrow.DataType) arrow.DataType {
	switch t := arrays.Storage(t).(type) {
	case *arrow.DictionaryType:
		return plain(t.ValueType)
	case *arrow.RunEndEncodedType:
		return plain(t.Encoded())
	default:
		return t
	}
}
