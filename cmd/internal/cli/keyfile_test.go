package cli

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const someKey = "00112233445566778899aabbccddeeff"

func keysOf(t *testing.T, text string) (keyring, error) {
	path := filepath.Join(t.TempDir(), "keys")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readKeys(path)
}

func TestKeysAreReadAsPeopleSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("k=" + someKey + "\r\n")
	for _, text := range []string{
		"k=KEY", "\ufeffk=KEY\r\n", "# ours\r\rk=KEY\r", "  k = KEY  # new\n\n", "export k='KEY'\n", `"k=KEY" `, `"k"="KEY"`,
		"k=0x" + strings.ToUpper(someKey), "k=KEY\nk=KEY\n", "k=00:11:22:33:44:55:66:77:88:99:aa:bb:cc:dd:ee:ff", wide,
	} {
		keys, err := keysOf(t, strings.ReplaceAll(text, "KEY", someKey))
		if err != nil || len(keys) != 1 || hex.EncodeToString(keys["k"]) != someKey {
			t.Errorf("%q gives %x, %v", text, keys, err)
		}
	}
}

func TestNoErrorShowsAKey(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "holds no key",
		"KEY":                        "line 1 is not NAME=HEX",
		"a=KEY\nk: KEY":              "line 2 is not NAME=HEX",
		"KEY=name":                   "line 1 has a key that is not hexadecimal",
		"k=KEYg":                     "line 1 has a key that is not hexadecimal",
		"k=ABEiM0RVZneImaq7zN3u/w==": "line 1 has a key that is not hexadecimal",
		"k=KEY0":                     "a key of 33 hexadecimal digits",
		"KEY=KEY\n\nKEY=KEYKEY":      "lines 1 and 3 give one name different keys",
	} {
		_, err := keysOf(t, strings.ReplaceAll(text, "KEY", someKey))
		if err == nil || !strings.Contains(err.Error(), want) || mayHoldKey(err.Error()) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzParseKeys(f *testing.F) {
	f.Add("export a='" + someKey + "' # b\r\n\"=\"")
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := parseKeys([]byte(text))
		if err != nil && mayHoldKey(err.Error()) {
			t.Errorf("the error is %v", err)
		}
		for name, key := range keys {
			if len(key) != 16 && len(key) != 24 && len(key) != 32 {
				t.Errorf("%q has %d bytes", name, len(key))
			}
		}
	})
}
