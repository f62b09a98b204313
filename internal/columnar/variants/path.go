package variants

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

// A Step leads to the value of a key in an object, or to an element of an array.
type Step struct {
	Key     string
	Index   int64 // from 1, or back from -1
	IsIndex bool
}

// A Path leads from a Variant to a value inside it. An empty one means the Variant itself.
type Path []Step

// Keys returns the path through objects with these keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// IsStorage reports whether a type is laid out as a Variant. Paths lead into such a struct even if its field has no
// mark, as in a file of Spark 4.0 or a projection of some shredded fields.
func IsStorage(t arrow.DataType) bool {
	group, ok := arrays.Storage(t).(*arrow.StructType)
	if !ok {
		return false
	}
	others := slices.DeleteFunc(group.Fields(), func(f arrow.Field) bool {
		return f.Name == TypedName || f.Name == ValueName && isBinary(f.Type)
	})
	return group.NumFields() > 1 && len(others) == 1 && others[0].Name == MetadataName && isBinary(others[0].Type)
}

// AreKeys reports whether the names after a column of type t are keys inside a Variant. They are not if they lead to
// one of the struct's own children.
func AreKeys(t arrow.DataType, names []string) bool {
	if len(names) == 0 || !IsStorage(t) {
		return false
	}
	isChild := len(names) == 1 && (names[0] == ValueName || names[0] == MetadataName)
	return !isChild && names[0] != TypedName
}

// shreddedAt returns the group that a step leads to from another, and the indices of the two children on the way.
// The group is nil if the step is not shredded.
func shreddedAt(group *arrow.StructType, step Step) (_ *arrow.StructType, indices []int) {
	typed, found := group.FieldIdx(TypedName)
	if !found {
		return nil, nil
	}
	var child arrow.DataType
	at := 0
	switch t := arrays.Storage(group.Field(typed).Type).(type) {
	case *arrow.StructType:
		at, found = t.FieldIdx(step.Key)
		if found && !step.IsIndex {
			child = t.Field(at).Type
		}
	case arrow.ListLikeType:
		if step.IsIndex {
			child = t.Elem()
		}
	}
	next, _ := child.(*arrow.StructType)
	return next, []int{typed, at}
}

// GroupAt returns the group that holds every value at a path, and the indices of the children that lead to it from a
// Variant of type t. The group is nil unless each step is shredded.
func GroupAt(t arrow.DataType, path Path) (group *arrow.StructType, indices []int) {
	group = arrays.Storage(t).(*arrow.StructType)
	for _, step := range path {
		var next []int
		group, next = shreddedAt(group, step)
		if group == nil {
			return nil, nil
		}
		indices = append(indices, next...)
	}
	return group, indices
}

// A Use is a path that is read.
type Use struct {
	Path Path
	// IsShallow is set if the path is only given to [Split], which does not look inside the value that it leads to.
	IsShallow bool
}

// Narrow returns a Variant's type without the children that some uses do not need. [Split] and [Pick] give the same
// values for it as for the whole. The specification lets readers assume that a shredded key is never in the value of
// its object, and that no value holds an object or an array where the typed_value is one.
func Narrow(t arrow.DataType, uses []Use) arrow.DataType {
	if Check(t) != nil { // The error comes when it is read.
		return t
	}
	if slices.ContainsFunc(uses, func(use Use) bool { return len(use.Path) == 0 && !use.IsShallow }) {
		return t
	}
	needsKeys := slices.ContainsFunc(uses, func(use Use) bool {
		group, _ := GroupAt(t, use.Path)
		return group == nil || !use.IsShallow
	})
	return narrowGroup(arrays.Storage(t).(*arrow.StructType), uses, needsKeys)
}

func narrowGroup(group *arrow.StructType, uses []Use, keepsMetadata bool) *arrow.StructType {
	var needsValue, endsHere bool
	below := map[int][]Use{} // by the index of a group in the typed_value
	for _, use := range uses {
		if len(use.Path) == 0 && !use.IsShallow {
			return group
		}
		if len(use.Path) == 0 {
			needsValue = true
			endsHere = true
		} else if next, indices := shreddedAt(group, use.Path[0]); next != nil {
			below[indices[1]] = append(below[indices[1]], Use{use.Path[1:], use.IsShallow})
		} else {
			needsValue = true
		}
	}
	_, hasValue := group.FieldIdx(ValueName)
	needsTyped := endsHere || len(below) > 0 || !hasValue // A group must keep some child.
	var kept []arrow.Field
	for _, child := range group.Fields() {
		switch {
		case child.Name == TypedName && needsTyped:
			child.Type = narrowTyped(child.Type, below)
			kept = append(kept, child)
		case child.Name == ValueName && (needsValue || !needsTyped), child.Name == MetadataName && keepsMetadata:
			kept = append(kept, child)
		}
	}
	return arrow.StructOf(kept...)
}

// narrowTyped keeps the groups that are used. If none is, a part of the first tells where the typed_value is null.
func narrowTyped(t arrow.DataType, uses map[int][]Use) arrow.DataType {
	nested, ok := arrays.Storage(t).(arrow.NestedType)
	if !ok {
		return t
	}
	var kept []arrow.Field
	for i, child := range nested.Fields() {
		if uses[i] != nil || len(uses) == 0 && i == 0 {
			child.Type = narrowGroup(child.Type.(*arrow.StructType), uses[i], false)
			kept = append(kept, child)
		}
	}
	return arrays.WithFields(t, kept)
}
