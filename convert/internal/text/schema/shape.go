// Package schema decides the columns of text input. A Shape is what is known about the input, and a Planner combines
// it with the user's options into a tree of Columns, the plan that the readers follow.
package schema

import (
	"cmp"
	"slices"

	"github.com/chevron/chevron/internal/text/values"
)

// An object's keys are data, and make a map, if there are over alwaysMap of them, or over oftenMap and the average key
// is in under one object in mapRarity.
const (
	oftenMap  = 200
	alwaysMap = 10_000
	mapRarity = 10
)

// An Origin is where a key was first seen: a byte of a JSON file, or a column of a CSV file.
type Origin struct {
	File     int
	Position int64
}

func (o Origin) compare(p Origin) int {
	if o.File != p.File {
		return cmp.Compare(o.File, p.File)
	}
	return cmp.Compare(o.Position, p.Position)
}

// A Shape is what is known about the values at one path. Shapes merge associatively.
type Shape struct {
	values.Facts
	Key    string
	Origin Origin

	Fields []*Shape // of objects
	Values *Shape   // in place of Fields, once the keys have proved to be data
	Item   *Shape   // of arrays

	Objects, Members int64 // how many objects there were, and how many keys in all

	Root      bool // never becomes a map
	Semicolon bool // on the root: some file has that delimiter
	Needed    bool // the column is kept even without values
	Twin      bool `json:",omitempty"` // some header also has another spelling of this key

	isProse bool              // its first rows were words, so the rest are not counted
	byKey   map[string]*Shape // an index of the first Fields, so that the exported fields are the whole state
}

// Field returns the shape of the values under a key, which is added if it is new.
func (s *Shape) Field(key []byte, origin Origin) *Shape {
	if f := s.find(key); f != nil {
		return f
	}
	if s.Values != nil || len(s.Fields) == alwaysMap && !s.Root {
		return s.AsMap()
	}
	f := &Shape{Key: string(key), Origin: origin}
	s.Fields = append(s.Fields, f)
	return f
}

func (s *Shape) find(key []byte) *Shape {
	if s.byKey == nil {
		s.byKey = map[string]*Shape{}
	}
	for _, f := range s.Fields[len(s.byKey):] {
		s.byKey[f.Key] = f
	}
	return s.byKey[string(key)]
}

// Items returns the shape of what arrays hold.
func (s *Shape) Items() *Shape {
	if s.Item == nil {
		s.Item = new(Shape)
	}
	return s.Item
}

// AsMap forgets the keys for good, and returns the shape of all their values.
func (s *Shape) AsMap() *Shape {
	if s.Values == nil {
		s.Values = new(Shape)
		for _, f := range s.Fields {
			s.Values.Merge(f)
		}
		s.Fields = nil
		s.byKey = nil
	}
	return s.Values
}

// keysAreData reports whether the objects at this path are better held in a map than in a struct.
func (s *Shape) keysAreData() bool {
	return s.Values != nil || !s.Root && len(s.Fields) > oftenMap && s.hasRareKeys()
}

func (s *Shape) hasRareKeys() bool { return s.Members*mapRarity < int64(len(s.Fields))*s.Objects }

// keys counts the fields at any depth below a shape, which may be nil.
func (s *Shape) keys() int {
	if s == nil {
		return 0
	}
	keys := len(s.Fields) + s.Item.keys() + s.Values.keys()
	for _, f := range s.Fields {
		keys += f.keys()
	}
	return keys
}

// Merge adds what other knows, and reports whether more than the counts changed.
func (s *Shape) Merge(other *Shape) (changed bool) {
	changed = s.Facts.Merge(other.Facts)
	if other.Semicolon && !s.Semicolon || other.Needed && !s.Needed || other.Twin && !s.Twin {
		changed = true
	}
	s.Objects += other.Objects
	s.Members += other.Members
	s.Semicolon = s.Semicolon || other.Semicolon
	s.Needed = s.Needed || other.Needed
	s.Twin = s.Twin || other.Twin
	if other.Item != nil && s.Items().Merge(other.Item) {
		changed = true
	}
	if other.Values != nil && s.AsMap().Merge(other.Values) {
		changed = true
	}
	keys := len(s.Fields)
	for _, f := range other.Fields {
		own := s.Field([]byte(f.Key), f.Origin)
		if f.Origin.compare(own.Origin) < 0 {
			own.Origin = f.Origin
		}
		if own.Merge(f) {
			changed = true
		}
	}
	return changed || len(s.Fields) != keys
}

// ForgetScalars forgets the values that hold no others, and keeps the keys.
func (s *Shape) ForgetScalars() {
	s.walk(func(s *Shape) {
		if !s.Has(values.IsObject | values.IsArray) {
			s.Facts = values.Facts{}
		}
	})
}

// ForgetCounts prepares the census of each column for a pass that reads the same rows again.
func (s *Shape) ForgetCounts() {
	for _, f := range s.Fields {
		f.Census.ForgetCounts()
	}
}

// MarkProse exempts from the census the columns that are plainly text so far, which then cost nothing to watch.
// isFull says that every value so far was counted. Otherwise a column that began with a type is passed over, since its
// counts depend on when the workers learned that it is text.
func (s *Shape) MarkProse(isFull bool) {
	for _, f := range s.Fields {
		if f.Census.IsProse() && (isFull || !beganTyped(&f.Facts)) {
			f.isProse = true
		}
	}
}

// ShiftLines adds to the line of every example.
func (s *Shape) ShiftLines(by int64) {
	s.walk(func(s *Shape) {
		for i := range s.Examples {
			s.Examples[i].Line += by
		}
	})
}

// ShiftFiles adds to the number of every file. It reports whether the shape is sound for so many files, as one that
// was decoded need not be.
func (s *Shape) ShiftFiles(by, files int) (sound bool) {
	sound = true
	s.walk(func(s *Shape) {
		sound = sound && !slices.Contains(s.Fields, nil)
		s.Origin.File += by
		for i := range s.Examples {
			file := &s.Examples[i].File
			sound = sound && *file >= 0 && *file < files
			*file += by
		}
	})
	return sound
}

func (s *Shape) walk(visit func(*Shape)) {
	if s == nil {
		return
	}
	visit(s)
	for _, f := range s.Fields {
		f.walk(visit)
	}
	s.Values.walk(visit)
	s.Item.walk(visit)
}

// ordered returns the fields as they were first seen.
func (s *Shape) ordered() []*Shape {
	s.find(nil) // completes the index, which relies on the order of Fields until then
	slices.SortStableFunc(s.Fields, func(a, b *Shape) int { return a.Origin.compare(b.Origin) })
	return s.Fields
}
