package variants

import (
	"errors"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// PrintedType is the type of Variants that have become JSON on their way to a text output or a report. No input can
// claim it, since it is not registered, so its text is known to be valid and on one line.
type PrintedType struct{ arrow.ExtensionBase }

// A PrintedArray is an array of PrintedType.
type PrintedArray struct{ array.ExtensionArrayBase }

// Printed returns the PrintedType.
func Printed() *PrintedType {
	return &PrintedType{arrow.ExtensionBase{Storage: arrow.BinaryTypes.String}}
}

// IsPrinted reports whether t is the PrintedType.
func IsPrinted(t arrow.DataType) bool {
	_, is := t.(*PrintedType)
	return is
}

// ExtensionName is what reports call the type.
func (*PrintedType) ExtensionName() string { return "variant" }

// String is the type's name in messages.
func (t *PrintedType) String() string { return t.ExtensionName() }

// ArrayType returns the type of a PrintedArray.
func (*PrintedType) ArrayType() reflect.Type { return reflect.TypeFor[PrintedArray]() }

// ExtensionEquals reports whether other is the PrintedType too.
func (*PrintedType) ExtensionEquals(other arrow.ExtensionType) bool { return IsPrinted(other) }

// Serialize returns nothing, since the type has no parameters.
func (*PrintedType) Serialize() string { return "" }

// Deserialize fails, since the type is never stored.
func (*PrintedType) Deserialize(arrow.DataType, string) (arrow.ExtensionType, error) {
	return nil, errors.ErrUnsupported
}
