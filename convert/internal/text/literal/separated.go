package literal

import (
	"bytes"
	"errors"

	"github.com/chevron/chevron/convert/internal/text/dump"
	"github.com/chevron/chevron/convert/internal/text/schema"
)

var errTooDeep = errors.New("the type is nested deeper than the dialect has separators")

// AppendSeparated adds a value as Hive writes it. A list or a struct takes one of the separators, and a map two.
func (n *Node) AppendSeparated(text []byte, separators string) error {
	form := n.Plan.Form
	switch {
	case string(text) == dump.Null:
		n.AppendNull()
		return nil
	case form == schema.Scalar || form == schema.Raw:
		start := len(n.Text)
		n.Text = append(n.Text, text...)
		return n.endScalar(start)
	case separators == "" || form == schema.Map && len(separators) < 2:
		return errTooDeep
	}
	clear(n.keys)
	count := 0
	for more := len(text) > 0 || form == schema.Struct; more; count++ {
		var part []byte
		part, text, more = bytes.Cut(text, []byte{separators[0]})
		if err := n.appendPart(count, part, separators[1:]); err != nil {
			return err
		}
	}
	switch form {
	case schema.Struct:
		n.endStruct()
	case schema.Map:
		n.endMap()
	default:
		return n.endList(count)
	}
	return nil
}

// appendPart adds an item of a list, a field of a struct or an entry of a map.
func (n *Node) appendPart(index int, part []byte, separators string) error {
	switch n.Plan.Form {
	case schema.List:
		return n.Children[0].AppendSeparated(part, separators)
	case schema.Struct:
		if index == len(n.Children) {
			return n.tooManyFields()
		}
		return n.Children[index].AppendSeparated(part, separators)
	}
	key, value, found := bytes.Cut(part, []byte{separators[0]})
	if !found {
		value = []byte(dump.Null)
	}
	if err := n.appendKey(key); err != nil {
		return err
	}
	return n.Children[1].AppendSeparated(value, separators[1:])
}
