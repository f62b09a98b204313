package conform

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/internal/text/values"
)

// A Caster converts arrays to other types. Unless it is told to round, it fails rather than change a value. An error
// about one value wraps a [fault.RowError].
type Caster struct {
	Allocator memory.Allocator
	Match     Matcher // pairs the fields of schemas and of structs; ByName if nil

	// Round lets a value lose digits. A number goes to the nearest that the type has, and a time towards the past.
	Round bool
	// Rounded, unless nil, counts the values that lost digits.
	Rounded *atomic.Int64
	// Advice, unless nil, follows the error about a value that would lose digits, in place of the advice to round.
	Advice error
	// NullOnFailure makes a null of each value that does not convert. In a list or a struct, that is the element or
	// the field.
	NullOnFailure bool
	// NullWords, unless nil, makes a null of these words and of blank text where Convert parses text.
	NullWords values.NullWords
	// Notation is how text spells numbers and dates, where the type that is given to Convert does not say.
	Notation values.Notation

	// These change as a cast descends into nested types.
	spec     *typespec.Spec      // of the target; nil unless Convert was called
	hidden   func(slot int) bool // tells the slots below a null, whose values mean nothing; nil if there are none
	fromJSON bool                // the array has the members of JSON arrays or objects that were taken apart

	shreds       bool // the types differ only in the shredding that a Shredding chose
	tagsVariants bool // set by PrintTaggedVariants
}

// relabel returns the same buffers as an array of another type.
func relabel(data arrow.ArrayData, t arrow.DataType) arrow.ArrayData {
	labelled := array.NewData(t, data.Len(), data.Buffers(), data.Children(), data.NullN(), data.Offset())
	labelled.SetDictionary(arrays.Dictionary(data))
	return labelled
}

// Cast returns data as another type, which must be plain unless data has it already. Beyond what Suits allows, it
// fills in and drops the fields of structs, takes bytes for text, takes a timestamp without a zone for UTC, and takes
// a date for its midnight on a wall clock.
func (c Caster) Cast(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	// A Matcher may pair the fields of equal types in another order, by their ids.
	mayReorder := c.Match != nil && arrow.IsNested(arrays.Storage(to).ID())
	if !mayReorder && arrow.TypeEqual(data.DataType(), to) {
		data.Retain()
		return data, nil
	}
	if arrays.Storage(data.DataType()).ID() == arrow.NULL {
		return Nulls(c.Allocator, to, data.Len())
	}
	if byEntry := c.castEntries(data, to); byEntry != nil {
		return byEntry, nil
	}
	expanded, err := arrays.Expand(c.Allocator, data)
	if err != nil {
		return nil, err
	}
	if expanded != nil {
		defer expanded.Release()
		return c.Cast(expanded, to)
	}
	return c.castExpanded(data, to)
}

// castEntries converts a dictionary once for each entry. It returns nil if that does not pay, or if an entry fails or
// is rounded, since only the rows tell whether and how often that entry is used.
func (c Caster) castEntries(data arrow.ArrayData, to arrow.DataType) arrow.ArrayData {
	t, ok := data.DataType().(*arrow.DictionaryType)
	if !ok || arrays.Dictionary(data).Len() > data.Len() || to.ID() == arrow.DICTIONARY {
		return nil
	}
	var rounded atomic.Int64
	isCounted := c.Rounded != nil
	c.Rounded = &rounded
	c.hidden = nil
	entries, err := c.Cast(arrays.Dictionary(data), to)
	if err != nil {
		return nil
	}
	defer entries.Release()
	if isCounted && rounded.Load() > 0 {
		return nil
	}
	encoded := array.NewData(&arrow.DictionaryType{IndexType: t.IndexType, ValueType: to},
		data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())
	defer encoded.Release()
	encoded.SetDictionary(entries)
	expanded, err := arrays.Expand(c.Allocator, encoded)
	if err != nil {
		return nil
	}
	return expanded
}

// castExpanded is Cast for an array that arrays.Expand leaves as it is.
func (c Caster) castExpanded(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	if c.spec != nil {
		if convert := c.route(data.DataType(), to); convert != nil {
			return convert(c, data, to)
		}
	}
	source, target := arrays.Storage(data.DataType()), arrays.Storage(to)
	have, want := familyOf(Plain(source)), familyOf(target)
	switch {
	case have == structs && want == structs:
		if c.spec != nil && slices.Contains(ByName(childrenOf(source), childrenOf(target)), Unmatched) {
			return c.castOnlyNulls(data, to) // A given type may not drop a field.
		}
		return c.castStruct(data, to, c.Match.orByName()(childrenOf(target), childrenOf(source)))
	case have == want && want.isNested() && keepsListLength(source, target):
		return c.castList(data, to)
	case arrow.TypeEqual(source, target):
		return relabel(data, to), nil
	case have.isBytes() && want.isBytes() && target.ID() != arrow.FIXED_SIZE_BINARY:
		checkUTF8 := have == binaries && want == texts
		if target.ID() == arrow.STRING || target.ID() == arrow.BINARY {
			return castBytes[int32](c, data, to, checkUTF8)
		}
		return castBytes[int64](c, data, to, checkUTF8)
	case have == want && (want == timestamps || want != unrelated && meansTheSame(Plain(source), target)):
		return c.castFixed(data, to)
	case have == dates && want == timestamps && !isInstant(target.(*arrow.TimestampType)):
		return c.castFixed(data, to)
	}
	return c.castOnlyNulls(data, to)
}

// castOnlyNulls is for types that do not convert. A null is the same in every type, and any other value is an error.
func (c Caster) castOnlyNulls(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	for slot := range data.Len() {
		if c.isNull(data, slot) {
			continue
		}
		if c.spec != nil {
			if err := checkConvert(data.DataType(), to, c.spec); err != nil {
				return nil, fault.AtRow(slot, "the value %s does not fit: %w", showValue(data, slot), err)
			}
		}
		return nil, fmt.Errorf("%s cannot be read as %s", data.DataType(), to)
	}
	return Nulls(c.Allocator, to, data.Len())
}

// rebuild returns an array at offset 0 that has the nulls of data. It takes over the references to the other buffers.
func (c Caster) rebuild(
	data arrow.ArrayData, t arrow.DataType, children []arrow.ArrayData, others ...*memory.Buffer,
) arrow.ArrayData {
	buffers := append([]*memory.Buffer{nil}, others...)
	nulls := 0
	if valid := arrays.Validity(data); valid != nil && data.Len() > 0 {
		var bits []byte
		buffers[0], bits = arrays.NewBuffer[byte](c.Allocator, (data.Len()+7)/8)
		bits[len(bits)-1] = 0
		bitutil.CopyBitmap(valid, data.Offset(), data.Len(), bits, 0)
		nulls = data.Len() - bitutil.CountSetBits(bits, 0, data.Len())
	}
	defer memory.ReleaseBuffers(buffers)
	return array.NewData(t, data.Len(), buffers, children, nulls, 0)
}

// castBytes copies text or bytes into an array with offsets of type O.
func castBytes[O arrays.Offset](
	c Caster, data arrow.ArrayData, to arrow.DataType, checkUTF8 bool,
) (arrow.ArrayData, error) {
	value := arrays.ByteValues(data)
	total := 0
	misfits := c.newMisfits(data, to)
	for i := range data.Len() {
		total += len(value(i))
		if checkUTF8 && !utf8.Valid(value(i)) && misfits.fail(i, errNotUTF8) {
			return nil, misfits.err
		}
	}
	if int(O(total)) != total {
		return nil, errTooLong
	}
	offsetBuffer, offsets := arrays.NewBuffer[O](c.Allocator, data.Len()+1)
	dataBuffer, bytes := arrays.NewBuffer[byte](c.Allocator, total)
	offsets[0] = 0
	for i := range data.Len() {
		offsets[i+1] = offsets[i] + O(copy(bytes[offsets[i]:], value(i)))
	}
	return misfits.finish(c.rebuild(data, to, nil, offsetBuffer, dataBuffer))
}

var errNotUTF8 = fault.Corrupt("it is not UTF-8")

var errTooLong = fault.Limit("a batch is too large for 32-bit offsets; use a lower %w", setting.BatchRows)
