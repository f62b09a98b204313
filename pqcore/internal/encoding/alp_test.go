package encoding

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/unsafecast"
)

const oddNaN = 0x7ff0_0000_0000_0bad

// alpExample is the page of the specification's worked example: 1500, NaN, 2500 and 333.5.
func alpExample() []byte {
	page := []byte{0, 0, 10, 4, 0, 0, 0, 4, 0, 0, 0, 4, 3, 1, 0}
	page = append(binary.LittleEndian.AppendUint64(page, 3335), 15)
	page = append(binary.LittleEndian.AppendUint64(page, 11665|11665<<15|21665<<30), 1, 0)
	return binary.LittleEndian.AppendUint64(page, oddNaN)
}

func decodeALP[W word](page []byte, skip, n int) ([]byte, error) {
	var d ALP[W]
	got := Values{Width: unsafecast.Size[W](), Allocator: dirtyPool()}
	if err := d.Reset(page); err != nil {
		return nil, err
	}
	if err := d.Skip(skip); err != nil {
		return nil, err
	}
	err := d.Decode(&got, n)
	return got.Data, err
}

func TestALPDecodesTheExample(t *testing.T) {
	got, err := decodeALP[uint64](alpExample(), 0, 4)
	must(t, err)
	if want := []float64{1500, math.Float64frombits(oddNaN), 2500, 333.5}; !bytes.Equal(got, unsafecast.Bytes(want)) {
		t.Errorf("got %v", unsafecast.Slice[float64](got))
	}
}

func TestALPChecksEveryClaim(t *testing.T) {
	page := alpExample()
	for end := range page {
		_, err := decodeALP[uint64](page[:end], 0, 4)
		requireCorrupt(t, err)
	}
	for name, change := range map[string][2]byte{
		"small vectors": {2, 2}, "large vectors": {2, 16}, "too few values": {3, 3}, "too many values": {6, 1},
		"a negative count": {6, 0x80}, "an early offset": {7, 3}, "a late offset": {10, 0xff}, "the exponent": {11, 19},
		"the factor": {12, 5}, "the exceptions": {13, 2}, "the width": {23, 65}, "a position": {32, 4},
	} {
		changed := slices.Clone(page)
		changed[change[0]] = change[1]
		if _, err := decodeALP[uint64](changed, 0, 4); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%s: %v", name, err)
		}
	}
	page[0] = 1
	if _, err := decodeALP[uint64](page, 0, 4); !errors.Is(err, fault.ErrUnsupported) {
		t.Errorf("another mode: %v", err)
	}
}

func FuzzALP(f *testing.F) {
	f.Add(alpExample(), uint16(1), uint16(3))
	f.Add([]byte{0, 0, 3, 9, 0, 0, 0, 8, 0, 0, 0, 18, 0, 0, 0, 2, 1, 0, 0, 7, 0, 0, 0, 1, 0xa5, 0, 0, 0, 0, 9, 0, 0, 0, 0},
		uint16(2), uint16(7))
	f.Fuzz(func(t *testing.T, page []byte, skip, n uint16) {
		for _, decode := range []func([]byte, int, int) ([]byte, error){decodeALP[uint32], decodeALP[uint64]} {
			all, err := decode(page, 0, int(skip)+int(n))
			if errors.Is(err, fault.ErrUnsupported) {
				return
			}
			if err != nil {
				requireCorrupt(t, err)
				continue
			}
			tail, err := decode(page, int(skip), int(n))
			must(t, err)
			if !bytes.HasSuffix(all, tail) {
				t.Fatal("skipping changed the values")
			}
		}
	})
}
