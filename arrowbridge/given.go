package arrowbridge

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/nested"
)

// ErrNoColumn matches the error for a column or a field that is asked for and is not there: in ReadOptions.Columns, in
// a filter, in the options of a Writer, or as a field of ReadOptions.Schema that is not nullable.
var ErrNoColumn = colpath.ErrMissing

// givenColumns turns a file's columns into those of ReadOptions.Schema. Package conform decides what is allowed and
// converts the values; this only finds the least that must be decoded.
type givenColumns struct {
	schema  *arrow.Schema
	decoded []*arrayNode
	sources []int // for each field of schema, its index in decoded, or conform.Unmatched
	caster  conform.Caster
	// required has the fields that the file allows to be null and the schema does not.
	required []conform.Difference
}

// newGivenColumns also returns the columns that a filter may name.
func newGivenColumns(file *mapping, opts *ReadOptions, mem memory.Allocator) (*givenColumns, namespace, error) {
	g := &givenColumns{schema: opts.Schema, caster: conform.Caster{Allocator: mem}}
	if opts.ByFieldID && slices.ContainsFunc(file.columns, hasFieldIDs) {
		g.caster.Match = byFieldID
	}
	if opts.Columns != nil {
		projection, err := arrays.Project(opts.Schema, opts.Columns)
		if err != nil {
			return nil, namespace{}, err
		}
		g.schema = projection.Schema()
	}
	wanted := g.schema.Fields()
	for _, node := range findColumns(wanted, file.columns, g.caster.Match) {
		source := conform.Unmatched
		if node != nil {
			source = len(g.decoded)
			g.decoded = append(g.decoded, node)
		}
		g.sources = append(g.sources, source)
	}
	if err := g.compare(wanted, file); err != nil {
		return nil, namespace{}, err
	}
	if opts.Filter.IsZero() {
		return g, namespace{}, nil
	}
	return g, givenNamespace(opts.Schema, file, g.caster.Match), nil
}

// compare refuses the fields that cannot be made from the decoded ones, and notes those whose nulls must be checked.
func (g *givenColumns) compare(wanted []arrow.Field, file *mapping) error {
	policy := conform.Policy{
		Match: g.caster.Match, Names: conform.KeepTargetName, Missing: conform.NullIfNullable, Extra: conform.DropExtra,
		Types: conform.CastToTarget, Nulls: conform.KeepRequired,
	}
	for _, d := range conform.Compare(wanted, fieldsOf(g.decoded), policy).Differences {
		switch {
		case d.Kind == conform.Nullable:
			g.required = append(g.required, d)
		case d.Kind == conform.Missing && !d.Allowed:
			var siblings []arrow.Field
			if d.IsTopLevel() && g.caster.Match == nil {
				siblings = file.schema.Fields()
			}
			return fmt.Errorf("a field of the given schema is not nullable, and there is %w", arrays.Missing(d.Path, siblings))
		case !d.Allowed || d.Kind == conform.OtherType && isEncoded(d.Target.Type):
			return fault.Unsupported("column %s is %v, which cannot be read as %v",
				colpath.Format(d.Path...), d.Source.Type, d.Target.Type)
		}
	}
	return nil
}

// isEncoded reports whether t is a dictionary, runs or views, which only decoding makes and no cast does.
func isEncoded(t arrow.DataType) bool { return conform.Plain(t).ID() != arrays.Storage(t).ID() }

// convert makes a batch of the decoded columns. An error about a value has its row in the batch.
func (g *givenColumns) convert(decoded []arrow.ArrayData, rows int) (arrow.RecordBatch, error) {
	batch, err := conform.Assemble(g.schema, int64(rows), func(i int, t arrow.DataType) (arrow.ArrayData, error) {
		if g.sources[i] == conform.Unmatched {
			return conform.Nulls(g.caster.Allocator, t, rows)
		}
		return g.caster.CastField(decoded[g.sources[i]], g.decoded[g.sources[i]].field, g.schema.Field(i))
	})
	if err != nil {
		return nil, err
	}
	for _, field := range g.required {
		if row, found := conform.FindNull(batch, field.Indices); found {
			batch.Release()
			return nil, fault.AtRow(row, "column %s: %w", colpath.Format(field.Path...), nested.ErrNull)
		}
	}
	return batch, nil
}

// findColumns returns, for each wanted field, as much of the file's column as it needs, or nil if there is none.
func findColumns(wanted []arrow.Field, stored []*arrayNode, match conform.Matcher) []*arrayNode {
	found := make([]*arrayNode, len(wanted))
	for i, index := range match.Pair(wanted, fieldsOf(stored)) {
		if index != conform.Unmatched {
			found[i] = stored[index].narrowTo(wanted[i], match)
		}
	}
	return found
}

// narrowTo returns n without the descendants that the wanted type lacks. Where the two are not of one shape it returns
// n, for conform to refuse.
func (n *arrayNode) narrowTo(wanted arrow.Field, match conform.Matcher) *arrayNode {
	if n.isLeaf() {
		return n.inLayoutOf(wanted.Type)
	}
	if conform.Rebuilds(n.field, wanted) || variants.Is(wanted) && !variants.SameShredding(n.field.Type, wanted.Type) {
		return n // Any child may hold a part of a value.
	}
	if variants.Is(n.field) && !variants.Is(wanted) { // The caller asks for its storage.
		storage := *n
		storage.field.Type = arrays.Storage(n.field.Type)
		storage.field.Metadata = arrays.WithoutMeaning(n.field.Metadata)
		n = &storage
	}
	var children []*arrayNode
	storedID := arrays.Storage(n.field.Type).ID()
	switch wanted := conform.Plain(wanted.Type).(type) {
	case *arrow.StructType:
		if storedID != arrow.STRUCT {
			return n
		}
		children = slices.DeleteFunc(findColumns(wanted.Fields(), n.children, match), isNil)
		if len(children) == 0 { // any field tells where the struct is null
			children = []*arrayNode{n.children[0].withFirstLeafOnly()}
		}
	case *arrow.MapType:
		if storedID != arrow.MAP {
			return n
		}
		entries := n.children[0]
		key := entries.children[0]
		value := entries.children[1].narrowTo(wanted.ItemField(), match)
		children = []*arrayNode{entries.withChildren([]*arrayNode{key, value})}
	case arrow.ListLikeType:
		if !n.isList() || storedID == arrow.MAP {
			return n
		}
		children = []*arrayNode{n.children[0].narrowTo(wanted.ElemField(), match)}
	default:
		return n
	}
	return n.withChildren(children)
}

func isNil(n *arrayNode) bool { return n == nil }

func (n *arrayNode) withChildren(children []*arrayNode) *arrayNode {
	if slices.Equal(children, n.children) {
		return n
	}
	changed := *n
	changed.children = children
	changed.field.Type = arrays.WithFields(n.field.Type, fieldsOf(children))
	return &changed
}

// inLayoutOf returns a leaf of text or bytes that is decoded straight into the wanted layout, and any other as it is.
// Decoding checks bytes that are wanted as text.
func (n *arrayNode) inLayoutOf(wanted arrow.DataType) *arrayNode {
	values := wanted
	if dictionary, ok := wanted.(*arrow.DictionaryType); ok {
		values = dictionary.ValueType
	}
	_, isStoredAsBytes := n.valueType().(arrow.BinaryDataType)
	_, isWantedAsBytes := values.(arrow.BinaryDataType)
	if !isStoredAsBytes || !isWantedAsBytes || arrow.TypeEqual(n.field.Type, wanted) {
		return n
	}
	changed := *n
	changed.field.Type = wanted
	return &changed
}

// fieldID returns the id in a field's metadata. Arrow's Parquet libraries write -1 for none.
func fieldID(field arrow.Field) (id int, ok bool) {
	text, _ := field.Metadata.GetValue(fieldIDKey)
	id, err := strconv.Atoi(text)
	return id, err == nil && id >= 0
}

func hasFieldIDs(n *arrayNode) bool {
	_, ok := fieldID(n.field)
	return ok || slices.ContainsFunc(n.children, hasFieldIDs)
}

// byFieldID is a conform.Matcher. A field that has no id is paired by name, with one that no id has claimed.
func byFieldID(wanted, stored []arrow.Field) []int {
	indexOf := make(map[int]int, len(stored))
	for i, field := range slices.Backward(stored) {
		if id, ok := fieldID(field); ok {
			indexOf[id] = i
		}
	}
	indices := conform.ByName(wanted, stored)
	isClaimed := make([]bool, len(stored))
	var unnumbered []int
	for i, field := range wanted {
		id, hasID := fieldID(field)
		index, found := indexOf[id]
		switch {
		case !hasID:
			unnumbered = append(unnumbered, i)
		case found && !isClaimed[index]:
			indices[i] = index
			isClaimed[index] = true
		default:
			indices[i] = conform.Unmatched
		}
	}
	for _, i := range unnumbered {
		if indices[i] != conform.Unmatched && isClaimed[indices[i]] {
			indices[i] = conform.Unmatched
		}
	}
	return indices
}
