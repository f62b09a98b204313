package inspect

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/internal/text/render"
)

const (
	barWidth      = 20
	metadataWidth = 80
)

// Text returns the report as tables: the columns, then each row group's chunks and pages, then any advice.
func (r *Report) Text() string {
	var b strings.Builder
	say := func(indent, format string, args ...any) {
		b.WriteString(render.Wrap(indent, fmt.Sprintf(format, args...), r.lineWidth))
	}
	say("", "%s: %s, %s, %s, %s with a footer of %s", r.File,
		cli.Count(r.Rows, "row"), cli.Count(int64(len(r.Columns)), "column"),
		cli.Count(int64(len(r.RowGroups)), "row group"), cli.FormatSize(r.Size), cli.FormatSize(int64(r.FooterSize)))
	say("", "Written by %s", cmp.Or(r.CreatedBy, "an unknown program"))
	const label = "Metadata "
	entryWidth := metadataWidth
	if r.lineWidth > 0 {
		entryWidth = max(min(entryWidth, r.lineWidth-len(label)), 1)
	}
	for _, entry := range r.Metadata {
		b.WriteString(label + render.Cut(entry.Key+" = "+entry.Value, entryWidth) + "\n")
	}
	b.WriteString(r.Encryption.text())
	b.WriteString("\n" + r.columnTable().Fitted("", r.lineWidth))
	for i, group := range r.RowGroups {
		b.WriteString("\n")
		say("", "Row group %d: %s, %s%s", i, cli.Count(group.Rows, "row"), cli.FormatSize(group.Stored), group.order())
		b.WriteString(group.chunkTable().Fitted("  ", r.lineWidth))
		for _, c := range group.Chunks {
			if c.Statistics.Geo != nil {
				say("  ", "Geometries of %s: %s", c.Column, c.Statistics.Geo)
			}
		}
		for _, c := range group.Chunks {
			if len(c.Pages) > 0 {
				b.WriteString("\n")
				say("  ", "Pages of %s", c.Column)
				b.WriteString(c.pageTable().Fitted("    ", r.lineWidth))
			}
		}
	}
	for _, advice := range r.Advice {
		b.WriteString("\n")
		say("", "%s", advice)
	}
	return b.String()
}

func (r *Report) columnTable() *render.Table {
	var total sizes
	for _, c := range r.Columns {
		total.add(c.sizes)
	}
	t := render.NewTable("column", "type", ">def", ">rep", ">stored", ">decompressed", ">share", "")
	for i, c := range r.Columns {
		typeName := strings.TrimSpace(c.physical() + " " + c.Logical)
		if len(r.RowGroups) > 0 && r.RowGroups[0].Chunks[i].LacksKey {
			t.Add(c.Name, typeName, strconv.Itoa(c.MaxDef), strconv.Itoa(c.MaxRep), "", "", "", "its key was not given")
			continue
		}
		share := min(max(float64(c.Stored)/float64(max(total.Stored, 1)), 0), 1)
		t.Add(c.Name, typeName, strconv.Itoa(c.MaxDef), strconv.Itoa(c.MaxRep),
			cli.FormatSize(c.Stored), cli.FormatSize(c.Decompressed), fmt.Sprintf("%.1f%%", 100*share), bar(share))
	}
	return t
}

// bar draws a share of barWidth places, in eighths of a place.
func bar(share float64) string {
	eighths := int(share*barWidth*8 + 0.5)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// order is the end of a row group's heading, which is empty unless it is sorted.
func (g *rowGroup) order() string {
	var keys []string
	for _, key := range g.SortedBy {
		keys = append(keys, key.Column+when(key.Descending, " descending")+when(key.NullsFirst, " nulls first"))
	}
	return when(len(keys) > 0, ", sorted by "+strings.Join(keys, ", "))
}

func (g *rowGroup) chunkTable() *render.Table {
	t := render.NewTable("column", "codec", "encodings", ">values", ">stored", ">decompressed",
		">nulls", ">distinct", "min", "max", "notes")
	for _, c := range g.Chunks {
		if c.LacksKey {
			t.Add(c.Column, "", "", "", "", "", "", "", "", "", "its key was not given")
			continue
		}
		s := c.Statistics
		t.Add(c.Column, c.Codec, strings.Join(c.Encodings, ","), count(&c.Values), cli.FormatSize(c.Stored),
			cli.FormatSize(c.Decompressed), count(s.Nulls), count(s.Distinct), s.Min.String(), s.Max.String(),
			strings.Join(c.notes(), ", "))
	}
	return t
}

func (c *chunk) notes() []string {
	var notes []string
	switch {
	case c.ColumnIndex:
		notes = append(notes, "page index")
	case c.OffsetIndex:
		notes = append(notes, "offset index")
	}
	if c.BloomFilterSize > 0 {
		notes = append(notes, "Bloom filter of "+cli.FormatSize(c.BloomFilterSize))
	}
	if nans := c.Statistics.NaNs; nans != nil && *nans > 0 {
		notes = append(notes, count(nans)+" NaN")
	}
	if c.Overflowed {
		notes = append(notes, "dictionary overflowed")
	}
	return notes
}

func (c *chunk) pageTable() *render.Table {
	t := render.NewTable(">offset", "type", "encoding", ">first row", ">values", ">stored", ">decompressed", "CRC",
		">nulls", "min", "max")
	for _, p := range c.Pages {
		s := p.Statistics
		t.Add(count(&p.Offset), p.Type, p.Encoding, count(p.FirstRow), count(&p.Values), cli.FormatSize(p.Stored),
			cli.FormatSize(p.Decompressed), when(p.CRC, "yes"), count(s.Nulls), s.Min.String(), s.Max.String())
	}
	return t
}

// count is empty for what is unknown.
func count(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

// when returns text if the condition holds, and else nothing.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
