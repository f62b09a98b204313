package pqcore

import (
	"sort"

	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/internal/unsafecast"
	"github.com/chevron/chevron/pqcore/internal/encoding"
	"github.com/chevron/chevron/simd"
)

// shreddedRows are whole rows of a column as Parquet stores them: levels, and values without the nulls.
type shreddedRows struct {
	rows, entries int
	rep           []uint16
	def           []uint16 // nil while every entry has a value
	values        encoding.Values
}

// size is what counts against the size of a page.
func (r *shreddedRows) size() int { return r.values.PlainSize() + len(r.rep) }

// split returns views of the first entries and of the rest.
func (r *shreddedRows) split(rows, entries, values int) (head, tail shreddedRows) {
	head = shreddedRows{rows: rows, entries: entries, values: r.values.Slice(0, values)}
	tail = shreddedRows{rows: r.rows - rows, entries: r.entries - entries, values: r.values.Slice(values, r.values.Len())}
	if r.rep != nil {
		head.rep, tail.rep = r.rep[:entries], r.rep[entries:]
	}
	if r.def != nil {
		head.def, tail.def = r.def[:entries], r.def[entries:]
	}
	return head, tail
}

// cutRows splits after some rows.
func (r *shreddedRows) cutRows(rows, maxDef int) (head, tail shreddedRows) {
	entries := rows
	if r.rep != nil {
		entries, _ = firstRows(r.rep, rows)
	}
	if r.def == nil {
		return r.split(rows, entries, entries)
	}
	return r.split(rows, entries, countLevels(r.def[:entries], maxDef))
}

// cutPage splits after the first row that reaches either limit, or at the end.
func (r *shreddedRows) cutPage(maxRows, maxSize, maxDef int) (head, tail shreddedRows) {
	head, tail = r.cutRows(min(maxRows, r.rows), maxDef)
	if head.size() < maxSize {
		return head, tail
	}
	return r.cutRows(sort.Search(head.rows, func(rows int) bool {
		first, _ := r.cutRows(rows, maxDef)
		return first.size() >= maxSize
	}), maxDef)
}

// staging owns the rows that are in no page yet. Pages are cut from it, so they do not depend on how rows arrived.
type staging struct {
	shreddedRows
	column *Column
	pool   *pool.Pool

	// The levels of the first entries may be packed into runs. Those are then not in rep, def and entries.
	runs   []levelRun
	packed int // entries

	// Until the rows make a page, a buffer of values that fills up is set aside here, and a new one is started.
	// Growing it would copy it, which with thousands of columns misses the cache each time.
	fullBuffers []encoding.Values
	fullSize    int

	// In a table of very many columns, 8-byte numbers are set aside here instead. It is nil in any other.
	stash *encoding.Stash
}

func (s *staging) size() int {
	size := s.valueSize() + len(s.rep)
	if s.column.MaxRep > 0 {
		size += s.packed
	}
	return size
}

// valueSize returns the size of all the values in the PLAIN encoding.
func (s *staging) valueSize() int { return s.values.PlainSize() + s.fullSize + 8*s.stashed() }

// stashed returns how many values are in the stash.
func (s *staging) stashed() int {
	if s.stash == nil {
		return 0
	}
	return s.stash.Len()
}

// held returns the most memory that the rows take. What the stash saves depends on how they arrived, so it is ignored.
func (s *staging) held() int { return s.valueSize() + s.settleLevels() }

// addWaiting is add for rows that will not be in a page at once. Their values have the given size.
func (s *staging) addWaiting(v *Vector, values, size int) {
	const leastStashed = 64 // values, which make up for the header of a block
	switch {
	case s.stash == nil:
		s.makeRoom(size)
		s.add(v, values)
	case values == v.Len && values >= leastStashed && len(s.values.Data) == 0:
		s.addLevels(v, values)
		s.stash.Append(v.Data[:size])
	default:
		s.add(v, values)
		if s.values.Len() >= leastStashed {
			s.stash.Append(s.values.Data)
			s.values.Release()
		}
	}
}

// makeRoom makes room for n more bytes of values in a new buffer, if this one lacks it.
func (s *staging) makeRoom(n int) {
	const minBufferSize = 2 << 10
	if len(s.values.Data) < minBufferSize || n+encoding.Slack <= cap(s.values.Data)-len(s.values.Data) {
		return
	}
	s.fullBuffers = append(s.fullBuffers, s.values)
	s.fullSize += s.values.PlainSize()
	s.values.Data = pool.Reserve[byte](s.pool, nil, max(n, s.fullSize/4)+encoding.Slack)
	s.values.Offsets = nil
}

// joinBuffers moves all the values into one buffer. It must come before any page is cut.
func (s *staging) joinBuffers() {
	if len(s.fullBuffers) == 0 && s.stashed() == 0 {
		return
	}
	buffers := append(s.fullBuffers, s.values)
	s.values.Data = pool.Reserve[byte](s.pool, nil, s.size()+encoding.Slack)
	s.values.Offsets = nil
	if s.stash != nil {
		s.stash.MoveTo(&s.values)
	}
	for _, buffer := range buffers {
		appendValues(&s.values, &Vector{Len: buffer.Len(), Data: buffer.Data, Offsets: buffer.Offsets}, buffer.Len())
		buffer.Release()
	}
	s.fullBuffers = nil
	s.fullSize = 0
}

func (s *staging) release() {
	if s.stash != nil {
		s.stash.Release()
	}
	for i := range s.fullBuffers {
		s.fullBuffers[i].Release()
	}
	s.values.Release()
	s.values.Data = nil
	s.values.Offsets = nil
	s.fullBuffers = nil
	s.fullSize = 0
	s.releaseLevels()
	s.runs = nil
	s.packed = 0
	s.shreddedRows = shreddedRows{values: s.values}
}

// keep drops all but tail, a view of the end of s.
func (s *staging) keep(tail shreddedRows) {
	if tail.entries == s.entries {
		return
	}
	s.rows = tail.rows
	s.entries = tail.entries
	s.rep = s.rep[:copy(s.rep, tail.rep)]
	s.def = s.def[:copy(s.def, tail.def)]
	s.values.Data = s.values.Data[:copy(s.values.Data, tail.values.Bytes())]
	s.values.Offsets = s.values.Offsets[:copy(s.values.Offsets, tail.values.Offsets)]
	if len(s.values.Offsets) > 0 {
		base := s.values.Offsets[0]
		for i := range s.values.Offsets {
			s.values.Offsets[i] -= base
		}
	}
}

// add appends a Vector that check has passed.
func (s *staging) add(v *Vector, values int) {
	s.addLevels(v, values)
	appendValues(&s.values, v, values)
}

// addLevels is add without the values.
func (s *staging) addLevels(v *Vector, values int) {
	column := s.column
	entries := v.Len
	if column.hasLevels() {
		entries = len(v.Def)
	}
	if column.MaxRep > 0 {
		s.rep = append(pool.Reserve(s.pool, s.rep, entries), v.Rep...)
	}
	if s.def != nil || values < entries {
		def := s.extendDef(entries)
		if column.hasLevels() {
			copy(def, v.Def)
		} else {
			validityToLevels(def, v.Valid, v.ValidOffset)
		}
	}
	s.rows += v.Rows
	s.entries += entries
}

// extendDef adds n definition levels that hold anything, and returns them.
func (s *staging) extendDef(n int) []uint16 {
	if s.def == nil {
		s.def = pool.Make[uint16](s.pool, s.entries+n)[:s.entries]
		simd.Fill(s.def, uint16(s.column.MaxDef))
	}
	s.def = pool.Reserve(s.pool, s.def, n)[:s.entries+n]
	return s.def[s.entries:]
}

// validityToLevels writes a definition level of 0 or 1 for each bit of valid from offset.
func validityToLevels(def []uint16, valid []byte, offset int) {
	if valid == nil {
		simd.Fill(def, 1)
		return
	}
	for ; offset%8 != 0 && len(def) > 0; offset, def = offset+1, def[1:] {
		def[0] = uint16(bitmap.Load(valid, offset, 1))
	}
	simd.Unpack(def, valid[offset/8:], 1)
}

// appendValues appends the n slots of v that hold values.
func appendValues(dst *encoding.Values, v *Vector, n int) {
	switch width := dst.Width; {
	case n == 0:
	case n == v.Len && width > 0:
		copy(dst.Extend(n*width), v.Data)
	case width == 4:
		compactWords[uint32](dst.Extend(4*n), v)
	case width == 8:
		compactWords[uint64](dst.Extend(8*n), v)
	case width > 0:
		out := dst.Extend(n * width)
		v.eachRun(func(from, to int) { out = out[copy(out, v.Data[from*width:to*width]):] })
	default:
		appendByteArrays(dst, v, n)
	}
}

// compactWords copies the slots of v that hold values to dst.
func compactWords[T uint32 | uint64](dst []byte, v *Vector) {
	simd.Compact(unsafecast.Slice[T](dst), unsafecast.Slice[T](v.Data)[:v.Len], v.Valid, v.ValidOffset)
}

func appendByteArrays(dst *encoding.Values, v *Vector, n int) {
	ends := dst.ExtendOffsets(n)
	// Null slots are nearly always empty, so the bytes of many runs go in one copy.
	from, to := v.Offsets[0], v.Offsets[0]
	flush := func() { copy(dst.Extend(int(to-from)), v.Data[from:to]) }
	v.eachRun(func(first, end int) {
		if start := v.Offsets[first]; start != to {
			flush()
			from = start
		}
		shift := int32(len(dst.Data)) - from
		out := ends[:end-first]
		for i, offset := range v.Offsets[first+1:][:len(out)] {
			out[i] = offset + shift
		}
		to = v.Offsets[end]
		ends = ends[len(out):]
	})
	flush()
}
