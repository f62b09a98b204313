package pqcore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"testing"

	"github.com/chevron/chevron/pqcore/internal/crypt"
	"github.com/chevron/chevron/pqcore/internal/thrift"
)

func anyKey(string) ([]byte, error) { return []byte("0123456789abcdef"), nil }

func decrypted(file []byte) *File {
	return must(Open(bytes.NewReader(file), int64(len(file)), ReadOptions{Decryption: &Decryption{Keys: anyKey}}))
}

// A page is decrypted in place, and without a tag a second decryption would go unnoticed.
func TestAnEncryptedChunkIsSkippedAndParked(t *testing.T) {
	values := sequence(1000, func(i int) int64 { return int64(i % 300) })
	for _, algorithm := range []EncryptionAlgorithm{AESGCM, AESGCMCTR} {
		opts := WriteOptions{PageRows: 30, Codec: Uncompressed, Encryption: &Encryption{Keys: anyKey, Algorithm: algorithm}}
		chunk := must(decrypted(writeColumn(t, int64Node, opts, values)).Chunk(0, 0))
		for _, byIndex := range []bool{false, true} {
			r := chunk.NewReader(ColumnOptions{UseOffsetIndex: byIndex})
			for step := int64(0); r.Row()+step*7+5 <= chunk.Rows; step++ {
				var v Vector
				err := r.Skip(step * 7)
				from := r.Row()
				must(r.Read(&v, 5))
				if err != nil || !bytes.Equal(v.Data, values.Data[8*from:][:8*5]) {
					t.Fatalf("%v: row %d is wrong: %v", algorithm, from, err)
				}
				if step%2 == 0 {
					r.Park()
				}
			}
			r.Close()
		}
	}
}

func TestWhatTheFormatCannotNumberIsRefused(t *testing.T) {
	const most = crypt.MaxOrdinal + 1
	opts := WriteOptions{PageRows: 1, Threads: 1, Encryption: &Encryption{Keys: anyKey}}
	rows := func(n int) *Vector { return sequence(n, func(int) int64 { return 7 }) }
	got, err := readChunk(must(decrypted(writeColumn(t, int64Node, opts, rows(most))).Chunk(0, 0)))
	if err != nil || got.Rows != most {
		t.Errorf("the most pages gave %v", err)
	}

	w := must(NewWriter(io.Discard, must(NewSchema(&int64Node)), opts))
	defer w.Abort()
	wantError(t, errors.Join(w.Columns()[0].Write(rows(most+1)), w.EndRowGroup(most+1)), "over 32768 pages")

	if err := w.Reset(io.Discard); err != nil {
		t.Fatal(err)
	}
	w.openGroup = most
	wantError(t, errors.Join(w.Columns()[0].Write(rows(1)), w.EndRowGroup(1)), "over 32768 row groups")

	nodes := make([]*Node, most+1)
	for i := range nodes {
		nodes[i] = &Node{Name: fmt.Sprint("c", i), Type: Int64}
	}
	_, err = NewWriter(io.Discard, must(NewSchema(nodes...)), opts)
	wantError(t, err, "column c32768 cannot be encrypted")
}

func TestRowGroupsAreNotCopiedIntoOrOutOfEncryption(t *testing.T) {
	choices := []*Encryption{nil, {Keys: anyKey}, {Keys: anyKey, PlainFooter: true}}
	for _, from := range choices {
		source := decrypted(writeColumn(t, int64Node, WriteOptions{Encryption: from}, numbers[int64](1)))
		for _, to := range choices {
			w := must(NewWriter(io.Discard, source.Schema, WriteOptions{Encryption: to}))
			if copied := must(w.CopyRowGroup(source, 0)); copied != (from == nil && to == nil) {
				t.Errorf("from %+v to %+v, copied is %v", from, to, copied)
			}
			w.Abort()
		}
	}
}

// A reader that cannot decrypt sees the chunk's ordinary metadata.
func TestAPlainFooterHasOnlyThePlaceOfAnEncryptedChunk(t *testing.T) {
	opts := WriteOptions{BloomFilters: []int{0}, Encryption: &Encryption{Keys: anyKey, PlainFooter: true}}
	f := decrypted(writeColumn(t, textNode, opts, texts("a", "b")))
	var fields []int
	d := thrift.NewDecoder(f.footer[f.RowGroups[0].chunks[0]:])
	for field := d.Next(0); field != 0; field = d.Next(field) {
		if field != fieldChunkMetaData|thrift.Struct {
			d.Skip(field)
			continue
		}
		for inner := d.Next(0); inner != 0; inner = d.Next(inner) {
			fields = append(fields, inner.ID())
			d.Skip(inner)
		}
	}
	if len(fields) == 0 || slices.Max(fields) > fieldDictionaryPageOffset {
		t.Errorf("the fields %v are in the clear", fields)
	}
	if chunk := must(f.Chunk(0, 0)); string(chunk.Statistics.Max) != "b" || !chunk.HasBloomFilter() {
		t.Errorf("with the key, the chunk is %+v", chunk)
	}
}

func TestEachKeyIsAskedForOnceAndOnlyIfNeeded(t *testing.T) {
	var asked []string
	keys := func(name string) ([]byte, error) {
		asked = append(asked, name)
		return anyKey(name)
	}
	e := &Encryption{Keys: anyKey, FooterKey: "footer", ColumnKeys: map[string]string{"c": "column"}}
	file := writeColumn(t, int64Node, WriteOptions{Encryption: e}, numbers[int64](1))
	f := must(Open(bytes.NewReader(file), int64(len(file)), ReadOptions{Decryption: &Decryption{Keys: keys}}))
	asked = append(asked, "opened")
	must(f.Chunk(0, 0))
	must(f.Chunk(0, 0))
	if !slices.Equal(asked, []string{"footer", "opened", "column"}) {
		t.Errorf("asked for %q", asked)
	}
}

// restate changes the FileCryptoMetaData of a file with an encrypted footer, which takes no key.
func restate(file []byte, change func(*fileCrypto)) []byte {
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	var stated fileCrypto
	d := thrift.NewDecoder(file[start:end])
	stated.decode(&d)
	change(&stated)
	footer := thrift.Encode(func(e *thrift.Encoder) { stated.encode(e, fieldCryptoAlgorithm, fieldCryptoKeyMetadata) })
	footer = append(footer, file[start+d.Pos():end]...)
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	return slices.Concat(file[:start], footer, []byte(encryptedMagic))
}

func TestWhatStandsBeforeAnEncryptedFooterCannotChange(t *testing.T) {
	for _, omit := range []bool{false, true} {
		e := &Encryption{Keys: anyKey, AADPrefix: "part10", OmitAADPrefix: omit}
		file := writeColumn(t, int64Node, WriteOptions{Encryption: e}, numbers[int64](1))
		for name, c := range map[string]struct {
			prefix string
			change func(*fileCrypto)
			want   error
		}{
			"nothing":   {"part10", func(*fileCrypto) {}, nil},
			"algorithm": {"part10", func(c *fileCrypto) { c.algorithm = AESGCMCTR }, ErrTampered},
			"end of the prefix": {"part1", func(c *fileCrypto) {
				c.aadPrefix = c.aadPrefix[:max(len(c.aadPrefix)-1, 0)]
				c.fileID = append([]byte("0"), c.fileID...)
			}, ErrTampered},
		} {
			changed := restate(file, c.change)
			opts := ReadOptions{Decryption: &Decryption{Keys: anyKey, AADPrefix: c.prefix}}
			if _, err := Open(bytes.NewReader(changed), int64(len(changed)), opts); !errors.Is(err, c.want) {
				t.Errorf("changing %s gave %v", name, err)
			}
		}
	}
}

// parquet-java leaves the levels of a v2 page outside its module.
func TestPlainLevelsAreCheckedByTheirCRC(t *testing.T) {
	file := writeColumn(t, int64Node, WriteOptions{Encryption: &Encryption{Keys: anyKey}}, numbers[int64](1))
	p := newPageReader(must(decrypted(file).Chunk(0, 0)))
	stored := p.chunk.cipher.Seal([]byte{3, 1}, []byte("values"), crypt.Module{Kind: crypt.DataPage})
	page := Page{Type: DataPageV2, HasCRC: true, crc: crc32.ChecksumIEEE(stored), defSize: 2}
	levels, rest, err := p.decryptBody(&page, slices.Clone(stored))
	if err != nil || string(levels) != "\x03\x01" || string(rest) != "values" {
		t.Errorf("got %q and %q: %v", levels, rest, err)
	}
	stored[1] = 0
	if _, _, err := p.decryptBody(&page, stored); !errors.Is(err, ErrTampered) {
		t.Errorf("a changed level gave %v", err)
	}
}

func TestACachedIndexStandsInForNoOther(t *testing.T) {
	file := writeColumn(t, int64Node, WriteOptions{Encryption: &Encryption{Keys: anyKey}}, numbers[int64](1))
	opts := ReadOptions{Decryption: &Decryption{Keys: anyKey}, CacheSize: 1 << 20}
	chunk := must(must(Open(bytes.NewReader(file), int64(len(file)), opts)).Chunk(0, 0))
	locations := must(chunk.PageLocations())
	chunk.columnIndex = chunk.offsetIndex
	if _, err := chunk.PageStatistics(locations); !errors.Is(err, ErrTampered) {
		t.Errorf("got %v", err)
	}
}
