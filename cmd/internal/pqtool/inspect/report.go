// Package inspect describes a Parquet file's schema, row groups, chunks and pages. Each description is a tree of
// structs that marshals as the JSON of its command, and whose Text method gives the same for people.
package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/pqcore"
)

// A Report is what a file's metadata says. Its sizes cover the chosen columns, except for the file's own.
type Report struct {
	File       string      `json:"file"`
	Size       int64       `json:"bytes"`
	FooterSize int         `json:"footer_bytes"`
	Rows       int64       `json:"rows"`
	CreatedBy  string      `json:"created_by"`
	Metadata   []keyValue  `json:"metadata"`
	Encryption *Encryption `json:"encryption,omitempty"`
	Columns    []column    `json:"columns"`
	RowGroups  []rowGroup  `json:"row_groups"`
	Advice     []string    `json:"advice"`

	lineWidth int
}

type keyValue struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type sizes struct {
	Stored       int64 `json:"stored_bytes"`
	Decompressed int64 `json:"decompressed_bytes"`
}

func (s *sizes) add(other sizes) {
	s.Stored += other.Stored
	s.Decompressed += other.Decompressed
}

type column struct {
	Name string `json:"name"`
	storedType
	MaxDef int `json:"max_definition_level"`
	MaxRep int `json:"max_repetition_level"`
	sizes
}

type rowGroup struct {
	Rows int64 `json:"rows"`
	sizes
	SortedBy []sortKey `json:"sorted_by,omitempty"`
	Chunks   []chunk   `json:"chunks"`
}

type sortKey struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending"`
	NullsFirst bool   `json:"nulls_first"`
}

// Options configure NewReport.
type Options struct {
	Columns []string // paths of leaves or of the groups above them; all by default
	Pages   bool     // read each page's header, and the page index
	// LineWidth is the width of the terminal that Text must fit, or 0.
	LineWidth int
}

// NewReport describes a file of the given size.
func NewReport(ctx context.Context, name string, size int64, f *pqcore.File, opts Options) (*Report, error) {
	leaves, err := chooseLeaves(f.Schema, opts.Columns)
	if err != nil {
		return nil, err
	}
	r := &Report{
		File: name, Size: size, FooterSize: f.FooterSize(), Rows: f.Rows, CreatedBy: f.CreatedBy,
		lineWidth: opts.LineWidth, Encryption: NewEncryption(f.Encryption()),
		Metadata: []keyValue{}, Columns: []column{}, RowGroups: make([]rowGroup, len(f.RowGroups)),
	}
	for _, entry := range f.Metadata {
		r.Metadata = append(r.Metadata, keyValue(entry))
	}
	for _, leaf := range leaves {
		r.Columns = append(r.Columns,
			column{Name: nameOf(leaf), storedType: typeOf(leaf.Node), MaxDef: leaf.MaxDef, MaxRep: leaf.MaxRep})
	}
	for g := range f.RowGroups {
		if err := r.addRowGroup(ctx, f, g, leaves, opts.Pages); err != nil {
			return nil, err
		}
	}
	r.Advice = append([]string{}, r.overflowAdvice()...)
	if len(leaves) == len(f.Schema.Columns) {
		r.Advice = append(r.Advice, r.tinyRowGroupAdvice()...)
	}
	if slices.ContainsFunc(f.Schema.Columns, f.HasLegacyCalendar) {
		r.Advice = append(r.Advice, legacyCalendarAdvice)
	}
	return r, nil
}

// addRowGroup describes the chosen chunks of row group g, and adds their sizes to those of the columns.
func (r *Report) addRowGroup(ctx context.Context, f *pqcore.File, g int, leaves []*pqcore.Column, pages bool) error {
	stored := f.RowGroups[g]
	group := rowGroup{Rows: stored.Rows, SortedBy: sortKeys(f.Schema, stored), Chunks: make([]chunk, len(leaves))}
	for i, leaf := range leaves {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		c, err := f.Chunk(g, leaf.Index)
		if errors.Is(err, pqcore.ErrNoKey) {
			group.Chunks[i] = chunk{Column: r.Columns[i].Name, Encodings: []string{}, LacksKey: true}
			continue
		}
		if err != nil {
			return err
		}
		if group.Chunks[i], err = describeChunk(c, r.Columns[i].Name, pages); err != nil {
			return err
		}
		group.add(group.Chunks[i].sizes)
		r.Columns[i].add(group.Chunks[i].sizes)
	}
	r.RowGroups[g] = group
	return nil
}

func nameOf(leaf *pqcore.Column) string { return colpath.Format(leaf.Path()...) }

// sortKeys leaves out a key whose column the schema lacks.
func sortKeys(schema *pqcore.Schema, group pqcore.RowGroup) (keys []sortKey) {
	for _, key := range group.SortedBy {
		if key.Column >= 0 && key.Column < len(schema.Columns) {
			keys = append(keys, sortKey{nameOf(schema.Columns[key.Column]), key.Descending, key.NullsFirst})
		}
	}
	return keys
}
