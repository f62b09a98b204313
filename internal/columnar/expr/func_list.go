package expr

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
)

func countElements(in *operands) (arrow.ArrayData, error) {
	lists := listsOf(in.args[0])
	out := newOutput[int64](in)
	defer out.release()
	for row := range out.values {
		first, end := lists.at(row)
		out.values[row] = int64(end - first)
	}
	return out.finish()
}

func bindListContains(c *call) (*node, error) {
	if c.args[0].dataType.ID() == arrow.NULL {
		return null(booleanType), nil
	}
	if c.args[0].isVariant() {
		c.args[0] = elementsOf(c.args[0])
	}
	list, ok := c.args[0].dataType.(*arrow.ListType)
	if !ok {
		return nil, c.refuse(0, "a list")
	}
	if c.args[1].dataType.ID() == arrow.NULL {
		return null(booleanType), nil
	}
	if isVariant(list.Elem()) {
		return bindVariantContains(c)
	}
	item := commonType(&node{dataType: list.Elem()}, c.args[1])
	if item == nil {
		return nil, c.refuse(1, typeName(list.Elem()))
	}
	if orderFor(item) == nil {
		return nil, c.errorf("values of type %s cannot be compared", typeName(item))
	}
	if err := c.convert(0, listOf(item)); err != nil {
		return nil, err
	}
	if err := c.convert(1, item); err != nil {
		return nil, err
	}
	return c.result(booleanType, listContains)
}

// listContains passes over null items, so unlike IN it is null only if an argument is.
func listContains(in *operands) (arrow.ArrayData, error) {
	lists := listsOf(in.args[0])
	sought := in.args[1]
	mask := rowMask(sought)
	compare := orderFor(sought.DataType())(lists.items, sought)
	out := newOutput[uint8](in)
	defer out.release()
	for row := range out.values {
		if out.isNull(row) {
			continue
		}
		found := false
		first, end := lists.at(row)
		for slot := first; slot < end && !found; slot++ {
			found = compare(slot, row&mask) == 0 && !arrays.IsNull(lists.items, slot)
		}
		out.values[row] = flag(found)
	}
	return out.finish()
}
