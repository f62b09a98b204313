package expr

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
)

// A listVector reads the values of a list or a map argument.
type listVector struct {
	offsets []int32
	items   arrow.ArrayData
	mask    int
}

func listsOf(data arrow.ArrayData) listVector {
	return listVector{arrays.Offsets[int32](data), data.Children()[0], rowMask(data)}
}

// at returns the slots among the items that a row covers.
func (v listVector) at(row int) (first, end int) {
	slot := row & v.mask
	return int(v.offsets[slot]), int(v.offsets[slot+1])
}

// Descend follows fields down through structs. The result is null wherever one of the structs is, and the caller
// releases it.
func Descend(mem memory.Allocator, data arrow.ArrayData, fields []int) (arrow.ArrayData, error) {
	if len(fields) == 0 {
		return retained(data), nil
	}
	field := array.NewSliceData(data.Children()[fields[0]], int64(data.Offset()), int64(data.Offset()+data.Len()))
	defer field.Release()
	if arrays.Validity(data) == nil {
		return Descend(mem, field, fields[1:])
	}
	slots := sequence(data.Len())
	for i := range slots {
		if arrays.IsNull(data, i) {
			slots[i] = -1
		}
	}
	masked, err := arrays.Take(mem, field, slots)
	if err != nil {
		return nil, err
	}
	defer masked.Release()
	return Descend(mem, masked, fields[1:])
}

// bindField binds a name after a dot. The path, if there is one, leads to the parent.
func bindField(source *syntax.Node, parent *node, path []string, name string) (*node, error) {
	if takesKey(parent, name) {
		return stepInto(parent, variants.Step{Key: name}), nil
	}
	path = append(slices.Clone(path), name)
	if parent.dataType.ID() == arrow.MAP {
		key, err := bindLiteral(syntax.Literal{Kind: syntax.String, Text: name})
		if err != nil {
			return nil, err
		}
		return bindIndex(&call{source, []*node{parent, key}})
	}
	t, run, err := fieldKernel(parent.dataType, path)
	if err != nil {
		return nil, errorAt(source, "%v", err)
	}
	return asPart(apply(t, run, parent), declaredField(parent.declared, name)), nil
}

// fieldKernel takes the field that ends a path from a struct, or from each struct in a list.
func fieldKernel(parent arrow.DataType, path []string) (arrow.DataType, kernel, error) {
	if isVariant(parent) {
		return parent, asKernel(stepInto(firstColumn(parent), variants.Step{Key: path[len(path)-1]})), nil
	}
	switch parent := parent.(type) {
	case *arrow.StructType:
		index, err := findField(parent.Fields(), path, len(path)-1)
		if err != nil {
			return nil, nil, err
		}
		return parent.Field(index).Type, func(in *operands) (arrow.ArrayData, error) {
			return Descend(in.mem, in.args[0], []int{index})
		}, nil
	case *arrow.ListType:
		t, run, err := fieldKernel(parent.Elem(), path)
		if err != nil {
			return nil, nil, err
		}
		return listOf(t), mapItems(run), nil
	}
	return nil, nil, fmt.Errorf("there is no %s, since %s has no fields", colpath.Format(path...), typeName(parent))
}

// mapItems returns the kernel that runs another on the items of lists.
func mapItems(run kernel) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		lists := listsOf(in.args[0])
		nulls := validityOf(in, in.args...)
		defer nulls.release()
		return nulls.buildLists(func(slots []int32, row int) []int32 {
			first, end := lists.at(row)
			return appendSlots(slots, first, end)
		}, func(slots, offsets []int32) (arrow.ArrayData, error) {
			items, err := arrays.Take(in.mem, lists.items, slots)
			if err != nil {
				return nil, err
			}
			defer items.Release()
			mapped, err := run(&operands{in.mem, itemType(in.result), len(slots), []arrow.ArrayData{items}})
			return mapped, fault.MoveRow(err, func(item int64) int64 {
				after, _ := slices.BinarySearch(offsets, int32(item)+1)
				return int64(after - 1)
			})
		})
	}
}

func appendSlots(slots []int32, first, end int) []int32 {
	for slot := first; slot < end; slot++ {
		slots = append(slots, int32(slot))
	}
	return slots
}

// buildLists returns a list result with these nulls. For each other row, choose appends the slots of its items in some
// array. If there are any, take then makes the items of them all.
func (v *validity) buildLists(
	choose func(slots []int32, row int) []int32, take func(slots, offsets []int32) (arrow.ArrayData, error),
) (items arrow.ArrayData, err error) {
	buffer, offsets := arrays.NewBuffer[int32](v.in.mem, v.in.rows+1)
	defer buffer.Release()
	var slots []int32
	offsets[0] = 0
	for row := range v.in.rows {
		if !v.isNull(row) {
			slots = choose(slots, row)
		}
		if len(slots) > math.MaxInt32 {
			return nil, errTooLong
		}
		offsets[row+1] = int32(len(slots))
	}
	if len(slots) == 0 {
		items, err = conform.Nulls(v.in.mem, itemType(v.in.result), 0)
	} else {
		items, err = take(slots, offsets)
	}
	if err != nil {
		return nil, err
	}
	defer items.Release()
	return v.assemble([]arrow.ArrayData{items}, buffer), nil
}

// bindList binds [a, b, c].
func bindList(c *call) (*node, error) {
	item, err := c.unite()
	if err != nil {
		return nil, err
	}
	return c.result(listOf(item), func(in *operands) (arrow.ArrayData, error) {
		nulls := validityOf(in)
		return nulls.buildLists(func(slots []int32, row int) []int32 {
			start := 0
			for _, arg := range in.args {
				slots = append(slots, int32(start+row&rowMask(arg)))
				start += arg.Len()
			}
			return slots
		}, func(slots, _ []int32) (arrow.ArrayData, error) { return takeFrom(in.mem, in.args, slots) })
	})
}

// concatenateLists is the kernel of || for lists.
func concatenateLists(in *operands) (arrow.ArrayData, error) {
	a, b := listsOf(in.args[0]), listsOf(in.args[1])
	nulls := validityOf(in, in.args...)
	defer nulls.release()
	return nulls.buildLists(func(slots []int32, row int) []int32 {
		first, end := a.at(row)
		slots = appendSlots(slots, first, end)
		first, end = b.at(row)
		return appendSlots(slots, a.items.Len()+first, a.items.Len()+end)
	}, func(slots, _ []int32) (arrow.ArrayData, error) {
		return takeFrom(in.mem, []arrow.ArrayData{a.items, b.items}, slots)
	})
}

// bindIndex binds list[1], map['key'] and struct['field'].
func bindIndex(c *call) (*node, error) {
	index := c.args[1]
	if c.args[0].isVariant() || !index.isText() && variants.IsStorage(c.args[0].dataType) {
		return bindVariantIndex(c)
	}
	switch t := c.args[0].dataType.(type) {
	case *arrow.NullType:
		return null(t), nil
	case *arrow.ListType:
		if !adapts(index, int64Type) {
			return nil, c.argumentErrorf(1, "the index of a list is an integer, not %s", typeName(index.dataType))
		}
		if err := c.convert(1, int64Type); err != nil {
			return nil, err
		}
		return c.item(t.Elem(), itemAtIndex)
	case *arrow.MapType:
		if !adapts(index, t.KeyType()) || orderFor(t.KeyType()) == nil {
			return nil, c.argumentErrorf(1, "a key of type %s cannot be looked up among those of type %s",
				typeName(index.dataType), typeName(t.KeyType()))
		}
		if err := c.convert(1, t.KeyType()); err != nil {
			return nil, err
		}
		return c.item(t.ItemType(), valueOfKey)
	case *arrow.StructType:
		if !index.isText() {
			return nil, c.argumentErrorf(1, "the index of a struct is a field's name in single quotes")
		}
		return bindField(c.Node, c.args[0], nil, index.literal.Text)
	default:
		return nil, c.errorf("only a list, a map or a struct takes an index, and this is %s", typeName(t))
	}
}

// item is result for a kernel that takes an item out of a list or a map.
func (c *call) item(t arrow.DataType, run kernel) (*node, error) {
	result, err := c.result(t, run)
	if err != nil {
		return nil, err
	}
	return asPart(result, declaredItem(c.args[0].declared)), nil
}

// itemAtIndex counts from 1, or back from -1. Beyond the list, the item is null.
func itemAtIndex(in *operands) (arrow.ArrayData, error) {
	lists := listsOf(in.args[0])
	indices := vectorOf[int64](in.args[1])
	nulls := validityOf(in, in.args...)
	defer nulls.release()
	slots := make([]int32, in.rows)
	for row := range slots {
		first, end := lists.at(row)
		index := indices.at(row)
		length := int64(end - first)
		switch {
		case nulls.isNull(row), index == 0, index > length, index < -length:
			slots[row] = -1
		case index > 0:
			slots[row] = int32(first + int(index) - 1)
		default:
			slots[row] = int32(end + int(index))
		}
	}
	return arrays.Take(in.mem, lists.items, slots)
}

// valueOfKey takes the first entry that has the key. Without one, the value is null.
func valueOfKey(in *operands) (arrow.ArrayData, error) {
	entries := listsOf(in.args[0])
	keys, items := entries.items.Children()[0], entries.items.Children()[1]
	shift := entries.items.Offset()
	compare := orderFor(keys.DataType())(keys, in.args[1])
	mask := rowMask(in.args[1])
	nulls := validityOf(in, in.args...)
	defer nulls.release()
	slots := make([]int32, in.rows)
	for row := range slots {
		slots[row] = -1
		first, end := entries.at(row)
		for slot := first + shift; slot < end+shift && !nulls.isNull(row); slot++ {
			if compare(slot, row&mask) == 0 {
				slots[row] = int32(slot)
				break
			}
		}
	}
	return arrays.Take(in.mem, items, slots)
}
