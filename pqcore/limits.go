package pqcore

import (
	"cmp"
	"math"
)

// Limits bound what a Parquet file may claim. A zero field means its default. Package convert applies them to its
// other formats too.
type Limits struct {
	FooterSize int // bytes of the footer, or of an Arrow message's header; 1 GiB by default
	PageSize   int // bytes of one page, decompressed; 2 GiB, the format's limit. For a batch of Arrow IPC, 64 GiB
	RowSize    int // bytes of one row in one leaf column, decoded; 2 GiB, and no more
	Columns    int // leaf columns; 1,000,000
	Depth      int // levels of groups in the schema, of which a list or a map takes two; 1,000, and at most 30,000
}

const maxDepth = 30_000 // so that levels fit in 16 bits

func (l Limits) withDefaults() Limits {
	return Limits{
		FooterSize: cmp.Or(l.FooterSize, 1<<30),
		PageSize:   cmp.Or(l.PageSize, math.MaxInt32),
		RowSize:    min(cmp.Or(l.RowSize, math.MaxInt32), math.MaxInt32),
		Columns:    cmp.Or(l.Columns, 1_000_000),
		Depth:      min(cmp.Or(l.Depth, 1000), maxDepth),
	}
}
