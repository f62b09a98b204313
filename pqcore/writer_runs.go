package pqcore

import (
	"github.com/chevron/chevron/internal/pool"
	"github.com/chevron/chevron/simd"
)

// The levels of a sparse column are staged as runs, so that its nulls take neither memory nor time until a page is cut.
//
//	staged entries:  ├── runs, packed ──┼── rep and def, one for each ──┤

// A levelRun is consecutive entries with the same levels.
type levelRun struct {
	rep, def uint16
	count    int
}

const levelRunSize = 16

// addNulls appends rows that each have one entry, with a definition level below the column's highest.
func (s *staging) addNulls(rows int, level uint16) {
	s.rows += rows
	// Packing reads all the loose levels, which a few nulls would not make up for.
	const looseForEachNull = 16
	if s.entries <= looseForEachNull*rows && s.pack() {
		s.addRun(levelRun{def: level, count: rows})
		return
	}
	if s.column.MaxRep > 0 {
		s.rep = pool.Reserve(s.pool, s.rep, rows)[:s.entries+rows]
		clear(s.rep[s.entries:])
	}
	simd.Fill(s.extendDef(rows), level)
	s.entries += rows
}

func (s *staging) addRun(run levelRun) {
	s.packed += run.count
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].rep == run.rep && s.runs[last].def == run.def {
		s.runs[last].count += run.count
		return
	}
	s.runs = append(s.runs, run)
}

// runAt returns the run of loose levels that starts at an entry.
func (s *staging) runAt(entry int) levelRun {
	run := levelRun{def: uint16(s.column.MaxDef), count: s.entries - entry}
	if s.def != nil {
		run.def = s.def[entry]
		if s.rep == nil {
			run.count = leadingRun(s.def[entry:])
		}
	}
	if s.rep != nil {
		run.rep = s.rep[entry]
		run.count = 1
		for i := entry + 1; i < s.entries && s.rep[i] == run.rep && (s.def == nil || s.def[i] == run.def); i++ {
			run.count++
		}
	}
	return run
}

// leadingRun returns how many levels equal the first.
func leadingRun(levels []uint16) int {
	for i, level := range levels {
		if level != levels[0] {
			return i
		}
	}
	return len(levels)
}

// countRuns returns how many runs all the staged levels make, or a number over most.
func (s *staging) countRuns(most int) int {
	count := len(s.runs)
	for entry := 0; entry < s.entries && count <= most; {
		run := s.runAt(entry)
		continues := entry == 0 && count > 0 && s.runs[count-1].rep == run.rep && s.runs[count-1].def == run.def
		if !continues {
			count++
		}
		entry += run.count
	}
	return count
}

// mostRuns returns how many runs take no more memory than the staged entries would with a level each.
func (s *staging) mostRuns() int { return 2 * (s.packed + s.entries) / levelRunSize }

// pack turns the loose levels into runs if that saves memory, and reports whether none are left.
func (s *staging) pack() bool {
	if s.entries == 0 {
		s.releaseLevels()
		return true
	}
	if s.countRuns(s.mostRuns()) > s.mostRuns() {
		return false
	}
	for entry := 0; entry < s.entries; {
		run := s.runAt(entry)
		s.addRun(run)
		entry += run.count
	}
	s.releaseLevels()
	return true
}

// unpack gives every entry its own levels again. It must come before any page is cut.
func (s *staging) unpack() {
	if s.packed == 0 {
		return
	}
	entries := s.packed + s.entries
	var rep []uint16
	if s.column.MaxRep > 0 {
		rep = pool.Make[uint16](s.pool, entries)
		copy(rep[s.packed:], s.rep)
	}
	def := pool.Make[uint16](s.pool, entries)
	if s.def == nil {
		simd.Fill(def[s.packed:], uint16(s.column.MaxDef))
	}
	copy(def[s.packed:], s.def)
	at := 0
	for _, run := range s.runs {
		simd.Fill(def[at:][:run.count], run.def)
		if rep != nil {
			simd.Fill(rep[at:][:run.count], run.rep)
		}
		at += run.count
	}
	s.releaseLevels()
	s.rep = rep
	s.def = def
	s.entries = entries
	s.runs = s.runs[:0]
	s.packed = 0
}

// releaseLevels drops the loose levels.
func (s *staging) releaseLevels() {
	pool.Release(s.pool, s.rep)
	pool.Release(s.pool, s.def)
	s.rep = nil
	s.def = nil
	s.entries = 0
}

// settleLevels packs the levels of a sparse column, and returns the memory that they take. That follows from the rows
// alone, whether or not their nulls came as runs.
func (s *staging) settleLevels() int {
	entries := s.packed + s.entries
	values := s.values.Len() + s.stashed()
	for i := range s.fullBuffers {
		values += s.fullBuffers[i].Len()
	}
	if values < s.mostRuns() && s.pack() && len(s.runs) <= s.mostRuns() {
		return levelRunSize * len(s.runs)
	}
	size := 0
	if values < entries {
		size += 2 * entries
	}
	if s.column.MaxRep > 0 {
		size += 2 * entries
	}
	return size
}
