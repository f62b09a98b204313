package variant

// Objects and arrays have one layout, except that an array has no ids:
//
//	header | count | id × count | offset × (count + 1) | values
//
// The last offset is the size of the values. The others need not rise.

// The flags in a header that say that its count has four bytes and not one.
const largeObjectFlag, largeArrayFlag = 0x40, 0x10

// widthsOf returns the bytes in a container's count, in each id and in each offset.
func widthsOf(header byte) (count, id, offset int) {
	largeFlag := byte(largeArrayFlag)
	if header&basicMask == basicObject {
		largeFlag = largeObjectFlag
		id = int(header>>4&3) + 1
	}
	count = 1
	if header&largeFlag != 0 {
		count = 4
	}
	return count, id, int(header>>basicBits&3) + 1
}

// containerSize returns the size of the container that data begins with. If data ends before that is known, it
// returns some size that is larger than data.
func containerSize(data []byte) int64 {
	countWidth, idWidth, offsetWidth := widthsOf(data[0])
	size := int64(1 + countWidth)
	if size > int64(len(data)) {
		return size
	}
	count := integers{data[1:], countWidth}.at(0)
	size += count*int64(idWidth+offsetWidth) + int64(offsetWidth)
	if size > int64(len(data)) {
		return size
	}
	return size + integers{data[size-int64(offsetWidth):], offsetWidth}.at(0)
}

// Items are the fields of an object, or the elements of an array.
type Items struct {
	ids, offsets integers
	values       []byte
	count        int
}

// Items returns what an Object or an Array contains.
func (v Value) Items() Items {
	countWidth, idWidth, offsetWidth := widthsOf(v[0])
	count := integers{v[1:], countWidth}.at(0)
	ids, rest, _ := cutIntegers(v[1+countWidth:], count, idWidth) // Parse has seen that both lists fit
	offsets, values, _ := cutIntegers(rest, count+1, offsetWidth)
	return Items{ids: ids, offsets: offsets, values: values, count: int(count)}
}

// Len returns the number of items.
func (it *Items) Len() int { return it.count }

// Value returns the value of item i, which is below Len.
func (it *Items) Value(i int) (Value, error) {
	offset := it.offsets.at(i)
	if offset >= int64(len(it.values)) {
		return nil, invalid("a value lies outside its object or array")
	}
	data := it.values[offset:]
	if size := plainSize(data[0]); size > 0 && size <= len(data) {
		return data[:size], nil
	}
	return Parse(data)
}

// Key returns the key of an object's field i, and its id in the metadata.
func (it *Items) Key(m *Metadata, i int) (key []byte, id int, err error) {
	found := it.ids.at(i)
	if found >= int64(m.count) {
		return nil, 0, invalid("a field refers to key %d, and its metadata has %d keys", found, m.count)
	}
	return m.Key(int(found)), int(found), nil
}

// Field returns the value that an object has for a key. It returns nil if there is none, or if v is no object.
// It tries each field, because not every writer sorts them by their bytes.
func (v Value) Field(m *Metadata, key string) (Value, error) {
	if v.Kind() != Object {
		return nil, nil
	}
	fields := v.Items()
	for i := range fields.Len() {
		found, _, err := fields.Key(m, i)
		if err != nil {
			return nil, err
		}
		if string(found) == key {
			return fields.Value(i)
		}
	}
	return nil, nil
}
