package dataset

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/dataset/internal/hive"
	"github.com/chevron/chevron/dataset/internal/scan"
	"github.com/chevron/chevron/dataset/internal/widen"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/predicate"
)

// A folderFilter rules out folders before anything has told the types of their columns. So a test must fail under every
// type that the folder's value can have and that the test's literals suit. It is not safe for concurrent use.
type folderFilter struct {
	filter filter.Expr
	bound  map[typedTest]*predicate.Bound // nil where the literals do not suit
}

type typedTest struct {
	scan.Test
	t arrow.DataType
}

var (
	integerTypes = []arrow.DataType{arrow.BinaryTypes.String, &arrow.Decimal256Type{Precision: 76}}
	otherTypes   = []arrow.DataType{
		arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean, arrow.FixedWidthTypes.Date32,
		arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, &arrow.Decimal256Type{Precision: 76, Scale: 38},
		&arrow.TimestampType{Unit: arrow.Microsecond}, &arrow.TimestampType{Unit: arrow.Nanosecond},
		arrow.FixedWidthTypes.Timestamp_us, arrow.FixedWidthTypes.Timestamp_ns,
	}
)

func newFolderFilter(e filter.Expr) *folderFilter {
	if e.IsZero() {
		return nil
	}
	return &folderFilter{e, map[typedTest]*predicate.Bound{}}
}

func (f *folderFilter) mayMatch(keys []string, values []hive.Value) bool {
	return f == nil || scan.Specialize(f.filter, func(test scan.Test) filter.Expr {
		if i := slices.Index(keys, test.Path()[0]); i >= 0 && !f.mayPass(test, values[i]) {
			return scan.Never
		}
		return scan.Always
	}) != scan.Never
}

func (f *folderFilter) mayPass(test scan.Test, value hive.Value) bool {
	types := otherTypes
	if value != nil && isInteger(*value) { // no float is spelt so, and floats would blur long keys
		types = integerTypes
	}
	tried := false
	for _, t := range types {
		bound, known := f.bound[typedTest{test, t}]
		if !known {
			bound = bindAlone(test.On(test.Path()), arrow.Field{Name: test.Path()[0], Type: t, Nullable: true})
			f.bound[typedTest{test, t}] = bound
		}
		if bound == nil {
			continue
		}
		if data, err := hive.Parse(value, t); err == nil {
			if mask, err := bound.Evaluate(1, []arrow.ArrayData{data}); err != nil || mask[0] != 0 {
				return true
			}
			tried = true
		}
	}
	return !tried
}

func isInteger(text string) bool {
	for i, c := range text {
		if (c < '0' || c > '9') && (c != '-' || i > 0) {
			return false
		}
	}
	return true
}

// bindAlone returns nil for a filter that does not suit the column. The reader will say why.
func bindAlone(e filter.Expr, column arrow.Field) *predicate.Bound {
	bound, _ := predicate.Bind(e, arrow.NewSchema([]arrow.Field{column}, nil))
	return bound
}

// wantedBuckets returns the buckets that may hold a match, or nil for all.
func wantedBuckets(e filter.Expr, l layout) map[int]bool {
	const maxHashes = 1 << 16
	hashes := []int32{hive.Seed}
	for _, column := range l.bucketBy {
		values, ok := possibleValues(e, column)
		if !ok || len(hashes)*len(values) > maxHashes {
			return nil
		}
		var next []int32
		for _, value := range values {
			repeated, err := widen.Repeat(memory.DefaultAllocator, value, 0, len(hashes))
			if err != nil {
				return nil
			}
			next = append(next, hashes...)
			hive.Hash(next[len(next)-len(hashes):], repeated)
		}
		hashes = next
	}
	wanted := map[int]bool{}
	for _, hash := range hashes {
		wanted[int(hive.Bucket(hash, l.buckets))] = true
	}
	return wanted
}

// possibleValues lists what a column can hold in a matching row, if the filter leaves it only a list. It poses as a
// Bloom filter that holds nothing: if no row can match then, a match needs one of the values that were asked about.
func possibleValues(e filter.Expr, column arrow.Field) (values []arrow.ArrayData, ok bool) {
	bound := bindAlone(scan.Specialize(e, func(test scan.Test) filter.Expr {
		if test.Path()[0] != column.Name {
			return scan.Always
		}
		return test.On(test.Path())
	}), column)
	var asked []hive.Value
	probed := predicate.Bounds{NoNulls: true, MayHold: func(value arrow.ArrayData) bool {
		asked = append(asked, hive.Format(value, 0))
		return false
	}}
	if bound == nil || bound.MayMatch(func(int) predicate.Bounds { return probed }) {
		return nil, false
	}
	if bound.MayMatch(func(int) predicate.Bounds { return predicate.Bounds{AllNull: true} }) {
		asked = append(asked, nil)
	}
	for _, text := range asked {
		value, err := hive.Parse(text, column.Type)
		if err != nil {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}
