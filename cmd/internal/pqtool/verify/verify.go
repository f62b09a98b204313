// Package verify decodes a whole Parquet file, and checks what its metadata claims against the data.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/parallel"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// A Result is what was found in one file.
type Result struct {
	File    string  `json:"file"`
	OK      bool    `json:"ok"`
	Rows    int64   `json:"rows"`
	Checked Checked `json:"checked"`
	// Encryption is the algorithm, or empty for a plain file.
	Encryption string `json:"encryption,omitempty"`
	// Problems keep a reader from the data or could make it skip a matching row. Warnings do neither.
	Problems []Finding `json:"problems"`
	Warnings []Finding `json:"warnings"`
}

// Checked counts what the file had that could be checked.
type Checked struct {
	Pages         int64 `json:"pages"`
	CRCs          int64 `json:"crcs"`
	Statistics    int64 `json:"statistics"`
	OffsetIndexes int64 `json:"offset_indexes"`
	ColumnIndexes int64 `json:"column_indexes"`
	BloomFilters  int64 `json:"bloom_filters"`
}

// A Finding is one thing that is wrong, and where.
type Finding struct {
	Check    string `json:"check"`
	RowGroup *int   `json:"row_group,omitempty"`
	Column   string `json:"column,omitempty"`
	Offset   *int64 `json:"offset,omitempty"`
	Message  string `json:"message"`

	text string // with the place
}

// The checks.
const (
	checkData        = "data"
	checkPages       = "pages"
	checkStatistics  = "statistics"
	checkOffsetIndex = "offset_index"
	checkColumnIndex = "column_index"
	checkBloomFilter = "bloom_filter"
	checkSorting     = "sorting"

	checkEncryption     = "encryption"
	checkSizeStatistics = "size_statistics"
)

// newFinding spells the settings in err as flags.
func newFinding(check string, err error, flags setting.Flags) Finding {
	if errors.Is(err, pqcore.ErrNoKey) || errors.Is(err, pqcore.ErrWrongKey) || errors.Is(err, pqcore.ErrTampered) {
		check = checkEncryption
	}
	text := flags.Spell(err)
	f := Finding{Check: check, Message: text, text: text}
	if placed, ok := errors.AsType[*pqcore.Error](err); ok {
		f.Column = placed.Column
		f.Message = flags.Spell(placed.Err)
		if placed.RowGroup >= 0 {
			f.RowGroup = &placed.RowGroup
		}
		if placed.Offset >= 0 {
			f.Offset = &placed.Offset
		}
	}
	return f
}

// File checks the size bytes in source. The options' Name is the result's, and they must choose no columns or rows.
// What is wrong with the file is in the result. The error is the context's, or a fault of our own.
func File(ctx context.Context, source io.ReaderAt, size int64, opts arrowbridge.ReadOptions) (*Result, error) {
	r := &Result{File: opts.Name, Problems: []Finding{}, Warnings: []Finding{}}
	opts.Name = ""
	opts.Allocator = arrowbridge.NewRecycler()
	err := r.checkFile(ctx, source, size, opts)
	if ctx.Err() != nil || errors.Is(err, fault.ErrInternal) {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	if err != nil {
		r.Problems = append(r.Problems, newFinding(checkData, err, setting.FlagsOf(ctx)))
	}
	r.OK = len(r.Problems) == 0
	return r, nil
}

// checkFile adds what is wrong with single chunks to r, and returns what is wrong with the file as a whole.
func (r *Result) checkFile(ctx context.Context, source io.ReaderAt, size int64, opts arrowbridge.ReadOptions) error {
	f, err := pqcore.Open(source, size, pqcore.ReadOptions{
		Limits: opts.Limits, Allocator: opts.Allocator, Decryption: opts.Decryption,
	})
	if err != nil {
		return err
	}
	r.Rows = f.Rows
	r.noteEncryption(f, opts.Decryption != nil, setting.FlagsOf(ctx))
	if err := r.checkChunks(ctx, f, parallel.Threads(opts.Threads)); err != nil {
		return err
	}
	if r.has(checkData) || r.has(checkEncryption) {
		return nil // reading it again would only repeat the problem
	}
	return assemble(ctx, source, size, opts)
}

// noteEncryption says what the file's encryption vouches for. Opening and reading it check the signature and the tags.
func (r *Result) noteEncryption(f *pqcore.File, hasKeys bool, flags setting.Flags) {
	warn := func(err error) { r.Warnings = append(r.Warnings, newFinding(checkEncryption, err, flags)) }
	e := f.Encryption()
	if e == nil {
		if hasKeys {
			warn(errors.New("the file is not encrypted, so no key vouches for it"))
		}
		return
	}
	r.Encryption = e.Algorithm.String()
	if f.HasUncheckedSignature() {
		err := fmt.Errorf("the footer's signature cannot be checked without %s; %w gives it",
			protect.KeyName(e.FooterKey), setting.Keys)
		r.Problems = append(r.Problems, newFinding(checkEncryption, err, flags))
	}
	if e.Algorithm == pqcore.AESGCMCTR {
		warn(fmt.Errorf("%v gives the bodies of pages no tag, so a deliberate change there may go unnoticed",
			e.Algorithm))
	}
	if strings.HasPrefix(f.CreatedBy, "DuckDB") {
		warn(errors.New("DuckDB may not bind pages to their places, so pages that were swapped may go unnoticed"))
	}
}

// checkChunks checks all chunks in parallel, and adds their findings in the file's order.
func (r *Result) checkChunks(ctx context.Context, f *pqcore.File, threads int) error {
	columns := len(f.Schema.Columns)
	results := make([]Result, len(f.RowGroups)*columns)
	err := parallel.Each(threads, len(results), func(i int) error {
		result := &results[i]
		if err := result.checkChunk(ctx, f, i/columns, i%columns); err != nil {
			result.Problems = append(result.Problems, newFinding(checkData, err, setting.FlagsOf(ctx)))
		}
		return context.Cause(ctx)
	})
	for _, result := range results {
		r.Problems = append(r.Problems, result.Problems...)
		r.Warnings = append(r.Warnings, result.Warnings...)
		r.Checked.add(result.Checked)
	}
	return err
}

func (r *Result) checkChunk(ctx context.Context, f *pqcore.File, rowGroup, column int) error {
	chunk, err := f.Chunk(rowGroup, column)
	if err != nil {
		return err
	}
	c := checker{file: f, chunk: chunk, result: r, flags: setting.FlagsOf(ctx)}
	return c.run(ctx)
}

func (c *Checked) add(other Checked) {
	c.Pages += other.Pages
	c.CRCs += other.CRCs
	c.Statistics += other.Statistics
	c.OffsetIndexes += other.OffsetIndexes
	c.ColumnIndexes += other.ColumnIndexes
	c.BloomFilters += other.BloomFilters
}

func (r *Result) has(check string) bool {
	return slices.ContainsFunc(r.Problems, func(f Finding) bool { return f.Check == check })
}

// assemble reads the file as Arrow, which finds what no chunk shows on its own: leaves that disagree about the lists
// above them, text that is not UTF-8, values outside their logical type, and Variants that cannot be rebuilt.
func assemble(ctx context.Context, source io.ReaderAt, size int64, opts arrowbridge.ReadOptions) error {
	r, err := arrowbridge.NewReader(ctx, source, size, opts)
	if err != nil {
		return err
	}
	rows := conform.PrintVariants(opts.Allocator, r)
	defer rows.Release()
	for _, err := range rows.All() {
		if err != nil {
			return err
		}
	}
	return nil
}

// Text returns a line for each finding, and then one that sums up.
func (r *Result) Text() string {
	var b strings.Builder
	line := func(text string) { b.WriteString(cli.Escape(r.File+": "+text) + "\n") }
	for _, f := range r.Problems {
		line(f.text)
	}
	for _, f := range r.Warnings {
		line("warning: " + f.text)
	}
	if !r.OK {
		line("failed, " + cli.Count(int64(len(r.Problems)), "problem"))
		return b.String()
	}
	c := r.Checked
	line(fmt.Sprintf("ok, %s in %s; checked CRCs: %d, statistics: %d, page indexes: %d, Bloom filters: %d",
		cli.Count(r.Rows, "row"), cli.Count(c.Pages, "page"),
		c.CRCs, c.Statistics, max(c.OffsetIndexes, c.ColumnIndexes), c.BloomFilters))
	if r.Encryption != "" {
		line("the footer and the encrypted columns pass the checks of " + r.Encryption)
	}
	return b.String()
}
