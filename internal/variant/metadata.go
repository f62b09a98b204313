package variant

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/fault"
)

// The first byte of metadata holds its version, whether its keys are sorted, and the width of its integers.
const (
	version     = 1
	versionMask = 0x0f
	sortedFlag  = 0x10
	widthShift  = 6
)

// EmptyMetadata is the encoding of a dictionary without keys.
const EmptyMetadata = "\x01\x00\x00"

// Metadata is the dictionary of keys that a Variant's objects refer to by id. It need not be sorted or unique.
type Metadata struct {
	encoded []byte
	offsets integers
	keys    []byte
	count   int
}

// ParseMetadata reads the metadata that data begins with, and checks all of it. The result points into data.
func ParseMetadata(data []byte) (Metadata, error) {
	if len(data) == 0 {
		return Metadata{}, invalid("its metadata is empty")
	}
	if found := data[0] & versionMask; found != version {
		return Metadata{}, fault.Unsupported("version %d of the Variant encoding is not supported", found)
	}
	width := int(data[0]>>widthShift) + 1
	rest := data[1:]
	if len(rest) < width {
		return Metadata{}, invalid("its metadata is cut short")
	}
	count := integers{rest, width}.at(0)
	rest = rest[width:]
	if count == 0 && len(rest) == 0 { // as in the examples of the specification, which leave out the one offset
		return Metadata{encoded: data}, nil
	}
	offsets, keys, ok := cutIntegers(rest, count+1, width)
	if !ok {
		return Metadata{}, invalid("its metadata is too short for %d keys", count)
	}
	end := offsets.at(0)
	for id := range int(count) {
		start := end
		end = offsets.at(id + 1)
		if start > end || end > int64(len(keys)) {
			return Metadata{}, invalid("key %d lies outside its metadata", id)
		}
		if start < end && !utf8.RuneStart(keys[start]) {
			return Metadata{}, invalid("a key is not UTF-8")
		}
	}
	if end > int64(len(keys)) {
		return Metadata{}, invalid("its metadata is cut short")
	}
	if !utf8.Valid(keys[offsets.at(0):end]) {
		return Metadata{}, invalid("a key is not UTF-8")
	}
	size := len(data) - len(keys) + int(end)
	return Metadata{encoded: data[:size], offsets: offsets, keys: keys, count: int(count)}, nil
}

// Bytes returns the encoded metadata.
func (m *Metadata) Bytes() []byte { return m.encoded }

// Mend makes Bytes what strict readers accept. DuckDB claims that keys are sorted when they are not.
func (m *Metadata) Mend() {
	if m.offsets.data == nil {
		m.encoded = []byte(EmptyMetadata)
	}
	for id := 1; id < m.count && m.encoded[0]&sortedFlag != 0; id++ {
		if bytes.Compare(m.Key(id-1), m.Key(id)) >= 0 {
			m.encoded = bytes.Clone(m.encoded)
			m.encoded[0] &^= sortedFlag
		}
	}
}

// Len returns the number of keys.
func (m *Metadata) Len() int { return m.count }

// Key returns the key with an id below Len.
func (m *Metadata) Key(id int) []byte { return m.keys[m.offsets.at(id):m.offsets.at(id+1)] }

// AppendMetadata encodes keys, whose ids are their positions. isSorted promises that they rise by their bytes.
func AppendMetadata[Key string | []byte](dst []byte, keys []Key, isSorted bool) []byte {
	size := 0
	for _, key := range keys {
		size += len(key)
	}
	width := widthOf(max(size, len(keys)))
	header := version | byte(width-1)<<widthShift
	if isSorted {
		header |= sortedFlag
	}
	dst = append(dst, header)
	start := len(dst)
	listSize := (len(keys) + 2) * width // the count, and then the offsets
	dst = slices.Grow(dst, listSize+size)[:start+listSize+size]
	list := integers{dst[start:], width}
	text := dst[start+listSize:]
	list.set(0, len(keys))
	end := 0
	for id, key := range keys {
		list.set(1+id, end)
		end += copy(text[end:], key)
	}
	list.set(1+len(keys), end)
	return dst
}
