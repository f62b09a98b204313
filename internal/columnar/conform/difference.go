package conform

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/variants"
)

// A Kind is a way in which a field of the source can differ from the target's. Each has its rule in a Policy.
type Kind int

// The kinds of Difference.
const (
	OtherName Kind = iota
	Missing        // only the target has the field
	Extra          // only the source has the field
	OtherType
	Nullable // the field may be null in the source, but not in the target
)

// A Difference is one way in which one field differs.
type Difference struct {
	Kind    Kind
	Allowed bool // by the Policy

	// Path names the field as a user would. It has the names of struct fields, and passes through lists and maps.
	Path []string
	// Indices lead to the field in the target. A list has its element at 0, and a map has its key at 0 and its value at
	// 1. For an Extra field they lead to the struct that lacks it, and are empty at the top level.
	Indices []int

	Target, Source arrow.Field // one is zero for a Missing or an Extra field
}

// IsTopLevel reports whether the difference is in a column, and not in a field of a struct.
func (d Difference) IsTopLevel() bool { return len(d.Path) == 1 }

// String describes the difference between two inputs of equal standing, of which the target is the first.
func (d Difference) String() string {
	name := colpath.Format(d.Path...)
	switch d.Kind {
	case OtherName:
		position := d.Indices[len(d.Indices)-1] + 1
		return fmt.Sprintf("column %d is %s in one and %s in the other", position, name, colpath.Format(d.Source.Name))
	case Missing:
		return name + " is only in the first"
	case Extra:
		return name + " is only in the second"
	case Nullable:
		return name + " may be null only in the second"
	}
	return fmt.Sprintf("%s is %s in one and %s in the other", name, TypeName(d.Target), TypeName(d.Source))
}

// TypeName spells a field's type for a message. A Variant's storage would say nothing to its user.
func TypeName(field arrow.Field) string {
	if variants.Is(field) && variants.Check(field.Type) == nil {
		return "variant"
	}
	return fmt.Sprint(field.Type)
}

// A Comparison is the result of Compare.
type Comparison struct {
	// Fields are those of the target, with the changes that the Policy makes. They mean nothing if it refuses anything.
	Fields []arrow.Field
	// Sources has, for each of the target's fields, its index in the source, or Unmatched.
	Sources []int
	// Differences are in the target's order, depth first. The extra fields of a struct come after its others.
	Differences []Difference
}

// Refusals returns the differences that the Policy does not allow.
func (c Comparison) Refusals() []Difference {
	var refusals []Difference
	for _, d := range c.Differences {
		if !d.Allowed {
			refusals = append(refusals, d)
		}
	}
	return refusals
}

// Fits reports whether the Policy allows every difference.
func (c Comparison) Fits() bool { return len(c.Refusals()) == 0 }
