// Package rowgroup holds the defaults that writing and compaction must agree on.
package rowgroup

// A row group ends at whichever it reaches first.
const (
	DefaultSize = 128 << 20 // bytes in the file
	DefaultRows = 1 << 20
)
