package cli

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Nothing that a keys file holds may reach a message. A line that is malformed may be a key, and so may its name, if
// the two are swapped. So the errors here give only the numbers of lines.

const maxKeysFile = 1 << 20

// footerKeyName stands in a keys file for the footer's key where a Parquet file gives that no name.
const footerKeyName = "footer"

// A keyring holds keys by their names.
type keyring map[string][]byte

// find is a pqcore.KeyFunc.
func (k keyring) find(name string) ([]byte, error) {
	if key := k[name]; key != nil || name != "" {
		return key, nil
	}
	if len(k) == 1 {
		for _, only := range k {
			return only, nil
		}
	}
	return k[footerKeyName], nil
}

// readKeys reads a file or a pipe once, or standard input for "-".
func readKeys(path string) (keyring, error) {
	text, err := readKeysFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && mayHoldKey(path) {
		return nil, Usage("--keys takes a file with lines of NAME=HEX, and never a key: %w", failure.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("--keys: %w", err)
	}
	keys, err := parseKeys(text)
	if err != nil {
		return nil, Usage("--keys: %w", err)
	}
	return keys, nil
}

func readKeysFile(path string) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
	}
	// A byte order mark is dropped, and tells of the UTF-16 that PowerShell writes.
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	return io.ReadAll(io.LimitReader(decoded, maxKeysFile+1))
}

// mayHoldKey reports whether an argument has a run of digits that could be most of a key.
func mayHoldKey(argument string) bool {
	const suspectDigits = 16
	digits := 0
	for _, c := range strings.ToLower(argument) {
		digits++
		if !strings.ContainsRune("0123456789abcdef", c) {
			digits = 0
		}
		if digits == suspectDigits {
			return true
		}
	}
	return false
}

// parseKeys takes lines of NAME=HEX, with the liberties of a shell's or a .env file.
func parseKeys(text []byte) (keyring, error) {
	if len(text) > maxKeysFile {
		return nil, errors.New("the file is over 1 MiB, and so is no file of keys")
	}
	keys := keyring{}
	lineOf := map[string]int{}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, key, err := parseKeyLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d %w", i+1, err)
		}
		if earlier := keys[name]; earlier != nil && !bytes.Equal(earlier, key) {
			return nil, fmt.Errorf("lines %d and %d give one name different keys", lineOf[name], i+1)
		}
		keys[name] = key
		lineOf[name] = i + 1
	}
	if len(keys) == 0 {
		return nil, errors.New("the file holds no key; each line is NAME=HEX")
	}
	return keys, nil
}

// parseKeyLine returns an error that goes on from the line's number.
func parseKeyLine(line string) (name string, key []byte, _ error) {
	for _, comment := range []string{" #", "\t#"} {
		line, _, _ = strings.Cut(line, comment)
	}
	line = unquote(strings.TrimPrefix(line, "export "))
	equals := strings.LastIndex(line, "=") // a name may have one, as base64 does
	if equals <= 0 {
		return "", nil, errors.New("is not NAME=HEX")
	}
	digits := strings.ToLower(unquote(line[equals+1:]))
	digits = strings.NewReplacer(" ", "", ":", "").Replace(strings.TrimPrefix(digits, "0x"))
	if digits == "" || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", nil, errors.New("has a key that is not hexadecimal; openssl rand -hex 32 makes one")
	}
	key, err := hex.DecodeString(digits)
	if size := len(key); err != nil || size != 16 && size != 24 && size != 32 {
		return "", nil, fmt.Errorf("has a key of %d hexadecimal digits, and AES takes 32, 48 or 64", len(digits))
	}
	return unquote(line[:equals]), key, nil
}

// unquote drops the spaces around text, and then one pair of quotes that enclose all of it.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	for _, quote := range []string{`"`, `'`} {
		if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) && strings.Count(text, quote) == 2 {
			return text[1 : len(text)-1]
		}
	}
	return text
}
