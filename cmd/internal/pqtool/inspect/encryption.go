package inspect

import (
	"maps"
	"slices"
	"strings"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// An Encryption says what is encrypted, and under which names of keys.
type Encryption struct {
	Algorithm   string `json:"algorithm"`
	FooterKey   string `json:"footer_key"`
	PlainFooter bool   `json:"plain_footer"`
	// ColumnKeys is empty if all columns have the footer's key.
	ColumnKeys    map[string]string `json:"column_keys,omitempty"`
	AADPrefix     string            `json:"aad_prefix,omitempty"`
	OmitAADPrefix bool              `json:"aad_prefix_omitted,omitempty"`
}

// NewEncryption returns nil for nil.
func NewEncryption(e *pqcore.Encryption) *Encryption {
	if e == nil {
		return nil
	}
	d := &Encryption{
		Algorithm: e.Algorithm.String(), FooterKey: e.FooterKey, PlainFooter: e.PlainFooter,
		ColumnKeys: e.ColumnKeys, OmitAADPrefix: e.OmitAADPrefix,
	}
	if !e.OmitAADPrefix {
		d.AADPrefix = e.AADPrefix
	}
	return d
}

// text returns a heading and a line for each part that has a key, or nothing for nil.
func (e *Encryption) text() string {
	if e == nil {
		return ""
	}
	var b strings.Builder
	line := func(part, what string) { b.WriteString("  " + cli.Escape(part+": "+what) + "\n") }
	b.WriteString("\nEncrypted with " + e.Algorithm + "\n")
	line("footer", when(e.PlainFooter, "plain, signed with ")+protect.KeyName(e.FooterKey))
	if len(e.ColumnKeys) == 0 {
		line("all columns", protect.KeyName(e.FooterKey))
	}
	for _, column := range slices.Sorted(maps.Keys(e.ColumnKeys)) {
		line("column "+column, protect.KeyName(e.ColumnKeys[column]))
	}
	if e.AADPrefix != "" || e.OmitAADPrefix {
		line("AAD prefix", e.AADPrefix+when(e.OmitAADPrefix, "not stored"))
	}
	return b.String()
}
