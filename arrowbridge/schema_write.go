package arrowbridge

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/arrowipc"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore"
)

// A pathElement is one array on the way from a batch down to a leaf.
type pathElement struct {
	name     string
	index    int // among its siblings
	optional bool
	isMap    bool
}

// A schemaWriter maps an Arrow schema to Parquet.
type schemaWriter struct {
	path   []pathElement   // to the field that is being mapped
	leaves [][]pathElement // to each leaf so far

	// inGeoParquet1 names the columns that are geometries according to GeoParquet before version 2.
	inGeoParquet1 []string
	footer        arrow.Metadata // which a CRS may refer to

	// written is nil when the file is begun. For the footer it has the leaves, whose rows may have changed the hint.
	written []leafWriter
}

// A bucketed dataset records in each file how it is bucketed, and which bucket the file is.
const bucketsKey, bucketKey = "chevron:buckets", "chevron:bucket"

// maxHintDepth is where ARROW:schema stops describing nested fields. Arrow C++ refuses a file whose hint is over 128
// tables deep.
const maxHintDepth = 120

// fields returns the nodes of some fields, and the fields as ARROW:schema should have them.
func (w *schemaWriter) fields(fields []arrow.Field) ([]*pqcore.Node, []arrow.Field, error) {
	nodes := make([]*pqcore.Node, len(fields))
	hints := make([]arrow.Field, len(fields))
	for i, field := range fields {
		var err error
		if nodes[i], hints[i], err = w.field(field, i); err != nil {
			return nil, nil, err
		}
	}
	return nodes, hints, nil
}

// field maps one field, which has this index among its siblings.
func (w *schemaWriter) field(field arrow.Field, index int) (*pqcore.Node, arrow.Field, error) {
	t := plainType(field.Type)
	// Null and run-end encoded arrays have no validity bitmap, so their field's flag says nothing.
	if t.ID() == arrow.NULL || arrays.Storage(field.Type).ID() == arrow.RUN_END_ENCODED {
		field.Nullable = true
	}
	if w.isMapKey(index) { // both formats forbid a null key, whatever its type
		field.Nullable = false
	}
	w.path = append(w.path, pathElement{
		name: field.Name, index: index, optional: field.Nullable, isMap: t.ID() == arrow.MAP,
	})
	defer func() { w.path = w.path[:len(w.path)-1] }()
	if !utf8.ValidString(field.Name) {
		return nil, field, fault.Corrupt("the name of the field %q is not valid UTF-8", field.Name)
	}

	node, isLeaf := leafNode(t)
	if isLeaf {
		w.leaves = append(w.leaves, slices.Clone(w.path))
	} else {
		var err error
		node, t, err = w.group(t)
		if err != nil {
			return nil, field, err
		}
	}
	node.Name = field.Name
	if field.Nullable {
		node.Repetition = pqcore.Optional
	}
	if err := w.restoreUninterpreted(node, field); err != nil {
		return nil, field, err
	}
	annotateNode(node, field, w.footer, len(w.path) == 1 && slices.Contains(w.inGeoParquet1, field.Name))
	node = unwrapRepeated(node, field)
	field.Metadata = hintMetadata(field.Metadata)
	field.Type = hintType(field.Type, t)
	if _, isIndexed := field.Type.(*arrow.DictionaryType); isIndexed {
		field.Type = w.dictionaryHint(field, t)
	}
	// The null type is no hint at all. A map's entries must stay a struct, so the cut comes below them.
	if !isLeaf && len(w.path) >= maxHintDepth && !w.path[len(w.path)-2].isMap {
		field.Type = arrow.Null
	}
	return node, field, nil
}

// unwrapRepeated returns a list's element as a repeated field, if the list asks for that. Both have the same levels.
func unwrapRepeated(node *pqcore.Node, field arrow.Field) *pqcore.Node {
	if node.Logical.Kind != pqcore.List || field.Nullable || field.Metadata.FindKey(arrays.RepeatedKey) < 0 {
		return node
	}
	element := node.Children[0].Children[0]
	kind := element.Logical.Kind
	if element.Repetition != pqcore.Required || kind == pqcore.List || kind == pqcore.Map {
		return node
	}
	element.Name = node.Name
	element.FieldID = node.FieldID
	element.Repetition = pqcore.Repeated
	return element
}

// dictionaryHint returns the type to record for the latest leaf, whose field is a dictionary of values.
func (w *schemaWriter) dictionaryHint(field arrow.Field, values arrow.DataType) arrow.DataType {
	// Readers would take the dictionary for the extension's storage, which the standard extensions refuse.
	if name, _ := arrays.ExtensionOf(field); strings.HasPrefix(name, "arrow.") {
		return values
	}
	if w.written != nil && w.written[len(w.leaves)-1].categories.overflowed {
		return withWideIndices(field.Type.(*arrow.DictionaryType))
	}
	return field.Type
}

// isMapKey reports whether the child with this index, of the array at the end of the path, holds the keys of a map.
func (w *schemaWriter) isMapKey(index int) bool {
	return index == 0 && len(w.path) >= 2 && w.path[len(w.path)-2].isMap
}

// group returns the node of a nested type, and the type that will be read back.
func (w *schemaWriter) group(t arrow.DataType) (*pqcore.Node, arrow.DataType, error) {
	nested, ok := t.(arrow.NestedType)
	if !ok || arrow.IsUnion(t.ID()) || nested.NumFields() == 0 {
		return nil, nil, fault.Unsupported("column %s has the type %v, which Parquet cannot hold; %w can leave it out",
			pathName(w.path), t, setting.Columns)
	}
	children, hints, err := w.fields(nested.Fields())
	if err != nil {
		return nil, nil, err
	}
	node := &pqcore.Node{Children: children}
	switch t.ID() {
	case arrow.STRUCT:
		return node, arrow.StructOf(hints...), nil
	case arrow.MAP:
		entry := children[0]
		entry.Name = "key_value"
		entry.Repetition = pqcore.Repeated
		node.Logical.Kind = pqcore.Map
		entry.Children[0].Name = "key"
		entry.Children[1].Name = "value"
		return node, arrays.WithFields(t, hints), nil
	case arrow.LIST_VIEW:
		t = arrow.ListOfField(hints[0])
	case arrow.LARGE_LIST_VIEW:
		t = arrow.LargeListOfField(hints[0])
	default:
		t = arrays.WithFields(t, hints)
	}
	children[0].Name = "element"
	node.Logical.Kind = pqcore.List
	node.Children = []*pqcore.Node{{Name: "list", Repetition: pqcore.Repeated, Children: children}}
	return node, t, nil
}

// hintType returns the declared type if readers restore it, and otherwise the stored one. Some refuse a hint that has
// run ends, list views or a dictionary of nested values. Only the stored type lacks the mark of a built Variant.
func hintType(declared, stored arrow.DataType) arrow.DataType {
	storage := arrays.Storage(declared)
	if d, ok := storage.(*arrow.DictionaryType); ok && !arrow.IsNested(stored.ID()) {
		storage = arrays.Storage(d.ValueType)
	}
	if arrow.TypeEqual(storage, stored) && !variants.HasBuilt(declared) {
		return declared
	}
	return stored
}

func pathName(path []pathElement) string {
	names := make([]string, len(path))
	for i, element := range path {
		names[i] = element.name
	}
	return colpath.Format(names...)
}

// leafNode returns how Parquet stores a type, if it does so in one column.
func leafNode(t arrow.DataType) (*pqcore.Node, bool) {
	node := func(physical pqcore.Type, l pqcore.Logical) (*pqcore.Node, bool) {
		return &pqcore.Node{Type: physical, Logical: l}, true
	}
	switch t := t.(type) {
	case *arrow.NullType:
		return node(pqcore.Int32, pqcore.Logical{Kind: pqcore.Null})
	case *arrow.BooleanType:
		return node(pqcore.Boolean, pqcore.Logical{})
	case *arrow.Int32Type:
		return node(pqcore.Int32, pqcore.Logical{})
	case *arrow.Int64Type, *arrow.DurationType:
		return node(pqcore.Int64, pqcore.Logical{})
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type:
		bits := t.(arrow.FixedWidthDataType).BitWidth()
		return node(pqcore.Int32, pqcore.Logical{Kind: pqcore.Integer, Bits: bits, Signed: arrow.IsSignedInteger(t.ID())})
	case *arrow.Uint64Type:
		return node(pqcore.Int64, pqcore.Logical{Kind: pqcore.Integer, Bits: 64})
	case *arrow.Float16Type:
		return &pqcore.Node{Type: pqcore.FixedLenByteArray, Length: 2, Logical: pqcore.Logical{Kind: pqcore.Float16}}, true
	case *arrow.Float32Type:
		return node(pqcore.Float, pqcore.Logical{})
	case *arrow.Float64Type:
		return node(pqcore.Double, pqcore.Logical{})
	case *arrow.Date32Type, *arrow.Date64Type:
		return node(pqcore.Int32, pqcore.Logical{Kind: pqcore.Date})
	case *arrow.Time32Type:
		return node(pqcore.Int32, pqcore.Logical{Kind: pqcore.Time, Unit: pqcore.Millis})
	case *arrow.Time64Type:
		return node(pqcore.Int64, pqcore.Logical{Kind: pqcore.Time, Unit: storedUnit(t.Unit)})
	case *arrow.TimestampType:
		return node(pqcore.Int64, pqcore.Logical{Kind: pqcore.Timestamp, Unit: storedUnit(t.Unit), UTC: t.TimeZone != ""})
	case *arrow.FixedSizeBinaryType:
		return &pqcore.Node{Type: pqcore.FixedLenByteArray, Length: t.ByteWidth}, t.ByteWidth > 0
	case arrow.DecimalType:
		return decimalNode(int(t.GetPrecision()), int(t.GetScale()))
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return node(pqcore.ByteArray, pqcore.Logical{Kind: pqcore.String})
		}
		return node(pqcore.ByteArray, pqcore.Logical{})
	}
	return nil, false
}

// storedUnit gives milliseconds for seconds, which Parquet lacks.
func storedUnit(unit arrow.TimeUnit) pqcore.TimeUnit {
	for stored, u := range timeUnits {
		if u == unit {
			return stored
		}
	}
	return pqcore.Millis
}

// decimalNode picks the smallest physical type, and reports whether Parquet allows the precision and scale.
func decimalNode(precision, scale int) (*pqcore.Node, bool) {
	node := &pqcore.Node{Logical: pqcore.Logical{Kind: pqcore.Decimal, Precision: precision, Scale: scale}}
	switch size := pqcore.DecimalSize(precision); {
	case size <= arrow.Int32SizeBytes:
		node.Type = pqcore.Int32
	case size <= arrow.Int64SizeBytes:
		node.Type = pqcore.Int64
	default:
		node.Type = pqcore.FixedLenByteArray
		node.Length = size
	}
	return node, 0 <= scale && scale <= precision && precision > 0
}

// footerMetadata joins the schema's metadata and the options', and adds the hint. That repeats them, because
// pyarrow looks nowhere else in a file that has one.
func footerMetadata(
	hints []arrow.Field, own arrow.Metadata, given map[string]string, secret []string,
) ([]pqcore.KeyValue, error) {
	own = withoutLegacyCalendar(own)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		own = arrays.WithEntry(own, key, given[key])
	}
	own = schemameta.Concealed(own, secret)
	var entries []pqcore.KeyValue
	var keys, values []string
	for i, key := range own.Keys() {
		// The bucket of the rows' source need not be this file's, so only the options may name one.
		_, isGiven := given[key]
		isInherited := !isGiven && (key == bucketsKey || key == bucketKey)
		if key == hintKey || isInherited {
			continue
		}
		value := own.Values()[i]
		keys = append(keys, key)
		values = append(values, value)
		if isText(key, value) { // pyarrow allows any bytes in a schema's metadata, and a footer does not
			entries = append(entries, pqcore.KeyValue{Key: key, Value: value})
		}
	}
	hint, err := arrowipc.EncodeSchema(arrow.NewSchema(hints, new(arrow.NewMetadata(keys, values))))
	return append(entries, pqcore.KeyValue{Key: hintKey, Value: base64.StdEncoding.EncodeToString(hint)}), err
}
