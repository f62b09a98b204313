package protect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fileio/tempfile"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore"
)

// Decryption returns how a job that writes as e reads the files that are there already: as given, or else with the
// keys of e. Both may be nil.
func Decryption(given *pqcore.Decryption, e *pqcore.Encryption) *pqcore.Decryption {
	if given != nil || e == nil {
		return given
	}
	d := &pqcore.Decryption{Keys: e.Keys}
	if e.OmitAADPrefix {
		d.AADPrefix = e.AADPrefix
	}
	return d
}

// Context returns the context of a job that reads as d. If it has keys, its temporary files are encrypted.
func Context(ctx context.Context, d *pqcore.Decryption) context.Context {
	if d == nil {
		return ctx
	}
	return tempfile.Encrypting(ctx)
}

// Alike reports whether two encryptions, which may be nil, ask the same keys of a reader of some columns.
func Alike(a, b *pqcore.Encryption, fields []arrow.Field) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.FooterKey != b.FooterKey || a.PlainFooter != b.PlainFooter || a.OmitAADPrefix != b.OmitAADPrefix {
		return false
	}
	if maps.Equal(a.ColumnKeys, b.ColumnKeys) {
		return true
	}
	first := NewRule(a, fields)
	second := NewRule(b, fields)
	return !slices.ContainsFunc(Leaves(fields), func(leaf []string) bool {
		firstKey, isFirstEncrypted := first.KeyOf(leaf)
		secondKey, isSecondEncrypted := second.KeyOf(leaf)
		return firstKey != secondKey || isFirstEncrypted != isSecondEncrypted
	})
}

// Inherit returns the encryption for new files that are like an existing one, with the keys of d. It is nil if
// existing is.
func Inherit(existing *pqcore.Encryption, d *pqcore.Decryption) (*pqcore.Encryption, error) {
	if existing == nil {
		return nil, nil
	}
	if d == nil || d.Keys == nil {
		return nil, fault.NoKey("it is %s, and new files must be too; %w gives the keys", Describe(existing), setting.Keys)
	}
	e := *existing
	e.Keys = d.Keys
	if e.OmitAADPrefix {
		e.AADPrefix = d.AADPrefix
	}
	if e.OmitAADPrefix && e.AADPrefix == "" {
		return nil, fault.NoKey("its files do not store their AAD prefix; %w gives it", setting.AADPrefix)
	}
	return &e, nil
}

// CheckStaysEncrypted fails if the rows of a file would lose their encryption in some column by moving to another.
func CheckStaysEncrypted(from, to *pqcore.Encryption, fields []arrow.Field) error {
	if from == nil {
		return nil
	}
	before := NewRule(from, fields)
	after := NewRule(to, fields)
	for _, leaf := range Leaves(fields) {
		if before.Encrypts(leaf) && !after.Encrypts(leaf) {
			return fmt.Errorf("its column %s is encrypted, and would be plain in the new files", colpath.Format(leaf...))
		}
	}
	return nil
}

// Describe completes a sentence that starts "The file is".
func Describe(e *pqcore.Encryption) string {
	if e == nil {
		return "not encrypted"
	}
	if len(e.ColumnKeys) == 0 && !e.PlainFooter {
		return "encrypted with " + KeyName(e.FooterKey)
	}
	footer := "the footer with " + KeyName(e.FooterKey)
	if e.PlainFooter {
		footer = "a plain footer signed with " + KeyName(e.FooterKey)
	}
	var columns []string
	for _, column := range slices.Sorted(maps.Keys(e.ColumnKeys)) {
		columns = append(columns, column+" with "+KeyName(e.ColumnKeys[column]))
	}
	if columns == nil {
		return "encrypted, under " + footer
	}
	return fmt.Sprintf("encrypted (%s; %s)", Abridge(columns), footer)
}

// KeyName shows the name of a key, which may be any bytes and of any length.
func KeyName(name string) string {
	const longest = 64
	switch {
	case name == "":
		return "an unnamed key"
	case len(name) > longest || strings.HasPrefix(name, "{"): // it may hold the key itself, in a wrapping
		return fmt.Sprintf("a key with %d bytes of metadata", len(name))
	}
	return fmt.Sprintf("key %q", name)
}

// Abridge lists the first few items, and counts the others.
func Abridge(items []string) string {
	const most = 5
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
