// Package conform decides whether and how one schema becomes another, and converts batches without changing a value.
//
// It always relates a source, which is the schema that rows have, to a target, which is the schema that they should
// get. There are two stages:
//
//	Compare(target, source, Policy) ──▶ the differences, each allowed or refused, and the fields that result
//	Caster.Plan(target, source)     ──▶ a Plan, which converts each batch and fails on a value that would change
//
// A [Policy] has one rule for each kind of difference, so a caller states what it accepts and words the refusals, but
// compares nothing itself. [Unite] applies Compare to many schemas in turn.
package conform

// A Policy says which differences between a source and a target are allowed. The zero value allows none, except that
// the columns may come in any order.
type Policy struct {
	Match   Matcher // pairs the fields of schemas and of structs; ByName if nil
	Names   NameRule
	Missing MissingRule
	Extra   ExtraRule
	Types   TypeRule
	Nulls   NullRule
}

// A NameRule says what happens when a Matcher pairs fields whose names differ.
type NameRule int

// The rules for names.
const (
	RefuseOtherName NameRule = iota
	KeepTargetName
)

// A MissingRule says what becomes of a field that only the target has.
type MissingRule int

// The rules for missing fields.
const (
	RefuseMissing  MissingRule = iota
	NullIfNullable             // it is null, provided that the target lets it be
	NullIfMissing              // it is null, and becomes nullable
)

// An ExtraRule says what becomes of a field that only the source has.
type ExtraRule int

// The rules for extra fields.
const (
	RefuseExtra ExtraRule = iota
	DropExtra
	AddExtra // it follows the target's fields, and is nullable
)

// A TypeRule says how the types of two paired fields may differ.
type TypeRule int

// The rules for types. The first two judge a column's type as a whole. The others look into structs, lists and maps,
// and apply the whole Policy to the fields there.
const (
	// SameType allows no difference.
	SameType TypeRule = iota
	// SamePlainType allows those that [Plain] removes: an extension, a dictionary, runs or views.
	SamePlainType
	// CastToTarget allows a type whose values mean the same in the target's. One of them may still be out of range,
	// which shows only when a Plan converts it.
	CastToTarget
	// CastOrAdopt is CastToTarget, except that a top-level column of the null type takes the source's type, and a
	// Variant the source's shredding.
	CastOrAdopt
	// Widen changes the target's type to one that holds every value of both.
	Widen
)

// A NullRule says what happens when a field is nullable in the source but not in the target.
type NullRule int

// The rules for nullability.
const (
	RefuseNullable NullRule = iota
	KeepRequired            // the target stays as it is, and its writer refuses a null if one comes
	MakeNullable
)

// Uniting returns the policy for inputs that are read as one table, where none has more say than another.
func Uniting() Policy {
	return Policy{Missing: NullIfMissing, Extra: AddExtra, Types: Widen, Nulls: MakeNullable}
}
