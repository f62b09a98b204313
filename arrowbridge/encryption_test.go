package arrowbridge_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testutil/arraytest"
	"github.com/chevron/chevron/pqcore"
)

// A keySet has keys by name.
type keySet map[string]string

var testKeys = keySet{
	"footer": "0123456789abcdef", "middle": "0123456789abcdefghijklmn", "long": "0123456789abcdefghijklmnopqrstuv",
}

func (k keySet) find(name string) ([]byte, error) { return []byte(k[name]), nil }

func (k keySet) GetKey(name []byte) string { return k[string(name)] } // for arrow-go

func (k keySet) reading(prefix string) arrowbridge.ReadOptions {
	return arrowbridge.ReadOptions{Decryption: &pqcore.Decryption{Keys: k.find, AADPrefix: prefix}}
}

// encryption draws every choice, and gives keys of their own to some of the columns.
func (g *generator) encryption(schema *arrow.Schema) *pqcore.Encryption {
	e := &pqcore.Encryption{
		Keys:        testKeys.find,
		FooterKey:   pick(g, "footer", "middle", "long"),
		ColumnKeys:  map[string]string{},
		PlainFooter: g.IntN(2) == 0,
		AADPrefix:   pick(g, "", "orders.7"),
		Algorithm:   pick(g, pqcore.AESGCM, pqcore.AESGCMCTR),
	}
	e.OmitAADPrefix = e.AADPrefix != "" && g.IntN(2) == 0
	for _, field := range schema.Fields() {
		if g.IntN(3) == 0 {
			e.ColumnKeys[`"`+strings.ReplaceAll(field.Name, `"`, `""`)+`"`] = pick(g, "footer", "middle", "long")
		}
	}
	return e
}

// slowFile makes a Reader fetch ranges ahead, as from an object store.
type slowFile struct{ *bytes.Reader }

func (f slowFile) ReadAtContext(_ context.Context, b []byte, offset int64) (int, error) {
	return f.ReadAt(b, offset)
}

func TestEncryptedFilesComeBackWholeOrInPart(t *testing.T) {
	eachSeed(t, 50, func(t *testing.T, seed int) {
		g := newGenerator(seed, false)
		batch, written := g.table(t)
		written.Encryption = g.encryption(batch.Schema())
		file := write(t, written, batch)
		want := spellRows(batch)
		opts := g.readOptions()
		opts.Decryption = testKeys.reading(written.Encryption.AADPrefix).Decryption
		sameRows(t, read(t, file, opts).rows, want)

		from := g.IntN(len(want) + 1)
		opts.Rows = []arrowbridge.RowRange{{From: int64(from), To: int64(len(want))}}
		r := must(arrowbridge.NewReader(t.Context(), slowFile{bytes.NewReader(file)}, int64(len(file)), opts))
		defer r.Release()
		var got []string
		for batch, err := range r.All() {
			got = append(got, spellRows(must(batch, err))...)
		}
		sameRows(t, got, want[from:])
	})
}

// accounts has a rising id, and a secret that is in no order.
func accounts(rows int) arrow.RecordBatch {
	b := array.NewRecordBuilder(memory.DefaultAllocator, schemaOf(field("id", wide), field("secret", text)))
	for i := range rows {
		b.Field(0).(*array.Int64Builder).Append(int64(i))
		b.Field(1).(*array.StringBuilder).Append(fmt.Sprint("hush-", i*37%rows))
	}
	return b.NewRecordBatch()
}

func TestLargeEncryptedChunksAreSharedOutAndSpooled(t *testing.T) {
	batch := accounts(60_000)
	want := spellRows(batch)
	file := write(t, arrowbridge.WriteOptions{Encryption: protections()["CTR"]}, batch)
	opts := testKeys.reading("")
	opts.Threads = 8
	opts.BatchRows = 1000
	sameRows(t, read(t, file, opts).rows, want)

	opts.Memory = 128 << 10
	opts.TempDir = t.TempDir()
	sameRows(t, read(t, file, opts).rows, want)
	opts.TempDir = filepath.Join(opts.TempDir, "absent") // which shows that the scan did spool
	_, err := tryRead(t, file, opts)
	wantError(t, err, "temporary file")
}

// spooled returns what a scan with little memory has in its temporary files after its first batch. They have no names,
// so it finds them among the process's descriptors.
func spooled(t *testing.T, file []byte, opts arrowbridge.ReadOptions) (content []byte) {
	opts.BatchRows = 1000
	opts.Memory = 128 << 10
	opts.TempDir = t.TempDir()
	r := must(arrowbridge.NewReader(t.Context(), bytes.NewReader(file), int64(len(file)), opts))
	defer r.Release()
	if !r.Next() {
		t.Fatal(r.Err())
	}
	for _, descriptor := range must(filepath.Glob("/proc/self/fd/*")) {
		if name, _ := os.Readlink(descriptor); strings.HasPrefix(name, opts.TempDir) {
			content = append(content, must(os.ReadFile(descriptor))...)
		}
	}
	return content
}

func TestASpoolShowsNoSecret(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	batch := accounts(60_000)
	plain := write(t, arrowbridge.WriteOptions{}, batch)
	if !bytes.Contains(spooled(t, plain, arrowbridge.ReadOptions{}), []byte("hush-")) {
		t.Error("without encryption the search misses the secret")
	}
	file := write(t, arrowbridge.WriteOptions{Encryption: protections()["one key"]}, batch)
	if content := spooled(t, file, testKeys.reading("")); len(content) == 0 || bytes.Contains(content, []byte("hush-")) {
		t.Errorf("the spool has %d bytes, which must not show the secret", len(content))
	}
}

func TestAGroupStandsForItsLeavesInColumnKeys(t *testing.T) {
	kind := arrow.StructOf(field("tags", arrow.ListOf(text)), field("a.b", wide), field("age", wide))
	batch := batchOf(t, field("user", kind), `[{"tags": ["x"], "a.b": 1, "age": 2}]`)
	e := protections()["plain footer"]
	e.ColumnKeys = map[string]string{"user": "long", `user."a.b"`: "middle"}
	for range 2 { // The description of a file can encrypt another.
		e = footer(write(t, arrowbridge.WriteOptions{Encryption: e}, batch)).Encryption()
		e.Keys = testKeys.find
		const want = `map[user."a.b":middle user.age:long user.tags.list.element:long]`
		if got := fmt.Sprint(e.ColumnKeys); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

// protections are the ways to lay out keys and footers.
func protections() map[string]*pqcore.Encryption {
	own := map[string]string{"secret": "long"}
	all := map[string]*pqcore.Encryption{
		"one key":                  {},
		"column key":               {ColumnKeys: own, AADPrefix: "a"},
		"CTR":                      {Algorithm: pqcore.AESGCMCTR},
		"plain footer":             {PlainFooter: true},
		"plain footer, column key": {PlainFooter: true, ColumnKeys: own},
	}
	for _, e := range all {
		e.Keys = testKeys.find
		e.FooterKey = "footer"
	}
	return all
}

func TestEncryptedFilesSkipAsPlainOnesDo(t *testing.T) {
	written := arrowbridge.WriteOptions{RowGroupRows: 500, PageRows: 50, BloomColumns: []string{"secret"}}
	plain := write(t, written, accounts(2000))
	for name, encryption := range protections() {
		written.Encryption = encryption
		file := write(t, written, accounts(2000))
		shared := must(arrowbridge.NewFile(bytes.NewReader(file), int64(len(file)), testKeys.reading("")))
		var all arrowbridge.Stats
		for _, where := range []string{"id = 1234", "secret = 'hush-1234'", "id = 1234", "secret = 'hush-1234'"} {
			opts := arrowbridge.ReadOptions{Filter: must(filter.Parse(where))}
			want := read(t, plain, opts)
			r := must(shared.NewReader(t.Context(), opts))
			for batch, err := range r.All() {
				sameRows(t, spellRows(must(batch, err)), want.rows)
			}
			got := r.Stats()
			r.Release()
			got.Bytes, got.BytesRead = want.stats.Bytes, want.stats.BytesRead
			if got != want.stats {
				t.Errorf("%s, %s: got %+v, want %+v", name, where, got, want.stats)
			}
			all.Add(got)
		}
		if all.Statistics.Rows == 0 || all.BloomFilter.Rows == 0 || all.PageIndex.Rows == 0 {
			t.Errorf("%s: a tier skipped nothing: %+v", name, all)
		}
	}
}

func TestNoValueShowsInAnEncryptedFile(t *testing.T) {
	const geo = `{"version":"1.1.0","primary_column":"secret","columns":{"secret":` +
		`{"encoding":"WKB","geometry_types":["Polygon"],"bbox":[12.3456,1,13,2]}}}`
	const pandas = `{"columns":[{"name":"secret","pandas_type":"categorical","metadata":{"num_categories":987654}}]}`
	opts := arrowbridge.WriteOptions{
		Codec:    pqcore.Uncompressed,
		SortedBy: []arrowbridge.SortKey{{Column: "id"}, {Column: "secret"}},
		Metadata: map[string]string{"geo": geo, "pandas": pandas},
	}
	secrets := []string{"hush-", "12.3456", "Polygon", "987654"}
	plain := write(t, opts, accounts(100))
	for name, encryption := range protections() {
		opts.Encryption = encryption
		file := write(t, opts, accounts(100))
		for _, secret := range secrets {
			if !bytes.Contains(plain, []byte(secret)) || bytes.Contains(file, []byte(secret)) {
				t.Errorf("%s: %q must show without encryption only", name, secret)
			}
		}
		if !encryption.PlainFooter {
			continue
		}
		f := footer(file)
		hinted, _ := must(arrowbridge.NewFile(bytes.NewReader(file), int64(len(file)), arrowbridge.ReadOptions{})).
			Schema().Metadata().GetValue("geo")
		if len(f.RowGroups[0].SortedBy) != len(encryption.ColumnKeys) || strings.Contains(hinted, "bbox") {
			t.Errorf("%s: the footer shows the order %v and %s", name, f.RowGroups[0].SortedBy, hinted)
		}
	}
}

func TestTheBoxesOfSecretGeometriesMustBeSecret(t *testing.T) {
	const geo = `{"version":"1.1.0","primary_column":"g","columns":{"g":` +
		`{"encoding":"WKB","covering":{"bbox":{"xmin":["box","xmin"]}}}}}`
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "g", Type: arrow.BinaryTypes.Binary},
		{Name: "box", Type: arrow.StructOf(arrow.Field{Name: "xmin", Type: arrow.PrimitiveTypes.Float64})},
	}, new(arrow.MetadataFrom(map[string]string{"geo": geo})))
	e := &pqcore.Encryption{Keys: testKeys.find, FooterKey: "footer", ColumnKeys: map[string]string{"g": "long"}}
	var out bytes.Buffer
	_, err := arrowbridge.NewWriter(t.Context(), &out, schema, arrowbridge.WriteOptions{Encryption: e})
	wantError(t, err, "column box holds a box around each value of g")
	e.ColumnKeys["box"] = "long"
	must(arrowbridge.NewWriter(t.Context(), &out, schema, arrowbridge.WriteOptions{Encryption: e})).Abort()
}

func TestThePlainColumnsOfAPlainFooterNeedNoKey(t *testing.T) {
	file := write(t, arrowbridge.WriteOptions{Encryption: protections()["plain footer, column key"]}, accounts(3))
	sameRows(t, read(t, file, arrowbridge.ReadOptions{Columns: []string{"id"}}).rows, []string{"0 ", "1 ", "2 "})
	described := footer(file).Encryption()
	if fmt.Sprint(described.ColumnKeys) != "map[secret:long]" {
		t.Errorf("the file is described as %+v", described)
	}

	var notices []string
	opts := keySet{"long": testKeys["long"]}.reading("")
	opts.Notice = func(message string) { notices = append(notices, message) }
	sameRows(t, read(t, file, opts).rows, spellRows(accounts(3)))
	if len(notices) != 1 || !strings.Contains(notices[0], "signature was not checked") {
		t.Errorf("got the notices %q", notices)
	}
}

// wantKeyError checks that err is of one kind alone, and shows no key.
func wantKeyError(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	wantError(t, err, parts...)
	for _, other := range []error{pqcore.ErrNoKey, pqcore.ErrWrongKey, pqcore.ErrTampered} {
		if errors.Is(err, other) != errors.Is(kind, other) {
			t.Errorf("got %v, want only %v", err, kind)
		}
	}
	if strings.Contains(err.Error(), "0123456789") {
		t.Errorf("a key shows in %v", err)
	}
}

func TestMissingAndWrongKeysAreNamed(t *testing.T) {
	for name, encryption := range protections() {
		t.Run(name, func(t *testing.T) {
			file := write(t, arrowbridge.WriteOptions{Encryption: encryption}, accounts(3))
			try := func(footer, long string) error {
				_, err := tryRead(t, file, keySet{"footer": footer, "long": long}.reading(""))
				return err
			}
			_, err := tryRead(t, file, arrowbridge.ReadOptions{})
			wantKeyError(t, err, pqcore.ErrNoKey, "is missing; --keys")
			wantKeyError(t, try(testKeys["middle"], testKeys["long"]), pqcore.ErrWrongKey, `"footer" is wrong: `)
			wantKeyError(t, try("0123456789", testKeys["long"]), pqcore.ErrWrongKey, "has 10 bytes")
			if len(encryption.ColumnKeys) > 0 {
				wantKeyError(t, try(testKeys["footer"], ""), pqcore.ErrNoKey, "column secret", `"long" is missing`)
				wantKeyError(t, try(testKeys["footer"], testKeys["middle"]), pqcore.ErrWrongKey, `"long" is wrong: `)
			}
			if shown := fmt.Sprintf("%v %+v %#v", encryption, encryption, encryption); strings.Contains(shown, "012345") {
				t.Errorf("a key shows in %s", shown)
			}
		})
	}
}

func TestAADPrefixesAreChecked(t *testing.T) {
	for _, c := range []struct {
		written, given string
		omit           bool
		kind           error
		want           string
	}{
		{"may", "june", false, pqcore.ErrWrongKey, `prefix is "may", and --aad-prefix is "june"`},
		{"", "june", false, pqcore.ErrWrongKey, "no AAD prefix"},
		{"may", "", true, pqcore.ErrNoKey, "does not store; --aad-prefix"},
		{"may", "june", true, pqcore.ErrWrongKey, `prefix "june" is wrong`},
	} {
		for _, name := range []string{"one key", "plain footer"} {
			e := protections()[name]
			e.AADPrefix, e.OmitAADPrefix = c.written, c.omit
			_, err := tryRead(t, write(t, arrowbridge.WriteOptions{Encryption: e}, accounts(3)), testKeys.reading(c.given))
			wantKeyError(t, err, c.kind, c.want)
		}
	}
}

func TestEncryptionThatCannotBeDoneIsRefused(t *testing.T) {
	unreachable := errors.New("the vault is down")
	for want, change := range map[string]func(*pqcore.Encryption){
		`"other" is missing`:  func(e *pqcore.Encryption) { e.ColumnKeys = map[string]string{"id": "other"} },
		`"footer" is missing`: func(e *pqcore.Encryption) { e.Keys = nil },
		"secrte":              func(e *pqcore.Encryption) { e.ColumnKeys = map[string]string{"secrte": "long"} },
		"two keys": func(e *pqcore.Encryption) {
			e.ColumnKeys = map[string]string{"id": "long", `"id"`: "middle"}
		},
		"no AAD prefix": func(e *pqcore.Encryption) { e.OmitAADPrefix = true },
		"vault is down": func(e *pqcore.Encryption) {
			e.Keys = func(string) ([]byte, error) { return nil, unreachable }
		},
	} {
		e := protections()["one key"]
		change(e)
		var out bytes.Buffer
		_, err := arrowbridge.NewWriter(t.Context(), &out, accounts(1).Schema(), arrowbridge.WriteOptions{Encryption: e})
		wantError(t, err, want)
	}
}

// probed are two reads that between them use every page, index and Bloom filter of accounts.
var probed = []string{"id >= 0", "id IN (1, 6) AND secret IN ('hush-5', 'hush-6')"}

func smallEncryptedFile(t testing.TB, e *pqcore.Encryption) []byte {
	opts := arrowbridge.WriteOptions{PageRows: 2, RowGroupRows: 4, BloomColumns: []string{"secret"}, Encryption: e}
	return write(t, opts, accounts(8))
}

func TestNoChangedByteOfAnEncryptedFileChangesAValue(t *testing.T) {
	whenWorthwhile.use(t)
	stride := len(probed) // They take the bytes in turn.
	if testing.Short() {
		stride *= 5
	}
	for name, encryption := range protections() {
		file := smallEncryptedFile(t, encryption)
		const trailer = 8
		footerAt := len(file) - trailer - int(binary.LittleEndian.Uint32(file[len(file)-trailer:]))
		hasPlainColumn := encryption.PlainFooter && len(encryption.ColumnKeys) > 0
		// The footer's key then only signs, and nothing vouches for it but the file's id, near the end of the footer.
		const idAndSignature = 64
		noticed := 0
		for i, where := range probed {
			opts := testKeys.reading("")
			opts.Filter = must(filter.Parse(where))
			want := read(t, file, opts).rows
			for at := i; at < len(file); at += stride {
				damaged := slices.Clone(file)
				damaged[at] ^= 1 << (at % 8)
				got, err := tryRead(t, damaged, opts)
				isNearID := hasPlainColumn && at > len(file)-trailer-idAndSignature
				switch {
				case errors.Is(err, fault.ErrInternal):
					t.Fatalf("%s, byte %d: %v", name, at, err)
				case hasPlainColumn && at < footerAt:
				case err == nil:
					sameRows(t, got.rows, want)
				case at < footerAt && !errors.Is(err, pqcore.ErrTampered):
					t.Fatalf("%s, byte %d: %v", name, at, err)
				case errors.Is(err, pqcore.ErrWrongKey) && !isNearID:
					t.Fatalf("%s, byte %d: %v", name, at, err)
				default:
					noticed++
				}
			}
		}
		if noticed < (len(file)-footerAt)/stride-len(probed) {
			t.Errorf("%s: only %d changes were noticed", name, noticed)
		}
	}
}

func TestModulesCannotChangePlaces(t *testing.T) {
	opts := arrowbridge.WriteOptions{
		PageRows: 2, RowGroupRows: 4, Codec: pqcore.Uncompressed, Encryption: protections()["one key"],
		Encodings: map[string]pqcore.Encoding{"id": pqcore.Plain},
	}
	// Both files come from one Writer, which must give each an identity of its own.
	var files [2]bytes.Buffer
	w := must(arrowbridge.NewWriter(t.Context(), &files[0], accounts(8).Schema(), opts))
	err := errors.Join(w.Write(accounts(8)), w.Close(), w.Reset(t.Context(), &files[1]), w.Write(accounts(8)), w.Close())
	if err != nil {
		t.Fatal(err)
	}
	file := files[1].Bytes()
	sameRows(t, read(t, file, testKeys.reading("")).rows, spellRows(accounts(8)))
	f := must(w.Footer())
	first, later := must(f.Chunk(0, 0)), must(f.Chunk(1, 0))
	size := first.StoredSize / 2
	for _, page := range [][]byte{
		file[first.Offset+size:][:size], file[later.Offset:][:size], files[0].Bytes()[first.Offset:][:size],
	} {
		damaged := slices.Clone(file)
		copy(damaged[first.Offset:], page)
		_, err := tryRead(t, damaged, testKeys.reading(""))
		wantKeyError(t, err, pqcore.ErrTampered, "row group 0, column id, byte 4")
	}
}

func FuzzEncryptedFile(f *testing.F) {
	for _, encryption := range protections() {
		f.Add(smallEncryptedFile(f, encryption))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		// With no key for a plain footer, its changes get past the signature.
		for _, keys := range []keySet{testKeys, {"long": testKeys["long"]}} {
			opts := keys.reading("")
			opts.Filter = must(filter.Parse(probed[1]))
			opts.Limits = pqcore.Limits{PageSize: 1 << 20, RowSize: 1 << 20}
			if _, err := tryRead(t, file, opts); errors.Is(err, fault.ErrInternal) {
				t.Fatal(err)
			}
		}
	})
}

func TestPublicEncryptedFiles(t *testing.T) {
	paths := slices.Concat(arraytest.Corpus(t, "encrypted/*.encrypted"), arraytest.Corpus(t, "encrypted/*/*.encrypted"))
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			keys := keySet{}
			for _, line := range strings.Fields(string(must(os.ReadFile(filepath.Join(filepath.Dir(path), "keys.txt"))))) {
				name, key, _ := strings.Cut(line, "=")
				keys[name] = string(must(hex.DecodeString(key)))
			}
			prefix := ""
			if strings.Contains(path, "disable_aad_storage") {
				prefix = "tester"
			}
			file := must(os.ReadFile(path))
			opts := keys.reading(prefix)
			opts.Int96Unit = new(arrow.Millisecond)
			whole := read(t, file, opts)

			// arrow-go refuses the INT96 values.
			var columns []int
			for i, field := range whole.schema.Fields() {
				if field.Name != "int96_field" {
					columns = append(columns, i)
					opts.Columns = append(opts.Columns, field.Name)
				}
			}
			sameRows(t, read(t, file, opts).rows, decryptWithPqarrow(t, file, keys, prefix, columns))

			opts.Filter = filter.Eq("double_field", 2.25) // which is within the bounds, and in no row
			got := read(t, file, opts)
			if len(got.rows) > 0 || strings.Contains(path, "bloom_filter") != (got.stats.BloomFilter.Rows > 0) {
				t.Errorf("got %d rows with %+v", len(got.rows), got.stats)
			}

			keys["kf"] = keys["kc1"]
			_, err := tryRead(t, file, keys.reading(prefix))
			wantKeyError(t, err, pqcore.ErrWrongKey, `"kf"`)
		})
	}
}
