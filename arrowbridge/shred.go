package arrowbridge

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/nested"
	"github.com/chevron/chevron/pqcore"
	"github.com/chevron/chevron/simd"
)

// A leafWriter is one Parquet column, and the way to it from a batch.
type leafWriter struct {
	path   []pathElement
	column *pqcore.Column
	out    *pqcore.ColumnWriter

	categories categories
}

// nullLevel reports whether every row of a column is null at the same place on the way to the leaf, and gives the
// definition level of that. Such rows need no shredding.
func (leaf *leafWriter) nullLevel(data arrow.ArrayData) (level int, isNull bool) {
	for depth, element := range leaf.path {
		id := arrays.Storage(data.DataType()).ID()
		switch {
		case id == arrow.DICTIONARY || id == arrow.RUN_END_ENCODED: // A dictionary counts even if no row uses it.
			return 0, false
		case data.NullN() == data.Len():
			return level, element.optional && !leaf.hasDictionary(data, depth)
		case id != arrow.STRUCT || data.NullN() != 0:
			return 0, false
		case element.optional:
			level++
		}
		data = data.Children()[leaf.path[depth+1].index]
	}
	return 0, false
}

// hasDictionary reports whether there may be one from the array at a depth down to the leaf.
func (leaf *leafWriter) hasDictionary(data arrow.ArrayData, depth int) bool {
	for ; ; depth++ {
		if id := arrays.Storage(data.DataType()).ID(); id == arrow.DICTIONARY || id == arrow.RUN_END_ENCODED {
			return true
		}
		if depth == len(leaf.path)-1 {
			return false
		}
		data = data.Children()[leaf.path[depth+1].index]
	}
}

// A shredder takes arrays apart for one leaf at a time, so leaves can be written in parallel.
type shredder struct {
	vectorMaker
	vector pqcore.Vector // that shred returns
	levels nested.Shredder
	held   []arrow.ArrayData // the arrays made on the way down, which the Vector may point into

	rehearsing bool // whether the leaf must be left as it is
}

// write gives leaf some rows of its top-level column. checksText is false if their text is known to be valid.
func (s *shredder) write(leaf *leafWriter, data arrow.ArrayData, from, to int, checksText bool) error {
	defer s.clear()
	v, err := s.shred(leaf, data, from, to)
	if err == nil && checksText {
		err = checkWrittenText(leaf.column, v)
	}
	if err != nil {
		return cannotWrite(leaf, err)
	}
	if s.rehearsing {
		return nil
	}
	return leaf.out.Write(v)
}

// rehearse returns the error that write would find in some rows, and writes nothing.
func (s *shredder) rehearse(leaf *leafWriter, data arrow.ArrayData, from, to int) error {
	s.rehearsing = true
	defer func() { s.rehearsing = false }()
	return s.write(leaf, data, from, to, true)
}

func (s *shredder) clear() {
	releaseAll(s.held)
	s.held = s.held[:0]
	s.vector = pqcore.Vector{}
	s.release()
}

// A nullAboveError is a null in a required field at some depth of a leaf's path.
type nullAboveError struct{ depth int }

func (nullAboveError) Error() string { return nested.ErrNull.Error() }
func (nullAboveError) Unwrap() error { return nested.ErrNull }

// cannotWrite names the field that an error is about, which for a null need not be the leaf.
func cannotWrite(leaf *leafWriter, err error) error {
	path := leaf.path
	if null, ok := errors.AsType[nullAboveError](err); ok {
		path = path[:null.depth+1]
	}
	return fmt.Errorf("cannot write column %s: %w", pathName(path), err)
}

// shred walks from a column down to one leaf, and returns its values and levels. They last until s is released.
func (s *shredder) shred(leaf *leafWriter, data arrow.ArrayData, from, to int) (*pqcore.Vector, error) {
	rows := to - from
	isNested := len(leaf.path) > 1
	if isNested {
		s.levels.Reset(rows)
	}
	v := &s.vector
	for depth, element := range leaf.path {
		own, children, err := s.enter(leaf, data, from, to)
		if err != nil {
			return nil, err
		}
		*v = flatVector(own)
		err = s.applyNulls(v, element.optional, isNested)
		if errors.Is(err, nested.ErrNull) {
			return nil, nullAboveError{depth}
		}
		if err != nil {
			return nil, err
		}
		if depth == len(leaf.path)-1 {
			data = own
			break
		}
		data = children[leaf.path[depth+1].index]
		from, to, err = s.descend(own)
		if err != nil {
			return nil, err
		}
	}
	if isNested {
		v.Rows = rows
		v.ValidOffset = 0
		v.Rep, v.Def, v.Valid = s.levels.Levels()
	}
	if err := s.fill(v, leaf.column, data); err != nil {
		return nil, err
	}
	return v, nil
}

// applyNulls adds an array's nulls to the levels. A flat column needs no levels, so its nulls are only checked.
func (s *shredder) applyNulls(v *pqcore.Vector, optional, isNested bool) error {
	if isNested {
		return s.levels.Nulls(v.Valid, v.ValidOffset, optional)
	}
	if !optional && v.Valid != nil && simd.CountBits(v.Valid, v.ValidOffset, v.Len) < v.Len {
		return nested.ErrNull
	}
	return nil
}

// hold keeps an array until the end of the current write.
func (s *shredder) hold(data arrow.ArrayData) arrow.ArrayData {
	s.held = append(s.held, data)
	return data
}

// enter returns some slots of data, expanded, and the children that go with them.
func (s *shredder) enter(
	leaf *leafWriter, data arrow.ArrayData, from, to int,
) (own arrow.ArrayData, children []arrow.ArrayData, err error) {
	switch {
	case from == 0 && to == data.Len(): // all of it needs no slice
	case arrays.Storage(data.DataType()).ID() == arrow.STRUCT:
		// A slice would retain every field, once for each leaf.
		nulls := 0
		if data.NullN() != 0 {
			nulls = array.UnknownNullCount
		}
		own = array.NewData(data.DataType(), to-from, data.Buffers(), nil, nulls, data.Offset()+from)
		return s.hold(own), data.Children(), nil
	default:
		data = s.hold(array.NewSliceData(data, int64(from), int64(to)))
	}
	if own, err = s.expand(leaf, data); err != nil {
		return nil, nil, err
	}
	return own, own.Children(), nil
}

// expand resolves dictionaries, run ends and list views, which may be inside each other, until data is none of them.
func (s *shredder) expand(leaf *leafWriter, data arrow.ArrayData) (arrow.ArrayData, error) {
	for {
		if err := s.seedDictionary(leaf, data); err != nil {
			return nil, err
		}
		expanded, err := arrays.Expand(s.pool, data)
		if expanded == nil || err != nil {
			return data, err
		}
		data = s.hold(expanded)
	}
}

// A dictionary of more than maxCategories values is only a way to save space, unless it is ordered.
const maxCategories = 4096

// seedDictionary starts the chunk's dictionary with that of an Arrow array. That keeps its order and the values that
// no row has, which matter as the categories of a data frame.
func (s *shredder) seedDictionary(leaf *leafWriter, data arrow.ArrayData) error {
	t, ok := arrays.Storage(data.DataType()).(*arrow.DictionaryType)
	if !ok {
		return nil
	}
	dictionary := arrays.Dictionary(data)
	if _, isLeaf := leafNode(arrays.Storage(t.ValueType)); !isLeaf {
		return nil
	}
	isNew := s.rehearsing || leaf.categories.add(t, dictionary)
	isCategorical := t.Ordered || dictionary.Len() <= maxCategories
	if !isNew || !isCategorical {
		return nil
	}
	v := flatVector(dictionary)
	if err := s.fill(&v, leaf.column, dictionary); err != nil {
		return err
	}
	if err := checkWrittenText(leaf.column, &v); err != nil {
		return fmt.Errorf("in its dictionary, %w", err)
	}
	if s.rehearsing {
		return nil
	}
	return leaf.out.Seed(&v)
}

// descend moves the levels from a struct or list to its child, and returns the child's slots that belong to data.
func (s *shredder) descend(data arrow.ArrayData) (from, to int, err error) {
	from = data.Offset()
	to = data.Offset() + data.Len()
	switch t := arrays.Storage(data.DataType()).(type) {
	case *arrow.StructType:
		return from, to, nil
	case *arrow.FixedSizeListType:
		size := int(t.Len())
		offsets := s.makeOffsets(data.Len())
		for i := range offsets {
			offsets[i] = int32(i * size)
		}
		return from * size, to * size, nested.List(&s.levels, offsets)
	}
	if data.Len() == 0 { // an empty array need not have offsets
		return 0, 0, nested.List(&s.levels, []int32{0})
	}
	from, to = arrays.OffsetRange(data, 0, data.Len())
	if arrays.HasLargeOffsets(data) {
		return from, to, nested.List(&s.levels, arrays.Offsets[int64](data))
	}
	return from, to, nested.List(&s.levels, arrays.Offsets[int32](data))
}
