package variants

import (
	"bytes"

	"github.com/chevron/chevron/internal/variant"
)

const noID = -1

// A dictionary gives the ids that the shredded keys have in the metadata of the row at hand. Most rows have the
// metadata of the row before, and then nothing is parsed or looked up again.
type dictionary struct {
	numbers map[string]int // of the shredded keys, at any depth

	stored   []byte           // the row's metadata
	metadata variant.Metadata // the same, with any key that had to be added
	ids      []int            // by number; empty until one is asked for
}

// number returns the number of a shredded key.
func (d *dictionary) number(key string) int {
	if d.numbers == nil {
		d.numbers = map[string]int{}
	}
	if _, found := d.numbers[key]; !found {
		d.numbers[key] = len(d.numbers)
	}
	return d.numbers[key]
}

// load moves to a row with this metadata.
func (d *dictionary) load(stored []byte) error {
	isUnchanged := len(d.stored) == len(d.metadata.Bytes()) && bytes.Equal(stored, d.stored)
	if isUnchanged && len(stored) > 0 {
		return nil
	}
	metadata, err := variant.ParseMetadata(stored)
	if err != nil {
		return err
	}
	metadata.Mend()
	d.stored = stored
	d.metadata = metadata
	d.ids = d.ids[:0]
	return nil
}

// id returns the id of a field's key. Writers must put shredded keys in the metadata, but the value is clear without.
func (d *dictionary) id(field *shreddedField) (int, error) {
	if len(d.ids) == 0 {
		d.findIDs()
	}
	if d.ids[field.number] == noID {
		if err := d.addShreddedKeys(); err != nil {
			return 0, err
		}
	}
	return d.ids[field.number], nil
}

func (d *dictionary) findIDs() {
	for range len(d.numbers) {
		d.ids = append(d.ids, noID)
	}
	for id := range d.metadata.Len() {
		if number, found := d.numbers[string(d.metadata.Key(id))]; found {
			d.ids[number] = id
		}
	}
}

// addShreddedKeys puts those that the metadata lacks after its own, which keep their ids.
func (d *dictionary) addShreddedKeys() error {
	shredded := make([][]byte, len(d.numbers))
	for key, number := range d.numbers {
		shredded[number] = []byte(key)
	}
	var keys [][]byte
	for id := range d.metadata.Len() {
		keys = append(keys, d.metadata.Key(id))
	}
	for number, key := range shredded {
		if d.ids[number] == noID {
			d.ids[number] = len(keys)
			keys = append(keys, key)
		}
	}
	var err error
	d.metadata, err = variant.ParseMetadata(variant.AppendMetadata(nil, keys, false))
	return err
}
