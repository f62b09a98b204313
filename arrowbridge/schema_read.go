package arrowbridge

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/arrowipc"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/pqcore"
)

// hintKey is the metadata in which writers keep the Arrow schema, which this package calls the hint. It only refines
// types: where the two disagree, the Parquet schema wins.
const hintKey = "ARROW:schema"

// A schemaReader maps a Parquet schema to Arrow.
type schemaReader struct {
	strings   StringLayout
	int96Unit *arrow.TimeUnit // nil for the default
	int96Zone string
	notices   *notice.Board

	columns []*pqcore.Column // the leaves that the walk has not reached yet
	footer  arrow.Metadata   // which a CRS may refer to
	// inGeoParquet1 has the top-level nodes that are geometries according to GeoParquet before version 2.
	inGeoParquet1 []*pqcore.Node
}

// nesting is what a node inherits from the nodes above it.
type nesting struct {
	def, slotDef int     // as in arrayNode
	inKey        bool    // whether it is in a map's key
	maps         int     // how many maps are above it
	fixedSlots   float64 // the product of the sizes of the fixed-size lists above, or 0
}

// read returns the columns of a file, and their Arrow schema.
func (r *schemaReader) read(stored *pqcore.Schema, footer []pqcore.KeyValue) ([]*arrayNode, *arrow.Schema) {
	hints, metadata := splitHint(footer)
	r.columns = stored.Columns
	r.footer = metadata
	geometries := schemameta.UnannotatedGeometries(metadata)
	for _, node := range stored.Fields {
		if slices.Contains(geometries, node.Name) {
			r.inGeoParquet1 = append(r.inGeoParquet1, node)
		}
	}
	columns := r.fields(stored.Fields, hints, nesting{})
	return columns, arrow.NewSchema(fieldsOf(columns), new(withoutLegacyCalendar(metadata)))
}

func isOfSpark(entry pqcore.KeyValue) bool { return strings.HasPrefix(entry.Key, "org.apache.spark.") }

// splitHint returns the hint's fields and all other metadata: the footer's, and then what only the hint has.
func splitHint(footer []pqcore.KeyValue) (hints []arrow.Field, metadata arrow.Metadata) {
	var keys, values []string
	var hintMetadata arrow.Metadata
	for _, entry := range footer {
		if entry.Key != hintKey {
			keys = append(keys, entry.Key)
			values = append(values, entry.Value)
			continue
		}
		if hint := decodeHint(entry.Value); hint != nil {
			hints = hint.Fields()
			hintMetadata = hint.Metadata()
		}
	}
	footerKeys := slices.Sorted(slices.Values(keys))
	for i, key := range hintMetadata.Keys() {
		if _, inFooter := slices.BinarySearch(footerKeys, key); key != hintKey && !inFooter {
			keys = append(keys, key)
			values = append(values, hintMetadata.Values()[i])
		}
	}
	return hints, arrow.NewMetadata(keys, values)
}

// decodeHint returns nil for a damaged hint, since the file can be read without one.
func decodeHint(text string) *arrow.Schema {
	message, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil
	}
	schema, err := arrowipc.DecodeSchema(message)
	if err != nil {
		return nil
	}
	return schema
}

// fields maps sibling nodes. A hint counts only if it has the same position and name.
func (r *schemaReader) fields(nodes []*pqcore.Node, hints []arrow.Field, at nesting) []*arrayNode {
	arrayNodes := make([]*arrayNode, 0, len(nodes))
	for i, node := range nodes {
		var hint arrow.Field
		if len(hints) == len(nodes) && hints[i].Name == node.Name {
			hint = hints[i]
		}
		if mapped := r.field(node, hint, at); mapped != nil {
			arrayNodes = append(arrayNodes, mapped)
		}
	}
	return arrayNodes
}

// field maps a node with its repetition. It returns nil for a group without leaves, of which a file stores nothing.
func (r *schemaReader) field(node *pqcore.Node, hint arrow.Field, at nesting) *arrayNode {
	if node.Repetition == pqcore.Repeated { // outside a LIST, that is a required list of required elements
		list := r.list(at, hint, func(hint arrow.Field, at nesting) *arrayNode {
			element := *node
			element.FieldID = nil // the id belongs to the list
			return r.value(&element, hint, at)
		})
		return r.completeField(list, &pqcore.Node{Name: node.Name, FieldID: node.FieldID}, hint, at)
	}
	if node.Repetition == pqcore.Optional {
		at.def++
	}
	return r.value(node, hint, at)
}

// value maps a node whose repetition is already counted in at.
func (r *schemaReader) value(node *pqcore.Node, hint arrow.Field, at nesting) *arrayNode {
	var mapped *arrayNode
	wrapsRepeated := len(node.Children) == 1 && node.Children[0].Repetition == pqcore.Repeated
	switch kind := node.Logical.Kind; {
	case node.Type != pqcore.Group:
		mapped = &arrayNode{column: r.columns[0], field: arrow.Field{Type: r.leafType(node, hint, at.inKey)}}
		r.columns = r.columns[1:]
	case kind == pqcore.Map && wrapsRepeated && isEntry(node.Children[0]) && at.maps < arrays.MaxMapDepth:
		mapped = r.mapOf(node.Children[0], hint, at)
	case (kind == pqcore.List || kind == pqcore.Map) && wrapsRepeated:
		mapped = r.annotatedList(node, hint, at)
	default:
		mapped = r.structOf(node, hint, at)
	}
	return r.completeField(mapped, node, hint, at)
}

// annotatedList maps a LIST, or a MAP that Arrow cannot hold as one because it has no values or is nested too deeply.
func (r *schemaReader) annotatedList(node *pqcore.Node, hint arrow.Field, at nesting) *arrayNode {
	repeated := node.Children[0]
	if node.Logical.Kind == pqcore.Map && isEntry(repeated) {
		r.notices.Tellf("maps inside %d other maps are read as lists of keys and values", at.maps)
	}
	return r.list(at, hint, func(hint arrow.Field, at nesting) *arrayNode {
		if isElement(repeated, node) {
			return r.value(repeated, hint, at)
		}
		return r.field(repeated.Children[0], hint, at)
	})
}

// structOf returns nil if the group has no leaves.
func (r *schemaReader) structOf(node *pqcore.Node, hint arrow.Field, at nesting) *arrayNode {
	if len(node.Children) == 0 {
		r.notices.Tellf("the group %q has no columns, and is left out", node.Name)
	}
	if node.Logical.Kind == pqcore.Variant && r.strings == StringsBinary {
		// Shredded strings must stay text, or they would be Variants of another type.
		r.strings = StringsPlain
		defer func() { r.strings = StringsBinary }()
	}
	children := r.fields(node.Children, childHints(hint.Type), at)
	if len(children) == 0 {
		return nil
	}
	return &arrayNode{children: children, field: arrow.Field{Type: arrow.StructOf(fieldsOf(children)...)}}
}

// isElement reports whether a list's repeated node is the element itself, and not a wrapper around it. These are the
// format's rules for lists that were written before it had three levels.
func isElement(repeated, list *pqcore.Node) bool {
	if len(repeated.Children) != 1 {
		return true
	}
	return list.Logical.Kind == pqcore.List && (repeated.Children[0].Repetition == pqcore.Repeated ||
		repeated.Name == "array" || repeated.Name == list.Name+"_tuple")
}

// isEntry reports whether a map's repeated node has both a key and a value.
func isEntry(repeated *pqcore.Node) bool {
	return len(repeated.Children) == 2 && hasLeaf(repeated.Children[0]) && hasLeaf(repeated.Children[1])
}

func hasLeaf(node *pqcore.Node) bool {
	return node.Type != pqcore.Group || slices.ContainsFunc(node.Children, hasLeaf)
}

// list returns a list of the kind that the hint names, around the node that mapElement gives.
func (r *schemaReader) list(at nesting, hint arrow.Field, mapElement func(arrow.Field, nesting) *arrayNode) *arrayNode {
	var elementHint arrow.Field
	if hints := childHints(hint.Type); len(hints) == 1 {
		elementHint = hints[0]
	}
	inside := at
	inside.def++
	inside.slotDef = inside.def
	if t, ok := plainType(hint.Type).(*arrow.FixedSizeListType); ok {
		inside.fixedSlots = max(at.fixedSlots, 1) * float64(t.Len())
	}
	element := mapElement(elementHint, inside)
	if element == nil {
		return nil
	}
	if elementHint.Type != nil {
		element.field.Name = elementHint.Name
	}
	mapped := &arrayNode{children: []*arrayNode{element}, elementDef: at.def + 1}
	switch t := plainType(hint.Type).(type) {
	case *arrow.LargeListType, *arrow.LargeListViewType:
		mapped.field.Type = arrow.LargeListOfField(element.field)
	case *arrow.FixedSizeListType:
		mapped.field.Type = arrow.FixedSizeListOfField(t.Len(), element.field)
	default:
		mapped.field.Type = arrow.ListOfField(element.field)
	}
	return mapped
}

func (r *schemaReader) mapOf(entry *pqcore.Node, hint arrow.Field, at nesting) *arrayNode {
	var keyHint, valueHint arrow.Field
	hinted, isHinted := plainType(hint.Type).(*arrow.MapType)
	if isHinted {
		keyHint = hinted.KeyField()
		valueHint = hinted.ItemField()
	}
	inside := at.def + 1
	aroundValue := nesting{def: inside, slotDef: inside, inKey: at.inKey, maps: at.maps + 1}
	aroundKey := aroundValue
	aroundKey.inKey = true
	key := r.field(entry.Children[0], keyHint, aroundKey)
	value := r.field(entry.Children[1], valueHint, aroundValue)
	key.refuseNull = key.field.Nullable
	key.field.Nullable = false

	t := arrow.MapOfFields(key.field, value.field)
	t.KeysSorted = isHinted && hinted.KeysSorted
	key.field = t.KeyField()
	value.field = t.ItemField()
	entries := &arrayNode{field: t.ElemField(), children: []*arrayNode{key, value}, def: inside, slotDef: inside}
	return &arrayNode{field: arrow.Field{Type: t}, children: []*arrayNode{entries}, elementDef: inside}
}

// completeField gives an arrayNode, which has its type, its levels and the rest of its field. It may be nil.
func (r *schemaReader) completeField(mapped *arrayNode, node *pqcore.Node, hint arrow.Field, at nesting) *arrayNode {
	if mapped == nil {
		return nil
	}
	mapped.def = at.def
	mapped.slotDef = at.slotDef
	mapped.fixedSlots = at.fixedSlots
	mapped.field.Name = node.Name
	mapped.field.Nullable = node.Repetition == pqcore.Optional || mapped.field.Type.ID() == arrow.NULL
	extension, isExtension := hint.Type.(arrow.ExtensionType)
	if isExtension && arrow.TypeEqual(extension.StorageType(), mapped.field.Type) {
		mapped.field.Type = extension
	}
	mapped.field.Metadata = hint.Metadata
	annotateField(&mapped.field, node, r.footer, slices.Contains(r.inGeoParquet1, node))
	return mapped
}

// plainType looks through extensions, dictionaries and run ends, which Parquet does not keep.
func plainType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return plainType(arrays.Storage(t))
	case *arrow.DictionaryType:
		return plainType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return plainType(t.Encoded())
	}
	return t
}

func childHints(t arrow.DataType) []arrow.Field {
	if nested, ok := plainType(t).(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}
