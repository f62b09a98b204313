package arrowbridge

import (
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/pqcore"
)

// footerEntries are the keys and values that a Writer puts in a footer besides its schema's.
type footerEntries struct {
	given map[string]string // by the options, for every file
	added map[string]string // by SetMetadata, for this one
	usual []pqcore.KeyValue // the result for a file that has nothing of its own, once it is known

	secret []string // the columns whose values no entry may describe
}

// encode maps the schema again, because the rows may have changed what the hint must say.
func (f *footerEntries) encode(
	schema *arrow.Schema, leaves []leafWriter, extents map[string]*geometry.Extent,
) ([]pqcore.KeyValue, error) {
	changesHint := slices.ContainsFunc(leaves, func(leaf leafWriter) bool { return leaf.categories.overflowed })
	isUsual := len(f.added) == 0 && !changesHint && extents == nil
	if isUsual && f.usual != nil {
		return f.usual, nil
	}
	mapper := schemaWriter{written: leaves}
	_, hints, err := mapper.fields(schema.Fields())
	if err != nil {
		return nil, err
	}
	own := schemameta.WithOrder(schemameta.Fit(schema).Metadata(), nil) // the row groups hold the order
	own = schemameta.Measured(own, extents)
	given := maps.Clone(f.given)
	maps.Copy(given, f.added)
	entries, err := footerMetadata(hints, own, given, f.secret)
	if err == nil && isUsual {
		f.usual = entries
	}
	return entries, err
}

// SetMetadata puts an entry in the footer, over one with the same key from the schema, the options or an earlier call.
// It suits what is known only after the rows, such as a checksum or an offset in a queue. Call it before Close.
// Text that is not UTF-8 is refused, and leaves the Writer usable.
func (w *Writer) SetMetadata(key, value string) error {
	if w.err != nil {
		return w.err
	}
	if w.footer.added == nil {
		w.footer.added = map[string]string{}
	}
	return setText(w.footer.added, key, value, w.repairsText)
}

// Footer describes the file that Close has finished: its row groups, and the offset, sizes, counts and statistics of
// each chunk. It reads nothing back, so the result cannot give pages. It stays valid after Reset.
func (w *Writer) Footer() (*pqcore.File, error) { return w.file.Footer() }
