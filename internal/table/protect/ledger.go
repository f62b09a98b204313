package protect

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/pqcore"
)

// A Ledger notes the encrypted columns that a job reads, and how its output is encrypted. Both are known only deep in
// the job, as files are opened, so it travels in the context. It is safe for concurrent use, and a nil one notes
// nothing.
type Ledger struct {
	mu     sync.Mutex
	read   map[string][]string // by formatted path
	output *pqcore.Encryption

	hasPlainFile atomic.Bool
}

type ledgerKey struct{}

// WithLedger returns a context whose readers and writers report to l.
func WithLedger(ctx context.Context, l *Ledger) context.Context {
	return context.WithValue(ctx, ledgerKey{}, l)
}

// LedgerOf returns what WithLedger was given, or nil.
func LedgerOf(ctx context.Context) *Ledger {
	l, _ := ctx.Value(ledgerKey{}).(*Ledger)
	return l
}

type printingKey struct{}

// Printing marks a job whose caller takes its batches and prints their values, which is plain output too.
func Printing(ctx context.Context) context.Context {
	return context.WithValue(ctx, printingKey{}, true)
}

// IsPrinting reports whether Printing has marked the context.
func IsPrinting(ctx context.Context) bool { return ctx.Value(printingKey{}) != nil }

// NoteRead records a file that is encrypted as e, or plain, and of which some fields are read. rename gives a leaf
// the name that the job knows it by, or nil if it has none.
func (l *Ledger) NoteRead(e *pqcore.Encryption, fields []arrow.Field, rename func(leaf []string) []string) {
	if l == nil {
		return
	}
	if e == nil {
		l.hasPlainFile.Store(true)
		return
	}
	rule := NewRule(e, fields)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.read == nil {
		l.read = map[string][]string{}
	}
	for _, leaf := range Leaves(fields) {
		if !rule.Encrypts(leaf) {
			continue
		}
		if path := rename(leaf); path != nil {
			l.read[colpath.Format(path...)] = path
		}
	}
}

// NoteOutput records the encryption of the output, under the names of the job's columns.
func (l *Ledger) NoteOutput(e *pqcore.Encryption) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.output = e
}

// Entries returns the encrypted leaves that were read, in no order, and the encryption of the output.
func (l *Ledger) Entries() (read [][]string, output *pqcore.Encryption) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.read)), l.output
}

// HasPlainFile reports whether a file that was read had no encryption.
func (l *Ledger) HasPlainFile() bool { return l.hasPlainFile.Load() }

// Translate returns the path among the wanted fields of a leaf of the stored ones, or nil if its column is not wanted.
// Where a nested field has no match, the path ends above it.
func Translate(leaf []string, wanted, stored []arrow.Field, match conform.Matcher) (path []string) {
	for _, name := range leaf {
		from := slices.IndexFunc(stored, func(f arrow.Field) bool { return f.Name == name })
		to := slices.Index(match.Pair(wanted, stored), from)
		if from < 0 || to < 0 {
			break
		}
		path = append(path, wanted[to].Name)
		wanted = fieldsBelow(wanted[to])
		stored = fieldsBelow(stored[from])
	}
	return path
}
